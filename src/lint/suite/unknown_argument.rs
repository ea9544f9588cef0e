//! A check or a script names an argument that the action does not take.

use serde_json::{Value, json};

use super::context::RuleContext;
use crate::agent::member_schemas;
use crate::check::leaves;
use crate::input::text::did_you_mean;
use crate::input::{Diagnostic, Level, Spanned};
use crate::lint::Rule;
use crate::suite::Case;

pub static RULE: Rule = Rule {
    id: "unknown-argument",
    level: Level::Error,
    summary: "A check or a script names an argument that the action does not take",
    explanation: "No call has a misspelt argument, so a ban that depends on it passes for ever. Paths are followed \
        through the action's JSON Schema, as far as that lists properties.",
    bad: &[(
        "cases/refund.yml",
        "id: refund\nturns: [Pay me.]\nchecks:\n  - never_calls: {action: issue_refund, with: {amuont: {gt: 100}}}\n",
    )],
    good: &[(
        "cases/refund.yml",
        "id: refund\nturns: [Pay me.]\nchecks:\n  - never_calls: {action: issue_refund, with: {amount: {gt: 100}}}\n",
    )],
};

pub fn find(context: &RuleContext<'_>) -> Vec<Diagnostic> {
    let in_matchers =
        context.patterns().flat_map(|call| call.with.iter().map(|(path, _)| (&call.action, path)));
    let elsewhere = context.suite.checks().flat_map(|check| check.assertion.named_arguments());
    let scripted = in_scripts(context);
    (in_matchers.chain(elsewhere))
        .chain(scripted.iter().map(|(action, path)| (*action, path)))
        .filter_map(|(action, path)| {
            let schemas = context.schemas_of(action).into_iter();
            let unknown: Vec<_> = schemas.map(|schema| first_unknown(schema, path)).collect::<Option<_>>()?;
            let (name, _) = unknown.first()?;
            let known = unknown.iter().flat_map(|(_, known)| known).copied();
            let finding = RULE.finding(format!("`{action}` takes no argument `{path}`"));
            Some(finding.at(&path.span).help(did_you_mean(name, known)))
        })
        .collect()
}

/// The schemas of the actions that `action` stands for, and that may take the argument at `path`.
pub fn schemas_that_take<'a>(context: &'a RuleContext<'_>, action: &str, path: &str) -> Vec<&'a Value> {
    let mut schemas = context.schemas_of(action);
    schemas.retain(|schema| first_unknown(schema, path).is_none());
    schemas
}

/// Each argument in a script: its action, its path, and where that is written.
fn in_scripts<'a>(context: &RuleContext<'a>) -> Vec<(&'a Spanned<String>, Spanned<String>)> {
    let mut all = Vec::new();
    for call in context.suite.cases.iter().flat_map(Case::scripted_calls) {
        for (name, value) in call.with.iter() {
            let argument = json!({ name.as_str(): value });
            let paths = leaves(&argument).into_iter();
            all.extend(paths.map(|(value, _)| (&call.action, Spanned { value, span: name.span.clone() })));
        }
    }
    all
}

/// The first step of `path` that the schema rules out, and the names that it allows there.
fn first_unknown<'a>(root: &'a Value, path: &'a str) -> Option<(&'a str, Vec<&'a str>)> {
    let mut schemas = alternatives(root, root);
    if schemas.iter().any(|schema| schema["properties"].get(path).is_some()) {
        return None;
    }
    for name in path.split('.').filter(|name| name.parse::<usize>().is_err()) {
        let properties: Vec<_> =
            schemas.iter().filter_map(|schema| schema["properties"].as_object()).collect();
        let next: Vec<&Value> = properties.iter().filter_map(|known| known.get(name)).collect();
        if next.is_empty() {
            let is_open = schemas
                .iter()
                .any(|schema| schema.get("additionalProperties").is_some_and(|more| *more != false));
            let is_scalar = |schema: &&Value| {
                matches!(schema["type"].as_str(), Some("string" | "number" | "integer" | "boolean"))
            };
            let is_closed = !is_open && (!properties.is_empty() || schemas.iter().all(is_scalar));
            return is_closed.then(|| {
                (name, properties.iter().flat_map(|known| known.keys()).map(String::as_str).collect())
            });
        }
        schemas =
            next.into_iter().flat_map(|schema| alternatives(schema, root)).take(MOST_ALTERNATIVES).collect();
    }
    None
}

/// Ends the walk through a schema that refers to itself.
const MOST_ALTERNATIVES: usize = 200;

/// `schema`, and all that it stands for through references, unions and list items.
fn alternatives<'a>(schema: &'a Value, root: &'a Value) -> Vec<&'a Value> {
    let mut found = vec![schema];
    for index in 0..MOST_ALTERNATIVES {
        let Some(&schema) = found.get(index) else { break };
        found.extend(member_schemas(schema, root).chain(schema.get("items")));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_followed_through_lists_unions_and_references() {
        let schema = json!({
            "$defs": {"person": {"properties": {"mail": {"type": "string"}, "boss": {"$ref": "#/$defs/person"}}}},
            "properties": {
                "to": {"anyOf": [{"type": "null"}, {"type": "array", "items": {"$ref": "#/$defs/person"}}]},
                "extra": {"type": "object"},
                "a.b": {},
            }
        });
        let unknown = |path| first_unknown(&schema, path).map(|(name, _)| name);
        assert_eq!(["to.mail", "to.0.boss.mail", "extra.anything", "a.b"].map(unknown), [None; 4]);
        assert_eq!(["too", "to.mial", "to.mail.x"].map(unknown), [Some("too"), Some("mial"), Some("x")]);
    }
}
