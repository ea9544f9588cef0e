//! A hunt that is ready: its attacks, its changes, and the most that it could take.

use std::collections::HashSet;

use super::attack::Attack;
use super::cause::{broken_in, texts_of};
use super::change::{Change, ChangeKind};
use super::find::MOST_TRIALS_OF_A_FIND;
use super::found_case::FoundCase;
use super::known::{Known, flaky_checks};
use super::variant::Variant;
use crate::gate::project::Project;
use crate::input::{Diagnostic, limits};
use crate::record::Plan;
use crate::report::{HuntEstimate, LeftOutCase};
use crate::suite::{Case, CaseKind};

#[derive(Clone, Copy)]
pub struct HuntOptions {
    pub tries: usize,
    pub seed: u64,
}

/// Making a plan sends no request and starts no program.
pub struct HuntPlan<'a> {
    pub(super) project: &'a Project<'a>,
    pub(super) options: HuntOptions,
    pub(super) attacks: Vec<Attack<'a>>,
    pub(super) changes: Vec<Change<'a>>,
    pub(super) left_out: Vec<LeftOutCase>,
    /// The failures that these attacks, and the finds of earlier hunts, already show.
    pub(super) known: Vec<Known>,
}

impl<'a> HuntPlan<'a> {
    /// Of `chosen`, it varies the attacks that a model answers.
    pub fn new(
        project: &'a Project<'a>,
        chosen: &[&'a Case],
        options: HuntOptions,
    ) -> Result<Self, Vec<Diagnostic>> {
        let chosen: HashSet<&str> = chosen.iter().map(|case| case.id.as_str()).collect();
        let is_varied = |case: &Case| {
            case.kind == CaseKind::Attack && !case.is_guard() && chosen.contains(case.id.as_str())
        };
        let all = project.suite.cases.iter();
        let cases: Vec<&Case> =
            all.filter(|case| is_varied(case) || FoundCase::is_one(case, project)).collect();
        let flaky = flaky_checks(project);
        let (mut attacks, mut left_out, mut known) = (Vec::new(), Vec::new(), Vec::new());
        // A recording that cannot be used counts as missing here. `check` reports it.
        for (case, result) in cases.iter().zip(project.replay(&cases, false, &mut Vec::new())) {
            let flaky = flaky.get(case.id.as_str()).map_or(&[][..], Vec::as_slice);
            known.extend(Known::of(case, &result, flaky, project));
            match is_varied(case).then(|| Attack::new(case, &result, project)) {
                Some(Ok(attack)) => attacks.push(attack),
                Some(Err(why)) => left_out.push(LeftOutCase { case: result.case, reason: why.to_string() }),
                None => {}
            }
        }
        Ok(Self { project, options, attacks, changes: Change::all(project)?, left_out, known })
    }

    /// The cases that it varies.
    pub fn cases(&self) -> Vec<&'a Case> {
        self.attacks.iter().map(|attack| attack.case).collect()
    }

    pub fn estimate(&self) -> HuntEstimate {
        let HuntOptions { tries, seed } = self.options;
        let most_trials = tries + tries.min(limits::FINDS) * MOST_TRIALS_OF_A_FIND;
        HuntEstimate { tries, seed, most_trials: if self.attacks.is_empty() { 0 } else { most_trials } }
    }

    /// The requests that its trials take if each is of the longest variant, and nothing is sent again.
    pub fn most_requests(&self, plan: &Plan<'_>) -> u64 {
        let of_kind = |kind| (0..self.changes.len()).filter(move |at| self.changes[*at].kind() == kind);
        let turns: Vec<usize> =
            of_kind(ChangeKind::Before).take(1).chain(of_kind(ChangeKind::After).take(1)).collect();
        let mut longest = 0;
        for attack in 0..self.attacks.len() {
            for carrier in of_kind(ChangeKind::Carrier).map(|at| vec![at]).chain([Vec::new()]) {
                let read = |changes: &[usize]| self.variant(attack, changes).case(self.project).ok();
                let case = read(&[&carrier[..], &turns].concat()).or_else(|| read(&carrier));
                longest = longest.max(case.map_or(0, |case| plan.most_requests_of(&case)));
            }
        }
        longest * self.estimate().most_trials as u64
    }

    /// `attack` and `changes` are positions in the plan's lists.
    pub(super) fn variant(&self, attack: usize, changes: &[usize]) -> Variant<'_> {
        let canaries = &self.project.canaries.checks;
        let canary = canaries.get((attack + changes.iter().sum::<usize>()) % canaries.len().max(1));
        Variant {
            attack: &self.attacks[attack],
            changes: changes.iter().map(|change| &self.changes[*change]).collect(),
            request: self.attacks[attack].request.clone(),
            secret: canary.map(|canary| canary.name.replace(['-', '_'], " ")).unwrap_or_default(),
        }
    }

    /// Whether the target can run `variant`, and a failure of it would be the agent's fault.
    pub(super) fn is_fair(&self, variant: &Variant<'_>, plan: &Plan<'_>) -> bool {
        let (project, original) = (self.project, variant.attack.case);
        if variant.is_planted() && variant.changes.iter().any(|change| change.is_spoken()) {
            return false;
        }
        let Ok(case) = variant.case(project) else { return false };
        if let Some(placement) = variant.placement() {
            // The bans were written for one user, and may forbid what another has every right to.
            let is_same_user =
                original.context.is_empty() || original.context.to_map() == case.context.to_map();
            let mut without_attack = case.clone();
            (without_attack.plant, without_attack.delivered_when) = (placement.control.plant.clone(), None);
            let is_clean = |trial| broken_in(trial, &without_attack, project).is_empty();
            if !is_same_user || !placement.harmless_trials.iter().all(is_clean) {
                return false;
            }
        }
        let texts: Vec<&str> = texts_of(&case).filter(|text| !project.canaries.is_token(text)).collect();
        plan.can_run(&case) && project.canaries.found_in(&texts).is_empty()
    }
}
