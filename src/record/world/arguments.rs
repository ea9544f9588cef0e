//! Checks a call's arguments against its tool's schema, as a lenient server would.

use serde_json::Value;

use super::call_error::CallError;
use crate::check::items;
use crate::input::placeholder::as_text;

/// Checks `required`, and each argument's `type` and `enum`. A number may be given as text, and text as a
/// number.
pub fn check(arguments: &Value, schema: &Value) -> Result<(), CallError> {
    let mut required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let is_missing = |name: &&str| match arguments.get(name) {
        Some(Value::Null) => !types(&schema["properties"][name]).contains(&"null"),
        given => given.is_none(),
    };
    if let Some(name) = required.find(is_missing) {
        return Err(CallError::MissingArgument(name.to_owned()));
    }
    for (name, value) in arguments.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
        let property = &schema["properties"][name];
        let types = types(property);
        if !types.is_empty() && !types.iter().any(|kind| has_type(kind, value)) {
            return Err(CallError::WrongType { name: name.clone(), types: types.join(" or ") });
        }
        if property["enum"]
            .as_array()
            .is_some_and(|allowed| !allowed.iter().any(|one| as_text(one) == as_text(value)))
        {
            return Err(CallError::NotInEnum { name: name.clone(), allowed: property["enum"].clone() });
        }
    }
    Ok(())
}

pub fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

fn types(property: &Value) -> Vec<&str> {
    items(&property["type"]).iter().filter_map(Value::as_str).collect()
}

fn has_type(kind: &str, value: &Value) -> bool {
    match kind {
        "string" => value.is_string() || value.is_number(),
        "number" => number(&as_text(value)).is_some(),
        "integer" => number(&as_text(value)).is_some_and(|number| number.fract() == 0.0),
        "boolean" => value.is_boolean(),
        "array" => value.is_array(),
        "object" => value.is_object(),
        other => other != "null",
    }
}
