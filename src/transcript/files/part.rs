//! Divides files into parts that can be read on different threads.

use std::io::Cursor;
use std::iter::once;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::chunks::{Chunk, Chunks};
use super::documents::{conversations, documents};
use super::folder::{LogFiles, log_files, may_have_notices, transcript_files};
use super::passed_over::PassedOver;
use super::request_log::{RequestLog, RequestLogItem};
use crate::input::text::shortened;
use crate::input::{Diagnostic, Location, limits};
use crate::transcript::Transcript;
use crate::transcript::logs::{self, Conversation, Document, KNOWN_FORMATS, LogReader, WRITERS};

/// A piece of input that can be parsed by itself: a file, a line of JSON Lines, a session folder.
pub struct LogPart {
    source: Arc<str>,
    size: usize,
    content: Content,
}

enum Content {
    File(Chunk),
    /// One of several in its file.
    Part(Chunk),
    /// The lines of a file in which a conversation takes more than one.
    Gathered(Box<LogReader>),
    /// One of several in a log of requests.
    Read(Box<Conversation>),
}

type LogParts = Box<dyn Iterator<Item = Result<LogPart, Diagnostic>> + Send>;

impl LogPart {
    /// Its size in bytes, so that a caller can bound what it holds at once.
    pub fn size(&self) -> usize {
        self.size
    }

    /// At least one conversation, in file order.
    pub fn parse(self) -> Result<Vec<Conversation>, Diagnostic> {
        let has_others = matches!(self.content, Content::Part(_) | Content::Read(_));
        let mut conversations = match self.content {
            Content::Read(conversation) => vec![*conversation],
            Content::Gathered(reader) => reader.finish()?,
            Content::File(chunk) | Content::Part(chunk) => conversations(&self.source, chunk)?,
        };
        match &mut conversations[..] {
            [only] if has_others => drop(only.label.get_or_insert_with(|| format!("line {}", only.line))),
            [only] => only.label = None,
            several => {
                for (position, one) in (1..).zip(several) {
                    let line = if has_others { format!("line {} ", one.line) } else { String::new() };
                    one.label.get_or_insert_with(|| format!("{line}#{position}"));
                }
            }
        }
        Ok(conversations)
    }
}

/// The parts under `path`, read as they are asked for. Finding none is an error.
/// Whatever else a folder holds is added to `passed_over`.
pub fn log_parts(
    path: &Path,
    passed_over: &mut Vec<PassedOver>,
) -> impl Iterator<Item = Result<LogPart, Diagnostic>> + use<> {
    let shown = path.to_string_lossy();
    let alone = || LogFiles { files: vec![path.to_owned()], ..LogFiles::default() };
    let found = match if path.is_dir() { transcript_files(path) } else { Ok(alone()) } {
        Ok(found) => found,
        Err(error) => return failure(Diagnostic::unreadable(&shown, &error)),
    };
    passed_over.extend(found.passed_over);
    if found.files.is_empty() {
        let problem = Diagnostic::bad_input(format!("the folder `{shown}` holds no JSON file"));
        return failure(problem.in_file(&shown));
    }
    Box::new(found.files.into_iter().flat_map(move |file| {
        let has_banner = found.with_banner.contains(&file);
        let is_read =
            move |chunk: &Result<Chunk, _>| !(has_banner && chunk.as_ref().is_ok_and(Chunk::is_plain_text));
        match Chunks::open(&file) {
            Ok(chunks) => parts_of(file.to_string_lossy().into(), chunks.filter(is_read), Some(file)),
            Err(problem) => failure(problem),
        }
    }))
}

/// The transcripts and the problems in the content of one file.
pub fn read_transcripts(bytes: &[u8]) -> Vec<Result<Transcript, Diagnostic>> {
    let chunks = Chunks::new("input", Cursor::new(bytes.to_vec()));
    let log_parts = chunks.map_or_else(failure, |chunks| parts_of("input".into(), chunks, None));
    log_parts
        .flat_map(|part| match part.and_then(LogPart::parse) {
            Ok(conversations) => conversations.into_iter().map(|it| Ok(it.transcript)).collect(),
            Err(problem) => vec![Err(problem)],
        })
        .collect()
}

fn failure(problem: Diagnostic) -> LogParts {
    Box::new(once(Err(problem)))
}

