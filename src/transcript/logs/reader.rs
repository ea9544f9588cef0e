//! Hands each document to its format, and joins those that are parts of one conversation.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::accounting::{Original, add_unread_parts};
use super::registry::{FORMATS, KNOWN_FORMATS, MULTI_DOCUMENT_FORMATS, WRITERS};
use super::request_lines::RequestLines;
use super::saved_stream::{self, LooseEvents};
use super::stored_responses::{self, Chain, StoredResponses};
use super::{Collected, Collector, Conversation, Reading, bedrock, exchange, message_lines};
use crate::input::{Diagnostic, Location};
use crate::transcript::api::Gemini;
use crate::transcript::fields::Fields;
use crate::transcript::unread::FlatJson;
use crate::transcript::{Ending, Transcript};

/// The format of a record that could not be read.
const UNKNOWN: &str = "unknown";

pub struct Document {
    pub line: usize,
    pub value: Value,
}

/// Reads the documents of one file, or of one line.
pub struct LogReader {
    source: String,
    conversations: Vec<Conversation>,
    problems: Vec<Diagnostic>,
    /// By their format's place in [`MULTI_DOCUMENT_FORMATS`].
    collections: BTreeMap<usize, Collection>,
    events: LooseEvents,
    stored: StoredResponses,
    requests: RequestLines,
    incomplete: bool,
}

/// The documents of one format that spreads its conversations.
pub struct Collection {
    collector: Box<dyn Collector>,
    /// As text, which is far smaller than a parsed value. Each with its [`Original::inside`].
    originals: Vec<(String, String)>,
}

