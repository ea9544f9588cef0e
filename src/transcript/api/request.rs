//! A request to a model, in its parts.

use serde_json::{Map, Value};

use super::message;
use crate::transcript::entries::LogEntry;
use crate::transcript::fields::{Fields, into_list};
use crate::transcript::unread::offers;

/// Settings that may quote the prompt, or name a tool as a call does.
const GIVEN_SETTINGS: [&str; 8] = [
    "tool_choice",
    "toolConfig",
    "tool_config",
    "mcp_servers",
    "response_format",
    "output_config",
    "generationConfig",
    "generation_config",
];

/// Each value of the body is in one of the first four fields, as it was sent.
#[derive(Default)]
pub struct ModelRequest {
    /// The pieces of the system prompt. Each is a text, a part, or a list of parts.
    pub system: Vec<Value>,
    pub tools: Vec<Value>,
    /// The conversation, without its system messages.
    pub messages: Vec<Value>,
    pub settings: Map<String, Value>,
    pub token_limit: Option<u64>,
    /// The id under which the provider holds an earlier part of the conversation.
    pub continues: Option<String>,
}

#[derive(Debug, PartialEq)]
pub struct OfferedTool<'a> {
    pub name: &'a str,
    pub description: Option<&'a str>,
    /// The JSON Schema of its arguments.
    pub schema: Option<&'a Value>,
}

impl ModelRequest {
    /// Sorts the system messages out of `messages`. `rest` is the body, with the other parts taken out.
    pub(super) fn new(
        mut system: Vec<Value>,
        tools: Vec<Value>,
        mut messages: Vec<Value>,
        rest: Value,
    ) -> Self {
        let prompts = messages.extract_if(.., |message| is_system_message(message));
        system.extend(prompts.filter_map(|mut it| it.take_first(&["content", "parts"])));
        let mut settings = if let Value::Object(fields) = rest { fields } else { Map::new() };
        settings.retain(|_, value| !value.is_null());
        Self { system, tools, messages, settings, ..Self::default() }
    }

    /// The text of the system prompt, with a line break between its pieces.
    pub fn system_prompt(&self) -> String {
        let parts = self.system.iter().cloned().flat_map(into_list);
        let text = |part: Value| part.as_str().or(part["text"].as_str()).map(str::to_owned);
        parts.filter_map(text).collect::<Vec<_>>().join("\n")
    }

    pub fn offered_tools(&self) -> Vec<OfferedTool<'_>> {
        self.tools.iter().filter_map(OfferedTool::read).collect()
    }

    /// Takes out what the model was given beside the conversation.
    pub fn take_given(&mut self) -> Vec<LogEntry> {
        let settings = self.settings.iter_mut().filter_map(|(key, value)| {
            // Only in the API's own shape: evaluation logs call the model's answer a prediction too.
            let is_predicted = key == "prediction" && value.str_at("type") == "content";
            (is_predicted || GIVEN_SETTINGS.contains(&key.as_str())).then(|| value.take())
        });
        let tools = offers(std::mem::take(&mut self.tools));
        self.system.drain(..).chain(tools).chain(settings).map(LogEntry::Given).collect()
    }

    /// What the model was given, and then the conversation.
    pub fn into_entries(mut self) -> Vec<LogEntry> {
        let mut entries = self.take_given();
        self.messages.into_iter().for_each(|message| message::read(message, &mut entries));
        entries
    }
}

pub fn is_system_message(message: &Value) -> bool {
    ["system", "developer"].contains(&message.str_at("role"))
}

impl<'a> OfferedTool<'a> {
    fn read(listed: &'a Value) -> Option<Self> {
        const SCHEMAS: [&str; 4] =
            ["parameters", "input_schema", "parameters_json_schema", "parametersJsonSchema"];
        let tool = listed.field("function").or(listed.field("custom")).unwrap_or(listed);
        // A tool that the provider runs has only a type, or for Gemini only its one key.
        let name = match tool.field("name").or(tool.field("type")) {
            Some(name) => name.as_str()?,
            None => tool.as_object()?.keys().next()?,
        };
        let schema = SCHEMAS.iter().find_map(|key| tool.field(key));
        Some(Self { name, description: tool["description"].as_str(), schema })
    }
}
