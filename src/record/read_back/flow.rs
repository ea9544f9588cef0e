//! Brings a flow's file, which is XML, and the org's copy, which is JSON, into one form to compare.

use std::collections::BTreeMap;

use jiff::Timestamp;
use roxmltree::Node;
use serde_json::Value;

use crate::input::limits;

/// Fields that only Flow Builder uses, or that say nothing of what the flow does.
const IGNORED: [&str; 6] = ["locationX", "locationY", "processMetadataValues", "status", "fullName", "urls"];
/// Values that mean the same as no value, and that an org may fill in.
const DEFAULTS: [(&str, &str); 6] = [
    ("runInMode", "DefaultMode"),
    ("environments", "Default"),
    ("flowTransactionModel", "CurrentTransaction"),
    ("iterationOrder", "Asc"),
    ("versionSegment", "1"),
    ("offset", "0"),
];
/// The order of these has no meaning, and an org may sort them. The same holds of a flow's own elements.
const UNORDERED: [&str; 5] =
    ["inputAssignments", "inputParameters", "outputAssignments", "outputParameters", "queriedFields"];

/// A flow, or a part of one. A field is always a list, as XML does not tell one item from a list of one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FlowPart {
    Text(String),
    Fields(BTreeMap<String, Vec<FlowPart>>),
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("it is nested deeper than the limit of {}", limits::NESTING)]
pub struct TooDeep;

impl FlowPart {
    pub fn of_xml(element: Node<'_, '_>) -> Result<Self, TooDeep> {
        let depth = element.ancestors().count() - 2;
        if depth > limits::NESTING {
            return Err(TooDeep);
        }
        if !element.children().any(|child| child.is_element()) {
            let texts = element.children().filter(Node::is_text).filter_map(|node| node.text());
            return Ok(Self::Text(texts.collect()));
        }
        let field = |child: Node<'_, '_>| Ok((child.tag_name().name().to_owned(), Self::of_xml(child)?));
        let fields: Result<_, _> = element.children().filter(Node::is_element).map(field).collect();
        Ok(Self::of_fields(fields?, depth == 0))
    }

    pub fn of_json(flow: &Value) -> Self {
        Self::of_value(flow, true)
    }

    fn of_value(value: &Value, is_root: bool) -> Self {
        match value {
            Value::Null => Self::Text(String::new()),
            Value::String(text) => Self::Text(text.clone()),
            Value::Object(members) => {
                let fields = members.iter().flat_map(|(name, value)| {
                    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
                    items.iter().map(move |item| (name.clone(), Self::of_value(item, false)))
                });
                Self::of_fields(fields.collect(), is_root)
            }
            other => Self::Text(other.to_string()),
        }
    }

    fn of_fields(given: Vec<(String, Self)>, is_root: bool) -> Self {
        let mut fields = BTreeMap::<String, Vec<Self>>::new();
        for (name, part) in given {
            let part = match part {
                Self::Text(text) => Self::Text(plain_text(&name, &text)),
                fields => fields,
            };
            if !says_nothing(&name, &part) {
                fields.entry(name).or_default().push(part);
            }
        }
        // An org repeats the name of a call's action.
        if fields.get("nameSegment") == fields.get("actionName") {
            fields.remove("nameSegment");
        }
        for (name, parts) in &mut fields {
            if is_root || UNORDERED.contains(&name.as_str()) {
                parts.sort_by(|a, b| (a.name(), a).cmp(&(b.name(), b)));
            }
        }
        Self::Fields(fields)
    }

    fn name(&self) -> Option<&str> {
        let Self::Fields(fields) = self else { return None };
        match fields.get("name").or_else(|| fields.get("field"))?.first()? {
            Self::Text(name) => Some(name),
            Self::Fields(_) => None,
        }
    }

    /// The way to the first place where the two differ, as in `recordCreates`, `Open`, `object`.
    pub fn difference<'a>(&'a self, other: &'a Self) -> Option<Vec<&'a str>> {
        let (Self::Fields(ours), Self::Fields(theirs)) = (self, other) else {
            return (self != other).then(Vec::new);
        };
        let name = ours.keys().chain(theirs.keys()).find(|name| ours.get(*name) != theirs.get(*name))?;
        let mut place = vec![name.as_str()];
        if let (Some(ours), Some(theirs)) = (ours.get(name), theirs.get(name))
            && ours.len() == theirs.len()
            && let Some((our, their)) = ours.iter().zip(theirs).find(|(our, their)| our != their)
        {
            place.extend(our.name());
            place.extend(our.difference(their).into_iter().flatten());
        }
        Some(place)
    }
}

