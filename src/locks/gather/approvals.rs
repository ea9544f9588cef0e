//! The evidence for the approval lock in Actions: environments, their reviews, and reviews of the commit.

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::lookup::{Lookup, closed_by_api_error};
use super::settings::tracking_issue;
use crate::github::{User, url_encoded};
use crate::locks::evidence::{Approvals, Decision, Event, Review, ReviewState, Reviewers, Trigger};
use crate::locks::lock::OrClosed;
use crate::suite::LivePolicy;

/// Evidence that only an opt-in needs is fetched only if the suite has that opt-in.
pub fn approvals(
    lookup: &Lookup<'_>,
    policy: &LivePolicy,
    trigger: &OrClosed<Trigger>,
    run: OrClosed<u64>,
) -> Approvals {
    let is_schedule = trigger.as_ref().is_ok_and(|trigger| trigger.event == Event::Schedule);
    let standing = if is_schedule { policy.standing_approval.as_ref() } else { None };
    Approvals {
        reviewers: policy.environment.as_ref().map_or(Ok(None), |name| reviewers(lookup, name)),
        decisions: run.and_then(|run| decisions(lookup, run)),
        standing_branches: standing.map_or(Ok(None), |standing| only_branches(lookup, &standing.environment)),
        reviews: if policy.review_approval { reviews(lookup, policy, trigger) } else { Ok(Vec::new()) },
    }
}

#[derive(Default, Deserialize)]
struct Environment {
    #[serde(default)]
    protection_rules: Vec<Rule>,
    deployment_branch_policy: Option<BranchPolicy>,
}

#[derive(Deserialize)]
struct Rule {
    #[serde(rename = "type")]
    kind: String,
    #[serde(default)]
    reviewers: Vec<Reviewer>,
}

#[derive(Deserialize)]
struct Reviewer {
    #[serde(rename = "type")]
    kind: String,
    reviewer: Option<Member>,
}

#[derive(Deserialize)]
struct Member {
    login: Option<String>,
}

#[derive(Deserialize)]
struct BranchPolicy {
    custom_branch_policies: bool,
}

/// An environment that does not exist counts as one with no rules.
fn environment(lookup: &Lookup<'_>, name: &str) -> OrClosed<Environment> {
    match lookup.api.get(&format!("/environments/{}", url_encoded(name))) {
        Err(error) if error.is_not_found() => Ok(Environment::default()),
        reply => reply.map_err(closed_by_api_error("actions")),
    }
}

fn reviewers(lookup: &Lookup<'_>, name: &str) -> OrClosed<Option<Reviewers>> {
    let rules = environment(lookup, name)?.protection_rules.into_iter();
    let listed: Vec<Reviewer> =
        rules.filter(|rule| rule.kind == "required_reviewers").flat_map(|rule| rule.reviewers).collect();
    Ok((!listed.is_empty()).then(|| Reviewers {
        has_team: listed.iter().any(|reviewer| reviewer.kind == "Team"),
        logins: listed.into_iter().filter_map(|listed| listed.reviewer?.login).collect(),
    }))
}

/// `None` where every branch, every protected branch or some tag may use the environment.
fn only_branches(lookup: &Lookup<'_>, name: &str) -> OrClosed<Option<Vec<String>>> {
    #[derive(Deserialize)]
    struct Page {
        branch_policies: Vec<Pattern>,
    }
    #[derive(Deserialize)]
    struct Pattern {
        name: String,
        #[serde(rename = "type")]
        kind: Option<String>,
    }
    if !environment(lookup, name)?
        .deployment_branch_policy
        .is_some_and(|policy| policy.custom_branch_policies)
    {
        return Ok(None);
    }
    let path = format!("/environments/{}/deployment-branch-policies", url_encoded(name));
    let pages = lookup.api.pages::<Page>(&path).map_err(closed_by_api_error("actions"))?;
    let branch = |pattern: Pattern| pattern.kind.is_none_or(|kind| kind == "branch").then_some(pattern.name);
    Ok(pages.into_iter().flat_map(|page| page.branch_policies).map(branch).collect())
}

fn decisions(lookup: &Lookup<'_>, run: u64) -> OrClosed<Vec<Decision>> {
    #[derive(Deserialize)]
    struct Entry {
        state: String,
        user: Option<User>,
        environments: Vec<Named>,
    }
    #[derive(Deserialize)]
    struct Named {
        name: String,
    }
    let entries = lookup.list::<Entry>("actions", &format!("/actions/runs/{run}/approvals"))?;
    let decision = |entry: Entry| Decision {
        by: lookup.account(entry.user, false),
        state: entry.state,
        environments: entry.environments.into_iter().map(|named| named.name).collect(),
    };
    Ok(entries.into_iter().map(decision).collect())
}

fn reviews(lookup: &Lookup<'_>, policy: &LivePolicy, trigger: &OrClosed<Trigger>) -> OrClosed<Vec<Review>> {
    let trigger = trigger.as_ref()?;
    let mut reviews = match trigger.event {
        Event::PullRequest { number, .. } => pull_reviews(lookup, number)?,
        Event::Dispatch | Event::Schedule => {
            approving_comments(lookup, tracking_issue(policy)?, &trigger.commit)?
        }
    };
    reviews.sort_by_key(|review| review.at);
    Ok(reviews)
}

fn pull_reviews(lookup: &Lookup<'_>, number: u64) -> OrClosed<Vec<Review>> {
    #[derive(Deserialize)]
    struct Entry {
        state: String,
        user: Option<User>,
        commit_id: Option<String>,
        submitted_at: Option<Timestamp>,
    }
    let review = |entry: Entry| {
        let state = match entry.state.as_str() {
            "APPROVED" => ReviewState::Approves,
            "CHANGES_REQUESTED" => ReviewState::RequestsChanges,
            "DISMISSED" => ReviewState::Dismissed,
            _ => return None,
        };
        let (at, commit) = (entry.submitted_at?, entry.commit_id.unwrap_or_default());
        Some(Review { by: lookup.account(entry.user, false), state, commit, at })
    };
    Ok(lookup
        .list("pull-requests", &format!("/pulls/{number}/reviews"))?
        .into_iter()
        .filter_map(review)
        .collect())
}

/// Comments that say `approve COMMIT` and nothing else. Any writer can edit a comment, so none that was edited.
fn approving_comments(lookup: &Lookup<'_>, number: u64, commit: &str) -> OrClosed<Vec<Review>> {
    #[derive(Deserialize)]
    struct Comment {
        body: Option<String>,
        user: Option<User>,
        created_at: Timestamp,
        updated_at: Timestamp,
        performed_via_github_app: Option<IgnoredAny>,
    }
    let approves = |comment: &Comment| {
        let words = comment.body.iter().flat_map(|body| body.split_whitespace());
        words.eq(["approve", commit]) && comment.created_at == comment.updated_at
    };
    let review = |comment: Comment| Review {
        by: lookup.account(comment.user, comment.performed_via_github_app.is_some()),
        state: ReviewState::Approves,
        commit: commit.to_owned(),
        at: comment.created_at,
    };
    let comments = lookup.list("issues", &format!("/issues/{number}/comments"))?;
    Ok(comments.into_iter().filter(approves).map(review).collect())
}
