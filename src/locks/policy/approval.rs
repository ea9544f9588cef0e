//! The approval lock: a person said yes to this very run.

use std::collections::BTreeMap;

use super::common::{confirmed_run, require_writer, short_hash};
use crate::locks::evidence::{
    Access, Account, Decision, Event, Evidence, Review, ReviewState, Reviewers, Run, RunLocation, Terminal,
    Trigger, Workflow,
};
use crate::locks::lock::{Closed, OrClosed, closed, require};
use crate::suite::{StandingApproval, Target};

pub fn rule(evidence: &Evidence) -> OrClosed<String> {
    match &evidence.location {
        RunLocation::Terminal(terminal) => by_typing(evidence.target.as_ref()?, terminal),
        RunLocation::Actions(workflow) => {
            let (trigger, run) = confirmed_run(workflow)?;
            ApprovalRequest { evidence, workflow, trigger, run }.rule()
        }
    }
}

fn by_typing(target: &Target, terminal: &Terminal) -> OrClosed<String> {
    if let Some(variable) = &terminal.ci {
        let why = format!("`{variable}` is set, so this is a CI system other than GitHub Actions");
        return Err(closed(why, "run it in GitHub Actions, or at your own terminal"));
    }
    let word =
        target.approval_word().ok_or_else(|| closed("the target has no host", "correct its address"))?;
    let fix = format!("run it at a terminal, and type `{word}` when asked");
    require(terminal.is_interactive, "there is no terminal to ask at, and piped input does not count", &fix)?;
    let typed = terminal.typed.as_ref().ok_or_else(|| {
        closed("not asked yet: the question comes when a run starts with the other four open", &fix)
    })?;
    // What was typed is not shown: it may be a pasted secret.
    require(typed.trim() == word, format!("what was typed is not `{word}`"), fix)?;
    Ok(format!("`{word}` was typed at the terminal"))
}

/// A workflow run that asks for approval.
struct ApprovalRequest<'a> {
    evidence: &'a Evidence,
    workflow: &'a Workflow,
    trigger: &'a Trigger,
    run: &'a Run,
}