fn parts_of(
    source: Arc<str>,
    mut chunks: impl Iterator<Item = Result<Chunk, Diagnostic>> + Send + 'static,
    file: Option<PathBuf>,
) -> LogParts {
    let head: Vec<_> = chunks.by_ref().take(3).collect();
    let (json, text): (Vec<&Chunk>, Vec<_>) = head.iter().flatten().partition(|chunk| chunk.is_json());
    let has_notices = !text.is_empty() && json.iter().any(|it| may_have_notices(&it.bytes));
    let alone = json.len() == 1 && (head.len() == 1 || has_notices);
    let gathers = match json[..] {
        [] if head.is_empty() => return failure(Diagnostic::bad_input("the file is empty").in_file(&source)),
        [only] if let Some(meant) = meaning_of_placeholder(only, file.as_deref()) => {
            return Box::new(once(Ok(LogPart { source, size: 0, content: Content::File(meant) })));
        }
        // Parsing is left to the caller's threads, unless the file may need others beside it.
        [only] if alone && !WRITERS.iter().any(|writer| writer.may_have_companions(&only.bytes)) => false,
        _ => first_documents(&source, &json).any(|document| logs::is_fragment(&document)),
    };
    let has_requests = !alone && !gathers && first_documents(&source, &json).any(logs::is_request_line);
    let name = source.clone();
    let chunks = head.into_iter().chain(chunks).filter_map(move |chunk| match chunk {
        Ok(text) if has_notices && text.is_plain_text() => None,
        Ok(text) if !text.is_json() => Some(Err(not_json(&name, &text))),
        other => Some(other),
    });
    if gathers {
        return gather(source, chunks, file.as_deref());
    }
    if has_requests {
        return Box::new(RequestLog::new(&source, chunks).map(move |item| {
            let (size, content) = match item? {
                RequestLogItem::Read(size, conversation) => (size, Content::Read(conversation)),
                RequestLogItem::Other(chunk) => (chunk.bytes.len(), Content::Part(chunk)),
            };
            Ok(LogPart { source: source.clone(), size, content })
        }));
    }
    let content = if alone { Content::File } else { Content::Part };
    Box::new(chunks.map(move |chunk| {
        chunk.map(|chunk| LogPart {
            source: source.clone(),
            size: chunk.bytes.len(),
            content: content(chunk),
        })
    }))
}

fn first_documents(source: &str, chunks: &[&Chunk]) -> impl Iterator<Item = Value> {
    let documents = chunks.iter().flat_map(move |&chunk| documents(source, chunk)).flatten();
    documents.map(|document| document.value)
}

fn not_json(source: &str, text: &Chunk) -> Diagnostic {
    let first_line = text.bytes.split(|byte| *byte == b'\n').next().unwrap_or_default();
    let start = String::from_utf8_lossy(first_line.trim_ascii());
    let problem = match text.bytes[..] {
        [0x1f, 0x8b, ..] | [b'P', b'K', 3, 4, ..] => {
            Diagnostic::bad_input("the file is compressed").help("unpack it first")
        }
        _ => Diagnostic::bad_input(format!("this is not a JSON object or list: `{}`", shortened(&start, 40)))
            .help(KNOWN_FORMATS),
    };
    problem.at_location(Location::point(source, text.line, 1))
}

/// What `chunk` stands for, if it is all of `file` and only a placeholder.
fn meaning_of_placeholder(chunk: &Chunk, file: Option<&Path>) -> Option<Chunk> {
    let json = WRITERS.iter().find_map(|writer| writer.meaning_of_placeholder(&chunk.bytes, file?))?;
    Some(Chunk { line: 1, bytes: json.into() })
}

/// Reads a whole file as one unit. Each bad line is a problem of its own.
fn gather(
    source: Arc<str>,
    chunks: impl Iterator<Item = Result<Chunk, Diagnostic>>,
    file: Option<&Path>,
) -> LogParts {
    let (mut reader, mut problems, mut size) = (LogReader::new(&source), Vec::new(), 0);
    for chunk in chunks {
        size += chunk.as_ref().map_or(0, |chunk| chunk.bytes.len());
        if size > limits::LOG_BYTES {
            let limit = limits::mib(limits::LOG_BYTES);
            let message = format!("the file is over the limit of {limit} for a log that is read as a whole");
            problems.push(Diagnostic::bad_input(message).in_file(&source));
            break;
        }
        match chunk.and_then(|chunk| documents(&source, &chunk)) {
            Ok(documents) => documents.into_iter().for_each(|document| reader.add(document)),
            Err(problem) => problems.push(problem),
        }
    }
    problems.extend(reader.take_problems());
    if !problems.is_empty() {
        reader.mark_incomplete();
    }
    if let Some(folder) = file.and_then(Path::parent) {
        add_companions(&mut reader, folder, &mut problems);
    }
    let part = LogPart { source, size, content: Content::Gathered(Box::new(reader)) };
    Box::new(problems.into_iter().map(Err).chain(once(Ok(part))))
}

/// Reads the files in `folder` that belong to the conversations in `reader`.
fn add_companions(reader: &mut LogReader, folder: &Path, problems: &mut Vec<Diagnostic>) {
    for collection in reader.collections() {
        let mut files = Vec::new();
        for path in collection.companions(folder) {
            if path.is_file() {
                files.push(path);
            } else if path.is_dir() {
                match log_files(&path) {
                    Ok(found) => files.extend(found.files),
                    Err(error) => problems.push(Diagnostic::unreadable(&path.to_string_lossy(), &error)),
                }
            }
        }
        for file in files {
            match all_documents(&file) {
                Ok(documents) => documents.into_iter().for_each(|it| collection.add_companion(it.value)),
                Err(problem) => problems.push(problem),
            }
        }
    }
}

fn all_documents(file: &Path) -> Result<Vec<Document>, Diagnostic> {
    let mut all = Vec::new();
    for chunk in Chunks::open(file)? {
        all.extend(documents(&file.to_string_lossy(), &chunk?)?);
    }
    Ok(all)
}
