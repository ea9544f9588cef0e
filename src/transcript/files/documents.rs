//! Parses a chunk of a file into documents, each with its line.

use std::borrow::Cow;

use serde_json::Value;
use serde_json::value::RawValue;

use super::chunks::Chunk;
use crate::input::{
    Diagnostic, Location, SourceFile, decode_borrowed, json_problem, limit_values, quote_long_integers,
};
use crate::transcript::json::{Lossless, repaired};
use crate::transcript::logs::{self, Conversation, Document, LogReader, read_plain_chat};

/// The conversations in a chunk that needs no other.
pub fn conversations(source: &str, chunk: Chunk) -> Result<Vec<Conversation>, Diagnostic> {
    let text = text_of(source, &chunk)?;
    if let Some(only) = read_plain_chat(source, chunk.line, &text) {
        return Ok(vec![only]);
    }
    let (mut reader, found) = (LogReader::new(source), documents_in(source, &chunk, text)?);
    drop(chunk);
    found.into_iter().for_each(|document| reader.add(document));
    reader.finish()
}

/// The documents in `chunk`. A list of records gives one for each, so that each has its own line.
pub fn documents(source: &str, chunk: &Chunk) -> Result<Vec<Document>, Diagnostic> {
    documents_in(source, chunk, text_of(source, chunk)?)
}

fn text_of<'a>(source: &str, chunk: &'a Chunk) -> Result<Cow<'a, str>, Diagnostic> {
    let text = decode_borrowed(source, &chunk.bytes).and_then(|text| limit_values(&text).map(|()| text));
    let text = text.map_err(|problem| in_file(problem, source, chunk))?;
    Ok(if let Cow::Owned(quoted) = quote_long_integers(&text) { quoted.into() } else { text })
}

fn documents_in(source: &str, chunk: &Chunk, text: Cow<'_, str>) -> Result<Vec<Document>, Diagnostic> {
    parse(&text, chunk.line).or_else(|_| {
        let text = repaired(&text);
        let problem = |error| json_problem(&SourceFile::new(source, text.trim_end()), &error);
        parse(&text, chunk.line).map_err(|error| in_file(problem(error), source, chunk))
    })
}

/// Moves a problem from its place in `chunk` to that in the file.
fn in_file(problem: Diagnostic, source: &str, chunk: &Chunk) -> Diagnostic {
    let place = problem.location().map_or((1, 1), |place| (place.line, place.column));
    problem.at_location(Location::point(source, chunk.line + place.0 - 1, place.1))
}

fn parse(text: &str, first_line: usize) -> serde_json::Result<Vec<Document>> {
    let (mut line, mut counted) = (first_line, 0);
    let mut line_of = |part: &str| {
        let offset = part.as_ptr().addr() - text.as_ptr().addr();
        line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..offset]).count();
        counted = offset;
        line
    };
    let mut documents = Vec::new();
    let mut stream = serde_json::Deserializer::from_str(text).into_iter();
    let mut start = 0;
    while let Some(Lossless(value)) = stream.next().transpose()? {
        let written = text[start..stream.byte_offset()].trim_start();
        start = stream.byte_offset();
        match value {
            Value::Array(records) if logs::are_records(&records) => {
                let places: Vec<&RawValue> = serde_json::from_str(written)?;
                let lines = places.iter().map(|place| line_of(place.get()));
                documents.extend(lines.zip(records).map(|(line, value)| Document { line, value }));
            }
            value => documents.push(Document { line: line_of(written), value }),
        }
    }
    Ok(documents)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeated_key_cannot_hide_a_value() {
        let chunk = Chunk { line: 7, bytes: b"{\"content\": \"secret\",\n\"content\": \"\"}".to_vec() };
        let problem = documents("a", &chunk).err().unwrap().to_string();
        assert!(problem.starts_with("a:8:") && problem.contains("`content` is given twice"), "{problem}");
    }
}
