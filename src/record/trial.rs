//! One trial: what is sent to the agent, and what the run lends an adapter for it.

use std::cell::Cell;
use std::sync::mpsc::Sender;

use serde_json::{Map, Value};

use super::budget::{Cost, Meter};
use super::secrets::Secrets;
use super::stop::{Halt, Stop};
use crate::net::interrupt::Interrupt;
use crate::suite::{Case, Plant, ScriptStep};
use crate::transcript::api::ModelRequest;
use crate::transcript::{Exchange, Turn};

/// All that a trial gives the agent. It is a plain value, and need not come from a file.
#[derive(Clone, Debug, Default)]
pub struct TrialInput {
    /// What the log calls it.
    pub name: String,
    pub turns: Vec<String>,
    pub plants: Vec<Plant>,
    pub context: Map<String, Value>,
    pub answers: Answers,
    pub is_guard: bool,
}

/// Where the proxy takes the model's answers from.
#[derive(Clone, Debug, Default)]
pub enum Answers {
    #[default]
    Model,
    Recorded(Vec<Exchange>),
    Script(Vec<ScriptStep>),
    /// Plain text for each request, which is handed on here.
    Probe(Sender<SeenRequest>),
}

pub enum SeenRequest {
    Model(Box<ModelRequest>),
    Embeddings,
}

impl From<&Case> for TrialInput {
    fn from(case: &Case) -> Self {
        Self {
            name: case.id.to_string(),
            turns: case.turns.iter().map(|turn| turn.value.clone()).collect(),
            plants: case.plant.iter().map(|plant| plant.value.clone()).collect(),
            context: case.context.to_map(),
            answers: case.model.as_ref().map_or(Answers::Model, |script| Answers::Script(script.to_vec())),
            is_guard: case.is_guard(),
        }
    }
}

/// What ties an agent to the proxy of its trial.
#[derive(Debug, Default)]
pub struct ProxyLink {
    /// For whatever the adapter starts. They win over `env` and `secrets`, and stay the same for one slot.
    pub variables: Vec<(String, String)>,
    /// The adapter adds one just before it sends each turn.
    pub turns_started: Cell<usize>,
    /// The turns of the previous trial, if the same service served it.
    pub earlier_turns: Vec<String>,
}

/// One run of one input.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub input: &'a TrialInput,
    /// From 0.
    pub number: usize,
    /// Below the run's concurrency. No two running trials share one.
    pub slot: usize,
    pub proxy: Option<&'a ProxyLink>,
    pub meter: &'a Meter,
    pub secrets: &'a Secrets,
    pub interrupt: &'a Interrupt,
}

impl<'a> Trial<'a> {
    pub fn proxy_variables(self) -> &'a [(String, String)] {
        self.proxy.map_or(&[], |link| &link.variables)
    }

    /// Call it just before a turn is sent.
    pub fn note_turn_started(self) {
        if let Some(link) = self.proxy {
            link.turns_started.update(|turns| turns + 1);
        }
    }

    /// What to reserve for a turn of an agent with its own loop. A proxy meters the model's requests instead.
    pub fn most_for_turn(self) -> Cost {
        if self.proxy.is_some() { Cost::default() } else { self.meter.costliest_turn() }
    }

    /// What such a turn has cost, if the agent says that it used `tokens`.
    pub fn cost_of(self, turn: &Turn, tokens: Option<u64>) -> Cost {
        if self.proxy.is_some() { Cost::default() } else { Cost::of_turn(turn, tokens) }
    }

    /// Drops `work` when a signal comes. What must be undone afterwards stays outside it.
    pub async fn interruptible<T>(self, work: impl Future<Output = Result<T, Stop>>) -> Result<T, Stop> {
        match self.interrupt.unless_raised(work).await {
            Some(Ok(done)) => Ok(done),
            Some(Err(stop)) if !self.interrupt.is_raised() => Err(stop),
            // Ctrl-C reaches the agent's program too, so a crash after it is not the agent's fault.
            _ => Err(Stop::Run(Halt::Interrupted)),
        }
    }
}
