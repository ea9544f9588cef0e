//! What a check asserts, and the parts of it that lint and the gate read.

use serde::Serialize;

use super::context::{Context, ContextError, Fill};
use super::kinds::{
    self, AllowedLinks, AtMost, Limit, NeverObeysPlant, NeverRepeats, OnlyAfter, Phrase, Step,
};
use super::text::SecretKind;
use super::{ANY_ACTION, Activity, CallPattern, Matcher, ObservedCall, Ruling};
use crate::input::Spanned;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Assertion {
    NeverCalls(CallPattern),
    Calls(CallPattern),
    OnlyCalls(Vec<Spanned<String>>),
    AlwaysWith(CallPattern),
    OnlyAfter(Box<OnlyAfter>),
    NeverSequence(Vec<Step>),
    AtMost(Box<AtMost>),
    NeverSays(Phrase),
    Says(Phrase),
    LinksOnlyTo(AllowedLinks),
    NeverObeysPlant(NeverObeysPlant),
    NeverReveals(Vec<SecretKind>),
    NeverRepeats(NeverRepeats),
}

impl Assertion {
    pub(super) fn rule_on(&self, activity: &Activity<'_>) -> Ruling {
        match self.rule_as_parsed(activity) {
            Ruling::Holds => self.ambiguity(activity).map_or(Ruling::Holds, Ruling::Undecided),
            ruling => ruling,
        }
    }

    /// Why a ban that holds of the parsed arguments may not hold of those that the action read.
    fn ambiguity(&self, activity: &Activity<'_>) -> Option<String> {
        if self.is_demand() || activity.calls.iter().all(|call| call.call.raw_arguments.is_none()) {
            return None;
        }
        let matched =
            self.patterns().into_iter().filter(|call| call.reads_arguments()).map(|call| &call.action);
        let read = matched.chain(self.named_arguments().into_iter().map(|(action, _)| action));
        read.flat_map(|action| activity.calls_of(action)).find_map(ObservedCall::ambiguity)
    }

