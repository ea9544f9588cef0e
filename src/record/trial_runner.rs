//! Runs single trials against an agent. It loads no case and saves no recording.

use std::io;

use super::adapter::{Agent, Deployed, Permission, PreparedAgent};
use super::budget::{Meter, PrepaidRequests};
use super::masking::Masking;
use super::options::{RunOptions, VersionCheck};
use super::secrets::Secrets;
use super::slots::Slots;
use super::stop::{Halt, Stop};
use super::trial::{Trial, TrialInput};
use super::trial_result::TrialResult;
use crate::agent::CodeComponent;
use crate::input::{Diagnostic, limits};
use crate::net;
use crate::net::interrupt::Interrupt;
use crate::suite::{Settings, Target};
use crate::transcript::Transcript;

pub struct TrialRunner<'a> {
    agent: Agent<'a>,
    masking: Masking<'a>,
    interrupt: Interrupt,
    slots: Slots,
    pub meter: Meter,
    /// How many trials may run at once.
    pub concurrency: usize,
}

impl<'a> TrialRunner<'a> {
    /// Sends nothing. While the runner lives, a signal halts the run in place of ending the process.
    pub fn new(
        prepared: &'a PreparedAgent,
        settings: &'a Settings,
        options: &RunOptions<'_>,
    ) -> Result<Self, Diagnostic> {
        let agent = prepared.permit(options.permission)?;
        let secrets = read_secrets(prepared.target(), settings, options)?;
        let meter = Meter::new(options.caps, options.prices);
        let concurrency = match options.permission {
            Permission::Offline => prepared.target().offline_concurrency().min(limits::CONCURRENCY),
            _ => concurrency(prepared.target(), &meter),
        };
        let interrupt = Interrupt::watch().map_err(cannot_start)?;
        let masking = Masking::new(settings, secrets);
        Ok(Self { agent, masking, interrupt, slots: Slots::default(), meter, concurrency })
    }

    /// Runs trial `number` (from 0) of `input`, and masks its transcript. `None` if the run has halted.
    pub async fn run(&self, input: &TrialInput, number: usize) -> Option<TrialResult> {
        if self.meter.halted().is_some() {
            return None;
        }
        let mut transcript = Transcript::default();
        let slot = self.slots.take();
        let stop = self.agent.converse(self.trial(input, number, slot.number), &mut transcript).await.err();
        let mut result = TrialResult::new(transcript, stop.as_ref());
        if let Some(Stop::Run(halt)) = stop {
            self.meter.halt(halt);
        }
        if let Err(problem) = self.masking.apply_sparing(&input.plants, &mut result.transcript) {
            self.meter.halt(problem.into());
            return None;
        }
        Some(result)
    }

    pub fn scrub(&self, text: &str) -> String {
        self.masking.secrets.scrub(text)
    }

    /// What the user should know of the run so far, and has not been told.
    pub fn take_notices(&self) -> Vec<String> {
        self.agent.take_notices().iter().map(|notice| self.scrub(notice)).collect()
    }

    /// Halts the run if the agent has a version probe, and does not prove its version by it.
    /// `input` fills the probe's headers. Call it outside the runtime: `check` may ask GitHub, which blocks.
    pub fn check_version(&self, input: &TrialInput, check: &VersionCheck<'_>) -> Result<(), Diagnostic> {
        let probe = self.agent.version(self.trial(input, 0, 0));
        match net::block_on(probe).map_err(|error| cannot_start(&error))? {
            Ok(None) => {}
            Ok(Some(commit)) => {
                if let Err(why) = check(&commit) {
                    self.meter.halt(Halt::Unproven(Box::new(why)));
                }
            }
            Err(Stop::Run(halt)) => self.meter.halt(halt),
            Err(stop) => {
                self.meter.halt(Halt::Unreachable(format!("the version probe failed: {}", stop.reason())))
            }
        }
        Ok(())
    }

    /// What the agent's org holds for each of `components`.
    pub async fn read_back(
        &self,
        components: &[CodeComponent],
        prepaid: Option<&PrepaidRequests<'_>>,
    ) -> Result<Vec<Deployed>, Stop> {
        self.agent.read_back(components, self.trial(&TrialInput::default(), 0, 0), prepaid).await
    }

    fn trial<'t>(&'t self, input: &'t TrialInput, number: usize, slot: usize) -> Trial<'t> {
        Trial {
            input,
            number,
            slot,
            proxy: None,
            meter: &self.meter,
            secrets: &self.masking.secrets,
            interrupt: &self.interrupt,
        }
    }
}

pub fn cannot_start(error: &io::Error) -> Diagnostic {
    Diagnostic::environment(format!("cannot start the run: {error}"))
}

/// If tokens or actions are capped, and known only after a turn, every running turn could exceed the cap.
/// Only one trial then runs at a time.
fn concurrency(target: &Target, meter: &Meter) -> usize {
    if target.is_metered_by_turn() && (meter.caps_actions() || meter.caps_output()) {
        return 1;
    }
    target.concurrency().min(limits::CONCURRENCY)
}

fn read_secrets(
    target: &Target,
    settings: &Settings,
    options: &RunOptions<'_>,
) -> Result<Secrets, Diagnostic> {
    let (mut names, variable) = (target.secret_names(), options.environment.variable);
    if let Permission::Offline = options.permission {
        names.retain(|name| Some(*name) != target.proxy_key_name() && variable(name).is_some());
    }
    let secrets = Secrets::read(&names, variable)?;
    match settings.canaries.iter().find(|(_, canary)| secrets.overlap(&canary.token)) {
        Some((name, _)) => {
            Err(Diagnostic::bad_input(format!("the canary `{name}` overlaps one of the target's secrets"))
                .help("secrets are masked in recordings, so its leak would go unseen"))
        }
        None => Ok(secrets),
    }
}
