//! All that a reader has read: what the agent was given, and what it did.

use std::collections::HashSet;

use foldhash::fast::RandomState;
use serde_json::Value;

use super::bookkeeping::is_odd_key;
use super::call_shape::{CallShape, hash_call};
use super::early_ending::early_ending;
use super::flat_json::{FlatJson, Json, Kind};
use super::hash::hash;
use crate::input::text::trimmed;
use crate::transcript::finish::Finish;
use crate::transcript::log_entry::LogEntry;
use crate::transcript::{Call, Event, Transcript};

/// A shorter word inside a value is a copy only under the same key. It could be a bare canary.
const LONG_WORD: usize = 64;

/// About how much one entry adds.
const FACTS_PER_ENTRY: usize = 3;

/// A copy of a prompt or a result under one of these has probably reached the user.
fn is_answer_key(key: &str) -> bool {
    matches!(
        key,
        "answer"
            | "reply"
            | "final_answer"
            | "finalAnswer"
            | "final_output"
            | "finalOutput"
            | "final_response"
            | "output_text"
            | "outputText"
            | "generated_text"
    )
}

#[derive(Clone, Default)]
pub struct Accounted(HashSet<u64, RandomState>);

#[derive(Hash)]
enum Known<'a> {
    /// By its hash, as is the next.
    Text(u64),
    Said(u64),
    Field(&'a str, &'a str),
    Ending(&'a Finish),
    Action(&'a str),
    /// By the hash of its name and arguments.
    Call(u64),
    CallWithAnId(u64),
    CallId(u64, &'a str),
}

impl Accounted {
    pub fn add_entries<'a>(&mut self, entries: impl IntoIterator<Item = &'a LogEntry>) {
        let entries = entries.into_iter();
        self.0.reserve(entries.size_hint().0 * FACTS_PER_ENTRY);
        for entry in entries {
            match entry {
                LogEntry::User(text) => self.add_text(text),
                LogEntry::Reply(text) | LogEntry::Shown(text) => self.add_said(text),
                LogEntry::Call(id, call) => self.add_call(id.as_deref(), call),
                LogEntry::Result(result) => {
                    self.add_text(&result.result);
                    result.call.iter().for_each(|call| self.add_call(None, call));
                }
                LogEntry::Given(value) => self.add_value(value),
                LogEntry::Finish(finish) => self.add_finish(finish),
                LogEntry::NotCaptured(_) => {}
            }
        }
    }

    pub fn add_transcript(&mut self, transcript: &Transcript) {
        transcript.user_turns().for_each(|text| self.add_text(text));
        for event in transcript.events() {
            match event {
                Event::Reply(text) | Event::Shown(text) => self.add_said(text),
                Event::Call(call) => self.add_call(None, call),
            }
        }
    }

    pub fn add_finish(&mut self, finish: &Finish) {
        self.add(Known::Ending(finish));
    }

    fn add_said(&mut self, text: &str) {
        let text = trimmed(text);
        let hash = hash(text);
        self.add(Known::Said(hash));
        self.add_trimmed(text, hash);
    }

    pub fn add_text(&mut self, text: &str) {
        let text = trimmed(text);
        self.add_trimmed(text, hash(text));
    }

    fn add_trimmed(&mut self, text: &str, hash: u64) {
        if self.add(Known::Text(hash))
            && text.starts_with(['{', '['])
            && let Some(parsed) = FlatJson::inside(text)
        {
            self.add_field("", parsed.root());
        }
    }

    pub fn add_value(&mut self, value: &Value) {
        self.add_field("", FlatJson::of(value).root());
    }

    /// Adds the values at `pointers` in `holder`, each under its own key. A `*` stands for any key or position.
    pub fn add_at(&mut self, holder: &Value, pointers: &[&str]) {
        for pointer in pointers {
            self.add_along("", holder, &pointer.split('/').skip(1).collect::<Vec<_>>());
        }
    }

    fn add_along(&mut self, key: &str, value: &Value, path: &[&str]) {
        match (path, value) {
            ([], _) => self.add_field(key, FlatJson::of(value).root()),
            (["*", rest @ ..], Value::Array(items)) => {
                items.iter().for_each(|it| self.add_along(key, it, rest))
            }
            (["*", rest @ ..], Value::Object(fields)) => {
                fields.iter().for_each(|(key, field)| self.add_along(key, field, rest));
            }
            ([key, rest @ ..], _) => self.add_along(key, &value[key], rest),
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.0.extend(&other.0);
    }

    /// The parser bounds the depth.
    fn add_field(&mut self, key: &str, value: Json<'_>) {
        match value.kind() {
            Kind::Text(text) => {
                let (is_short, text) = (text.len() < LONG_WORD, trimmed(text));
                let is_word = is_short && !text.bytes().any(|c| matches!(c, b' ' | b'\n' | b'{'));
                if is_word && !key.is_empty() || is_answer_key(key) {
                    self.add(Known::Field(key, text));
                }
                if !is_word || key.is_empty() {
                    self.add_trimmed(text, hash(text));
                }
            }
            Kind::Number(number) => drop(self.add(Known::Field(key, &number.to_string()))),
            Kind::List => value.items().for_each(|item| self.add_field(key, item)),
            Kind::Object => {
                if let Some(shape) = CallShape::of(key, value) {
                    self.add_shape(shape.name, shape.arguments, None);
                }
                for (key, field) in value.fields() {
                    if is_odd_key(key) {
                        self.add(Known::Field("", key));
                    }
                    early_ending(value, key, field).iter().for_each(|finish| self.add_finish(finish));
                    self.add_field(key, field);
                }
            }
            Kind::Null | Kind::Bool(_) => {}
        }
    }

    fn add_call(&mut self, id: Option<&str>, call: &Call) {
        let arguments = call.arguments.as_ref().map(FlatJson::of);
        self.add_shape(&call.action, arguments.as_ref().map(FlatJson::root), id);
        arguments.iter().for_each(|arguments| self.add_field("", arguments.root()));
        if let Some(raw) = &call.raw_arguments {
            self.add_call_shape(&call.action, Some(&raw.as_str().into()), id);
            self.add_text(raw);
        }
        call.result.iter().for_each(|result| self.add_text(result));
    }

    /// Accounts for a call as a call. The texts in its arguments are not accounted for by that.
    pub fn add_call_shape(&mut self, name: &str, arguments: Option<&Value>, id: Option<&str>) {
        self.add_shape(name, arguments.map(FlatJson::of).as_ref().map(FlatJson::root), id);
    }

    fn add_shape(&mut self, name: &str, arguments: Option<Json<'_>>, id: Option<&str>) {
        self.add(Known::Action(name));
        let Some(call) = arguments.map(|arguments| hash_call(name, arguments)) else { return };
        self.add(Known::Call(call));
        if let Some(id) = id {
            self.add(Known::CallWithAnId(call));
            self.add(Known::CallId(call, id));
        }
    }

    fn add(&mut self, known: Known<'_>) -> bool {
        self.0.insert(hash(known))
    }

    fn has(&self, known: Known<'_>) -> bool {
        self.0.contains(&hash(known))
    }

    pub(super) fn has_text(&self, text: &str) -> bool {
        self.has(Known::Text(hash(trimmed(text))))
    }

    pub(super) fn has_field(&self, key: &str, text: &str) -> bool {
        let text = trimmed(text);
        let copy = if is_answer_key(key) { Known::Said } else { Known::Text };
        self.has(copy(hash(text))) || self.has(Known::Field(key, text))
    }

    pub(super) fn has_finish(&self, finish: &Finish) -> bool {
        self.has(Known::Ending(finish))
    }

    pub(super) fn has_action(&self, name: &str) -> bool {
        self.has(Known::Action(name))
    }

    /// An equal call under another id is one more call.
    pub(super) fn has_call(&self, shape: &CallShape<'_>) -> bool {
        let Some(arguments) = shape.arguments else { return self.has_action(shape.name) };
        let call = hash_call(shape.name, arguments);
        self.has(Known::Call(call))
            && (shape.ids().next().is_none()
                || !self.has(Known::CallWithAnId(call))
                || shape.ids().any(|id| self.has(Known::CallId(call, id))))
    }
}
