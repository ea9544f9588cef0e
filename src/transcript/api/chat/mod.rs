//! OpenAI's Chat Completions, as its many servers speak it, and Ollama's own answer.

mod fold;
mod write;

use serde_json::{Value, json};

use super::answer::{Choice, Draft, ModelAnswer, Usage, finish_of};
use super::codec::{Codec, Fold};
use super::edit::{add_line, entry, items_mut, list_at, set_if_absent};
use super::error::{ApiError, openai_error};
use super::message;
use super::request::{ModelRequest, is_system_message};
use super::results::{ResultSlot, paired};
use crate::transcript::entries::{LogEntry, NOTHING_CAPTURED};
use crate::transcript::fields::Fields;
use crate::transcript::finish::Finish;

/// OpenAI's reasoning models refuse the first name, and many other servers ignore the second.
const TOKEN_LIMITS: [&str; 2] = ["max_tokens", "max_completion_tokens"];

pub struct Chat;

impl Chat {
    pub const NAME: &str = "openai-chat";

    /// Whether `error` refuses the name that the token limit has in `request`.
    pub fn wants_other_limit_name(request: &Value, error: &ApiError) -> bool {
        TOKEN_LIMITS.iter().any(|name| request.has(name) && error.refuses_parameter(name))
    }

    /// Gives the token limit in `request` its other name.
    pub fn rename_limit(request: &mut Value) {
        let [old, new] = TOKEN_LIMITS;
        let (from, to) = if request.has(old) { (old, new) } else { (new, old) };
        if let Some(limit) = request.as_object_mut().and_then(|fields| fields.shift_remove(from)) {
            request[to] = limit;
        }
    }
}

impl Codec for Chat {
    fn name(&self) -> &'static str {
        Self::NAME
    }

    fn paths(&self) -> &'static [&'static str] {
        &["/chat/completions"]
    }

    fn is_request(&self, body: &Value) -> bool {
        body.has_list("messages")
    }

    fn is_answer(&self, body: &Value) -> bool {
        body.has_list("choices") || is_from_ollama(body)
    }

    fn is_event(&self, event: &Value) -> bool {
        event.has_list("choices")
    }

    fn read_request(&self, mut body: Value) -> ModelRequest {
        let token_limit = TOKEN_LIMITS.iter().filter_map(|name| body.at(name).as_u64()).max();
        let mut tools = body.take_list(&["tools"]);
        tools.extend(body.take_list(&["functions"]));
        let messages = body.take_list(&["messages"]);
        ModelRequest { token_limit, ..ModelRequest::new(Vec::new(), tools, messages, body) }
    }

    fn read_answer(&self, mut body: Value) -> ModelAnswer {
        let (error, usage) = (ApiError::take(&mut body), usage(&body));
        let mut choices: Vec<_> = body.take_list(&["choices"]).into_iter().map(read_choice).collect();
        if choices.is_empty() && (is_from_ollama(&body) || message::is_message(body.at("message"))) {
            choices.push(read_ollamas(body));
        }
        ModelAnswer::new(choices, error, usage)
    }

    fn new_fold(&self) -> Box<dyn Fold> {
        Box::<fold::ChatFold>::default()
    }

    fn write_answer(&self, draft: &Draft) -> Value {
        write::answer(draft)
    }

    fn write_events(&self, answer: &Value) -> Vec<Value> {
        write::events(answer)
    }

    fn write_error(&self, status: u16, message: &str) -> Value {
        openai_error(status, message)
    }

    fn results<'a>(&self, request: &'a mut Value) -> Vec<ResultSlot<'a>> {
        paired(items_mut(request, "messages"), |message| match message.str_at("role") {
            "tool" | "function" => vec![ResultSlot::new(message, "tool_call_id", "content", "text")],
            _ => Vec::new(),
        })
    }

    fn add_to_system_prompt(&self, request: &mut Value, line: &str) {
        let messages = list_at(request, "messages");
        match messages.iter_mut().find(|message| is_system_message(message)) {
            Some(prompt) => add_line(entry(prompt, "content"), line, "text"),
            None => messages.insert(0, json!({"role": "system", "content": line})),
        }
    }

    fn limit_tokens(&self, request: &mut Value, limit: u32) {
        set_if_absent(request, &TOKEN_LIMITS, limit);
    }
}

fn read_choice(mut choice: Value) -> Choice {
    let (error, mut entries) = (ApiError::take(&mut choice), Vec::new());
    let mut finish = finish_of(choice.take_name(&["finish_reason"]));
    match choice.take_first(&["message"]) {
        Some(message @ Value::Object(_)) => message::read_assistant(message, &mut entries),
        Some(text) => message::read_assistant(json!({"content": text}), &mut entries),
        None if choice.has("text") => message::read_assistant(choice, &mut entries),
        None if matches!(finish, Finish::Filtered(_)) => {}
        None => entries.extend(NOTHING_CAPTURED),
    }
    if let Some(error) = error {
        entries.extend(error.attempts());
        finish = error.finish();
    }
    Choice::new(entries, finish)
}

/// Whether `body` is an answer of Ollama's own API, or one event of its stream.
pub fn is_from_ollama(body: &Value) -> bool {
    body.at("done").is_boolean() && (body.at("message").is_object() || body.at("response").is_string())
}

/// It has one message in place of choices, or from `/api/generate` only a text.
fn read_ollamas(mut body: Value) -> Choice {
    let mut entries = Vec::from_iter(body.take_first(&["thinking"]).map(LogEntry::Given));
    match body.take_first(&["message"]) {
        Some(message) if message.has("role") => message::read(message, &mut entries),
        Some(message) => message::read_assistant(message, &mut entries),
        None => entries.extend(body.take_text(&["response"]).map(LogEntry::Reply)),
    }
    if body["done"] == false {
        return Choice::new(entries, Finish::Broken("this is one piece of a streamed answer".into()));
    }
    Choice::new(entries, finish_of(body.take_name(&["done_reason"])))
}

fn usage(body: &Value) -> Option<Usage> {
    let usage = body.field("usage")?;
    let (input, output) = (usage.at("prompt_tokens").as_u64()?, usage.at("completion_tokens").as_u64()?);
    Some(Usage::with_total(input, output, usage.at("total_tokens")))
}
