//! Reads a method's queries and writes, and what its strings say of dynamic ones.

use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use super::body::{Body, Value};
use super::parse::{child_of_kind, children, folded, folded_field};
use super::types::element;
use crate::agent::{Effect, is_persons_record_id, words};

struct Patterns {
    selection: Regex,
    bind: Regex,
    query_path: Regex,
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let pattern = |text| Regex::new(text).expect("the pattern is valid");
    Patterns {
        selection: pattern(
            r#"^'+\s*(?:(?i:select\s(?<fields>(?s:.*?))\sfrom)|[^']*?FROM)\s+"?(?<object>[A-Za-z0-9_]+)"#,
        ),
        bind: pattern(r"(?i)(?:=|\sin|\slike)\s*:\s*([a-z0-9_]+)"),
        query_path: pattern(r"(?i)/ssot/query|/api/v[0-9]/query|/query(?:all)?/?\?q="),
    }
});

impl Body<'_> {
    /// A query in brackets. Its records hold nothing of what picked them.
    pub(super) fn query(&mut self, node: Node) -> Value {
        for body in children(node) {
            // Sharing rules do not apply to custom metadata.
            if !folded_field(body, "from_clause", &self.file.text).ends_with("__mdt") {
                let clauses = children(body).into_iter().filter(|clause| clause.kind() == "with_clause");
                let mode: String = clauses.map(|clause| folded(clause, &self.file.text)).collect();
                self.access(node, &mode);
            }
            self.value(body);
        }
        self.joined([], "")
    }

    /// A query, a subquery, or one object of a search.
    pub(super) fn selection(&mut self, node: Node) -> Value {
        let text = |node: Node| self.file.text.get(node.byte_range()).unwrap_or_default();
        let from = node.child_by_field_name("from_clause").unwrap_or(node);
        let object = children(from).first().and_then(|object| text(*object).split_whitespace().next());
        let fields = node.child_by_field_name("select_clause").map(children).unwrap_or_default();
        let fields: Vec<_> =
            fields.into_iter().filter(|field| field.kind() != "subquery").map(text).collect();
        self.method.effects.extend(Effect::of_reading(object.unwrap_or_default(), &fields));
        self.values(children(node));
        self.joined([], "")
    }

    pub(super) fn bound_value(&mut self, node: Node) -> Value {
        let bound = self.values(children(node));
        self.method.filters.extend(bound);
        self.joined([], "")
    }

    /// A statement such as `delete as user orders`.
    pub(super) fn write(&mut self, node: Node) -> Value {
        let part =
            |kind| child_of_kind(node, kind).map(|part| folded(part, &self.file.text)).unwrap_or_default();
        let (verb, mode) = (part("dml_type"), part("dml_security_mode"));
        let records = self.value_of(node, "target");
        self.written(&verb, &records);
        self.access(node, &format!("{mode}_mode"));
        self.joined([], "")
    }

    /// Notes the effect of `verb`, and says whether it is one that writes.
    pub(super) fn written(&mut self, verb: &str, records: &Value) -> bool {
        let effect = match verb.trim_end_matches("immediate").trim_end_matches("async") {
            "insert" => Effect::Creates,
            "update" | "upsert" | "merge" | "undelete" | "convertlead" => Effect::Updates,
            "delete" | "emptyrecyclebin" => Effect::Deletes,
            _ => return false,
        };
        let object = [element(&records.type_name), &records.type_name].map(words).concat();
        let is_logging = effect != Effect::Deletes && object.iter().any(|word| word == "log");
        if !is_logging {
            self.method.effects.insert(effect);
        }
        true
    }

    /// Notes that `node` touches records. `mode` is the folded text that may name its access level.
    pub(super) fn access(&mut self, node: Node, mode: &str) {
        let span = self.span(node);
        if mode.contains("system_mode") {
            self.method.system_access.get_or_insert_with(|| span.clone());
        }
        if !mode.contains("user_mode") {
            self.method.access.get_or_insert(span);
        }
    }

    pub(super) fn string(&mut self, node: Node) -> Value {
        let (span, value) = (self.span(node), self.joined([], "string"));
        let text = span.text();
        if let Some(found) = PATTERNS.selection.captures(text) {
            let fields = found.name("fields").map(|list| list.as_str().split(',').collect::<Vec<_>>());
            self.method.effects.extend(Effect::of_reading(&found["object"], &fields.unwrap_or_default()));
        }
        let bound =
            PATTERNS.bind.captures_iter(text).filter_map(|bind| self.locals.get(&bind[1].to_lowercase()));
        self.method.filters.extend(bound.map(|variable| variable.slot));
        if PATTERNS.query_path.is_match(text) {
            self.method.query_paths.push(value.slot);
        }
        if is_persons_record_id(text.trim_matches('\'')) {
            self.method.record_ids.push(span);
        }
        value
    }
}
