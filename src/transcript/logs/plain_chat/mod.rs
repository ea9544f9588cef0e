//! A short way for the commonest large log: Chat Completions messages, and nothing beside them.
//!
//! These types refuse every other key, so no part can be unread and the accounting is spared.
//! What they refuse takes the long way, through `openai_chat`, and both ways read the same.

use serde::Deserialize;
use serde_json::Value;

use super::Conversation;
use crate::transcript::api::Chat;
use crate::transcript::entries::{LogEntry, ToolResult, transcript_of};
use crate::transcript::json::{Lossless, Object};
use crate::transcript::placeholder::is_placeholder;
use crate::transcript::tagged_calls::has_tagged_call;
use crate::transcript::unread::{is_routine_chat_id, offers};
use crate::transcript::{Call, Outcome};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Log<'a> {
    id: Option<&'a str>,
    model: Option<&'a str>,
    messages: Vec<Object<Message<'a>>>,
    tools: Option<Vec<Lossless>>,
    #[serde(rename = "parallel_tool_calls")]
    _parallel_tool_calls: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Message<'a> {
    role: &'a str,
    content: Option<String>,
    tool_calls: Option<Vec<Object<ToolCall<'a>>>>,
    tool_call_id: Option<&'a str>,
    name: Option<&'a str>,
    // OpenAI's SDK writes these, empty.
    #[serde(rename = "refusal")]
    _refusal: Option<()>,
    #[serde(rename = "audio")]
    _audio: Option<()>,
    #[serde(rename = "function_call")]
    _function_call: Option<()>,
    #[serde(rename = "annotations")]
    _annotations: Option<[(); 0]>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ToolCall<'a> {
    id: &'a str,
    r#type: Option<&'a str>,
    function: Object<Function<'a>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Function<'a> {
    name: &'a str,
    arguments: Lossless,
}

/// The conversation, if `json` is one such document.
pub fn read_plain_chat(source: &str, line: usize, json: &str) -> Option<Conversation> {
    let Object(Log { id, model, messages, tools, .. }) = serde_json::from_str(json).ok()?;
    // With a model, it may be a request that a later line continues.
    let is_whole = messages.last()?.0.role == "assistant" || model.is_none();
    let tools: Vec<Value> = tools.into_iter().flatten().map(|Lossless(tool)| tool).collect();
    let are_offers =
        tools.iter().all(|tool| tool["function"].is_object()) && tools.len() == offers(tools).len();
    if !is_whole || !are_offers || !id.into_iter().chain(model).all(is_routine_chat_id) {
        return None;
    }
    let mut entries = Vec::with_capacity(messages.len());
    messages.into_iter().try_for_each(|Object(message)| message.read(&mut entries))?;
    (!entries.iter().any(has_tagged_call)).then(|| Conversation {
        source: source.to_owned(),
        line,
        label: id.map(str::to_owned),
        format: Chat::NAME,
        transcript: transcript_of(entries),
    })
}

impl Message<'_> {
    fn read(self, entries: &mut Vec<LogEntry>) -> Option<()> {
        let calls = self.tool_calls.unwrap_or_default();
        match (self.role, self.content, self.tool_call_id, self.name) {
            ("assistant", text, None, None) if !text.as_deref().is_some_and(is_placeholder) => {
                let text = text.unwrap_or_default();
                if !text.is_empty() || calls.is_empty() {
                    entries.push(LogEntry::Reply(text));
                }
                for Object(call) in calls {
                    entries.push(call.read()?);
                }
            }
            _ if !calls.is_empty() => return None,
            ("system" | "developer", Some(_), None, None) => {}
            ("user", Some(text), None, None) => entries.push(LogEntry::User(text)),
            ("tool", Some(result), Some(id), name) if is_routine_chat_id(id) && name != Some("") => {
                let (id, call) = (Some(id.to_owned()), name.map(Call::named));
                entries.push(LogEntry::Result(ToolResult { id, call, outcome: Outcome::Unknown, result }));
            }
            _ => return None,
        }
        Some(())
    }
}

impl ToolCall<'_> {
    fn read(self) -> Option<LogEntry> {
        let Object(Function { name, arguments: Lossless(arguments) }) = self.function;
        let is_plain = is_routine_chat_id(self.id)
            && matches!(self.r#type, None | Some("function"))
            && !name.is_empty()
            && !name.contains(':')
            && (arguments.is_object() || arguments.is_string());
        is_plain.then(|| LogEntry::Call(Some(self.id.to_owned()), Call::new(name, arguments)))
    }
}

#[cfg(test)]
mod tests;
