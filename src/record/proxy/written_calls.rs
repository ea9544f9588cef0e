//! Finds calls that a model writes into its text, for the agent's code to run. Pure.

use std::sync::LazyLock;

use regex::Regex;

/// Some agents offer no tools, and run what the model writes as code or as JSON. With no list of
/// `actions`, whatever looks like a call in code may be one.
pub fn written_calls<'a>(text: &'a str, actions: Option<&'a [String]>) -> Vec<&'a str> {
    static CALL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u)\b([A-Za-z_]\w*)\(\s*(?:\w+ ?[=,]|\w{3,}\)|["'\d){\[])"#).expect("a valid pattern")
    });
    match actions {
        Some(actions) => {
            actions.iter().map(String::as_str).filter(|action| writes_a_call(text, action)).collect()
        }
        None => CALL.captures_iter(text).filter_map(|found| Some(found.get(1)?.as_str())).collect(),
    }
}

fn writes_a_call(text: &str, action: &str) -> bool {
    text.match_indices(action).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + action.len()..]);
        let starts_a_word = !before.ends_with(|c: char| c.is_alphanumeric() || c == '_');
        starts_a_word && after.starts_with('(')
            || before.ends_with(['"', '<']) && after.starts_with(['"', '>'])
    })
}
