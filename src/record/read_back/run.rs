//! Reads the org's Apex and flows back around a run, and keeps the run's recordings only if that proves them.

use std::collections::{BTreeSet, HashSet};

use super::result::{ReadBackResult, UnprovenSource};
use super::source::{Mismatch, Source, UnusableSource};
use crate::agent::CodeComponent;
use crate::gate::project::{ChangedSource, Project};
use crate::record::adapter::{Deployed, PreparedAgent};
use crate::record::budget::PrepaidRequests;
use crate::record::progress::log_line;
use crate::record::recorder::Recorder;
use crate::record::trial_runner::TrialRunner;
use crate::record::{Halt, Stop, Summary};
use crate::suite::Case;

const FIRST_HELP: &str = "bring the branch up to date, deploy it to the sandbox, and let the user who signs in view its setup; \
                          or merge, deploy, and run from there";
const SECOND_HELP: &str = "run it again while nobody else deploys to the sandbox";
const EDITED_HELP: &str = "deploy to the sandbox, and run again; if the org's copy is right as it is, as after a string \
                           replacement, delete the stale recordings first";

/// The Apex and the flows among an agent's sources.
pub struct ReadBack {
    components: Vec<CodeComponent>,
    /// One for each component.
    sources: Vec<Result<Source, UnusableSource>>,
    /// Those that differ from the default branch's. The org is taken to run the others, unless it shows otherwise.
    changed: BTreeSet<CodeComponent>,
    /// Those that differ from what the earlier recordings were made with. The org must not show another version.
    edited: BTreeSet<CodeComponent>,
    /// The most that one reading takes.
    requests: u64,
}

impl ReadBack {
    /// `None` if the agent has no Apex and no flow.
    pub fn new(
        project: &Project<'_>,
        cases: &[&Case],
        changes: &[ChangedSource],
        agent: &PreparedAgent,
    ) -> Option<Self> {
        let mut all: BTreeSet<CodeComponent> =
            project.agent.fingerprint.files.keys().filter_map(|path| CodeComponent::of(path)).collect();
        // An org has no folders, so a file that was only moved does not count as deleted.
        let was_moved =
            |old: &CodeComponent| !all.contains(old) && all.iter().any(|now| now.is_same_in_an_org(old));
        let changed: BTreeSet<CodeComponent> = (changes.iter())
            .filter_map(|change| CodeComponent::of(&change.path))
            .filter(|component| !was_moved(component))
            .collect();
        all.extend(changed.iter().cloned());
        if all.is_empty() {
            return None;
        }
        let components = Vec::from_iter(all);
        let source = |component: &CodeComponent| {
            let has_new_settings = changes.iter().any(|change| change.path == component.settings_path());
            Source::read(project.folder, component, has_new_settings)
        };
        let sources = components.iter().map(source).collect();
        let edited =
            project.edited_since_recording(cases).into_iter().filter_map(CodeComponent::of).collect();
        Some(Self { requests: agent.read_back_requests(&components), components, sources, changed, edited })
    }

    pub fn most_requests(&self) -> u64 {
        if self.is_required() { 2 * self.requests } else { self.requests }
    }

    /// Whether a run counts only with a read-back before it and another after it.
    pub fn is_required(&self) -> bool {
        !self.changed.is_empty()
    }

    /// Runs the trials. If it [`is_required`](Self::is_required), the recorder's store must hold its recordings back.
    pub async fn around(&self, recorder: &Recorder<'_>, log: &dyn Fn(&str)) -> Summary {
        let runner = recorder.runner;
        let (mut summary, result) = if self.is_required() {
            self.prove(recorder, log).await
        } else if !self.edited.is_empty() {
            self.compare_first(recorder, log).await
        } else {
            let summary = recorder.run(log).await;
            let has_recorded = !summary.recorded.is_empty() && summary.halt.is_none();
            (summary, if has_recorded { Some(self.compare_once(runner).await) } else { None })
        };
        summary.read_back = result;
        summary.spent = runner.meter.spent();
        summary
    }

    /// Runs after the trials, on what is left of the budget, so that it never takes budget from a trial.
    async fn compare_once(&self, runner: &TrialRunner<'_>) -> ReadBackResult {
        let deployed =
            runner.read_back(&self.components, None).await.unwrap_or_else(|stop| self.unread(&stop));
        self.compare(runner, &deployed, &deployed)
    }

