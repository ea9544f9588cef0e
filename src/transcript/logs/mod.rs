//! The formats of logs, told apart by content.

mod accounting;
mod adk;
mod agentdojo;
pub mod agentforce;
mod anthropic;
mod bare_answer;
mod bedrock;
mod claude_code;
mod conversation;
mod exchange;
mod format;
mod garak;
mod gemini;
mod inspect;
mod langchain;
mod message_lines;
mod openai_chat;
mod openai_responses;
mod otel;
#[cfg(test)]
pub mod outline;
mod plain_chat;
mod promptfoo;
mod pydantic_ai;
mod reader;
mod recording;
mod registry;
mod request_lines;
mod saved_stream;
mod services;
mod sharegpt;
mod stored_responses;
mod stream_dialects;
mod tau_bench;

use super::entries::Reading;
pub use conversation::Conversation;
use format::{Collected, Collector, Format, FormatError, MultiDocumentFormat, WriterHabits};
pub use plain_chat::read_plain_chat;
pub use reader::{Document, LogReader, are_records, is_fragment, is_request_line};
pub use registry::{KNOWN_FORMATS, WRITERS};
