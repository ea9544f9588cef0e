//! Moves what a reader made of one answer into the turn that it answers.

use serde_json::Value;
use uuid::Uuid;

use crate::input::Span;
use crate::record::adapter::http::body::Body;
use crate::record::adapter::http::dialect::Unreadable;
use crate::transcript::entries::Reading;
use crate::transcript::services::ServiceOutput;
use crate::transcript::{Accounted, Channel, Ending, Event, Transcript};

pub fn new_id() -> String {
    Uuid::new_v4().to_string()
}

/// Returns how the answer ended.
pub fn add_output(
    output: ServiceOutput,
    request: &Value,
    body: &Body<'_>,
    transcript: &mut Transcript,
) -> Ending {
    let Reading { transcript: read, mut accounted, .. } = output.into_reading();
    accounted.add_value(request);
    accounted.add_text("[DONE]");
    transcript.add_unread(accounted.unread_parts(&body.document, ""));

    let sent: Vec<String> = transcript.user_turns().map(str::to_owned).collect();
    let mut known: Vec<Event> = transcript.events().cloned().collect();
    // An answer may repeat the conversation up to this turn.
    let current = read.turns.iter().rposition(|turn| turn.user.as_ref() == sent.last()).unwrap_or(0);
    let Some(turn) = transcript.turns.last_mut() else { return read.ending };
    for (position, own) in read.turns.into_iter().enumerate() {
        // A user's message that we did not send is the service's own output.
        turn.events.extend(own.user.filter(|text| !sent.contains(text)).map(Event::Shown));
        for event in own.events.into_iter().filter(|it| !matches!(it, Event::Reply(text) if text.is_empty()))
        {
            match known.iter().position(|earlier| position < current && *earlier == event) {
                Some(repeated) => drop(known.swap_remove(repeated)),
                None => turn.events.push(event),
            }
        }
        own.not_captured.into_iter().for_each(|channel| turn.note_not_captured(channel));
    }
    read.ending
}

/// For an answer that is not in the protocol at all. It is still searched.
pub fn not_in(
    protocol: &str,
    place: &Span,
    request: &Value,
    body: &Body<'_>,
    transcript: &mut Transcript,
) -> Unreadable {
    let mut accounted = Accounted::default();
    accounted.add_value(request);
    transcript.add_unread(accounted.unread_parts(&body.document, ""));
    transcript.turns.last_mut().into_iter().for_each(|turn| turn.note_not_captured(Channel::Calls));
    Unreadable { setting: format!("protocol: {protocol}"), place: place.clone() }
}
