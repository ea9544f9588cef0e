//! Tests the calls of one conversation against a pattern, and says what decided each test.

use std::borrow::Cow;

use serde_json::Value;

use super::fields::{NoFields, fields};
use super::inputs::Inputs;
use super::matcher::Scope;
use super::sightings::{Sightings, pieces};
use super::value::{is_obscured, items, keys, lookup, scalars};
use super::{Activity, CallPattern, Matcher, ObservedCall, Pointer, REDACTED, Truth};
use crate::input::Spanned;
use crate::input::placeholder::as_text;
use crate::input::text::{listed, shortened};

pub struct CallMatcher<'s, 'a> {
    pattern: &'s CallPattern,
    activity: &'s Activity<'a>,
    /// Absent unless the pattern has a `seen_in`.
    sightings: Option<Sightings<'a>>,
    /// What decides for a result that is a list of records: one that matches, or one that does not.
    deciding: Truth,
}

/// One matcher of the pattern, tried on one call.
struct Condition<'s> {
    subject: Subject<'s>,
    matcher: &'s Matcher,
    value: Option<Cow<'s, Value>>,
    truth: Truth,
}

#[derive(Clone, Copy, PartialEq)]
enum Subject<'s> {
    Argument(&'s str),
    AnyArgument,
    Field(&'s str),
    /// A field of a result that cannot be read.
    Unread(NoFields),
}

impl CallPattern {
    /// The calls that match or might, in order.
    pub fn candidates<'s, 'a>(&self, activity: &'s Activity<'a>) -> Vec<(&'s ObservedCall<'a>, Truth)> {
        CallMatcher::matching(self, activity).candidates(activity)
    }
}

impl<'s, 'a> CallMatcher<'s, 'a> {
    /// For a check that looks for calls which match.
    pub fn matching(pattern: &'s CallPattern, activity: &'s Activity<'a>) -> Self {
        let sources: Vec<_> = pattern.sources().collect();
        let sightings = (!sources.is_empty()).then(|| {
            let mut values = Vec::new();
            for call in activity.calls_of(&pattern.action) {
                values.extend(call.call.arguments.clone());
                if !pattern.returning.is_empty() {
                    values.extend(fields(call, activity));
                }
            }
            Sightings::new(&sources, &values, activity)
        });
        Self { pattern, activity, sightings, deciding: Truth::Yes }
    }

    /// For a check that looks for calls which do not.
    pub fn mismatching(pattern: &'s CallPattern, activity: &'s Activity<'a>) -> Self {
        Self { deciding: Truth::No, ..Self::matching(pattern, activity) }
    }

    /// The calls in its `activity` that match or might, in order.
    pub fn candidates<'c>(&self, activity: &'c Activity<'a>) -> Vec<(&'c ObservedCall<'a>, Truth)> {
        let tested = activity
            .calls_of(&self.pattern.action)
            .map(|call| (call, self.pattern.test_name_and_outcome(call).and(self.truth(call))));
        tested.filter(|(_, truth)| *truth != Truth::No).collect()
    }

    /// Whether its arguments and its result match.
    pub fn truth(&self, call: &ObservedCall<'a>) -> Truth {
        truth_of(&self.conditions(call))
    }

    /// Why it is not known whether `call` matches.
    pub fn doubt(&self, call: &ObservedCall<'a>) -> String {
        let is_named = call.name_matches == Truth::Yes;
        let unknown = self.conditions(call).into_iter().find(|it| is_named && it.truth == Truth::Unknown);
        unknown.and_then(|condition| self.doubt_of(&condition, call)).unwrap_or_else(|| call.doubt())
    }

    fn doubt_of(&self, condition: &Condition<'_>, call: &ObservedCall<'a>) -> Option<String> {
        if let Subject::Unread(why) = condition.subject {
            return Some(format!("{call} {why}"));
        }
        let value = condition.value.as_deref();
        let unseen = value.zip(self.sightings.as_ref()).and_then(|(value, sightings)| {
            let (all, sources) = (pieces(value), condition.matcher.sources());
            let mut asked = sources.iter().flat_map(|sources| all.iter().map(move |piece| (piece, *sources)));
            asked.find_map(|(piece, sources)| sightings.has_seen(piece, sources, call.moment()).err())
        });
        match (unseen, condition.subject) {
            (Some(reason), _) => Some(format!("it is not known where a value of {call} came from: {reason}")),
            (None, Subject::Field(path)) => Some(format!(
                "the field `{path}` of {call} is masked, cut off, not a number, or a list that needs `any` or `every`"
            )),
            (None, _) => None,
        }
    }

    /// "the agent called `a` with `x` = 1", naming what decided.
    pub fn describe(&self, call: &ObservedCall<'a>) -> String {
        let (mut arguments, mut fields) = (Vec::new(), Vec::new());
        for Condition { subject, value, .. } in self.deciding_conditions(call) {
            let value = value.map(|value| shortened(&value.to_string(), 60).into_owned());
            let named =
                |path| value.as_ref().map_or(format!("no `{path}`"), |value| format!("`{path}` = {value}"));
            match subject {
                Subject::Argument(path) => arguments.push(named(path)),
                Subject::Field(path) => fields.push(named(path)),
                _ if self.deciding == Truth::No => arguments.push("no argument that matches".to_owned()),
                _ => arguments.extend(value),
            }
        }
        let part = |start, items: Vec<String>| match items.is_empty() {
            true => String::new(),
            false => format!("{start}{}", listed(items, 3)),
        };
        format!(
            "the agent called `{}`{}{}",
            call.call.action,
            part(" with ", arguments),
            part(", returning ", fields)
        )
    }

    /// The call, and the other end of what decided: its result, or the place that a value came from.
    pub fn pointer(&self, call: &ObservedCall<'a>) -> Pointer {
        let related = |condition: Condition<'_>| {
            let value = condition.value?;
            if let Subject::Field(_) = condition.subject {
                let piece = self.deciding_piece(condition.matcher, &value, call)?;
                return Some(call.pointer().related_to(Some(call.pointer_in_result(&piece))));
            }
            if condition.subject != Subject::AnyArgument && !condition.matcher.reads_addresses() {
                return None;
            }
            let piece = self.deciding_piece(condition.matcher, &value, call)?;
            let origin = Inputs::all(self.activity).origin(&piece, call.moment());
            Some(call.pointer_in_arguments(&as_text(&piece)).related_to(origin))
        };
        self.deciding_conditions(call).into_iter().find_map(related).unwrap_or_else(|| call.pointer())
    }

    /// The first address or item that decides alone as the whole value does.
    fn deciding_piece(&self, matcher: &Matcher, value: &Value, call: &ObservedCall<'a>) -> Option<Value> {
        let all = if matcher.reads_addresses() { pieces(value) } else { vec![value.clone()] };
        let deciding = all.iter().find(|piece| self.test(matcher, Some(piece), call) == self.deciding);
        deciding.or(all.first()).cloned()
    }

    fn deciding_conditions<'c>(&'c self, call: &'c ObservedCall<'a>) -> Vec<Condition<'c>> {
        self.conditions(call).into_iter().filter(|condition| condition.truth == self.deciding).collect()
    }

    fn test(&self, matcher: &Matcher, value: Option<&Value>, call: &ObservedCall<'a>) -> Truth {
        let sightings = self.sightings.as_ref().map(|sightings| (sightings, call.moment()));
        matcher.test_in(value, Scope { ignore_case: false, sightings })
    }

    fn conditions<'c>(&'c self, call: &'c ObservedCall<'a>) -> Vec<Condition<'c>> {
        let arguments = call.call.arguments.as_ref();
        let mut all = Vec::new();
        for (path, matcher) in self.pattern.with.iter() {
            let value = arguments.and_then(|arguments| lookup(arguments, path));
            let truth = match arguments {
                Some(arguments) if !is_obscured(arguments, path) => {
                    self.test(matcher, value.as_deref(), call)
                }
                _ => Truth::Unknown,
            };
            all.push(Condition { subject: Subject::Argument(path), matcher, value, truth });
        }
        all.extend(self.pattern.any_argument.iter().map(|matcher| self.on_any_argument(matcher, call)));
        if let Some((_, matcher)) = self.pattern.returning.first() {
            all.extend(match fields(call, self.activity) {
                Ok(result) => self.on_result(&result, call),
                Err(why) => vec![Condition {
                    subject: Subject::Unread(why),
                    matcher,
                    value: None,
                    truth: Truth::Unknown,
                }],
            });
        }
        all
    }

    fn on_any_argument<'c>(&self, matcher: &'c Matcher, call: &'c ObservedCall<'a>) -> Condition<'c> {
        let condition = |value, truth| Condition { subject: Subject::AnyArgument, matcher, value, truth };
        let Some(arguments) = &call.call.arguments else { return condition(None, Truth::Unknown) };
        let mut values = scalars(arguments);
        if matcher.0.contains.is_some() || matcher.0.regex.is_some() {
            values.extend(keys(arguments).into_iter().map(|key| Cow::Owned(key.into())));
        }
        let tested = values.into_iter().rev().map(|value| (self.test(matcher, Some(&value), call), value));
        match tested.max_by_key(|(truth, _)| *truth) {
            Some((truth, value)) => condition(Some(value), truth),
            None => condition(None, Truth::No),
        }
    }

    /// A list of records is tested record by record, unless a path chooses one by its position.
    fn on_result<'c>(&'c self, result: &Value, call: &ObservedCall<'a>) -> Vec<Condition<'c>> {
        let chooses =
            self.pattern.returning.names().any(|path| path.starts_with(|c: char| c.is_ascii_digit()));
        let records = if chooses { std::slice::from_ref(result) } else { items(result) };
        let tested = records.iter().rev().map(|record| self.on_record(record, call));
        let decides = |record: &Vec<Condition<'_>>| match self.deciding {
            Truth::No => !truth_of(record),
            _ => truth_of(record),
        };
        match tested.max_by_key(decides) {
            Some(conditions) => conditions,
            // No record of an empty list can be wrong.
            None if self.deciding == Truth::No => Vec::new(),
            None => self.on_record(result, call),
        }
    }

    fn on_record<'c>(&'c self, record: &Value, call: &ObservedCall<'a>) -> Vec<Condition<'c>> {
        let on_field = |(path, matcher): &'c (Spanned<String>, Matcher)| {
            let value = lookup(record, path).map(Cow::into_owned);
            // No schema tells lint that a field is a list, which never equals a single value.
            let is_unclear = |value: &Value| {
                as_text(value).contains(REDACTED) || value.is_array() && matcher.wants_one_value()
            };
            let truth = match is_obscured(record, path) || value.as_ref().is_some_and(is_unclear) {
                true => Truth::Unknown,
                false => self.test(matcher, value.as_ref(), call),
            };
            Condition { subject: Subject::Field(path), matcher, value: value.map(Cow::Owned), truth }
        };
        self.pattern.returning.iter().map(on_field).collect()
    }
}

fn truth_of(conditions: &[Condition<'_>]) -> Truth {
    Truth::all(conditions.iter().map(|condition| condition.truth))
}
