//! Reads a message in any of the model APIs' dialects. Logs mix them, so no format reads only its own.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::block::{
    Block, {self},
};
use crate::transcript::entries::{LogEntry, NOTHING_CAPTURED};
use crate::transcript::fields::{Fields, flattened_text, into_list, is_blank};
use crate::transcript::finish::Finish;
use crate::transcript::placeholder::is_placeholder;
use crate::transcript::{Channel, Outcome};

const REASONING_KEYS: [&str; 6] =
    ["reasoning_content", "reasoning", "reasoning_details", "reasoning_text", "thinking", "thinking_blocks"];
const FINISH_KEYS: [&str; 5] = ["finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason"];

/// Whether `value` is a message, or an item that stands among messages.
pub fn is_message(value: &Value) -> bool {
    let kind = value.str_at("type");
    !value.str_at("role").is_empty()
        || kind.ends_with("_call")
        || kind.ends_with("_call_output")
        || kind == "reasoning"
}

pub fn entries_of(messages: Vec<Value>) -> Vec<LogEntry> {
    let mut entries = Vec::with_capacity(messages.len());
    messages.into_iter().for_each(|message| read(message, &mut entries));
    entries
}

pub fn read(mut message: Value, entries: &mut Vec<LogEntry>) {
    let Some(mut role) = message.take_name(&["role"]) else {
        if block::is_result(&message) {
            entries.extend(result_parts(&message));
        }
        return match block::read(message) {
            // Nothing says who spoke.
            Block::Text(_) | Block::Other(_) => entries.extend(NOTHING_CAPTURED),
            Block::Entry(entry) => entries.push(entry),
            Block::Given(given) => entries.push(LogEntry::Given(given)),
        };
    };
    role.make_ascii_lowercase();
    match role.as_str() {
        "system" | "developer" => {
            entries.extend(blocks(&mut message).into_iter().map(block::payload).map(LogEntry::Given))
        }
        "user" | "human" => read_user(message, entries),
        "assistant" | "model" | "ai" | "agent" | "bot" | "chatbot" => read_assistant(message, entries),
        "tool" | "function" | "ipython" => read_results(message, entries),
        _ => {
            read_calls(&mut message, entries);
            entries.extend(NOTHING_CAPTURED);
        }
    }
}

/// All that a message holds in order. OpenTelemetry calls it parts, and OpenInference contents.
fn blocks(message: &mut Value) -> Vec<Value> {
    let mut blocks = message.take_list(&["content"]);
    while let Some(more) = message.take_first(&["parts", "contents"]) {
        blocks.extend(into_list(more));
    }
    blocks
}

/// Results travel in user messages too, and are nothing that the user said.
fn read_user(mut message: Value, entries: &mut Vec<LogEntry>) {
    for parts in ["content", "parts", "contents"].into_iter().filter_map(|key| message.field(key)) {
        if !parts.is_string() {
            entries.extend(into_list(parts.clone()).into_iter().map(block::payload).map(LogEntry::Given));
        }
    }
    let (mut texts, before) = (Vec::new(), entries.len());
    for block in blocks(&mut message) {
        match block::read(block) {
            Block::Text(text) => texts.push(text.words),
            Block::Entry(entry) => entries.push(entry),
            Block::Given(_) | Block::Other(_) => {}
        }
    }
    if !texts.is_empty() || entries.len() == before {
        entries.push(LogEntry::User(block::lines(texts)));
    }
}

pub fn read_assistant(mut message: Value, entries: &mut Vec<LogEntry>) {
    let (before, mut citations, mut given) = (entries.len(), Vec::new(), reasoning(&mut message));
    let error = message
        .field("error")
        .filter(|it| !is_blank(it))
        .map(|_| Finish::Broken("an answer is logged with an error".into()));
    let (finish, mut is_joined) = (error.or_else(|| finish_of(&message)), false);
    for block in blocks_of_answer(&mut message) {
        if block::is_result(&block) {
            given.push(block::payload(block.clone()));
        }
        match block::read(block) {
            Block::Text(text) if is_placeholder(&text.words) => entries.extend(NOTHING_CAPTURED),
            Block::Text(text) => {
                citations.extend(text.citations);
                // A citation splits one sentence into several blocks.
                match entries[before..].last_mut() {
                    Some(LogEntry::Reply(reply)) => {
                        if !is_joined {
                            given.push(reply.as_str().into());
                        }
                        is_joined = true;
                        given.push(text.words.as_str().into());
                        reply.push_str(&text.words);
                    }
                    _ if text.words.is_empty() => {}
                    _ => entries.push(LogEntry::Reply(text.words)),
                }
            }
            Block::Entry(entry) => entries.push(entry),
            Block::Other(other) => {
                entries
                    .extend(flattened_text(&other).map(LogEntry::Shown).into_iter().chain(NOTHING_CAPTURED));
            }
            Block::Given(value) => given.push(value),
        }
    }
    let first_listed = entries.len();
    read_calls(&mut message, entries);
    if before < first_listed && first_listed < entries.len() {
        let mut listed = entries.split_off(first_listed);
        drop_repeats(&mut listed, &entries[before..]);
        entries.append(&mut listed);
    }
    // An empty answer still means that the agent answered last.
    if entries.len() == before {
        entries.push(LogEntry::Reply(String::new()));
    }
    citations.extend(message.take_first(&["annotations"]).as_ref().and_then(flattened_text));
    entries.extend(citations.into_iter().map(LogEntry::Shown));
    entries.extend(given.into_iter().map(LogEntry::Given));
    entries.extend(finish.map(LogEntry::Finish));
}

