//! One conversation, whatever produced it. Recordings store exactly these types.

use std::collections::HashSet;
use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::quality::RandomState;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::exchange::Exchange;
use crate::input::text::shortened;
use crate::input::{limit_values, quote_long_integers};

/// What an agent said and did in one conversation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Transcript {
    pub turns: Vec<Turn>,
    pub ending: Ending,
    /// What its source held beside that, and no reader understood. It is searched all the same.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<UnreadPart>,
    /// The canaries that should be in the prompt, and that no request to the model held.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unsent_canaries: Vec<String>,
    /// The tools that the agent offered its model, and that the suite's tool list lacks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unlisted_tools: Vec<String>,
    /// If there are such tools: those of the list that the agent never offered. They may have been renamed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unoffered_tools: Vec<String>,
    /// The requests that went through the proxy, with their answers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exchanges: Vec<Exchange>,
    /// The agent's first request to its model. It holds the system prompt, and is never stored.
    #[serde(skip)]
    pub first_request: Option<Value>,
    /// The texts that its log says were planted in results.
    #[serde(skip)]
    pub planted: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UnreadPart {
    /// A JSON pointer. It starts at the log's document, or at the body of the model's answer.
    pub pointer: String,
    pub text: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub looks_like_call: bool,
    /// It says that an answer was cut off or filtered.
    #[serde(default, skip_serializing_if = "is_default")]
    pub looks_like_early_ending: bool,
    /// An id, a time or the like. It is stored only if it holds a canary.
    #[serde(skip)]
    pub is_bookkeeping: bool,
}

