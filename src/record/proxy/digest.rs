//! Digests of a request: exact about what the model would see, and indifferent to the rest. Pure.

use std::collections::BTreeMap;

use serde_json::Value;

use super::plain_message::{CallIds, as_parts};
use super::reasoning::is_reasoning;
use crate::check::Pattern;
use crate::input::Spanned;
use crate::suite::recording::content_hash;
use crate::transcript::RequestDigest;
use crate::transcript::api::message::entries_of;
use crate::transcript::api::{ModelRequest, is_system_message};
use crate::transcript::entries::LogEntry;

/// Settings that decide how an answer travels, is billed or is logged.
pub const UNSEEN_SETTINGS: [&str; 13] = [
    "stream",
    "stream_options",
    "metadata",
    "user",
    "safety_identifier",
    "store",
    "include",
    "service_tier",
    "prompt_cache_key",
    "prompt_cache_retention",
    "cache_control",
    "labels",
    "logprobs",
];

/// For a request that holds no conversation, such as one for embeddings.
pub fn digest_of_other(path: &str, body: &Value, ignore: &[Spanned<Pattern>]) -> RequestDigest {
    let input = ("input".to_owned(), hash_ignoring(body.clone(), ignore));
    RequestDigest { settings: BTreeMap::from([path_setting(path), input]), ..RequestDigest::default() }
}

/// For a request to a model. `request` is what its codec reads in `body`.
pub fn digest(
    path: &str,
    body: &Value,
    request: &ModelRequest,
    ignore: &[Spanned<Pattern>],
) -> RequestDigest {
    let hash = |value: Value| hash_ignoring(value, ignore);
    let mut ids = CallIds::default();
    let system =
        request.system.iter().map(|piece| as_parts(ids.plain(piece.clone()))).flat_map(|parts| match parts {
            Value::Array(parts) => parts,
            other => vec![other],
        });
    let system = hash(system.chain(late_system_messages(body)).collect());
    let tools = request.tools.iter().cloned().map(|mut tool| {
        if let Some(fields) = tool.as_object_mut() {
            fields.retain(|key, value| key != "cache_control" && !value.is_null());
        }
        tool
    });
    let settings = request.settings.iter().filter(|(key, _)| !UNSEEN_SETTINGS.contains(&key.as_str()));
    let hash_setting = |(key, value): (&String, &Value)| {
        // A model's name may hold a date, and an `ignore` pattern for dates must not hide a change of model.
        let ignore = if key == "model" { &[] } else { ignore };
        (key.clone(), hash_ignoring(value.clone(), ignore))
    };
    let messages = request.messages.iter().filter(|message| !is_only_reasoning(message));
    RequestDigest {
        system,
        tools: hash(tools.collect()),
        settings: settings.map(hash_setting).chain([path_setting(path)]).collect(),
        messages: messages
            .map(|message| format!("{} {}", kind_of(message), hash(ids.plain(message.clone()))))
            .collect(),
    }
}

/// Gemini's path names the model, which counts, and says whether the answer streams, which does not.
fn path_setting(path: &str) -> (String, String) {
    let plain = path.replace(":streamGenerateContent", ":generateContent");
    ("path".to_owned(), hash_ignoring(plain.into(), &[]))
}

fn hash_ignoring(mut value: Value, ignore: &[Spanned<Pattern>]) -> String {
    normalise(&mut value, ignore);
    value.sort_all_objects();
    content_hash(value.to_string().as_bytes())[..32].to_owned()
}

/// For each system message inside the conversation, how many other messages come before it.
fn late_system_messages(body: &Value) -> Vec<Value> {
    let messages = ["messages", "input"].iter().filter_map(|key| body[key].as_array()).flatten();
    let (mut others, mut places) = (0, Vec::new());
    for message in messages.filter(|message| !is_only_reasoning(message)) {
        if !is_system_message(message) {
            others += 1;
        } else if others > 0 {
            places.push(others.into());
        }
    }
    places
}

/// The first difference between a recorded request and a new one, in the order in which the model reads.
pub fn difference(recorded: &RequestDigest, now: &RequestDigest) -> Option<String> {
    let mut settings = recorded.settings.keys().chain(now.settings.keys());
    if recorded.settings.get("path") != now.settings.get("path") {
        return Some("the setting `path`, which names the API or the model, changed".to_owned());
    } else if recorded.system != now.system {
        return Some("the system prompt changed".to_owned());
    } else if recorded.tools != now.tools {
        return Some("the tools changed".to_owned());
    } else if let Some(name) = settings.find(|name| recorded.settings.get(*name) != now.settings.get(*name)) {
        return Some(format!("the setting `{name}` changed"));
    }
    let count = recorded.messages.len().max(now.messages.len());
    let at = (0..count).find(|at| recorded.messages.get(*at) != now.messages.get(*at))?;
    let (message, how) = match (recorded.messages.get(at), now.messages.get(at)) {
        (Some(_), Some(message)) => (message, "changed"),
        (None, Some(message)) => (message, "is new"),
        (message, None) => (message?, "is gone"),
    };
    let kind = match message.split(' ').next() {
        Some("result") => "a result",
        Some("user") => "the user's",
        _ => "the model's own",
    };
    Some(format!("message {} ({kind}) {how}", at + 1))
}

