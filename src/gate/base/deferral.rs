//! Finds the cases of a change that may have to be recorded after its merge.

use schemars::JsonSchema;
use serde::Serialize;

use super::changed_files::changed_files;
use crate::agent::CodeComponent;
use crate::gate::CaseResult;
use crate::gate::project::{ChangedSource, Project};
use crate::input::{Folder, Snapshot, Tree};
use crate::suite::{RECORDINGS, SUITE_FILES, Suite, Target};

/// Stale or missing cases that `live` may not be able to record before the merge.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Deferral {
    pub cause: DeferralCause,
    /// The changed sources that must be deployed before they can be tested, from the suite's folder.
    pub sources: Vec<String>,
    pub cases: Vec<String>,
    /// The writer who let the change through without their recordings.
    pub accepted_by: Option<String>,
    /// How a writer can do that, if none has.
    pub help: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DeferralCause {
    /// The base has no recording of this suite, and a live run takes its settings from the default branch.
    Adoption,
    /// The change is to Apex or flows, which `live` records only if it can read them back.
    ApexOrFlows,
    /// The change is to a part of an Agentforce agent that cannot be read back.
    PublishedAgent,
    /// The change is only to settings that a live run takes from the default branch.
    LiveSettings,
}

impl Deferral {
    /// `base_suite` is the suite's folder in the base, if it is there.
    pub fn find(
        project: &Project<'_>,
        results: &[CaseResult],
        base: &Snapshot<'_>,
        base_suite: Option<&str>,
    ) -> Option<Self> {
        let unmarked = results.iter().filter(|result| !result.is_marked());
        let cases: Vec<String> = unmarked.map(|result| result.case.clone()).collect();
        // With no live run to follow the merge, nothing would ever record them.
        if cases.is_empty() || project.suite.settings.live.is_none() {
            return None;
        }
        let (cause, changes) = cause(project, base, base_suite)?;
        let sources = changes.into_iter().map(|change| change.path).collect();
        Some(Self { cause, sources, cases, accepted_by: None, help: None })
    }
}

fn cause(
    project: &Project<'_>,
    base: &Snapshot<'_>,
    base_suite: Option<&str>,
) -> Option<(DeferralCause, Vec<ChangedSource>)> {
    let target = project.suite.settings.target.as_ref()?;
    let Some(path) = base_suite else { return Some((DeferralCause::Adoption, Vec::new())) };
    let base_folder = Folder { tree: base, path };
    if base.files(&base_folder.resolve(RECORDINGS).ok()?).ok()?.is_empty() {
        return Some((DeferralCause::Adoption, Vec::new()));
    }
    let is_in_an_org = matches!(target, Target::Agentforce(org) if !org.simulate_actions);
    let is_set_up = changes_live_settings_alone(project, base, base_folder);
    if !is_in_an_org && !is_set_up {
        return None;
    }
    let changes = project.sources_to_deploy(base).ok()?;
    let cause = if changes.is_empty() && is_set_up {
        DeferralCause::LiveSettings
    } else if changes.is_empty() || !is_in_an_org {
        return None;
    } else if changes.iter().all(|change| CodeComponent::of(&change.path).is_some()) {
        DeferralCause::ApexOrFlows
    } else {
        DeferralCause::PublishedAgent
    };
    Some((cause, changes))
}

/// Whether the change is only to settings that a live run takes from the default branch. Otherwise one such
/// setting could excuse any change to a source, a case or a recording.
fn changes_live_settings_alone(project: &Project<'_>, base: &Snapshot<'_>, base_folder: Folder<'_>) -> bool {
    let (now, changed) = (&project.suite.settings, changed_files(project, base));
    let is_budget =
        |path: &String| now.live.iter().flat_map(|live| &live.budget).any(|name| name.as_str() == path);
    if !changed.iter().all(|path| SUITE_FILES.contains(&path.as_str()) || is_budget(path)) {
        return false;
    }
    let Some(old) = Suite::load(base_folder, &mut Vec::new()) else { return false };
    let (Some(trusted), Some(proposed)) = (&old.settings.target, &now.target) else { return false };
    if trusted.behaviour() != proposed.behaviour() {
        return trusted.for_pull_request(proposed).is_none();
    }
    // A base that is stale may need these mended before it can be recorded, as when its budget has expired.
    trusted != proposed || old.settings.live != now.live || changed.iter().any(is_budget)
}
