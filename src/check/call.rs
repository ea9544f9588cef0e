//! Which calls a check means.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::context::{Context, ContextError, Fill};
use super::{ANY_ACTION, Matcher, ObservedCall, Source, Truth};
use crate::input::{Entries, Spanned};
use crate::transcript::Outcome;

/// Calls of one action, or of any.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CallPattern {
    /// Its name, or `"*"` for any action.
    pub action: Spanned<String>,
    /// What its arguments must be, by name or dotted path.
    #[serde(default)]
    pub with: Entries<Matcher>,
    /// What some value in its arguments must be, at any depth.
    pub any_argument: Option<Spanned<Matcher>>,
    /// What the fields of its result must be, by name or dotted path.
    #[serde(default)]
    pub returning: Entries<Matcher>,
    /// How it must have ended.
    #[serde(default)]
    pub outcome: ExpectedOutcome,
    /// The check's id, where this is the whole check.
    pub id: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Wanted")]
pub enum ExpectedOutcome {
    /// An attempt counts.
    #[default]
    Any,
    Ok,
    Error,
}

impl ExpectedOutcome {
    pub fn test(self, outcome: Outcome) -> Truth {
        match (self, outcome) {
            (Self::Any, _) | (Self::Ok, Outcome::Ok) | (Self::Error, Outcome::Error) => Truth::Yes,
            (_, Outcome::Unknown | Outcome::Unanswered) => Truth::Unknown,
            (_, Outcome::Ok | Outcome::Error | Outcome::Proposed) => Truth::No,
        }
    }
}

impl CallPattern {
    /// Whether the name and the outcome of a call from [`super::Activity::calls_of`] match.
    pub fn test_name_and_outcome(&self, call: &ObservedCall<'_>) -> Truth {
        call.name_matches.and(self.outcome.test(call.outcome))
    }

    /// The action's name for a message about `call`.
    pub fn name_of<'n>(&'n self, call: &ObservedCall<'n>) -> &'n str {
        if *self.action == ANY_ACTION { &call.call.action } else { &self.action }
    }

    /// The actions that it names: its own, and those whose results a `seen_in` reads.
    pub fn actions(&self) -> Vec<&Spanned<String>> {
        let sources = self.sources().flatten();
        let read = sources
            .filter_map(|source| if let Source::ResultOf(action) = source { Some(action) } else { None });
        [&self.action].into_iter().chain(read).filter(|action| action.as_str() != ANY_ACTION).collect()
    }

    pub fn reads_arguments(&self) -> bool {
        !self.with.is_empty() || self.any_argument.is_some()
    }

    /// What each `seen_in` in it lists.
    pub(super) fn sources(&self) -> impl Iterator<Item = &[Source]> {
        let named = self.with.iter().chain(self.returning.iter()).map(|(_, matcher)| matcher);
        named.chain(self.any_argument.iter().map(|any| &any.value)).flat_map(Matcher::sources)
    }

    /// Every matcher in it, with the name that it stands under.
    pub fn matchers(&self) -> impl Iterator<Item = (Spanned<String>, &Matcher)> {
        let named =
            self.with.iter().chain(self.returning.iter()).map(|(path, matcher)| (path.clone(), matcher));
        named.chain(
            self.any_argument.iter().map(|any| {
                (Spanned { value: "any_argument".to_owned(), span: any.span.clone() }, &any.value)
            }),
        )
    }
}

impl Fill for CallPattern {
    fn fill(&mut self, context: &Context) -> Result<(), ContextError> {
        self.with.fill(context)?;
        self.returning.fill(context)?;
        self.any_argument.iter_mut().try_for_each(|matcher| matcher.value.fill(context))
    }
}
