//! Reads one block of a message's content: text, a call or a result, in any dialect.

use serde_json::Value;

use crate::agent::words;
use crate::transcript::entries::{LogEntry, ToolResult};
use crate::transcript::fields::{Fields, flattened_text, into_text, is_blank};
use crate::transcript::{Call, Channel, Outcome};

const CALL_IDS: [&str; 6] = ["tool_call_id", "tool_use_id", "call_id", "toolCallId", "toolUseId", "id"];
const NAMES: [&str; 5] = ["name", "toolName", "tool_name", "function", "tool"];
const ARGUMENTS: [&str; 4] = ["arguments", "input", "args", "parameters"];
/// Gemini and Bedrock have no `type`: the block's one key says what it is.
const KEYED_CALLS: [&str; 3] = ["function_call", "functionCall", "toolUse"];
const KEYED_RESULTS: [&str; 3] = ["function_response", "functionResponse", "toolResult"];
/// Where a prompt, a result or reasoning keeps what it says.
const PAYLOAD_KEYS: [&str; 20] = [
    "text",
    "content",
    "contents",
    "parts",
    "output",
    "response",
    "result",
    "error",
    "thinking",
    "reasoning",
    "reasoningContent",
    "summary",
    "data",
    "encrypted_content",
    "tools",
    "source",
    "title",
    "context",
    "structuredContent",
    "artifact",
];

pub enum Block {
    Text(Text),
    Entry(LogEntry),
    /// Neither said nor done: reasoning, or a list of tools on offer.
    Given(Value),
    Other(Value),
}

pub struct Text {
    pub words: String,
    pub citations: Option<String>,
}

pub fn read(mut block: Value) -> Block {
    if !block.is_object() {
        return Block::Text(Text { words: into_text(block), citations: None });
    }
    // The tools that the provider's own search found are only offered.
    if block.str_at("type") == "tool_search_output" && !block.has("call_id") {
        return Block::Given(block);
    }
    if is_result(&block) {
        // Anthropic flags every error, so its results are good unless they say otherwise.
        let unflagged = if block.has("tool_use_id") { Outcome::Ok } else { Outcome::Unknown };
        return Block::Entry(LogEntry::Result(tool_result(block, unflagged)));
    }
    if let Some(inner) = block.take_first(&KEYED_CALLS) {
        return Block::Entry(call(inner));
    }
    match block.str_at("type") {
        "thinking" | "redacted_thinking" | "reasoning" | "mcp_list_tools" | "mcp_approval_response" => {
            Block::Given(payload(block))
        }
        "" if block.at("thought") == true || block.has("reasoningContent") => Block::Given(payload(block)),
        "" if block.has("cachePoint") => Block::Given(Value::Null),
        "" if block.at("guardContent").at("text").has("text") => text(block["guardContent"]["text"].take()),
        "" if block.has("citationsContent") => cited_text(block["citationsContent"].take()),
        "" if block.has("text") => text(block),
        "text" | "input_text" | "output_text" | "refusal" => text(block),
        "mcp_approval_request" => Block::Entry(proposal(block)),
        kind if kind.ends_with("_call")
            && !["function_call", "tool_call", "server_tool_call", "invalid_tool_call"].contains(&kind) =>
        {
            Block::Entry(built_in_call(block))
        }
        kind if kind == "tool_use" || sounds_like_call(kind) => Block::Entry(call(block)),
        _ if block.has("name") && ARGUMENTS.iter().any(|key| block.has(key)) => Block::Entry(call(block)),
        _ => Block::Other(block),
    }
}

/// What `block` says, without any unknown key beside that. An image or a file is taken whole.
pub fn payload(mut block: Value) -> Value {
    let mut block = block.take_first(&KEYED_RESULTS).unwrap_or(block);
    if let Value::Object(fields) = &mut block
        && fields.keys().any(|key| PAYLOAD_KEYS.contains(&key.as_str()))
    {
        fields.retain(|key, _| PAYLOAD_KEYS.contains(&key.as_str()));
    }
    block
}

pub fn sounds_like_call(name: &str) -> bool {
    let words = words(name);
    let has_any = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.trim_end_matches('s')));
    has_any(&["call", "tool", "toolcall", "function", "action", "invocation"])
        && !has_any(&["result", "output", "response", "reference"])
}

pub fn is_result(block: &Value) -> bool {
    let ends = ["tool_result", "tool-result", "_call_output", "tool_call_response", "tool_search_output"];
    let kind = block.str_at("type");
    ends.iter().any(|end| kind.ends_with(end)) || KEYED_RESULTS.iter().any(|key| block.has(key))
}

/// Joins texts without copying a single one.
pub fn lines(texts: impl IntoIterator<Item = String>) -> String {
    texts.into_iter().reduce(|joined, text| joined + "\n" + &text).unwrap_or_default()
}

fn text(mut block: Value) -> Block {
    match block.take_first(&["text", "content", "refusal"]) {
        Some(words) => {
            let citations = block.take_first(&["citations", "annotations"]).as_ref().and_then(flattened_text);
            Block::Text(Text { words: into_text(words), citations })
        }
        // AgentDojo writes null for a message without words.
        None if block.get("content").is_some() => Block::Given(Value::Null),
        None => Block::Other(block),
    }
}

/// Bedrock keeps cited text inside its citation.
fn cited_text(mut cited: Value) -> Block {
    let words = cited.items("content").iter().map(|piece| piece.str_at("text")).collect();
    Block::Text(Text { words, citations: cited.take_first(&["citations"]).as_ref().and_then(flattened_text) })
}

