//! Parses YAML into nodes, within the limits.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError, StrInput, StructureStyle, Tag};

use super::merge::{MERGE_KEY, merge};
use super::node::{over_limit, refuse_duplicate_keys};
use super::{Node, Shape, SourceFile, Span, Spanned};
use crate::input::{Diagnostic, limits};

/// Parses a file of one document. An empty file is null.
pub fn parse_yaml(file: &Arc<SourceFile>) -> Result<Node, Diagnostic> {
    only_document(file, parse_yaml_documents(file)?)
}

/// As GitHub reads a workflow: it knows anchors, and refuses merge keys.
pub fn parse_yaml_without_merges(file: &Arc<SourceFile>) -> Result<Node, Diagnostic> {
    only_document(file, Reader { allows_merges: false, ..Reader::new(file) }.documents()?)
}

/// Every document of a file that is not empty. The limits hold for all of them together.
pub fn parse_yaml_documents(file: &Arc<SourceFile>) -> Result<Vec<Node>, Diagnostic> {
    Reader::new(file).documents()
}

fn only_document(file: &Arc<SourceFile>, mut documents: Vec<Node>) -> Result<Node, Diagnostic> {
    if let Some(second) = documents.get(1) {
        return Err(Diagnostic::bad_input("a second YAML document starts here")
            .at(&second.span)
            .help("only a file of cases may hold several; join them, or give each its own file"));
    }
    let nothing = Shape::Scalar { text: String::new(), quoted: false };
    Ok(documents.pop().unwrap_or_else(|| Node { span: file.span(0..0), shape: nothing }))
}

/// The bytes counted for a value beside its text, so that many small copies count too.
const NODE_BYTES: usize = 16;

/// What has been built so far, counting each copy that anchors and aliases make.
#[derive(Clone, Copy, Default)]
struct Size {
    nodes: usize,
    bytes: usize,
}

struct Reader<'a> {
    file: &'a Arc<SourceFile>,
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Node>,
    size: Size,
    allows_merges: bool,
}

impl<'a> Reader<'a> {
    fn new(file: &'a Arc<SourceFile>) -> Self {
        let parser = Parser::new_from_str(&file.text);
        Self { file, parser, anchors: HashMap::new(), size: Size::default(), allows_merges: true }
    }

    fn documents(mut self) -> Result<Vec<Node>, Diagnostic> {
        let mut documents = Vec::new();
        while let Some((event, span)) = self.next()? {
            if event.is_node() {
                documents.push(self.node(event, span, 0, false)?);
            }
        }
        documents.retain(|document| !document.is_null());
        Ok(documents)
    }

    fn next(&mut self) -> Result<Option<(Event<'a>, Span)>, Diagnostic> {
        loop {
            match self.parser.next_event().transpose() {
                Ok(Some((Event::Comment { .. }, _))) => {}
                Ok(found) => {
                    let span = |at: granit_parser::Span| self.file.span(at.byte_range().unwrap_or(0..0));
                    return Ok(found.map(|(event, at)| (event, span(at))));
                }
                Err(error) => return Err(syntax_problem(self.file, &error)),
            }
        }
    }

    fn node(
        &mut self,
        event: Event<'a>,
        span: Span,
        depth: usize,
        is_item: bool,
    ) -> Result<Node, Diagnostic> {
        let anchor = event.anchor_id();
        let is_text = event.tag().map(|tag| is_str_tag(tag, &span)).transpose()?.unwrap_or(false);
        self.grow(event.scalar().map_or(0, |(text, _)| text.len()), depth, &span)?;
        let node = match event {
            Event::Scalar { value, style, .. } => {
                let quoted = is_text || !matches!(style, ScalarStyle::Plain { .. });
                Node { span, shape: Shape::Scalar { text: value.into_owned(), quoted } }
            }
            Event::SequenceStart { style, .. } => {
                let (items, range) = self.children(&span, style, depth, true)?;
                Node { span: self.file.span(range), shape: Shape::List(items) }
            }
            Event::MappingStart { style, .. } => {
                let (children, range) = self.children(&span, style, depth, false)?;
                Node {
                    span: self.file.span(range),
                    shape: Shape::Map(entries(children, self.allows_merges, is_item)?),
                }
            }
            Event::Alias { anchor_id, .. } if self.anchors.contains_key(&anchor_id) => {
                let shape = self.anchors[&anchor_id].shape.clone();
                let node = Node { span, shape };
                self.count_copy(&node, depth)?;
                node
            }
            _ => return Err(Diagnostic::bad_input("an alias cannot stand inside what it names").at(&span)),
        };
        if let Some(anchor) = anchor {
            self.count_copy(&node, depth)?;
            self.anchors.insert(anchor, node.clone());
        }
        Ok(node)
    }

