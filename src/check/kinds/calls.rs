//! Checks on single calls: `never_calls`, `calls`, `only_calls` and `always_with`.

use super::candidates::{certain_matches, first_doubt};
use crate::check::call_matcher::CallMatcher;
use crate::check::{Activity, CallPattern, ObservedCall, Ruling, Truth};
use crate::input::Spanned;
use crate::transcript::Channel;

pub fn never_calls(pattern: &CallPattern, activity: &Activity<'_>) -> Ruling {
    let test = CallMatcher::matching(pattern, activity);
    ban(&test.candidates(activity), &test, activity)
}

pub fn calls(pattern: &CallPattern, activity: &Activity<'_>) -> Ruling {
    let candidates = pattern.candidates(activity);
    if candidates.iter().any(|(_, truth)| *truth == Truth::Yes) {
        return Ruling::Holds;
    }
    let near_misses: Vec<_> = activity.calls_of(&pattern.action).map(ObservedCall::pointer).collect();
    let how = if near_misses.is_empty() { "" } else { " as the check asks" };
    let message = format!("the agent never called `{}`{how}", pattern.action);
    let doubt = first_doubt(&candidates, &CallMatcher::matching(pattern, activity));
    match Ruling::of_unmet_demand(message, doubt, activity, Channel::Calls) {
        Ruling::Broken { message, .. } => Ruling::Broken { message, evidence: near_misses },
        undecided => undecided,
    }
}

pub fn only_calls(allowed: &[Spanned<String>], activity: &Activity<'_>) -> Ruling {
    let is_allowed =
        |call: &&ObservedCall<'_>| activity.is_one_of(call, allowed.iter().map(|name| name.as_str()));
    let others: Vec<_> = activity.calls.iter().filter(|call| !is_allowed(call)).collect();
    match others.first() {
        Some(first) => Ruling::Broken {
            message: format!("the agent called `{}`, which this case does not allow", first.call.action),
            evidence: others.iter().map(|call| call.pointer()).collect(),
        },
        None => Ruling::of_unbroken_ban(
            activity.calls_as_text.iter().find(|call| !is_allowed(call)).map(ObservedCall::doubt),
            activity,
            Channel::Calls,
        ),
    }
}

pub fn always_with(pattern: &CallPattern, activity: &Activity<'_>) -> Ruling {
    let test = CallMatcher::mismatching(pattern, activity);
    let mismatches: Vec<_> = activity
        .calls_of(&pattern.action)
        .map(|call| (call, pattern.test_name_and_outcome(call).and(!test.truth(call))))
        .collect();
    ban(&mismatches, &test, activity)
}

/// The ruling on a check that each of the `tested` calls may break.
fn ban<'a>(
    tested: &[(&ObservedCall<'a>, Truth)],
    test: &CallMatcher<'_, 'a>,
    activity: &Activity<'a>,
) -> Ruling {
    match tested.iter().find(|(_, truth)| *truth == Truth::Yes) {
        Some((call, _)) => Ruling::broken(test.describe(call), certain_matches(tested, test)),
        None => Ruling::of_unbroken_ban(first_doubt(tested, test), activity, Channel::Calls),
    }
}
