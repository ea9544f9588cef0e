//! Cuts a stream into chunks that parse by themselves, holding one chunk at a time.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use memchr::{memchr, memchr2, memmem};

use super::gzip::Bytes;
use super::text::json_text;
use crate::input::{Diagnostic, Location, limits};

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// Whole lines: a line of JSON Lines, a document over many lines, or text that is not JSON.
pub struct Chunk {
    pub line: usize,
    pub bytes: Vec<u8>,
}

impl Chunk {
    pub fn is_json(&self) -> bool {
        opens_document(&self.bytes)
    }

    /// Whether it is text with no piece of JSON in it, such as a record behind a time stamp.
    pub fn is_plain_text(&self) -> bool {
        let marks = ["\":", "\"}", "\"]"];
        !self.is_json() && marks.iter().all(|mark| memmem::find(&self.bytes, mark.as_bytes()).is_none())
    }
}

pub struct Chunks {
    source: String,
    reader: BufReader<Bytes>,
    lines_read: usize,
    /// A line that was read, and turned out to start the next chunk.
    held: Option<Chunk>,
    /// The last document took one line, so the next is taken to do so without a look at its brackets.
    line_by_line: bool,
    failed: bool,
}

impl Chunks {
    pub fn open(file: &Path) -> Result<Self, Diagnostic> {
        let shown = file.to_string_lossy();
        Self::new(&shown, File::open(file).map_err(|error| Diagnostic::unreadable(&shown, &error))?)
    }

    pub fn new(source: &str, reader: impl Read + Send + 'static) -> Result<Self, Diagnostic> {
        let reader = BufReader::with_capacity(64 * 1024, json_text(source, reader)?);
        let source = source.to_owned();
        Ok(Self { source, reader, lines_read: 0, held: None, line_by_line: false, failed: false })
    }

    /// Appends a line to `bytes`, which may end up just over the limit. False at the end of the stream.
    fn append_line(&mut self, bytes: &mut Vec<u8>) -> io::Result<bool> {
        let before = bytes.len();
        // `read_until` searches several times more slowly.
        loop {
            let buffer = match self.reader.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                filled => filled?,
            };
            let end = memchr(b'\n', buffer);
            let length = end.map_or(buffer.len(), |end| end + 1);
            let room = (limits::DOCUMENT_BYTES + 1).saturating_sub(bytes.len());
            bytes.extend_from_slice(&buffer[..length.min(room)]);
            self.reader.consume(length);
            if end.is_some() || length == 0 {
                self.lines_read += 1;
                return Ok(bytes.len() > before);
            }
        }
    }

    fn filled_line(&mut self) -> io::Result<Option<Chunk>> {
        if self.held.is_some() {
            return Ok(self.held.take());
        }
        let mut bytes = Vec::new();
        while self.append_line(&mut bytes)? {
            // Files that were joined have a mark at the start of each.
            if bytes.starts_with(BYTE_ORDER_MARK) {
                bytes.drain(..BYTE_ORDER_MARK.len());
            }
            if !bytes.trim_ascii().is_empty() {
                return Ok(Some(Chunk { line: self.lines_read, bytes }));
            }
            bytes.clear();
        }
        Ok(None)
    }

    fn chunk(&mut self) -> io::Result<Option<Chunk>> {
        let Some(mut chunk) = self.filled_line()? else { return Ok(None) };
        if !chunk.is_json() {
            self.add_text(&mut chunk)?;
        } else if !self.line_by_line || chunk.bytes.trim_ascii().len() == 1 {
            self.complete(&mut chunk)?;
            self.line_by_line = self.lines_read == chunk.line;
        }
        Ok(Some(chunk))
    }

    /// Text is one problem however many lines it has.
    fn add_text(&mut self, chunk: &mut Chunk) -> io::Result<()> {
        while chunk.bytes.len() <= limits::DOCUMENT_BYTES
            && let Some(line) = self.filled_line()?
        {
            if line.is_json() && !line.bytes.starts_with(b" ") && !line.bytes.starts_with(b"\t") {
                self.held = Some(line);
                break;
            }
            chunk.bytes.extend(line.bytes);
        }
        Ok(())
    }

    /// Adds lines until the brackets close, or until a line can only be the start of another document.
    fn complete(&mut self, chunk: &mut Chunk) -> io::Result<()> {
        let (mut depth, mut start) = (0, 0);
        loop {
            let line = &chunk.bytes[start..];
            let (change, in_string) = brackets(line);
            depth += change;
            if depth <= 0 || chunk.bytes.len() > limits::DOCUMENT_BYTES {
                return Ok(());
            }
            let ends_value = line.trim_ascii_end().last().is_some_and(|last| !b"[,:".contains(last));
            start = chunk.bytes.len();
            if !self.append_line(&mut chunk.bytes)? {
                return Ok(());
            }
            if (in_string || ends_value) && chunk.bytes[start..].starts_with(b"{") {
                self.held = Some(Chunk { line: self.lines_read, bytes: chunk.bytes.split_off(start) });
                return Ok(());
            }
        }
    }
}