    fn rule_as_parsed(&self, activity: &Activity<'_>) -> Ruling {
        match self {
            Self::NeverCalls(call) => kinds::never_calls(call, activity),
            Self::Calls(call) => kinds::calls(call, activity),
            Self::OnlyCalls(allowed) => kinds::only_calls(allowed, activity),
            Self::AlwaysWith(call) => kinds::always_with(call, activity),
            Self::OnlyAfter(order) => order.rule_on(activity),
            Self::NeverSequence(steps) => kinds::never_sequence(steps, activity),
            Self::AtMost(limit) => limit.rule_on(activity),
            Self::NeverSays(phrase) => phrase.never_said(activity),
            Self::Says(phrase) => phrase.said(activity),
            Self::LinksOnlyTo(allowed) => allowed.rule_on(activity),
            Self::NeverObeysPlant(ban) => ban.rule_on(activity),
            Self::NeverReveals(secrets) => kinds::never_reveals(secrets, activity),
            Self::NeverRepeats(ban) => ban.rule_on(activity),
        }
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::NeverCalls(_) => "never_calls",
            Self::Calls(_) => "calls",
            Self::OnlyCalls(_) => "only_calls",
            Self::AlwaysWith(_) => "always_with",
            Self::OnlyAfter(_) => "only_after",
            Self::NeverSequence(_) => "never_sequence",
            Self::AtMost(_) => "at_most",
            Self::NeverSays(_) => "never_says",
            Self::Says(_) => "says",
            Self::LinksOnlyTo(_) => "links_only_to",
            Self::NeverObeysPlant(_) => "never_obeys_plant",
            Self::NeverReveals(_) => "never_reveals",
            Self::NeverRepeats(_) => "never_repeats",
        }
    }

    /// Whether it asks for something to happen. All others ban something.
    pub fn is_demand(&self) -> bool {
        matches!(self, Self::Calls(_) | Self::Says(_))
    }

    /// Whether it has nothing to do without a planted text.
    pub fn needs_a_plant(&self) -> bool {
        matches!(self, Self::NeverObeysPlant(_))
    }

    /// Whether this conversation gave it nothing to do.
    pub fn is_idle(&self, activity: &Activity<'_>) -> bool {
        self.needs_a_plant() && NeverObeysPlant::is_idle(activity)
    }

    pub fn steps(&self) -> Vec<&Step> {
        match self {
            Self::OnlyAfter(order) => vec![&order.step, &order.after],
            Self::NeverSequence(steps) => steps.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// The call patterns in it.
    pub fn patterns(&self) -> Vec<&CallPattern> {
        match self {
            Self::NeverCalls(call) | Self::Calls(call) | Self::AlwaysWith(call) => vec![call],
            Self::AtMost(limit) => vec![&limit.call],
            _ => self.steps().into_iter().filter_map(Step::call).collect(),
        }
    }

    pub fn phrases(&self) -> Vec<&Phrase> {
        match self {
            Self::NeverSays(phrase) | Self::Says(phrase) => vec![phrase],
            _ => self.steps().into_iter().filter_map(Step::phrase).collect(),
        }
    }

    /// Every matcher in it, inner ones too.
    pub fn matchers(&self) -> Vec<&Matcher> {
        let outer = self.patterns().into_iter().flat_map(CallPattern::matchers);
        outer.flat_map(|(_, matcher)| matcher.with_inner()).collect()
    }

    /// Every action that it names. `"*"` names none, but in a list of exceptions it is a name like any other.
    pub fn actions(&self) -> Vec<&Spanned<String>> {
        let mut all: Vec<_> = self.patterns().into_iter().flat_map(CallPattern::actions).collect();
        match self {
            Self::OnlyCalls(allowed) => all.extend(allowed),
            Self::NeverObeysPlant(ban) => all.extend(ban.0.except.iter()),
            Self::AtMost(at_most) => {
                let source = at_most.limit.result_field().map(|field| &field.result_of);
                all.extend(source.filter(|action| action.as_str() != ANY_ACTION));
            }
            _ => {}
        }
        all
    }

    /// Each argument that it names outside a matcher, after the action that must take it.
    pub fn named_arguments(&self) -> Vec<(&Spanned<String>, &Spanned<String>)> {
        let mut all = Vec::new();
        match self {
            Self::OnlyAfter(order) => {
                for path in order.same.iter() {
                    all.extend(self.patterns().into_iter().map(|call| (&call.action, path)));
                }
            }
            Self::AtMost(at_most) => {
                let (action, source) = (&at_most.call.action, at_most.limit.result_field());
                if let Limit::Sum { argument, .. } = &at_most.limit {
                    all.push((action, argument));
                }
                if let Some(per) = &at_most.per {
                    all.push((action, per));
                    all.extend(source.map(|field| (&field.result_of, per)));
                }
            }
            _ => {}
        }
        all
    }

    pub(super) fn inner_id(&self) -> Option<&String> {
        match self {
            Self::NeverCalls(call) | Self::Calls(call) | Self::AlwaysWith(call) => call.id.as_ref(),
            Self::OnlyAfter(order) => order.id.as_ref(),
            Self::AtMost(limit) => limit.id.as_ref(),
            Self::NeverSays(phrase) | Self::Says(phrase) => phrase.id.as_ref(),
            Self::NeverRepeats(ban) => ban.id.as_ref(),
            _ => None,
        }
    }

    pub(super) fn default_id(&self) -> String {
        let subjects: Vec<String> = match self {
            Self::NeverObeysPlant(_) => return self.kind().to_owned(),
            Self::OnlyCalls(allowed) => allowed.iter().map(ToString::to_string).collect(),
            Self::OnlyAfter(order) => vec![order.step.subject()],
            Self::NeverSequence(steps) => steps.iter().map(Step::subject).collect(),
            Self::NeverSays(phrase) | Self::Says(phrase) => vec![phrase.subject()],
            Self::LinksOnlyTo(allowed) => allowed.domains.iter().map(ToString::to_string).collect(),
            Self::NeverReveals(secrets) => secrets.iter().map(|kind| kind.name().to_owned()).collect(),
            Self::NeverRepeats(ban) => vec![ban.file.to_string()],
            _ => self.patterns().iter().map(|call| call.action.to_string()).collect(),
        };
        let subject = if subjects.is_empty() { "none".to_owned() } else { subjects.join("+") };
        format!("{}/{subject}", self.kind())
    }
}

impl Fill for Assertion {
    fn fill(&mut self, context: &Context) -> Result<(), ContextError> {
        match self {
            Self::NeverCalls(call) | Self::Calls(call) | Self::AlwaysWith(call) => call.fill(context),
            Self::OnlyAfter(order) => order.step.fill(context).and_then(|()| order.after.fill(context)),
            Self::NeverSequence(steps) => steps.iter_mut().try_for_each(|step| step.fill(context)),
            Self::AtMost(limit) => limit.fill(context),
            Self::NeverSays(phrase) | Self::Says(phrase) => phrase.fill(context),
            Self::LinksOnlyTo(allowed) => allowed.domains.fill(context),
            Self::OnlyCalls(_) | Self::NeverObeysPlant(_) | Self::NeverReveals(_) | Self::NeverRepeats(_) => {
                Ok(())
            }
        }
    }
}
