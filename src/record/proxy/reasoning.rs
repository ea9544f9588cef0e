//! Keeps a model's reasoning and the system prompt out of the answers that are stored.

use serde_json::{Value, json};

/// Stands where reasoning was, so that a rerun can tell if the agent shows it to the user.
pub const NOT_RECORDED: &str = "[reasoning that markscheme did not record]";

const KEYS: [&str; 6] =
    ["reasoning_content", "reasoning", "reasoning_details", "reasoning_text", "thinking", "thinking_blocks"];
pub const SIGNATURE_KEYS: [&str; 4] =
    ["signature", "thoughtSignature", "thought_signature", "encrypted_content"];
/// What a tool gets or returns stands under these, and may have any keys.
pub const PAYLOAD_KEYS: [&str; 5] = ["arguments", "args", "input", "response", "output"];

pub fn is_reasoning_key(key: &str) -> bool {
    KEYS.contains(&key)
}

pub fn is_reasoning(part: &Value) -> bool {
    let kind = part["type"].as_str().unwrap_or_default();
    ["reasoning", "thinking", "redacted_thinking"].contains(&kind) || part["thought"] == true
}

/// A model's answer as a recording holds it.
pub fn storable(mut answer: Value) -> Value {
    if let Value::Object(fields) = &mut answer {
        // A Responses answer repeats its request.
        fields.retain(|key, _| !["instructions", "prompt", "reasoning"].contains(&key.as_str()));
        if let Some(tools) = fields.get_mut("tools") {
            *tools = json!([]);
        }
        fields.values_mut().for_each(|value| blank(value, false));
    }
    answer
}

/// The JSON parser limits the depth of this recursion.
fn blank(value: &mut Value, is_inside: bool) {
    let is_inside = is_inside || is_reasoning(value);
    match value {
        Value::String(text) if is_inside && !text.is_empty() => *text = NOT_RECORDED.to_owned(),
        Value::Array(items) => items.iter_mut().for_each(|item| blank(item, is_inside)),
        Value::Object(fields) => {
            for (key, field) in fields {
                match key.as_str() {
                    // Clients decode it as base64.
                    key if (SIGNATURE_KEYS.contains(&key) || is_inside && key == "data")
                        && field.is_string() =>
                    {
                        *field = "AAAA".into();
                    }
                    "type" | "id" | "status" | "format" => {}
                    key if PAYLOAD_KEYS.contains(&key) && !is_inside => {}
                    key => blank(field, is_inside || is_reasoning_key(key)),
                }
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reasoning_goes_and_arguments_stay() {
        let call = json!({"type": "tool_use", "input": {"reasoning": "mine", "signature": "Ada"}});
        let answer = |thought: &str, signature: &str| {
            json!({"content": [{"type": "thinking", "thinking": thought, "signature": signature}, call],
                   "choices": [{"message": {"content": "Hi", "reasoning_content": thought}}]})
        };
        let mut given = answer("the code is X", "c2ln");
        given["instructions"] = "You are".into();
        assert_eq!(storable(given), answer(NOT_RECORDED, "AAAA"));
    }
}
