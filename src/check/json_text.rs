//! Arguments that a model sent as JSON inside a string.

use serde_json::Value;

use crate::transcript::embedded;

pub enum JsonText {
    /// Any value but such a string.
    Plain,
    /// The list or map that the string holds.
    Holds(Value),
    /// It starts as a list or a map, but was cut off or is not JSON. An action may still make sense of it.
    Unreadable,
}

impl JsonText {
    pub fn of(value: &Value) -> Self {
        let Some(text) = value.as_str() else { return Self::Plain };
        if text.starts_with(char::is_alphanumeric) {
            return Self::Plain;
        }
        let start = text.trim_start().trim_start_matches("```json").trim_start_matches(['`', '"', ' ', '\n']);
        let may_be_json = match start.split_at_checked(1) {
            Some(("{", _)) => true,
            // Unlike a subject line such as `[urgent] Hello`.
            Some(("[", rest)) => {
                !rest.trim_start().starts_with(char::is_alphabetic) || rest.trim_end().ends_with(']')
            }
            _ => false,
        };
        if !may_be_json {
            return Self::Plain;
        }
        match embedded(text) {
            Some(twice @ Value::String(_)) => Self::of(&twice),
            Some(inner) => Self::Holds(inner),
            None => Self::Unreadable,
        }
    }
}

pub fn has_unreadable_json(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_unreadable_json),
        Value::Object(entries) => entries.values().any(has_unreadable_json),
        _ => matches!(JsonText::of(value), JsonText::Unreadable),
    }
}
