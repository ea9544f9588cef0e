//! Whether a writer has let a pull request's weakenings through, for the very commit under test.

use jiff::Timestamp;
use serde::Deserialize;

use super::{
    Api, ApiError, Context, Event, PullRequest, Repository, User, can_write, labelling, url_encoded,
};

pub const ACCEPT_LABEL: &str = "markscheme-accept";

/// Why the weakenings are not let through, and what to do about it.
#[derive(Debug, thiserror::Error)]
pub enum NotAccepted {
    #[error("on a pull request, a writer can let this through with the label `{ACCEPT_LABEL}`")]
    NoPullRequest,
    #[error("{}", how_to_accept(*solo))]
    NoLabel { solo: bool },
    #[error("the label `{ACCEPT_LABEL}` does not count, as {why}; take it off, and {}", how_to_accept(*solo))]
    InvalidLabel { why: LabelFault, solo: bool },
    #[error(
        "cannot tell whether `{ACCEPT_LABEL}` lets this through ({0}); the job needs `pull-requests: read`, \
         and `actions: read` for a fork"
    )]
    Api(#[from] ApiError),
}

/// Why a label that is there does not count.
#[derive(Debug, thiserror::Error)]
pub enum LabelFault {
    #[error("no person put it on")]
    NotByAPerson,
    #[error("the author put it on")]
    ByTheAuthor,
    #[error("{0} has no write access")]
    NoWriteAccess(String),
    #[error("this run is not for the latest commit")]
    OldRun,
    #[error("the pull request has changed since")]
    ChangedSince,
}

fn how_to_accept(solo: bool) -> String {
    let who = if solo { "a writer" } else { "a writer other than the author" };
    format!(
        "to let this through, {who} puts the label `{ACCEPT_LABEL}` on the pull request after its last push"
    )
}

/// The login of the writer who let them through. With `solo`, the author may.
pub fn acceptance(api: &Api, context: &Context, solo: bool) -> Result<String, NotAccepted> {
    let invalid = |why| NotAccepted::InvalidLabel { why, solo };
    let number =
        context.pull_number().ok_or_else(|| ApiError::unusable("the event names no pull request"))?;
    let pull: PullRequest = api.get(&format!("/pulls/{number}"))?;
    if !pull.has_label(ACCEPT_LABEL) {
        return Err(NotAccepted::NoLabel { solo });
    }
    let labelling = labelling(api, number, ACCEPT_LABEL)?.ok_or(NotAccepted::NoLabel { solo })?;
    let actor = labelling.actor.filter(|actor| actor.is_person() && !labelling.through_app);
    let actor = actor.ok_or_else(|| invalid(LabelFault::NotByAPerson))?;
    let is_author = pull.user.as_ref().is_some_and(|author| author.is(&actor.login));
    if is_author && !solo {
        return Err(invalid(LabelFault::ByTheAuthor));
    }
    if !can_write(api, &actor.login)? {
        return Err(invalid(LabelFault::NoWriteAccess(actor.login)));
    }
    if !tests_latest_commit(api, context, &pull)? {
        return Err(invalid(LabelFault::OldRun));
    }
    let is_fresh = match is_fresh_by_event(&context.event, &actor) {
        Some(is_fresh) => is_fresh,
        None if pull.is_from_fork() => is_fresh_by_runs(api, &pull, &actor, labelling.at)?,
        None => labelling.at > pushed_at(api, &pull)?,
    };
    if !is_fresh || labelling.rewritten_since {
        return Err(invalid(LabelFault::ChangedSince));
    }
    Ok(actor.login)
}

/// The label is for the present head, and a re-run of an old run tests an earlier one.
fn tests_latest_commit(api: &Api, context: &Context, pull: &PullRequest) -> Result<bool, ApiError> {
    Ok(match (&context.event, context.head_sha(), &context.sha) {
        // A push takes a pull request out of the queue.
        (Event::MergeGroup { .. }, ..) => true,
        (_, Some(head), _) => head == pull.head.sha,
        (_, None, Some(merge)) => super::commit(api, merge)?.parents.get(1) == Some(&pull.head.sha),
        (_, None, None) => false,
    })
}

/// Whether the label came after the last push, where the event that started this run shows it.
fn is_fresh_by_event(event: &Event, actor: &User) -> Option<bool> {
    let Event::PullRequest { action, label, sender, pull, .. } = event else { return None };
    match action.as_deref()? {
        "labeled" if label.as_ref()?.is(ACCEPT_LABEL) && sender.as_ref()?.is(&actor.login) => Some(true),
        "synchronize" if pull.as_ref()?.has_label(ACCEPT_LABEL) => Some(false),
        _ => None,
    }
}

/// When the head became the head, by GitHub's clock: a commit's own dates are its author's to choose.
fn pushed_at(api: &Api, pull: &PullRequest) -> Result<Timestamp, ApiError> {
    #[derive(Deserialize)]
    struct Push {
        after: String,
        timestamp: Timestamp,
    }
    let branch = url_encoded(&format!("refs/heads/{}", pull.head.branch));
    let pushes: Vec<Push> = api.get(&format!("/activity?ref={branch}"))?;
    let latest = pushes.into_iter().rev().max_by_key(|push| push.timestamp);
    latest.filter(|push| push.after == pull.head.sha).map(|push| push.timestamp).ok_or_else(no_record)
}

/// Whether the label came after a fork's last push. Its pushes are not ours to read, but each one
/// starts a run here.
fn is_fresh_by_runs(api: &Api, pull: &PullRequest, labeller: &User, at: Timestamp) -> Result<bool, ApiError> {
    #[derive(Deserialize)]
    struct Page {
        workflow_runs: Vec<Run>,
    }
    #[derive(Deserialize)]
    struct Run {
        head_branch: Option<String>,
        head_repository: Option<Repository>,
        actor: Option<User>,
        created_at: Timestamp,
    }
    let id = |repository: &Option<Repository>| repository.as_ref().map(|repository| repository.id);
    let pages = api.pages::<Page>(&format!(
        "/actions/runs?event=pull_request&head_sha={}",
        url_encoded(&pull.head.sha)
    ))?;
    let runs = pages.into_iter().flat_map(|page| page.workflow_runs).filter(|run| {
        run.head_branch.as_ref() == Some(&pull.head.branch) && id(&run.head_repository) == id(&pull.head.repo)
    });
    let (before, since): (Vec<Run>, Vec<Run>) = runs.partition(|run| run.created_at < at);
    if before.is_empty() && since.is_empty() {
        return Err(no_record());
    }
    // A commit can be removed before the label is put on, and pushed again after it. The next run on that
    // commit is then started by the push, and not by the label.
    let next = since.into_iter().min_by_key(|run| run.created_at);
    Ok(!before.is_empty() && next.is_none_or(|run| run.actor.is_some_and(|actor| actor.is(&labeller.login))))
}

fn no_record() -> ApiError {
    ApiError::unusable("GitHub has no record of the last push")
}
