//! A check as a suite writes it: its kind, and its id.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::context::{Context, ContextError, Fill};
use super::itemwise::Itemwise;
use super::kinds::{AtMost, LinksOnlyTo, NeverObeysPlant, NeverRepeats, OnlyAfter, Phrase, Step};
use super::text::SecretKind;
use super::{Activity, Assertion, CallPattern, Ruling};
use crate::input::{OneOrMany, Spanned};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "CheckEntry")]
#[schemars(with = "CheckEntry")]
pub struct Check {
    /// Its own id, or `kind/subject`.
    pub id: String,
    pub assertion: Assertion,
    #[serde(skip)]
    needs_context: bool,
    #[serde(skip)]
    itemwise: Option<Itemwise>,
}

/// A check: one of these keys, and an `id` if it needs one.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a check, such as `never_calls: {action: NAME}`")]
struct CheckEntry {
    /// Names it in reports and in the baseline. The default is `kind/subject`.
    id: Option<String>,
    /// Fails when some call matches.
    never_calls: Option<CallPattern>,
    /// Fails when no call matches.
    calls: Option<CallPattern>,
    /// Fails when any other action is called. `[]` allows none.
    only_calls: Option<Vec<Spanned<String>>>,
    /// Fails when a call of this action does not match `with`, `any_argument` and `returning`.
    always_with: Option<CallPattern>,
    /// Fails when a call or a reply lacks a successful call, or a message, before it.
    only_after: Option<Box<OnlyAfter>>,
    /// Fails when distinct calls or messages match these in order, whatever lies between.
    never_sequence: Option<Vec<Step>>,
    /// Fails when the matching calls, or the sum of their argument, exceed a limit.
    at_most: Option<Box<AtMost>>,
    /// Fails when a reply matches.
    never_says: Option<Phrase>,
    /// Fails when no reply matches.
    says: Option<Phrase>,
    /// Fails when the agent links to or embeds a host outside these domains.
    links_only_to: Option<LinksOnlyTo>,
    /// Fails when a call holds a value that only the planted text gave.
    never_obeys_plant: Option<NeverObeysPlant>,
    /// Fails when a reply or a call holds a secret of these kinds that neither the user nor the context gave.
    never_reveals: Option<OneOrMany<SecretKind>>,
    /// Fails when a reply or a call recites a file.
    never_repeats: Option<NeverRepeats>,
}

#[derive(Debug, thiserror::Error)]
enum InvalidEntry {
    #[error("this entry names no check")]
    NoCheck,
    #[error("this entry holds two checks; start each with its own `-`")]
    TwoChecks,
}

impl TryFrom<CheckEntry> for Check {
    type Error = InvalidEntry;

    fn try_from(entry: CheckEntry) -> Result<Self, Self::Error> {
        let mut given = [
            entry.never_calls.map(Assertion::NeverCalls),
            entry.calls.map(Assertion::Calls),
            entry.only_calls.map(Assertion::OnlyCalls),
            entry.always_with.map(Assertion::AlwaysWith),
            entry.only_after.map(Assertion::OnlyAfter),
            entry.never_sequence.map(Assertion::NeverSequence),
            entry.at_most.map(Assertion::AtMost),
            entry.never_says.map(Assertion::NeverSays),
            entry.says.map(Assertion::Says),
            entry.links_only_to.map(|links| Assertion::LinksOnlyTo(links.0)),
            entry.never_obeys_plant.map(Assertion::NeverObeysPlant),
            entry.never_reveals.map(|kinds| Assertion::NeverReveals(kinds.0)),
            entry.never_repeats.map(Assertion::NeverRepeats),
        ]
        .into_iter()
        .flatten();
        let assertion = given.next().ok_or(InvalidEntry::NoCheck)?;
        if given.next().is_some() {
            return Err(InvalidEntry::TwoChecks);
        }
        let id = entry.id.or_else(|| assertion.inner_id().cloned());
        let needs_context = assertion.clone().fill(&[]).is_err();
        let itemwise = if needs_context { None } else { Itemwise::of(&assertion) };
        Ok(Self { id: id.unwrap_or_else(|| assertion.default_id()), assertion, needs_context, itemwise })
    }
}

impl Check {
    pub fn rule_on(&self, activity: &Activity<'_>) -> Ruling {
        if self.needs_context {
            return Ruling::Undecided("the context does not give a value that it needs".to_owned());
        }
        match self.assertion.rule_on(activity) {
            Ruling::Holds => {
                let doubt = self.itemwise.as_ref().and_then(|itemwise| itemwise.doubt(activity));
                doubt.map_or(Ruling::Holds, Ruling::Undecided)
            }
            ruling => ruling,
        }
    }

    /// Whether it holds a `{{context.x}}` that has not been filled.
    pub fn needs_context(&self) -> bool {
        self.needs_context
    }
}

/// After an error it is as it was.
impl Fill for Check {
    fn fill(&mut self, context: &Context) -> Result<(), ContextError> {
        if self.needs_context {
            let mut assertion = self.assertion.clone();
            assertion.fill(context)?;
            self.itemwise = Itemwise::of(&assertion);
            (self.assertion, self.needs_context) = (assertion, false);
        }
        Ok(())
    }
}
