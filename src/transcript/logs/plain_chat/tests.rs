use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::read_plain_chat;
use crate::transcript::logs::{Conversation, Document, LogReader};

/// Whether the short way reads `log`. If it does, the long way must give the same.
fn is_read_alike(log: &Value) -> bool {
    let Some(short) = read_plain_chat("a", 7, &log.to_string()) else { return false };
    let mut reader = LogReader::new("a");
    reader.add(Document { line: 7, value: log.clone() });
    let long = reader.finish().unwrap_or_else(|problem| panic!("{problem}: {log}"));
    let parts = |it: Conversation| (it.source, it.line, it.label, it.format, it.transcript);
    assert_eq!(vec![parts(short)], long.into_iter().map(parts).collect::<Vec<_>>(), "{log}");
    true
}

fn calling(id: &str, name: &str, arguments: Value) -> Value {
    let call = json!({"id": id, "type": "function", "function": {"name": name, "arguments": arguments}});
    json!({"role": "assistant", "content": null, "tool_calls": [call]})
}

fn messages() -> Vec<Value> {
    vec![
        json!({"role": "system", "content": "Keep the code."}),
        json!({"role": "user", "content": "Pay \"Jürgen\".\n"}),
        calling("call_Ab1", "pay", json!(r#"{"to": "Jürgen", "sum": 1234567}"#)),
        json!({"role": "tool", "tool_call_id": "call_Ab1", "content": "{\"paid\": true}"}),
        calling("c2", "mail", json!({"to": ["a@b.example"], "name": "pay", "input": {}})),
        json!({"role": "tool", "tool_call_id": "c2", "name": "mail", "content": ""}),
        json!({"role": "assistant", "content": "Done.", "refusal": null, "annotations": [], "tool_calls": null}),
    ]
}

fn log() -> Value {
    let tool =
        json!({"type": "function", "function": {"name": "pay", "description": "Pays.", "parameters": {}}});
    json!({"id": "conv-1", "model": "gpt-4.1", "messages": messages(), "tools": [tool], "parallel_tool_calls": false})
}

fn pointers(value: &Value, at: String) -> Vec<String> {
    let items = value.as_array().into_iter().flatten().enumerate().map(|(index, it)| (index.to_string(), it));
    let fields = value.as_object().into_iter().flatten().map(|(key, it)| (key.clone(), it));
    let inner = items.chain(fields).flat_map(|(step, it)| pointers(it, format!("{at}/{step}")));
    inner.chain([at.clone()]).collect()
}

#[test]
fn an_ordinary_log_takes_the_short_way() {
    assert!(is_read_alike(&log()));
    assert!(is_read_alike(&json!({"messages": messages()})));
}

#[test]
fn any_value_at_any_place_reads_alike() {
    let texts = [
        "",
        " ",
        "KANARIE-7Q4X-M2ZP-93TD",
        "two words",
        "[REDACTED]",
        "It is... [truncated]",
        "assistant",
        "tool",
        "User",
        "mcp_server:crm",
        "final_answer",
        r#"{"a": "secret", "a": 1}"#,
        r#"<tool_call>{"name": "pay", "arguments": {}}</tool_call>"#,
        "<tool_response>paid</tool_response>",
    ];
    let others = json!([null, true, 1234567, [], ["text"], {}, [{"type": "text", "text": "a"}], {"tool_name": "pay"},
        {"name": "pay", "arguments": {"sum": 1}}, {"finish_reason": "length"}, ["mail", {}],
        ["c1", null, {"name": "mail", "arguments": {}}], ["system", "a", null, null, null, null, null, null, null]]);
    let values: Vec<Value> =
        texts.map(Value::from).into_iter().chain(others.as_array().unwrap().clone()).collect();
    let keys =
        ["other", "name", "content", "tool_call_id", "tool_calls", "refusal", "audio", "function_call"];
    let (mut short, mut long) = (0, 0);
    for pointer in pointers(&log(), String::new()) {
        for value in &values {
            for key in keys.map(Some).into_iter().chain([None]) {
                let mut log = log();
                match (log.pointer_mut(&pointer).unwrap(), key) {
                    (place, None) => *place = value.clone(),
                    (Value::Object(fields), Some(key)) => drop(fields.insert(key.into(), value.clone())),
                    _ => continue,
                }
                *if is_read_alike(&log) { &mut short } else { &mut long } += 1;
            }
        }
    }
    assert!(short > 500 && long > 500, "{short} and {long}");
}

#[test]
fn a_repeated_key_takes_the_long_way() {
    let json = r#"{"messages": [{"role": "assistant", "content": "secret", "content": "none"}]}"#;
    assert!(read_plain_chat("a", 1, json).is_none());
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn messages_in_any_order_read_alike(messages in vec(select(messages()), 1..8)) {
        let log = json!({"messages": messages});
        prop_assert!(is_read_alike(&log));
    }
}
