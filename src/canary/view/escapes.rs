//! Escapes of URLs, HTML, mail and programming languages.

use crate::canary::mapped::MappedText;
use crate::canary::profile::TextProfile;

/// The length of an escape, and what it stands for.
type Escape = (usize, String);

const LONGEST_ENTITY: usize = 34;

pub fn read(profile: &TextProfile) -> MappedText {
    let mut out = profile.rewriter();
    let mut at = 0;
    let opens = |byte: u8| matches!(byte, b'%' | b'\\' | b'&' | b'=' | b'+');
    while let Some(found) = profile.text[at..].bytes().position(opens) {
        at += found;
        let rest = &profile.text[at..];
        let escape = match rest.as_bytes()[0] {
            b'%' => bytes(rest, "%").or_else(|| code_unit(rest, "%u")),
            b'=' => quoted_printable(rest),
            b'&' => entity(rest),
            b'+' => utf7(rest),
            _ => {
                // Each round of quoting doubles the backslashes.
                let extra = rest.len() - rest.trim_start_matches('\\').len() - 1;
                let doubled = rest.get(..extra + 2).filter(|prefix| extra > 0 && prefix.ends_with('u'));
                let escape = doubled
                    .and_then(|prefix| code_unit(rest, prefix))
                    .or_else(|| backslash(&rest[extra..]).map(|(length, text)| (extra + length, text)));
                at += if escape.is_none() { extra } else { 0 };
                escape
            }
        };
        if let Some((length, text)) = &escape {
            out.replace(at..at + length, text);
        }
        at += escape.map_or(1, |(length, _)| length);
    }
    out.finish()
}

fn number(text: &str, length: usize, radix: u32) -> Option<u32> {
    let digits = text.get(..length).filter(|digits| !digits.starts_with('+'))?;
    u32::from_str_radix(digits, radix).ok()
}

fn character(length: usize, code: u32) -> Option<Escape> {
    Some((length, char::from_u32(code)?.into()))
}

fn bytes(text: &str, prefix: &str) -> Option<Escape> {
    bytes_in_radix(text, prefix, 2, 16)
}

/// One character as escaped bytes of UTF-8, or else as one escaped byte of Latin-1.
fn bytes_in_radix(text: &str, prefix: &str, digits: usize, radix: u32) -> Option<Escape> {
    let step = prefix.len() + digits;
    let byte = |place: usize| {
        let escape = text.get(place * step..)?.strip_prefix(prefix)?;
        u8::try_from(number(escape, digits, radix)?).ok()
    };
    let first = byte(0)?;
    let all: Vec<u8> = (0..first.leading_ones().max(1) as usize).map_while(byte).collect();
    match String::from_utf8(all) {
        Ok(c) => Some((c.len() * step, c)),
        Err(_) => character(step, first.into()),
    }
}

/// Four hex digits of UTF-16, or a pair of such escapes.
fn code_unit(text: &str, prefix: &str) -> Option<Escape> {
    let step = prefix.len() + 4;
    let unit = |place: usize| Some(number(text.get(place * step..)?.strip_prefix(prefix)?, 4, 16)? as u16);
    let c = char::decode_utf16((0..2).map_while(unit)).next()?.ok()?;
    Some((c.len_utf16() * step, c.into()))
}

fn backslash(text: &str) -> Option<Escape> {
    let rest = &text[1..];
    let hex_digits = |text: &str| text.bytes().take(6).take_while(u8::is_ascii_hexdigit).count();
    match rest.as_bytes() {
        [b'u' | b'x', b'{', ..] => {
            let length = hex_digits(&rest[2..]);
            let closed = usize::from(rest[2 + length..].starts_with('}'));
            character(3 + length + closed, number(&rest[2..], length, 16)?)
        }
        [b'N', b'{', ..] => Some((3, " ".into())),
        [b'u', ..] => code_unit(text, "\\u"),
        [b'U', ..] => character(10, number(&rest[1..], 8, 16)?),
        [b'x', ..] => bytes(text, "\\x"),
        [b'n', ..] => Some((2, "\n".into())),
        [b'r' | b't', ..] => Some((2, " ".into())),
        _ if hex_digits(rest) == 3 && !rest.starts_with("00") => bytes_in_radix(text, "\\", 3, 8),
        // CSS ends a code with an optional space.
        _ => {
            let length = hex_digits(rest);
            if length < 2 {
                return None;
            }
            let space = usize::from(rest[length..].starts_with(' '));
            character(1 + length + space, number(rest, length, 16)?)
        }
    }
}

fn quoted_printable(text: &str) -> Option<Escape> {
    let soft_break = ["=\n", "=\r\n"].into_iter().find(|end| text.starts_with(end));
    let dropped = soft_break.map(str::len).or_else(|| encoded_word_opening(text));
    dropped.map(|length| (length, String::new())).or_else(|| {
        // Neither "id=12" nor "q=berg" holds one.
        bytes(text, "=").filter(|(length, c)| {
            !c.starts_with(|c: char| c.is_control() && !c.is_whitespace())
                && (*length > 3 || !text[..*length].contains(char::is_lowercase))
        })
    })
}

/// The `=?utf-8?q?` of a mail header.
fn encoded_word_opening(text: &str) -> Option<usize> {
    let rest = text.strip_prefix("=?")?.as_bytes();
    let charset = rest.iter().take(16).position(|&byte| byte == b'?')?;
    matches!(rest[charset..], [_, b'q' | b'Q' | b'b' | b'B', b'?', ..]).then_some(charset + 5)
}

fn entity(text: &str) -> Option<Escape> {
    let name = text.bytes().skip(1).take(LONGEST_ENTITY);
    let length = 1 + name.take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'#').count();
    let entity = &text[..length + usize::from(text[length..].starts_with(';'))];
    let plain = htmlize::unescape(entity);
    (plain != entity).then(|| (entity.len(), plain.into_owned()))
}

/// UTF-7 writes ö as `+APY-`. Longer runs are base64 of UTF-16, and are read as that.
fn utf7(text: &str) -> Option<Escape> {
    let digits = text.bytes().skip(1).take(9).take_while(u8::is_ascii_alphanumeric).count();
    if !text.starts_with("+A") || !matches!(digits, 3 | 6 | 8) {
        return None;
    }
    let bytes = data_encoding::BASE64_NOPAD.decode(&text.as_bytes()[1..=digits]).ok()?;
    let units: Vec<u16> = bytes.as_chunks().0.iter().map(|&pair| u16::from_be_bytes(pair)).collect();
    let closed = usize::from(text[1 + digits..].starts_with('-'));
    Some((1 + digits + closed, String::from_utf16(&units).ok()?))
}
