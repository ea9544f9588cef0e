//! A tool's JSON Schema with its references and unions spelled out, as generators such as Pydantic write many.

use std::ptr;

use serde_json::{Map, Value};

use crate::agent::referred_schema;

/// A schema may refer to itself, so the depth and the number of references are limited.
const DEEPEST: usize = 12;
const MOST_REFERENCES: usize = 500;

/// Of a union it takes the first choice but null, or an `enum` of them all if each is a constant.
pub fn plain_schema(root: &Value) -> Value {
    Resolver { root, references_left: MOST_REFERENCES, open: Vec::new() }.plain(root, 0).into()
}

struct Resolver<'a> {
    root: &'a Value,
    references_left: usize,
    /// The schemas that were referred to on the way to the one at hand.
    open: Vec<&'a Value>,
}

impl<'a> Resolver<'a> {
    fn plain(&mut self, schema: &'a Value, depth: usize) -> Map<String, Value> {
        let Some(own) = schema.as_object().filter(|_| depth < DEEPEST) else { return Map::new() };
        let mut plain = self.referred_to(schema, depth);
        let members = |key: &str| schema[key].as_array().into_iter().flatten();
        let choices: Vec<&Value> =
            members("anyOf").chain(members("oneOf")).filter(|choice| choice["type"] != "null").collect();
        match choices.iter().map(|choice| choice.get("const").cloned()).collect::<Option<Vec<_>>>() {
            Some(constants) if !constants.is_empty() => drop(plain.insert("enum".into(), constants.into())),
            _ => choices.iter().take(1).for_each(|first| merge(&mut plain, self.plain(first, depth + 1))),
        }
        members("allOf").for_each(|part| merge(&mut plain, self.plain(part, depth + 1)));
        let spelled = own.iter().filter_map(|(key, value)| {
            let value = match (key.as_str(), value) {
                ("$ref" | "$defs" | "definitions" | "anyOf" | "oneOf" | "allOf", _) => return None,
                ("items", _) => self.plain(value, depth + 1).into(),
                ("properties", Value::Object(all)) => {
                    all.iter().map(|(name, inner)| (name.clone(), self.plain(inner, depth + 1))).collect()
                }
                _ => value.clone(),
            };
            Some((key.clone(), value))
        });
        merge(&mut plain, spelled.collect());
        plain
    }

    fn referred_to(&mut self, schema: &'a Value, depth: usize) -> Map<String, Value> {
        let Some(target) = referred_schema(schema, self.root) else { return Map::new() };
        if self.references_left == 0 || self.open.iter().any(|open| ptr::eq(*open, target)) {
            return Map::new();
        }
        self.references_left -= 1;
        self.open.push(target);
        let plain = self.plain(target, depth + 1);
        self.open.pop();
        plain
    }
}

fn merge(schema: &mut Map<String, Value>, more: Map<String, Value>) {
    for (key, value) in more {
        match (schema.get_mut(&key), value) {
            (Some(Value::Object(known)), Value::Object(new)) if key == "properties" => known.extend(new),
            (Some(Value::Array(known)), Value::Array(new)) if key == "required" => known.extend(new),
            (_, value) => drop(schema.insert(key, value)),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn references_and_unions_are_spelled_out_and_a_loop_ends() {
        let schema = json!({
            "$defs": {
                "tier": {"enum": ["a", "b"]},
                "line": {"type": "object", "properties": {"next": {"$ref": "#/$defs/line"}}},
            },
            "allOf": [{"properties": {"mode": {"oneOf": [{"const": 1}, {"const": 2}]}}}],
            "properties": {
                "tier": {"anyOf": [{"type": "null"}, {"$ref": "#/$defs/tier"}], "default": "b"},
                "lines": {"type": "array", "items": {"$ref": "#/$defs/line"}},
                "lost": {"$ref": "https://schemas.example/a"},
            },
        });
        let expected = json!({"properties": {
            "mode": {"enum": [1, 2]},
            "tier": {"enum": ["a", "b"], "default": "b"},
            "lines": {"type": "array", "items": {"type": "object", "properties": {"next": {}}}},
            "lost": {},
        }});
        assert_eq!(plain_schema(&schema), expected);
    }
}
