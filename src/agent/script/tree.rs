//! Nests a script's lines by their indentation.

use std::ops::Range;

use super::lexer::{Lexer, SyntaxErrors, Token, TokenKind};
use crate::input::limits;

pub struct Line<'a> {
    /// Never empty.
    pub tokens: Vec<Token<'a>>,
    pub children: Vec<Line<'a>>,
    indent: usize,
}

impl<'a> Line<'a> {
    /// The key and the value of `key: value`.
    pub fn entry(&self) -> Option<(&Token<'a>, &[Token<'a>])> {
        match self.tokens.as_slice() {
            [key, colon, value @ ..] if colon.text == ":" => Some((key, value)),
            _ => None,
        }
    }

    /// The kind and the name of `kind name:`.
    pub fn named_block(&self) -> Option<(&'a str, &Token<'a>)> {
        match self.tokens.as_slice() {
            [kind, name, colon, ..] if colon.text == ":" => Some((kind.text, name)),
            _ => None,
        }
    }

    /// What follows these keywords, if the line starts with them and is no entry.
    pub fn after(&self, keywords: &[&str]) -> Option<&[Token<'a>]> {
        let (start, rest) = self.tokens.split_at_checked(keywords.len())?;
        let matches = start.iter().map(|token| token.text).eq(keywords.iter().copied());
        (matches && self.entry().is_none()).then_some(rest)
    }

    pub fn has_key(&self, key: &str) -> bool {
        self.entry().is_some_and(|(found, _)| found.text == key)
    }

    /// The lines under every child with this key.
    pub fn under(&self, key: &'static str) -> impl Iterator<Item = &Line<'a>> {
        self.children.iter().filter(move |child| child.has_key(key)).flat_map(|child| &child.children)
    }

    /// The value of the child with this key, whether it stands beside the key or below it.
    pub fn field(&self, key: &str) -> Option<&Token<'a>> {
        let child = self.children.iter().rfind(|child| child.has_key(key))?;
        child.tokens.get(2).or_else(|| child.children.first()?.tokens.first())
    }

    /// The value of the child with this key, if it is true.
    pub fn flag(&self, key: &str) -> Option<&Token<'a>> {
        self.field(key).filter(|value| value.value().eq_ignore_ascii_case("true"))
    }

    pub fn range(&self) -> Range<usize> {
        range_of(&self.tokens)
    }

    /// Calls `visit` on the tokens of this line and of all below it.
    pub fn each_token(&self, visit: &mut impl FnMut(&Token<'a>)) {
        self.tokens.iter().for_each(&mut *visit);
        self.children.iter().for_each(|child| child.each_token(visit));
    }
}

pub fn range_of(tokens: &[Token]) -> Range<usize> {
    tokens.first().zip(tokens.last()).map_or(0..0, |(first, last)| first.start..last.range().end)
}

/// The top-level lines of `text`, and what was wrong with it.
pub fn parse(text: &str) -> (Vec<Line<'_>>, SyntaxErrors) {
    let mut lexer = Lexer::new(text);
    let (mut roots, mut open) = (Vec::new(), Vec::<Line>::new());
    while let Some((indent, tokens)) = lexer.line() {
        let line = Line { tokens, children: Vec::new(), indent };
        let mut syntax_error = |message: &str| lexer.syntax_errors.add(line.range(), message);
        // A stray line, such as a merge marker, must not close the blocks around it.
        if line.entry().is_some_and(|(key, _)| key.text.len() > limits::NAME_BYTES) {
            syntax_error(&format!("this name is over the limit of {} bytes", limits::NAME_BYTES));
            continue;
        }
        if !is_well_formed(&line) {
            syntax_error("this line is not Agent Script");
            continue;
        }
        let mut sibling_indent = None;
        while let Some(closed) = open.pop_if(|last| last.indent >= indent) {
            sibling_indent = Some(closed.indent);
            open.last_mut().map_or(&mut roots, |parent| &mut parent.children).push(closed);
        }
        if sibling_indent.is_some_and(|sibling| sibling != indent) {
            syntax_error("this line's indentation matches no block above it");
        }
        if open.len() < limits::NESTING {
            open.push(line);
        } else {
            syntax_error(&format!("this line is over the limit of {} levels of nesting", limits::NESTING));
        }
    }
    while let Some(closed) = open.pop() {
        open.last_mut().map_or(&mut roots, |parent| &mut parent.children).push(closed);
    }
    (roots, lexer.syntax_errors)
}

fn is_well_formed(line: &Line) -> bool {
    match line.tokens.as_slice() {
        [] => false,
        [first, ..] if first.kind == TokenKind::Symbol => {
            matches!(first.text, "-" | "->" | "[" | "{" | "...")
        }
        // A value on a line of its own.
        [_] => line.indent > 0,
        _ => true,
    }
}
