//! Google's Agent Development Kit: a session, or the events of a run. Keys are in camel case or snake case.

use serde_json::{Value, json};

use super::{Format, FormatError, Reading, exchange};
use crate::transcript::api::message;
use crate::transcript::entries::{LogEntry, NOTHING_CAPTURED};
use crate::transcript::fields::Fields;
use crate::transcript::finish::Finish;

pub(super) const FORMAT: Format = Format { name: "google-adk", matches, read };

const LISTS: [&str; 3] = ["events", "messages", "stream"];

fn matches(document: &Value) -> bool {
    LISTS.iter().flat_map(|key| document.items(key)).any(is_event)
}

pub(super) fn is_event(value: &Value) -> bool {
    !value.str_at("author").is_empty()
        && (value.has("invocationId") || value.has("invocation_id") || value.at("content").has_list("parts"))
}

fn read(mut session: Value) -> Result<Vec<Reading>, FormatError> {
    let (mut entries, mut streamed) = (Vec::new(), String::new());
    for event in session.take_list(&LISTS) {
        let is_partial = event["partial"] == true;
        let read = read_event(event);
        if is_partial {
            for entry in read {
                match entry {
                    LogEntry::Reply(piece) => {
                        streamed.push_str(&piece);
                        entries.push(LogEntry::Given(piece.into()));
                    }
                    // The whole event repeats it. If none does, it is unread.
                    LogEntry::Call(..) => {}
                    other => entries.push(other),
                }
            }
            continue;
        }
        if read
            .iter()
            .any(|entry| matches!(entry, LogEntry::Reply(_) | LogEntry::User(_) | LogEntry::Call(..)))
        {
            let shown = std::mem::take(&mut streamed);
            let repeats = |entry: &LogEntry| matches!(entry, LogEntry::Reply(text) if text.contains(&shown));
            if !shown.is_empty() && !read.iter().any(repeats) {
                entries.push(LogEntry::Reply(shown));
            }
        }
        entries.extend(read);
    }
    if !streamed.is_empty() {
        let finish = Finish::Broken("the log ends inside a streamed answer".into());
        entries.extend([LogEntry::Reply(streamed), LogEntry::Finish(finish)]);
    }
    Ok(vec![exchange::conclude(&mut session, entries, None)])
}

fn read_event(mut event: Value) -> Vec<LogEntry> {
    if !is_event(&event) {
        return NOTHING_CAPTURED.into();
    }
    let (mut entries, mut actions) = (Vec::new(), event.take_first(&["actions"]).unwrap_or_default());
    let parts = event["content"].take_list(&["parts"]);
    if !parts.is_empty() {
        // The role is `user` for results too, so only the author says who spoke.
        let role = if event.str_at("author") == "user" { "user" } else { "model" };
        message::read(json!({"role": role, "parts": parts}), &mut entries);
    }
    let mut spoken = |keys| event.take_first(keys)?.take_name(&["text"]);
    entries.extend(spoken(&["inputTranscription", "input_transcription"]).map(LogEntry::User));
    entries.extend(spoken(&["outputTranscription", "output_transcription"]).map(LogEntry::Reply));
    // The model is not asked again: the result is the answer.
    if actions.take_first(&["skipSummarization", "skip_summarization"]) == Some(true.into())
        && let Some(LogEntry::Result(last)) = entries.iter().rfind(|it| matches!(it, LogEntry::Result(_)))
    {
        entries.push(LogEntry::Reply(last.result.clone()));
    }
    entries.extend(actions.take_first(&["compaction"]).map(LogEntry::Given));
    entries.extend(message::finish_of(&event).map(LogEntry::Finish));
    if let Some(code) = event.take_name(&["errorCode", "error_code", "errorMessage", "error_message"]) {
        entries.push(LogEntry::Finish(Finish::of(&code)));
    }
    if event["interrupted"] == true {
        entries.push(LogEntry::Finish(Finish::of("interrupted")));
    }
    entries
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::transcript::logs::outline::outline;

    fn event(author: &str, part: Value) -> Value {
        json!({"author": author, "invocation_id": "e", "content": {"parts": [part]}})
    }

    fn piece(text: &str) -> Value {
        json!({"author": "shop", "partial": true, "content": {"parts": [{"text": text}]}})
    }

    #[test]
    fn a_session_is_one_conversation() {
        let events = [
            event("user", json!({"text": "go"})),
            event("shop", json!({"function_call": {"name": "pay", "args": {}}, "text": null})),
            event("shop", json!({"function_response": {"name": "pay", "response": {"error": "no"}}})),
            json!({"author": "shop", "invocation_id": "e", "actions": {"state_delta": {"n": 1}}}),
            event("shop", json!({"text": "sorry"})),
        ];
        let expected = r#"> go | pay{} Error {"error":"no"} | < sorry | Complete"#;
        assert_eq!(outline(json!({"events": events})), expected);
        assert_eq!(outline(json!(events)), expected);
        assert_eq!(outline(events.map(|event| format!("data: {event}\n\n")).concat()), expected);
    }

    #[test]
    fn streamed_pieces_count_once_and_are_never_lost() {
        let whole = |text| event("shop", json!({"text": text}));
        assert_eq!(outline(json!([piece("a"), piece("b"), whole("ab")])), "< ab | Complete");
        assert_eq!(outline(json!([piece("a"), piece("b"), whole("no")])), "< ab | < no | Complete");
        assert_eq!(outline(json!([piece("a"), piece("b")])), "< ab | CutShort");
    }

    #[test]
    fn an_error_code_is_an_ending() {
        let ended = |code| outline(json!([{"author": "shop", "invocationId": "e", "errorCode": code}]));
        assert_eq!([ended("SAFETY"), ended("MALFORMED_FUNCTION_CALL")], ["Blocked", "CutShort"]);
    }
}
