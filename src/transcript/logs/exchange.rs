//! What the logs of the model APIs share: a request, its answer, or both in one document.

use serde_json::Value;

use super::{Reading, bare_answer};
use crate::transcript::api::registry::{codec_for_answer, codec_for_request};
use crate::transcript::api::{ApiError, Codec, message};
use crate::transcript::entries::{LogEntry, NOTHING_CAPTURED, assemble, ending_on};
use crate::transcript::fields::{Fields, flattened_text, is_blank};
use crate::transcript::finish::Finish;
use crate::transcript::json::embedded;
use crate::transcript::unread::offers;
use crate::transcript::{Channel, Ending, Event, Outcome};

/// Lifts the fields of a logged `request` and `response` to the top, where no format confuses them.
pub fn joined(mut log: Value) -> Value {
    // A line of Anthropic's batch results.
    if log.has("custom_id")
        && !log.has("response")
        && let Some(answer) =
            log.get_mut("result").and_then(|result| result.take_first(&["message", "error"]))
    {
        log["response"] = answer;
    }
    for key in ["request", "body", "response"] {
        let Some(mut part) = take_body(&mut log, key) else { continue };
        let part = take_body(&mut part, "body").unwrap_or(part);
        if let (Value::Object(top), Value::Object(fields)) = (&mut log, part) {
            for (name, value) in fields {
                // The log's own id names the conversation, and the next request may name the answer's.
                let is_answers_id = key == "response" && name == "id" && top.contains_key("id");
                let (is_status, name) =
                    (name == "status", if is_answers_id { "response_id".into() } else { name });
                match (top.entry(name).or_insert(Value::Null), value) {
                    (Value::Array(first), Value::Array(second)) => first.extend(second),
                    (slot @ Value::Null, value) => *slot = value,
                    (slot, status @ Value::String(_)) if is_status => *slot = status,
                    _ => {}
                }
            }
        }
    }
    log
}

/// The object at `key`. Text counts if it is the JSON of a request, an answer or an error: other JSON is a reply.
fn take_body(holder: &mut Value, key: &str) -> Option<Value> {
    match holder.field(key)? {
        Value::Object(_) => holder.take_first(&[key]),
        Value::String(text) if text.trim_start().starts_with('{') => {
            let body = embedded(text)?;
            if codec_for_request(&body).or(codec_for_answer(&body)).is_none() && !body["error"].has("message")
            {
                return None;
            }
            holder.take_first(&[key]);
            Some(body)
        }
        _ => None,
    }
}

/// Whether `document`, once [`joined`], tells of one request, and so need not be a whole conversation.
pub fn is_request_line(document: &Value) -> bool {
    let Some(last) = ["messages", "input", "contents"].iter().find_map(|key| document.field(key)) else {
        return false;
    };
    let last = last.as_array().and_then(|messages| messages.last()).unwrap_or(last);
    let is_to_a_model = ["model", "modelId", "contents"].iter().any(|key| document.has(key))
        || codec_for_answer(document).is_some()
        || document.has("stopReason");
    is_to_a_model && !["assistant", "model"].contains(&last.str_at("role"))
}

/// The entries of the request in `document`, and the rest of `document`.
pub fn read_request(codec: &dyn Codec, document: Value) -> (Vec<LogEntry>, Value) {
    let mut request = codec.read_request(document);
    let mut entries = request.take_given();
    entries.reserve(request.messages.len());
    request.messages.into_iter().for_each(|message| message::read(message, &mut entries));
    (entries, Value::Object(request.settings))
}

/// The conversations that `entries` and the answer in `document` tell of. `own_keys` are those of that
/// answer which [`conclude`] would read again.
pub fn read_answer(
    codec: &dyn Codec,
    mut entries: Vec<LogEntry>,
    mut document: Value,
    own_keys: &[&str],
) -> Vec<Reading> {
    let mut body = document.clone();
    body.take_first(&["error"]);
    let answer = codec.read_answer(body);
    entries.extend(answer.given.into_iter().map(LogEntry::Given));
    if answer.choices.is_empty() {
        return vec![conclude(&mut document, entries, None)];
    }
    own_keys.iter().for_each(|key| drop(document.take_first(&[key])));
    // Choices are alternatives, so each is a conversation. The first takes the request's messages.
    let readings = answer.choices.into_iter().map(|choice| {
        let mut entries = std::mem::take(&mut entries);
        entries.extend(choice.entries);
        conclude_with(&mut document, entries, Some(choice.finish))
    });
    readings.collect()
}

/// The conversation that `entries` and the rest of their `document` tell of.
/// `stop` is the reason that a response gives for ending, and is absent for a log of messages.
pub fn conclude(document: &mut Value, entries: Vec<LogEntry>, stop: Option<&str>) -> Reading {
    conclude_with(document, entries, stop.map(Finish::of))
}

fn conclude_with(document: &mut Value, mut entries: Vec<LogEntry>, finish: Option<Finish>) -> Reading {
    // A log that keeps these apart from its messages does not say where they belong.
    if ["tool_calls", "toolCalls"].iter().any(|key| !document.items(key).is_empty()) {
        entries.push(LogEntry::NotCaptured(Channel::Calls));
    }
    for key in ["response", "output", "completion", "content"] {
        match document.take_first(&[key]).filter(|it| !is_blank(it)) {
            Some(Value::String(text)) => bare_answer::add(text, &mut entries),
            Some(other) => entries
                .extend(flattened_text(&other).map(LogEntry::Shown).into_iter().chain(NOTHING_CAPTURED)),
            None => {}
        }
    }
    for key in ["system", "instructions", "system_prompt", "tool_choice"] {
        entries.extend(document.take_first(&[key]).map(LogEntry::Given));
    }
    for key in ["tools", "functions"] {
        entries.extend(offers(document.take_list(&[key])).into_iter().map(LogEntry::Given));
    }
    entries.extend(bare_answer::failed_request(document).map(LogEntry::Finish));
    let is_answer = finish.is_some();
    entries.extend(finish.or_else(|| message::finish_of(document)).map(LogEntry::Finish));
    let error = ApiError::take(document);
    entries.extend(error.iter().flat_map(ApiError::attempts));
    let mut reading = assemble(entries);
    let transcript = &mut reading.transcript;
    let events = transcript.turns.last().map_or(&[][..], |turn| &turn.events);
    let waiting = events.iter().rev().find_map(|event| match event {
        Event::Call(call) if call.outcome == Outcome::Unanswered => Some(ending_on(call)),
        _ => None,
    });
    if let Some(error) = error {
        transcript.ending = error.ending();
    } else if let Some(ending) = waiting
        && is_answer
        && transcript.ending == Ending::Complete
    {
        transcript.ending = ending;
    }
    Reading { label: document.take_name(&["custom_id", "id", "conversation_id", "task_id"]), ..reading }
}
