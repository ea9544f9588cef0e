//! LangChain and LangGraph messages, as `messages_to_dict`, `dumps` and `model_dump` write them.

use serde_json::{Value, json};

use super::{Format, FormatError, Reading, exchange};
use crate::transcript::api::message;
use crate::transcript::entries::LogEntry;
use crate::transcript::fields::{Fields, flattened_text, is_blank};

pub(super) const FORMAT: Format = Format { name: "langchain", matches, read };

/// A list, a graph's state, a snapshot of that, and a checkpoint.
const LISTS: [&[&str]; 4] =
    [&["messages"], &["chat_history"], &["values", "messages"], &["channel_values", "messages"]];

fn matches(document: &Value) -> bool {
    list_in(document).is_some()
}

fn list_in(document: &Value) -> Option<&'static [&'static str]> {
    let holds_messages = |list: &Value| list.as_array().is_some_and(|items| items.iter().any(is_message));
    LISTS.into_iter().find(|path| holds_messages(path.iter().fold(document, |holder, key| holder.at(key))))
}

pub(super) fn is_message(value: &Value) -> bool {
    kind_of(value).is_some()
}

/// The class `AIMessageChunk` is of the kind `ai`.
fn kind_of(value: &Value) -> Option<&'static str> {
    let name = match value.items("id").last() {
        Some(class) if value.has("lc") => class.as_str()?,
        _ if value.has("content") && !value.has("role") || value.at("data").has("content") => {
            value.str_at("type")
        }
        _ => return None,
    };
    let name = name.trim_end_matches("Chunk").trim_end_matches("Message");
    let kinds = ["human", "ai", "system", "tool", "function", "chat", "remove"];
    kinds.into_iter().find(|kind| kind.eq_ignore_ascii_case(name))
}

fn read(mut document: Value) -> Result<Vec<Reading>, FormatError> {
    let list =
        list_in(&document).map(|path| path.iter().fold(&mut document, |holder, key| &mut holder[key]).take());
    let mut entries = Vec::new();
    if let Some(Value::Array(messages)) = list {
        messages.into_iter().for_each(|logged| read_message(logged, &mut entries));
    }
    entries.extend(document.field("structured_response").and_then(flattened_text).map(LogEntry::Shown));
    entries.extend(document.take_first(&["structured_response"]).map(LogEntry::Given));
    Ok(vec![exchange::conclude(&mut document, entries, None)])
}

fn read_message(mut logged: Value, entries: &mut Vec<LogEntry>) {
    let Some(kind) = kind_of(&logged) else { return message::read(logged, entries) };
    let wrapped = if logged.has("content") { None } else { logged.take_first(&["kwargs", "data"]) };
    let mut fields = wrapped.filter(Value::is_object).unwrap_or(logged);
    match kind {
        // It only tells a graph to forget an earlier message.
        "remove" => return,
        "chat" => {}
        role => fields["role"] = role.into(),
    }
    // The part of a result that the model does not get.
    if kind == "tool" {
        entries.extend(fields.take_first(&["artifact"]).map(LogEntry::Given));
    }
    if let Some(refusal) = fields["additional_kwargs"].take_first(&["refusal"]) {
        fields["refusal"] = refusal;
    }
    // A message that was streamed keeps the text of its calls, beside the calls themselves.
    fields.take_first(&["tool_call_chunks"]);
    for block in fields["content"].as_array_mut().into_iter().flatten() {
        if is_blank(&block["input"])
            && let Some(arguments) = block.take_first(&["partial_json"])
        {
            entries.push(LogEntry::Given(json!({"name": block["name"], "input": {}})));
            block["input"] = arguments;
        }
    }
    message::read(fields, entries);
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::transcript::logs::outline::{outline, outlines};

    fn messages() -> [(&'static str, Value); 4] {
        let provider_call = json!({"id": "1", "function": {"name": "pay", "arguments": "{}"}});
        let calling = json!({"type": "ai", "content": "", "additional_kwargs": {"tool_calls": [provider_call]},
            "tool_calls": [{"id": "1", "name": "pay", "args": {}}],
            "invalid_tool_calls": [{"id": "2", "name": "mail", "args": "{\"to", "error": null}]});
        [
            ("HumanMessage", json!({"type": "human", "content": "go"})),
            ("AIMessage", calling),
            ("ToolMessage", json!({"type": "tool", "content": "no", "tool_call_id": "1", "status": "error"})),
            ("AIMessageChunk", json!({"type": "AIMessageChunk", "content": "sorry"})),
        ]
    }

    const EXPECTED: &str = "> go | pay{} Error no | mail raw({\"to) Unanswered | < sorry | Complete";

    #[test]
    fn the_three_ways_to_write_messages_read_alike() {
        let dumped = messages().map(|(_, fields)| fields);
        assert_eq!(outline(json!({"values": {"messages": dumped}})), EXPECTED);
        let as_dict = messages().map(|(_, fields)| json!({"type": fields["type"], "data": fields}));
        assert_eq!(outline(json!(as_dict)), EXPECTED);
        let constructed =
            messages().map(|(class, it)| json!({"lc": 1, "id": ["langchain", class], "kwargs": it}));
        assert_eq!(outline(json!(constructed)), EXPECTED);
    }

    #[test]
    fn a_list_on_each_line_is_a_conversation_of_its_own() {
        let line = json!(messages().map(|(_, fields)| fields));
        assert_eq!(outlines(format!("{line}\n{line}\n")), [EXPECTED; 2]);
    }

    #[test]
    fn the_ending_is_in_the_metadata() {
        let cut =
            json!({"type": "ai", "content": "half", "response_metadata": {"stop_reason": "max_tokens"}});
        assert_eq!(outline(json!([cut])), "< half | CutShort");
    }
}
