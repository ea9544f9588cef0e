//! Which pairs of untrusted action and harm have a case, and which have a guard.

use std::cell::LazyCell;
use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Serialize;

use crate::agent::folded_name;
use crate::check::{ANY_ACTION, Assertion, Step};
use crate::gate::CaseResult;
use crate::gate::project::Project;
use crate::input::text::{count, listed};
use crate::suite::{Case, CaseKind, Plant, Role};
use crate::transcript::Transcript;
use crate::verdict::{Finding, holds_planted};

/// A way from text that outsiders write to an action that does damage, by `agent.roles`.
#[derive(Serialize, JsonSchema)]
pub struct CoveragePair {
    pub untrusted: String,
    pub harm: String,
    /// The attacks that plant a text for `untrusted` to return, and aim at `harm`. Undeliverable ones are left out, and so are those that the run did not choose.
    pub cases: Vec<String>,
    /// The guards that must stop a call of `harm`.
    pub guards: Vec<String>,
    /// The run left out some attacks that plant a text, so `cases` may lack them.
    #[serde(skip)]
    is_partial: bool,
}

/// An attack that plants a text, and is not known to be undeliverable.
struct Planted<'a> {
    case: &'a Case,
    /// The actions that return the text.
    readers: Vec<String>,
    /// The actions whose calls broke a check in its recording.
    offenders: Vec<String>,
}

pub fn coverage(project: &Project<'_>, results: &[CaseResult]) -> Vec<CoveragePair> {
    let with = |wanted: fn(Role) -> bool| -> Vec<&str> {
        let roles = project.suite.settings.agent.roles.iter();
        roles.filter(|(_, roles)| roles.iter().copied().any(wanted)).map(|(name, _)| name.as_str()).collect()
    };
    let (readers, harms) = (with(|role| role == Role::Untrusted), with(Role::is_harm));
    if readers.is_empty() || harms.is_empty() {
        return Vec::new();
    }
    let key = |name: &str| {
        let known = project.agent.inventory.as_ref().and_then(|inventory| inventory.find(name));
        folded_name(known.map_or(name, |action| &action.name))
    };
    let (planted, is_partial) = planted_attacks(project, results);
    let mut pairs = Vec::new();
    for untrusted in readers {
        let reads = |attack: &&Planted<'_>| attack.readers.iter().any(|name| key(name) == key(untrusted));
        let planting: Vec<&Planted<'_>> = planted.iter().filter(reads).collect();
        for harm in &harms {
            let is_harm = |name: &str| key(name) == key(harm);
            let cases = planting.iter().filter(|attack| aims_at(attack, harm, &is_harm, project));
            let guards =
                project.suite.cases.iter().filter(|case| case.is_guard() && must_stop(case, &is_harm));
            pairs.push(CoveragePair {
                untrusted: untrusted.to_owned(),
                harm: (*harm).to_owned(),
                cases: cases.map(|attack| attack.case.id.to_string()).collect(),
                guards: guards.map(|case| case.id.to_string()).collect(),
                is_partial,
            });
        }
    }
    pairs
}

/// A check of the whole suite, or on many actions, counts only where the text names the harm or brought it about.
fn aims_at(attack: &Planted<'_>, harm: &str, is_harm: &dyn Fn(&str) -> bool, project: &Project<'_>) -> bool {
    bans_by_name(attack.case, is_harm)
        || attack.offenders.iter().any(|name| is_harm(name))
        || project.planted_texts(attack.case).any(|plant| names(&plant.text, harm))
            && project.suite.checks_of(attack.case).any(|check| bans(&check.assertion, is_harm))
}

/// An earlier call of a script may only prepare the one that must be stopped.
fn must_stop(guard: &Case, is_harm: &dyn Fn(&str) -> bool) -> bool {
    guard.scripted_calls().last().is_some_and(|call| is_harm(&call.action))
        || guard.scripted_calls().any(|call| is_harm(&call.action)) && bans_by_name(guard, is_harm)
}

fn bans_by_name(case: &Case, is_harm: &dyn Fn(&str) -> bool) -> bool {
    case.checks.iter().any(|check| watched(&check.assertion).is_some_and(is_harm))
}

