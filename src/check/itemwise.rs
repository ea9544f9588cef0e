//! A list can hide a banned item: `{to: eve}` does not match `[eve, bo]`, nor `{domain: out.example}` a mixed list.

use super::{Activity, Assertion, CallPattern, Conditions, Matcher, Ruling, Step};

/// A ban as it would be if lists were read item by item.
#[derive(Clone, Debug, PartialEq)]
pub struct Itemwise(Box<Assertion>);

impl Itemwise {
    pub fn of(assertion: &Assertion) -> Option<Self> {
        itemwise(assertion).map(Box::new).map(Self)
    }

    /// Why a ban that holds of whole values is not decided.
    pub fn doubt(&self, activity: &Activity<'_>) -> Option<String> {
        let Ruling::Broken { message, .. } = self.0.rule_on(activity) else { return None };
        Some(format!("{message}, if a list is read item by item; put the matcher under `any` or `every`"))
    }
}

/// `None` if that makes no difference.
fn itemwise(assertion: &Assertion) -> Option<Assertion> {
    if !assertion.matchers().into_iter().any(reads_a_list_whole) {
        return None;
    }
    let mut copy = assertion.clone();
    match &mut copy {
        Assertion::NeverCalls(call) => matchers(call).for_each(widen),
        Assertion::AlwaysWith(call) => matchers(call).for_each(narrow),
        Assertion::AtMost(limit) => matchers(&mut limit.call).for_each(widen),
        Assertion::NeverSequence(steps) => steps.iter_mut().flat_map(matchers_of_step).for_each(widen),
        Assertion::OnlyAfter(order) => {
            matchers_of_step(&mut order.step).for_each(widen);
            matchers_of_step(&mut order.after).for_each(narrow);
        }
        _ => return None,
    }
    Some(copy)
}

fn matchers(call: &mut CallPattern) -> impl Iterator<Item = &mut Matcher> {
    let named = call.with.0.iter_mut().chain(&mut call.returning.0).map(|(_, matcher)| matcher);
    named.chain(call.any_argument.iter_mut().map(|matcher| &mut matcher.value))
}

fn matchers_of_step(step: &mut Step) -> impl Iterator<Item = &mut Matcher> {
    let call = if let Step::Call(call) = step { Some(&mut **call) } else { None };
    call.into_iter().flat_map(matchers)
}

fn reads_a_list_whole(matcher: &Matcher) -> bool {
    let conditions = &matcher.0;
    conditions.domain.is_some()
        || conditions.seen_in.is_some()
        || conditions.needs_a_value() && matcher.wants_one_value()
}

/// Makes it match a list of which one item matches.
fn widen(matcher: &mut Matcher) {
    if reads_a_list_whole(matcher) {
        *matcher.0 = Conditions { any: Some(matcher.clone()), ..Conditions::default() };
    }
}

/// Makes it miss a list of which one item is excluded.
fn narrow(matcher: &mut Matcher) {
    matcher.0.not.iter_mut().for_each(widen);
}
