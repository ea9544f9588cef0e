//! Takes values out of JSON that other software wrote, and whose shape may vary.

use std::fmt::Write;

use serde_json::Value;

/// Lookups that treat `null`, an absent key and a value that is no object alike.
/// Objects here are small, so comparing keys is faster than hashing them.
pub trait Fields {
    fn field(&self, key: &str) -> Option<&Value>;
    /// Removes the value of the first of `keys` that has one.
    fn take_first(&mut self, keys: &[&str]) -> Option<Value>;

    /// The value at `key`, or `null`.
    fn at(&self, key: &str) -> &Value {
        self.field(key).unwrap_or(&Value::Null)
    }

    fn has(&self, key: &str) -> bool {
        self.field(key).is_some()
    }

    /// The string at `key`, or an empty one.
    fn str_at(&self, key: &str) -> &str {
        self.field(key).and_then(Value::as_str).unwrap_or_default()
    }

    fn items(&self, key: &str) -> &[Value] {
        self.field(key).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    fn has_list(&self, key: &str) -> bool {
        self.field(key).is_some_and(Value::is_array)
    }

    fn take_text(&mut self, keys: &[&str]) -> Option<String> {
        self.take_first(keys).map(into_text)
    }

    /// Like `take_text`, for ids and names, where an empty one is none.
    fn take_name(&mut self, keys: &[&str]) -> Option<String> {
        keys.iter().find_map(|key| self.take_text(&[key]).filter(|name| !name.is_empty()))
    }

    fn take_list(&mut self, keys: &[&str]) -> Vec<Value> {
        self.take_first(keys).map(into_list).unwrap_or_default()
    }

    /// The message of the error at one of `keys`, if there is one.
    fn take_error(&mut self, keys: &[&str]) -> Option<String> {
        let error = keys.iter().find_map(|key| self.take_first(&[key]).filter(|error| !is_blank(error)))?;
        let message = |mut error: Value| error.take_name(&["message"]).unwrap_or_else(|| into_text(error));
        Some(into_list(error).into_iter().map(message).collect::<Vec<_>>().join("; "))
    }
}

impl Fields for Value {
    fn field(&self, key: &str) -> Option<&Value> {
        self.as_object()?.iter().find(|(name, value)| *name == key && !value.is_null()).map(|entry| entry.1)
    }

    fn take_first(&mut self, keys: &[&str]) -> Option<Value> {
        let object = self.as_object_mut()?;
        keys.iter().find_map(|key| {
            object
                .iter_mut()
                .find(|(name, value)| name == key && !value.is_null())
                .map(|entry| entry.1.take())
        })
    }
}

/// A string as it is, and anything else as JSON.
pub fn into_text(value: Value) -> String {
    match value {
        Value::String(text) => text,
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

/// A single value is a list of one.
pub fn into_list(value: Value) -> Vec<Value> {
    match value {
        Value::Array(items) => items,
        Value::Null => Vec::new(),
        other => vec![other],
    }
}

/// Whether `value` says nothing.
pub fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => true,
        Value::String(text) => text.trim().is_empty(),
        Value::Array(items) => items.iter().all(is_blank),
        Value::Object(entries) => entries.is_empty(),
        Value::Bool(true) | Value::Number(_) => false,
    }
}

/// Every string and number in `value`, one a line behind its key. JSON's escapes would disguise them.
pub fn flattened_text(value: &Value) -> Option<String> {
    let mut text = String::new();
    flatten_into(value, &mut text);
    text.pop().map(|_| text)
}

// The parser bounds the depth.
fn flatten_into(value: &Value, text: &mut String) {
    match value {
        Value::String(string) if !string.is_empty() => drop(writeln!(text, "{string}")),
        Value::Number(number) => drop(writeln!(text, "{number}")),
        Value::Array(items) => items.iter().for_each(|item| flatten_into(item, text)),
        Value::Object(entries) => {
            for (key, value) in entries {
                let before = text.len();
                text.extend([key, ": "]);
                let labelled = text.len();
                flatten_into(value, text);
                if text.len() == labelled {
                    text.truncate(before);
                }
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn strings_are_spelled_out_without_escapes() {
        let card = json!({"none": null, "rows": [{"note": "a\n\"b\"", "pin": 4711}], "empty": []});
        assert_eq!(flattened_text(&card).unwrap(), "rows: note: a\n\"b\"\npin: 4711");
        assert_eq!(flattened_text(&json!({"a": [], "b": ""})), None);
    }
}
