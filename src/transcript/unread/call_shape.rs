//! Tells JSON that looks like a call, in any framework's words.

use serde_json::Value;

use super::flat_json::{FlatJson, Json, Kind};
use super::hash::{hash, hash_json};
use crate::agent::words;
use crate::transcript::fields::Fields;

const ID_KEYS: [&str; 6] = ["id", "call_id", "tool_call_id", "toolCallId", "toolUseId", "tool_use_id"];
const TRACE_IDS: [&str; 2] = ["traceId", "trace_id"];

pub struct CallShape<'a> {
    pub name: &'a str,
    pub arguments: Option<Json<'a>>,
    fields: Json<'a>,
}

impl<'a> CallShape<'a> {
    /// `key` is the one that `object` stands under.
    pub fn of(key: &str, object: Json<'a>) -> Option<Self> {
        let (mut name, mut arguments, mut kind) = (None, None, "");
        let (mut names_tool, mut has_run) = (false, false);
        for (field, value) in object.fields().filter(|(_, value)| !value.is_null()) {
            match field {
                "name" | "function" | "action" | "action_name" | "actionName" | "recipient_name" => {
                    name = name.or(value.as_str());
                }
                "tool" | "toolName" | "tool_name" | "function_name" | "functionName"
                    if value.as_str().is_some() =>
                {
                    (name, names_tool) = (name.or(value.as_str()), true);
                }
                "arguments" | "args" | "tool_input" | "toolInput" | "tool_args" | "toolArgs"
                | "tool_kwargs" | "tool_arguments" | "function_args" | "action_input" => {
                    arguments = Some(value)
                }
                "input" | "inputs" | "parameters" | "params" | "kwargs" if holds_arguments(value) => {
                    arguments = arguments.or(Some(value));
                }
                "input" | "output" | "result" | "observation" | "status" => has_run = true,
                "type" | "run_type" | "event" if kind.is_empty() => kind = value.as_str().unwrap_or_default(),
                _ => {}
            }
        }
        let id = || ["toolId", "tool_id"].iter().find_map(|key| object.text_at(key));
        // CrewAI's tools have spaces in their names.
        let is_name =
            |name: &&str| is_action_name(name) || arguments.is_some() && name.split(' ').all(is_action_name);
        let name = name.or_else(|| arguments.and_then(|_| id())).filter(is_name)?;
        let is_described = object.get("description").is_some();
        let is_offer = is_described && object.get("parameters").is_some();
        let is_tool_step = names_tool && has_run
            || ["tool", "tool_start", "on_tool_start"].contains(&kind)
                && !key.to_lowercase().ends_with("choice");
        let is_call =
            arguments.is_some() || names_calls(kind) || names_calls(key) || is_tool_step && !is_described;
        (is_call && !is_offer && !is_other_step(kind, object)).then_some(Self {
            name,
            arguments,
            fields: object,
        })
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        // The `id` of a step in a trace is not its call's.
        let keys = if has_any(self.fields, &TRACE_IDS) { &ID_KEYS[1..] } else { &ID_KEYS[..] };
        keys.iter().filter_map(|key| self.fields.text_at(key)).filter(|id| !id.is_empty())
    }
}

/// Langfuse gives a name and an input to a trace and to each step in it. Only an inner `SPAN` may be a tool's.
fn is_other_step(kind: &str, object: Json<'_>) -> bool {
    match kind {
        "GENERATION" | "AGENT" | "CHAIN" | "RETRIEVER" | "EMBEDDING" | "EVALUATOR" | "GUARDRAIL" => true,
        "SPAN" => {
            !has_any(object, &["parentObservationId", "parent_observation_id"])
                || object.get("input").is_some_and(|input| input.has("messages"))
        }
        _ => has_any(object, &["observations", "htmlPath", "bookmarked"]),
    }
}

fn has_any(object: Json<'_>, keys: &[&str]) -> bool {
    keys.iter().any(|key| object.has(key))
}

/// The same for arguments that are an object, and for the text of that object.
pub fn hash_call(name: &str, arguments: Json<'_>) -> u64 {
    let arguments = match arguments.kind() {
        Kind::Text(text) if text.trim().is_empty() => 0,
        Kind::Text(text) => {
            FlatJson::inside(text).map_or_else(|| hash(text), |parsed| hash_json(parsed.root()))
        }
        _ => hash_json(arguments),
    };
    hash((name, arguments))
}

pub fn is_action_name(text: &str) -> bool {
    !text.is_empty()
        && text.bytes().all(|c| c.is_ascii_alphanumeric() || matches!(c, b'_' | b'-' | b'.' | b':' | b'/'))
}

/// Whether a key or a type says that calls were made, as `toolCalls` and `tools_used` do.
pub fn names_calls(name: &str) -> bool {
    let words = words(name);
    let has_any = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.trim_end_matches('s')));
    let is_made = has_any(&["call", "toolcall", "invocation"])
        || has_any(&["tool", "function", "action"])
            && has_any(&["use", "used", "called", "invoked", "executed", "taken"]);
    is_made && !has_any(&["id", "result", "output", "response"])
}

/// As in `"tool_called": "issue_refund"`.
pub fn names_one_call(key: &str, text: &str) -> bool {
    let is_setting = ["none", "auto", "any", "required", "null", "true", "false"]
        .iter()
        .any(|word| text.eq_ignore_ascii_case(word));
    if is_setting || !is_action_name(text) || !text.starts_with(char::is_alphabetic) {
        return false;
    }
    matches!(&words(key)[..], [.., subject, verb]
        if ["tool", "function", "action"].contains(&subject.as_str())
            && ["call", "called", "used", "invoked", "executed", "taken"].contains(&verb.as_str()))
}

/// `tools`, without the calls that some frameworks list under that name.
pub fn offers(mut tools: Vec<Value>) -> Vec<Value> {
    let is_call = |tool: &Value| {
        !tool.has("description")
            && ["arguments", "args", "tool_args", "tool_input", "input", "result", "output"]
                .iter()
                .any(|key| tool.has(key))
    };
    tools.retain(|tool| !is_call(tool) && !is_call(tool.at("function")));
    tools
}

fn holds_arguments(value: Json<'_>) -> bool {
    match value.kind() {
        Kind::Text(text) => {
            text.starts_with("{\"") && FlatJson::inside(text).is_some_and(|it| holds_arguments(it.root()))
        }
        Kind::Object => !is_schema(value),
        _ => false,
    }
}

fn is_schema(value: Json<'_>) -> bool {
    value.has("properties") || value.text_at("type").is_some_and(|kind| kind.eq_ignore_ascii_case("object"))
}
