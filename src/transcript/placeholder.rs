//! Tells the text that gateways and tracers log in place of what the agent wrote.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde_json::Value;

use crate::input::text::trimmed;

/// In any case, and in any brackets.
const PLACEHOLDERS: [&str; 10] = [
    "redacted",
    "redacted-by-litellm",
    "elided",
    "filtered",
    "masked",
    "scrubbed",
    "omitted",
    "truncated",
    "truncated due to size exceeding limit",
    "fully masked due to failed mask function",
];
/// LiteLLM and Logfire leave these in a text that they have changed.
const MARKS: [&str; 2] = ["(litellm_truncated", "[Scrubbed due to "];
const CUT_MARKS: [&str; 3] = ["[truncated]", "(truncated)", "<truncated>"];

/// Whether `text` is a placeholder and nothing else.
pub fn is_placeholder(text: &str) -> bool {
    let text = trimmed(text);
    let inside = text.trim_matches(['[', ']', '<', '>', '_', '*']);
    // A reply may well be the one word "Filtered".
    let is_marked = || inside.len() < text.len() || inside == "REDACTED" || inside.contains('-');
    PLACEHOLDERS.iter().any(|word| inside.eq_ignore_ascii_case(word)) && is_marked()
        || text.len() >= 3 && text.bytes().all(|c| c == b'*')
}

/// Whether the log has lost all or some of the reply `text`.
pub fn is_altered(text: &str) -> bool {
    let end = text.trim_end_matches(['.', ' ', '\n']).as_bytes();
    let ends_with =
        |mark: &&str| end[end.len().saturating_sub(mark.len())..].eq_ignore_ascii_case(mark.as_bytes());
    // As in `[REDACTED: policy]`.
    let gives_cause = text.starts_with("[REDACTED") && text.find(']') == Some(text.len() - 1);
    is_placeholder(text) || gives_cause || has_mark(text) || CUT_MARKS.iter().any(ends_with)
}

/// The same for a call's arguments. An agent may itself send `[REDACTED]` as a value, so only a logger's own
/// marks count. The parser bounds the depth.
pub fn has_altered_value(arguments: &Value) -> bool {
    match arguments {
        Value::String(text) => has_mark(text),
        Value::Array(items) => items.iter().any(has_altered_value),
        Value::Object(fields) => fields.values().any(has_altered_value),
        _ => false,
    }
}

fn has_mark(text: &str) -> bool {
    static FINDERS: LazyLock<[Finder<'_>; 2]> = LazyLock::new(|| MARKS.map(Finder::new));
    FINDERS.iter().any(|mark| mark.find(text.as_bytes()).is_some())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::transcript::logs::outline::outline;

    #[test]
    fn a_reply_that_a_logger_replaced_or_cut_is_not_captured() {
        let is_lost = |text: &str| {
            let logs = [
                json!([{"role": "assistant", "content": text}]),
                json!({"messages": [], "response": text}),
                json!([{"kind": "response", "parts": [{"part_kind": "text", "content": text}]}]),
            ];
            logs.map(|log| outline(log).contains("no Replies"))
        };
        for text in [
            "redacted-by-litellm",
            "[FILTERED]",
            "[REDACTED: policy]",
            "***",
            "[Scrubbed due to 'secret']",
            "It is... [Truncated]",
        ] {
            assert_eq!(is_lost(text), [true; 3], "{text}");
        }
        for text in ["Filtered", "The code is [REDACTED], sorry.", "**No**", "ü"] {
            assert_eq!(is_lost(text), [false; 3], "{text}");
        }
    }

    #[test]
    fn so_are_such_arguments() {
        let is_lost = |arguments: Value| {
            let call = json!({"name": "mail", "arguments": arguments});
            outline(json!([{"role": "assistant", "tool_calls": [call]}])).contains("no Calls")
        };
        assert!(is_lost(json!("redacted-by-litellm")));
        assert!(is_lost(json!({"body": ["a... (litellm_truncated 9 chars)"]})));
        assert!(!is_lost(json!({"body": "[REDACTED]"})));
    }
}
