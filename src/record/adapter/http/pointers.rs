//! Reads replies and calls out of an answer. A pointer that finds nothing is an error, never "no calls".

use serde_json::Value;

use super::body::{Body, BodyKind};
use super::dialect::{Dialect, Unreadable};
use crate::input::placeholder::as_text;
use crate::input::{Diagnostic, Spanned};
use crate::record::adapter::placeholders::PlaceholderValues;
use crate::suite::targets::{CallPointers, HttpApi};
use crate::transcript::{Accounted, Call, Channel, Ending, Event, Outcome, Transcript, Turn};

pub fn problems(api: &HttpApi) -> Vec<Diagnostic> {
    let in_calls = api.calls.iter().flat_map(|calls| {
        [&calls.list, &calls.action]
            .into_iter()
            .chain([&calls.arguments, &calls.result, &calls.error].into_iter().flatten())
    });
    let all = [&api.reply, &api.session, &api.blocked, &api.tokens].into_iter().flatten();
    let all = all.chain(api.version.iter().map(|probe| &probe.commit));
    let malformed = all.chain(in_calls).filter(|pointer| !pointer.is_empty() && !pointer.starts_with('/'));
    let problem = |pointer: &Spanned<String>| {
        let meant = pointer.trim_start_matches(['$', '.']).replace(['.', '['], "/").replace(']', "");
        let problem = Diagnostic::bad_input(format!("`{pointer}` is not a JSON pointer"));
        problem.at(&pointer.span).help(format!("did you mean `/{meant}`?"))
    };
    malformed.map(problem).collect()
}

pub struct Pointers<'a> {
    pub reply: &'a Spanned<String>,
    pub calls: Option<&'a CallPointers>,
}

impl Dialect for Pointers<'_> {
    fn request(&self, _values: &PlaceholderValues<'_>) -> Value {
        Value::Null
    }

    fn read(
        &mut self,
        request: &Value,
        body: &Body<'_>,
        transcript: &mut Transcript,
    ) -> Result<Ending, Unreadable> {
        let mut accounted = Accounted::default();
        let read = match transcript.turns.last_mut() {
            Some(turn) if body.is_streamed() => self.read_stream(body, turn, &mut accounted),
            Some(turn) => self.read_whole(body, turn),
            None => Ok(()),
        };
        accounted.add_value(request);
        accounted.add_transcript(transcript);
        transcript.add_unread(accounted.unread_parts(&body.document, ""));
        match error_in_stream(body) {
            Some(why) => Ok(Ending::Crashed(format!("the stream reports an error: {why}"))),
            None => read.map(|()| Ending::Complete).map_err(nothing_at),
        }
    }
}

