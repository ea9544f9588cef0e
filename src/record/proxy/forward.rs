//! Has the real model answer a request, within the budget.

use reqwest::StatusCode;
use serde_json::Value;
use tokio::sync::RwLock;

use super::endpoint::Endpoint;
use super::relay::{Relay, with_instructions};
use super::request::{Answered, Request};
use super::server::Responder;
use super::settings::Proxy;
use super::upstream::{OpenAnswer, headers_with_key, send};
use crate::input::{Diagnostic, quote_long_integers};
use crate::net::SendError;
use crate::record::budget::HIDDEN_INPUT_TOKENS;
use crate::record::trial::Trial;
use crate::record::{Cost, Halt, Stop};
use crate::transcript::api::stream::fold_stream;
use crate::transcript::entries::LogEntry;

pub struct Forward<'a> {
    pub proxy: &'a Proxy,
    pub trial: Trial<'a>,
    pub request: &'a Request,
    /// Held for reading while a stream is passed on.
    pub streams: &'a RwLock<()>,
    /// The most tokens in its answer.
    pub token_limit: u64,
    /// The tokens that the provider holds of this conversation, and that the request does not.
    pub held_tokens: u64,
    /// The agent's own `instructions`, if the model gets others.
    pub instructions: Option<Value>,
}

