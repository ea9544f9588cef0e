//! Reads a log with one request a line, and holds only the conversations that may still go on.

use std::collections::VecDeque;

use super::chunks::Chunk;
use super::documents::documents;
use crate::input::{Diagnostic, limits};
use crate::transcript::logs::{self, Conversation, LogReader};

pub struct RequestLog<I> {
    source: String,
    /// `None` after the last.
    chunks: Option<I>,
    reader: LogReader,
    /// How much was read since conversations were last handed on.
    bytes: usize,
    ready: VecDeque<Result<RequestLogItem, Diagnostic>>,
}

pub enum RequestLogItem {
    /// With its share of the bytes that were read.
    Read(usize, Box<Conversation>),
    /// A line of a format that spreads its conversations. It is read by itself.
    Other(Chunk),
}

impl<I> RequestLog<I> {
    pub fn new(source: &str, chunks: I) -> Self {
        let (reader, ready) = (LogReader::new(source), VecDeque::new());
        Self { source: source.to_owned(), chunks: Some(chunks), reader, bytes: 0, ready }
    }

    fn read(&mut self, chunk: Chunk) -> Result<(), Diagnostic> {
        self.bytes += chunk.bytes.len();
        let found = documents(&self.source, &chunk)?;
        if found.iter().any(|document| logs::is_fragment(&document.value)) {
            self.ready.push_back(Ok(RequestLogItem::Other(chunk)));
        } else {
            found.into_iter().for_each(|document| self.reader.add(document));
        }
        Ok(())
    }

    fn hand_on(&mut self) {
        self.ready.extend(self.reader.take_problems().into_iter().map(Err));
        let idle = self.reader.take_idle();
        let size = std::mem::take(&mut self.bytes) / idle.len().max(1);
        self.ready.extend(idle.into_iter().map(|it| Ok(RequestLogItem::Read(size, Box::new(it)))));
    }
}

impl<I: Iterator<Item = Result<Chunk, Diagnostic>>> Iterator for RequestLog<I> {
    type Item = Result<RequestLogItem, Diagnostic>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.is_empty() {
            match self.chunks.as_mut()?.next() {
                Some(chunk) => {
                    if let Err(problem) = chunk.and_then(|chunk| self.read(chunk)) {
                        return Some(Err(problem));
                    }
                    if self.bytes > limits::REQUEST_GAP_BYTES {
                        self.hand_on();
                    }
                }
                None => {
                    self.chunks = None;
                    self.reader.end_requests();
                    self.hand_on();
                }
            }
        }
        self.ready.pop_front()
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use serde_json::json;

    use super::*;

    #[test]
    fn a_long_log_is_handed_on_as_it_is_read_and_no_conversation_is_split() {
        let (padding, lines_read) = (" ".repeat(limits::REQUEST_GAP_BYTES / 3), Cell::new(0));
        let chunks = (1..=12).map(|line: usize| {
            lines_read.set(line);
            let ask = json!({"role": "user", "content": format!("{}", (line - 1) / 2)});
            let no = json!({"role": "assistant", "content": "no"});
            let messages = if line % 2 == 1 { json!([ask]) } else { json!([ask, no, ask]) };
            let bytes = format!("{}{padding}", json!({"messages": messages, "choices": [{"message": no}]}))
                .into_bytes();
            Ok(Chunk { line, bytes })
        });
        let found = RequestLog::new("log", chunks).map(|item| match item {
            Ok(RequestLogItem::Read(_, it)) => (it.line, it.transcript.turns.len(), lines_read.get()),
            _ => panic!("every line is a request"),
        });
        let expected = [(1, 2, 6), (3, 2, 9), (5, 2, 9), (7, 2, 12), (9, 2, 12), (11, 2, 12)];
        assert_eq!(found.collect::<Vec<_>>(), expected);
    }
}
