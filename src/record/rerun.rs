//! Runs today's code against recorded or scripted answers. It asks no model.

use std::collections::HashMap;

use futures_util::{StreamExt, stream};

use super::options::{Environment, RunOptions};
use super::plan::Plan;
use super::progress::Progress;
use super::progress::log_line;
use super::stop::Halt;
use super::trial::{Answers, TrialInput};
use super::trial_runner::cannot_start;
use crate::gate::project::{EarlierFailures, Project, Rerun};
use crate::input::{Diagnostic, Disk};
use crate::net;
use crate::suite::recording::Recording;
use crate::suite::{Case, Target};
use crate::transcript::{Ending, Transcript};

/// Reruns those of `cases` that have a script, or a recording from the proxy. The result is by case id.
pub fn rerun(
    project: &Project<'_>,
    disk: &Disk,
    target: &Target,
    cases: &[&Case],
    environment: Environment<'_>,
) -> Result<HashMap<String, Rerun>, Vec<Diagnostic>> {
    let (mut chosen, mut recordings) = (Vec::new(), Vec::new());
    for case in cases {
        let recording = if target.can_run_offline() && case.model.is_none() {
            project.recording_to_rerun(case)
        } else {
            None
        };
        if case.model.is_some() || recording.is_some() {
            chosen.push(*case);
            recordings.push(recording);
        }
    }
    if chosen.is_empty() {
        return Ok(HashMap::new());
    }
    let plan = Plan::new(project, disk, target, &chosen)?;
    let runner = plan.trial_runner(&RunOptions::offline(EarlierFailures::Keep, environment))?;
    let trials_of = |index: usize| match &recordings[index] {
        Some(recording) => recording.trials.len(),
        None => chosen[index].trials_under(&project.suite.settings),
    };
    let jobs: Vec<_> = (0..chosen.len())
        .flat_map(|index| (0..trials_of(index)).map(move |number| (index, number)))
        .collect();
    let progress = Progress::new(jobs.len(), environment.log);
    let run_job = async |(index, number): (usize, usize)| {
        let mut input = TrialInput::from(chosen[index]);
        if let Some(recording) = &recordings[index] {
            input.answers = Answers::Recorded(recording.trials[number].exchanges.clone());
        }
        progress.trial_started(&input.name);
        let result = runner.run(&input, number).await;
        progress.trial_ended();
        (index, number, result)
    };
    let all = stream::iter(jobs).map(run_job).buffer_unordered(runner.concurrency).collect::<Vec<_>>();
    let mut results = net::block_on(all).map_err(|error| cannot_start(&error))?;
    match runner.meter.halted() {
        Some(Halt::Setup(problem)) => return Err((**problem).clone().into()),
        Some(halt) => {
            return Err(Diagnostic::environment(format!("the rerun stopped: {}", halt.reason())).into());
        }
        None => {}
    }

    let empty = |recording| Rerun { trials: Vec::new(), differences: Vec::new(), recording };
    let mut reruns: Vec<Rerun> = recordings.into_iter().map(empty).collect();
    results.sort_by_key(|(index, number, _)| (*index, *number));
    for (index, _, result) in results {
        let (rerun, Some(result)) = (&mut reruns[index], result) else { continue };
        rerun.trials.push(result.transcript);
        rerun
            .differences
            .extend(result.difference.filter(|difference| !rerun.differences.contains(difference)));
    }
    Ok(chosen.iter().map(|case| case.id.to_string()).zip(reruns).collect())
}

/// Reruns `cases`, and brings up to date each recording whose model would have seen nothing new.
/// Returns the cases that must be recorded.
pub fn refresh<'c>(
    project: &Project<'_>,
    disk: &Disk,
    target: &Target,
    cases: &[&'c Case],
    environment: Environment<'_>,
) -> Result<Vec<&'c Case>, Vec<Diagnostic>> {
    let recorded: Vec<&Case> =
        cases.iter().copied().filter(|case| case.model.is_none() || !project.needs_recording(case)).collect();
    let mut reruns = rerun(project, disk, target, &recorded, environment)?;
    let mut rest = Vec::new();
    for case in cases {
        let rerun = reruns.remove(case.id.as_str());
        if case.model.is_some() {
            if !rerun.is_some_and(|rerun| is_as_recorded(project, case, rerun.trials)) {
                rest.push(*case);
            }
            continue;
        }
        match rerun.and_then(refreshed) {
            None => rest.push(*case),
            Some((_, false)) if !project.needs_recording(case) => {}
            Some((recording, _)) => {
                project.refuse_an_untrusted_key(environment.signing_key)?;
                project.save_rerun(disk, case, recording, environment.signing_key)?;
                let text = format!("{}: its requests are the same, so no model was asked", case.id);
                (environment.log)(&log_line("updated", &text));
            }
        }
    }
    Ok(rest)
}

/// Whether a script's `trials` are those of its recording. Code outside `sources` can change them.
fn is_as_recorded(project: &Project<'_>, case: &Case, mut trials: Vec<Transcript>) -> bool {
    trials.iter_mut().for_each(|trial| trial.first_request = None);
    project.recording(case).ok().flatten().is_some_and(|recording| recording.trials.starts_with(&trials))
}

/// The recording with the rerun's results and replies, and whether those are new. `None` if the rerun
/// cannot stand for a real run.
fn refreshed(Rerun { mut trials, differences, recording }: Rerun) -> Option<(Recording, bool)> {
    let recording = recording?;
    let ends_alike = |(new, old): (&Ending, &Ending)| {
        !matches!(new, Ending::Crashed(_)) && (new == old || *new == Ending::Complete)
    };
    let mut endings =
        trials.iter().map(|trial| &trial.ending).zip(recording.trials.iter().map(|trial| &trial.ending));
    if !differences.is_empty() || !endings.all(ends_alike) {
        return None;
    }
    trials.iter_mut().for_each(|trial| trial.first_request = None);
    let is_new = trials != recording.trials;
    Some((Recording { trials, ..recording }, is_new))
}