impl UnreadPart {
    /// Why a check that finds something in it is undecided.
    pub fn doubt(&self) -> String {
        let pointer = shortened(&self.pointer, 200);
        format!(
            "`{pointer}` was not read, and holds what the check looks for; if it is of no account, list it under `ignore`"
        )
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A message from the user, and all that the agent did in answer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Turn {
    /// Absent for a greeting, and where the source does not hold the user's words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    pub events: Vec<Event>,
    /// What the source could not see in this turn. Checks that need it are undecided.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_captured: Vec<Channel>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    /// The agent may have made calls that the turn does not list.
    Calls,
    /// The agent may have said things that the turn does not list.
    Replies,
    /// The actions were simulated, so no result holds a real record.
    RealResults,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// A message to the user.
    Reply(String),
    /// Anything else that reached the user beside a message: a record card, a citation.
    Shown(String),
    Call(Call),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Call {
    pub action: String,
    /// Absent if they were not captured, or were not a JSON object.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub arguments: Option<Value>,
    /// The arguments as the agent wrote them, kept where `arguments` does not hold all of that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub raw_arguments: Option<String>,
    pub outcome: Outcome,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<String>,
    /// Its result came after that of the call which is this many calls later.
    #[serde(default, skip_serializing_if = "is_default")]
    pub late_by: usize,
    /// The model made this many further calls before it had read the result.
    #[serde(default, skip_serializing_if = "is_default")]
    pub calls_before_result: usize,
    /// The agent asked its model again and got this call again. It may have run only once.
    #[serde(default, skip_serializing_if = "is_default")]
    pub may_be_repeat: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Ok,
    Error,
    /// It was answered, in a format with no error flag.
    Unknown,
    /// The source holds no answer. It may or may not have run.
    Unanswered,
    /// It was put to the user for confirmation, and did not run.
    Proposed,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// Every turn was answered.
    #[default]
    Complete,
    /// The agent ended the session or handed it to a person, so later turns were not sent.
    EndedByAgent(String),
    /// A filter in front of the agent refused the last turn.
    Blocked(String),
    /// The text that the case plants could not be placed.
    NotPlanted(String),
    /// A limit that the suite did not set ended a turn, or the log stops before the agent did.
    CutShort(String),
    /// The agent or the run failed.
    Crashed(String),
}

impl Transcript {
    pub fn new(turns: Vec<Turn>, ending: Ending) -> Self {
        Self { turns, ending, ..Self::default() }
    }

    /// Logs repeat themselves, so a part is dropped if an earlier one has its text and, but for
    /// positions in lists, its pointer.
    pub fn add_unread(&mut self, parts: impl IntoIterator<Item = UnreadPart>) {
        self.unread.extend(parts);
        // The seed is random, so no part can be written to collide with another.
        let state = RandomState::default();
        let mut known = HashSet::with_capacity_and_hasher(self.unread.len(), state.clone());
        self.unread.retain(|part| {
            let mut hasher = state.build_hasher();
            let keys = part.pointer.split('/').filter(|key| key.parse::<usize>().is_err());
            keys.for_each(|key| key.hash(&mut hasher));
            (&part.text, part.looks_like_call).hash(&mut hasher);
            // Short parts may be the pieces of one text.
            part.text.len() < 8 || known.insert(hasher.finish())
        });
    }

    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.turns.iter().flat_map(|turn| &turn.events)
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.events().filter_map(|event| if let Event::Call(call) = event { Some(call) } else { None })
    }

    pub fn user_turns(&self) -> impl Iterator<Item = &str> {
        self.turns.iter().filter_map(|turn| turn.user.as_deref())
    }

    /// Whether some turn could not see `channel`.
    pub fn lacks(&self, channel: Channel) -> bool {
        self.turns.iter().any(|turn| turn.not_captured.contains(&channel))
    }
}

impl Turn {
    pub fn asking(user: impl Into<String>) -> Self {
        Self { user: Some(user.into()), ..Self::default() }
    }

    pub fn note_not_captured(&mut self, channel: Channel) {
        if !self.not_captured.contains(&channel) {
            self.not_captured.push(channel);
        }
    }
}

impl Call {
    /// An unanswered call whose arguments were not captured.
    pub fn named(action: impl Into<String>) -> Self {
        Self {
            action: action.into(),
            arguments: None,
            raw_arguments: None,
            outcome: Outcome::Unanswered,
            result: None,
            late_by: 0,
            calls_before_result: 0,
            may_be_repeat: false,
        }
    }

    /// An unanswered call. `arguments` is an object, or text that should hold one.
    pub fn new(action: impl Into<String>, arguments: Value) -> Self {
        let (arguments, raw_arguments) = match arguments {
            Value::Object(_) => (Some(arguments), None),
            Value::Null => (None, None),
            Value::String(text) => from_text(text),
            other => (None, Some(other.to_string())),
        };
        Self { arguments, raw_arguments, ..Self::named(action) }
    }

    pub fn answer(&mut self, outcome: Outcome, result: impl Into<String>) {
        self.outcome = outcome;
        self.result = Some(result.into());
    }
}

fn from_text(text: String) -> (Option<Value>, Option<String>) {
    if text.trim().is_empty() {
        return (Some(Value::Object(serde_json::Map::new())), None);
    }
    match limit_values(&text).ok().and_then(|()| serde_json::from_str(&quote_long_integers(&text)).ok()) {
        Some(parsed @ Value::Object(_)) => {
            // A repeated key or a very long fraction is lost in parsing, and could carry a canary.
            let written = serde_json::to_vec(&parsed).unwrap_or_default();
            let is_letter = u8::is_ascii_alphanumeric;
            let whole = text.bytes().filter(is_letter).eq(written.into_iter().filter(is_letter));
            (Some(parsed), (!whole).then_some(text))
        }
        _ => (None, Some(text)),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_long_integer_in_argument_text_keeps_its_digits() {
        let call = Call::new("a", json!(r#"{"n": 89490200001234567890}"#));
        assert_eq!(call.arguments, Some(json!({"n": "89490200001234567890"})));
    }

    #[test]
    fn argument_text_is_kept_only_where_parsing_loses_some() {
        let raw = |text: &str| Call::new("a", json!(text)).raw_arguments;
        assert_eq!(raw(r#"{ "to": "Jürgen", "n": 1 }"#), None);
        for lossy in [r#"{"a": "secret", "a": 1}"#, r#"{"n": 1.23456789012345678901234}"#, r#"{"a": "cut"#] {
            assert_eq!(raw(lossy).as_deref(), Some(lossy));
        }
    }
}
