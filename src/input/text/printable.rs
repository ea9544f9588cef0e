//! Makes hostile text safe to print, in a terminal and in a CI log.

use std::borrow::Cow;
use std::fmt::Write;

use icu_properties::CodePointSetData;
use icu_properties::props::DefaultIgnorableCodePoint;

/// Whether a reader would not see this character, or a terminal would obey it.
pub fn is_hidden(c: char) -> bool {
    if c < '\u{34f}' {
        return c.is_control() || c == '\u{ad}';
    }
    matches!(c, '\u{2028}' | '\u{2029}' | '\u{fff9}'..='\u{fffb}' | '\u{fffe}' | '\u{ffff}')
        || CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c)
}

/// `text` on one line, with hidden characters spelled out and workflow commands broken.
pub fn printable(text: &str) -> Cow<'_, str> {
    // The Actions runner obeys `::` at the start of a trimmed line, and `##[` anywhere.
    let opens_command = text.trim_start().starts_with("::");
    if !opens_command && !text.contains("##[") && !text.chars().any(is_hidden) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::with_capacity(text.len() + 16);
    for c in text.chars() {
        match c {
            '\n' => safe.push_str("\\n"),
            '\r' => safe.push_str("\\r"),
            '\t' => safe.push_str("\\t"),
            '[' if safe.ends_with("##") => safe.push_str("\\["),
            c if is_hidden(c) => drop(write!(safe, "<U+{:04X}>", u32::from(c))),
            c => safe.push(c),
        }
    }
    if safe.trim_start().starts_with("::") {
        safe = safe.replacen("::", "\\::", 1);
    }
    Cow::Owned(safe)
}

/// Like [`printable`], but line breaks stay.
pub fn printable_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}

/// The same JSON value, with escapes for what a diff would not show or a CI log would obey.
pub fn printable_json(json: &str) -> String {
    let (mut safe, mut copied) = (String::with_capacity(json.len()), 0);
    for (at, c) in json.char_indices() {
        if (c != '\n' && is_hidden(c)) || (c == '[' && json[..at].ends_with("##")) {
            safe.push_str(&json[copied..at]);
            safe.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
            copied = at + c.len_utf8();
        }
    }
    safe + &json[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_text_is_untouched() {
        assert!(matches!(printable("Grüße: 42,50 € std::fmt"), Cow::Borrowed(_)));
    }

    #[test]
    fn hidden_characters_are_spelled_out() {
        assert_eq!(
            printable("a\u{1b}[2J\u{200b}\u{202e}\u{e0041}\u{9b}\r\n"),
            "a<U+001B>[2J<U+200B><U+202E><U+E0041><U+009B>\\r\\n"
        );
    }

    #[test]
    fn the_short_cut_misses_no_hidden_character() {
        let ignorable = CodePointSetData::new::<DefaultIgnorableCodePoint>();
        assert!(('\0'..'\u{400}').all(|c| is_hidden(c) == (c.is_control() || ignorable.contains(c))));
    }

    #[test]
    fn json_keeps_its_value() {
        let json = serde_json::to_string_pretty(&["##[a] \u{7f}\u{202e}\u{e0041}ü"]).unwrap();
        assert_eq!(printable_json(&json), "[\n  \"##\\u005ba] \\u007f\\u202e\\udb40\\udc41ü\"\n]");
    }

    #[test]
    fn workflow_commands_are_broken() {
        assert_eq!(
            printable_lines("x\n \u{a0}::error::a\rb ###[error]c"),
            "x\n \u{a0}\\::error::a\\rb ###\\[error]c"
        );
    }
}
