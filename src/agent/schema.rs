//! Reads parameters, descriptions and references out of a JSON Schema.

use std::collections::HashSet;

use serde_json::Value;

use super::Parameter;
use crate::input::{Node, Spanned};

/// The members of an object, each with its own schema.
pub fn properties(schema: &Node) -> impl Iterator<Item = (Parameter, &Node)> {
    let required = schema.get("required").map(Node::items).unwrap_or_default();
    let required: HashSet<&str> = required.iter().filter_map(Node::as_str).collect();
    schema.get("properties").map(Node::entries).unwrap_or_default().iter().map(move |(name, property)| {
        let declared = property.get("type").and_then(Node::as_str);
        let types = ["string", "number", "integer", "boolean", "array", "object"];
        let parameter = Parameter {
            name: name.clone(),
            json_type: types.into_iter().find(|name| Some(*name) == declared),
            is_required: required.contains(name.as_str()),
            is_open_to_model: property.get("enum").or_else(|| property.get("const")).is_none(),
            is_personal: false,
        };
        (parameter, property)
    })
}

/// Adds every key and value in `node` to `texts`: the model reads them all.
pub fn collect_texts(node: &Node, texts: &mut Vec<Spanned<String>>) {
    texts.extend(node.as_str().map(|text| Spanned { value: text.to_owned(), span: node.span.clone() }));
    node.items().iter().for_each(|item| collect_texts(item, texts));
    for (key, value) in node.entries() {
        texts.push(key.clone());
        collect_texts(value, texts);
    }
}

/// The schema that the `$ref` of `schema` points to. Only a reference into `root` is followed.
pub fn referred_schema<'a>(schema: &Value, root: &'a Value) -> Option<&'a Value> {
    root.pointer(schema["$ref"].as_str()?.strip_prefix('#')?)
}

/// The schemas that `schema` is made of: the members of its unions, and the one that it refers to.
pub fn member_schemas<'a>(schema: &'a Value, root: &'a Value) -> impl Iterator<Item = &'a Value> {
    let unions = ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|union| schema[union].as_array());
    unions.flatten().chain(referred_schema(schema, root))
}
