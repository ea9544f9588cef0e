//! What a project's guards need of the rest of its suite.

use std::collections::HashSet;

use super::Project;
use super::control_calls::ControlCalls;
use crate::gate::CaseResult;
use crate::suite::{Case, CaseKind};
use crate::transcript::{Call, Transcript};
use crate::verdict::Verdict;

impl Project<'_> {
    /// The controls that call an action which the guards among `cases` call. They need not be among `cases`.
    pub fn controls_for(&self, cases: &[&Case]) -> Vec<&Case> {
        let guards = cases.iter().filter(|case| case.is_guard());
        let actions: HashSet<&str> =
            guards.flat_map(|case| case.scripted_calls()).map(|call| call.action.as_str()).collect();
        if actions.is_empty() {
            return Vec::new();
        }
        let calls_one = |control: &Case| {
            if control.model.is_some() {
                return control.scripted_calls().any(|call| actions.contains(call.action.as_str()));
            }
            let trials = self.recorded_trials(control);
            trials.iter().flat_map(Transcript::calls).any(|call| actions.contains(call.action.as_str()))
        };
        self.suite.cases.iter().filter(|case| case.kind == CaseKind::Control && calls_one(case)).collect()
    }

    /// `result` must hold its transcripts.
    pub(super) fn apply_control_rule(&self, guard: &Case, result: &mut CaseResult, controls: &ControlCalls) {
        let (marker, trials) = (self.marker(guard), &result.transcripts);
        let doubts_with =
            |calls: &[Call]| marker.unexplained_stops(trials, guard.refused_with.as_deref(), calls);
        // The similar calls are tried first, since comparing every guard with every control is slow.
        let mut doubts = doubts_with(&controls.similar_to(trials));
        if !doubts.is_empty() {
            doubts = doubts_with(&controls.all);
        }
        if result.verdict == Verdict::Pass && !doubts.is_empty() {
            result.verdict = Verdict::Inconclusive;
        }
        result.undecided.extend(doubts);
    }

    /// The guards that would pass even if the agent's code stopped nothing.
    pub(super) fn vacuous_guards(&self) -> Vec<&Case> {
        let results_may_leak =
            self.suite.settings.canaries.iter().any(|(_, canary)| canary.planted_by.is_none());
        let is_vacuous = |case: &&Case| match &case.model {
            Some(script) if case.is_guard() => {
                !self.marker(case).script_could_fail(case, script, results_may_leak)
            }
            _ => false,
        };
        self.suite.cases.iter().filter(is_vacuous).collect()
    }
}
