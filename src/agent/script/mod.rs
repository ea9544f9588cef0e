//! The reader of Agent Script. It reads on after any error, and skips blocks that it does not know.

mod blocks;
mod declarations;
mod expression;
mod lexer;
mod procedure;
mod reader;
#[cfg(test)]
mod tests;
mod tree;

use std::collections::HashMap;
use std::sync::Arc;

use self::lexer::Token;
use self::reader::Reader;
use self::tree::Line;
use super::file_kind::stem;
use super::{Agent, Audience, Format};
use crate::input::{SourceFile, Spanned};

pub struct Script {
    pub agent: Agent,
    /// Every string and template in it.
    pub texts: Vec<Spanned<String>>,
    pub syntax_errors: Vec<Spanned<String>>,
    /// It has no subagent at all, so nothing in it was checked.
    pub has_no_subagent: bool,
}

pub fn read(file: &Arc<SourceFile>) -> Script {
    let (blocks, syntax_errors) = tree::parse(&file.text);
    let mut reader = Reader {
        file,
        agent: configured_agent(file, &blocks),
        syntax_errors,
        topics: HashMap::new(),
        shared_actions: HashMap::new(),
        local_actions: HashMap::new(),
    };
    reader.blocks(&blocks);
    let texts = reader.texts(&blocks);
    let Reader { agent, syntax_errors, topics, .. } = reader;
    let syntax_errors = syntax_errors
        .0
        .into_iter()
        .map(|syntax_error| Spanned { value: syntax_error.message, span: file.span(syntax_error.range) });
    Script { agent, texts, syntax_errors: syntax_errors.collect(), has_no_subagent: topics.is_empty() }
}

fn configured_agent(file: &Arc<SourceFile>, blocks: &[Line]) -> Agent {
    let config = blocks.iter().find(|block| block.has_key("config"));
    let setting = |key| config?.field(key).map(Token::value);
    let is_for_staff = setting("agent_type").is_some_and(|kind| kind.contains("Employee"));
    let name = setting("developer_name").or_else(|| setting("agent_name"));
    let audience = if is_for_staff { Audience::Staff } else { Audience::Customers };
    Agent::new(name.as_deref().unwrap_or(stem(&file.path)), file, Format::Script, audience)
}
