//! Reads an OpenAI, Anthropic or MCP tool list.

use std::sync::Arc;

use serde_json::Value;

use super::file_kind::stem;
use super::{Action, Agent, Audience, Availability, Format, KnownAction, schema};
use crate::input::{self, Diagnostic, Node, Shape, SourceFile, Spanned};

const SCHEMA_KEYS: [&str; 3] = ["parameters", "input_schema", "inputSchema"];

pub struct ToolList {
    pub file: Arc<SourceFile>,
    pub tools: Vec<Tool>,
}

pub struct Tool {
    pub name: Spanned<String>,
    pub description: Option<Spanned<String>>,
    /// The JSON Schema of its arguments.
    pub parameters: Option<Node>,
    /// MCP's hints at what it does, or null.
    pub annotations: Value,
}

impl ToolList {
    /// Reads a bare list, `{"tools": [...]}`, or an MCP reply around that.
    pub fn read(file: &Arc<SourceFile>) -> Result<Self, Vec<Diagnostic>> {
        Self::from_list(file, list_in(&input::parse(file)?))
    }

    /// Reads `file` if its content shows it to be a tool list.
    pub fn recognise(file: &Arc<SourceFile>) -> Option<Result<Self, Vec<Diagnostic>>> {
        SCHEMA_KEYS.iter().find(|key| file.text.contains(&format!("\"{key}\"")))?;
        let root = match input::parse(file) {
            Ok(root) => root,
            // Broken JSON is reported only if the file is named like a tool list.
            Err(problem) => {
                return stem(&file.path).to_lowercase().ends_with("tools").then(|| Err(problem.into()));
            }
        };
        let has_schema = |tool: Tool| {
            let is_object = |schema: &Node| schema.get("type").and_then(Node::as_str) == Some("object");
            tool.parameters.is_some_and(|schema| is_object(&schema) || schema.get("properties").is_some())
        };
        let list = list_in(&root);
        let is_transcript = root.get("messages").is_some();
        let is_tool_list = !is_transcript && list.items().iter().filter_map(Tool::read).any(has_schema);
        is_tool_list.then(|| Self::from_list(file, list))
    }

    fn from_list(file: &Arc<SourceFile>, list: &Node) -> Result<Self, Vec<Diagnostic>> {
        let Shape::List(items) = &list.shape else {
            return Err(Diagnostic::bad_input("this is not a tool list")
                .at(&list.span)
                .help("expected a list of OpenAI, Anthropic or MCP tools, bare or under `tools`")
                .into());
        };
        let (mut tools, mut problems) = (Vec::<Tool>::new(), Vec::new());
        let mut seen = std::collections::HashSet::new();
        for item in items {
            match Tool::read(item) {
                Some(tool) if seen.insert(tool.name.value.clone()) => tools.push(tool),
                Some(tool) => problems.push(
                    Diagnostic::bad_input(format!("the tool `{}` is listed twice", tool.name))
                        .at(&tool.name.span),
                ),
                None => problems.push(Diagnostic::bad_input("this tool has no `name`").at(&item.span)),
            }
        }
        if problems.is_empty() { Ok(Self { file: Arc::clone(file), tools }) } else { Err(problems) }
    }

    /// The agent whose model may call every tool with any arguments.
    pub fn agent(&self) -> Agent {
        let mut agent = Agent::new(stem(&self.file.path), &self.file, Format::ToolList, Audience::Unknown);
        for tool in &self.tools {
            let inputs = |schema| schema::properties(schema).map(|(input, _)| input).collect();
            let action =
                Action { inputs: tool.parameters.as_ref().map(inputs), ..Action::named(tool.name.clone()) };
            let action = agent.add_action(Arc::new(action));
            agent.offer(action, Availability::default());
        }
        agent
    }

    /// All that the model reads of the tools.
    pub fn texts(&self) -> Vec<Spanned<String>> {
        let mut texts = Vec::new();
        for tool in &self.tools {
            texts.extend(std::iter::once(&tool.name).chain(&tool.description).cloned());
            tool.parameters.iter().for_each(|schema| schema::collect_texts(schema, &mut texts));
        }
        texts
    }
}

fn list_in(root: &Node) -> &Node {
    let holder = root.get("result").unwrap_or(root);
    holder.get("tools").or_else(|| holder.get("functions")).unwrap_or(holder)
}

impl Tool {
    fn read(item: &Node) -> Option<Self> {
        let tool = item.get("function").unwrap_or(item);
        let text = |key| {
            let node = tool.get(key)?;
            Some(Spanned { value: node.as_str()?.to_owned(), span: node.span.clone() })
        };
        // A tool that the provider runs, such as `web_search`, has only its type.
        let hosted = || text("type").filter(|kind| kind.value != "function");
        let parameters = SCHEMA_KEYS.iter().find_map(|key| tool.get(key));
        Some(Self {
            name: text("name").or_else(hosted)?,
            description: text("description"),
            parameters: parameters.filter(|schema| !schema.is_null()).cloned(),
            annotations: tool.get("annotations").map(Node::to_json).unwrap_or_default(),
        })
    }

    pub fn schema(&self) -> Option<Value> {
        self.parameters.as_ref().map(Node::to_json)
    }

    pub fn known_action(&self) -> KnownAction {
        KnownAction { name: self.name.clone(), aliases: Vec::new(), parameters: self.schema() }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_dialect_gives_the_same_tool() {
        let schema = json!({"type": "object", "properties": {"to": {"type": "string"}}});
        for list in [
            json!([{"type": "function", "function": {"name": "mail", "parameters": schema}}]),
            json!([{"type": "function", "name": "mail", "parameters": schema}]),
            json!({"tools": [{"name": "mail", "input_schema": schema}]}),
            json!({"result": {"tools": [{"name": "mail", "inputSchema": schema}]}}),
        ] {
            let tools = ToolList::read(&SourceFile::new("t.json", list.to_string())).unwrap().tools;
            assert_eq!((tools[0].name.as_str(), tools[0].schema()), ("mail", Some(schema.clone())));
        }
    }
}
