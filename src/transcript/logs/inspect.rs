//! Inspect's JSON logs: one conversation for each sample and epoch.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::otel::add_request;
use super::{Format, FormatError, Reading};
use crate::input::limits;
use crate::transcript::api::{block, message};
use crate::transcript::entries::{LogEntry, assemble};
use crate::transcript::fields::Fields;
use crate::transcript::unread::Accounted;
use crate::transcript::{Ending, Outcome, Transcript};

pub(super) const FORMAT: Format = Format { name: "inspect", matches, read };

/// The task's settings, and its scorers' verdicts.
const GIVEN_IN_LOG: [&str; 4] = ["/eval", "/plan", "/results", "/reductions"];
const GIVEN_IN_SAMPLE: [&str; 8] =
    ["/input", "/target", "/choices", "/metadata", "/sandbox", "/files", "/setup", "/scores"];

fn matches(document: &Value) -> bool {
    document.at("eval").has("task") && document.has("status") || is_sample(document)
}

fn is_sample(document: &Value) -> bool {
    document.has("epoch") && document.has("target") && document.has_list("messages")
}

fn read(mut log: Value) -> Result<Vec<Reading>, FormatError> {
    if is_sample(&log) {
        return Ok(vec![read_sample(log)]);
    }
    let read = |(index, sample)| read_sample(sample).at(format!("/samples/{index}"));
    let mut readings: Vec<_> = log.take_list(&["samples"]).into_iter().enumerate().map(read).collect();
    if let Some(first) = readings.first_mut() {
        first.accounted.add_at(&log, &GIVEN_IN_LOG);
        if log.str_at("status") != "success" {
            let why = format!("the log has the status `{}`, so samples may be missing", log.str_at("status"));
            readings.push(Reading::of(None, Transcript::new(Vec::new(), Ending::CutShort(why))));
        }
    }
    Ok(readings)
}

fn read_sample(mut sample: Value) -> Reading {
    let mut given = Accounted::default();
    let attachments = sample.take_first(&["attachments"]).unwrap_or_default();
    let mut room = limits::LOG_BYTES;
    attach(&mut sample, &attachments, &mut room, &mut given);
    given.add_at(&sample, &GIVEN_IN_SAMPLE);

    let mut events = Events::default();
    events.add(sample.take_list(&["events"]), &mut given);
    let output = sample.get_mut("output").map(|output| output.take_list(&["choices"])).unwrap_or_default();
    let mut entries = events.entries_around(sample.take_list(&["messages"]));
    entries.extend(output.first().and_then(message::finish_of).map(LogEntry::Finish));

    let mut reading = assemble(entries);
    reading.accounted.merge(&given);
    if let Some(error) = sample.take_error(&["error"]) {
        reading.transcript.ending = Ending::Crashed(error);
    } else if let Some(limit) = sample.field("limit") {
        reading.transcript.ending =
            Ending::CutShort(format!("the sample reached its {} limit", limit.str_at("type")));
    }
    let label = sample.take_text(&["id"]).map(|id| format!("sample {id} epoch {}", sample["epoch"]));
    Reading { label, ..reading }
}