/// A reading with its line and the name of its format.
type LocatedReading = (usize, &'static str, Reading);

/// Whether `document` may hold only a part of a conversation, with the rest on other lines.
pub fn is_fragment(document: &Value) -> bool {
    multi_document_format_of(document).is_some() || saved_stream::is_event(document)
}

/// Whether `document` is one request to a model, which a later line may continue.
pub fn is_request_line(document: Value) -> bool {
    saved_stream::folded(document).into_iter().any(|it| exchange::is_request_line(&normalised(it)))
}

/// Whether the items of a list are documents of their own, and not the messages of one conversation.
pub fn are_records(items: &[Value]) -> bool {
    let is_message = |item: &Value| {
        multi_document_format_of(item)
            .is_some_and(|at| MULTI_DOCUMENT_FORMATS[at].name == message_lines::FORMAT.name)
            || WRITERS.iter().any(|writer| writer.is_message(item))
    };
    !items.is_empty()
        && items.iter().all(|item| item.is_object() || item.is_array())
        && !items.iter().any(is_message)
        && !Gemini::is_listed_stream(items)
}

fn multi_document_format_of(document: &Value) -> Option<usize> {
    MULTI_DOCUMENT_FORMATS.iter().position(|format| (format.matches)(document))
}

impl LogReader {
    pub fn new(source: &str) -> Self {
        Self {
            source: source.to_owned(),
            conversations: Vec::new(),
            problems: Vec::new(),
            collections: BTreeMap::new(),
            events: LooseEvents::default(),
            stored: StoredResponses::default(),
            requests: RequestLines::default(),
            incomplete: false,
        }
    }

    pub fn add(&mut self, Document { line, value }: Document) {
        let Some(value) = self.events.offer(line, value) else { return };
        saved_stream::folded(value).into_iter().for_each(|value| self.add_folded(line, value));
    }

    fn add_folded(&mut self, line: usize, mut value: Value) {
        let envelope = WRITERS.iter().find_map(|writer| writer.envelope_key(&value));
        let inside = envelope.map(|key| format!("/{key}")).unwrap_or_default();
        let original = Original { value: FlatJson::of(&value), inside };
        if let Some(key) = envelope {
            value = value[key].take();
        }
        let document = normalised(value);
        if let Some(at) = multi_document_format_of(&document) {
            let start =
                || Collection { collector: (MULTI_DOCUMENT_FORMATS[at].collector)(), originals: Vec::new() };
            let collection = self.collections.entry(at).or_insert_with(start);
            collection.originals.push((original.value.root().to_string(), original.inside));
            return collection.collector.add(line, document);
        }
        if stored_responses::is_step(&document) {
            return self.stored.add(line, &document, &original);
        }
        self.add_whole(line, document, [original]);
    }

    fn add_whole(&mut self, line: usize, document: Value, originals: impl IntoIterator<Item = Original>) {
        let (is_request, before) = (exchange::is_request_line(&document), self.conversations.len());
        let found = self.read_whole(line, document);
        self.keep(found, originals);
        if is_request && self.conversations.last().is_some_and(|last| last.format != UNKNOWN) {
            self.conversations.drain(before..).for_each(|conversation| self.requests.add(conversation));
        }
    }

    fn add_chains(&mut self, chains: Vec<Chain>) {
        for chain in chains {
            let (line, (document, originals)) = (chain.line, chain.joined());
            self.add_whole(line, document, originals);
        }
    }

    /// In file order, the conversations so far, but for those that a request has added to since the last call.
    pub fn take_idle(&mut self) -> Vec<Conversation> {
        let chains = self.stored.take_idle();
        self.add_chains(chains);
        let mut idle = std::mem::take(&mut self.conversations);
        idle.extend(self.requests.take_idle());
        idle.sort_by_key(|conversation| conversation.line);
        idle
    }

    /// Takes no later request to continue an earlier one.
    pub fn end_requests(&mut self) {
        let chains = self.stored.take_all();
        self.add_chains(chains);
        self.conversations.extend(self.requests.take_all());
    }

    pub fn collections(&mut self) -> impl Iterator<Item = &mut Collection> {
        self.collections.values_mut()
    }

    /// The bad records so far, for a caller that reports them itself.
    pub fn take_problems(&mut self) -> Vec<Diagnostic> {
        self.conversations.retain(|conversation| conversation.format != UNKNOWN);
        std::mem::take(&mut self.problems)
    }

    /// Notes that a line was lost, which may have belonged to any conversation of several lines.
    pub fn mark_incomplete(&mut self) {
        self.incomplete = true;
    }

    /// The conversations in file order. Among others, a bad record is one that crashed, and hides none.
    pub fn finish(mut self) -> Result<Vec<Conversation>, Diagnostic> {
        self.end_requests();
        let whole = self.conversations.len();
        let why_empty = self.collections.values().find_map(|it| it.collector.why_empty());
        self.join_fragments();
        if self.incomplete || !self.problems.is_empty() {
            for joined in &mut self.conversations[whole..] {
                joined.transcript.ending = Ending::CutShort("a part of the file could not be read".into());
            }
        }
        if self.conversations.len() == self.problems.len() {
            let cause = why_empty.unwrap_or("the file holds no conversation");
            let nothing = || Diagnostic::bad_input(cause).in_file(&self.source);
            return Err(self.problems.into_iter().next().unwrap_or_else(nothing));
        }
        self.conversations.sort_by_key(|conversation| conversation.line);
        Ok(self.conversations)
    }

    fn join_fragments(&mut self) {
        let (line, answers) = std::mem::take(&mut self.events).finish();
        answers.into_iter().for_each(|answer| self.add_folded(line, answer));
        for (at, Collection { collector, originals }) in std::mem::take(&mut self.collections) {
            let mut all = Vec::new();
            for (line, found) in collector.finish() {
                match found {
                    Collected::Conversation(reading) => {
                        all.push((line, MULTI_DOCUMENT_FORMATS[at].name, reading))
                    }
                    Collected::Document(document) => all.extend(self.read_whole(line, document)),
                }
            }
            let parsed = |(text, inside): (String, String)| Original {
                value: FlatJson::of(&serde_json::from_str(&text).unwrap_or(Value::String(text))),
                inside,
            };
            self.keep(all, originals.into_iter().map(parsed));
        }
    }

    /// A document that cannot be read is a problem, and gives one conversation that crashed.
    fn read_whole(&mut self, line: usize, document: Value) -> Vec<LocatedReading> {
        let problem = match FORMATS.iter().find(|format| (format.matches)(&document)) {
            Some(format) => match (format.read)(document) {
                Ok(all) if all.is_empty() => {
                    Diagnostic::bad_input(format!("this {} document holds no conversation", format.name))
                }
                Ok(all) => return all.into_iter().map(|reading| (line, format.name, reading)).collect(),
                Err(error) => Diagnostic::bad_input(error.to_string()),
            },
            None => Diagnostic::bad_input("this JSON is in no known transcript format").help(KNOWN_FORMATS),
        };
        let crashed = Transcript::new(Vec::new(), Ending::Crashed(problem.message.clone()));
        self.problems.push(problem.at_location(Location::point(&self.source, line, 1)));
        vec![(line, UNKNOWN, Reading::of(None, crashed))]
    }

    /// Every conversation comes this way, so no reader can skip the accounting.
    fn keep(&mut self, mut found: Vec<LocatedReading>, originals: impl IntoIterator<Item = Original>) {
        add_unread_parts(&mut found.iter_mut().map(|(.., reading)| reading).collect::<Vec<_>>(), originals);
        for (line, format, Reading { label, transcript, .. }) in found {
            self.conversations.push(Conversation {
                source: self.source.clone(),
                line,
                label,
                format,
                transcript,
            });
        }
    }
}

impl Collection {
    pub fn companions(&self, folder: &Path) -> Vec<PathBuf> {
        self.collector.companions(folder)
    }

    pub fn add_companion(&mut self, document: Value) {
        self.originals.push((document.to_string(), String::new()));
        self.collector.add_companion(document);
    }
}

/// Gives a bare list the key that it stands for, and joins a request with its response.
fn normalised(document: Value) -> Value {
    if document.is_array() {
        Value::Object([("messages".to_owned(), document)].into_iter().collect())
    } else if document.has("promptIdx") || document.has("testCase") {
        document
    } else {
        exchange::joined(bedrock::as_exchange(document))
    }
}
