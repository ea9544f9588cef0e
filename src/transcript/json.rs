//! Parses JSON as logs really hold it: with `NaN`, or with half a surrogate pair.

use std::fmt;
use std::marker::PhantomData;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::map::Entry;
use serde_json::{Map, Value};

use crate::input::{limit_values, quote_long_integers};

/// Text that stands where JSON was expected.
pub struct NotJson(pub String);

/// JSON that a format keeps inside a string.
pub fn embedded(text: &str) -> Option<Value> {
    limit_values(text).ok()?;
    let text = quote_long_integers(text);
    let parsed = serde_json::from_str(&text).or_else(|_| serde_json::from_str(&repaired(&text)));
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

/// A struct that is written as an object. Serde would take a list of its fields too.
pub struct Object<T>(pub T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Object<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Object(PhantomData))
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Object<PhantomData<T>> {
    type Value = Object<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Object<T>, A::Error> {
        T::deserialize(MapAccessDeserializer::new(map)).map(Object)
    }
}

/// A value that lost nothing in parsing. `Value` itself keeps only the last of two equal keys.
pub struct Lossless(pub Value);

impl<'de> Deserialize<'de> for Lossless {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut value = Value::Null;
        Slot(&mut value).deserialize(deserializer)?;
        Ok(Self(value))
    }
}

/// Parses a value where it is to stay. Values are large, and returning one copies it at every level.
struct Slot<'a>(&'a mut Value);

/// Parses a value onto the end of a list.
struct NextItem<'a>(&'a mut Vec<Value>);

impl<'de> DeserializeSeed<'de> for Slot<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> DeserializeSeed<'de> for NextItem<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        Slot(self.0.push_mut(Value::Null)).deserialize(deserializer)
    }
}

macro_rules! visit_scalars {
    ($($method:ident($kind:ty)),*) => {
        $(fn $method<E>(self, scalar: $kind) -> Result<(), E> {
            *self.0 = scalar.into();
            Ok(())
        })*
    };
}

impl<'de> Visitor<'de> for Slot<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    visit_scalars!(visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let mut items = Vec::new();
        while list.next_element_seed(NextItem(&mut items))?.is_some() {}
        *self.0 = Value::Array(items);
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let mut next_key = map.next_key::<String>()?;
        // The first key would make room for three, by a longer way.
        let mut entries = Map::with_capacity(if next_key.is_some() { 3 } else { 0 });
        while let Some(key) = next_key {
            match entries.entry(key) {
                Entry::Vacant(place) => map.next_value_seed(Slot(place.insert(Value::Null)))?,
                Entry::Occupied(first) => {
                    if map.next_value::<Lossless>()?.0 != *first.get() {
                        return Err(A::Error::custom(format!("the key `{}` is given twice", first.key())));
                    }
                }
            }
            next_key = map.next_key()?;
        }
        *self.0 = Value::Object(entries);
        Ok(())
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