    fn children(
        &mut self,
        start: &Span,
        style: StructureStyle,
        depth: usize,
        are_items: bool,
    ) -> Result<(Vec<Node>, Range<usize>), Diagnostic> {
        let mut children: Vec<Node> = Vec::new();
        let mut range = start.range.clone();
        while let Some((event, span)) = self.next()? {
            if matches!(event, Event::SequenceEnd { .. } | Event::MappingEnd { .. }) {
                // A block ends where the next thing starts, so its last child marks the end.
                if style == StructureStyle::Flow {
                    range.end = span.range.end.min(span.range.start + 1);
                }
                break;
            }
            let child = self.node(event, span, depth + 1, are_items)?;
            if !child.span.range.is_empty() {
                range.end = child.span.range.end;
            }
            children.push(child);
        }
        Ok((children, range))
    }

    fn count_copy(&mut self, node: &Node, depth: usize) -> Result<(), Diagnostic> {
        self.grow(node.as_str().map_or(0, str::len), depth, &node.span)?;
        for (key, value) in node.entries() {
            self.grow(key.len(), depth, &key.span)?;
            self.count_copy(value, depth + 1)?;
        }
        node.items().iter().try_for_each(|item| self.count_copy(item, depth + 1))
    }

    fn grow(&mut self, bytes: usize, depth: usize, span: &Span) -> Result<(), Diagnostic> {
        self.size.nodes += 1;
        self.size.bytes += bytes;
        if depth > limits::NESTING {
            Err(over_limit("levels of nesting", limits::NESTING, span))
        } else if self.size.nodes > limits::NODES {
            Err(over_limit("values, with aliases expanded", limits::NODES, span))
        } else if self.size.bytes > limits::FILE_BYTES {
            Err(over_limit("of text, with aliases expanded", limits::mib(limits::FILE_BYTES), span))
        } else if self.size.bytes + self.size.nodes * NODE_BYTES > self.file.text.len() * limits::ALIAS_GROWTH
        {
            Err(over_limit("times its own size, with aliases expanded", limits::ALIAS_GROWTH, span))
        } else {
            Ok(())
        }
    }
}

/// Whether the tag is `!!str`. Any other would be dropped in silence, so it is refused.
fn is_str_tag(tag: &Tag, span: &Span) -> Result<bool, Diagnostic> {
    if tag.is_yaml_core_schema_tag("str") {
        return Ok(true);
    }
    Err(Diagnostic::bad_input(format!("the YAML tag `{}` is not supported", tag.original()))
        .at(span)
        .help("put text that starts with `!` in quotes"))
}

fn entries(
    children: Vec<Node>,
    allows_merges: bool,
    is_item: bool,
) -> Result<Vec<(Spanned<String>, Node)>, Diagnostic> {
    let mut entries = Vec::with_capacity(children.len() / 2);
    let mut children = children.into_iter();
    let mut merge_at = None;
    while let (Some(key), Some(mut value)) = (children.next(), children.next()) {
        let Shape::Scalar { text, quoted } = key.shape else {
            return Err(Diagnostic::bad_input("a key must be plain text")
                .at(&key.span)
                .help("put text that starts with `{` or `[` in quotes"));
        };
        if text == MERGE_KEY && !quoted {
            if !allows_merges {
                return Err(Diagnostic::bad_input("this file cannot have merge keys (`<<`)").at(&key.span));
            }
            if merge_at.replace(entries.len()).is_some() {
                return Err(Diagnostic::bad_input("the key `<<` is given twice")
                    .at(&key.span)
                    .help("merge several maps with `<<: [*first, *second]`"));
            }
        }
        if value.span.range.is_empty() {
            value.span = key.span.clone();
        }
        entries.push((Spanned { value: text, span: key.span }, value));
    }
    refuse_duplicate_keys(&entries)?;
    if let Some(index) = merge_at {
        merge(&mut entries, index, is_item)?;
    }
    Ok(entries)
}

