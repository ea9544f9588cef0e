//! Parses a class with a bound on the work, and helps to read the tree.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::time::Instant;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use crate::input::limits;

/// The parser gets the text in pieces, so that it can be seen to read the same bytes again and again.
const PIECE_BYTES: usize = 256;
/// What one report of progress counts for. The parser makes one every hundred operations.
const PROGRESS_COST: usize = 1;
/// What it counts for after a syntax error, from which it is costly to recover.
const RECOVERY_COST: usize = 20;

/// `None` if the text is too long, or takes too much work. Steps are counted, so that every machine
/// gives the same answer. The clock is a last resort, as the parser's steps can grow slow.
pub fn parse(text: &str) -> Option<Tree> {
    if text.len() > limits::APEX_BYTES || opens_too_many_types(text) {
        return None;
    }
    let started = Instant::now();
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_sfapex::apex::LANGUAGE.into()).expect("the grammar fits the parser");
    let (spent, budget) = (Cell::new(0), 2000 + text.len() / 8);
    let is_within_budget = |cost| {
        spent.set(spent.get() + cost);
        spent.get() <= budget
    };
    let mut piece = |at: usize, _| {
        let rest = text.as_bytes().get(at..).unwrap_or_default();
        if is_within_budget(1) { &rest[..rest.len().min(PIECE_BYTES)] } else { &[] }
    };
    let mut progress = |state: &ParseState| {
        let cost = if state.has_error() { RECOVERY_COST } else { PROGRESS_COST };
        if is_within_budget(cost) && started.elapsed().as_secs() < limits::APEX_SECONDS {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    };
    let tree = parser.parse_with_options(
        &mut piece,
        None,
        Some(ParseOptions::new().progress_callback(&mut progress)),
    );
    if is_within_budget(0) { tree } else { None }
}

/// Each `<` of `a < b < c` may open a generic type, and the parser's time grows with their square.
fn opens_too_many_types(text: &str) -> bool {
    let mut open = 0_usize;
    text.bytes().any(|byte| {
        open = match byte {
            b'<' => open + 1,
            b'>' => open.saturating_sub(1),
            b';' | b'{' | b'}' => 0,
            _ => open,
        };
        open > limits::NESTING
    })
}

/// Its named children, without comments.
pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    let is_code = |child: &Node| !child.kind().ends_with("_comment");
    node.named_children(&mut node.walk()).filter(is_code).collect()
}

pub fn child_of_kind<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    children(node).into_iter().find(|child| child.kind() == kind)
}

/// Where the first syntax error is, if there is one.
pub fn first_error(root: Node<'_>) -> Option<Node<'_>> {
    if !root.has_error() {
        return None;
    }
    let mut found = root;
    while let Some(child) = found.children(&mut found.walk()).find(Node::has_error) {
        found = child;
    }
    Some(found)
}

/// The [`folded`] text of one of its fields. It is empty if the node has no such field.
pub fn folded_field(node: Node<'_>, field: &str, text: &str) -> String {
    node.child_by_field_name(field).map(|part| folded(part, text)).unwrap_or_default()
}

/// Its text in lower case and with no white space, as Apex ignores both.
pub fn folded(node: Node<'_>, text: &str) -> String {
    let written = text.get(node.byte_range()).unwrap_or_default();
    written.chars().filter(|c| !c.is_whitespace()).take(limits::NAME_BYTES).collect::<String>().to_lowercase()
}
