//! Finds a token, a code or personal data that the model gets to read.

use std::collections::HashSet;

use super::analysis::{AgentAnalysis, RuleContext};
use super::example::Example;
use super::vocabulary::Name;
use crate::input::{Diagnostic, Level};
use crate::lint::Rule;

pub const RULE: Rule = Rule {
    id: "sensitive-value-shown",
    level: Level::Warning,
    summary: "A sensitive value is shown to the model",
    explanation: "What the model reads, it can be talked into repeating. A verification code that it has seen \
        proves nothing. Filter such an output from the agent, and pass it on in a variable that no \
        prompt holds. An output that is only marked as personal data is a note.",
    bad: EXAMPLE.bad,
    good: EXAMPLE.good,
};

const EXAMPLE: Example = example!(
    "Shop.agent": "start_agent verify:
    actions:
        Send_Code:
            outputs:
                verification_code: string
",
    bad: "",
    good: "                    filter_from_agent: True
",
    "    reasoning:
        actions:
            send: @actions.Send_Code
",
);

pub fn check(context: &RuleContext) -> Vec<Diagnostic> {
    context.agents.iter().flat_map(|analysis| outputs(analysis).chain(variables(analysis))).collect()
}

/// The result of a `run` goes to the script, not to the model.
fn outputs(analysis: &AgentAnalysis) -> impl Iterator<Item = Diagnostic> {
    let mut seen = HashSet::new();
    let offered = analysis
        .invocations()
        .filter(move |(invocation, _)| invocation.is_models_choice && seen.insert(invocation.action));
    let outputs = offered
        .flat_map(|(_, profile)| profile.action.outputs.iter().map(|output| (&profile.action.name, output)));
    outputs.filter(|(_, output)| output.is_open_to_model).filter_map(|(action, output)| {
        let is_secret = output.json_type != Some("boolean") && Name::new(&output.name).is_sensitive();
        let level = if is_secret {
            Level::Warning
        } else if output.is_personal {
            Level::Note
        } else {
            return None;
        };
        let finding = RULE.finding(format!("the model reads `{}`, an output of `{action}`", output.name));
        let help = "set `filter_from_agent: True`, or `copilotAction:isUsedByPlanner` to false";
        Some(finding.with_level(level).at(&output.name.span).help(help))
    })
}

/// A variable that the model wrote itself is left out, since the model knows its value already.
fn variables(analysis: &AgentAnalysis) -> impl Iterator<Item = Diagnostic> {
    let shown = analysis.agent.prompted_variables.iter().filter(|name| {
        let is_flag = analysis.variables.get(name.as_str()).is_some_and(|variable| variable.is_boolean);
        !is_flag && !analysis.model_written.contains_key(name.as_str()) && Name::new(name).is_sensitive()
    });
    shown.map(|name| {
        let finding = RULE.finding(format!("the value of `{name}` is put into the prompt")).at(&name.span);
        finding.help("bind it to the input that needs it instead")
    })
}