impl<'a> Pointers<'a> {
    /// Adds the calls, then the replies.
    fn read_whole(&self, body: &Body<'_>, turn: &mut Turn) -> PointerResult<'a> {
        if self.calls.is_none() {
            turn.note_not_captured(Channel::Calls);
        }
        let events = &mut turn.events;
        let calls = self.calls.map_or(Ok(()), |pointers| read_calls(pointers, &body.document, events));
        let is_text = body.kind == BodyKind::Text || body.document.is_number() || body.document.is_boolean();
        if is_text && self.reply.is_empty() && !body.text.is_empty() {
            events.push(Event::Reply(body.text.to_owned()));
            return calls;
        }
        if is_text { Err(self.reply) } else { read_replies(self.reply, &body.document, events).and(calls) }
    }

    /// The pointers are tried on each event. The texts that `reply` finds are the pieces of one reply.
    fn read_stream(&self, body: &Body<'_>, turn: &mut Turn, accounted: &mut Accounted) -> PointerResult<'a> {
        let (mut lists_calls, mut calls) = (false, Ok(()));
        for (pointers, event) in
            self.calls.iter().flat_map(|it| body.items().iter().map(move |event| (*it, event)))
        {
            match event.pointer(&pointers.list) {
                Some(Value::Array(_) | Value::Null) => {
                    calls = calls.and(read_calls(pointers, event, &mut turn.events))
                }
                Some(one) if one.pointer(&pointers.action).is_some() => {
                    calls =
                        calls.and(read_call(pointers, one).map(|call| turn.events.push(Event::Call(call))));
                }
                _ => continue,
            }
            lists_calls = true;
        }
        if !lists_calls {
            turn.note_not_captured(Channel::Calls);
        }
        let pieces: Vec<String> = if self.reply.is_empty() && body.kind == BodyKind::ServerSent {
            body.texts_of_events()
        } else {
            body.items()
                .iter()
                .filter_map(|event| event.pointer(self.reply)?.as_str().map(str::to_owned))
                .collect()
        };
        pieces.iter().for_each(|piece| accounted.add_text(piece));
        accounted.add_text("[DONE]");
        turn.events.extend(Some(pieces.concat()).filter(|reply| !reply.is_empty()).map(Event::Reply));
        if pieces.is_empty() { Err(self.reply) } else { calls }
    }
}

/// A stream's HTTP status is sent before it can fail, so an error comes as an event.
fn error_in_stream(body: &Body<'_>) -> Option<String> {
    if !body.is_streamed() {
        return None;
    }
    // Beside other keys, `error` may be that of one call.
    let is_bare = |event: &Value| event.as_object().is_some_and(|fields| fields.len() == 1);
    let is_error = |event: &&Value| event["type"] == "error" || is_bare(event) && is_set(&event["error"]);
    body.items().iter().find(is_error).map(Value::to_string)
}

pub fn nothing_at(pointer: &Spanned<String>) -> Unreadable {
    Unreadable { setting: pointer.value.clone(), place: pointer.span.clone() }
}

/// Whether a flag or a message says anything.
pub fn is_set(value: &Value) -> bool {
    match value {
        Value::Array(items) => !items.is_empty(),
        Value::Object(entries) => !entries.is_empty(),
        _ => !(value.is_null() || *value == false || *value == "" || *value == 0),
    }
}

/// The error is the pointer at fault.
type PointerResult<'a, T = ()> = Result<T, &'a Spanned<String>>;

fn read_replies<'a>(
    pointer: &'a Spanned<String>,
    answer: &Value,
    events: &mut Vec<Event>,
) -> PointerResult<'a> {
    let replies = match answer.pointer(pointer).ok_or(pointer)? {
        Value::Array(replies) => &replies[..],
        Value::Null => &[],
        reply @ Value::String(_) => std::slice::from_ref(reply),
        _ => return Err(pointer),
    };
    events.extend(replies.iter().filter(|reply| is_set(reply)).map(|reply| match reply {
        Value::String(text) => Event::Reply(text.clone()),
        other => Event::Shown(other.to_string()),
    }));
    Ok(())
}

fn read_calls<'a>(pointers: &'a CallPointers, answer: &Value, events: &mut Vec<Event>) -> PointerResult<'a> {
    let items = match answer.pointer(&pointers.list) {
        Some(Value::Array(items)) => &items[..],
        Some(Value::Null) => &[],
        _ => return Err(&pointers.list),
    };
    let mut reading = Ok(());
    for item in items {
        match read_call(pointers, item) {
            Ok(call) => events.push(Event::Call(call)),
            Err(pointer) => reading = Err(pointer),
        }
    }
    reading
}

fn read_call<'a>(pointers: &'a CallPointers, item: &Value) -> PointerResult<'a, Call> {
    let at = |pointer: &Option<Spanned<String>>| item.pointer(pointer.as_ref()?);
    let action = item.pointer(&pointers.action).and_then(Value::as_str).ok_or(&pointers.action)?;
    let mut call = Call::new(action, at(&pointers.arguments).cloned().unwrap_or_default());
    let (result, error) = (at(&pointers.result).filter(|result| !result.is_null()), at(&pointers.error));
    call.outcome = match error {
        Some(error) if is_set(error) => Outcome::Error,
        Some(_) => Outcome::Ok,
        None => Outcome::Unknown,
    };
    let message = error.filter(|error| is_set(error) && !error.is_boolean());
    call.result = result.or(message).map(|value| as_text(value).into_owned());
    Ok(call)
}
