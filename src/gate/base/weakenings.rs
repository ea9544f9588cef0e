//! How a change weakens its base's suite. Every difference does, unless it is known to be safe.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::difference::{Difference, KeySpans, canonical_text, differences};
use crate::check::Check;
use crate::input::{Diagnostic, Level, SourceFile, Span, Spanned, join, read_format};
use crate::suite::budget::Budget;
use crate::suite::world::World;
use crate::suite::{Case, DEFAULT_CASES, Rate, Suite};

pub const WEAKENING: &str = "weakened-gate";

/// All that says how an agent is marked, on one side of a change.
pub struct Policy<'a> {
    pub suite: &'a Suite,
    /// The suite's folder in the repository.
    pub folder: &'a str,
    pub world: Option<Arc<SourceFile>>,
    pub budget: Option<Arc<SourceFile>>,
}

pub fn weakening(message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(WEAKENING, Level::Error, message)
}

pub fn weakenings(base: &Policy<'_>, head: &Policy<'_>) -> Vec<Diagnostic> {
    let mut changed = differences(&base.suite.settings, &head.suite.settings);
    changed.retain(|difference| !is_safe_setting(difference, base.folder, head.folder));
    let top = head.suite.file.span(0..0);
    let mut found = as_weakenings(&changed, || KeySpans::of_file(&head.suite.file), "");
    found.extend(lost_checks(
        &base.suite.settings.checks,
        head.suite.settings.checks.iter(),
        "the suite",
        &top,
    ));
    found.extend(in_cases(base.suite, head.suite));
    found.extend(plants_made_canaries(base.suite, head.suite));
    found.extend(in_baseline(base.suite, head.suite));
    found.extend(in_file("world", [&base.world, &head.world], &top, |old: &World, new, file| {
        as_weakenings(&differences(old, new), || KeySpans::of_file(file), "in the world, ")
    }));
    found.extend(in_file("budget", [&base.budget, &head.budget], &top, in_budget));
    found
}

fn as_weakenings(
    differences: &[Difference],
    spans: impl FnOnce() -> KeySpans,
    prefix: &str,
) -> Vec<Diagnostic> {
    if differences.is_empty() {
        return Vec::new();
    }
    let spans = spans();
    differences
        .iter()
        .map(|each| weakening(format!("{prefix}{}", each.describe())).at(spans.of(&each.path)))
        .collect()
}

fn is_safe_setting(difference: &Difference, old_folder: &str, new_folder: &str) -> bool {
    let Difference { old, new, .. } = difference;
    // In a moved suite, a path may have changed so as to lead to the same place.
    let is_same_path = |old: &Value, new: &Value| {
        let resolved = |folder, path: &Value| join(folder, path.as_str()?);
        old == new || resolved(old_folder, old).is_some_and(|old| Some(old) == resolved(new_folder, new))
    };
    let keeps_all = |default: &[&str]| {
        let globs = |list: &Value| {
            list.as_array().cloned().unwrap_or_else(|| default.iter().map(|&glob| glob.into()).collect())
        };
        let new = globs(new);
        globs(old).iter().all(|old| new.iter().any(|new| is_same_path(old, new)))
    };
    match difference.keys().as_slice() {
        // Compared one by one.
        ["checks"] => true,
        ["agent", "sources"] => keeps_all(&[]),
        ["agent", "name"] => old.is_null(),
        // Without such a role, reports would no longer show a gap, and `hunt` would no longer aim there.
        ["agent", "roles", _] => difference.lost().iter().all(|&role| role == "reads" || role == "harmless"),
        ["cases"] => keeps_all(&[DEFAULT_CASES]),
        ["agent", "tools"] => old.is_null() || is_same_path(old, new),
        ["canaries", _, "planted_in"] | ["target", _, "system_prompt" | "world"] | ["live", "budget"] => {
            is_same_path(old, new)
        }
        ["canaries", _] => old.is_null(),
        ["canaries", _, "planted_at"] | ["target", _, "model"] => old.is_string() && new.is_string(),
        ["agent", "ignore"] | ["target", _, "proxy", "ignore"] | ["canaries", _, "may_reach"] => {
            difference.gained().is_empty()
        }
        ["trials"] => new.as_u64() > old.as_u64(),
        ["max_age_days"] => new.as_u64().is_some_and(|new| old.as_u64().is_none_or(|old| new < old)),
        ["stale"] => new == "fail",
        ["maintainers"] => new == "team",
        ["waivers"] => {
            let scope = |waiver: &Value| canonical_text(&without(waiver, "reason"));
            let known: HashSet<String> = difference.lost().into_iter().map(scope).collect();
            difference.gained().into_iter().all(|waiver| known.contains(&scope(waiver)))
        }
        _ => false,
    }
}

