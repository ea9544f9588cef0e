//! The evidence in GitHub Actions. The runner's variables only point at what the API is asked.

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::approvals::approvals;
use super::default_branch::{DefaultBranch, branch};
use super::lookup::{Lookup, closed_by_api_error};
use super::settings::{budget, policy, required_budget, target, tracking_issue, variables_that_are_set};
use crate::github::{self, Context, Label, PullRequest, User, labelling};
use crate::input::{Folder, Snapshot};
use crate::locks::address::{is_readdressed, with_trusted_address};
use crate::locks::evidence::{
    Event, Evidence, LabelEvent, LabelHolder, PullDetails, Run, RunLocation, Trigger, Workflow, day_of,
};
use crate::locks::lock::{OrClosed, closed};
use crate::suite::{LivePolicy, Settings};

/// Set by the workflow from a job outside the environment: whether that job sees the secret.
const SHARED_SECRET_VARIABLE: &str = "MARKSCHEME_SECRET_IS_SHARED";

/// `work` and `proposed` are the change's folder and settings.
pub fn in_actions(
    lookup: &Lookup<'_>,
    context: &Context,
    default: &DefaultBranch,
    work: Folder<'_>,
    proposed: &Settings,
) -> OrClosed<Evidence> {
    let snapshot = Snapshot::new(lookup.api, &default.tree, work.tree);
    let (folder, place) = (Folder { tree: &snapshot, path: work.path }, default.place());
    let settings = default.settings(folder)?;
    let policy = policy(&settings, &place)?;
    let targets = target(&settings, &place).and_then(|trusted| Ok((trusted, target(proposed, "")?)));
    let (budget, proposed_budget) =
        (required_budget(folder, &policy, &place), budget(work, &policy, " in the change"));
    let mut budgets = budget.iter().chain(proposed_budget.iter().flatten());
    let is_monthly = budgets.any(|budget| budget.runs_per_month.is_some());
    let (trigger, run) = (trigger(context), run(lookup, context));
    let workflow = Workflow {
        default_branch: default.name.clone(),
        label_holder: label_holder(lookup, &policy, &trigger),
        is_protected: is_protected(lookup, &trigger),
        secret_is_shared: secret_is_shared(),
        is_readdressed: targets.as_ref().is_ok_and(|(trusted, proposed)| is_readdressed(trusted, proposed)),
        proposed_budget,
        other_runs: if is_monthly { other_runs(lookup, &run) } else { Ok(0) },
        approvals: approvals(lookup, &policy, &trigger, run_id(context)),
        run: run.map(Run::from),
        trigger,
    };
    Ok(Evidence {
        now: Timestamp::now(),
        policy,
        target: targets.and_then(|(trusted, proposed)| with_trusted_address(trusted, proposed)),
        signs: !settings.signers.is_empty() || !proposed.signers.is_empty(),
        variables: variables_that_are_set(),
        budget,
        location: RunLocation::Actions(Box::new(workflow)),
    })
}

fn trigger(context: &Context) -> OrClosed<Trigger> {
    let unknown_trigger = || closed("the runner does not say what this run is for", "start a new run");
    let event = match &context.event {
        github::Event::PullRequest { action, label, pull, .. } => {
            let pull = pull.as_ref().ok_or_else(unknown_trigger)?;
            let label = if action.as_deref() == Some("labeled") { label.as_ref() } else { None };
            let labelled = label.map(|label| label.name.clone());
            let event =
                Event::PullRequest { number: pull.number, labelled, is_from_fork: pull.is_from_fork() };
            return Ok(Trigger {
                event,
                commit: pull.head.sha.clone(),
                branch: Some(pull.base.branch.clone()),
            });
        }
        github::Event::WorkflowDispatch => Event::Dispatch,
        github::Event::Schedule => Event::Schedule,
        _ => {
            return Err(closed(
                format!("the event `{}` starts no live run", context.event_name),
                "use `pull_request` with `types: [labeled]`, `workflow_dispatch` or `schedule`",
            ));
        }
    };
    let branch =
        context.git_ref.as_ref().ok_or_else(unknown_trigger)?.strip_prefix("refs/heads/").map(str::to_owned);
    Ok(Trigger { event, commit: context.sha.clone().ok_or_else(unknown_trigger)?, branch })
}

#[derive(Deserialize)]
struct RunReply {
    id: u64,
    workflow_id: u64,
    event: String,
    status: String,
    run_attempt: u64,
    head_sha: String,
    actor: User,
    created_at: Timestamp,
}

