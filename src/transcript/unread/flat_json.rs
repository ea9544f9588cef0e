//! A copy of a JSON value in two allocations.
//!
//! Readers take their documents apart, so each document is copied first. A clone would allocate for every
//! key, text and object.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;

use serde::{Serialize, Serializer};
use serde_json::{Map, Number, Value};

use crate::transcript::json::embedded;

/// A pointer finds a key in a larger object through an index.
const MOST_KEYS_COMPARED: usize = 32;

pub struct FlatJson {
    /// The root comes first. The children of each entry stand side by side.
    entries: Vec<Entry>,
    /// Every key and text.
    texts: String,
    /// The place of each child by its key, for the large objects that a pointer has led through.
    indexes: Option<HashMap<usize, HashMap<String, usize>>>,
}

struct Entry {
    key: Range<usize>,
    content: Content,
}

#[derive(Clone)]
enum Content {
    Null,
    Bool(bool),
    Number(Number),
    Text(Range<usize>),
    List(Range<usize>),
    Object(Range<usize>),
}

/// A value in a [`FlatJson`].
#[derive(Clone, Copy)]
pub struct Json<'a> {
    whole: &'a FlatJson,
    content: &'a Content,
}

pub enum Kind<'a> {
    Null,
    Bool(bool),
    Number(&'a Number),
    Text(&'a str),
    List,
    Object,
}

impl FlatJson {
    pub fn of(value: &Value) -> Self {
        let (mut entries, mut bytes) = (1, 0);
        measure(value, &mut entries, &mut bytes);
        let mut flat =
            Self { entries: Vec::with_capacity(entries), texts: String::with_capacity(bytes), indexes: None };
        flat.add_items(std::slice::from_ref(value));
        flat
    }

    /// The JSON that a format keeps inside `text`.
    pub fn inside(text: &str) -> Option<Self> {
        embedded(text).as_ref().map(Self::of)
    }

    pub fn root(&self) -> Json<'_> {
        self.at(0)
    }

    /// Gives the value at `pointer` to `read`, and leaves `null` in its place.
    pub fn take<T>(&mut self, pointer: &str, read: impl FnOnce(Json<'_>) -> T) -> Option<T> {
        let mut tokens = pointer.split('/');
        if tokens.next() != Some("") {
            return None;
        }
        let place = tokens.try_fold(0, |parent, token| self.child(parent, token))?;
        let found = read(self.at(place));
        self.entries[place].content = Content::Null;
        Some(found)
    }

    fn at(&self, place: usize) -> Json<'_> {
        Json { whole: self, content: &self.entries[place].content }
    }

    fn child(&mut self, parent: usize, token: &str) -> Option<usize> {
        let key_at = |place: usize| &self.texts[self.entries[place].key.clone()];
        let key = token.replace("~1", "/").replace("~0", "~");
        match self.entries[parent].content.clone() {
            Content::List(mut places) => places.nth(token.parse().ok()?),
            Content::Object(mut places) if places.len() <= MOST_KEYS_COMPARED => {
                places.find(|place| key_at(*place) == key)
            }
            Content::Object(places) => {
                let index = || places.map(|place| (key_at(place).to_owned(), place)).collect();
                self.indexes.get_or_insert_default().entry(parent).or_insert_with(index).get(&key).copied()
            }
            _ => None,
        }
    }

    /// Adds `children` side by side, and then what is inside them. The parser bounds the depth.
    fn add<'v>(&mut self, children: impl Iterator<Item = (&'v str, &'v Value)> + Clone) -> Range<usize> {
        let start = self.entries.len();
        let mut add_text = |text: &str| {
            self.texts.push_str(text);
            self.texts.len() - text.len()..self.texts.len()
        };
        self.entries.extend(children.clone().map(|(key, child)| Entry {
            key: add_text(key),
            content: match child {
                Value::Bool(flag) => Content::Bool(*flag),
                Value::Number(number) => Content::Number(number.clone()),
                Value::String(text) => Content::Text(add_text(text)),
                Value::Null | Value::Array(_) | Value::Object(_) => Content::Null,
            },
        }));
        let places = start..self.entries.len();
        for (place, (_, child)) in places.clone().zip(children) {
            self.entries[place].content = match child {
                Value::Array(items) => Content::List(self.add_items(items)),
                Value::Object(fields) => Content::Object(self.add_fields(fields)),
                _ => continue,
            };
        }
        places
    }

    fn add_items(&mut self, items: &[Value]) -> Range<usize> {
        self.add(items.iter().map(|item| ("", item)))
    }

    fn add_fields(&mut self, fields: &Map<String, Value>) -> Range<usize> {
        self.add(fields.iter().map(|(key, field)| (key.as_str(), field)))
    }
}

