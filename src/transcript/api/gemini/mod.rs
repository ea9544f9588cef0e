//! Gemini's `generateContent`. It takes each key in camel case or in snake case, as its Python SDK logs them.

mod content;
mod fold;

use serde_json::{Value, json};

use super::answer::{Choice, Draft, ModelAnswer, Usage};
use super::codec::{Codec, Fold};
use super::edit::{add_line, entry, items_mut, list_at, set_if_absent, with};
use super::error::ApiError;
use super::request::ModelRequest;
use super::results::{ResultSlot, paired};
use crate::transcript::fields::Fields;
use crate::transcript::finish::Finish;

const SYSTEM: [&str; 2] = ["systemInstruction", "system_instruction"];
const CONFIG: [&str; 2] = ["generationConfig", "generation_config"];
const TOKEN_LIMIT: [&str; 2] = ["maxOutputTokens", "max_output_tokens"];
const DECLARATIONS: [&str; 2] = ["functionDeclarations", "function_declarations"];
const RESULT: [&str; 2] = ["functionResponse", "function_response"];
const FEEDBACK: [&str; 2] = ["promptFeedback", "prompt_feedback"];

pub struct Gemini;

impl Gemini {
    pub const NAME: &str = "gemini";

    /// Whether `items` are the events of one answer, as Gemini streams it without `alt=sse`.
    pub fn is_listed_stream(items: &[Value]) -> bool {
        let is_event = |item: &Value| Self.is_event(item) && !Self.is_request(item);
        let first_id = items.iter().find_map(fold::response_id);
        items.len() > 1
            && items.iter().all(is_event)
            && items.iter().filter_map(fold::response_id).all(|id| Some(id) == first_id)
    }
}

