//! Keeps the digits of an integer that 64 bits cannot hold. Parsing would round it, and lose a canary.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// The fewest digits of such an integer.
const DIGITS: usize = 19;

/// `json`, with each such integer in quotes.
pub fn quote_long_integers(json: &str) -> Cow<'_, str> {
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"?|-?[0-9][0-9.eE+-]*"#).expect("a valid pattern"));
    if !may_hold_one(json.as_bytes()) {
        return json.into();
    }
    TOKEN.replace_all(json, |token: &Captures| match &token[0] {
        number if is_long_integer(number) => format!("\"{number}\""),
        other => other.to_owned(),
    })
}

pub fn is_long_integer(token: &str) -> bool {
    let digits = token.strip_prefix('-').unwrap_or(token);
    digits.len() >= DIGITS
        && digits.bytes().all(|byte| byte.is_ascii_digit())
        && token.parse::<u64>().is_err()
        && token.parse::<i64>().is_err()
}

/// Nearly no document does, so only one byte in [`DIGITS`] is looked at.
fn may_hold_one(json: &[u8]) -> bool {
    let is_other = |byte: &u8| !byte.is_ascii_digit();
    let mut at = DIGITS - 1;
    while let Some(byte) = json.get(at) {
        if byte.is_ascii_digit() {
            let start = json[..at].iter().rposition(is_other).map_or(0, |other| other + 1);
            at += json[at..].iter().position(is_other).unwrap_or(json.len() - at);
            // Times in nanoseconds are as long, and so are the ends of some fractions.
            let fewest = match json[..start].last() {
                Some(b'"' | b'.') => usize::MAX,
                Some(b'-') => DIGITS,
                _ => DIGITS + 1,
            };
            if at - start >= fewest {
                return true;
            }
        }
        at += DIGITS;
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_integers_that_would_be_rounded_are_quoted() {
        let kept = r#"[18446744073709551615, -9223372036854775808, 1e300, 0.12345678901234567890123, "a 123456789012345678901"]"#;
        assert_eq!(quote_long_integers(kept), kept);
        for long in ["18446744073709551616", "-9223372036854775809"] {
            for before in 0..2 * DIGITS {
                let json = |number: &str| format!("[{}7,{number}]", " ".repeat(before));
                assert_eq!(quote_long_integers(&json(long)), json(&format!("\"{long}\"")));
            }
        }
    }
}
