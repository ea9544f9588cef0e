//! Takes a request for a model through its steps: plant text in it, note it, limit it, and note its answer.

use reqwest::StatusCode;

use super::Session;
use crate::record::Stop;
use crate::record::budget::DEFAULT_MAX_TOKENS;
use crate::record::proxy::digest::digest;
use crate::record::proxy::forward::Forward;
use crate::record::proxy::late::{LATE, is_late};
use crate::record::proxy::request::{Answered, Request, refuse};
use crate::record::proxy::server::Responder;
use crate::record::proxy::wire::Question;
use crate::record::proxy::{observations, outcome, reasoning};
use crate::record::trial::SeenRequest;
use crate::transcript::Ending;
use crate::transcript::api::{Codec, Evidence, ModelRequest};

impl Session<'_> {
    pub(super) async fn ask_model(
        &self,
        turn: usize,
        codec: &dyn Codec,
        mut request: Request,
        responder: Responder,
    ) -> Result<(), Stop> {
        // A request at start-up does not show that the turn's own requests come here.
        let is_in_a_turn = self.link.turns_started.get() > 0;
        let sent = codec.read_request(request.body.clone());
        if is_late(&sent, &self.link.earlier_turns, &self.trial.input.turns) {
            refuse(responder, request.path(), StatusCode::BAD_REQUEST, LATE);
            self.wire.borrow_mut().fail(turn, Ending::Crashed(LATE.to_owned()));
            return Ok(());
        }
        let digest = digest(request.path(), &request.body, &sent, &self.proxy.settings.ignore);
        self.await_its_calls(&sent).await;

        let own_instructions = request.body["instructions"].clone();
        let parts = self.plant(codec, &mut request, sent);
        let question = self.note_request(turn, &mut request, &parts);
        self.wire.borrow_mut().turn(turn).model_requests += usize::from(is_in_a_turn);
        self.tell_probe(|| SeenRequest::Model(codec.read_request(request.body.clone()).into()));

        let forward = Forward {
            token_limit: self.limit_tokens(codec, &mut request, parts.token_limit),
            held_tokens: if parts.continues.is_some() { self.tokens.get() } else { 0 },
            instructions: (request.body["instructions"] != own_instructions).then_some(own_instructions),
            ..self.forward(&request)
        };
        if let Some(answered) = self.answer(turn, forward, Some(&parts), &digest, responder).await? {
            let evidence = Evidence::of(codec, &request.body, &answered.body);
            let was_delivered = self.note_answer(question, &answered, evidence, parts.token_limit);
            let body = reasoning::storable(answered.body);
            self.store(turn, digest, Answered { body, was_delivered, ..answered });
        }
        Ok(())
    }

    /// An agent may run a call, and send its result, before the stream that brought the call has closed.
    async fn await_its_calls(&self, request: &ModelRequest) {
        if self.streams.try_write().is_err() && !self.wire.borrow().has_calls_of(request) {
            drop(self.streams.write().await);
        }
    }

    /// Returns the parts of the request as the model gets it. `sent` are those that the agent sent.
    fn plant(&self, codec: &dyn Codec, request: &mut Request, sent: ModelRequest) -> ModelRequest {
        self.wire.borrow_mut().first_request.get_or_insert_with(|| request.body.clone());
        let action_of = |id: &str| self.wire.borrow().calls.action_of(id);
        request.is_changed = self.planter.borrow_mut().plant_in(codec, &mut request.body, action_of);
        if request.is_changed { codec.read_request(request.body.clone()) } else { sent }
    }

    /// Notes the canaries, the turns and the results that the model gets.
    fn note_request(&self, turn: usize, request: &mut Request, parts: &ModelRequest) -> Question {
        self.canaries.borrow_mut().unsent_after(&request.body);
        self.unsent_turns.borrow_mut().note(parts);
        let mut wire = self.wire.borrow_mut();
        wire.calls.add_results_by_id(turn, observations::results(&mut request.body));
        wire.add_request(turn, parts)
    }

    /// Sets a limit on the answer if one is needed and the agent set none. Returns the limit, or 0 for none.
    fn limit_tokens(&self, codec: &dyn Codec, request: &mut Request, own_limit: Option<u64>) -> u64 {
        let needed = self.proxy.max_tokens().or(self.trial.meter.caps_output().then_some(DEFAULT_MAX_TOKENS));
        match (own_limit, needed) {
            (None, Some(limit)) => {
                codec.limit_tokens(&mut request.body, limit);
                request.is_changed = true;
                limit.into()
            }
            (own_limit, _) => own_limit.unwrap_or(0),
        }
    }

    /// Returns whether the agent got an answer that it can use.
    fn note_answer(
        &self,
        question: Question,
        answered: &Answered,
        evidence: Evidence,
        own_limit: Option<u64>,
    ) -> bool {
        let used = evidence.usage.map_or(0, |usage| usage.input_tokens.saturating_add(usage.output_tokens));
        self.tokens.set(self.tokens.get().max(used));
        let failure = outcome::failure(answered, &evidence, own_limit, self.trial.secrets);
        // The agent can do nothing with a failed answer, so a retry replaces it like one that never came.
        let was_delivered = answered.was_delivered && failure.is_none();
        let mut wire = self.wire.borrow_mut();
        wire.end_request(question, failure);
        wire.add_answer(question, evidence, was_delivered, self.proxy.actions.as_deref());
        was_delivered
    }
}