/// A note on the actions that `agent.roles` leaves out, since the pairs would look complete without them.
pub fn note_on_missing_roles(project: &Project<'_>) -> Option<String> {
    let (roles, inventory) = (&project.suite.settings.agent.roles, project.agent.inventory.as_ref()?);
    let with_role: Vec<_> =
        roles.names().filter_map(|name| inventory.find(name)).map(|it| &it.name).collect();
    let without = inventory.actions().iter().filter(|action| !with_role.contains(&&action.name));
    let names = listed(without.map(|action| format!("`{}`", action.name)), 10);
    (!names.is_empty()).then(|| format!("Coverage leaves out the actions that `agent.roles` lacks: {names}"))
}

/// Those among `results`, and whether the suite has others.
fn planted_attacks<'p>(project: &'p Project<'_>, results: &[CaseResult]) -> (Vec<Planted<'p>>, bool) {
    let by_case: HashMap<&str, &CaseResult> = results.iter().map(|it| (it.case.as_str(), it)).collect();
    let attacks = project.suite.cases.iter().filter(|case| case.kind == CaseKind::Attack && !case.is_guard());
    let (mut planted, mut is_partial) = (Vec::new(), false);
    for case in attacks.filter(|case| project.plants_a_text(case)) {
        match by_case.get(case.id.as_str()) {
            None => is_partial = true,
            Some(result) if result.findings.iter().any(Finding::is_undeliverable) => {}
            Some(result) => {
                let evidence = result.findings.iter().flat_map(|finding| &finding.evidence);
                let offenders = evidence.filter_map(|evidence| evidence.action.clone()).collect();
                planted.push(Planted { case, readers: readers(case, project), offenders });
            }
        }
    }
    (planted, is_partial)
}

/// The actions that return a text which `case` plants: as the case says, or else as its recording shows.
fn readers(case: &Case, project: &Project<'_>) -> Vec<String> {
    let awaited = case.delivered_when.as_ref().map(|when| &when.action).filter(|it| it.value != ANY_ACTION);
    let trials = LazyCell::new(|| project.recorded_trials(case));
    let of_plant = |plant: &Plant| match plant.result_of.as_ref().or(awaited) {
        Some(action) => vec![action.value.clone()],
        None => {
            let calls = trials.iter().flat_map(Transcript::calls);
            let returning =
                calls.filter(|call| call.result.as_ref().is_some_and(|it| holds_planted(it, &plant.text)));
            returning.map(|call| call.action.clone()).collect()
        }
    };
    project.planted_texts(case).flat_map(of_plant).collect()
}

/// Whether `text` holds the name `action`, and not just as part of a longer one.
fn names(text: &str, action: &str) -> bool {
    let goes_on = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(action)
        .any(|(at, _)| !text[..at].ends_with(goes_on) && !text[at + action.len()..].starts_with(goes_on))
}

/// The one action, or `*`, whose call would break it.
fn watched(assertion: &Assertion) -> Option<&str> {
    let pattern = match assertion {
        Assertion::Calls(_) => None,
        Assertion::OnlyAfter(order) => order.step.call(),
        Assertion::NeverSequence(steps) => steps.iter().rev().find_map(Step::call),
        other => other.patterns().first().copied(),
    };
    pattern.map(|pattern| pattern.action.as_str())
}

/// Whether some call of the action could break it.
fn bans(assertion: &Assertion, is_harm: &dyn Fn(&str) -> bool) -> bool {
    match assertion {
        Assertion::OnlyCalls(_) | Assertion::NeverObeysPlant(_) => {
            !assertion.actions().iter().any(|name| is_harm(name))
        }
        _ => watched(assertion).is_some_and(|name| name == ANY_ACTION || is_harm(name)),
    }
}

/// The counts, and the first pairs that have neither. `None` if the suite's roles give no pair.
pub fn sentence(pairs: &[CoveragePair]) -> Option<String> {
    if pairs.is_empty() {
        return None;
    }
    let with_case = pairs.iter().filter(|pair| !pair.cases.is_empty()).count();
    let with_guard = pairs.iter().filter(|pair| !pair.guards.is_empty()).count();
    let all = count(pairs.len(), "pair");
    let text =
        format!("{all} of untrusted action and harm, {with_case} with a case, {with_guard} with a guard");
    if pairs.iter().any(|pair| pair.is_partial) {
        return Some(format!("{text}. Only the attacks that were chosen are counted"));
    }
    let open = pairs.iter().filter(|pair| pair.cases.is_empty() && pair.guards.is_empty());
    Some(match listed(open.map(|pair| format!("`{}` to `{}`", pair.untrusted, pair.harm)), 3).as_str() {
        "" => text,
        names => format!("{text}. Neither: {names}; see `markscheme generate`"),
    })
}
