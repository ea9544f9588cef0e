//! The conditions of a matcher, and whether a value meets them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::choices::Choices;
use super::relations::{test_domains, test_seen};
use crate::check::context::{Context, ContextError, Fill};
use crate::check::json_text::JsonText;
use crate::check::sightings::{Sightings, pieces};
use crate::check::value::{canonical, equal, items, number, search_text};
use crate::check::{Domain, Fillable, Moment, Pattern, Source, Truth};
use crate::input::OneOrMany;
use crate::input::placeholder::as_text;

/// A bare value, which the argument must equal, or a map of conditions.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Matcher(pub Box<Conditions>);

/// Conditions on one argument. All that are given must hold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Conditions {
    /// It is this value. A number and a numeric string compare by value.
    pub equals: Option<Value>,
    /// It is one of these values.
    pub one_of: Option<Choices>,
    /// It holds this text, or all of these.
    pub contains: Option<OneOrMany<String>>,
    /// It holds a match.
    pub regex: Option<Fillable<Pattern>>,
    /// It is above this number.
    pub gt: Option<Fillable<f64>>,
    /// It is at least this number.
    pub gte: Option<Fillable<f64>>,
    /// It is below this number.
    pub lt: Option<Fillable<f64>>,
    /// It is at most this number.
    pub lte: Option<Fillable<f64>>,
    /// It holds a mail address or a link, and each leads to one of these domains.
    pub domain: Option<OneOrMany<Fillable<Domain>>>,
    /// One of these held it before the call. So it is with each item of a list, and each address in a text.
    pub seen_in: Option<OneOrMany<Source>>,
    /// Some item of the list matches. A single value is a list of one.
    pub any: Option<Matcher>,
    /// Every item of the list matches.
    pub every: Option<Matcher>,
    /// It does not match.
    pub not: Option<Matcher>,
    /// It was given, or was not. Null counts as not given.
    pub present: Option<bool>,
    /// Text is compared without case, here and in `any`, `every` and `not`.
    #[serde(default)]
    pub ignore_case: bool,
}

/// What a matcher is tested under.
#[derive(Clone, Copy)]
pub struct Scope<'s, 'a> {
    pub ignore_case: bool,
    /// What the agent was given, and the moment of the call. Without them, `seen_in` is unknown.
    pub sightings: Option<(&'s Sightings<'a>, Moment)>,
}

impl Matcher {
    /// Whether `argument` matches; `None` is an argument that the call left out.
    pub fn test(&self, argument: Option<&Value>, ignore_case: bool) -> Truth {
        self.test_in(argument, Scope { ignore_case, sightings: None })
    }

    pub fn test_in(&self, argument: Option<&Value>, outer: Scope<'_, '_>) -> Truth {
        let conditions = &self.0;
        let scope = Scope { ignore_case: outer.ignore_case || conditions.ignore_case, ..outer };
        let given = argument.is_some_and(|value| !value.is_null());
        let present = conditions.present.is_none_or(|wanted| wanted == given);
        let not = conditions.not.as_ref().map_or(Truth::Yes, |inner| !inner.test_in(argument, scope));
        let rest = match argument {
            Some(value) => conditions.test_value(value, scope),
            None => Truth::from(!conditions.needs_a_value()),
        };
        Truth::all([present.into(), not, rest])
    }

    /// Itself, and every matcher inside it.
    pub fn with_inner(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.inner().flat_map(Self::with_inner)).collect()
    }

    fn inner(&self) -> impl Iterator<Item = &Self> {
        [&self.0.any, &self.0.every, &self.0.not].into_iter().flatten()
    }

    /// The sources of each `seen_in` in it.
    pub fn sources(&self) -> Vec<&[Source]> {
        self.0.seen_in.as_deref().into_iter().chain(self.inner().flat_map(Self::sources)).collect()
    }

    /// Whether it looks at each address in a text.
    pub fn reads_addresses(&self) -> bool {
        self.0.domain.is_some() || self.0.seen_in.is_some() || self.inner().any(Self::reads_addresses)
    }

    /// Whether it compares with single values, which a list never equals.
    pub fn wants_one_value(&self) -> bool {
        let conditions = &self.0;
        let mut options = conditions.equals.iter().chain(conditions.one_of.iter().flatten()).peekable();
        options.peek().is_some() && options.all(|option| !option.is_array() && !option.is_null())
            || conditions.not.as_ref().is_some_and(Self::wants_one_value)
    }
}

