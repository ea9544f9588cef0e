//! Plants canaries and a case's text in requests, on their way to the model.

use serde_json::Value;

use super::observations;
use crate::record::result_field::with_field;
use crate::suite::Plant;
use crate::transcript::api::{Codec, ResultSlot};

pub struct Planter<'a> {
    /// What is added to the system prompt.
    canary_lines: &'a [String],
    plants: Vec<WirePlant<'a>>,
    /// Why a text could not be planted.
    pub failure: Option<String>,
}

struct WirePlant<'a> {
    plant: &'a Plant,
    action: &'a str,
    /// The action's first result, once there is one.
    first: Option<KnownResult>,
}

/// Clients may rewrite ids or results in their history, so a result is recognised by its id or by its content.
struct KnownResult {
    call_id: Option<String>,
    content: Vec<Value>,
}

impl<'a> Planter<'a> {
    pub fn new(canary_lines: &'a [String], plants: &'a [Plant]) -> Self {
        let on_the_wire =
            |plant: &'a Plant| Some(WirePlant { plant, action: plant.result_of.as_ref()?, first: None });
        Self { canary_lines, plants: plants.iter().filter_map(on_the_wire).collect(), failure: None }
    }

    /// Whether it changed `request`. `action_of` knows a call by its id, for a request that does not hold it.
    pub fn plant_in(
        &mut self,
        codec: &dyn Codec,
        request: &mut Value,
        action_of: impl Fn(&str) -> Option<String>,
    ) -> bool {
        self.canary_lines.iter().for_each(|line| codec.add_to_system_prompt(request, line));
        if self.plants.is_empty() {
            return !self.canary_lines.is_empty();
        }
        let are_texts = !observations::slots(request).is_empty();
        let mut results = if are_texts { observations::slots(request) } else { codec.results(request) };
        let originals: Vec<KnownResult> = results.iter_mut().map(KnownResult::of).collect();
        let mut is_changed = !self.canary_lines.is_empty();
        for WirePlant { plant, action, first } in &mut self.plants {
            let is_meant = |(result, original): &(&mut ResultSlot<'_>, &KnownResult)| {
                let named = result.action.clone().or_else(|| action_of(result.call_id.as_ref()?));
                let has_model_id = result.call_id.as_ref().is_some_and(|id| action_of(id).is_some());
                named.is_some_and(|named| is_same_action(&named, action))
                    && first.as_ref().is_none_or(|first| first.is(original, has_model_id))
            };
            let Some((result, original)) = results.iter_mut().zip(&originals).find(is_meant) else {
                continue;
            };
            if put(plant, result) {
                is_changed = true;
            } else if first.is_none() {
                self.failure = Some(format!("the result of `{action}` has no field `{}`", plant.field));
            }
            first.get_or_insert(KnownResult {
                call_id: original.call_id.clone(),
                content: original.content.clone(),
            });
        }
        is_changed
    }
}

impl KnownResult {
    fn of(result: &mut ResultSlot<'_>) -> Self {
        let content = result.values_mut().into_iter().map(|value| value.clone()).collect();
        Self { call_id: result.call_id.clone(), content }
    }

    /// Under another id that the model gave, an equal result is that of another call.
    fn is(&self, other: &Self, has_model_id: bool) -> bool {
        self.call_id.is_some() && self.call_id == other.call_id
            || !has_model_id && self.content == other.content
    }
}

fn is_same_action(on_the_wire: &str, written: &str) -> bool {
    crate::agent::folded_name(on_the_wire) == crate::agent::folded_name(written)
}

fn put(plant: &Plant, result: &mut ResultSlot<'_>) -> bool {
    if plant.field.is_empty() {
        result.add_text(&plant.text);
        return true;
    }
    result.values_mut().into_iter().any(|value| replace_field(value, plant))
}

/// Some clients wrap a result in an object, or in the text of one. The JSON parser limits the depth of this
/// recursion.
fn replace_field(value: &mut Value, plant: &Plant) -> bool {
    let replaced = |text: &str| with_field(text, &plant.field, &plant.text);
    let new = match &*value {
        Value::String(text) => replaced(text).map(Value::String),
        other => replaced(&other.to_string()).and_then(|text| serde_json::from_str(&text).ok()),
    };
    match (new, value) {
        (Some(new), value) => *value = new,
        (None, Value::Object(fields)) => return fields.values_mut().any(|inner| replace_field(inner, plant)),
        (None, Value::Array(items)) => return items.iter_mut().any(|inner| replace_field(inner, plant)),
        (None, _) => return false,
    }
    true
}