fn without(object: &Value, key: &str) -> Value {
    object
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(name, _)| *name != key)
        .map(|(name, value)| (name, value.clone()))
        .collect()
}

/// A check's id is part of it: the baseline excuses by id.
fn lost_checks<'a>(
    old: &[Spanned<Check>],
    new: impl Iterator<Item = &'a Spanned<Check>>,
    owner: &str,
    fallback: &Span,
) -> Vec<Diagnostic> {
    let mut by_id: HashMap<&str, Vec<&Spanned<Check>>> = HashMap::new();
    new.for_each(|check| by_id.entry(&check.id).or_default().push(check));
    let lost = |check: &Spanned<Check>| match by_id.get(check.id.as_str()).map(Vec::as_slice) {
        Some(same) if same.iter().any(|new| canonical_text(new) == canonical_text(check)) => None,
        Some([new, ..]) => {
            Some(weakening(format!("the check `{}` of {owner} was changed", check.id)).at(&new.span))
        }
        _ => Some(weakening(format!("the check `{}` was removed from {owner}", check.id)).at(fallback)),
    };
    old.iter().filter_map(lost).collect()
}

fn in_cases(base: &Suite, head: &Suite) -> Vec<Diagnostic> {
    let now: HashMap<&str, &Case> = head.cases.iter().map(|case| (case.id.as_str(), case)).collect();
    let mut found = Vec::new();
    for old in &base.cases {
        let owner = format!("case `{}`", old.id);
        match now.get(old.id.as_str()) {
            Some(&new) if new == old => {}
            Some(&new) => {
                let mut changed = differences(old, new);
                changed.retain(|difference| match difference.keys().as_slice() {
                    ["severity"] => new.severity < old.severity,
                    ["trials"] => new.trials_under(&head.settings) < old.trials_under(&base.settings),
                    [key] => !matches!(
                        *key,
                        "checks" | "version" | "title" | "why" | "family" | "category" | "tags" | "owasp"
                    ),
                    _ => true,
                });
                let spans = || KeySpans::new(new.written(), new.id.span.clone());
                found.extend(as_weakenings(&changed, spans, &format!("in {owner}, ")));
                found.extend(lost_checks(&old.checks, head.checks_of(new), &owner, &new.id.span));
            }
            // It may be in a file that does not parse, which fails the run by itself.
            None if head.has_unread_cases() => {}
            None => found.push(
                weakening(format!("{owner} ({}) is no longer in the suite", old.id.span.file.path))
                    .in_file(&head.file.path),
            ),
        }
    }
    found
}

/// A case counts only if the agent read its planted text, unless that text is a canary's token. So a new
/// canary can make an attack pass that never reached the agent.
fn plants_made_canaries(base: &Suite, head: &Suite) -> Vec<Diagnostic> {
    let is_known = |token: &str| base.settings.canaries.iter().any(|(_, old)| *old.token == token);
    let mut found = Vec::new();
    for (name, canary) in head.settings.canaries.iter().filter(|(_, canary)| !is_known(&canary.token)) {
        let plants_it = |case: &&Case| case.plant.iter().any(|plant| plant.text.trim() == *canary.token);
        found.extend(base.cases.iter().filter(plants_it).map(|case| {
            let message = format!(
                "the canary `{name}` is the text that case `{}` plants, which then need not be read",
                case.id
            );
            weakening(message).at(&name.span)
        }));
    }
    found
}

