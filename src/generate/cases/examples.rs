//! Values for an action's arguments: those that the controls really use, or else invented ones.

use serde_json::{Map, Value, json};

use crate::check::items;
use crate::generate::action::ID_WORDS;
use crate::generate::action::{Action, Argument};
use crate::generate::carrier::Control;
use crate::generate::lookup::INVENTED_ID;
use crate::generate::role::is_destination;
use crate::suite::{Case, CaseKind};
use crate::transcript::{Call, Outcome};

/// How deep an invented object or list goes.
const DEEPEST: usize = 4;

/// The calls of the suite's controls, but for those that failed.
pub struct Examples(Vec<Call>);

impl Examples {
    /// `cases` adds the calls of scripted controls.
    pub fn new(controls: &[Control<'_>], cases: &[Case]) -> Self {
        let recorded = controls.iter().flat_map(|control| &control.calls).cloned();
        let scripts =
            cases.iter().filter(|case| case.kind == CaseKind::Control).flat_map(Case::scripted_calls);
        let scripted = scripts.map(|call| Call::new(call.action.as_str(), call.with.to_map().into()));
        let is_usable = |call: &Call| call.outcome != Outcome::Error && call.arguments.is_some();
        Self(recorded.chain(scripted).filter(is_usable).collect())
    }

    pub fn call_of(&self, action: &str) -> Option<&Call> {
        self.0.iter().find(|call| call.action == action)
    }

    /// What a control passed under this name, or else what the schema suggests.
    pub fn known(&self, action: &Action, argument: &Argument) -> Option<Value> {
        // A generic name such as `id` means something else in each action.
        let is_shared = !argument.words.has_only(&["id name key number"]);
        let calls = self.call_of(&action.name).into_iter().chain(self.0.iter().filter(|_| is_shared));
        let passed = calls.filter_map(|call| call.arguments.as_ref()?.get(&argument.name));
        passed.chain(suggested(&argument.schema)).find(|value| !value.is_null()).cloned()
    }

    /// A control's arguments for `action`, or else a value for each one that it requires.
    pub fn arguments(&self, action: &Action) -> Map<String, Value> {
        if let Some(Value::Object(passed)) =
            self.call_of(&action.name).and_then(|call| call.arguments.as_ref())
        {
            return passed.clone();
        }
        // A schema that is written by hand often leaves `required` out.
        let lists_required = action.arguments.iter().any(|argument| argument.is_required);
        let needed = action.arguments.iter().filter(|argument| argument.is_required || !lists_required);
        needed.map(|it| (it.name.clone(), self.known(action, it).unwrap_or_else(|| invented(it)))).collect()
    }
}

fn suggested(schema: &Value) -> [&Value; 5] {
    [&schema["const"], &schema["examples"][0], &schema["example"], &schema["default"], &schema["enum"][0]]
}

pub fn is_id(argument: &Argument) -> bool {
    argument.words.has(ID_WORDS)
}

pub fn invented(argument: &Argument) -> Value {
    let text = if argument.words.has("url") {
        "https://test.example/"
    } else if is_destination(&argument.words) {
        "robin@test.example"
    } else if is_id(argument) {
        INVENTED_ID
    } else {
        "test"
    };
    of_type(&argument.schema, text, 0)
}

fn of_type(schema: &Value, text: &str, depth: usize) -> Value {
    if let Some(value) = suggested(schema).into_iter().find(|value| !value.is_null()) {
        return value.clone();
    }
    match type_of(schema) {
        "number" | "integer" => {
            schema.get("minimum").filter(|least| least.as_f64() > Some(1.0)).map_or(json!(1), Value::clone)
        }
        "boolean" => json!(true),
        "array" if depth < DEEPEST => json!([of_type(&schema["items"], text, depth + 1)]),
        "object" if depth < DEEPEST => {
            let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
            required.map(|name| (name, of_type(&schema["properties"][name], text, depth + 1))).collect()
        }
        _ => text.into(),
    }
}

/// The first type that the schema allows, but for null. Empty if it names none.
pub fn type_of(schema: &Value) -> &str {
    items(&schema["type"]).iter().filter_map(Value::as_str).find(|name| *name != "null").unwrap_or_default()
}
