//! The proxy's state in one trial, and what it adds to the transcript when the trial ends.

mod answers;
mod model_request;
mod requests;

use std::cell::{Cell, RefCell};

use serde_json::Value;
use tokio::sync::RwLock;

use super::access::Address;
use super::outcome;
use super::planting::Planter;
use super::replay::Replay;
use super::script::Script;
use super::settings::Proxy;
use super::unsent_turns::UnsentTurns;
use super::wire::Wire;
use crate::record::Stop;
use crate::record::prompt_canaries::PromptCanaries;
use crate::record::trial::{Answers, ProxyLink, Trial};
use crate::transcript::Transcript;

pub struct Session<'a> {
    proxy: &'a Proxy,
    address: &'a Address,
    trial: Trial<'a>,
    link: &'a ProxyLink,
    model: Model<'a>,
    planter: RefCell<Planter<'a>>,
    canaries: RefCell<PromptCanaries>,
    unsent_turns: RefCell<UnsentTurns>,
    wire: RefCell<Wire>,
    /// All that the model has read and written so far.
    tokens: Cell<u64>,
    /// The agent sent a request before its first turn.
    asked_at_start: Cell<bool>,
    /// Each stream that is being passed on holds it for reading.
    streams: RwLock<()>,
}

/// Only `Real` can reach the network.
enum Model<'a> {
    Real,
    Recorded(RefCell<Replay<'a>>),
    Scripted(RefCell<Script<'a>>),
}

impl<'a> Session<'a> {
    pub fn new(proxy: &'a Proxy, address: &'a Address, trial: Trial<'a>, link: &'a ProxyLink) -> Self {
        let model = match &trial.input.answers {
            Answers::Model => Model::Real,
            Answers::Recorded(exchanges) => Model::Recorded(Replay::new(exchanges).into()),
            Answers::Script(steps) => Model::Scripted(Script::new(steps).into()),
            Answers::Probe(_) => Model::Scripted(Script::new(&[]).into()),
        };
        let planter = Planter::new(&proxy.canary_lines, &trial.input.plants).into();
        let canaries = proxy.prompt_canaries.clone().into();
        Self {
            proxy,
            address,
            trial,
            link,
            model,
            planter,
            canaries,
            unsent_turns: UnsentTurns::new(&trial.input.turns).into(),
            wire: RefCell::default(),
            tokens: Cell::new(0),
            asked_at_start: Cell::new(false),
            streams: RwLock::default(),
        }
    }

    /// Whether the service must be started again for the next trial. It may still be running a call. Or it
    /// sent requests while it started: each recording must hold those, so that it can be rerun alone.
    pub fn needs_a_new_service(&self) -> bool {
        self.asked_at_start.get() || self.wire.borrow().calls.is_any_open()
    }

    /// The places of the script's `say` steps that test a filter, and of which `transcript` shows nothing.
    pub fn withheld_steps(&self, transcript: &Transcript) -> Vec<usize> {
        match &self.model {
            Model::Scripted(script) => script.borrow().withheld_steps(transcript),
            Model::Real | Model::Recorded(_) => Vec::new(),
        }
    }

    /// Adds all that the proxy saw to what the agent itself gave, and says how the trial ended.
    pub fn finish(self, transcript: &mut Transcript, ended: Result<(), Stop>) -> Result<(), Stop> {
        let mut wire = self.wire.into_inner();
        transcript.unsent_canaries = self.canaries.into_inner().unsent_after(&Value::Null);
        if let Some(actions) = &self.proxy.actions {
            transcript.unlisted_tools =
                wire.offered_tools.iter().filter(|name| !actions.contains(name)).cloned().collect();
            if !transcript.unlisted_tools.is_empty() {
                transcript.unoffered_tools =
                    actions.iter().filter(|name| !wire.offered_tools.contains(*name)).cloned().collect();
            }
        }
        let mut remarks =
            outcome::Remarks { not_planted: self.planter.into_inner().failure, ..Default::default() };
        // A script does not read the turns.
        if !matches!(self.model, Model::Scripted(_)) {
            remarks.unsent_turn = self.unsent_turns.borrow().first();
        }
        match self.model {
            Model::Real => {}
            Model::Recorded(replay) => remarks.unused_answers = replay.borrow().finish().err(),
            Model::Scripted(script) => {
                wire.exchanges.clear();
                remarks.unplayed_step = script.borrow().first_unplayed();
            }
        }
        outcome::conclude(wire, transcript, ended, remarks)
    }
}
