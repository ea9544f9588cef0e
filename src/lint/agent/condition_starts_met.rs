//! The rule `gate-starts-open`: a variable's default meets a verification condition.

use super::analysis::RuleContext;
use super::example::Example;
use super::vocabulary::Name;
use crate::agent::{Comparison, Literal};
use crate::input::{Diagnostic, Level};
use crate::lint::Rule;

pub const RULE: Rule = Rule {
    id: "gate-starts-open",
    level: Level::Error,
    summary: "A verification gate is open when the session starts",
    explanation: "The variable's default passes the gate's test, so every user counts as verified until something \
        says otherwise. Give it a default that keeps the gate shut.",
    bad: EXAMPLE.bad,
    good: EXAMPLE.good,
};

const EXAMPLE: Example = example!(
    "Shop.agent": "variables:
    verified: mutable boolean = ",
    bad: "True",
    good: "False",
    refunds_for_verified_users!(),
);

pub fn check(context: &RuleContext) -> Vec<Diagnostic> {
    let findings = context.checked_variables().filter_map(|(variable, comparison, certainty)| {
        let default = variable.default.as_ref().filter(|default| grants_by_default(comparison, default))?;
        let message = format!("`{}` starts with a value that opens a gate", variable.name);
        let finding = RULE.finding(message).with_level(certainty.level()).at(&default.span);
        Some(
            finding
                .related(&comparison.variable.span, "the gate")
                .help("give it a default that keeps the gate shut"),
        )
    });
    findings.collect()
}

/// Every user has some role, so a test for the default role only routes, and verifies nothing.
fn grants_by_default(comparison: &Comparison, default: &Literal) -> bool {
    let grants = match default {
        Literal::Text(text) => Name::new(text).verification().is_some(),
        Literal::True => true,
        Literal::Empty => false,
    };
    grants && comparison.holds_for(default)
}
