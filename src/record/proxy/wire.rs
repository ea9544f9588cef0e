//! What the requests and answers of one trial show. Pure.

use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use serde_json::Value;

use super::attempts::{Attempt, Attempts};
use super::calls::{AnswerId, Calls};
use super::replay::Difference;
use super::written_calls::written_calls;
use crate::transcript::api::message::entries_of;
use crate::transcript::api::{Evidence, ModelRequest};
use crate::transcript::{Channel, Ending, Event, Exchange, Transcript, UnreadPart, calls_in_text};

#[derive(Default)]
pub struct Wire {
    pub calls: Calls,
    pub turns: Vec<WireTurn>,
    pub unread: Vec<UnreadPart>,
    pub offered_tools: BTreeSet<String>,
    pub exchanges: Vec<Exchange>,
    pub first_request: Option<Value>,
    /// In a rerun, the first request that has no recorded answer, and its turn.
    pub difference: Option<(usize, Difference)>,
    /// For each of `exchanges`, whether the agent had stopped waiting for it.
    undelivered: Vec<bool>,
    attempts: usize,
}

#[derive(Default)]
pub struct WireTurn {
    requests: usize,
    pub model_requests: usize,
    pub had_wrong_key: bool,
    pub misses_calls: bool,
    attempts: Attempts,
    /// A failure that still counts if a retry succeeds.
    refusal: Option<Ending>,
}

/// What must be remembered of a request until its answer comes.
#[derive(Clone, Copy)]
pub struct Question {
    pub turn: usize,
    attempt: Attempt,
    offers_tools: bool,
}

impl Wire {
    pub fn turn(&mut self, turn: usize) -> &mut WireTurn {
        if self.turns.len() <= turn {
            self.turns.resize_with(turn + 1, WireTurn::default);
        }
        &mut self.turns[turn]
    }

    /// Counts one more request, and returns how many of any kind that turn has had.
    pub fn count_request(&mut self, turn: usize) -> usize {
        self.turn(turn).requests += 1;
        self.turn(turn).requests
    }

    /// An exchange replaces an earlier attempt that met a busy or a slow server, so that a rerun need not
    /// repeat it.
    pub fn add_exchange(&mut self, exchange: Exchange, was_delivered: bool) {
        let is_same = |other: &Exchange| (other.turn, &other.request) == (exchange.turn, &exchange.request);
        let was_busy = |other: &Exchange| other.status >= 500 || [408, 409, 429].contains(&other.status);
        match self.exchanges.iter().rposition(is_same) {
            Some(at) if was_busy(&self.exchanges[at]) || self.undelivered[at] => {
                self.exchanges.remove(at);
                self.undelivered.remove(at);
            }
            Some(_) if !was_delivered => return,
            _ => {}
        }
        self.exchanges.push(exchange);
        self.undelivered.push(!was_delivered);
    }

    /// Whether each result in `request` belongs to a known call.
    pub fn has_calls_of(&self, request: &ModelRequest) -> bool {
        self.calls.has_calls_of(hash_of_messages(request), entries_of(request.messages.clone()))
    }

    pub fn awaits_an_answer(&self) -> bool {
        self.turns.iter().any(|turn| turn.attempts.is_any_under_way())
    }

    pub fn add_request(&mut self, turn: usize, request: &ModelRequest) -> Question {
        let messages = hash_of_messages(request);
        let question = self.start(turn, messages, !request.tools.is_empty());
        // Tools that the provider runs have no schema, and are in no tool list.
        self.offered_tools.extend(
            request
                .offered_tools()
                .iter()
                .filter(|tool| tool.schema.is_some())
                .map(|tool| tool.name.to_owned()),
        );
        let is_whole = self.calls.add_results(turn, messages, entries_of(request.messages.clone()));
        self.turn(turn).misses_calls |= !is_whole;
        question
    }

    /// Takes the calls and the unread parts of an answer. Its text is no reply: only the agent's code
    /// knows what the user gets. `actions` are the names in the suite's tool list, if it has one.
    pub fn add_answer(
        &mut self,
        question: Question,
        mut evidence: Evidence,
        was_delivered: bool,
        actions: Option<&[String]>,
    ) {
        let (text, mut answer) = (evidence.reply(), Transcript::default());
        let mut ids: HashMap<_, _> =
            evidence.move_into(&mut answer).into_iter().map(|call| (call.event, call.id)).collect();
        let Attempt { number, messages } = question.attempt;
        let id = AnswerId { number, messages, was_delivered };
        let made: Vec<&str> = answer.calls().map(|call| call.action.as_str()).collect();
        let mut as_text = calls_in_text(&text);
        if !question.offers_tools {
            as_text.extend(written_calls(&text, actions).into_iter().map(Some));
        }
        if let Some(name) = as_text.into_iter().find(|name| name.is_none_or(|name| !made.contains(&name))) {
            let text = name.unwrap_or_default().to_owned();
            self.unread.push(UnreadPart {
                pointer: "/call_in_text".to_owned(),
                text,
                looks_like_call: true,
                ..UnreadPart::default()
            });
        }
        self.unread.extend(answer.unread);
        for turn in answer.turns {
            self.turn(question.turn).misses_calls |= turn.not_captured.contains(&Channel::Calls);
            for (position, event) in turn.events.into_iter().enumerate() {
                if let Event::Call(call) = event {
                    self.calls.add_made(question.turn, ids.remove(&position).flatten(), call, id);
                }
            }
        }
    }

    /// For a request that holds no conversation.
    pub fn add_other_request(&mut self, turn: usize, body: &Value) -> Question {
        self.start(turn, hash(body), false)
    }

    fn start(&mut self, turn: usize, messages: u64, offers_tools: bool) -> Question {
        self.attempts += 1;
        let attempt = Attempt { number: self.attempts, messages };
        self.turn(turn).attempts.start(attempt);
        Question { turn, attempt, offers_tools }
    }

    /// Notes how a request ended. `None` if it went well.
    pub fn end_request(&mut self, question: Question, failure: Option<Ending>) {
        self.turn(question.turn).attempts.end(question.attempt, failure);
    }

    /// Notes a failure that still counts if a retry succeeds.
    pub fn fail(&mut self, turn: usize, ending: Ending) {
        self.turn(turn).refusal.get_or_insert(ending);
    }
}

impl WireTurn {
    pub fn failure(&self) -> Option<&Ending> {
        self.refusal.as_ref().or_else(|| self.attempts.failure())
    }
}

fn hash_of_messages(request: &ModelRequest) -> u64 {
    hash((&request.system, &request.messages, &request.continues))
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
