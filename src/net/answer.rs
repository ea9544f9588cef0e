//! A server's answer, read whole and up to a limit.

use reqwest::header::HeaderMap;
use reqwest::{Response, StatusCode};
use serde_json::Value;

use crate::input::{limits, quote_long_integers};

pub struct Answer {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub text: String,
    /// Null if the text is not JSON.
    pub json: Value,
}

impl Answer {
    /// What came of it, and whether that is all. It is not if the body is over the limit.
    pub(super) async fn read(mut response: Response) -> (Self, reqwest::Result<bool>) {
        let mut bytes = Vec::new();
        let is_whole = loop {
            match response.chunk().await {
                Ok(Some(chunk)) if bytes.len() + chunk.len() > limits::ANSWER_BYTES => break Ok(false),
                Ok(Some(chunk)) => bytes.extend_from_slice(&chunk),
                Ok(None) => break Ok(true),
                Err(error) => break Err(error),
            }
        };
        let text = String::from_utf8_lossy(&bytes).into_owned();
        let json = serde_json::from_str(&quote_long_integers(text.trim_start_matches('\u{feff}')))
            .unwrap_or_default();
        (Self { status: response.status(), headers: response.headers().clone(), text, json }, is_whole)
    }

    /// Takes an error out of a list of one, as Gemini sends it, and takes a status that a gateway wrote
    /// into a 200 for the answer's own.
    pub(super) fn with_gateway_error(mut self) -> Self {
        if let Some([only]) = self.json.as_array_mut().map(Vec::as_mut_slice)
            && only["error"].is_object()
        {
            self.json = only.take();
        }
        // What the model said is evidence, and would be lost if the request were sent again.
        let has_output = ["choices", "content", "output", "candidates"]
            .iter()
            .any(|key| self.json[key].as_array().is_some_and(|items| !items.is_empty()));
        let code = self.json["error"]["code"].to_string();
        if let Ok(status) = code.trim_matches('"').parse::<StatusCode>()
            && (status.is_client_error() || status.is_server_error())
            && self.status.is_success()
            && !has_output
        {
            self.status = status;
        }
        self
    }

    /// The text at a JSON pointer, or none.
    pub fn text_at(&self, pointer: &str) -> &str {
        self.json.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
    }

    /// The message of an error, or else the whole text.
    pub fn error_message(&self) -> &str {
        Some(self.text_at("/error/message")).filter(|message| !message.is_empty()).unwrap_or(&self.text)
    }

    /// Whether it names one of `codes` as its kind of error.
    pub fn has_code(&self, codes: &[&str]) -> bool {
        let places = ["/error/code", "/error/type", "/error/innererror/code", "/error/details/error_code"];
        places.iter().any(|pointer| codes.contains(&self.text_at(pointer)))
    }

    pub fn is_out_of_credit(&self) -> bool {
        self.status == StatusCode::PAYMENT_REQUIRED
            || self.has_code(&["insufficient_quota", "enforced_spend_limit_reached"])
    }
}
