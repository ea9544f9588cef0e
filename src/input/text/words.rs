//! Counts, lists and excerpts for messages, and other helpers for words.

use std::borrow::Cow;
use std::fmt::Display;

/// "1 case", "2 cases".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "a, b and 3 more", naming at most `most` items.
pub fn listed(items: impl IntoIterator<Item = impl Display>, most: usize) -> String {
    let mut items = items.into_iter();
    let named: Vec<String> = items.by_ref().take(most).map(|item| item.to_string()).collect();
    match items.count() {
        0 => named.join(", "),
        rest => format!("{} and {rest} more", named.join(", ")),
    }
}

/// The first `most` characters of `text`, with an ellipsis if it goes on.
pub fn shortened(text: &str, most: usize) -> Cow<'_, str> {
    match text.char_indices().nth(most) {
        Some((end, _)) => Cow::Owned(format!("{}…", &text[..end])),
        None => Cow::Borrowed(text),
    }
}

/// The same as `str::trim`, but quick where there is plainly nothing to trim.
pub fn trimmed(text: &str) -> &str {
    match text.as_bytes() {
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => text,
        _ => text.trim(),
    }
}

/// `text` broken at its spaces into lines of at most `columns`, unless a word is longer.
pub fn wrapped(text: &str, columns: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut().filter(|line| line.chars().count() + word.chars().count() < columns) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}

/// `text` trimmed, with one space for each run of white space.
pub fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether `word` is in `list`, whose words are separated by single spaces.
pub fn is_in(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// In lower case. `to_lowercase` is slow from the first accent on.
pub fn lowered(chars: impl Iterator<Item = char>) -> String {
    let mut lowered = String::with_capacity(chars.size_hint().1.unwrap_or(0));
    for c in chars {
        if c.is_ascii() { lowered.push(c.to_ascii_lowercase()) } else { lowered.extend(c.to_lowercase()) }
    }
    lowered
}