fn syntax_problem(file: &Arc<SourceFile>, error: &ScanError) -> Diagnostic {
    let at = error.marker().byte_offset().unwrap_or(0);
    let span = file.span(at..at + 1);
    let line = &file.text[file.line_range(span.location().line)];
    let indent = &line[..line.len() - line.trim_start().len()];
    let problem = Diagnostic::bad_input(format!("this is not valid YAML: {}", error.info())).at(&span);
    if matches!(error.kind(), ErrorKind::UnknownAnchor) {
        problem.help("`*name` needs a `&name` above it, with no `---` between them; put other text in quotes")
    } else if indent.contains('\t') {
        problem.help("this line is indented with a tab; YAML needs spaces")
    } else if indent.contains('\u{a0}') {
        problem.help("this line is indented with no-break spaces; YAML needs plain ones")
    } else if line.starts_with("```") {
        problem.help("remove the Markdown fence around the file")
    } else if file.text.contains(":\u{a0}") {
        problem.help("a colon in this file has a no-break space after it; YAML needs a plain one")
    } else if line.contains(['“', '”', '„', '‘', '’']) {
        problem.help("curly quotes do not quote in YAML; use \" or '")
    } else if line.starts_with("<<<<<<<") || file.text.contains("\n=======\n") {
        problem.help("the file holds an unresolved merge conflict")
    } else if line.matches(": ").count() > 1 {
        problem.help("put text that holds `: ` in quotes")
    } else {
        problem
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn parse(text: &str) -> Result<Node, Diagnostic> {
        parse_yaml(&SourceFile::new("a.yml", text))
    }

    #[test]
    fn only_plain_numbers_are_numbers() {
        let node = parse("[007, 7, 1.5, no, true, '1', +4930, 2026-01-02, 12345678901234567890123, 1e5, ~]");
        let expected = json!([
            "007",
            7,
            1.5,
            "no",
            true,
            "1",
            "+4930",
            "2026-01-02",
            "12345678901234567890123",
            "1e5",
            null
        ]);
        assert_eq!(node.unwrap().to_json(), expected);
    }

    #[test]
    fn spans_cover_their_values() {
        let node = parse("ü: 1\nlist:\n  - a: {b: c}  # why\n\n  - d: e\nend: 1\n").unwrap();
        let texts: Vec<_> = node.get("list").unwrap().items().iter().map(|item| item.span.text()).collect();
        assert_eq!(texts, ["a: {b: c}", "d: e"]);
    }

    #[test]
    fn aliases_work_but_bombs_and_deep_nesting_are_refused() {
        assert_eq!(parse("a: &x [1]\nb: *x").unwrap().to_json(), json!({"a": [1], "b": [1]}));
        let levels = (1..9).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9)));
        let bomb = format!("a0: &a0 x\n{}", levels.collect::<String>());
        assert!(parse(&bomb).unwrap_err().to_string().contains("limit of 100 times its own size"));
        assert!(
            parse(&(bomb + &"#".repeat(50_000))).unwrap_err().to_string().contains("limit of 250000 values")
        );
        assert!(
            parse(&("[".repeat(99) + &"]".repeat(99))).unwrap_err().to_string().contains("levels of nesting")
        );
    }

    #[test]
    fn what_would_be_lost_is_refused() {
        assert!(
            parse("a: 1\na: 2").unwrap_err().to_string().starts_with("a.yml:2:1: the key `a` is given twice")
        );
        assert!(parse("a: 1\n---\na: 2").unwrap_err().to_string().contains("second YAML document"));
        assert!(parse("a: !important text").unwrap_err().to_string().contains("`!important`"));
    }

    #[test]
    fn documents_share_the_limits_and_no_anchor() {
        let documents = |text: &str| parse_yaml_documents(&SourceFile::new("a.yml", text));
        assert_eq!(documents("---\na: 1\n---\n# gone\n---\nb: 2\n...\n---\n").unwrap().len(), 2);
        let problem = documents("a: &x {b: 1}\n---\n<<: *x").unwrap_err().to_string();
        assert!(problem.starts_with("a.yml:3:5") && problem.contains("no `---` between"), "{problem}");
        let large = format!("---\na: &a [{}]\nb: [{}]\n", "12345678,".repeat(1000), "*a,".repeat(30));
        assert_eq!(documents(&large.repeat(7)).unwrap().len(), 7);
        assert!(documents(&large.repeat(8)).unwrap_err().to_string().contains("limit of 250000 values"));
    }

    #[test]
    fn a_tab_is_named() {
        assert!(parse("a:\n\tb: 1\n").unwrap_err().to_string().contains("indented with a tab"));
    }
}