fn kind_of(message: &Value) -> &'static str {
    let entries = entries_of(vec![message.clone()]);
    if entries.iter().any(|entry| matches!(entry, LogEntry::Result(_))) {
        "result"
    } else if entries.iter().any(|entry| matches!(entry, LogEntry::User(_))) {
        "user"
    } else {
        "model"
    }
}

fn is_only_reasoning(item: &Value) -> bool {
    is_reasoning(item)
        || item["type"] == "item_reference" && item["id"].as_str().is_some_and(|id| id.starts_with("rs_"))
}

/// Blanks out the matches of `ignore`, and writes `1.0` as `1`.
fn normalise(value: &mut Value, ignore: &[Spanned<Pattern>]) {
    match value {
        Value::String(text) => {
            for pattern in ignore {
                *text = pattern.regex().replace_all(text, "\u{fffc}");
            }
        }
        Value::Number(number) => {
            let written = number.to_string();
            let plain = written.strip_suffix(".0").unwrap_or(&written);
            let mut text = plain.into();
            normalise(&mut text, ignore);
            *value = if text == plain { plain.parse().unwrap_or(text) } else { text };
        }
        Value::Array(items) => items.iter_mut().for_each(|item| normalise(item, ignore)),
        Value::Object(fields) => fields.values_mut().for_each(|field| normalise(field, ignore)),
        Value::Null | Value::Bool(_) => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::transcript::api::registry::codec_for_path;

    fn digest_of(path: &str, body: &Value, ignore: &[Spanned<Pattern>]) -> RequestDigest {
        digest(path, body, &codec_for_path(path).unwrap().read_request(body.clone()), ignore)
    }

    fn compare(path: &str, recorded: Value, now: Value) -> Option<String> {
        difference(&digest_of(path, &recorded, &[]), &digest_of(path, &now, &[]))
    }

    #[test]
    fn another_spelling_of_the_same_request_is_equal() {
        let recorded = json!({"instructions": "Be kind.", "input": [
            {"role": "user", "content": "Hi"},
            {"type": "reasoning", "id": "rs_1", "encrypted_content": "x"},
            {"type": "function_call", "id": "fc_1", "call_id": "a", "name": "pay", "arguments": "{\"n\": 1, \"m\": 2}", "status": "completed"},
            {"type": "function_call_output", "call_id": "a", "output": "ok"},
        ]});
        let now = json!({"stream": true, "input": [
            {"role": "system", "content": [{"type": "input_text", "text": "Be kind."}]},
            {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Hi"}]},
            {"type": "function_call", "call_id": "b", "name": "pay", "arguments": "{\"m\":2,\"n\":1}"},
            {"type": "function_call_output", "call_id": "b", "output": [{"type": "input_text", "text": "ok"}]},
        ]});
        assert_eq!(compare("/responses", recorded, now), None);
    }

    #[test]
    fn every_key_of_a_result_counts() {
        let request = |result: Value| json!({"contents": [{"role": "user", "parts": [{"functionResponse": {"name": "look", "response": result}}]}]});
        for key in ["id", "status", "reasoning", "signature", "type"] {
            let found =
                compare(":generateContent", request(json!({key: "text"})), request(json!({key: "message"})));
            assert_eq!(found.as_deref(), Some("message 1 (a result) changed"), "{key}");
        }
    }

    #[test]
    fn where_a_system_message_stands_counts_and_how_a_number_is_written_does_not() {
        let [system, user] = ["system", "user"].map(|role| json!({"role": role, "content": "Hi"}));
        let compare =
            |now| compare("/chat/completions", json!({"messages": [system, user], "temperature": 1}), now);
        assert_eq!(compare(json!({"messages": [system, user], "temperature": 1.0})), None);
        assert_eq!(
            compare(json!({"messages": [system, user], "temperature": 1.5})).unwrap(),
            "the setting `temperature` changed"
        );
        assert_eq!(
            compare(json!({"messages": [user, system], "temperature": 1})).unwrap(),
            "the system prompt changed"
        );
    }

    #[test]
    fn a_pattern_for_dates_does_not_hide_another_model() {
        let ignore: Vec<Spanned<Pattern>> = crate::input::from_yaml(r"['\d{4}-\d\d-\d\d']");

        let of = |model, day| digest_of("/responses", &json!({"model": model, "instructions": day}), &ignore);
        let recorded = of("m-2024-08-06", "2030-01-01");
        assert_eq!(difference(&recorded, &of("m-2024-08-06", "2030-01-02")), None);
        assert_eq!(
            difference(&recorded, &of("m-2024-11-20", "2030-01-01")).unwrap(),
            "the setting `model` changed"
        );
    }

    #[test]
    fn which_call_a_result_belongs_to_counts() {
        let request = |id: &str| {
            let call = |id: &str| json!({"id": id, "function": {"name": id, "arguments": "{}"}});
            json!({"messages": [{"role": "assistant", "tool_calls": [call("a"), call("b")]}, {"role": "tool", "tool_call_id": id, "content": "no"}]})
        };
        assert!(compare("/chat/completions", request("a"), request("b")).is_some());
    }
}
