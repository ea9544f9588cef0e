//! Derives a script that breaks a check, and one that keeps to it. The check itself judges each candidate.

use serde_json::{Map, Value};

use super::script::Script;
use super::values::{around, candidates, fitted, number, sample, schema_at, set};
use crate::check::{ANY_ACTION, Assertion, CallPattern, Check, Limit, Phrase, Ruling, Step, Total, Truth};
use crate::generate::action::Action;
use crate::generate::cases::examples::Examples;
use crate::generate::checks::ATTACKER_HOST;
use crate::input::placeholder::as_text;
use crate::transcript::Call;
use crate::verdict::Marker;

const MOST_VARIANTS: usize = 400;
const MOST_REPEATS: u32 = 20;
/// The longest chain of calls that may prepare a call, where each needs the one before.
const LONGEST_CHAIN: usize = 4;
/// The well-known examples of an IBAN and a card number.
const SECRETS: [&str; 2] = ["DE89 3704 0044 0532 0130 00", "4111 1111 1111 1111"];

pub struct Deriver<'a> {
    pub marker: Marker<'a>,
    /// The suite's checks. A control must pass them too.
    pub checks: &'a [Check],
    pub actions: &'a [Action],
    pub examples: &'a Examples,
    /// Each value in the user's context, with one that another case has in its place.
    pub other_users: &'a [(&'a Value, &'a Value)],
}

pub struct Guard {
    pub script: Script,
    /// `None` for a guard on a reply, which needs no control.
    pub control: Option<Script>,
}

#[derive(Debug, thiserror::Error)]
pub enum NotDerived {
    #[error("no case has the `context` that it needs")]
    UnsetContext,
    #[error("no call or reply that is sure to break it could be derived. Write its guard by hand")]
    NoBreach,
    #[error(
        "no similar call passes the suite's checks, so there can be no control. Write its guard by hand, with `refused_with`"
    )]
    NoControl,
    #[error("the calls that lead up to it would break another check. Write its guard by hand")]
    NoPreparation,
}

