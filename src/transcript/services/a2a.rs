//! Agent2Agent, versions 1.0 and 0.3: a task, a message, or the updates of a task.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::output::{ServiceOutput, shown, shown_result};
use super::pieces::Pieces;
use crate::transcript::api::block;
use crate::transcript::entries::{LogEntry, NOTHING_CAPTURED};
use crate::transcript::fields::Fields;
use crate::transcript::finish::Finish;
use crate::transcript::{Channel, Ending, Outcome};

/// Version 1.0 names the kind of a payload by the key above it.
const PAYLOAD_KEYS: [&str; 6] =
    ["task", "message", "statusUpdate", "artifactUpdate", "status_update", "artifact_update"];

/// The task, message or update in `event`, with or without JSON-RPC around it.
pub fn payload(event: &Value) -> Option<&Value> {
    let result = event.field("result").unwrap_or(event);
    let is_payload = |it: &&Value| {
        let has_any = |keys: &[&str]| keys.iter().any(|key| it.has(key));
        let is_of_a_task = has_any(&["contextId", "context_id", "taskId", "task_id", "artifacts", "history"]);
        is_of_a_task && (it.at("status").has("state") || it.at("artifact").has_list("parts"))
            || is_message(it)
    };
    PAYLOAD_KEYS.iter().filter_map(|key| result.field(key)).chain([result]).find(is_payload)
}

fn is_message(value: &Value) -> bool {
    let role = value.str_at("role");
    let has_id = value.has("messageId") || value.has("message_id");
    value.has_list("parts")
        && (role.starts_with("ROLE_") || value.str_at("kind") == "message" || role == "agent" && has_id)
}

/// What the tasks and messages of one conversation share.
pub fn context_of(event: &Value) -> Option<&str> {
    let payload = payload(event)?;
    ["contextId", "context_id"].iter().find_map(|key| payload.field(key)?.as_str())
}

/// A task's state in the words of version 0.3, such as `input-required`.
pub fn state_of(payload: &Value) -> String {
    payload["status"].str_at("state").trim_start_matches("TASK_STATE_").to_lowercase().replace('_', "-")
}

pub fn read(events: Vec<Value>) -> ServiceOutput {
    let mut log = Log::default();
    events.into_iter().for_each(|event| log.add(event));
    log.flush();
    if log.is_working {
        log.output.break_off("the log ends while the task is still at work");
    }
    if !log.lists_calls {
        log.output.entries.push(LogEntry::NotCaptured(Channel::Calls));
    }
    log.output
}

#[derive(Default)]
struct Log {
    output: ServiceOutput,
    pieces: Pieces,
    /// A task repeats the messages and artifacts that its updates have brought.
    seen: HashSet<String>,
    /// The replies of this turn. An artifact often repeats the last message.
    replies: HashSet<String>,
    is_working: bool,
    /// The protocol has no calls. Google's ADK adds them as data.
    lists_calls: bool,
}

/// What the text in a list of parts is.
#[derive(Clone, Copy)]
enum Voice<'a> {
    User,
    Agent,
    /// A note on progress, or on a failure.
    Status,
    /// A piece of the artifact with this id.
    Artifact(&'a str),
}

impl Log {
    fn add(&mut self, mut event: Value) {
        if let Some(why) = event.take_error(&["error"]) {
            self.pieces.extend(self.output.report_error(Some(why)));
        }
        // A log may hold the request too.
        if let Some(message) = event["params"].field("message") {
            self.add_message(message.clone(), Voice::Agent);
        }
        match payload(&event).cloned() {
            Some(message) if is_message(&message) => {
                let is_answer = !is_from_user(&message);
                self.add_message(message, Voice::Agent);
                if is_answer && !self.is_working {
                    self.end_turn();
                }
            }
            Some(payload) => self.add_task_or_update(payload),
            None if event == "[DONE]" => {}
            None if event.is_string() => self.output.break_off("an event of the stream is not valid JSON"),
            None => self.pieces.extend(NOTHING_CAPTURED),
        }
    }