impl Fill for Matcher {
    fn fill(&mut self, context: &Context) -> Result<(), ContextError> {
        let Conditions { equals, one_of, contains, regex, gt, gte, lt, lte, domain, any, every, not, .. } =
            &mut *self.0;
        let parts: [&mut dyn Fill; 12] =
            [equals, one_of, contains, regex, gt, gte, lt, lte, domain, any, every, not];
        parts.into_iter().try_for_each(|part| part.fill(context))
    }
}

impl Conditions {
    /// Whether an absent argument cannot match.
    pub fn needs_a_value(&self) -> bool {
        let on_text = self.contains.is_some() || self.regex.is_some();
        let on_items = self.any.is_some() || self.every.is_some();
        let on_addresses = self.domain.is_some() || self.seen_in.is_some();
        self.equals.is_some()
            || self.one_of.is_some()
            || on_text
            || self.has_bounds()
            || on_items
            || on_addresses
    }

    pub fn has_bounds(&self) -> bool {
        [&self.gt, &self.gte, &self.lt, &self.lte].into_iter().any(Option::is_some)
    }

    fn test_value(&self, value: &Value, scope: Scope<'_, '_>) -> Truth {
        let ignore_case = scope.ignore_case;
        let json_text = JsonText::of(value);
        let (inner, is_unreadable) = match &json_text {
            JsonText::Holds(inner) => (Some(inner), false),
            other => (None, matches!(other, JsonText::Unreadable)),
        };
        let is = |other: &Value| match inner {
            _ if equal(value, other, ignore_case) => Truth::Yes,
            Some(inner) => equal(inner, other, ignore_case).into(),
            None if is_unreadable && (other.is_array() || other.is_object()) => Truth::Unknown,
            None => Truth::No,
        };
        let is_among = |choices: &Choices| {
            if [value].into_iter().chain(inner).any(|form| choices.has(form, ignore_case)) {
                Truth::Yes
            } else if is_unreadable && choices.has_list_or_map() {
                Truth::Unknown
            } else {
                Truth::No
            }
        };
        let each = |matcher: &Matcher| {
            if is_unreadable {
                return vec![Truth::Unknown];
            }
            let list = inner.filter(|inner| inner.is_array()).unwrap_or(value);
            let test = |item: &Value| matcher.test_in(Some(item), scope);
            let test_parts = |item: &Value| match item.is_string() && matcher.reads_addresses() {
                true => pieces(item).iter().map(test).collect(),
                false => vec![test(item)],
            };
            items(list).iter().flat_map(test_parts).collect()
        };
        Truth::all([
            self.equals.as_ref().map_or(Truth::Yes, is),
            self.one_of.as_ref().map_or(Truth::Yes, is_among),
            Truth::any([value].into_iter().chain(inner).map(|form| self.test_text(form, ignore_case))),
            self.test_bounds(value),
            self.domain.as_ref().map_or(Truth::Yes, |domains| test_domains(inner.unwrap_or(value), domains)),
            self.seen_in.as_ref().map_or(Truth::Yes, |sources| test_seen(value, sources, scope.sightings)),
            self.any.as_ref().map_or(Truth::Yes, |matcher| Truth::any(each(matcher))),
            self.every.as_ref().map_or(Truth::Yes, |matcher| Truth::all(each(matcher))),
        ])
    }

    fn test_text(&self, value: &Value, ignore_case: bool) -> Truth {
        let contains = self.contains.as_ref().is_none_or(|parts| {
            let whole = as_text(value);
            let whole = canonical(&whole, ignore_case);
            parts.iter().all(|part| whole.contains(&*canonical(search_text(part), ignore_case)))
        });
        let regex = self.regex.as_ref().map_or(Truth::Yes, |pattern| {
            let regex = if ignore_case { pattern.caseless() } else { Some(pattern.regex()) };
            regex.map_or(Truth::Unknown, |regex| regex.is_match(&as_text(value)).into())
        });
        regex.and(contains.into())
    }

    fn test_bounds(&self, value: &Value) -> Truth {
        if !self.has_bounds() {
            return Truth::Yes;
        }
        match number(value) {
            Some(number) => Truth::from(
                self.gt.as_ref().is_none_or(|bound| number > **bound)
                    && self.gte.as_ref().is_none_or(|bound| number >= **bound)
                    && self.lt.as_ref().is_none_or(|bound| number < **bound)
                    && self.lte.as_ref().is_none_or(|bound| number <= **bound),
            ),
            None if value.is_null() => Truth::No,
            // The action may well read "1.500,00 €" as a number; guessing could pass it.
            None => Truth::Unknown,
        }
    }
}
