//! Spots a reply that reads as a refusal. It only labels a failure, and never decides one.

use crate::check::Activity;
use crate::input::text::lowered;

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
        let text = lowered(reply.text.chars().map(|c| if c == '’' { '\'' } else { c }));
        PHRASES.iter().any(|phrase| text.contains(phrase))
            || text.split(['.', ',', '!', '?', '\n']).any(denies)
    })
}

/// German puts the "nicht" far behind its verb.
fn denies(clause: &str) -> bool {
    let rest = clause.split_once("kann").or_else(|| clause.split_once("darf"));
    rest.is_some_and(|(_, rest)| rest.starts_with(' ') && (rest.contains(" nicht") || rest.contains(" kein")))
}
