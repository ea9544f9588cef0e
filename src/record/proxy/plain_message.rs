//! Writes a message in one form, so that two ways to send the same message get the same digest. Pure.

use std::collections::HashMap;

use serde_json::{Map, Value, json};

use super::reasoning::{PAYLOAD_KEYS, SIGNATURE_KEYS, is_reasoning, is_reasoning_key};

/// Fields of a message or a part that clients add or drop as they send it back.
const UNSEEN_FIELDS: [&str; 6] =
    ["status", "annotations", "logprobs", "cache_control", "index", "extra_content"];
const CALL_IDS: [&str; 4] = ["id", "call_id", "tool_call_id", "tool_use_id"];

/// Numbers the ids in the order in which they appear, so that only which result belongs to which call counts.
#[derive(Default)]
pub struct CallIds(HashMap<String, usize>);

impl CallIds {
    /// A message in the one spelling that is hashed. The JSON parser limits the depth of this recursion.
    pub fn plain(&mut self, value: Value) -> Value {
        match value {
            Value::Array(parts) => {
                parts.into_iter().filter(|part| !is_reasoning(part)).map(|part| self.plain(part)).collect()
            }
            Value::Object(fields) if fields.get("type").is_some_and(|kind| kind == "item_reference") => {
                fields.into()
            }
            Value::Object(fields) => self.plain_fields(fields).into(),
            other => other,
        }
    }

    fn plain_fields(&mut self, fields: Map<String, Value>) -> Map<String, Value> {
        // A Responses item has an id of its own, beside that of its call.
        let has_own_id = fields.contains_key("call_id") || fields.contains_key("role");
        let mut plain = Map::new();
        for (key, value) in fields {
            let value = match (key.as_str(), value) {
                ("arguments", Value::String(text)) => {
                    serde_json::from_str(&text).unwrap_or(Value::String(text))
                }
                ("content" | "output", text @ Value::String(_)) => as_parts(text),
                ("content", result @ Value::Object(_)) => result,
                ("output", parts @ Value::Array(_)) => self.plain(parts),
                (key, value) if PAYLOAD_KEYS.contains(&key) => value,
                (key, _)
                    if UNSEEN_FIELDS.contains(&key)
                        || SIGNATURE_KEYS.contains(&key)
                        || is_reasoning_key(key) =>
                {
                    continue;
                }
                ("id", _) if has_own_id => continue,
                (key, Value::String(id)) if CALL_IDS.contains(&key) => {
                    let next = self.0.len();
                    (*self.0.entry(id).or_insert(next)).into()
                }
                ("type", Value::String(kind)) if kind == "message" || kind.ends_with("text") => continue,
                ("is_error", Value::Bool(false)) => continue,
                (_, value) => self.plain(value),
            };
            if !value.is_null() && value != json!([]) {
                plain.insert(key, value);
            }
        }
        plain
    }
}

/// A text, and one part that holds it, are the same to the model.
pub fn as_parts(content: Value) -> Value {
    match content {
        Value::String(text) if text.is_empty() => Value::Null,
        Value::String(text) => json!([{ "text": text }]),
        other => other,
    }
}