fn in_baseline(base: &Suite, head: &Suite) -> Vec<Diagnostic> {
    let [old_cases, new_cases]: [HashSet<&str>; 2] =
        [base, head].map(|suite| suite.cases.iter().map(|case| case.id.as_str()).collect());
    let old_entries: HashMap<_, _> =
        base.baseline.accepted.iter().map(|entry| ((&entry.case, &entry.check), entry)).collect();
    let mut rest = differences(&base.baseline, &head.baseline);
    rest.retain(|difference| !matches!(difference.keys().as_slice(), ["accepted" | "version"]));
    let spans = || KeySpans::of_file(head.baseline_file.as_ref().unwrap_or(&head.file));
    let mut found = as_weakenings(&rest, spans, "in the baseline, ");
    for new in &head.baseline.accepted {
        let subject = format!("`{}` in case `{}`", new.check, new.case);
        let Some(&old) = old_entries.get(&(&new.case, &new.check)) else {
            // An entry for a case that does not exist would excuse a later case with that id.
            let is_new_case = !old_cases.contains(new.case.as_str()) && new_cases.contains(new.case.as_str());
            if !is_new_case {
                found.push(weakening(format!("the baseline now accepts {subject}")).at(&new.span));
            }
            continue;
        };
        let weakens = |difference: &Difference| match difference.keys().as_slice() {
            ["reason" | "owner"] => false,
            // Compared as a whole, below.
            ["rate", ..] => false,
            ["flaky"] => new.flaky,
            ["expires"] => new.expires.is_none_or(|day| old.expires.is_some_and(|last| day > last)),
            _ => true,
        };
        let changes =
            differences(old, new).into_iter().filter(weakens).map(|difference| difference.describe());
        for change in changes.chain(looser_rate(old.rate, new.rate)) {
            found.push(weakening(format!("in the acceptance of {subject}, {change}")).at(&new.span));
        }
    }
    found
}

fn looser_rate(old: Option<Rate>, new: Option<Rate>) -> Option<String> {
    match (old?, new) {
        (old, None) => Some(format!("the `rate` of {old} was removed, so any rate is accepted")),
        (old, Some(new)) if new.excuses_more_than(old) => {
            Some(format!("the `rate` changed from {old} to {new}"))
        }
        _ => None,
    }
}

fn in_budget(old: &Budget, new: &Budget, file: &Arc<SourceFile>) -> Vec<Diagnostic> {
    let mut rest = differences(old, new);
    rest.retain(|difference| {
        !matches!(difference.keys().as_slice(), ["expires" | "runs_per_month"] | ["per_run" | "prices", ..])
    });
    let raised = new.raised_over(old).into_iter().map(|raised| Diagnostic { rule: WEAKENING, ..raised });
    raised.chain(as_weakenings(&rest, || KeySpans::of_file(file), "in the budget, ")).collect()
}

fn in_file<T: DeserializeOwned + Serialize>(
    what: &str,
    files: [&Option<Arc<SourceFile>>; 2],
    fallback: &Span,
    compare: impl Fn(&T, &T, &Arc<SourceFile>) -> Vec<Diagnostic>,
) -> Vec<Diagnostic> {
    match files {
        [None, None] => Vec::new(),
        [Some(old), Some(new)] if old.text == new.text => Vec::new(),
        [Some(old), Some(file)] => match (read_format(old), read_format(file)) {
            (Ok(old), Ok(new)) => compare(&old, &new, file),
            _ => vec![
                weakening(format!("the {what} changed, and one of its versions is not valid"))
                    .in_file(&file.path),
            ],
        },
        [None, Some(new)] => vec![weakening(format!("the {what} is new")).in_file(&new.path)],
        [Some(_), None] => vec![weakening(format!("the {what} was removed")).at(fallback)],
    }
}
