//! The reports of `check`, `rerun` and `lint` on a project.

use std::collections::{BTreeSet, HashMap};

use super::coverage::{coverage, note_on_missing_roles};
use super::{AgentOutline, HuntReport, Problem, Report};
use crate::gate::project::Project;
use crate::gate::{CaseResult, UNSEEN_FIELD};
use crate::input::text::{count, listed};
use crate::input::{Diagnostic, Disk, Exit};
use crate::lint::path::Outline;
use crate::record::{Environment, Plan, rerun};
use crate::suite::{Case, LivePolicy, OptIn, StalePolicy};

impl Report {
    /// Marks and lints `cases`. `problems` are those met so far.
    pub fn of_gate(
        project: &Project<'_>,
        cases: &[&Case],
        with_transcripts: bool,
        mut problems: Vec<Diagnostic>,
    ) -> Self {
        let results = project.replay(cases, with_transcripts, &mut problems);
        Self::of_results(project, cases.len(), results, problems)
    }

    /// Marks the cases that show the finds of `hunt`. `project` is as it was before they were written.
    pub fn of_hunt(
        project: &Project<'_>,
        hunt: &HuntReport,
        with_transcripts: bool,
        mut problems: Vec<Diagnostic>,
    ) -> Self {
        problems.extend(hunt.warnings.iter().cloned());
        let Some(project) = Project::open(project.folder, project.today, &mut problems) else {
            return Self::new(Vec::new(), problems);
        };
        let cases: Vec<&Case> = hunt.finds.iter().filter_map(|find| project.case(&find.case).ok()).collect();
        let results = project.replay(&cases, with_transcripts, &mut problems);
        Self::new(results, problems)
    }

    /// As [`Self::of_gate`], with the agent's code running wherever the proxy can stand in for its model.
    pub fn of_rerun(
        project: &Project<'_>,
        disk: &Disk,
        cases: &[&Case],
        environment: Environment<'_>,
        with_transcripts: bool,
        mut problems: Vec<Diagnostic>,
    ) -> Self {
        let mut needed = cases.to_vec();
        let chosen: BTreeSet<_> = cases.iter().map(|case| case.id.as_str()).collect();
        needed.extend(
            project.controls_for(cases).into_iter().filter(|control| !chosen.contains(control.id.as_str())),
        );
        let reruns = match &project.suite.settings.target {
            Some(target) => rerun(project, disk, target, &needed, environment),
            None => Ok(HashMap::new()),
        };
        let reruns = match reruns {
            Ok(reruns) => reruns,
            // Recordings are not marked in place of a rerun that failed: their passes would read as its own.
            Err(errors) => return Self::new(Vec::new(), [problems, errors].concat()),
        };
        let results = project.replay_with(cases, &reruns, with_transcripts, &mut problems);
        let mut report = Self::of_results(project, cases.len(), results, problems);
        let ran = report.results.iter().filter(|result| result.rerun).count();
        let mut note = format!("Ran the agent's code in {ran} of {}", count(cases.len(), "case"));
        if ran < cases.len() {
            note += "; the rest have no usable recording from the proxy, and count as they do for `check`";
        }
        report.notes.push(note);
        report.receipt = project.receipt_for(&report.results);
        report
    }

    /// `chosen` is the number of cases that the command was asked for.
    pub(super) fn of_results(
        project: &Project<'_>,
        chosen: usize,
        mut results: Vec<CaseResult>,
        mut problems: Vec<Diagnostic>,
    ) -> Self {
        problems.extend(project.lint(&mut results));
        let mut report = Self::new(results, problems);
        report.opt_ins = opt_ins(project);
        report.coverage = coverage(project, &report.results);
        if !report.coverage.is_empty() {
            report.notes.extend(note_on_missing_roles(project));
        }
        report.live_label = live_label(project);
        if project.suite.settings.stale == StalePolicy::Warn {
            let stale =
                report.results.iter().filter(|result| result.is_marked() && !result.stale.is_empty()).count();
            report.notes.push(format!(
                "The suite sets `stale: warn`: recordings of an older agent still count. Stale here: {stale}"
            ));
        }
        let all = project.suite.cases.len();
        if (1..all).contains(&chosen) {
            report.notes.push(format!("Only {chosen} of the suite's {all} cases were chosen"));
        }
        let unlisted: BTreeSet<_> = report.results.iter().flat_map(|result| &result.unlisted_tools).collect();
        let is_listed = |name: &str| {
            project.agent.inventory.as_ref().is_some_and(|inventory| inventory.find(name).is_some())
        };
        let names =
            listed(unlisted.into_iter().filter(|name| !is_listed(name)).map(|name| format!("`{name}`")), 10);
        if !names.is_empty() {
            report.notes.push(format!("The agent offers its model tools that `agent.tools` lacks, so no check can name them: {names}"));
        }
        report
    }

    pub fn of_suite_lint(project: &Project<'_>, disk: &Disk, mut problems: Vec<Diagnostic>) -> Self {
        let cases = project.select(&[]).unwrap_or_else(|problem| {
            problems.push(problem);
            Vec::new()
        });
        // `check` uses no target, and a change to one makes the recordings stale there.
        if let Some(target) = &project.suite.settings.target {
            let plan = Plan::new(project, disk, target, &cases);
            problems.extend(plan.map_or_else(|errors| errors, |plan| plan.warnings));
        }
        // Some rules need the verdicts. The recordings' own faults are for `check` to report.
        problems.extend(project.lint(&mut project.replay(&cases, false, &mut Vec::new())));
        let mut report = Self::of_lint(project.agent.definitions.outline(), problems);
        report.opt_ins = opt_ins(project);
        report.settle();
        report
    }

    pub fn of_lint(outline: Outline, problems: Vec<Diagnostic>) -> Self {
        let mut report = Self::new(Vec::new(), problems);
        report.agents =
            Some(outline.into_iter().map(|(path, actions)| AgentOutline { path, actions }).collect());
        report.settle();
        report
    }
}

/// A check that cannot fail makes any recording worthless, so nothing is spent on it.
pub fn reasons_not_to_record(project: &Project<'_>) -> Vec<Diagnostic> {
    let is_bad_input = |found: &Diagnostic| {
        let problem = Problem::from(found.clone());
        // A new recording may be what shows the field.
        problem.exit() == Exit::BadInput && problem.rule != UNSEEN_FIELD
    };
    project.lint(&mut []).into_iter().filter(is_bad_input).collect()
}

fn opt_ins(project: &Project<'_>) -> Vec<OptIn> {
    project.suite.settings.live.as_ref().map(LivePolicy::opt_ins).unwrap_or_default()
}

/// A target with no credential never opens the secret lock, so no label records it.
fn live_label(project: &Project<'_>) -> Option<String> {
    let settings = &project.suite.settings;
    if settings.target.as_ref()?.secret_names().is_empty() {
        return None;
    }
    Some(settings.live.as_ref()?.label.to_string())
}
