//! Joins requests to the Responses API that hold only their new items, as the provider keeps the earlier ones.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};

use super::accounting::Original;
use crate::transcript::api::{Codec, Responses};
use crate::transcript::fields::Fields;
use crate::transcript::unread::FlatJson;

/// The keys by which a request goes on from an earlier one.
const LINKS: [&str; 2] = ["previous_response_id", "conversation"];

#[derive(Default)]
pub struct StoredResponses {
    /// By the number of their first request.
    chains: BTreeMap<usize, Chain>,
    /// The chain that goes on from the id of an answer, or of a stored conversation.
    ends: HashMap<String, usize>,
    requests: usize,
}

/// Requests with their answers, of which each goes on from the one before.
#[derive(Default)]
pub struct Chain {
    pub line: usize,
    /// As text, which is far smaller than a parsed value.
    documents: Vec<String>,
    originals: Vec<String>,
    is_idle: bool,
}

/// Whether `document` is a request to that API with its answer.
pub fn is_step(document: &Value) -> bool {
    document.has("input")
        && document.has_list("output")
        && Responses.is_answer(document)
        && !document.has("messages")
}

impl StoredResponses {
    pub fn add(&mut self, line: usize, document: &Value, original: &Original) {
        self.requests += 1;
        // A second request that goes on from one answer finds no end, and so lacks its history.
        let number =
            Responses::continues(document).and_then(|id| self.ends.remove(id)).unwrap_or(self.requests);
        let chain = self.chains.entry(number).or_insert_with(|| Chain { line, ..Chain::default() });
        chain.documents.push(document.to_string());
        chain.originals.push(original.value.root().to_string());
        chain.is_idle = false;
        // An answer that ended early keeps its own ending.
        if ["completed", ""].contains(&document.str_at("status")) && !document.has("error") {
            let end = if document.has("conversation") {
                Responses::continues(document)
            } else {
                document.field("response_id").or(document.field("id")).and_then(Value::as_str)
            };
            self.ends.extend(end.map(|id| (id.to_owned(), number)));
        }
    }

    /// The chains that have not gone on since the last call.
    pub fn take_idle(&mut self) -> Vec<Chain> {
        let idle = self.chains.extract_if(.., |_, chain| std::mem::replace(&mut chain.is_idle, true));
        let idle = idle.map(|(_, chain)| chain).collect();
        self.ends.retain(|_, number| self.chains.contains_key(number));
        idle
    }

    pub fn take_all(&mut self) -> Vec<Chain> {
        std::mem::take(self).chains.into_values().collect()
    }
}

impl Chain {
    /// Its last request as if that held the whole conversation, and all that it was made of.
    pub fn joined(self) -> (Value, impl Iterator<Item = Original>) {
        let parsed = |text: String| serde_json::from_str(&text).unwrap_or_else(|_| json!({"text": text}));
        let mut documents = self.documents.into_iter().map(parsed);
        let mut last = documents.next().unwrap_or_default();
        let mut items = Vec::new();
        for mut next in documents {
            let given = ["instructions", "tools", "tool_choice"].map(|key| last.take_first(&[key]));
            items.push(json!({"role": "system", "content": given}));
            items.extend(input_of(&mut last));
            items.extend(last.take_list(&["output"]));
            // What the first request went on from is still missing.
            LINKS.iter().for_each(|key| next[key] = last[key].take());
            last = next;
        }
        items.extend(input_of(&mut last));
        last["input"] = items.into();
        (
            last,
            self.originals
                .into_iter()
                .map(move |text| Original { value: FlatJson::of(&parsed(text)), inside: String::new() }),
        )
    }
}

fn input_of(request: &mut Value) -> Vec<Value> {
    match request.field("input") {
        Some(Value::String(text)) => vec![json!({"role": "user", "content": text})],
        _ => request.take_list(&["input"]),
    }
}
