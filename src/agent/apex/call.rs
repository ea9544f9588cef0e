//! Reads a call. Those of the platform that query, write, send or check a value are known here.

use tree_sitter::Node;

use super::body::{Body, Value};
use super::code::{CONSTRUCTOR, Call, Receiver, Slot};
use super::parse::{children, folded, folded_field};
use super::types::{element, is_safe};
use crate::agent::{Effect, Target};

/// Methods of a string that test what it is made of.
const TESTS: [&str; 5] = ["isalpha", "isalphanumeric", "isalphanumericspace", "isnumeric", "containsonly"];

fn arguments(node: Node<'_>) -> Vec<Node<'_>> {
    node.child_by_field_name("arguments").map(children).unwrap_or_default()
}

impl Body<'_> {
    pub(super) fn call(&mut self, node: Node) -> Value {
        let written = node.child_by_field_name("object");
        let object = written.map(|object| self.value(object));
        let values: Vec<_> = arguments(node).into_iter().map(|argument| self.value(argument)).collect();
        let name = folded_field(node, "name", &self.file.text);
        let slots: Vec<Slot> = values.iter().map(|value| value.slot).collect();
        let Some((object, written)) = object.zip(written) else {
            return self.add_call(Receiver::Own, name, slots, None);
        };
        let known =
            if object.is_static { self.static_call(node, &object.type_name, &name, &values) } else { None };
        if let Some(value) = known.or_else(|| self.instance_call(node, &object, &name, &slots)) {
            return value;
        }
        let receiver = match object.type_name.as_str() {
            _ if written.kind() == "super" => Receiver::Own,
            "" => Receiver::Unknown,
            _ if object.is_static => Receiver::Static(object.type_name, self.span(written)),
            _ => Receiver::Instance(object.type_name),
        };
        self.add_call(receiver, name, slots, Some(object.slot))
    }

    /// `new A()`, `this()` or `super()`.
    pub(super) fn creation(&mut self, node: Node) -> Value {
        let type_name = self.types.qualified(&folded_field(node, "type", &self.file.text));
        // In `new Case(Subject = text)`, the left side is no variable.
        let given = arguments(node).into_iter().map(|argument| match argument.kind() {
            "assignment_expression" => argument.child_by_field_name("right").unwrap_or(argument),
            _ => argument,
        });
        let slots = self.values(given.collect());
        if !element(&type_name).is_empty() {
            return self.joined(slots, &type_name);
        }
        if type_name == "httprequest" {
            self.method.effects.insert(Effect::Sends);
        }
        self.method
            .flows
            .extend(type_name.strip_prefix("flow.interview.").map(|flow| Target::new("flow", flow)));
        let receiver =
            if type_name.is_empty() { Receiver::Own } else { Receiver::Instance(type_name.clone()) };
        self.add_call(receiver, CONSTRUCTOR.to_owned(), slots, None);
        self.joined([], &type_name)
    }

    fn add_call(
        &mut self,
        receiver: Receiver,
        name: String,
        arguments: Vec<Slot>,
        object: Option<Slot>,
    ) -> Value {
        let value = self.joined(object, "");
        self.method.calls.push(Call { receiver, name, arguments, result: value.slot });
        value
    }

    /// `None` if the platform's classes have no such method that matters here.
    fn static_call(&mut self, node: Node, class: &str, name: &str, values: &[Value]) -> Option<Value> {
        let written =
            |argument: Option<&Node>| argument.map(|each| folded(*each, &self.file.text)).unwrap_or_default();
        let (first, last) = (written(arguments(node).first()), written(arguments(node).last()));
        let slots = values.iter().map(|value| value.slot);
        let is_query = ["query", "countquery", "getquerylocator", "getcursor", "find"];
        match (class, name) {
            ("database" | "search", _) if is_query.iter().any(|start| name.starts_with(start)) => {
                self.method.queries.push((values.first()?.slot, self.span(node)));
                self.method.filters.extend(slots);
                self.access(node, &last);
            }
            ("database", _) if self.written(name, values.first()?) => self.access(node, &last),
            ("connectapi.cdpquery", _) => {
                let span = self.span(node);
                self.method.queries.extend(slots.map(|slot| (slot, span.clone())));
            }
            ("messaging", "sendemail") => self.method.effects.extend([Effect::Sends]),
            ("flow.interview", "createinterview") if first.starts_with('\'') => {
                self.method.flows.push(Target::new("flow", first.trim_matches('\'')));
            }
            ("pattern", "matches") => self.slots.is_safe[values.last()?.slot] = true,
            ("string", "escapesinglequotes") => return Some(self.made_safe(slots)),
            _ if is_safe(class) => return Some(self.made_safe(slots)),
            _ => return None,
        }
        Some(self.joined([], ""))
    }

    /// The same for the methods of strings, collections and requests.
    fn instance_call(&mut self, node: Node, object: &Value, name: &str, slots: &[Slot]) -> Option<Value> {
        let is_collection = !element(&object.type_name).is_empty();
        let is_text = object.type_name == "string";
        let may_be_platforms = is_collection || is_text || object.type_name.is_empty() || object.is_static;
        match name {
            "setbody" | "setendpoint" if object.type_name == "httprequest" => {
                self.method.request_parts.push((*slots.first()?, self.span(node)));
            }
            "add" | "addall" | "put" | "putall" if is_collection => {
                self.method.moves.extend(slots.iter().map(|slot| (*slot, object.slot)));
            }
            _ if !may_be_platforms => return None,
            // If code looks a value up among allowed ones, assume that it refuses all others.
            "contains" | "containskey" | "matcher" if !is_text => self.slots.is_safe[*slots.first()?] = true,
            "size" | "length" | "indexof" | "isempty" if !object.is_static => {}
            _ if TESTS.contains(&name) => self.slots.is_safe[object.slot] = true,
            "get" | "remove" if is_collection || object.type_name.is_empty() => {
                return Some(self.joined([object.slot], &self.element_of(object)));
            }
            "tolowercase" | "touppercase" | "trim" if slots.is_empty() => {
                return Some(Value::new(object.slot, "string"));
            }
            "replace" | "replaceall" | "remove" if self.names_quote(*arguments(node).first()?) => {
                return Some(self.made_safe([object.slot]));
            }
            _ => return None,
        }
        Some(self.joined([], ""))
    }

    /// Whether it is a string with a quote in it, or a pattern for all but some characters.
    fn names_quote(&self, argument: Node) -> bool {
        let text = folded(argument, &self.file.text);
        ["\\'", "[^", "\\\\w", "\\\\d"].iter().any(|part| text.contains(part))
    }

    fn made_safe(&mut self, sources: impl IntoIterator<Item = Slot>) -> Value {
        let value = self.joined(sources, "");
        self.slots.is_safe[value.slot] = true;
        value
    }
}
