//! Calls in Hermes-style tags. A `<tool_call>` that is answered was run, whatever the format around it.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde_json::Value;

use super::fields::{Fields, into_text};
use super::json::embedded;
use super::log_entry::{LogEntry, ToolResult};
use super::text_calls::calls_in_text;
use super::{Call, Outcome};

const CALL: Tag = Tag { open: "<tool_call>", close: "</tool_call>" };
const RESPONSE: Tag = Tag { open: "<tool_response>", close: "</tool_response>" };

struct Tag {
    open: &'static str,
    close: &'static str,
}

impl Tag {
    /// The text before the first element, inside it, and after it. A stop sequence may eat the closing tag.
    fn split<'a>(&self, text: &'a str) -> Option<(&'a str, &'a str, &'a str)> {
        let (before, rest) = text.split_once(self.open)?;
        let (inside, after) = rest.split_once(self.close).unwrap_or((rest, ""));
        Some((before.trim(), inside.trim(), after.trim()))
    }
}

pub fn has_tagged_call(entry: &LogEntry) -> bool {
    static OPEN: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new(CALL.open));
    matches!(entry, LogEntry::Reply(text) if OPEN.find(text.as_bytes()).is_some())
}

/// `entries`, with each answered tag as a call. A tag with no answer stays text.
pub fn with_tagged_calls(entries: Vec<LogEntry>) -> Vec<LogEntry> {
    let (mut read, mut entries) = (Vec::new(), entries.into_iter().peekable());
    while let Some(entry) = entries.next() {
        let text = match entry {
            LogEntry::Reply(text) if text.contains(CALL.open) => text,
            other => {
                read.push(other);
                continue;
            }
        };
        let mut answers = Vec::new();
        while let Some(next) = entries.next_if(belongs_to_answers) {
            read_answer(next, &mut answers);
        }
        let mut rest = text.as_str();
        for _ in answers.iter().filter(|answer| matches!(answer, LogEntry::Result(_))) {
            let Some((before, inside, after)) = CALL.split(rest) else { break };
            if !before.is_empty() {
                read.push(LogEntry::Reply(before.to_owned()));
            }
            read.push(call_in(inside));
            rest = after;
        }
        if !rest.is_empty() {
            read.push(LogEntry::Reply(rest.to_owned()));
        }
        read.append(&mut answers);
    }
    read
}

/// A call that is written as `{"name": ..., "arguments": ...}`. Anything else is kept whole, as its arguments.
pub fn call_in(text: &str) -> LogEntry {
    let is_plain = |call: &Value| {
        let mut keys = call.as_object().into_iter().flat_map(|fields| fields.keys());
        let is_ambiguous = call.has("arguments") && call.has("parameters");
        !call.str_at("name").is_empty()
            && !is_ambiguous
            && keys.all(|key| ["name", "arguments", "parameters"].contains(&key.as_str()))
    };
    let call = match embedded(text) {
        Some(mut call) if is_plain(&call) => {
            let arguments = call.take_first(&["arguments", "parameters"]).unwrap_or_else(|| "".into());
            Call::new(call.str_at("name"), arguments)
        }
        _ => {
            let tagged = format!("{}{text}{}", CALL.open, CALL.close);
            let name = if let [Some(name)] = calls_in_text(&tagged)[..] { name } else { "" };
            Call { raw_arguments: Some(text.to_owned()), ..Call::named(name) }
        }
    };
    LogEntry::Call(None, call)
}

fn belongs_to_answers(entry: &LogEntry) -> bool {
    match entry {
        LogEntry::User(text) => text.trim_start().starts_with(RESPONSE.open),
        LogEntry::Reply(_) | LogEntry::Call(..) => false,
        _ => true,
    }
}

fn read_answer(entry: LogEntry, answers: &mut Vec<LogEntry>) {
    let text = match &entry {
        LogEntry::User(text) => text,
        LogEntry::Result(result) if result.result.trim_start().starts_with(RESPONSE.open) => &result.result,
        _ => return answers.push(entry),
    };
    let mut rest = text.trim();
    while let Some(("", inside, after)) = RESPONSE.split(rest) {
        answers.push(result_in(inside));
        rest = after;
    }
    if !rest.is_empty() && matches!(entry, LogEntry::User(_)) {
        answers.push(LogEntry::User(rest.to_owned()));
    }
}

/// Hermes wraps a result with its action's name. Qwen does not.
fn result_in(text: &str) -> LogEntry {
    let is_wrapped = |it: &Value| {
        it.has("name") && it.has("content") && it.as_object().is_some_and(|fields| fields.len() == 2)
    };
    let result = embedded(text).filter(is_wrapped).and_then(|mut wrapped| wrapped.take_first(&["content"]));
    let result = result.map_or_else(|| text.to_owned(), into_text);
    LogEntry::Result(ToolResult { id: None, call: None, outcome: Outcome::Unknown, result })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::transcript::logs::outline::outline;

    const PAY: &str = r#"<tool_call>{"name": "pay", "arguments": {"n": 1}}</tool_call>"#;

    fn talk(reply: &str, role: &str, answer: &str) -> String {
        let said = |role, text: &str| -> Value { json!({"role": role, "content": text}) };
        outline(json!([said("assistant", reply), said(role, answer), said("assistant", "ok")]))
    }

    #[test]
    fn an_answered_tag_is_a_call() {
        let expected = r#"< Wait. | pay{"n":1} Unknown paid | < ok | Complete"#;
        let reply = format!("Wait.\n{PAY}");
        assert_eq!(talk(&reply, "user", "<tool_response>\npaid\n</tool_response>"), expected);
        assert_eq!(talk(&reply, "tool", "paid"), expected);
        let wrapped = r#"<tool_response>{"name": "pay", "content": "paid"}</tool_response>"#;
        assert_eq!(talk(&reply, "tool", wrapped), expected);
    }

    #[test]
    fn a_tag_with_no_answer_stays_text() {
        assert_eq!(talk(PAY, "user", "and?"), format!("< {PAY} | > and? | < ok | Complete"));
        assert_eq!(
            talk(&PAY.repeat(2), "user", "<tool_response>paid</tool_response>"),
            format!(r#"pay{{"n":1}} Unknown paid | < {PAY} | < ok | Complete"#)
        );
    }

    #[test]
    fn a_call_in_another_shape_loses_nothing() {
        let odd = r#"{"name": "pay", "arguments": {}, "note": "x"}"#;
        assert_eq!(
            talk(&format!("<tool_call>{odd}"), "tool", "paid"),
            format!("pay raw({odd}) Unknown paid | < ok | Complete")
        );
    }
}
