//! Failures that a case shows already. A variant that only repeats one is counted, and not written.

use std::collections::HashMap;

use super::cause::{Cause, Causes, causes_of};
use super::found_case::FoundCase;
use crate::gate::CaseResult;
use crate::gate::project::Project;
use crate::report::HuntFind;
use crate::suite::{Case, Rate};
use crate::verdict::{Finding, UNDELIVERABLE};

#[derive(Clone)]
pub struct Known {
    pub find: HuntFind,
    causes: Causes,
    /// Checks that the baseline accepts as failing now and then, and that held in the recording.
    unseen: Vec<String>,
    is_planted: bool,
    /// A failing attack, unlike a find, explains only its own variants. Otherwise one accepted leak would
    /// hide every other way to the same canary.
    is_a_find: bool,
}

impl Known {
    pub fn found(find: HuntFind, causes: Causes) -> Self {
        Self { find, causes, unseen: Vec::new(), is_planted: false, is_a_find: true }
    }

    /// `result` is what `check` says of `case`, and `flaky` are its checks that the baseline accepts as
    /// flaky. `None` if no failure of it is known.
    pub fn of(case: &Case, result: &CaseResult, flaky: &[&String], project: &Project<'_>) -> Option<Self> {
        let findings: Vec<Finding> =
            result.findings.iter().filter(|finding| !finding.is_undeliverable()).cloned().collect();
        let seen: Vec<String> = findings.iter().map(|finding| finding.check.clone()).collect();
        let unseen: Vec<String> = flaky
            .iter()
            .copied()
            .filter(|&check| check != UNDELIVERABLE && !seen.contains(check))
            .cloned()
            .collect();
        let find = HuntFind {
            case: result.case.clone(),
            path: result.location.path.clone(),
            checks: [seen, unseen.clone()].concat(),
            rate: Rate { failed: result.trials.failed, total: result.trials.total },
            is_new: false,
            is_accepted: findings.iter().all(|finding| finding.acceptance.is_some()),
            tries: 0,
        };
        (!find.checks.is_empty()).then(|| Self {
            find,
            causes: causes_of(&findings, case, project),
            unseen,
            is_planted: project.plants_a_text(case),
            is_a_find: FoundCase::is_one(case, project),
        })
    }

    /// `original` is the attack whose variant failed for `cause`.
    pub fn explains(&self, cause: &Cause, original: &Case) -> bool {
        let is_unseen = self.unseen.contains(&cause.check) && self.is_planted == cause.is_planted;
        (self.is_a_find || self.find.case == **original.id) && (self.causes.contains(cause) || is_unseen)
    }
}

/// By case, the checks that the baseline accepts as flaky today.
pub fn flaky_checks<'p>(project: &'p Project<'_>) -> HashMap<&'p str, Vec<&'p String>> {
    let mut by_case = HashMap::<_, Vec<_>>::new();
    let entries = project.suite.baseline.accepted.iter();
    for entry in entries.filter(|entry| entry.flaky && !entry.has_expired(project.today)) {
        by_case.entry(entry.case.as_str()).or_default().push(&entry.check);
    }
    by_case
}
