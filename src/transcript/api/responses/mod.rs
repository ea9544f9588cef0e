//! OpenAI's Responses.

mod fold;
mod item;
mod write;

use serde_json::{Value, json};

use super::answer::{Choice, Draft, ModelAnswer, Usage, finish_of};
use super::codec::{Codec, Fold};
use super::edit::{add_line, entry, items_mut, set_if_absent};
use super::error::{ApiError, openai_error};
use super::message;
use super::request::{ModelRequest, is_system_message};
use super::results::{ResultSlot, paired};
use crate::transcript::fields::Fields;
use crate::transcript::finish::Finish;

/// What an answer repeats of its request.
const REPEATED: [&str; 4] = ["instructions", "tools", "tool_choice", "prompt"];

pub struct Responses;

impl Responses {
    pub const NAME: &str = "openai-responses";

    /// The id of the answer or of the stored conversation that a request, or its answer, goes on from.
    pub fn continues(body: &Value) -> Option<&str> {
        let conversation = &body["conversation"];
        [&body["previous_response_id"], conversation, &conversation["id"]].into_iter().find_map(Value::as_str)
    }
}

impl Codec for Responses {
    fn name(&self) -> &'static str {
        Self::NAME
    }

    fn paths(&self) -> &'static [&'static str] {
        &["/responses"]
    }

    fn is_request(&self, body: &Value) -> bool {
        let has_items = body.items("input").iter().any(message::is_message);
        (has_items || body.at("input").is_string() && body.has("model")) && !body.has("messages")
    }

    fn is_answer(&self, body: &Value) -> bool {
        (body.str_at("object") == "response" || body.items("output").iter().any(message::is_message))
            && !body.has("choices")
    }

    fn is_event(&self, event: &Value) -> bool {
        event.str_at("type").starts_with("response.")
    }

    fn read_request(&self, mut body: Value) -> ModelRequest {
        let reference = body.items("input").iter().find(|item| item.str_at("type") == "item_reference");
        let continues = Self::continues(&body).or(reference.map(|item| item.str_at("id"))).map(str::to_owned);
        let messages = match body.take_first(&["input"]) {
            Some(Value::Array(items)) => items,
            Some(text @ Value::String(_)) => vec![json!({"role": "user", "content": text})],
            other => Vec::from_iter(other),
        };
        let (system, tools) = (body.take_list(&["instructions"]), body.take_list(&["tools"]));
        let token_limit = body["max_output_tokens"].as_u64();
        ModelRequest { token_limit, continues, ..ModelRequest::new(system, tools, messages, body) }
    }

    fn read_answer(&self, mut body: Value) -> ModelAnswer {
        let (error, usage) = (ApiError::take(&mut body), usage(&body["usage"]));
        let mut given: Vec<_> = REPEATED.iter().filter_map(|key| body.take_first(&[key])).collect();
        given.extend(body.get_mut("text").and_then(|text| text.take_first(&["format"])));
        let mut choices = Vec::new();
        if body.has_list("output") {
            choices.push(Choice::new(message::entries_of(body.take_list(&["output"])), finish(&body)));
        }
        ModelAnswer { given, ..ModelAnswer::new(choices, error, usage) }
    }

    fn new_fold(&self) -> Box<dyn Fold> {
        Box::<fold::ResponseFold>::default()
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
        paired(items_mut(request, "input"), |item| match item.str_at("type") {
            "function_call_output" | "custom_tool_call_output" => {
                vec![ResultSlot::new(item, "call_id", "output", "input_text")]
            }
            _ => Vec::new(),
        })
    }

    fn add_to_system_prompt(&self, request: &mut Value, line: &str) {
        let prompt = match request.items("input").iter().position(is_system_message) {
            Some(position) if !request.has("instructions") => &mut request["input"][position]["content"],
            _ => entry(request, "instructions"),
        };
        add_line(prompt, line, "input_text");
    }

    fn limit_tokens(&self, request: &mut Value, limit: u32) {
        set_if_absent(request, &["max_output_tokens"], limit);
    }
}

/// The reason says how an incomplete answer ended, but can never make it complete.
fn finish(body: &Value) -> Finish {
    let by_status = finish_of(body["status"].as_str().map(str::to_owned));
    match body["incomplete_details"]["reason"].as_str().map(Finish::of) {
        Some(by_reason @ (Finish::Length | Finish::Filtered(_) | Finish::Broken(_))) => by_reason,
        _ => by_status,
    }
}

fn usage(usage: &Value) -> Option<Usage> {
    let (input, output) = (usage["input_tokens"].as_u64()?, usage["output_tokens"].as_u64()?);
    Some(Usage::with_total(input, output, &usage["total_tokens"]))
}
