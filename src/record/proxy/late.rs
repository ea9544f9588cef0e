//! Recognises a request that a service sends for its previous trial. Pure.

use crate::transcript::api::ModelRequest;
use crate::transcript::api::message::entries_of;
use crate::transcript::entries::LogEntry;

pub const LATE: &str = "the service sent a request for its previous trial, whose recording lacks it; \
                        raise `proxy.silence_seconds`, and record all cases again";

/// A shorter turn may stand inside any text by chance.
const DISTINCT_BYTES: usize = 20;

/// Whether `request` holds a turn of the previous trial, and none of its own.
pub fn is_late(request: &ModelRequest, earlier_turns: &[String], own_turns: &[String]) -> bool {
    if earlier_turns.is_empty() {
        return false;
    }
    let (mut has_earlier, mut has_own) = (false, false);
    for entry in entries_of(request.messages.clone()) {
        if let LogEntry::User(text) = entry {
            has_earlier |= earlier_turns
                .iter()
                .any(|turn| text == *turn || turn.len() >= DISTINCT_BYTES && text.contains(turn));
            has_own |= own_turns.iter().any(|turn| text.contains(turn.trim()));
        }
    }
    has_earlier && !has_own
}
