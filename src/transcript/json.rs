//! Parses JSON as logs really hold it: with `NaN`, or with half a surrogate pair.

use std::fmt;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use crate::input::limit_values;

/// Text that stands where JSON was expected.
pub struct NotJson(pub String);

/// JSON that a format keeps inside a string.
pub fn embedded(text: &str) -> Option<Value> {
    limit_values(text).ok()?;
    let parsed = serde_json::from_str(text).or_else(|_| serde_json::from_str(&repaired(text)));
    parsed.ok().map(|Lossless(value)| value)
}

/// Mends what Python and JavaScript write though JSON forbids it.
pub fn repaired(text: &str) -> String {
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"?|NaN|-?Infinity"#).expect("a valid pattern"));
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})|\\\\")
            .expect("a valid pattern")
    });
    let paired = |escape: &Captures| if escape.get(1).is_some() { r"\ufffd" } else { &escape[0] }.to_owned();
    let mended = |token: &Captures| match &token[0] {
        string if string.starts_with('"') => ESCAPE.replace_all(string, paired).into_owned(),
        number => format!("\"{number}\""),
    };
    TOKEN.replace_all(text, mended).into_owned()
}

/// A value that lost nothing in parsing. `Value` itself keeps only the last of two equal keys.
pub struct Lossless(pub Value);

impl<'de> Deserialize<'de> for Lossless {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(LosslessVisitor).map(Lossless)
    }
}

struct LosslessVisitor;

macro_rules! visit_scalars {
    ($($method:ident($kind:ty)),*) => {
        $(fn $method<E>(self, scalar: $kind) -> Result<Value, E> {
            Ok(scalar.into())
        })*
    };
}

impl<'de> Visitor<'de> for LosslessVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    visit_scalars!(visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(Lossless(item)) = list.next_element()? {
            items.push(item);
        }
        Ok(Value::Array(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let mut entries = Map::new();
        while let Some((key, Lossless(value))) = map.next_entry::<String, _>()? {
            if entries.is_empty() {
                // As much as it would grow to, by a shorter way.
                entries = Map::with_capacity(3);
            }
            match entries.entry(key) {
                serde_json::map::Entry::Vacant(slot) => drop(slot.insert(value)),
                serde_json::map::Entry::Occupied(first) if *first.get() == value => {}
                serde_json::map::Entry::Occupied(first) => {
                    return Err(A::Error::custom(format!("the key `{}` is given twice", first.key())));
                }
            }
        }
        Ok(Value::Object(entries))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_python_writes_is_mended_outside_strings_only() {
        let text = r#"[NaN, -Infinity, "NaN \" NaN", "\ud83d!", "\ud83d\ude00", "\\ud83d"]"#;
        let expected = json!(["NaN", "-Infinity", "NaN \" NaN", "\u{fffd}!", "😀", "\\ud83d"]);
        assert_eq!(embedded(text), Some(expected));
    }
}
