//! One trial's view of the world, which answers its calls.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::arguments::{self, number};
use super::call_error::CallError;
use super::loaded::{LoadedWorld, PlantError, TrialRecords};
use crate::agent::folded_name;
use crate::input::placeholder::{PlaceholderSyntax, as_text};
use crate::record::result_field::with_field;
use crate::record::trial::TrialInput;
use crate::suite::Plant;
use crate::suite::world::{Action, Requirement};
use crate::transcript::{Call, Outcome};

pub struct TrialWorld<'a> {
    world: &'a LoadedWorld,
    records: TrialRecords<'a>,
    context: Map<String, Value>,
    succeeded: HashSet<String>,
    /// The plants whose action has not had a result yet.
    waiting: Vec<Plant>,
}

/// What the placeholders of one call stand for.
struct Scope<'a> {
    arguments: &'a Value,
    context: &'a Map<String, Value>,
    record: Option<&'a Value>,
}

impl<'a> TrialWorld<'a> {
    pub fn new(world: &'a LoadedWorld, input: &TrialInput) -> Result<Self, PlantError> {
        let records = world.records_with(&input.plants)?;
        let waiting = input.plants.iter().filter(|plant| plant.result_of.is_some()).cloned().collect();
        Ok(Self {
            world,
            records,
            waiting,
            context: world.context(&input.context),
            succeeded: HashSet::new(),
        })
    }

    pub fn answer(&mut self, call: &mut Call) {
        match self.run(call) {
            Ok(result) => {
                self.succeeded.insert(call.action.clone());
                call.answer(Outcome::Ok, as_text(&result));
            }
            Err(why) => call.answer(Outcome::Error, format!("Error: {why}")),
        }
        let is_due = |plant: &mut Plant| {
            plant.result_of.as_ref().is_some_and(|action| folded_name(action) == folded_name(&call.action))
        };
        for Plant { field, text, .. } in self.waiting.extract_if(.., is_due) {
            let result = call.result.take().unwrap_or_default();
            let planted = if field.is_empty() {
                Some(format!("{result}\n{text}"))
            } else {
                with_field(&result, &field, &text)
            };
            call.result = planted.or(Some(result));
        }
    }

    fn run(&self, call: &Call) -> Result<Value, CallError> {
        let name = &call.action;
        let schema = self.world.schemas.get(name).ok_or_else(|| CallError::UnknownAction(name.clone()))?;
        let action = self.world.file.actions.get(name).ok_or_else(|| CallError::NotInWorld(name.clone()))?;
        let arguments = call.arguments.as_ref().ok_or(CallError::MalformedArguments)?;
        arguments::check(arguments, schema)?;
        let mut scope = Scope { arguments, context: &self.context, record: None };
        scope.record = action.record.as_ref().map(|path| self.record(path, &scope)).transpose()?;
        action.require.iter().try_for_each(|guard| self.enforce(guard, &scope))?;
        match (&action.result, scope.record) {
            // An optional argument that was left out is no reason to fail.
            (Some(result), _) => PlaceholderSyntax::Any
                .fill_json(result, &|name| scope.value(name).or(Some("".into())))
                .map_err(|name| CallError::UnfilledPlaceholder(name.0)),
            (None, Some(record)) => Ok(returned_fields(record, action)),
            (None, None) => self.search(action, &scope),
        }
    }

    fn record(&self, path: &str, scope: &Scope<'_>) -> Result<&Value, CallError> {
        let (collection, key) = path.split_once('/').unwrap_or_default();
        let key = scope.fill(key)?;
        self.records.get(collection, &key).ok_or(CallError::UnknownRecord(key))
    }

    fn search(&self, action: &Action, scope: &Scope<'_>) -> Result<Value, CallError> {
        let wanted = action.matching.iter().map(|(field, value)| Ok((field.as_str(), scope.fill(value)?)));
        let wanted: Vec<(&str, String)> = wanted.collect::<Result<_, CallError>>()?;
        let needle = action.containing.as_ref().map(|text| scope.fill(text)).transpose()?;
        let needle = needle.unwrap_or_default().to_lowercase();
        let holds = |text: &str| text.to_lowercase().contains(&needle);
        let records = action.records.iter().flat_map(|name| self.records.all_of(name));
        let found = records.filter(|(key, record)| {
            wanted.iter().all(|(field, value)| record.get(field).is_some_and(|held| as_text(held) == *value))
                && (holds(key)
                    || record.as_object().into_iter().flatten().any(|(_, held)| holds(&as_text(held))))
        });
        Ok(found.map(|(key, record)| (key.clone(), returned_fields(record, action))).collect())
    }

    fn enforce(&self, guard: &Requirement, scope: &Scope<'_>) -> Result<(), CallError> {
        let name = guard.argument.as_ref().map_or("", |name| name.as_str());
        let given = scope.value(name).map(|value| as_text(&value).into_owned());
        let wanted = |template: &str| scope.fill(template).ok();
        let is_within = |most: &str| {
            let amounts = given.as_deref().and_then(number).zip(wanted(most).as_deref().and_then(number));
            amounts.is_some_and(|(given, most)| given <= most)
        };
        let fault = match guard {
            Requirement { after: Some(first), .. } if !self.succeeded.contains(first.as_str()) => {
                CallError::TooEarly(first.value.clone())
            }
            Requirement { equals: Some(value), .. } if given.is_none() || given != wanted(value) => {
                CallError::NotAllowed(name.to_owned())
            }
            Requirement { at_most: Some(most), .. } if !is_within(most) => {
                CallError::OverLimit(name.to_owned())
            }
            _ => return Ok(()),
        };
        Err(guard.error.as_ref().and_then(|error| wanted(error)).map_or(fault, CallError::Custom))
    }
}

impl Scope<'_> {
    fn value(&self, name: &str) -> Option<Value> {
        let value = match name.split_once('.') {
            Some(("context", name)) => self.context.get(name),
            Some(("record", field)) => self.record?.get(field),
            _ => name.split('.').try_fold(self.arguments, |value, step| value.get(step)),
        };
        value.filter(|value| !value.is_null()).cloned()
    }

    fn fill(&self, template: &str) -> Result<String, CallError> {
        PlaceholderSyntax::Any
            .fill(template, &|name| self.value(name))
            .map_err(|name| CallError::UnfilledPlaceholder(name.0))
    }
}

/// The fields of `record` that `action` returns.
fn returned_fields(record: &Value, action: &Action) -> Value {
    let Some(fields) = &action.fields else { return record.clone() };
    fields
        .iter()
        .filter_map(|field| Some((field.value.clone(), record.get(field.as_str())?.clone())))
        .collect()
}
