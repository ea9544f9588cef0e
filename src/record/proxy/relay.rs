//! Passes the model's answer on to the agent, without what the proxy added to the system prompt.

use std::io;

use hyper::body::Bytes;
use serde_json::Value;

use super::server::BodySender;

/// Passes on a stream. A Responses answer repeats the system prompt, so the proxy's canary is taken
/// out of that again: the agent's code never had it.
pub struct Relay {
    sender: BodySender,
    /// The agent's own `instructions`, if the model got others.
    instructions: Option<Value>,
    line: Vec<u8>,
    /// The agent left before some piece came.
    is_missed: bool,
}

impl Relay {
    pub fn new(sender: BodySender, instructions: Option<Value>) -> Self {
        Self { sender, instructions, line: Vec::new(), is_missed: false }
    }

    pub fn push(&mut self, piece: Bytes) {
        let Some(instructions) = &self.instructions else { return self.send(piece) };
        self.line.extend_from_slice(&piece);
        if let Some(end) = memchr::memrchr(b'\n', &piece) {
            let rest = self.line.split_off(self.line.len() - (piece.len() - end - 1));
            let lines = std::mem::replace(&mut self.line, rest);
            self.send(with_instructions(&lines, instructions).into());
        }
    }

    fn send(&mut self, piece: Bytes) {
        self.is_missed |= !piece.is_empty() && self.sender.send(Ok(piece)).is_err();
    }

    /// Whether the agent took all of it.
    pub fn finish(mut self, broke_off: bool) -> bool {
        let rest =
            self.instructions.as_ref().map(|own| with_instructions(&self.line, own)).unwrap_or_default();
        self.send(rest.into());
        if broke_off {
            self.sender.send(Err(io::ErrorKind::ConnectionReset.into())).ok();
        }
        !self.is_missed && !broke_off
    }
}

/// `body` is one JSON document, or whole lines of events.
pub fn with_instructions(body: &[u8], instructions: &Value) -> Vec<u8> {
    let rewritten = |json: &[u8], pointer: &str| {
        memchr::memmem::find(json, b"\"instructions\"")?;
        let mut value: Value = serde_json::from_slice(json).ok()?;
        *value.pointer_mut(pointer)? = instructions.clone();
        Some(value.to_string())
    };
    if let Some(whole) = rewritten(body, "/instructions") {
        return whole.into();
    }
    let mut all = Vec::new();
    for line in body.split_inclusive(|byte| *byte == b'\n') {
        match line.strip_prefix(b"data:").and_then(|data| rewritten(data, "/response/instructions")) {
            Some(data) => {
                all.extend([b"data: ", data.as_bytes(), &line[line.trim_ascii_end().len()..]].concat())
            }
            None => all.extend_from_slice(line),
        }
    }
    all
}