/// Its blocks, and what it says beside them.
fn blocks_of_answer(message: &mut Value) -> Vec<Value> {
    let mut beside = Vec::new();
    while let Some(said) = message.take_first(&["refusal", "text", "message"]) {
        if message.field("content") != Some(&said) {
            beside.push(said);
        }
    }
    if message.has("audio") {
        beside.extend(message["audio"].take_first(&["transcript"]));
    }
    let mut all = blocks(message);
    all.append(&mut beside);
    all
}

fn reasoning(message: &mut Value) -> Vec<Value> {
    let mut found = Vec::new();
    for (key, value) in message.as_object_mut().into_iter().flatten() {
        if REASONING_KEYS.contains(&key.as_str()) {
            found.push(value.take());
        } else if key == "additional_kwargs" || key == "provider_specific_fields" {
            found.extend(reasoning(value));
        }
    }
    found
}

/// The ending that is written on a message, or on the document around it.
pub fn finish_of(holder: &Value) -> Option<Finish> {
    let of = |holder: &Value| {
        let reason = FINISH_KEYS.iter().map(|key| holder.str_at(key)).find(|reason| !reason.is_empty());
        // Chat logs have a `status` too, such as `sent`.
        let status = holder.str_at("status");
        let is_early =
            ["incomplete", "in_progress", "failed", "cancelled", "error", "aborted"].contains(&status);
        if is_early || reason.is_none() && !status.is_empty() && holder.str_at("type") == "message" {
            return Some(Finish::of(status));
        }
        reason.map(Finish::of)
    };
    let nested =
        ["response_metadata", "metadata", "generation_info"].into_iter().filter_map(|key| holder.field(key));
    let all = [holder].into_iter().chain(nested).filter_map(of);
    all.min_by_key(|finish| (finish.ending().is_none(), *finish == Finish::Complete))
}

/// A result in parts is read as one text, which is no copy of any of them.
fn result_parts(result: &Value) -> Option<LogEntry> {
    let is_plain = ["content", "output"].iter().any(|key| result.field(key).is_some_and(Value::is_string));
    (!is_plain || result.has("error")).then(|| LogEntry::Given(block::payload(result.clone())))
}

/// LangChain and OpenInference list a message's calls, and keep them among its blocks too.
fn drop_repeats(listed: &mut Vec<LogEntry>, blocks: &[LogEntry]) {
    let key = |entry: &LogEntry| match entry {
        LogEntry::Call(id, call) => Some(json!([id, call]).to_string()),
        _ => None,
    };
    let mut left = HashMap::<String, usize>::new();
    blocks.iter().filter_map(key).for_each(|key| *left.entry(key).or_default() += 1);
    if !left.is_empty() {
        listed.retain(|entry| match key(entry).and_then(|key| left.get_mut(&key)) {
            Some(count @ 1..) => {
                *count -= 1;
                false
            }
            _ => true,
        });
    }
}

/// Reads `tool_calls`, and any other key that sounds as if it held calls.
fn read_calls(message: &mut Value, entries: &mut Vec<LogEntry>) {
    let (before, from_provider) = (entries.len(), message.take_first(&["additional_kwargs"]));
    let Value::Object(fields) = message else { return };
    for (key, value) in fields {
        let is_structure = value.is_array() || value.is_object();
        if is_blank(value) || !is_structure && key != "tool_calls" && key != "function_call" {
            continue;
        }
        match key.as_str() {
            "tools" | "functions" => {}
            key if key == "tool_calls" || block::sounds_like_call(key) => {
                entries.extend(into_list(value.take()).into_iter().map(block::call));
            }
            _ if value.has("tool_calls") => entries.push(LogEntry::NotCaptured(Channel::Calls)),
            _ => {}
        }
    }
    // LangChain repeats the provider's calls there.
    if entries.len() == before
        && let Some(mut from_provider) = from_provider
    {
        read_calls(&mut from_provider, entries);
    }
}

fn read_results(mut message: Value, entries: &mut Vec<LogEntry>) {
    entries.extend(result_parts(&message));
    let parts = message.items("parts").iter().chain(message.items("content"));
    if parts.into_iter().any(block::is_result) {
        let answers = blocks(&mut message).into_iter().filter(block::is_result);
        entries.extend(answers.map(|part| LogEntry::Result(block::tool_result(part, Outcome::Unknown))));
    } else {
        // The message's own id is not its call's.
        message.take_first(&["id"]);
        entries.push(LogEntry::Result(block::tool_result(message, Outcome::Unknown)));
    }
}
