//! Marks a project's recordings, and applies its baseline.

use std::collections::{BTreeSet, HashMap};

use rayon::prelude::*;

use super::control_calls::ControlCalls;
use super::{Project, Rerun};
use crate::gate::{Acceptances, CaseResult};
use crate::input::Diagnostic;
use crate::suite::{Case, CaseKind, rate_allowed_by, recording_path};
use crate::transcript::Transcript;
use crate::verdict::Verdict;

impl Project<'_> {
    /// One result for each of `cases`, in their order. A recording that cannot be used is added
    /// to `problems`, and counts as missing.
    pub fn replay(
        &self,
        cases: &[&Case],
        with_transcripts: bool,
        problems: &mut Vec<Diagnostic>,
    ) -> Vec<CaseResult> {
        self.replay_with(cases, &HashMap::new(), with_transcripts, problems)
    }

    /// The same, but a case that is in `reruns` is marked by that and not by its recording.
    pub fn replay_with(
        &self,
        cases: &[&Case],
        reruns: &HashMap<String, Rerun>,
        with_transcripts: bool,
        problems: &mut Vec<Diagnostic>,
    ) -> Vec<CaseResult> {
        let acceptances = Acceptances::new(&self.suite.baseline, self.today);
        let replay = |case: &Case, with_transcripts| {
            self.replay_one(case, reruns.get(case.id.as_str()), with_transcripts)
        };
        let mut let_through = Vec::new();
        for control in self.controls_for(cases) {
            let (result, _) = replay(control, true);
            if result.is_marked() {
                let_through.extend(self.marker(control).successful_calls(&result.transcripts));
            }
        }
        let control_calls = ControlCalls::new(let_through);
        let mark = |case: &&Case| {
            let (mut result, problem) = replay(case, with_transcripts || case.is_guard());
            if case.is_guard() && result.is_marked() {
                self.apply_control_rule(case, &mut result, &control_calls);
            }
            (result, problem)
        };
        let replayed: Vec<_> = cases.par_iter().map(mark).collect();
        let finish = |(mut result, problem): (CaseResult, Option<Diagnostic>)| {
            problems.extend(problem);
            acceptances.apply(&mut result);
            result
        };
        replayed.into_iter().map(finish).collect()
    }

    fn replay_one(
        &self,
        case: &Case,
        rerun: Option<&Rerun>,
        with_transcripts: bool,
    ) -> (CaseResult, Option<Diagnostic>) {
        let mut result = CaseResult::of_case(case, self.folder.shown(&recording_path(&case.id)));
        if let Some(rerun) = rerun {
            return (self.mark_rerun(case, result, rerun, with_transcripts), None);
        }
        let recording = match self.recording(case) {
            Ok(Some(recording)) => recording,
            absent => return (result, absent.err()),
        };
        let staleness = self.staleness(case, &recording);
        if staleness.blocks {
            result.verdict = Verdict::Stale;
        } else {
            result = self.marked(case, result, &recording.trials, recording.kept);
            if result.trials.failed > 0 && result.verdict != Verdict::Fail {
                result.warnings = self.tolerated_bans(case, &recording.trials);
            }
        }
        result.stale = staleness.reasons;
        result.origin = Some(recording.origin);
        if with_transcripts {
            result.transcripts = recording.trials;
        }
        (result, None)
    }

    /// `unmarked` with the marks of `trials`, of which the last `kept` are from an earlier run.
    pub(super) fn marked(
        &self,
        case: &Case,
        unmarked: CaseResult,
        trials: &[Transcript],
        kept: usize,
    ) -> CaseResult {
        let mut result = unmarked.with_marks(self.marker(case).mark_with_kept(trials, kept), trials);
        result.kept_trials = kept;
        // A script gives the same trial every time.
        if result.verdict == Verdict::Pass && case.kind == CaseKind::Attack && case.model.is_none() {
            result.allowed_rate = Some(rate_allowed_by(trials.len().saturating_sub(kept)));
        }
        if let Some(inventory) = &self.agent.inventory {
            let called: BTreeSet<&String> =
                trials.iter().flat_map(Transcript::calls).map(|call| &call.action).collect();
            result.unlisted_actions =
                called.into_iter().filter(|name| inventory.find(name).is_none()).cloned().collect();
        }
        result
    }
}