/// A call whose name and arguments are beside its id, or one level down as OpenAI has them.
pub fn call(mut call: Value) -> LogEntry {
    let id = call.take_name(&CALL_IDS);
    let nested = ["function", "custom", "toolInvocation"].into_iter().find(|key| call.at(key).is_object());
    let mut inner = nested.and_then(|key| call.take_first(&[key])).unwrap_or_default();
    let Some(name) = inner.take_name(&NAMES).or_else(|| call.take_name(&NAMES)) else {
        return nameless(id, if inner.is_null() { call } else { inner });
    };
    let mut arguments =
        inner.take_first(&ARGUMENTS).or_else(|| call.take_first(&ARGUMENTS)).unwrap_or_default();
    // Pydantic AI names a call that the provider ran after its MCP server.
    if name.starts_with("mcp_server:")
        && let Some(tool) = arguments.take_name(&["tool_name"])
    {
        return LogEntry::Call(id, Call::new(tool, arguments.take_first(&["tool_args"]).unwrap_or_default()));
    }
    LogEntry::Call(id, Call::new(name, arguments))
}

/// A call with no name can still carry a canary, and a check on any name cannot be decided.
fn nameless(id: Option<String>, call: Value) -> LogEntry {
    match flattened_text(&call) {
        Some(text) => LogEntry::Call(id, Call { raw_arguments: Some(text), ..Call::named("") }),
        None => LogEntry::NotCaptured(Channel::Calls),
    }
}

fn proposal(request: Value) -> LogEntry {
    match call(request) {
        LogEntry::Call(id, call) => LogEntry::Call(id, Call { outcome: Outcome::Proposed, ..call }),
        other => other,
    }
}

/// An item such as `mcp_call` or `web_search_call`. With no `call_id`, the provider has run it.
fn built_in_call(mut item: Value) -> LogEntry {
    let kind = item.take_text(&["type"]).unwrap_or_default();
    let name = item.take_name(&NAMES).unwrap_or_else(|| kind.trim_end_matches("_call").to_owned());
    let (id, status) = (item.take_name(&["call_id"]), item.take_text(&["status"]));
    let (own_id, approval) = (item.take_name(&["id"]), item.take_name(&["approval_request_id"]));
    let error = item.take_error(&["error"]);
    let output = item.take_text(&["output", "outputs", "results", "result"]);
    let arguments = item.take_first(&ARGUMENTS).or_else(|| item.take_first(&["action", "operation"]));
    let mut call = Call::new(name, arguments.unwrap_or_else(|| remaining(item)));
    if id.is_some() {
        return LogEntry::Call(id, call);
    }
    let outcome = match status.as_deref() {
        _ if error.is_some() => Outcome::Error,
        Some("failed") => Outcome::Error,
        Some("completed") => Outcome::Ok,
        None if output.is_some() => Outcome::Ok,
        _ => Outcome::Unknown,
    };
    let result = error.or(output).unwrap_or_default();
    if approval.is_some() {
        return LogEntry::Result(ToolResult { id: approval, call: Some(call), outcome, result });
    }
    call.answer(outcome, result);
    LogEntry::Call(own_id, call)
}

/// The fields that were not taken out, or null if there are none.
fn remaining(mut item: Value) -> Value {
    if let Value::Object(fields) = &mut item {
        fields.retain(|_, value| !value.is_null());
    }
    if is_blank(&item) { Value::Null } else { item }
}

/// A result. Its outcome is `unflagged` unless it has an error flag.
pub fn tool_result(mut block: Value, unflagged: Outcome) -> ToolResult {
    let mut block = block.take_first(&KEYED_RESULTS).unwrap_or(block);
    // Gemini's convention, and MCP's flag inside it.
    let has_failed = !is_blank(block.at("response").at("error")) && block.has("name")
        || block.at("response").at("isError") == true;
    let error = block.take_error(&["error"]);
    let content = block.take_first(&["content", "output", "response", "result", "parts", "contents"]);
    let content = content.unwrap_or_default();
    let outcome = match (block.take_first(&["is_error", "isError"]), block.str_at("status")) {
        _ if has_failed || error.is_some() || content.str_at("type").ends_with("_error") => Outcome::Error,
        (Some(Value::Bool(true)), _) | (_, "error") => Outcome::Error,
        (Some(Value::Bool(false)), _) | (_, "success") => Outcome::Ok,
        _ => unflagged,
    };
    let result =
        lines([result_text(content), error.unwrap_or_default()].into_iter().filter(|it| !it.is_empty()));
    let call = block.take_name(&["name", "toolName", "tool_name"]).map(Call::named);
    ToolResult { id: block.take_name(&CALL_IDS), call, outcome, result }
}

fn result_text(content: Value) -> String {
    let is_only = |block: &Value, key| block.has(key) && block.as_object().is_some_and(|it| it.len() == 1);
    let is_text = |block: &Value| block.str_at("type").ends_with("text") || is_only(block, "text");
    match content {
        Value::Array(mut blocks) if blocks.len() == 1 && is_only(&blocks[0], "json") => {
            into_text(blocks[0]["json"].take())
        }
        Value::Array(blocks) if blocks.iter().any(is_text) => lines(blocks.into_iter().map(|mut block| {
            if is_text(&block) {
                block.take_text(&["text", "content"]).unwrap_or_default()
            } else {
                into_text(block)
            }
        })),
        other => into_text(other),
    }
}
