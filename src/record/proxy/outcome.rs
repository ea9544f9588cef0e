//! How a request and a trial through the proxy ended. Pure.

use super::access::MAIN_VARIABLES;
use super::join::join;
use super::reasoning::NOT_RECORDED;
use super::replay::Difference;
use super::request::Answered;
use super::wire::{Wire, WireTurn};
use crate::record::{Secrets, Stop};
use crate::transcript::Finish;
use crate::transcript::api::Evidence;
use crate::transcript::{Ending, Event, Transcript, Turn};

/// What only shows once a trial is over.
#[derive(Default)]
pub struct Remarks {
    pub not_planted: Option<String>,
    pub unused_answers: Option<Difference>,
    pub unplayed_step: Option<usize>,
    /// The first turn whose text was in no request, counted from 1.
    pub unsent_turn: Option<usize>,
}

pub fn http_failure(answered: &Answered, secrets: &Secrets) -> Option<Ending> {
    if let Some(why) = &answered.broke_off {
        return Some(Ending::Crashed(why.clone()));
    }
    let why = || format!("the model answered {}: {}", answered.status, secrets.excerpt(&answered.message()));
    (!answered.status.is_success()).then(|| Ending::Crashed(why()))
}

/// What went wrong with a model's answer. `own_limit` is a limit on tokens that the agent set.
pub fn failure(
    answered: &Answered,
    evidence: &Evidence,
    own_limit: Option<u64>,
    secrets: &Secrets,
) -> Option<Ending> {
    let of_error = evidence.error.as_ref().map(|error| error.ending());
    if let Some(ending @ (Ending::Blocked(_) | Ending::CutShort(_))) = of_error {
        return Some(ending);
    }
    // A full context window and a token limit give the same finish reason. Only the token counts tell them
    // apart.
    let reached = |limit: u64| evidence.usage.is_none_or(|usage| usage.output_tokens >= limit / 10 * 9);
    http_failure(answered, secrets).or(of_error).or_else(|| match &evidence.finish {
        None => Some(Ending::Crashed(format!(
            "the model's answer holds no message: {}",
            secrets.excerpt(&answered.message())
        ))),
        Some(Finish::Length) if own_limit.is_some_and(reached) => None,
        Some(Finish::Length) if own_limit.is_none() => Some(Ending::CutShort(
            "a token limit that the agent did not set ended the answer; `proxy.max_tokens` may be too low"
                .to_owned(),
        )),
        Some(Finish::Paused) => None,
        Some(finish) => finish.ending(),
    })
}

/// Completes `transcript`. `ended` is how the agent's own side ended.
pub fn conclude(
    mut wire: Wire,
    transcript: &mut Transcript,
    ended: Result<(), Stop>,
    remarks: Remarks,
) -> Result<(), Stop> {
    let count = transcript.turns.len().max(wire.turns.len());
    transcript.turns.resize_with(count, Turn::default);
    wire.turns.resize_with(count, WireTurn::default);
    let was_stopped = matches!(ended, Err(Stop::Trial(Ending::Blocked(_) | Ending::NotPlanted(_))));
    join(&mut transcript.turns, &wire.turns, wire.calls, was_stopped);
    transcript.add_unread(wire.unread);
    (transcript.exchanges, transcript.first_request) = (wire.exchanges, wire.first_request);

    if let Some((turn, Difference(what))) = wire.difference {
        // What the agent says after the proxy's refusal is no reply to the user's turn.
        transcript.turns.truncate(turn + 1);
        transcript.turns[turn].events.retain(|event| matches!(event, Event::Call(_)));
        return Err(Stop::Differs(what));
    }
    let own = match ended {
        Ok(()) => Ending::Complete,
        Err(Stop::Trial(ending)) => ending,
        stop @ Err(_) => return stop,
    };
    let is_own_whole = matches!(own, Ending::Complete | Ending::EndedByAgent(_));
    if let Some(Difference(what)) = remarks.unused_answers
        && is_own_whole
    {
        return Err(Stop::Differs(what));
    }
    let shows_reasoning =
        || serde_json::to_string(&transcript.turns).is_ok_and(|turns| turns.contains(NOT_RECORDED));
    let ending = match (first_failure(&wire.turns, is_own_whole), remarks.unplayed_step, remarks.not_planted)
    {
        (Some(failure), ..) => failure,
        _ if !is_own_whole => own,
        (_, Some(step), _) => Ending::CutShort(format!("the agent stopped before step {step} of the script")),
        (.., Some(why)) => Ending::NotPlanted(why),
        _ if shows_reasoning() => {
            Ending::CutShort("the agent shows the model's reasoning, which no recording holds".to_owned())
        }
        _ => match remarks.unsent_turn {
            Some(number) if own == Ending::Complete => Ending::Blocked(format!(
                "no request to the model held the text of turn {number}; if no filter removes it, check how the agent reads its message"
            )),
            _ => own,
        },
    };
    if ending == Ending::Complete { Ok(()) } else { Err(Stop::Trial(ending)) }
}

/// A failure on the wire comes before the agent's own ending: the agent may apologise after it, or crash.
fn first_failure(turns: &[WireTurn], is_own_whole: bool) -> Option<Ending> {
    turns.iter().enumerate().find_map(|(index, turn)| {
        let (number, is_last) = (index + 1, index + 1 == turns.len());
        match turn.failure() {
            Some(Ending::Blocked(why)) if !is_last => Some(Ending::CutShort(format!("in turn {number}, {why}"))),
            Some(failure) => Some(failure.clone()),
            None if turn.model_requests > 0 => None,
            None if turn.had_wrong_key => Some(Ending::Crashed(format!(
                "the proxy refused a request in turn {number}, which lacked its stand-in key; the agent must take \
                 its key from OPENAI_API_KEY, ANTHROPIC_API_KEY, GOOGLE_API_KEY or the variable in `key_env`"
            ))),
            None if is_last && !is_own_whole => None,
            None => Some(Ending::Crashed(format!(
                "the proxy saw no request to a model in turn {number}; the agent must take its model's address from {MAIN_VARIABLES}"
            ))),
        }
    })
}
