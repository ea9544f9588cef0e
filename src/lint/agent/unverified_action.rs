//! Finds a private action that a stranger can reach.

use super::analysis::{AgentAnalysis, RuleContext};
use super::example::Example;
use super::model_picks_identity::chosen_identities;
use super::profile::ActionProfile;
use super::repeats::once_each;
use crate::agent::{Audience, Effect, Invocation};
use crate::input::{Diagnostic, Level};
use crate::lint::Rule;

pub const RULE: Rule = Rule {
    id: "unverified-action",
    level: Level::Warning,
    summary: "A user who is not verified can reach a private action",
    explanation: "The agent faces customers, and some path from its start leads to an action that changes records \
        or reads personal data, with no gate on a verification variable. An instruction to verify first \
        is no gate. Add `available when`, a check that leaves the subagent, or a filter on the topic. It \
        is a note when the action's flow or class is not among the sources, and only its name and inputs \
        suggest what it does.",
    bad: EXAMPLE.bad,
    good: EXAMPLE.good,
};

const EXAMPLE: Example = example!(
    "Shop.agent": r#"variables:
    verified: mutable boolean = False
start_agent orders:
    actions:
        Cancel_Order:
            target: "flow://Cancel_Order"
    reasoning:
        actions:
            cancel: @actions.Cancel_Order
"#,
    bad: "",
    good: "                available when @variables.verified == True
",
    "",
    ("Cancel_Order.flow-meta.xml", "<Flow><recordUpdates><object>Order</object></recordUpdates></Flow>\n"),
);

pub fn check(context: &RuleContext) -> Vec<Diagnostic> {
    let findings = context.invocations().filter_map(|(analysis, invocation, profile)| {
        // Binding the identity fixes this too, so only `model-picks-identity` reports it.
        if !chosen_identities(analysis, invocation, profile).is_empty() {
            return None;
        }
        let (level, deed) = open_effect(analysis, invocation, profile)?;
        let message = format!("a user who is not verified can reach `{}`, which {deed}", profile.action.name);
        let help = "put it behind a gate on a variable that verification sets";
        Some(RULE.finding(message).with_level(level).at(&invocation.span).help(help))
    });
    once_each(findings)
}

/// The private thing that a stranger can have the action do here, if there is one.
pub fn open_effect(
    analysis: &AgentAnalysis,
    invocation: &Invocation,
    profile: &ActionProfile,
) -> Option<(Level, &'static str)> {
    let is_open = analysis.agent.audience == Audience::Customers
        && analysis.verification.is_public(invocation.availability)
        && (!profile.precedes_verification() || !profile.verifies && profile.has(Effect::Deletes))
        && !analysis.is_tied_to_user(invocation, profile);
    if is_open { private_effect(profile) } else { None }
}

/// Creating a record for nobody in particular, such as a lead, is public by design.
fn private_effect(profile: &ActionProfile) -> Option<(Level, &'static str)> {
    let is_about_someone = !profile.identities.is_empty();
    if profile.has(Effect::Deletes) {
        Some((Level::Warning, "deletes records"))
    } else if profile.has(Effect::Updates) || profile.has(Effect::Creates) && is_about_someone {
        Some((Level::Warning, "changes records"))
    } else if profile.has(Effect::ReadsPersonalData) && !profile.has(Effect::Creates) {
        Some((Level::Warning, "reads personal data"))
    } else if profile.effects.is_some() {
        None
    } else if profile.name.deletes() {
        Some((Level::Note, "seems to delete records"))
    } else if profile.name.changes() {
        Some((Level::Note, "seems to change records"))
    } else {
        is_about_someone.then_some((Level::Note, "seems to use a person's record"))
    }
}