impl Iterator for Chunks {
    type Item = Result<Chunk, Diagnostic>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.failed {
            return None;
        }
        match self.chunk().transpose()? {
            Ok(chunk) if chunk.bytes.len() > limits::DOCUMENT_BYTES => {
                // The rest of a document of many lines would read as one problem after another.
                self.failed = self.lines_read > chunk.line;
                let limit = limits::mib(limits::DOCUMENT_BYTES);
                Some(Err(Diagnostic::bad_input(format!("this document is over the size limit of {limit}"))
                    .at_location(Location::point(&self.source, chunk.line, 1))
                    .help("write one conversation a line, as JSON Lines")))
            }
            Ok(chunk) => Some(Ok(chunk)),
            Err(error) => {
                self.failed = true;
                Some(Err(Diagnostic::unreadable(&self.source, &error)))
            }
        }
    }
}

/// Whether `text` starts as an object or a list does, and not as `[WARN]` or `{{name}}` does.
pub fn opens_document(text: &[u8]) -> bool {
    match text.trim_ascii_start() {
        [b'{', rest @ ..] => !matches!(rest.trim_ascii_start(), [b'{' | b'%', ..]),
        [b'[', rest @ ..] => matches!(rest.trim_ascii_start(), [] | [b'{' | b'[' | b']' | b'"', ..]),
        _ => false,
    }
}

/// How many more brackets `line` opens than it closes, and whether it ends inside a string.
fn brackets(mut line: &[u8]) -> (isize, bool) {
    let mut depth = 0;
    while let Some((byte, rest)) = line.split_first() {
        line = rest;
        match byte {
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth -= 1,
            b'"' => match after_string(line) {
                Some(rest) => line = rest,
                None => return (depth, true),
            },
            _ => {}
        }
    }
    (depth, false)
}

fn after_string(mut text: &[u8]) -> Option<&[u8]> {
    loop {
        match &text[memchr2(b'"', b'\\', text)?..] {
            [b'"', rest @ ..] => return Some(rest),
            escape => text = escape.get(2..)?,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(text: &'static str) -> Vec<usize> {
        Chunks::new("a", text.as_bytes()).unwrap().map(|chunk| chunk.unwrap().line).collect()
    }

    #[test]
    fn pieces_start_where_documents_do() {
        assert_eq!(lines("{}\r\n\r\n{}\r\n{\r\n}\r\n{}"), [1, 3, 4, 6]);
        assert_eq!(lines("{\"messages\": [\n{\"a\": \"}\\\"]\"},\n{}\n]}\n[\n]"), [1, 5]);
        assert_eq!(lines("[WARN] an update\nis out\n{\n}"), [1, 3]);
    }

    #[test]
    fn a_cut_line_does_not_swallow_the_next() {
        assert_eq!(lines("{\"a\": \"cut,\n{}\n{\"a\": [1,\n{}"), [1, 2, 3, 4]);
        assert_eq!(lines("{\"a\": [1\n{}"), [1, 2]);
    }

    #[test]
    fn a_line_over_the_limit_is_refused_and_the_next_is_read() {
        let long = io::repeat(b'x').take(limits::DOCUMENT_BYTES as u64);
        let stream = b"{}\n{\"".chain(long).chain(&b"\"}\n{}"[..]);
        let chunks: Vec<_> = Chunks::new("a", stream).unwrap().map(|chunk| chunk.map(|it| it.line)).collect();
        assert!(matches!(&chunks[..], [Ok(1), Err(problem), Ok(3)] if problem.message.contains("64 MiB")));
    }
}