    fn add_task_or_update(&mut self, mut payload: Value) {
        let is_adk = payload["metadata"].has("adk_app_name");
        self.lists_calls |= is_adk && (payload.has("history") || !payload.has("artifacts"));
        payload.take_list(&["history"]).into_iter().for_each(|it| self.add_message(it, Voice::Agent));
        let appends = payload["append"] == true;
        payload
            .take_list(&["artifacts", "artifact"])
            .into_iter()
            .for_each(|it| self.add_artifact(it, appends));
        let state = state_of(&payload);
        let Some(mut status) = payload.take_first(&["status"]) else {
            self.is_working = true;
            return;
        };
        let is_answer = ["completed", "input-required"].contains(&state.as_str());
        let why = match status["message"]["parts"][0].str_at("text") {
            "" => format!("the task ended as `{state}`"),
            text => format!("the task ended as `{state}`: {text}"),
        };
        if let Some(message) = status.take_first(&["message"]) {
            self.add_message(message, if is_answer { Voice::Agent } else { Voice::Status });
        }
        self.is_working = ["submitted", "working"].contains(&state.as_str());
        match state.as_str() {
            _ if self.is_working => {}
            _ if is_answer => self.end_turn(),
            "failed" => self.output.fail(Ending::Crashed(why)),
            "rejected" => self.output.fail(Ending::Blocked(why)),
            _ => self.output.fail(Ending::CutShort(why)),
        }
    }

    /// `voice` is for a message that is not the user's.
    fn add_message(&mut self, mut message: Value, voice: Voice<'_>) {
        let id = message.take_name(&["messageId", "message_id"]);
        let parts = message.take_list(&["parts"]);
        let voice = if is_from_user(&message) { Voice::User } else { voice };
        if id.is_none() || self.seen.insert(json!([id, message["role"], parts]).to_string()) {
            parts.into_iter().for_each(|part| self.add_part(part, voice));
        }
    }

    fn add_artifact(&mut self, mut artifact: Value, appends: bool) {
        let id = artifact.take_name(&["artifactId", "artifact_id"]).unwrap_or_default();
        let parts = artifact.take_list(&["parts"]);
        let is_new = self.seen.insert(json!([id, parts]).to_string());
        if !appends {
            self.replies.extend(self.pieces.end_text(&id).map(str::to_owned));
            let text: String = parts.iter().map(|part| part.str_at("text")).collect();
            let is_repeat = self.replies.contains(&text) && parts.iter().all(|part| part.has("text"));
            if is_repeat || !is_new {
                return self.pieces.extend(parts.iter().map(|part| LogEntry::Given(part["text"].clone())));
            }
        }
        parts.into_iter().for_each(|part| self.add_part(part, Voice::Artifact(&id)));
    }

    fn add_part(&mut self, mut part: Value, voice: Voice<'_>) {
        let is_thought = part["metadata"]["adk_thought"] == true;
        if let Some(text) = part.take_text(&["text"]) {
            return if is_thought {
                self.pieces.extend([LogEntry::Given(text.into())])
            } else {
                self.add_text(text, voice)
            };
        }
        let content = part.take_first(&["data", "file", "url", "raw"]);
        match (part["metadata"].str_at("adk_type"), content, voice) {
            ("function_call", Some(call), _) => {
                self.lists_calls = true;
                self.pieces.extend([block::call(call)]);
            }
            ("function_response", Some(result), _) => {
                self.pieces.extend(shown_result(block::tool_result(result, Outcome::Unknown)));
            }
            (_, content, Voice::User) => self.pieces.extend(content.map(LogEntry::Given)),
            ("", content @ Some(_), _) => self.pieces.extend(shown(content)),
            // Such as code that the provider ran.
            (_, content, _) => self.pieces.extend(shown(content).into_iter().chain(NOTHING_CAPTURED)),
        }
    }

    fn add_text(&mut self, text: String, voice: Voice<'_>) {
        match voice {
            Voice::User => {
                self.replies.clear();
                self.pieces.extend([LogEntry::User(text)]);
            }
            Voice::Agent if self.replies.insert(text.clone()) => self.pieces.extend([LogEntry::Reply(text)]),
            Voice::Agent => {}
            Voice::Status => self.pieces.extend([LogEntry::Shown(text)]),
            Voice::Artifact(id) => self.pieces.add_text(id, text),
        }
    }

    fn end_turn(&mut self) {
        self.flush();
        self.output.end_turn(Finish::Complete);
    }

    fn flush(&mut self) {
        self.output.entries.extend(std::mem::take(&mut self.pieces).into_entries());
    }
}

fn is_from_user(message: &Value) -> bool {
    ["user", "ROLE_USER"].contains(&message.str_at("role"))
}
