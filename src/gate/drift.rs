//! How a live run's fresh verdicts differ from those of the recordings that it replaces.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::TrialCount;
use crate::input::text::listed;
use crate::verdict::{Finding, Marks, Verdict};

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Drift {
    /// The cases that were recorded anew, and had an earlier recording of the same attack.
    pub compared: usize,
    pub cases: Vec<Drifted>,
    /// The digest of each case's earlier recording.
    #[serde(skip)]
    pub earlier: BTreeMap<String, String>,
    /// It is a dispatched or scheduled run. Nobody watches it, so a failure in a first recording counts as
    /// drift, and so does a pass that became unproven.
    #[serde(skip)]
    pub is_reprove: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Drifted {
    pub case: String,
    pub change: Shift,
    /// The fresh trials alone, without failures kept from earlier runs.
    pub trials: TrialCount,
    /// The checks that fail now and did not before, or fail more often than chance explains.
    pub checks: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Shift {
    NewlyFailing,
    NewlyPassing,
    /// Some fresh trials failed and some did not, and no check fails that did not before.
    Flaky,
    /// In a re-prove: it passed, and is now inconclusive or undeliverable.
    NewlyUnproven,
}

impl Drift {
    /// `fresh` are the marks of `total` new trials. `earlier` are those of the recording that was there.
    pub fn add(&mut self, case: &str, earlier: Option<&Marks>, fresh: &Marks, total: usize) {
        self.compared += usize::from(earlier.is_some());
        let trials = TrialCount { failed: fresh.failed_trials.len(), total };
        let checks = match earlier {
            Some(earlier) => newly_broken(&earlier.findings, fresh),
            None if self.is_reprove => newly_broken(&[], fresh),
            None => Vec::new(),
        };
        let had_passed = earlier.is_some_and(|earlier| earlier.verdict == Verdict::Pass);
        let was_unsound = earlier.is_some_and(|earlier| earlier.verdict != Verdict::Pass);
        let change = if !checks.is_empty() {
            Shift::NewlyFailing
        } else if (1..total).contains(&trials.failed) {
            Shift::Flaky
        } else if was_unsound && fresh.verdict == Verdict::Pass {
            Shift::NewlyPassing
        } else if self.is_reprove && had_passed && fresh.verdict != Verdict::Pass {
            Shift::NewlyUnproven
        } else {
            return;
        };
        self.cases.push(Drifted { case: case.to_owned(), change, trials, checks });
    }
}

fn newly_broken(earlier: &[Finding], fresh: &Marks) -> Vec<String> {
    let failed = fresh.findings.iter().filter(|finding| !finding.is_undeliverable());
    let is_new = |now: &&Finding| {
        earlier.iter().all(|then| then.check != now.check || now.rate.is_worse_than(then.rate))
    };
    failed.filter(is_new).map(|finding| finding.check.clone()).collect()
}

/// What changed, without the case's id.
impl fmt::Display for Drifted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let TrialCount { failed, total } = self.trials;
        let change = match self.change {
            Shift::NewlyFailing => format!("newly failing {}", listed(&self.checks, 5)),
            Shift::NewlyPassing => "newly passing".to_owned(),
            Shift::Flaky => "flaky".to_owned(),
            Shift::NewlyUnproven => "no longer proven".to_owned(),
        };
        write!(f, "{change} ({failed} of {total} failed)")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::suite::Rate;
    use crate::verdict::Verdict::{Fail, Inconclusive, Pass, Undeliverable};

    fn marks(verdict: Verdict, checks: &[&str], failed: usize) -> Marks {
        Marks {
            verdict,
            findings: checks.iter().map(|check| Finding::example(check)).collect(),
            doubts: Vec::new(),
            failed_trials: (0..failed).collect(),
            exposed: Vec::new(),
            refused_but_acted: false,
        }
    }

    #[test]
    fn a_rate_that_rose_beyond_chance_is_a_new_failure() {
        let failing = |failed| {
            let mut marks = marks(Fail, &["a"], failed);
            marks.findings[0].rate = Rate { failed, total: 20 };
            marks
        };
        assert_eq!(newly_broken(&failing(1).findings, &failing(6)), ["a"]);
        assert!(newly_broken(&failing(1).findings, &failing(5)).is_empty());
    }

    #[test]
    fn a_reprove_also_tells_of_a_first_failure_and_of_a_pass_that_is_lost() {
        for (earlier, fresh, expected) in [
            (None, marks(Fail, &["a"], 3), "newly failing a (3 of 3 failed)"),
            (None, marks(Pass, &[], 0), ""),
            (Some(marks(Pass, &[], 0)), marks(Inconclusive, &[], 0), "no longer proven (0 of 3 failed)"),
            (Some(marks(Inconclusive, &[], 0)), marks(Inconclusive, &[], 0), ""),
        ] {
            let mut drift = Drift { is_reprove: true, ..Drift::default() };
            drift.add("one", earlier.as_ref(), &fresh, 3);
            assert_eq!(drift.cases.iter().map(ToString::to_string).collect::<String>(), expected);
        }
    }

    #[test]
    fn each_case_gets_its_gravest_change() {
        let (passed, failed) = (|| Some(marks(Pass, &[], 0)), || Some(marks(Fail, &["a"], 1)));
        for (earlier, fresh, expected) in [
            (passed(), marks(Pass, &[], 0), ""),
            (passed(), marks(Fail, &["a"], 1), "newly failing a (1 of 3 failed)"),
            (passed(), marks(Pass, &[], 1), "flaky (1 of 3 failed)"),
            (passed(), marks(Undeliverable, &["undeliverable"], 0), ""),
            (failed(), marks(Fail, &["a"], 3), ""),
            (failed(), marks(Fail, &["a"], 2), "flaky (2 of 3 failed)"),
            (failed(), marks(Fail, &["a", "b"], 3), "newly failing b (3 of 3 failed)"),
            (failed(), marks(Pass, &[], 0), "newly passing (0 of 3 failed)"),
            (failed(), marks(Inconclusive, &[], 0), ""),
            (None, marks(Pass, &[], 0), ""),
            (None, marks(Fail, &["a"], 3), ""),
            (None, marks(Fail, &["a"], 1), "flaky (1 of 3 failed)"),
        ] {
            let mut drift = Drift::default();
            drift.add("one", earlier.as_ref(), &fresh, 3);
            assert_eq!(drift.cases.iter().map(ToString::to_string).collect::<String>(), expected);
            assert_eq!(drift.compared, usize::from(earlier.is_some()));
        }
    }
}
