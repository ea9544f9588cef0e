//! Gets the answer to a request from the real model, a recording or a script, and stores it.

use reqwest::StatusCode;

use super::{Model, Session};
use crate::record::Stop;
use crate::record::proxy::endpoint::Endpoint;
use crate::record::proxy::forward::Forward;
use crate::record::proxy::made_up::made_up_answer;
use crate::record::proxy::replay::Difference;
use crate::record::proxy::request::{Answered, Request, refuse};
use crate::record::proxy::server::Responder;
use crate::record::trial::{Answers, SeenRequest};
use crate::transcript::api::ModelRequest;
use crate::transcript::{Ending, Exchange, RequestDigest};

impl Session<'_> {
    pub(super) fn tell_probe(&self, request: impl FnOnce() -> SeenRequest) {
        if let Answers::Probe(requests) = &self.trial.input.answers {
            requests.send(request()).ok();
        }
    }

    pub(super) fn forward<'r>(&'r self, request: &'r Request) -> Forward<'r> {
        Forward {
            proxy: self.proxy,
            trial: self.trial,
            request,
            streams: &self.streams,
            token_limit: 0,
            held_tokens: 0,
            instructions: None,
        }
    }

    /// `None` if the request had to be refused. `parts` is given for a request to a model.
    pub(super) async fn answer(
        &self,
        turn: usize,
        forward: Forward<'_>,
        parts: Option<&ModelRequest>,
        digest: &RequestDigest,
        responder: Responder,
    ) -> Result<Option<Answered>, Stop> {
        let request = forward.request;
        let (status, body) = match (&self.model, request.endpoint, parts) {
            (Model::Real, ..) => return forward.run(responder).await.map(Some),
            (Model::Recorded(replay), ..) => match replay.borrow_mut().answer(turn, digest) {
                Ok(recorded) => recorded,
                Err(Difference(what)) => {
                    refuse(responder, request.path(), StatusCode::BAD_REQUEST, &what);
                    self.wire.borrow_mut().difference = Some((turn, Difference(what)));
                    return Ok(None);
                }
            },
            (Model::Scripted(script), Endpoint::Model(codec), Some(parts)) => {
                let draft = script.borrow_mut().answer(parts, &self.wire.borrow().calls.results());
                (StatusCode::OK, codec.write_answer(&draft))
            }
            (Model::Scripted(_), endpoint, _) => {
                if let Some(body) = made_up_answer(request.path(), &request.body) {
                    return Ok(Some(request.answer_with(responder, StatusCode::OK, body)));
                }
                let why = format!("the agent asked for `{}`, which a script cannot answer", request.path());
                refuse(responder, request.path(), StatusCode::BAD_REQUEST, &why);
                if matches!(endpoint, Endpoint::Embeddings) {
                    self.wire.borrow_mut().fail(turn, Ending::Crashed(why));
                }
                return Ok(None);
            }
        };
        Ok(Some(request.answer_with(responder, status, body)))
    }

    /// Keeps the exchange for the recording, unless the answer broke off.
    pub(super) fn store(&self, turn: usize, digest: RequestDigest, answered: Answered) {
        if let Answered { status, body, broke_off: None, was_delivered } = answered {
            let exchange = Exchange { turn, request: digest, status: status.as_u16(), answer: body };
            self.wire.borrow_mut().add_exchange(exchange, was_delivered);
        }
    }
}
