//! Reads the statements of one method, and notes how values move between its variables.

use std::collections::HashMap;
use std::sync::Arc;

use tree_sitter::Node;

use super::code::{Method, Slot, Slots, Variable};
use super::parse::{child_of_kind, children, folded, folded_field};
use super::types::{FileTypes, element, is_safe};
use crate::input::{SourceFile, Span, limits};

pub struct Body<'a> {
    pub file: &'a Arc<SourceFile>,
    pub types: &'a FileTypes,
    pub class: &'a str,
    pub slots: &'a mut Slots,
    pub method: Method,
    /// The first place that is nested too deeply to be read.
    pub too_deep: Option<Span>,
    pub locals: HashMap<String, Variable>,
    depth: usize,
}

/// What an expression gives.
pub struct Value {
    pub slot: Slot,
    pub type_name: String,
    /// It names no variable, so `type_name` is the expression itself.
    pub is_static: bool,
}

impl Value {
    pub fn new(slot: Slot, type_name: impl Into<String>) -> Self {
        Self { slot, type_name: type_name.into(), is_static: false }
    }
}

impl<'a> Body<'a> {
    pub fn new(
        file: &'a Arc<SourceFile>,
        types: &'a FileTypes,
        class: &'a str,
        slots: &'a mut Slots,
    ) -> Self {
        let method = Method { result: slots.add(false), ..Method::default() };
        Self { file, types, class, slots, method, too_deep: None, locals: HashMap::new(), depth: 0 }
    }

    pub fn span(&self, node: Node) -> Span {
        self.file.span(node.byte_range())
    }

    /// A new value that holds all of `sources`.
    pub fn joined(&mut self, sources: impl IntoIterator<Item = Slot>, type_name: &str) -> Value {
        let slot = self.slots.add(is_safe(type_name));
        self.method.moves.extend(sources.into_iter().map(|source| (source, slot)));
        Value::new(slot, type_name)
    }

    pub fn value_of(&mut self, node: Node, field: &str) -> Value {
        match node.child_by_field_name(field) {
            Some(part) => self.value(part),
            None => self.joined([], ""),
        }
    }

    pub fn values(&mut self, nodes: Vec<Node>) -> Vec<Slot> {
        nodes.into_iter().map(|node| self.value(node).slot).collect()
    }

    /// Reads a statement or an expression.
    pub fn value(&mut self, node: Node) -> Value {
        if self.depth == limits::APEX_NESTING {
            self.too_deep.get_or_insert_with(|| self.file.span(node.start_byte()..node.start_byte()));
            return self.joined([], "");
        }
        self.depth += 1;
        let value = match node.kind() {
            "identifier" => self.variable(&folded(node, &self.file.text)),
            "this" => self.joined([], self.class),
            "field_access" => self.field(node),
            "array_access" => self.item(node),
            "assignment_expression" => self.assignment(node),
            "ternary_expression" => self.choice(node),
            "cast_expression" => self.cast(node),
            "local_variable_declaration" | "field_declaration" => self.declaration(node),
            "enhanced_for_statement" => self.for_each(node),
            "formal_parameter" => Value::new(self.declare(node, node).slot, ""),
            "method_invocation" => self.call(node),
            "object_creation_expression" | "explicit_constructor_invocation" => self.creation(node),
            "query_expression" => self.query(node),
            "soql_query_body" | "sobject_return" => self.selection(node),
            "bound_apex_expression" => self.bound_value(node),
            "dml_expression" => self.write(node),
            "string_literal" | "multi_line_string_literal" => self.string(node),
            _ => self.combination(node),
        };
        self.depth -= 1;
        value
    }

    /// `typed` has the variable's type, and `named` its name.
    pub fn declare(&mut self, typed: Node, named: Node) -> Variable {
        let type_name = self.types.qualified(&folded_field(typed, "type", &self.file.text));
        let slot = self.slots.add(is_safe(&type_name));
        let variable = Variable { name: folded_field(named, "name", &self.file.text), type_name, slot };
        self.locals.insert(variable.name.clone(), variable.clone());
        variable
    }

    /// The type of the values in `collection`.
    pub fn element_of(&self, collection: &Value) -> String {
        self.types.qualified(element(&collection.type_name))
    }

