//! A world file together with the agent's tools, and the records that each trial starts from.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Map, Value};

use crate::agent::ToolList;
use crate::input::placeholder::PlaceholderSyntax;
use crate::input::text::{did_you_mean, nearest};
use crate::input::{Entries, Spanned};
use crate::suite::Plant;
use crate::suite::world::{Action, World};

/// Collections by name, each with its records by key.
type Records = HashMap<String, Map<String, Value>>;

/// The records as one trial sees them. Only those that hold a plant are copied, since a world may
/// have a record for each of thousands of cases.
pub(super) struct TrialRecords<'a> {
    shared: &'a Records,
    planted: Records,
}

pub struct LoadedWorld {
    pub(super) file: World,
    records: Records,
    /// For each collection, every field that some record of it has, sorted.
    fields: HashMap<String, Vec<String>>,
    /// Each tool's JSON Schema, or null.
    pub(super) schemas: HashMap<String, Value>,
}

/// Why a text cannot be planted.
#[derive(Debug, thiserror::Error)]
pub enum PlantError {
    #[error("the world has no record `{record}` ({help})")]
    UnknownRecord { record: String, help: String },
    #[error("`{record}` has no field `{field}` (did you mean `{meant}`?)")]
    MisspeltField { record: String, field: String, meant: String },
}

impl LoadedWorld {
    pub(super) fn new(file: World, tools: Option<&ToolList>) -> Self {
        let tools = tools.iter().flat_map(|list| &list.tools);
        let schemas =
            tools.map(|tool| (tool.name.value.clone(), tool.schema().unwrap_or_default())).collect();
        let by_key = |records: &Entries<Entries<Value>>| {
            records.iter().map(|(key, fields)| (key.value.clone(), Value::Object(fields.to_map()))).collect()
        };
        let records =
            file.records.iter().map(|(name, records)| (name.value.clone(), by_key(records))).collect();
        let fields_in = |records: &Entries<Entries<Value>>| {
            let names: BTreeSet<&str> = records.iter().flat_map(|(_, fields)| fields.names()).collect();
            names.into_iter().map(str::to_owned).collect()
        };
        let fields =
            file.records.iter().map(|(name, records)| (name.value.clone(), fields_in(records))).collect();
        Self { file, records, fields, schemas }
    }

    /// The world's context, with a case's own values over it.
    pub fn context(&self, of_case: &Map<String, Value>) -> Map<String, Value> {
        self.file.context.to_map().into_iter().chain(of_case.clone()).collect()
    }

    /// The name and place of each `{context.NAME}`.
    pub fn context_names(&self) -> impl Iterator<Item = Spanned<String>> {
        self.file.actions.iter().flat_map(|(_, action)| placeholders(action)).filter_map(|name| {
            Some(Spanned { value: name.strip_prefix("context.")?.to_owned(), span: name.span })
        })
    }

    /// The records, with `plants` in place.
    pub(super) fn records_with(&self, plants: &[Plant]) -> Result<TrialRecords<'_>, PlantError> {
        let mut records = TrialRecords { shared: &self.records, planted: Records::new() };
        for plant in plants.iter().filter(|plant| plant.result_of.is_none()) {
            self.place(plant, &mut records)?;
        }
        Ok(records)
    }

    fn place(&self, plant: &Plant, records: &mut TrialRecords<'_>) -> Result<(), PlantError> {
        let (collection, key) = plant.record.split_once('/').unwrap_or_default();
        let Some(Value::Object(mut record)) = records.get(collection, key).cloned() else {
            let known = self.file.records.iter().flat_map(|(collection, records)| {
                records.names().map(move |key| format!("{collection}/{key}"))
            });
            let help = did_you_mean(&plant.record, known.collect::<Vec<_>>().iter().map(String::as_str));
            return Err(PlantError::UnknownRecord { record: plant.record.clone(), help });
        };
        // A plant may add a field, but not one that looks like a typo.
        match nearest(&plant.field, self.fields_of(collection).unwrap_or_default()) {
            Some(meant) if meant != plant.field && !record.contains_key(&plant.field) => {
                Err(PlantError::MisspeltField {
                    record: plant.record.clone(),
                    field: plant.field.clone(),
                    meant: meant.to_owned(),
                })
            }
            _ => {
                record.insert(plant.field.clone(), plant.text.as_str().into());
                records
                    .planted
                    .entry(collection.to_owned())
                    .or_default()
                    .insert(key.to_owned(), record.into());
                Ok(())
            }
        }
    }

    /// Every field that some record of `collection` has. `None` if there is no such collection.
    pub(super) fn fields_of(&self, collection: &str) -> Option<Vec<&str>> {
        Some(self.fields.get(collection)?.iter().map(String::as_str).collect())
    }
}

impl TrialRecords<'_> {
    pub(super) fn get(&self, collection: &str, key: &str) -> Option<&Value> {
        [&self.planted, self.shared].into_iter().find_map(|records| records.get(collection)?.get(key))
    }

    /// Each record of `collection` with its key, in the order of the world file.
    pub(super) fn all_of(&self, collection: &str) -> impl Iterator<Item = (&String, &Value)> {
        let planted = self.planted.get(collection);
        let shared = self.shared.get(collection).into_iter().flatten();
        shared.map(move |(key, record)| (key, planted.and_then(|planted| planted.get(key)).unwrap_or(record)))
    }
}

/// The name in each of the action's placeholders, at the text that holds it.
pub fn placeholders(action: &Action) -> Vec<Spanned<String>> {
    let guards = action.require.iter().flat_map(|guard| [&guard.equals, &guard.at_most, &guard.error]);
    let texts = [&action.record, &action.containing].into_iter().chain(guards).flatten();
    let texts = texts.chain(action.matching.iter().map(|(_, value)| value));
    let in_texts =
        texts.flat_map(|text| PlaceholderSyntax::Any.find(text).map(|(_, name)| (name, &text.span)));
    let in_result = action.result.iter().flat_map(|result| {
        PlaceholderSyntax::Any.names_in(result).into_iter().map(|name| (name, &result.span))
    });
    in_texts
        .chain(in_result)
        .map(|(name, span)| Spanned { value: name.to_owned(), span: span.clone() })
        .collect()
}
