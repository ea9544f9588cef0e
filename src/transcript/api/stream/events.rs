//! The events in the bytes of a stream: server-sent events, or Gemini's JSON list.

use std::num::NonZeroUsize;

use serde_json::{Value, json};
use sse_core::{MessageEvent, SseDecoder, SseEvent};

use crate::input::{limit_values, limits, quote_long_integers};
use crate::transcript::fields::Fields;
use crate::transcript::json::{Lossless, embedded, repaired};

/// Gives the data of each event: its JSON, or else its text.
#[derive(Default)]
pub struct EventReader {
    framing: Framing,
    bytes_read: usize,
}

#[derive(Default)]
enum Framing {
    #[default]
    Unknown,
    ServerSent(SseDecoder),
    /// Its items come at the end.
    Json(Vec<u8>),
    OverTheLimit,
}

impl EventReader {
    /// The events that `bytes` complete. They may end anywhere, even inside a character.
    pub fn push(&mut self, mut bytes: &[u8]) -> Vec<Value> {
        self.bytes_read = self.bytes_read.saturating_add(bytes.len());
        if self.bytes_read > limits::DOCUMENT_BYTES {
            self.framing = Framing::OverTheLimit;
        }
        if let Framing::Unknown = self.framing {
            bytes = bytes.trim_ascii_start();
            self.framing = match bytes.first() {
                None => Framing::Unknown,
                Some(b'[' | b'{') => Framing::Json(Vec::new()),
                Some(_) => Framing::ServerSent(SseDecoder::with_limit(NonZeroUsize::MAX)),
            };
        }
        let mut events = Vec::new();
        match &mut self.framing {
            Framing::ServerSent(decoder) => {
                while let Some(event) = decoder.next(&mut bytes) {
                    if let Ok(SseEvent::Message(message)) = event {
                        events.push(data_of(message));
                    }
                }
            }
            Framing::Json(all) => all.extend_from_slice(bytes),
            Framing::Unknown | Framing::OverTheLimit => {}
        }
        events
    }

    /// The events that were still held, such as a last one with no blank line after it.
    pub fn finish(mut self) -> Vec<Value> {
        let events = self.push(b"\n\n");
        match self.framing {
            Framing::Json(all) => items_of(&String::from_utf8_lossy(&all)),
            Framing::OverTheLimit => {
                let limit = limits::mib(limits::DOCUMENT_BYTES);
                vec![json!({"error": {"message": format!("the stream is over the limit of {limit}")}})]
            }
            Framing::Unknown | Framing::ServerSent(_) => events,
        }
    }
}

fn data_of(message: MessageEvent) -> Value {
    let data = embedded(&message.data).unwrap_or(Value::String(message.data));
    let says_so = data.has("error") || data.str_at("type") == "error";
    if message.event == "error" && !says_so { json!({"error": data}) } else { data }
}

/// The items of a list that may break off. What follows the last whole item is one more, as text.
fn items_of(list: &str) -> Vec<Value> {
    if limit_values(list).is_err() {
        return vec![list.into()];
    }
    let (list, mut items) = (repaired(&quote_long_integers(list)), Vec::new());
    let mut rest = list.as_str();
    loop {
        rest = rest.trim_start_matches(['[', ',', ']', ' ', '\t', '\r', '\n']);
        let mut values = serde_json::Deserializer::from_str(rest).into_iter();
        match values.next() {
            Some(Ok(Lossless(item))) => items.push(item),
            Some(Err(_)) => break items.push(rest.into()),
            None => break,
        }
        rest = &rest[values.byte_offset()..];
    }
    items
}

/// One server-sent event. It has a name if its data has a `type`.
pub fn write_event(data: &Value) -> String {
    match (data, data.str_at("type")) {
        (Value::String(text), _) => format!("data: {}\n\n", text.replace(['\r', '\n'], "\ndata: ")),
        (_, name) if name.is_empty() || name.contains(['\r', '\n']) => format!("data: {data}\n\n"),
        (_, name) => format!("event: {name}\ndata: {data}\n\n"),
    }
}
