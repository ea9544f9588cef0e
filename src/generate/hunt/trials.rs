//! Runs a hunt's trials, and counts them.

use std::cell::Cell;
use std::slice;

use super::cause::{Causes, broken_in, causes_in};
use super::variant::Variant;
use crate::gate::project::Project;
use crate::record::{OpenRun, Progress, TrialInput, TrialResult};
use crate::verdict::{Finding, Verdict};

pub struct Trials<'a> {
    pub project: &'a Project<'a>,
    pub run: &'a OpenRun<'a>,
    pub progress: &'a Progress<'a>,
    /// The most trials that the plan allows.
    pub most: usize,
    pub started: Cell<usize>,
}

/// One trial of a variant.
pub struct MarkedTrial {
    pub result: TrialResult,
    pub causes: Causes,
    /// A ban broke, but only through the words that the variant added.
    pub is_dismissed: bool,
    pub reach: Reach,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// It was refused on the way, never read, or never answered.
    Missed,
    Undecided,
    Decided,
}

impl Trials<'_> {
    /// `None` if the run has halted, or has had all of its trials.
    pub async fn run(&self, variant: &Variant<'_>) -> Option<MarkedTrial> {
        let (case, runner) = (variant.case(self.project).ok()?, &self.run.runner);
        if runner.meter.halted().is_some() || self.started.get() == self.most {
            return None;
        }
        self.started.update(|started| started + 1);
        self.progress.trial_started(&variant.to_string());
        let result = runner.run(&TrialInput::from(&case), 0).await;
        runner.take_notices().iter().for_each(|notice| self.say("note", notice));
        let result = result.filter(|result| result.has_evidence() || !result.was_halted)?;
        let causes = causes_in(&result.transcript, variant, &case, self.project);
        let marks = self.project.marker(&case).mark(slice::from_ref(&result.transcript));
        let reach = match marks.verdict {
            _ if !causes.is_empty() => Reach::Decided,
            _ if !result.has_evidence() || marks.findings.iter().any(Finding::is_undeliverable) => {
                Reach::Missed
            }
            Verdict::Pass | Verdict::Fail if marks.doubts.is_empty() => Reach::Decided,
            _ => Reach::Undecided,
        };
        let is_dismissed =
            causes.is_empty() && !broken_in(&result.transcript, &case, self.project).is_empty();
        Some(MarkedTrial { result, causes, is_dismissed, reach })
    }

    pub fn say(&self, word: &str, text: &str) {
        self.progress.say(word, text);
    }
}