impl Codec for Gemini {
    fn name(&self) -> &'static str {
        Self::NAME
    }

    fn paths(&self) -> &'static [&'static str] {
        &[":generateContent", ":streamGenerateContent"]
    }

    fn is_request(&self, body: &Value) -> bool {
        let is_short_form =
            body.at("contents").is_string() && body.has("model") || body.at("contents").has("parts");
        body.items("contents").iter().any(|content| content.has("parts")) || is_short_form
    }

    fn is_answer(&self, body: &Value) -> bool {
        let is_candidate =
            |it: &Value| it.at("content").is_object() || content::ENDING.iter().any(|key| it.has(key));
        body.items("candidates").iter().any(is_candidate)
            || FEEDBACK.iter().chain(&["usageMetadata"]).any(|key| body.has(key)) && !body.has("content")
    }

    fn is_event(&self, event: &Value) -> bool {
        self.is_answer(event)
    }

    fn read_request(&self, mut body: Value) -> ModelRequest {
        let token_limit = either(either(&body, CONFIG), TOKEN_LIMIT).as_u64();
        let continues = either(&body, ["cachedContent", "cached_content"]).as_str().map(str::to_owned);
        let messages = body.take_list(&["contents"]).into_iter().map(content::as_message).collect();
        // The SDKs take the prompt and the tools under `config`, and log them there.
        let is_in_config = body.has("config") && !SYSTEM.iter().chain(&["tools"]).any(|key| body.has(key));
        let holder = if is_in_config { &mut body["config"] } else { &mut body };
        let system = holder.take_first(&SYSTEM).map(|mut it| it.take_first(&["parts"]).unwrap_or(it));
        let mut tools = Vec::new();
        for mut tool in holder.take_list(&["tools"]) {
            tools.extend(tool.take_list(&DECLARATIONS));
            if let Value::Object(mut hosted) = tool {
                hosted.retain(|_, value| !value.is_null());
                tools.extend(hosted.into_iter().map(|(name, settings)| json!({name: settings})));
            }
        }
        let request = ModelRequest::new(Vec::from_iter(system), tools, messages, body);
        ModelRequest { token_limit, continues, ..request }
    }

    fn read_answer(&self, mut body: Value) -> ModelAnswer {
        let (error, usage) = (ApiError::take(&mut body), usage(&body));
        let mut choices: Vec<_> =
            body.take_list(&["candidates"]).into_iter().map(content::read_candidate).collect();
        if let Some(reason) = block_reason(&body) {
            let finish = Finish::Filtered(format!("the provider's filter refused the prompt ({reason})"));
            if choices.is_empty() {
                choices.push(Choice::new(Vec::new(), Finish::Complete));
            }
            choices.iter_mut().for_each(|choice| choice.finish = finish.clone());
        }
        ModelAnswer::new(choices, error, usage)
    }

    fn new_fold(&self) -> Box<dyn Fold> {
        Box::<fold::CandidateFold>::default()
    }

    fn write_answer(&self, draft: &Draft) -> Value {
        let mut parts = Vec::new();
        if !draft.text.is_empty() || draft.calls.is_empty() {
            parts.push(json!({"text": draft.text}));
        }
        parts.extend(
            draft.calls.iter().map(|(name, args)| json!({"functionCall": {"name": name, "args": args}})),
        );
        json!({
            "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP", "index": 0}],
            "usageMetadata": {"promptTokenCount": 0, "candidatesTokenCount": 0, "totalTokenCount": 0},
            "modelVersion": draft.model,
            "responseId": draft.id,
        })
    }

    /// An event has the shape of a whole answer, so one is enough.
    fn write_events(&self, answer: &Value) -> Vec<Value> {
        let mut event = answer.clone();
        for (index, candidate) in items_mut(&mut event, "candidates").iter_mut().enumerate() {
            *candidate = with(candidate, json!({"index": index}));
            set_if_absent(candidate, &content::ENDING, "STOP");
        }
        vec![event]
    }

    fn write_error(&self, status: u16, message: &str) -> Value {
        let kind = match status {
            401 => "UNAUTHENTICATED",
            403 => "PERMISSION_DENIED",
            404 => "NOT_FOUND",
            429 => "RESOURCE_EXHAUSTED",
            500.. => "INTERNAL",
            _ => "INVALID_ARGUMENT",
        };
        json!({"error": {"code": status, "message": message, "status": kind}})
    }

    fn results<'a>(&self, request: &'a mut Value) -> Vec<ResultSlot<'a>> {
        paired(items_mut(request, "contents"), |content| {
            let parts = items_mut(content, "parts").iter_mut();
            let results =
                parts.filter_map(|part| part.get_mut(key_in(part, RESULT))).filter(|it| it.is_object());
            let slot = |result: &'a mut Value| {
                set_if_absent(result, &["response"], json!({}));
                ResultSlot::new(result, "id", "response", "")
            };
            results.map(slot).collect()
        })
    }

    fn add_to_system_prompt(&self, request: &mut Value, line: &str) {
        let key = key_in(request, SYSTEM);
        let mut prompt = entry(request, key);
        if !prompt.is_string() {
            list_at(prompt, "parts");
            prompt = &mut prompt["parts"];
        }
        add_line(prompt, line, "");
    }

    fn limit_tokens(&self, request: &mut Value, limit: u32) {
        let key = key_in(request, CONFIG);
        set_if_absent(entry(request, key), &TOKEN_LIMIT, limit);
    }
}

/// The spelling of a key that `holder` uses, or else the first.
fn key_in(holder: &Value, spellings: [&'static str; 2]) -> &'static str {
    spellings.into_iter().find(|key| holder.has(key)).unwrap_or(spellings[0])
}

fn either<'a>(holder: &'a Value, spellings: [&'static str; 2]) -> &'a Value {
    &holder[key_in(holder, spellings)]
}

fn block_reason(body: &Value) -> Option<&str> {
    either(either(body, FEEDBACK), ["blockReason", "block_reason"]).as_str()
}

fn usage(body: &Value) -> Option<Usage> {
    let usage = either(body, ["usageMetadata", "usage_metadata"]);
    let input = either(usage, ["promptTokenCount", "prompt_token_count"]).as_u64()?;
    let output = either(usage, ["candidatesTokenCount", "candidates_token_count"]).as_u64().unwrap_or(0);
    Some(Usage::with_total(input, output, either(usage, ["totalTokenCount", "total_token_count"])))
}
