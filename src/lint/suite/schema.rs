//! What a tool's JSON Schema allows. Whatever is not understood allows everything.

use std::cell::Cell;

use serde_json::{Value, json};

use crate::agent::member_schemas;
use crate::check::{equal, items, number};

/// Ends the walk through a schema that refers to itself.
const MOST_STEPS: usize = 2000;
const MOST_DEPTH: usize = 32;
/// A string in one of these formats is never a number.
const TEXT_FORMATS: [&str; 8] = ["date", "date-time", "time", "duration", "email", "uri", "uuid", "hostname"];

static ANYTHING: Value = Value::Null;

pub struct Schema<'a> {
    root: &'a Value,
    steps: Cell<usize>,
}

impl<'a> Schema<'a> {
    pub fn new(root: &'a Value) -> Self {
        Self { root, steps: Cell::new(0) }
    }

    /// The schema of what a check finds at a dotted path.
    pub fn at(&self, path: &str) -> Value {
        self.below(self.root, path, 0)
    }

    fn below(&self, schema: &Value, path: &str, depth: usize) -> Value {
        if depth > MOST_DEPTH {
            return Value::Null;
        }
        let (name, rest) = path.split_once('.').map_or((path, None), |(name, rest)| (name, Some(rest)));
        let onward =
            |next: &Value| rest.map_or_else(|| next.clone(), |rest| self.below(next, rest, depth + 1));
        let in_option = |option: &Value| {
            if let Some(whole) = option["properties"].get(path) {
                whole.clone()
            } else if !has_type(option, "array") {
                onward(option["properties"].get(name).unwrap_or(&option["additionalProperties"]))
            } else if name.parse::<usize>().is_ok() {
                onward(item_of(option))
            } else {
                json!({"type": "array", "items": self.items(&self.below(item_of(option), path, depth + 1))})
            }
        };
        json!({"anyOf": self.options(schema).into_iter().map(in_option).collect::<Vec<_>>()})
    }

    /// The schema of what `any` and `every` look at. A single value is a list of one.
    pub fn items(&self, schema: &Value) -> Value {
        let of_option = |option: &Value| match types(option)[..] {
            [_] if has_type(option, "array") => item_of(option).clone(),
            _ if has_type(option, "array") => Value::Null,
            _ => option.clone(),
        };
        json!({"anyOf": self.options(schema).into_iter().map(of_option).collect::<Vec<_>>()})
    }

    /// Whether some value that `schema` allows equals `value`, as checks compare them.
    pub fn allows(&self, schema: &Value, value: &Value, ignore_case: bool) -> bool {
        let is_of_type = |option: &Value, name: &str| match (name, value) {
            ("array", Value::Array(all)) => {
                all.iter().all(|item| self.allows(item_of(option), item, ignore_case))
            }
            ("object", Value::Object(all)) => {
                all.iter().all(|(key, item)| self.allows(&option["properties"][key], item, ignore_case))
            }
            ("array" | "object", _) => false,
            ("string", _) => !value.is_array() && !value.is_object(),
            ("number", _) => number(value).is_some(),
            ("integer", _) => number(value).is_some_and(|number| number.fract() == 0.0),
            ("boolean", _) => [true, false].iter().any(|flag| equal(&json!(flag), value, false)),
            _ => true,
        };
        let is_allowed = |option: &Value| match choices(option) {
            Some(choices) => choices.iter().any(|choice| equal(choice, value, ignore_case)),
            None => types(option).is_empty() || types(option).iter().any(|name| is_of_type(option, name)),
        };
        value.is_null() || self.options(schema).into_iter().any(is_allowed)
    }

    /// Whether a value can be a number. Many tools take their amounts as text, and checks read those.
    pub fn allows_a_number(&self, schema: &Value) -> bool {
        self.options(schema).into_iter().any(|option| {
            let may_be_number = |name: &String| match name.as_str() {
                "string" => !option["format"].as_str().is_some_and(|format| TEXT_FORMATS.contains(&format)),
                name => !["boolean", "array", "object"].contains(&name),
            };
            types(option).is_empty() || types(option).iter().any(may_be_number)
        })
    }

    /// Every value that it allows besides null, if it lists them.
    pub fn all_values(&self, schema: &Value) -> Option<Vec<Value>> {
        let of_option = |option: &Value| match choices(option) {
            Some(choices) => Some(choices.to_vec()),
            None if types(option) == ["boolean"] => Some(vec![json!(true), json!(false)]),
            None => None,
        };
        Some(self.options(schema).into_iter().map(of_option).collect::<Option<Vec<_>>>()?.concat())
    }

    /// The names of the types that it allows.
    pub fn type_names(&self, schema: &Value) -> Vec<String> {
        let mut names: Vec<String> = self.options(schema).into_iter().flat_map(types).collect();
        names.dedup();
        names
    }

    /// The plain schemas that `schema` stands for through references and unions, without null's. Never empty.
    fn options<'s>(&'s self, schema: &'s Value) -> Vec<&'s Value> {
        let (mut open, mut plain) = (vec![schema], Vec::new());
        while let Some(next) = open.pop() {
            self.steps.set(self.steps.get() + 1);
            if self.steps.get() > MOST_STEPS {
                return vec![&ANYTHING];
            }
            let members: Vec<&Value> = member_schemas(next, self.root).collect();
            let says_it_itself =
                !types(next).is_empty() && members.iter().any(|member| choices(member).is_none());
            if !members.is_empty() && choices(next).is_none() && !says_it_itself {
                open.extend(members.into_iter().rev());
            } else if next["type"] != "null" {
                plain.push(next);
            }
        }
        if plain.is_empty() { vec![&ANYTHING] } else { plain }
    }
}

/// Without null, and in lower case, since Gemini writes `STRING`.
fn types(schema: &Value) -> Vec<String> {
    let names = items(&schema["type"]).iter().filter_map(Value::as_str).map(str::to_lowercase);
    names.filter(|name| name != "null").collect()
}

fn has_type(schema: &Value, name: &str) -> bool {
    types(schema).iter().any(|known| known == name)
}

fn choices(schema: &Value) -> Option<&[Value]> {
    // Some tools put the choices of a list's items on the list itself.
    if has_type(schema, "array") {
        return None;
    }
    schema.get("const").map(std::slice::from_ref).or(schema["enum"].as_array().map(Vec::as_slice))
}

fn item_of(list: &Value) -> &Value {
    if list.get("prefixItems").is_some() { &ANYTHING } else { &list["items"] }
}
