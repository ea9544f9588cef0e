//! Serves the requests of one trial: lets each one in or refuses it, and hands it on.

use std::time::Duration;

use reqwest::{Method, StatusCode};

use super::{Model, Session};
use crate::input::{Diagnostic, limits};
use crate::record::Stop;
use crate::record::proxy::access::is_from_a_browser;
use crate::record::proxy::digest::digest_of_other;
use crate::record::proxy::endpoint::Endpoint;
use crate::record::proxy::request::{Answered, Refused, Request, refuse};
use crate::record::proxy::server::{AgentRequest, Responder, Server};
use crate::record::proxy::{outcome, serving};
use crate::record::trial::SeenRequest;
use crate::transcript::Ending;

/// How long to wait for a service that has replied, but still owes the model a request.
const OWED_REQUEST: Duration = Duration::from_secs(2);

impl Session<'_> {
    /// Serves requests for as long as `agent` runs, and then finishes those that are under way.
    pub async fn serve(&self, agent: impl Future<Output = Result<(), Stop>>) -> Result<(), Stop> {
        let server = Server::start(&self.address.listener)
            .map_err(|error| Diagnostic::environment(format!("cannot start the proxy: {error}")))?;
        let handle = async |request| self.handle(request).await;
        serving::serve(server, agent, handle, || self.wire.borrow().awaits_an_answer(), || self.silence())
            .await
    }

    /// How long the agent must send nothing, after its last reply, before the trial ends.
    fn silence(&self) -> Duration {
        if !self.proxy.is_for_a_service {
            return Duration::ZERO;
        }
        let owes_a_result = self.wire.borrow().calls.is_any_open();
        let usual = match &self.model {
            Model::Real if owes_a_result => OWED_REQUEST,
            Model::Real => serving::SILENCE,
            Model::Recorded(replay) if replay.borrow().finish().is_err() => OWED_REQUEST,
            Model::Scripted(script) if owes_a_result || script.borrow().first_unplayed().is_some() => {
                OWED_REQUEST
            }
            Model::Recorded(_) | Model::Scripted(_) => Duration::ZERO,
        };
        self.proxy.settings.silence_seconds.map_or(usual, |seconds| Duration::from_secs(seconds.get().into()))
    }

    async fn handle(&self, AgentRequest { head, body, responder }: AgentRequest) -> Result<(), Stop> {
        let (turn, path) = (self.link.turns_started.get().saturating_sub(1), head.uri.path().to_owned());
        if is_from_a_browser(&head) || self.proxy.wants_stand_in && !self.address.has_stand_in(&head) {
            self.wire.borrow_mut().turn(turn).had_wrong_key = true;
            refuse(
                responder,
                &path,
                StatusCode::UNAUTHORIZED,
                "this proxy serves only the agent of its own trial",
            );
            return Ok(());
        }
        // Refused requests count too, or an agent that retries them would run until its time-out.
        if self.wire.borrow_mut().count_request(turn) > limits::PROXY_REQUESTS {
            return Err(Stop::cut_short(format!(
                "turn {} is over the limit of {} requests",
                turn + 1,
                limits::PROXY_REQUESTS
            )));
        }
        if self.link.turns_started.get() == 0 {
            self.asked_at_start.set(true);
        }
        let is_get = head.method == Method::GET;
        let request = match Request::read(head, body) {
            Ok(request) => request,
            Err(refused) => {
                // Clients ask what kind of server this is, and do well without an answer.
                if !(is_get && matches!(refused, Refused::Endpoint(_))) {
                    self.wire.borrow_mut().fail(turn, Ending::Crashed(refused.to_string()));
                }
                refuse(responder, &path, StatusCode::BAD_REQUEST, &refused.to_string());
                return Ok(());
            }
        };
        if self.wire.borrow().difference.is_some() {
            refuse(
                responder,
                &path,
                StatusCode::BAD_REQUEST,
                "an earlier request differed from the recorded one",
            );
            return Ok(());
        }
        match request.endpoint {
            Endpoint::Model(codec) => self.ask_model(turn, codec, request, responder).await,
            Endpoint::Embeddings | Endpoint::Free => self.ask_other(turn, &request, responder).await,
        }
    }

    async fn ask_other(&self, turn: usize, request: &Request, responder: Responder) -> Result<(), Stop> {
        let digest = digest_of_other(request.path(), &request.body, &self.proxy.settings.ignore);
        let question = self.wire.borrow_mut().add_other_request(turn, &request.body);
        let answered = self.answer(turn, self.forward(request), None, &digest, responder).await?;
        let failure = match (request.endpoint, &answered) {
            (Endpoint::Embeddings, Some(answered)) => outcome::http_failure(answered, self.trial.secrets),
            _ => None,
        };
        self.wire.borrow_mut().end_request(question, failure);
        let Some(answered) = answered else { return Ok(()) };
        if matches!(request.endpoint, Endpoint::Embeddings) {
            self.tell_probe(|| SeenRequest::Embeddings);
        }
        // Stored as one string. Otherwise each number of an embedding would take a line of the recording.
        let body = if answered.body.is_string() { answered.body } else { answered.body.to_string().into() };
        self.store(turn, digest, Answered { body, ..answered });
        Ok(())
    }
}