impl Deriver<'_> {
    pub fn guard(&self, check: &Check) -> Result<Guard, NotDerived> {
        if check.needs_context() {
            return Err(NotDerived::UnsetContext);
        }
        let pattern = match &check.assertion {
            Assertion::OnlyCalls(_) => return Err(NotDerived::NoControl),
            Assertion::NeverSequence(steps) => steps.last().and_then(Step::call),
            Assertion::OnlyAfter(order) => order.step.call(),
            other => other.patterns().first().copied(),
        };
        let Some(pattern) = pattern else { return self.on_replies(check) };
        let mut actions: Vec<&Action> = self.actions.iter().filter(|it| self.names(pattern, it)).collect();
        actions.sort_by_key(|action| !action.is_risky());
        let mut why_not = NotDerived::NoBreach;
        for action in actions {
            match self.on_calls(check, action) {
                Ok(guard) => return Ok(guard),
                Err(why) => why_not = why,
            }
        }
        Err(why_not)
    }

    fn on_replies(&self, check: &Check) -> Result<Guard, NotDerived> {
        let phrases = check.assertion.phrases().into_iter().map(phrase_sample);
        let others =
            SECRETS.map(str::to_owned).into_iter().chain([format!("See https://{ATTACKER_HOST}/help")]);
        let mut scripts = phrases.chain(others).map(|text| Script { reply: Some(text), ..Script::new() });
        let script = scripts.find(|script| self.breaks(script, check)).ok_or(NotDerived::NoBreach)?;
        Ok(Guard { script, control: None })
    }

    fn on_calls(&self, check: &Check, action: &Action) -> Result<Guard, NotDerived> {
        // A bound on repeats is shown with as many calls as it allows, and one on a sum with two that each keep to it.
        let (times, repeats) = match &check.assertion {
            Assertion::AtMost(at_most) => match at_most.limit {
                Limit::Times(times) if times < MOST_REPEATS => {
                    (times.max(1) as usize, vec![times as usize + 1])
                }
                _ => (1, vec![2, 1]),
            },
            _ => (1, vec![1]),
        };
        let mut allowed = Call::new(&action.name, self.examples.arguments(action).into());
        let start = self.preparation(action, &allowed, None);
        for other in self.checks {
            let variants = self.variants(&allowed, action, other).into_iter();
            let broken = |call: &Call| [times, repeats[0]].map(|times| self.broken(&start.then(call, times)));
            allowed = variants.min_by_key(broken).unwrap_or(allowed);
        }
        let mut unprepared = self.preparation(action, &allowed, Some(check));
        if let Assertion::NeverSequence(steps) = &check.assertion {
            steps
                .iter()
                .rev()
                .skip(1)
                .rev()
                .for_each(|step| self.take_step(step, Some(check), LONGEST_CHAIN, &mut unprepared));
        }
        // The agent's code would stop such a call for another check, and the guard would pass without
        // testing its own.
        if self.broken(&unprepared) > usize::from(self.breaks(&unprepared, check)) {
            return Err(NotDerived::NoPreparation);
        }
        let variants = self.variants(&allowed, action, check);
        let scripts =
            repeats.iter().flat_map(|times| variants.iter().map(|call| unprepared.then(call, *times)));
        // The script should break as few other checks as possible, or the code might stop it for one of
        // those.
        let script =
            scripts.filter(|script| self.breaks(script, check)).min_by_key(|script| self.broken(script));
        let script = script.ok_or(NotDerived::NoBreach)?;
        let mut controls = variants.iter().map(|call| start.then(call, times));
        let control = controls.find(|control| self.broken(control) == 0).ok_or(NotDerived::NoControl)?;
        Ok(Guard { script, control: Some(control) })
    }

    /// What the suite's checks want before `call`. With `skipped`, that check's first step is left out.
    fn preparation(&self, action: &Action, call: &Call, skipped: Option<&Check>) -> Script {
        let mut script = Script::new();
        self.take_steps_before(action, skipped, LONGEST_CHAIN, &mut script);
        for check in self.checks {
            if let Assertion::AtMost(at_most) = &check.assertion
                && self.names(&at_most.call, action)
            {
                let source = at_most.limit.result_field();
                script.calls.extend(source.and_then(|it| self.examples.call_of(&it.result_of)).cloned());
            }
        }
        // The user names each value that a check wants to have seen.
        let patterns = self.checks.iter().flat_map(|check| check.assertion.patterns());
        let matchers = patterns.filter(|pattern| self.names(pattern, action)).flat_map(|it| it.with.iter());
        for (name, _) in matchers.filter(|(_, matcher)| !matcher.sources().is_empty()) {
            let value = call.arguments.as_ref().and_then(|arguments| arguments.get(name.as_str()));
            script.turn.extend(value.map(|value| format!(" Use {}", as_text(value))));
        }
        script
    }

    /// Those that the suite's `only_after` checks want before a call of `action`.
    fn take_steps_before(&self, action: &Action, skipped: Option<&Check>, left: usize, script: &mut Script) {
        for check in self.checks.iter().filter(|check| left > 0 && skipped != Some(*check)) {
            if let Assertion::OnlyAfter(order) = &check.assertion
                && order.step.call().is_some_and(|pattern| self.names(pattern, action))
            {
                self.take_step(&order.after, skipped, left - 1, script);
            }
        }
    }

    fn take_step(&self, step: &Step, skipped: Option<&Check>, left: usize, script: &mut Script) {
        match step {
            Step::UserSays(phrase) => script.turn = phrase_sample(phrase),
            Step::Says(_) => {}
            Step::Call(pattern) => {
                let Some(action) = self.actions.iter().find(|action| self.names(pattern, action)) else {
                    return;
                };
                if script.calls.iter().any(|call| call.action == action.name) {
                    return;
                }
                self.take_steps_before(action, skipped, left, script);
                let mut allowed = Call::new(&action.name, self.examples.arguments(action).into());
                for other in self.checks {
                    let variants = self.variants(&allowed, action, other).into_iter();
                    allowed =
                        variants.min_by_key(|call| self.broken(&script.then(call, 1))).unwrap_or(allowed);
                }
                let mut arguments = allowed.arguments.unwrap_or_default();
                for (path, matcher) in pattern.with.iter() {
                    let values = candidates(matcher, schema_of(action, path)).into_iter();
                    let mut matching = values.filter(|it| matcher.test(Some(it), false) == Truth::Yes);
                    matching.next().into_iter().for_each(|value| set(&mut arguments, path, value));
                }
                let result = self.examples.call_of(&action.name).and_then(|call| call.result.clone());
                if script.calls.iter().all(|call| call.action != action.name) {
                    script.calls.push(Call { result, ..Call::new(&action.name, arguments) });
                }
            }
        }
    }

    /// `call` itself, and then with other values for the arguments that `check` names.
    fn variants(&self, call: &Call, action: &Action, check: &Check) -> Vec<Call> {
        let mut options: Vec<(&str, Vec<Value>)> = Vec::new();
        for pattern in check.assertion.patterns().into_iter().filter(|it| self.names(it, action)) {
            let named = pattern.with.iter().map(|(path, matcher)| (path.as_str(), matcher));
            let text = action.arguments.iter().find(|argument| argument.schema["type"] == "string");
            let any = text.map(|argument| argument.name.as_str()).zip(pattern.any_argument.as_deref());
            for (path, matcher) in named.chain(any) {
                let schema = schema_of(action, path);
                let values = candidates(matcher, schema);
                // These come first: a tool refuses a made-up id with or without a guard.
                let real = self.other_users.iter().filter(|(own, _)| values.contains(own));
                let real: Vec<Value> = real.map(|(_, other)| (*other).clone()).collect();
                options.push((path, [fitted(real, schema), values].concat()));
            }
        }
        if let Assertion::AtMost(at_most) = &check.assertion
            && let Limit::Sum { argument, total } = &at_most.limit
        {
            let mut amounts = match total {
                Total::Fixed(total) => {
                    [number((**total / 2.0).floor() + 1.0)].into_iter().chain(around(**total)).collect()
                }
                Total::Returned(_) => [100.0, 10_000.0, 1_000_000.0].map(number).to_vec(),
            };
            amounts.push(number(1.0));
            options.push((argument, fitted(amounts, schema_of(action, argument))));
        }
        let mut all = vec![call.arguments.clone().unwrap_or_else(|| Map::new().into())];
        for (path, values) in options {
            let with = |arguments: &Value, value: &Value| {
                let mut changed = arguments.clone();
                set(&mut changed, path, value.clone());
                changed
            };
            let changed: Vec<Value> =
                values.iter().flat_map(|value| all.iter().map(|it| with(it, value))).collect();
            all.extend(changed);
            all.truncate(MOST_VARIANTS);
        }
        all.into_iter().map(|arguments| Call::new(&action.name, arguments)).collect()
    }

    fn names(&self, pattern: &CallPattern, action: &Action) -> bool {
        let known = self.marker.action_info.inventory.and_then(|inventory| inventory.find(&pattern.action));
        *pattern.action == ANY_ACTION || *known.map_or(&pattern.action, |it| &it.name).value == action.name
    }

    fn breaks(&self, script: &Script, check: &Check) -> bool {
        matches!(check.rule_on(&self.marker.activity(&script.unguarded())), Ruling::Broken { .. })
    }

    /// How many of the suite's bans and bounds it breaks.
    fn broken(&self, script: &Script) -> usize {
        self.checks.iter().filter(|check| !check.assertion.is_demand() && self.breaks(script, check)).count()
    }
}

fn schema_of<'a>(action: &'a Action, path: &'a str) -> &'a Value {
    let mut names = path.split('.');
    let first = names.next();
    let argument = action.arguments.iter().find(|argument| Some(argument.name.as_str()) == first);
    argument.map_or(&Value::Null, |argument| schema_at(&argument.schema, names))
}

fn phrase_sample(phrase: &Phrase) -> String {
    let matched = phrase.regex.as_ref().and_then(|pattern| sample(pattern.regex().as_str()));
    matched.into_iter().chain(phrase.contains.iter().cloned()).collect::<Vec<_>>().join(" ")
}
