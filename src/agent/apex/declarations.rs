//! Reads the classes of one file, with their fields and methods.

use std::sync::Arc;

use tree_sitter::Node;

use super::body::Body;
use super::code::{CONSTRUCTOR, Class, INITIALIZER, Method, Sharing, Slots, Variable};
use super::parse::{child_of_kind, children, first_error, folded, folded_field, parse};
use super::types::{FileTypes, is_safe};
use crate::input::{SourceFile, Span};

const TYPE_KINDS: [&str; 3] = ["class_declaration", "interface_declaration", "enum_declaration"];

struct FileReader<'a> {
    file: &'a Arc<SourceFile>,
    slots: &'a mut Slots,
    types: FileTypes,
    unread: Option<Span>,
}

/// The outer class comes first. The span is where the file could not be read, if anywhere.
pub fn read(file: &Arc<SourceFile>, slots: &mut Slots) -> (Vec<Class>, Option<Span>) {
    let nothing = (Vec::new(), Some(file.span(0..0)));
    let Some(tree) = parse(&file.text) else { return nothing };
    let unread = first_error(tree.root_node()).map(|node| file.span(node.start_byte()..node.start_byte()));
    let is_type = |node: &Node| TYPE_KINDS.contains(&node.kind());
    let Some(outer) = children(tree.root_node()).into_iter().find(is_type) else {
        return (Vec::new(), unread.or(nothing.1));
    };
    let mut reader = FileReader { file, slots, types: FileTypes::default(), unread };
    let inner: Vec<_> = members(outer).into_iter().filter(is_type).collect();
    reader.types.outer = folded_field(outer, "name", &reader.file.text);
    reader.types.inner = inner.iter().map(|class| folded_field(*class, "name", &reader.file.text)).collect();
    let all: Vec<_> = std::iter::once(outer).chain(inner).collect();
    let inputs: Vec<_> = all.iter().map(|class| reader.fields(*class)).collect();
    let classes = all.into_iter().zip(inputs).map(|(class, inputs)| reader.class(class, inputs)).collect();
    (classes, reader.unread)
}

fn members(class: Node<'_>) -> Vec<Node<'_>> {
    class.child_by_field_name("body").map(children).unwrap_or_default()
}

impl FileReader<'_> {
    /// Its modifiers such as `withsharing`, and the names of its annotations.
    fn modifiers(&self, node: Node) -> Vec<String> {
        let all = child_of_kind(node, "modifiers").map(children).unwrap_or_default();
        let name = |each: Node| folded(each.child_by_field_name("name").unwrap_or(each), &self.file.text);
        all.into_iter().map(name).collect()
    }

    /// Notes the type of each field, and returns the invocable ones.
    fn fields(&mut self, class: Node) -> Vec<Variable> {
        let (owner, mut inputs) =
            (self.types.qualified(&folded_field(class, "name", &self.file.text)), Vec::new());
        for field in members(class).into_iter().filter(|member| member.kind() == "field_declaration") {
            let type_name = self.types.qualified(&folded_field(field, "type", &self.file.text));
            let is_input = self.modifiers(field).iter().any(|name| name == "invocablevariable");
            for declarator in field.children_by_field_name("declarator", &mut field.walk()) {
                let name = folded_field(declarator, "name", &self.file.text);
                let slot = self.slots.field(&owner, &name);
                self.slots.is_safe[slot] |= is_safe(&type_name);
                if is_input {
                    let slots = [slot, self.slots.field("", &name)];
                    inputs.extend(slots.map(|slot| Variable {
                        name: name.clone(),
                        type_name: type_name.clone(),
                        slot,
                    }));
                }
                self.types.fields.insert((owner.clone(), name), type_name.clone());
            }
        }
        inputs
    }

    fn class(&mut self, class: Node, inputs: Vec<Variable>) -> Class {
        let name = self.types.qualified(&folded_field(class, "name", &self.file.text));
        let lists =
            ["interfaces", "extends_interfaces"].into_iter().filter_map(|kind| child_of_kind(class, kind));
        let supertypes = child_of_kind(class, "superclass").into_iter().chain(lists.flat_map(children));
        let supertypes = supertypes
            .flat_map(children)
            .map(|each| self.types.qualified(&folded(each, &self.file.text)))
            .collect();
        let sharing = self.modifiers(class).iter().find_map(|modifier| match modifier.as_str() {
            "withsharing" => Some(Sharing::With),
            "withoutsharing" => Some(Sharing::Without),
            "inheritedsharing" => Some(Sharing::Inherited),
            _ => None,
        });
        let (methods, rest): (Vec<_>, Vec<_>) = (members(class).into_iter())
            .filter(|member| !TYPE_KINDS.contains(&member.kind()))
            .partition(|member| matches!(member.kind(), "method_declaration" | "constructor_declaration"));
        let mut methods: Vec<_> = methods.into_iter().map(|method| self.method(&name, method)).collect();
        methods.push(Method { name: INITIALIZER.to_owned(), ..self.body(&name, &[], &rest) });
        let modifiers = child_of_kind(class, "modifiers").map(children).unwrap_or_default();
        let start = modifiers.into_iter().find(|each| each.kind() == "modifier").unwrap_or(class);
        let end = class.child_by_field_name("name").unwrap_or(class);
        let declaration = self.file.span(start.start_byte()..end.end_byte());
        Class { name, declaration, sharing: sharing.unwrap_or(Sharing::Unnamed), supertypes, inputs, methods }
    }

    fn method(&mut self, class: &str, method: Node) -> Method {
        let modifiers = self.modifiers(method);
        let has = |wanted| modifiers.iter().any(|modifier| modifier == wanted);
        let parameters = method.child_by_field_name("parameters").map(children).unwrap_or_default();
        let is_constructor = method.kind() == "constructor_declaration";
        let read = self.body(class, &parameters, method.child_by_field_name("body").as_slice());
        self.slots.is_safe[read.result] = is_safe(&folded_field(method, "type", &self.file.text));
        Method {
            name: if is_constructor {
                CONSTRUCTOR.to_owned()
            } else {
                folded_field(method, "name", &self.file.text)
            },
            is_static: has("static"),
            is_invocable: has("invocablemethod"),
            ..read
        }
    }

    fn body(&mut self, class: &str, parameters: &[Node], code: &[Node]) -> Method {
        let mut body = Body::new(self.file, &self.types, class, self.slots);
        body.method.parameters =
            parameters.iter().map(|parameter| body.declare(*parameter, *parameter)).collect();
        for node in code {
            body.value(*node);
        }
        self.unread = self.unread.take().or(body.too_deep);
        body.method
    }
}