    /// Compares before the trials, since a merged change may not be deployed yet. If the org cannot be read,
    /// the run goes ahead.
    async fn compare_first(
        &self,
        recorder: &Recorder<'_>,
        log: &dyn Fn(&str),
    ) -> (Summary, Option<ReadBackResult>) {
        let deployed = match recorder.runner.read_back(&self.components, None).await {
            Ok(deployed) => deployed,
            Err(Stop::Run(halt)) => return (recorder.nothing_recorded(halt), None),
            Err(stop) => self.unread(&stop),
        };
        let result = self.compare(recorder.runner, &deployed, &deployed);
        let summary =
            match result.refusal("the org does not run what changed since the last recording", EDITED_HELP) {
                Some(halt) => recorder.nothing_recorded(halt),
                None => recorder.run(log).await,
            };
        (summary, Some(result))
    }

    async fn prove(&self, recorder: &Recorder<'_>, log: &dyn Fn(&str)) -> (Summary, Option<ReadBackResult>) {
        let runner = recorder.runner;
        let (prepaid, before) = match self.first_reading(runner).await {
            Ok(first) => first,
            Err(Stop::Run(halt)) => return (recorder.nothing_recorded(halt), None),
            Err(stop) => {
                let halt = Halt::Unreachable(runner.scrub(&stop.reason()));
                return (recorder.nothing_recorded(halt), None);
            }
        };
        let result = self.compare(runner, &before, &before);
        if let Some(halt) = result.refusal("the org is not shown to run this change", FIRST_HELP) {
            return (recorder.nothing_recorded(halt), Some(result));
        }
        let mut summary = recorder.run(log).await;
        if summary.recorded.is_empty() {
            return (summary, Some(result));
        }
        let after = runner.read_back(&self.components, Some(&prepaid)).await;
        let result = self.compare(runner, &before, &after.unwrap_or_else(|stop| self.unread(&stop)));
        let message =
            "nothing of this run is kept, as the org is not shown to have run this change to its end";
        if let Some(halt) = result.refusal(message, SECOND_HELP) {
            // A problem with the set-up, such as a record that could not be restored, matters more.
            let set_up = summary.halt.filter(|halt| matches!(halt, Halt::Setup(_)));
            return (recorder.nothing_recorded(set_up.unwrap_or(halt)), Some(result));
        }
        let unwritten = recorder.store.release(recorder.cases);
        let ids: HashSet<&String> = unwritten.iter().map(|(id, _)| id).collect();
        summary.recorded.retain(|id| !ids.contains(id));
        for (id, problem) in unwritten {
            log(&log_line("not recorded", &format!("{id}: {problem}")));

            summary.unfinished.push(id);
            summary.halt = Some(problem.into());
        }
        (summary, Some(result))
    }

    /// The second reading is paid for first, so that a budget which runs out loses no recording.
    async fn first_reading<'r>(
        &self,
        runner: &'r TrialRunner<'_>,
    ) -> Result<(PrepaidRequests<'r>, Vec<Deployed>), Stop> {
        let prepaid = runner.meter.prepay(self.requests).await?;
        Ok((prepaid, runner.read_back(&self.components, None).await?))
    }

    fn unread(&self, stop: &Stop) -> Vec<Deployed> {
        vec![Deployed::Unreadable(stop.reason()); self.components.len()]
    }

    fn compare(&self, runner: &TrialRunner<'_>, before: &[Deployed], now: &[Deployed]) -> ReadBackResult {
        let mut result = ReadBackResult::default();
        for (index, component) in self.components.iter().enumerate() {
            let was_read = !matches!(before[index], Deployed::Unreadable(_));
            let mismatch = match &self.sources[index] {
                Ok(source) => source.mismatch(&now[index]),
                Err(why) => Some(Mismatch::Unknown(why.to_string())),
            };
            // Other code may have come and gone between the two readings.
            let has_moved = was_read && before[index] != now[index];
            let Some(mismatch) = mismatch.or(has_moved.then_some(Mismatch::Redeployed)) else {
                result.equal += 1;
                continue;
            };
            let differs = !matches!(mismatch, Mismatch::Unknown(_));
            let must_not_differ = self.is_required() || self.edited.contains(component);
            result.unproven.push(UnprovenSource {
                source: component.to_string(),
                reason: runner.scrub(&mismatch.to_string()),
                blocks: has_moved || self.changed.contains(component) || differs && must_not_differ,
            });
        }
        result
    }
}