impl ApprovalRequest<'_> {
    fn rule(&self) -> OrClosed<String> {
        self.is_first_attempt()?;
        let decisions = self.workflow.approvals.decisions.as_ref()?;
        if let Some(rejection) = decisions.iter().find(|decision| decision.state == "rejected") {
            return Err(closed(format!("{} rejected this run", rejection.by.login), "start a new run"));
        }
        match &self.evidence.policy.standing_approval {
            Some(standing) if self.trigger.event == Event::Schedule => self
                .by_standing(standing)
                .or_else(|not_standing| self.by_person(decisions).map_err(|_| not_standing)),
            _ => self.by_person(decisions),
        }
    }

    /// GitHub lists approvals with no attempt and no time, so only the first attempt's are its own.
    fn is_first_attempt(&self) -> OrClosed<()> {
        let why = format!("this is attempt {}, and an approval holds for the first only", self.run.attempt);
        require(self.run.attempt == 1, why, "start a new run, not a re-run")?;
        // A run shows the status of its slowest job, which in a matrix may not have started.
        let is_running = matches!(self.run.status.as_str(), "in_progress" | "queued" | "pending");
        require(is_running, format!("the run is `{}`, not in progress", self.run.status), "start a new run")
    }

    fn by_standing(&self, standing: &StandingApproval) -> OrClosed<String> {
        let (name, branch) = (&standing.environment, &self.workflow.default_branch);
        require(
            self.evidence.today() <= *standing.expires,
            format!("the standing approval expired on {}", standing.expires),
            format!("set a later `live.standing_approval.expires` on `{branch}`"),
        )?;
        require(
            self.workflow.approvals.standing_branches.as_ref()?.as_deref()
                == Some(std::slice::from_ref(branch)),
            format!("the environment `{name}` is not limited to `{branch}`"),
            format!("under its deployment branches, choose selected branches, and name only `{branch}`"),
        )?;
        Ok(format!(
            "a standing approval holds until {}, and only `{branch}` can use `{name}`",
            standing.expires
        ))
    }

    fn by_person(&self, decisions: &[Decision]) -> OrClosed<String> {
        let policy = &self.evidence.policy;
        match (&policy.environment, self.workflow.approvals.reviewers.as_ref()?) {
            (Some(name), Some(reviewers)) => self.by_environment(name, reviewers, decisions),
            _ if policy.review_approval => self.by_review(),
            (Some(name), None) => Err(closed(
                format!("the environment `{name}` has no required reviewers, or does not exist"),
                "add reviewers in its settings; where the plan has none, see `live.review_approval`",
            )),
            (None, _) => Err(closed("the policy names no environment", "set `live.environment`")),
        }
    }

    fn by_environment(&self, name: &str, reviewers: &Reviewers, decisions: &[Decision]) -> OrClosed<String> {
        let fix =
            format!("run the job in the environment `{name}`, and have one of its reviewers approve it");
        let is_for_it = |decision: &&Decision| {
            decision.environments.iter().any(|other| other.to_lowercase() == name.to_lowercase())
        };
        let approvals = decisions.iter().filter(|decision| decision.state == "approved").filter(is_for_it);
        let rulings = approvals.map(|Decision { by, .. }| {
            let is_reviewer = reviewers.has_team || reviewers.logins.iter().any(|login| by.is(login));
            require(
                is_reviewer,
                format!("{} approved this run, but is no reviewer of `{name}`", by.login),
                &fix,
            )?;
            let note = self.may_approve(by)?;
            Ok(format!("{} approved this run for the environment `{name}`{note}", by.login))
        });
        first_open(rulings, closed(format!("nobody approved this run for `{name}`"), &fix))
    }

    fn by_review(&self) -> OrClosed<String> {
        let reviews = self.workflow.approvals.reviews.as_ref()?;
        let latest: BTreeMap<&str, &Review> =
            reviews.iter().map(|review| (&*review.by.login, review)).collect();
        let in_state = |state| latest.values().filter(move |review| review.state == state);
        for Review { by, .. } in in_state(ReviewState::RequestsChanges) {
            let why = format!("{} requests changes", by.login);
            require(*by.access.as_ref()? != Access::Write, why, "have that review settled or dismissed")?;
        }
        let commit = &self.trigger.commit;
        let (fix, deadline) = match self.trigger.event {
            Event::PullRequest { .. } => (
                "a writer approves the head in a review, and the label is put on after that".to_owned(),
                self.workflow.label_holder.as_ref()?.label.as_ref().map(|labelled| labelled.at),
            ),
            _ => (format!("a writer comments `approve {commit}` on the tracking issue"), None),
        };
        let rulings =
            in_state(ReviewState::Approves).filter(|review| review.commit == *commit).map(|review| {
                let said = format!("{} approved {}", review.by.login, short_hash(commit));
                let is_in_time = deadline.is_none_or(|labelled| review.at <= labelled);
                require(is_in_time, format!("{said} only after the label was put on"), &fix)?;
                let note = self.may_approve(&review.by)?;
                Ok(format!(
                    "{said}{note}; weaker than an environment's reviewer, as GitHub held no secret back"
                ))
            });
        first_open(rulings, closed(format!("nobody approved {}", short_hash(commit)), &fix))
    }

    /// Passes a writer who may approve this run, with a note where only an opt-in lets them.
    fn may_approve(&self, by: &Account) -> OrClosed<&'static str> {
        require_writer(by, "approved", "have a person with write access approve a new run")?;
        // A schedule's actor is only whoever last changed its `cron` line.
        if !by.is(&self.run.actor) || self.trigger.event == Event::Schedule {
            return Ok("");
        }
        require(
            self.evidence.policy.self_approval,
            format!("{} both started and approved this run", by.login),
            "have someone else approve a new run; a lone maintainer sets `live.self_approval`",
        )?;
        Ok(", by self-approval")
    }
}

/// One valid approval is enough. If all are invalid, the first one's fault is reported, and with no approval,
/// `none`.
fn first_open(rulings: impl Iterator<Item = OrClosed<String>>, none: Closed) -> OrClosed<String> {
    rulings.min_by_key(Result::is_err).unwrap_or(Err(none))
}
