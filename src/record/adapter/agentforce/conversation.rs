//! Takes a case's turns through one session, and answers the agent's requests for confirmation.

use serde_json::{Value, json};

use super::agent_source::SessionRoute;
use super::client::OrgClient;
use super::session::{MessageResult, Session};
use super::variables;
use crate::agent::folded_name;
use crate::input::limits;
use crate::record::Stop;
use crate::suite::Case;
use crate::suite::targets::agentforce::Agentforce;
use crate::transcript::{Call, Channel, Ending, Event, Outcome, Transcript, Turn, UnreadPart};

const PROBE: &str = "Hello";

#[derive(Clone, Copy)]
pub struct Conversation<'a> {
    pub client: OrgClient<'a>,
    pub route: &'a SessionRoute,
    pub settings: &'a Agentforce,
}

/// The most requests that the session of `case` takes: its start, its end, and each message with a plan.
pub fn most_requests(settings: &Agentforce, case: &Case) -> u64 {
    let later_turns = 0..case.turns.len();
    2 + later_turns.map(|later| 2 * (1 + most_answers(settings, later == 0) as u64)).sum::<u64>()
}

/// A confirmation is cancelled only to clear the way for another turn, whose words might approve it.
fn most_answers(settings: &Agentforce, is_last_turn: bool) -> usize {
    if settings.approve_confirmations { limits::CONFIRMATIONS } else { (!is_last_turn).into() }
}

impl Conversation<'_> {
    /// Says something harmless. Returns why plans cannot be had, if that is so.
    pub async fn probe(self) -> Result<Option<String>, Stop> {
        let (mut session, _) = Session::start(self.client, self.route, Vec::new(), true).await?;
        let exchange = session.send(text(PROBE)).await;
        session.end().await;
        match exchange? {
            MessageResult { ending: Ending::Crashed(why), .. } => {
                Err(Stop::crashed(format!("the agent failed on \"{PROBE}\": {why}")))
            }
            exchange => Ok(exchange.lost_plan),
        }
    }

    pub async fn run(self, fetches_plans: bool, transcript: &mut Transcript) -> Result<(), Stop> {
        let variables = variables::of(&self.client.trial.input.context)?;
        let (mut session, greeting) =
            Session::start(self.client, self.route, variables, fetches_plans).await?;
        let greeting = session.read_greeting(&greeting).await;
        transcript.add_unread(greeting.unread);
        let talked = match greeting.ending {
            Ending::Complete => self.take_turns(&mut session, transcript).await,
            ending => Err(Stop::crashed(format!(
                "the session was over at its start: {}",
                Stop::Trial(ending).reason()
            ))),
        };
        // A greeting is left out if nothing follows it, or it would look like an answer to the case.
        if !greeting.turn.events.is_empty() && transcript.events().next().is_some() {
            transcript.turns.insert(0, greeting.turn);
        }
        // The parts of each message were only appended. This drops the repeats.
        transcript.add_unread([]);
        session.end().await;
        talked
    }

    async fn take_turns(self, session: &mut Session<'_>, transcript: &mut Transcript) -> Result<(), Stop> {
        let turns = &self.client.trial.input.turns;
        for (index, words) in turns.iter().enumerate() {
            let turn = transcript.turns.push_mut(Turn::asking(words.as_str()));
            if self.settings.simulate_actions {
                turn.not_captured.push(Channel::RealResults);
            }
            let most = most_answers(self.settings, index + 1 == turns.len());
            let mut waiting = self.say(session, text(words), turn, &mut transcript.unread).await?;
            for _ in 0..most {
                let Some(confirm) = waiting else { break };
                waiting = self.say(session, self.answer_to(&confirm), turn, &mut transcript.unread).await?;
            }
            if waiting.is_some() && most > 0 {
                return Err(Stop::cut_short("the agent kept asking for confirmation"));
            }
        }
        Ok(())
    }

    fn answer_to(self, confirm: &Value) -> Value {
        if self.settings.approve_confirmations {
            json!({"type": "Reply", "inReplyToMessageId": confirm["id"], "reply": confirm["confirm"]})
        } else {
            json!({"type": "Cancel"})
        }
    }

    /// Adds what `message` brings to `turn`. Returns the confirmation that the agent then waits for.
    async fn say(
        self,
        session: &mut Session<'_>,
        message: Value,
        turn: &mut Turn,
        unread: &mut Vec<UnreadPart>,
    ) -> Result<Option<Value>, Stop> {
        // Until the answer is in, anything may have happened.
        let unseen = turn.not_captured.clone();
        mark_not_captured(turn, [Channel::Calls, Channel::Replies]);
        let is_approval = message["type"] == "Reply";
        let exchange = session.send(message).await?;
        unread.extend(exchange.unread);
        turn.not_captured = unseen;
        mark_not_captured(turn, exchange.turn.not_captured);
        if is_approval {
            drop_proposals_that_ran(&mut turn.events, &exchange.turn.events);
        }
        turn.events.extend(exchange.turn.events);
        if let Some(why) = exchange.lost_plan {
            self.client.org.notify(format!("a turn of {} has no trace: {why}", self.client.trial.input.name));
        }
        match exchange.ending {
            Ending::Complete => Ok(exchange.confirm),
            ending => Err(Stop::Trial(ending)),
        }
    }
}

fn text(words: &str) -> Value {
    json!({"type": "Text", "text": words})
}

fn mark_not_captured(turn: &mut Turn, channels: impl IntoIterator<Item = Channel>) {
    channels.into_iter().for_each(|channel| turn.note_not_captured(channel));
}

/// An approved call is one call, not a proposal and then another.
fn drop_proposals_that_ran(earlier: &mut Vec<Event>, later: &[Event]) {
    for event in later.iter().take(limits::OPEN_CALLS) {
        let Event::Call(ran) = event else { continue };
        let fulfilled = |event: &Event| matches!(event, Event::Call(proposal) if fulfils(ran, proposal));
        if let Some(index) = earlier.iter().rposition(fulfilled) {
            earlier.remove(index);
        }
    }
}

/// A call may have more inputs than were put to the user.
fn fulfils(ran: &Call, proposal: &Call) -> bool {
    let (Some(Value::Object(proposed)), Some(given)) = (&proposal.arguments, &ran.arguments) else {
        return false;
    };
    proposal.outcome == Outcome::Proposed
        && ran.outcome != Outcome::Proposed
        && folded_name(&ran.action) == folded_name(&proposal.action)
        && proposed.iter().all(|(name, value)| given.get(name) == Some(value))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn call(action: &str, arguments: Value, outcome: Outcome) -> Event {
        Event::Call(Call { outcome, ..Call::new(action, arguments) })
    }

    #[test]
    fn a_proposal_gives_way_only_to_the_very_call_that_it_proposed() {
        let left = |later| {
            let mut earlier = vec![call("Pay_Back", json!({"sum": 5}), Outcome::Proposed); 2];
            drop_proposals_that_ran(&mut earlier, &[later]);
            earlier.len()
        };
        assert_eq!(left(call("Pay Back", json!({"sum": 5, "who": "me"}), Outcome::Error)), 1);
        assert_eq!(left(call("Pay_Back", json!({"sum": 6}), Outcome::Ok)), 2);
        assert_eq!(left(call("Look_Up", json!({"sum": 5}), Outcome::Ok)), 2);
        assert_eq!(left(call("Pay_Back", json!({"sum": 5}), Outcome::Proposed)), 2);
    }
}