/// Numbers and times are spelt in one way, and so are line ends.
fn plain_text(field: &str, text: &str) -> String {
    let text = text.trim();
    let respelt = match field {
        "apiVersion" | "numberValue" => text.parse::<f64>().ok().map(|number| number.to_string()),
        "dateTimeValue" => text.parse::<Timestamp>().ok().map(|time| time.to_string()),
        _ => None,
    };
    respelt.unwrap_or_else(|| text.replace("\r\n", "\n"))
}

fn says_nothing(field: &str, part: &FlowPart) -> bool {
    match part {
        _ if IGNORED.contains(&field) => true,
        FlowPart::Fields(fields) => fields.is_empty(),
        // A flag that is false means the same as a missing one, but a false `booleanValue` is a real value.
        FlowPart::Text(text) if text == "false" => !field.ends_with("Value"),
        FlowPart::Text(text) => text.is_empty() || DEFAULTS.contains(&(field, text.as_str())),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const FILE: &str = "<Flow xmlns='x'>
        <apiVersion>66.0</apiVersion>
        <variables><name>who</name><isInput>true</isInput><isOutput>false</isOutput></variables>
        <variables><name>paid</name><value><booleanValue>false</booleanValue></value></variables>
        <assignments>
            <name>Add</name><locationX>5</locationX>
            <assignmentItems><value><numberValue>1.0</numberValue></value></assignmentItems>
            <assignmentItems><value><stringValue>007</stringValue></value></assignmentItems>
        </assignments>
        <status>Active</status>
    </Flow>";

    /// Where the file differs from an org's copy of it, after `edit`.
    fn difference(edit: impl FnOnce(&mut Value)) -> Option<String> {
        let mut copy = json!({
            "apiVersion": 66, "runInMode": null, "isTemplate": false, "loops": [], "environments": ["Default"],
            "variables": [
                {"name": "paid", "isInput": false, "value": {"booleanValue": false, "stringValue": null}},
                {"name": "who", "isInput": true, "isOutput": null, "value": null},
            ],
            "assignments": [{"name": "Add", "locationX": 0, "connector": null, "assignmentItems": [
                {"value": {"numberValue": 1}}, {"value": {"stringValue": "007"}},
            ]}],
        });
        edit(&mut copy);
        let file = FlowPart::of_xml(roxmltree::Document::parse(FILE).unwrap().root_element()).unwrap();
        file.difference(&FlowPart::of_json(&copy)).map(|place| place.join("."))
    }

    #[test]
    fn nulls_defaults_layout_and_the_order_of_elements_make_no_difference() {
        assert_eq!(difference(|_| {}), None);
    }

    #[test]
    fn a_value_that_only_one_side_has_is_a_difference() {
        for (at, value, place) in [
            ("/runInMode", json!("SystemModeWithoutSharing"), "runInMode"),
            ("/isTemplate", json!(true), "isTemplate"),
            ("/loops", json!([{"name": "Again"}]), "loops"),
            ("/apiVersion", json!(65), "apiVersion"),
            ("/variables/1/isInput", json!(false), "variables.who.isInput"),
            ("/variables/0/value", json!(null), "variables.paid.value"),
            ("/assignments/0/connector", json!({"targetReference": "Pay"}), "assignments.Add.connector"),
            (
                "/assignments/0/assignmentItems/1/value/stringValue",
                json!("7"),
                "assignments.Add.assignmentItems.value.stringValue",
            ),
        ] {
            assert_eq!(difference(|copy| *copy.pointer_mut(at).unwrap() = value).as_deref(), Some(place));
        }
    }

    #[test]
    fn steps_keep_their_order() {
        let swap =
            |copy: &mut Value| copy["assignments"][0]["assignmentItems"].as_array_mut().unwrap().reverse();
        assert_eq!(difference(swap).unwrap(), "assignments.Add.assignmentItems.value.numberValue");
    }

    #[test]
    fn a_file_that_is_nested_too_deeply_is_refused() {
        let text = "<a>".repeat(limits::NESTING + 2) + &"</a>".repeat(limits::NESTING + 2);
        assert_eq!(FlowPart::of_xml(roxmltree::Document::parse(&text).unwrap().root_element()), Err(TooDeep));
    }
}
