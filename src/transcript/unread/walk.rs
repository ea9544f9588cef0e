//! Goes through a document, and collects what is not accounted for.

use std::fmt::Write;

use serde_json::Value;

use super::Accounted;
use super::bookkeeping::{SHORTEST_CANARY, is_bookkeeping, is_odd_key, is_routine};
use super::call_shape::{CallShape, is_action_name, names_calls, names_one_call};
use super::early_ending::early_ending;
use super::flat_json::{FlatJson, Json, Kind};
use super::literals::without_copies;
use crate::transcript::UnreadPart;
use crate::transcript::text_calls::calls_in_text;

const USUAL_POINTER_BYTES: usize = 48;

impl Accounted {
    /// The unread parts of `document`, which stands at the pointer `start`.
    pub fn unread_parts(&self, document: &Value, start: &str) -> Vec<UnreadPart> {
        self.unread_parts_of(FlatJson::of(document).root(), start)
    }

    /// The same, for a document that was copied before it was read.
    pub fn unread_parts_of(&self, document: Json<'_>, start: &str) -> Vec<UnreadPart> {
        let mut walk = Walk { accounted: self, start, parts: Vec::new() };
        walk.visit("", document, None);
        walk.parts
    }
}

/// OpenTelemetry writes `name: text` as `{"key": name, "value": {"stringValue": text}}`. `key` is above `object`.
fn attribute_name<'a>(key: &'a str, object: Json<'a>) -> Option<&'a str> {
    let has_any = |wanted: &[&str]| wanted.iter().any(|key| object.get(key).is_some());
    match object.fields().len() {
        1 if has_any(&["stringValue", "intValue", "arrayValue", "values"]) => Some(key),
        2 if has_any(&["value"]) => object.text_at("key"),
        _ => None,
    }
}

struct Walk<'a> {
    accounted: &'a Accounted,
    start: &'a str,
    parts: Vec<UnreadPart>,
}

/// The way to a value. It is put into words only for a part that is unread.
struct Path<'a> {
    parent: Option<&'a Path<'a>>,
    last: Segment<'a>,
}

enum Segment<'a> {
    Key(&'a str),
    Index(usize),
}

fn keys_of<'a>(path: Option<&'a Path<'a>>) -> impl Iterator<Item = &'a str> {
    std::iter::successors(path, |path| path.parent).filter_map(|path| match path.last {
        Segment::Key(key) => Some(key),
        Segment::Index(_) => None,
    })
}

fn write_pointer(path: Option<&Path<'_>>, pointer: &mut String) {
    let Some(path) = path else { return };
    write_pointer(path.parent, pointer);
    pointer.push('/');
    match path.last {
        Segment::Key(key) if key.bytes().any(|c| c == b'~' || c == b'/') => {
            pointer.push_str(&key.replace('~', "~0").replace('/', "~1"));
        }
        Segment::Key(key) => pointer.push_str(key),
        Segment::Index(index) => drop(write!(pointer, "{index}")),
    }
}

impl Walk<'_> {
    /// `key` is the nearest one above `value`. The parser bounds the depth.
    fn visit(&mut self, key: &str, value: Json<'_>, path: Option<&Path<'_>>) {
        match value.kind() {
            Kind::Text(text) => self.visit_text(key, text, path),
            Kind::Number(number) if !number.is_f64() => {
                let digits = number.to_string();
                if digits.len() >= SHORTEST_CANARY {
                    self.visit_text(key, &digits, path);
                }
            }
            Kind::List if self.are_unread_codes(key, value) => {
                self.push(path, value.to_string());
            }
            Kind::List if self.are_unread_call_names(key, value) => {
                self.push(path, value.to_string()).looks_like_call = true;
            }
            Kind::List => {
                for (index, item) in value.items().enumerate() {
                    self.visit(key, item, Some(&Path { parent: path, last: Segment::Index(index) }));
                }
            }
            Kind::Object => {
                if let Some(shape) = CallShape::of(key, value).filter(|shape| !self.accounted.has_call(shape))
                {
                    self.push(path, shape.name.to_owned()).looks_like_call = true;
                }
                let name = attribute_name(key, value);
                for (key, field) in value.fields() {
                    let path = Some(&Path { parent: path, last: Segment::Key(key) });
                    if is_odd_key(key) && !self.accounted.has_field("", key) {
                        self.push(path, key.to_owned());
                    }
                    if early_ending(value, key, field).is_some_and(|it| !self.accounted.has_finish(&it)) {
                        self.push(path, field.to_string()).looks_like_early_ending = true;
                    }
                    self.visit(name.filter(|_| key != "key").unwrap_or(key), field, path);
                }
            }
            Kind::Number(_) | Kind::Bool(_) | Kind::Null => {}
        }
    }

    fn visit_text(&mut self, key: &str, text: &str, path: Option<&Path<'_>>) {
        let accounted = self.accounted;
        let is_bookkeeping = is_bookkeeping(key, text);
        if is_bookkeeping && is_routine(key, text, keys_of(path))
            || accounted.has_field(key, text)
            || accounted.has_action(text)
            || text.trim().is_empty()
        {
            return;
        }
        if text.trim_start().starts_with(['{', '[', '"'])
            && let Some(parsed) = FlatJson::inside(text)
        {
            return self.visit(key, parsed.root(), path);
        }
        if is_bookkeeping {
            self.push(path, text.to_owned()).is_bookkeeping = true;
            return;
        }
        let rest = without_copies(text, |quoted| accounted.has_text(quoted));
        let is_new = |name: &Option<&str>| name.is_none_or(|name| !accounted.has_action(name));
        let looks_like_call = names_one_call(key, text) || calls_in_text(&rest).iter().any(is_new);
        self.push(path, rest.into_owned()).looks_like_call = looks_like_call;
    }

    /// A list of small numbers may spell a text.
    fn are_unread_codes(&self, key: &str, list: Json<'_>) -> bool {
        list.items().len() >= SHORTEST_CANARY
            && list.items().all(|item| item.as_u64().is_some())
            && !list.items().all(|item| self.accounted.has_field(key, &item.to_string()))
    }

    /// As in `"tools_used": ["issue_refund"]`.
    fn are_unread_call_names(&self, key: &str, list: Json<'_>) -> bool {
        let is_new = |name: &str| {
            is_action_name(name) && !self.accounted.has_action(name) && !self.accounted.has_field(key, name)
        };
        list.items().filter_map(Json::as_str).any(is_new) && names_calls(key)
    }

    fn push(&mut self, path: Option<&Path<'_>>, text: String) -> &mut UnreadPart {
        let mut pointer = String::with_capacity(USUAL_POINTER_BYTES);
        pointer.push_str(self.start);
        write_pointer(path, &mut pointer);
        self.parts.push_mut(UnreadPart { pointer, text, ..UnreadPart::default() })
    }
}