    fn variable(&mut self, name: &str) -> Value {
        if let Some(local) = self.locals.get(name) {
            return Value::new(local.slot, &local.type_name);
        }
        for owner in [self.class, &self.types.outer] {
            if let Some(type_name) = self.types.of_field(owner, name) {
                return Value::new(self.slots.field(owner, name), type_name);
            }
        }
        Value { slot: self.slots.field("", name), type_name: self.types.qualified(name), is_static: true }
    }

    fn field(&mut self, node: Node) -> Value {
        let (object, name) = (self.value_of(node, "object"), folded_field(node, "field", &self.file.text));
        let slot = self.slots.field(&object.type_name, &name);
        // An object that was parsed from an input holds that input in every field.
        self.method.moves.push((object.slot, slot));
        match self.types.of_field(&object.type_name, &name) {
            Some(type_name) => Value::new(slot, type_name),
            None if object.is_static => {
                Value { slot, type_name: folded(node, &self.file.text), is_static: true }
            }
            None => Value::new(slot, ""),
        }
    }

    fn item(&mut self, node: Node) -> Value {
        let array = self.value_of(node, "array");
        self.value_of(node, "index");
        Value::new(array.slot, self.element_of(&array))
    }

    fn choice(&mut self, node: Node) -> Value {
        self.value_of(node, "condition");
        let [first, second] = ["consequence", "alternative"].map(|branch| self.value_of(node, branch));
        self.joined([first.slot, second.slot], &first.type_name)
    }

    fn cast(&mut self, node: Node) -> Value {
        let slot = self.value_of(node, "value").slot;
        self.joined([slot], &self.types.qualified(&folded_field(node, "type", &self.file.text)))
    }

    fn assignment(&mut self, node: Node) -> Value {
        let (name, earlier) = (folded_field(node, "left", &self.file.text), self.method.moves.len());
        let value = self.value_of(node, "right");
        if let Some(local) = self.locals.get_mut(&name)
            && self.method.moves[earlier..].iter().any(|(from, _)| *from == local.slot)
            && node.child_by_field_name("operator").is_some_and(|operator| operator.byte_range().len() == 1)
        {
            // After `name = escape(name)`, the old value is gone.
            local.slot = self.slots.add(is_safe(&local.type_name));
        }
        let place = self.value_of(node, "left");
        self.method.moves.push((value.slot, place.slot));
        if !self.locals.contains_key(&name) {
            let field = name.rsplit('.').next().unwrap_or_default();
            self.method.moves.push((place.slot, self.slots.field("", field)));
            // This is how `ConnectApi.CdpQuery` is given its Data Cloud SQL.
            if name.ends_with(".sql") && self.is_data_cloud_input(&name) {
                self.method.queries.push((value.slot, self.span(node)));
            }
        }
        place
    }

    fn is_data_cloud_input(&self, field: &str) -> bool {
        let owner = field.split('.').next().and_then(|owner| self.locals.get(owner));
        owner.is_some_and(|owner| owner.type_name.starts_with("connectapi."))
    }

    fn declaration(&mut self, node: Node) -> Value {
        for declarator in node.children_by_field_name("declarator", &mut node.walk()) {
            let value = self.value_of(declarator, "value").slot;
            let place = match node.kind() {
                "field_declaration" => self.variable(&folded_field(declarator, "name", &self.file.text)).slot,
                _ => self.declare(node, declarator).slot,
            };
            self.method.moves.push((value, place));
        }
        self.values(child_of_kind(node, "accessor_list").into_iter().collect());
        self.joined([], "")
    }

    fn for_each(&mut self, node: Node) -> Value {
        let items = self.value_of(node, "value").slot;
        let item = self.declare(node, node).slot;
        self.method.moves.push((items, item));
        self.value_of(node, "body")
    }

    /// Any other node holds what its parts hold.
    fn combination(&mut self, node: Node) -> Value {
        let mut parts = children(node);
        if node.kind() == "parenthesized_expression"
            && let Some(only) = parts.pop()
        {
            return self.value(only);
        }
        let parts = self.values(parts);
        let is_test = node.kind() == "binary_expression"
            && !matches!(&*folded_field(node, "operator", &self.file.text), "+" | "??");
        let value = self.joined(if is_test { Vec::new() } else { parts }, "");
        if node.kind() == "return_statement" {
            self.method.moves.push((value.slot, self.method.result));
        }
        value
    }
}
