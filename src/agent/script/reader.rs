//! The state of reading one script, and the helpers that all parts of the reading share.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::lexer::{SyntaxErrors, Token, TokenKind};
use super::tree::Line;
use crate::agent::Agent;
use crate::input::{SourceFile, Spanned};

pub const ENTRY_BLOCKS: [&str; 2] = ["start_agent", "orchestrator"];
pub const TOPIC_BLOCKS: [&str; 5] = ["start_agent", "orchestrator", "subagent", "topic", WORKFLOW];
/// A topic of fixed steps, in which the model is offered nothing.
pub const WORKFLOW: &str = "workflow";

static INTERPOLATION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{!\s*@variables\.([A-Za-z0-9_]+)\s*\}").expect("the pattern is valid"));

pub struct Reader<'a> {
    pub file: &'a Arc<SourceFile>,
    pub agent: Agent,
    pub syntax_errors: SyntaxErrors,
    pub topics: HashMap<String, usize>,
    /// The actions of the top level, which every topic has.
    pub shared_actions: HashMap<String, usize>,
    /// The actions of the topic being read.
    pub local_actions: HashMap<String, usize>,
}

impl Reader<'_> {
    pub fn texts(&mut self, blocks: &[Line]) -> Vec<Spanned<String>> {
        let mut texts = Vec::new();
        let mut collect = |token: &Token| {
            if matches!(token.kind, TokenKind::Quoted | TokenKind::Template) {
                texts.push(self.spanned(token));
                for found in INTERPOLATION.captures_iter(token.text) {
                    let whole = found.get_match();
                    let span = self.file.span(token.start + whole.start()..token.start + whole.end());
                    self.agent.prompted_variables.push(Spanned { value: found[1].to_owned(), span });
                }
            }
        };
        blocks.iter().for_each(|block| block.each_token(&mut collect));
        texts
    }

    /// The key and value of `line`, which must be an entry.
    pub fn entry<'l>(&mut self, line: &'l Line, expected: &str) -> Option<(&'l Token<'l>, &'l [Token<'l>])> {
        let is_placeholder = matches!(line.tokens.as_slice(), [only] if only.text == "empty");
        if line.entry().is_none() && !is_placeholder {
            self.syntax_errors.add(line.range(), &format!("expected {expected}"));
        }
        line.entry()
    }

    pub fn spanned(&self, token: &Token) -> Spanned<String> {
        Spanned { value: token.value(), span: self.file.span(token.range()) }
    }
}