impl From<RunReply> for Run {
    fn from(run: RunReply) -> Self {
        let RunReply { event, status, run_attempt: attempt, head_sha: commit, actor, .. } = run;
        Self { event, status, attempt, commit, actor: actor.login }
    }
}

fn run_id(context: &Context) -> OrClosed<u64> {
    context.run_id.ok_or_else(|| closed("GITHUB_RUN_ID is not set", "run it on a GitHub Actions runner"))
}

fn run(lookup: &Lookup<'_>, context: &Context) -> OrClosed<RunReply> {
    lookup.get("actions", &format!("/actions/runs/{}", run_id(context)?))
}

/// A run belongs to the month in which it was made, however long it then waits for approval.
fn other_runs(lookup: &Lookup<'_>, run: &OrClosed<RunReply>) -> OrClosed<usize> {
    #[derive(Deserialize)]
    struct Page {
        total_count: usize,
        workflow_runs: Vec<Listed>,
    }
    #[derive(Deserialize)]
    struct Listed {
        id: u64,
        conclusion: Option<String>,
        created_at: Timestamp,
    }
    let run = run.as_ref()?;
    let first = day_of(run.created_at).first_of_month();
    let path = format!("/actions/workflows/{}/runs?created=%3E%3D{first}", run.workflow_id);
    let pages = lookup.api.pages::<Page>(&path).map_err(closed_by_api_error("actions"))?;
    let listed = || pages.iter().flat_map(|page| &page.workflow_runs);
    // GitHub lists no more than a thousand. Those beyond may have spent too.
    let unlisted = pages.first().map_or(0, |page| page.total_count.saturating_sub(listed().count()));
    let counts = |other: &&Listed| {
        other.id != run.id
            && other.conclusion.as_deref() != Some("skipped")
            && day_of(other.created_at) >= first
    };
    Ok(listed().filter(counts).count().saturating_add(unlisted.min(u32::MAX as usize)))
}

fn is_protected(lookup: &Lookup<'_>, trigger: &OrClosed<Trigger>) -> OrClosed<bool> {
    trigger.as_ref()?.branch.as_ref().map_or(Ok(false), |name| Ok(branch(lookup, name)?.protected))
}

/// Any value other than `false` means that it is shared.
fn secret_is_shared() -> Option<bool> {
    std::env::var_os(SHARED_SECRET_VARIABLE).map(|answer| answer != "false")
}

/// The pull request or the tracking issue, with its label, as they are now.
pub fn label_holder(
    lookup: &Lookup<'_>,
    policy: &LivePolicy,
    trigger: &OrClosed<Trigger>,
) -> OrClosed<LabelHolder> {
    #[derive(Deserialize)]
    struct Issue {
        state: String,
        labels: Vec<Label>,
        pull_request: Option<IgnoredAny>,
    }
    let label = |scope, number, is_on| if is_on { labelled(lookup, scope, number, policy) } else { Ok(None) };
    if let Event::PullRequest { number, .. } = trigger.as_ref()?.event {
        let pull: PullRequest = lookup.get("pull-requests", &format!("/pulls/{number}"))?;
        return Ok(LabelHolder {
            number,
            is_open: pull.state.as_deref() == Some("open"),
            label: label("pull-requests", number, pull.has_label(&policy.label))?,
            pull: Some(PullDetails {
                is_from_fork: pull.is_from_fork(),
                head: pull.head.sha,
                base: pull.base.branch,
            }),
        });
    }
    let number = tracking_issue(policy)?;
    let issue: Issue = lookup.get("issues", &format!("/issues/{number}"))?;
    if issue.pull_request.is_some() {
        return Err(closed(format!("#{number} is a pull request"), "name an issue in `live.tracking_issue`"));
    }
    let label = label("issues", number, issue.labels.iter().any(|label| label.is(&policy.label)))?;
    Ok(LabelHolder { number, is_open: issue.state == "open", pull: None, label })
}

fn labelled(
    lookup: &Lookup<'_>,
    scope: &str,
    number: u64,
    policy: &LivePolicy,
) -> OrClosed<Option<LabelEvent>> {
    Ok(labelling(lookup.api, number, &policy.label).map_err(closed_by_api_error(scope))?.map(|act| {
        LabelEvent {
            by: lookup.account(act.actor, act.through_app),
            at: act.at,
            is_rewritten_since: act.rewritten_since,
        }
    }))
}