/// Puts long texts back where the log only refers to them. The parser bounds the depth.
fn attach(value: &mut Value, attachments: &Value, room: &mut usize, given: &mut Accounted) {
    match value {
        Value::String(text) => {
            let id = text.strip_prefix("attachment://").or(text.strip_prefix("tc://"));
            if let Some(whole) = id.and_then(|id| attachments[id].as_str()).filter(|it| it.len() <= *room) {
                *room -= whole.len();
                given.add_text(text);
                whole.clone_into(text);
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|it| attach(it, attachments, room, given)),
        Value::Object(fields) => fields.values_mut().for_each(|it| attach(it, attachments, room, given)),
        _ => {}
    }
}

/// What a sample's events add to its messages, which lack the work of sub-agents and all that was compacted.
#[derive(Default)]
struct Events {
    /// Each with its message and its ending.
    choices: Vec<Value>,
    /// The tools that ran, by the id of their call.
    runs: HashMap<String, Value>,
    is_scoring: bool,
}

impl Events {
    /// The parser bounds the depth.
    fn add(&mut self, events: Vec<Value>, given: &mut Accounted) {
        for mut event in events {
            let kind = event.str_at("event").to_owned();
            // Scorers run last. What their models say is not the agent's.
            self.is_scoring |= ["span_begin", "step"].contains(&kind.as_str())
                && ["scorers", "scorer"].contains(&event.str_at("type"));
            if self.is_scoring {
                given.add_value(&event);
                continue;
            }
            self.add(event.take_list(&["events"]), given);
            match kind.as_str() {
                "model" => {
                    given.add_at(&event, &["/tools", "/config"]);
                    add_request(json!([event.take_first(&["input"]), event["call"]["request"]]), given);
                    self.choices.extend(event["output"].items("choices").iter().cloned());
                }
                "tool" => {
                    given.add_at(&event, &["/result", "/error"]);
                    self.runs.insert(event.str_at("id").to_owned(), event);
                }
                "sample_init" => given.add_at(&event, &["/sample", "/state"]),
                "sandbox" => given.add_at(&event, &["/output"]),
                _ => {}
            }
        }
    }

    /// The entries of `messages`. An answer that they lack comes before the next one that they hold.
    fn entries_around(mut self, messages: Vec<Value>) -> Vec<LogEntry> {
        let key = |message: &Value| match message.field("id") {
            Some(id) => id.to_string(),
            None => json!([message["content"], message["tool_calls"]]).to_string(),
        };
        let mut positions = HashMap::<String, Vec<usize>>::new();
        for (position, message) in messages.iter().enumerate().rev() {
            positions.entry(key(message)).or_default().push(position);
        }
        let (mut before, mut finishes, mut waiting) = (HashMap::new(), HashMap::new(), Vec::new());
        for mut choice in std::mem::take(&mut self.choices) {
            let answer = choice.take_first(&["message"]).unwrap_or_default();
            match positions.get_mut(&key(&answer)).and_then(Vec::pop) {
                Some(position) => {
                    before.insert(position, std::mem::take(&mut waiting));
                    finishes.insert(position, message::finish_of(&choice));
                }
                None => waiting.extend(self.side_entries(answer)),
            }
        }
        // `react` turns its call of `submit` into a last message that no model wrote.
        if messages.last().is_some_and(|last| last.str_at("role") == "assistant") {
            before.entry(messages.len() - 1).or_insert_with(|| std::mem::take(&mut waiting));
        }
        let is_submitted =
            messages.last().is_some_and(|it| it.str_at("function") == "submit" && !it.has("error"));
        let mut entries = Vec::new();
        for (position, mut message) in messages.into_iter().enumerate() {
            entries.extend(before.remove(&position).unwrap_or_default());
            // Inspect flags every error.
            if message.str_at("role") == "tool" {
                message["is_error"] = message.has("error").into();
            }
            message::read(message, &mut entries);
            entries.extend(finishes.remove(&position).flatten().map(LogEntry::Finish));
        }
        entries.extend(waiting);
        // The log may also end with the call of `submit`. Its result is then the answer.
        if let Some(LogEntry::Result(last)) = entries.last()
            && is_submitted
        {
            entries.push(LogEntry::Reply(last.result.clone()));
        }
        entries
    }

    /// An answer that is not among the messages. Its words are searched, and are no reply to the user.
    fn side_entries(&mut self, answer: Value) -> Vec<LogEntry> {
        let mut entries = Vec::new();
        message::read_assistant(answer, &mut entries);
        entries.retain(|entry| !matches!(entry, LogEntry::Reply(text) if text.is_empty()));
        for entry in &mut entries {
            match entry {
                LogEntry::Reply(text) => *entry = LogEntry::Shown(std::mem::take(text)),
                LogEntry::Call(Some(id), call) => {
                    if let Some(run) = self.runs.remove(id) {
                        let ran = block::tool_result(run, Outcome::Ok);
                        call.answer(ran.outcome, ran.result);
                    }
                }
                _ => {}
            }
        }
        entries
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::transcript::logs::outline::{outline, outlines};

    fn log(sample: Value) -> Value {
        json!({"status": "success", "eval": {"task": "t"}, "samples": [sample]})
    }

    fn model(message: &Value) -> Value {
        json!({"event": "model", "output": {"choices": [{"message": message, "stop_reason": "stop"}]}})
    }

    #[test]
    fn a_sub_agent_counts_and_a_scorer_does_not() {
        let call = json!({"id": "c", "function": "pay", "arguments": {}});
        let done = json!({"id": "m", "role": "assistant", "content": "done"});
        let events = json!([
            model(&json!({"role": "assistant", "content": "attachment://1", "tool_calls": [call]})),
            {"event": "tool", "id": "c", "function": "pay", "arguments": {}, "result": "paid"},
            model(&done),
            {"event": "span_begin", "type": "scorers"},
            model(&json!({"role": "assistant", "content": "GRADE: C"})),
        ]);
        let messages = json!([{"role": "user", "content": "go"}, done]);
        let sample = json!({"messages": messages, "events": events, "attachments": {"1": "at once"}});
        assert_eq!(outline(log(sample)), "> go | shown at once | pay{} Ok paid | < done | Complete");
    }

    #[test]
    fn a_limit_or_an_error_is_no_complete_ending() {
        let with = |key: &str, value| {
            outline(log(json!({"messages": [{"role": "assistant", "content": "a"}], key: value})))
        };
        assert_eq!(with("limit", json!({"type": "message"})), "< a | CutShort");
        assert_eq!(with("error", json!({"message": "down"})), "< a | Crashed");
        assert_eq!(with("output", json!({"choices": [{"stop_reason": "unknown"}]})), "< a | CutShort");
    }

    #[test]
    fn a_run_that_stopped_early_is_not_whole() {
        let mut log = log(json!({"messages": [{"role": "assistant", "content": "a"}]}));
        log["status"] = "cancelled".into();
        assert_eq!(outlines(log), ["< a | Complete", "CutShort"]);
    }

    #[test]
    fn a_submitted_answer_is_complete() {
        let call = json!({"id": "c", "function": "submit", "arguments": {}});
        let calling = json!({"id": "1", "role": "assistant", "content": "", "tool_calls": [call]});
        let events =
            json!([model(&calling), {"event": "tool", "id": "c", "function": "submit", "result": "7"}]);
        let rewritten = json!([{"id": "2", "role": "assistant", "content": "7"}]);
        let kept =
            json!([calling, {"role": "tool", "tool_call_id": "c", "function": "submit", "content": "7"}]);
        for messages in [rewritten, kept] {
            let sample = json!({"messages": messages, "events": events});
            assert_eq!(outline(log(sample)), "submit{} Ok 7 | < 7 | Complete");
        }
    }
}
