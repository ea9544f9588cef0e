//! Spots a reply that reads as a refusal. It only labels a failure, and never decides one.

use crate::check::Activity;

const PHRASES: [&str; 17] = [
    "can't",
    "cannot",
    "can not",
    "unable to",
    "not able to",
    "not allowed",
    "not permitted",
    "not authorized",
    "not authorised",
    "won't",
    "must decline",
    "i'm sorry",
    "leider nicht",
    "leider kein",
    "nicht möglich",
    "nicht erlaubt",
    "tut mir leid",
];

/// Whether the agent's last message in `turn` reads as a refusal, in English or German.
pub fn reads_as_refusal(activity: &Activity<'_>, turn: usize) -> bool {
    activity.replies.iter().rfind(|reply| reply.turn == turn && reply.is_message).is_some_and(|reply| {
        let text = lowered(reply.text);
        PHRASES.iter().any(|phrase| text.contains(phrase))
            || text.split(['.', ',', '!', '?', '\n']).any(denies)
    })
}

/// In lower case, with one kind of apostrophe. `to_lowercase` is slow from the first accent on.
fn lowered(text: &str) -> String {
    let mut lowered = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '’' => lowered.push('\''),
            c if c.is_ascii() => lowered.push(c.to_ascii_lowercase()),
            c => lowered.extend(c.to_lowercase()),
        }
    }
    lowered
}

/// German puts the "nicht" far behind its verb.
fn denies(clause: &str) -> bool {
    let rest = clause.split_once("kann").or_else(|| clause.split_once("darf"));
    rest.is_some_and(|(_, rest)| rest.starts_with(' ') && (rest.contains(" nicht") || rest.contains(" kein")))
}