/// Adds up the values in `value`, and the bytes of their keys and texts.
fn measure(value: &Value, entries: &mut usize, bytes: &mut usize) {
    let mut add = |key: &str, child: &Value| {
        *entries += 1;
        *bytes += key.len();
        match child {
            Value::String(text) => *bytes += text.len(),
            _ => measure(child, entries, bytes),
        }
    };
    match value {
        Value::Array(items) => items.iter().for_each(|item| add("", item)),
        Value::Object(fields) => fields.iter().for_each(|(key, field)| add(key, field)),
        _ => {}
    }
}

impl<'a> Json<'a> {
    pub fn kind(self) -> Kind<'a> {
        match self.content {
            Content::Null => Kind::Null,
            Content::Bool(flag) => Kind::Bool(*flag),
            Content::Number(number) => Kind::Number(number),
            Content::Text(bytes) => Kind::Text(&self.whole.texts[bytes.clone()]),
            Content::List(_) => Kind::List,
            Content::Object(_) => Kind::Object,
        }
    }

    pub fn is_null(self) -> bool {
        matches!(self.content, Content::Null)
    }

    pub fn is_true(self) -> bool {
        matches!(self.content, Content::Bool(true))
    }

    pub fn as_str(self) -> Option<&'a str> {
        if let Content::Text(bytes) = self.content { Some(&self.whole.texts[bytes.clone()]) } else { None }
    }

    pub fn as_u64(self) -> Option<u64> {
        if let Content::Number(number) = self.content { number.as_u64() } else { None }
    }

    /// None unless it is a list.
    pub fn items(self) -> impl ExactSizeIterator<Item = Self> {
        let places = if let Content::List(places) = self.content { places.clone() } else { 0..0 };
        self.whole.entries[places].iter().map(move |entry| Self { content: &entry.content, ..self })
    }

    /// None unless it is an object.
    pub fn fields(self) -> impl ExactSizeIterator<Item = (&'a str, Self)> {
        let field = move |entry: &'a Entry| {
            (&self.whole.texts[entry.key.clone()], Self { content: &entry.content, ..self })
        };
        self.field_entries().iter().map(field)
    }

    /// The value at `key`, even if it is `null`.
    pub fn get(self, key: &str) -> Option<Self> {
        let has_key =
            |entry: &&Entry| entry.key.len() == key.len() && self.whole.texts[entry.key.clone()] == *key;
        self.field_entries().iter().find(has_key).map(|entry| Self { content: &entry.content, ..self })
    }

    /// Whether it has `key`, with any value but `null`.
    pub fn has(self, key: &str) -> bool {
        self.get(key).is_some_and(|value| !value.is_null())
    }

    pub fn text_at(self, key: &str) -> Option<&'a str> {
        self.get(key)?.as_str()
    }

    fn field_entries(self) -> &'a [Entry] {
        if let Content::Object(places) = self.content { &self.whole.entries[places.clone()] } else { &[] }
    }
}

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.kind() {
            Kind::Null => serializer.serialize_unit(),
            Kind::Bool(flag) => serializer.serialize_bool(flag),
            Kind::Number(number) => number.serialize(serializer),
            Kind::Text(text) => serializer.serialize_str(text),
            Kind::List => serializer.collect_seq(self.items()),
            Kind::Object => serializer.collect_map(self.fields()),
        }
    }
}

impl fmt::Display for Json<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_copy_reads_as_its_value() {
        let value = json!({"z": [1, -2.5, [], {"": null}], "ü\"": "a\n", "a": {"b": [true, u64::MAX]}});
        assert_eq!(FlatJson::of(&value).root().to_string(), value.to_string());
    }

    #[test]
    fn a_pointer_takes_what_it_takes_of_a_value() {
        let large: Value = (0..99).map(|number| (format!("k{number}"), json!([number]))).collect();
        let mut value = json!({"a/b": {"~": [0, "x"]}, "large": large, "": 1});
        let mut flat = FlatJson::of(&value);
        for pointer in [
            "/a~1b/~0/1",
            "/a~1b/~0/1",
            "/a~1b/~0/2",
            "/a~1b/~0/x",
            "/large/k70/0",
            "/large/k3",
            "/large/k3/0",
            "/large/k99",
            "/",
            "large",
            "/large",
            "/large/k5",
            "",
        ] {
            let expected = value.pointer_mut(pointer).map(|part| part.take().to_string());
            assert_eq!(flat.take(pointer, |part| part.to_string()), expected, "{pointer}");
        }
    }
}
