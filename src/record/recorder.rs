//! Runs the trials, a bounded number at a time, and saves each case as its last trial ends.

use std::collections::BTreeMap;

use futures_util::{StreamExt, stream};

use super::progress::Progress;
use super::stop::Halt;
use super::store::{RecordingStore, Saved};
use super::summary::Summary;
use super::trial::TrialInput;
use super::trial_result::TrialResult;
use super::trial_runner::TrialRunner;
use super::varying::Varying;
use crate::input::text::count;
use crate::suite::Case;
use crate::verdict::Verdict;

/// After so many cases in which the agent only failed, and none in which it answered, the run gives up.
const GIVE_UP_AFTER: usize = 3;

pub struct Recorder<'a> {
    pub runner: &'a TrialRunner<'a>,
    pub store: RecordingStore<'a>,
    pub cases: &'a [&'a Case],
    /// How many each of `cases` gets.
    pub trials: Vec<usize>,
    /// For an agent that `rerun` can start.
    pub varying: Option<Varying<'a>>,
}

/// What became of one case.
#[derive(Clone, Copy, Default)]
struct CaseOutcome {
    is_recorded: bool,
    is_finished: bool,
}

impl Recorder<'_> {
    pub async fn run(&self, log: &dyn Fn(&str)) -> Summary {
        let (cases, trials) = (self.cases, &self.trials);
        let progress = &Progress::new(trials.iter().sum(), log);
        let jobs = (0..cases.len()).flat_map(|index| (0..trials[index]).map(move |number| (index, number)));
        let run_job = |(index, number): (usize, usize)| async move {
            (index, number, self.run_trial(cases[index], number, progress).await)
        };
        let mut ended = stream::iter(jobs).map(run_job).buffer_unordered(self.runner.concurrency);

        let mut open: BTreeMap<usize, BTreeMap<usize, Option<TrialResult>>> = BTreeMap::new();
        let mut outcomes = vec![CaseOutcome::default(); cases.len()];
        let mut tries_left = Some(GIVE_UP_AFTER);
        while let Some((index, number, result)) = ended.next().await {
            let so_far = open.entry(index).or_default();
            so_far.insert(number, result);
            if so_far.len() == trials[index] {
                let results: Vec<TrialResult> =
                    open.remove(&index).unwrap_or_default().into_values().flatten().collect();
                tries_left = tries_left.and_then(|left| self.tries_left_after(left, &results));
                outcomes[index] = self.finish_case(index, results, progress);
            }
        }
        let summary = self.summary(&outcomes);
        if let Some(varying) = &self.varying {
            varying.advice(self.runner).await.iter().for_each(|advice| progress.say("note", advice));
        }
        summary
    }

    /// `None` if the run has halted.
    async fn run_trial(&self, case: &Case, number: usize, progress: &Progress<'_>) -> Option<TrialResult> {
        if self.runner.meter.halted().is_some() {
            return None;
        }
        progress.trial_started(&case.id);
        let input = TrialInput::from(case);
        let result = self.runner.run(&input, number).await;
        if let (Some(varying), Some(result)) = (&self.varying, &result) {
            varying.add(input, &result.transcript);
        }
        progress.trial_ended();
        for notice in self.runner.take_notices() {
            progress.say("note", &notice);
        }
        result
    }

    /// How many more cases may bring nothing before the run gives up. `None` once the agent has answered.
    fn tries_left_after(&self, left: usize, results: &[TrialResult]) -> Option<usize> {
        if results.iter().any(TrialResult::has_evidence) {
            return None;
        }
        let why = results.first()?.crash_reason()?;
        if left == 1 {
            self.runner
                .meter
                .halt(Halt::Unreachable(format!("the first {GIVE_UP_AFTER} cases brought nothing: {why}")));
        }
        Some(left.saturating_sub(1))
    }

    /// Saves the case's recording, and logs its line.
    fn finish_case(&self, index: usize, results: Vec<TrialResult>, progress: &Progress<'_>) -> CaseOutcome {
        let case = self.cases[index];
        // What stopped the run is said once, at its end.
        let is_news = results.iter().any(|result| !result.was_halted);
        let remark = results.iter().find_map(TrialResult::remark).map(|why| format!(": {why}"));
        let is_finished = results.len() == self.trials[index] && results.iter().all(TrialResult::is_usable);
        let saved = match self.store.save(case, results) {
            Ok(saved) => saved,
            Err(problem) => {
                // The run's summary names only the first problem, so each case logs its own.
                progress.say("not recorded", &format!("{}: {problem}", case.id));
                self.runner.meter.halt(problem.into());
                return CaseOutcome::default();
            }
        };
        let (word, kept) = match &saved {
            None => ("not recorded", String::new()),
            // Whether it holds also depends on its control, which may not be recorded yet.
            Some(Saved { verdict: Verdict::Pass, kept: 0 }) if case.is_guard() => ("recorded", String::new()),
            Some(Saved { verdict, kept: 0 }) => (verdict.name(), String::new()),
            Some(Saved { kept, .. }) => (
                Verdict::Fail.name(),
                format!(" (kept {}; see `--fresh`)", count(*kept, "earlier failing trial")),
            ),
        };
        if saved.is_some() || is_news {
            progress.say(word, &format!("{}{kept}{}", case.id, remark.unwrap_or_default()));
        }
        CaseOutcome { is_recorded: saved.is_some(), is_finished: is_finished && saved.is_some() }
    }

    /// The summary of a run that `halt` leaves with no recording.
    pub fn nothing_recorded(&self, halt: Halt) -> Summary {
        Summary { halt: Some(halt), ..self.summary(&vec![CaseOutcome::default(); self.cases.len()]) }
    }

    fn summary(&self, outcomes: &[CaseOutcome]) -> Summary {
        let ids = |is_wanted: fn(&CaseOutcome) -> bool| {
            let wanted = self.cases.iter().zip(outcomes).filter(|(_, outcome)| is_wanted(outcome));
            wanted.map(|(case, _)| case.id.to_string()).collect()
        };
        Summary {
            planned: outcomes.len(),
            recorded: ids(|outcome| outcome.is_recorded),
            unfinished: ids(|outcome| !outcome.is_finished),
            halt: self.runner.meter.halted().cloned(),
            spent: self.runner.meter.spent(),
            overspent: self.runner.meter.overspent(),
            read_back: None,
        }
    }
}