impl Forward<'_> {
    /// An error ends the trial or the run. The agent then sees its connection close.
    pub async fn run(self, responder: Responder) -> Result<Answered, Stop> {
        let Self { proxy, trial, request, .. } = self;
        let bytes = if request.is_changed { request.body.to_string().into() } else { request.bytes.clone() };
        let most = self.most_cost(bytes.len() as u64);
        let key = proxy.settings.key_env.as_ref().and_then(|name| trial.secrets.expose(name));
        let headers = headers_with_key(&request.head, key)?;
        let client = proxy.upstream.client()?;
        let reservation = trial.meter.reserve(most).await?;
        let answer = match send(client, &request.head, headers, bytes).await {
            Ok(answer) => answer,
            Err(SendError::Unreachable { origin, cause }) => {
                reservation.settle(Cost::REQUEST);
                return Err(Stop::Run(Halt::Unreachable(format!(
                    "cannot reach the model at {origin}: {cause}"
                ))));
            }
            Err(error) => {
                let broke_off = Some(format!("the model gave no answer: {error}"));
                return Ok(Answered {
                    status: StatusCode::BAD_GATEWAY,
                    body: Value::Null,
                    broke_off,
                    was_delivered: false,
                });
            }
        };
        // Under a cap on actions, the agent may not see a call before it is paid for.
        let (mut answered, held_back) =
            if answer.status.is_success() && self.streams(&answer) && !trial.meter.caps_actions() {
                (self.relay(answer, responder).await, None)
            } else {
                let (answered, headers, bytes) = self.read_whole(answer).await;
                (answered, Some((responder, headers, bytes)))
            };
        let (used, calls) = self.used(&answered, most);
        reservation.settle(used);
        self.refuse_a_bad_key(&answered)?;
        // A reservation that is dropped counts in full.
        if calls > 0
            && let Err(Stop::Run(halt)) =
                trial.meter.reserve(Cost { actions: calls, ..Cost::default() }).await
        {
            // What the model tried still counts.
            trial.meter.halt(halt.clone());
            answered.broke_off = Some(halt.reason());
        }
        if let Some((responder, headers, bytes)) = held_back
            && answered.broke_off.is_none()
        {
            answered.was_delivered = responder.whole(answered.status, headers, bytes);
        }
        Ok(answered)
    }

    /// Each byte counts as a token, since no token is shorter.
    fn most_cost(&self, bytes: u64) -> Cost {
        let body = &self.request.body;
        let choices =
            [&body["n"], &body["generationConfig"]["candidateCount"]].into_iter().find_map(Value::as_u64);
        match self.request.endpoint {
            Endpoint::Model(_) => Cost {
                input_tokens: bytes + self.held_tokens + HIDDEN_INPUT_TOKENS,
                output_tokens: self.token_limit.saturating_mul(choices.unwrap_or(1)),
                ..Cost::ESTIMATE
            },
            Endpoint::Embeddings => Cost { input_tokens: bytes, ..Cost::ESTIMATE },
            Endpoint::Free => Cost::REQUEST,
        }
    }

    /// What the request cost, and how many calls its answer makes.
    fn used(&self, answered: &Answered, most: Cost) -> (Cost, u64) {
        match self.request.endpoint {
            _ if !answered.status.is_success() => (Cost::REQUEST, 0),
            Endpoint::Model(codec) => {
                let answer = codec.read_answer(answered.body.clone());
                let entries = answer.choices.iter().flat_map(|choice| &choice.entries);
                let calls = entries.filter(|entry| matches!(entry, LogEntry::Call(..))).count();
                let usage = match answer.usage {
                    Some(usage) if answered.broke_off.is_none() => Cost {
                        input_tokens: usage.input_tokens,
                        output_tokens: usage.output_tokens,
                        ..Cost::REQUEST
                    },
                    _ => most,
                };
                (usage, calls as u64)
            }
            Endpoint::Embeddings | Endpoint::Free => {
                let tokens = answered.body["usage"]["prompt_tokens"].as_u64();
                (tokens.map_or(most, |input_tokens| Cost { input_tokens, ..Cost::REQUEST }), 0)
            }
        }
    }

    fn streams(&self, answer: &OpenAnswer) -> bool {
        answer.is_event_stream() || self.request.path().ends_with(":streamGenerateContent")
    }

    async fn relay(&self, answer: OpenAnswer, responder: Responder) -> Answered {
        let (status, _open) = (answer.status, self.streams.read().await);
        let mut relay =
            Relay::new(responder.streamed(status, answer.headers.clone()), self.instructions.clone());
        let (bytes, broke_off) = answer.read(|piece| relay.push(piece)).await;
        let was_delivered = relay.finish(broke_off.is_some());
        Answered { status, body: self.parsed(&bytes, true), broke_off, was_delivered }
    }

    async fn read_whole(&self, answer: OpenAnswer) -> (Answered, reqwest::header::HeaderMap, Vec<u8>) {
        let (status, headers, is_stream) = (answer.status, answer.headers.clone(), self.streams(&answer));
        let (bytes, broke_off) = answer.read(drop).await;
        let body = self.parsed(&bytes, is_stream && status.is_success());
        let bytes = match &self.instructions {
            // An error may quote the key.
            _ if !status.is_success() => self.trial.secrets.scrub(&String::from_utf8_lossy(&bytes)).into(),
            Some(own) => with_instructions(&bytes, own),
            None => bytes,
        };
        (Answered { status, body, broke_off, was_delivered: false }, headers, bytes)
    }

    fn parsed(&self, bytes: &[u8], is_stream: bool) -> Value {
        let is_stream = is_stream || bytes.starts_with(b"data:") || bytes.starts_with(b"event:");
        match self.request.endpoint {
            Endpoint::Model(codec) if is_stream => fold_stream(codec, bytes),
            _ => {
                let text = String::from_utf8_lossy(bytes);
                serde_json::from_str(&quote_long_integers(&text)).unwrap_or_else(|_| text.into())
            }
        }
    }

    /// Stops the run after an answer that every other trial would get too.
    fn refuse_a_bad_key(&self, answered: &Answered) -> Result<(), Diagnostic> {
        let help = match answered.status.as_u16() {
            300..=399 => "redirects are not followed, so give the final address",
            401 => "check the key, and name its variable as `key_env`",
            402 => "the account has no credit left",
            _ => return Ok(()),
        };
        let message = format!(
            "the model answered {}: {}",
            answered.status,
            self.trial.secrets.excerpt(&answered.message())
        );
        Err(Diagnostic::bad_input(message).at(&self.proxy.settings.url.span).help(help))
    }
}
