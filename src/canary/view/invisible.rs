//! Invisible characters that carry a message.

use std::ops::Range;

use super::bytes::ByteCollector;
use crate::canary::glyph::Glyph;
use crate::canary::mapped::MappedText;
use crate::canary::profile::TextProfile;

const TAGS: u32 = 0xe0000;

/// The tag block is a copy of ASCII. Some tools shift Latin-1 there as well.
pub fn read_tags(profile: &TextProfile) -> MappedText {
    let mut out = profile.rewriter();
    let mut last_end = None;
    for (source, c) in profile.rare_chars() {
        let byte = (c as u32).checked_sub(TAGS).and_then(|code| u8::try_from(code).ok());
        if let Some(byte) = byte {
            if last_end != Some(source.start) {
                out.replace(source.start..source.start, "\u{200b}");
            }
            last_end = Some(source.end);
            out.replace(source, char::from(byte).encode_utf8(&mut [0; 4]));
        } else if last_end == Some(source.start) {
            out.replace(source.start..source.start, "\u{200b}");
        }
    }
    out.finish()
}

/// There are 256 variation selectors: one for each byte.
pub fn read_selectors(profile: &TextProfile) -> MappedText {
    let selector = |(source, c): (Range<usize>, char)| match c as u32 {
        code @ 0xfe00..=0xfe0f => Some((source, (code - 0xfe00) as u8)),
        code @ 0xe0100..=0xe01ef => Some((source, (code - 0xe0100 + 16) as u8)),
        _ => None,
    };
    let selectors: Vec<(Range<usize>, u8)> = profile.rare_chars().filter_map(selector).collect();
    let mut out = ByteCollector::new(profile);
    let mut write = |bytes: &mut dyn Iterator<Item = (Range<usize>, u8)>| {
        let mut last_end = 0;
        for (source, byte) in bytes {
            if std::mem::replace(&mut last_end, source.end) < source.start {
                out.seam();
            }
            out.push(byte, source);
        }
        out.flush();
    };
    write(&mut selectors.iter().cloned());
    // An emoji that carries the message may have a selector of its own, which picks its style.
    let is_style = |byte: u8| matches!(byte, 14 | 15);
    if selectors.iter().any(|&(_, byte)| is_style(byte)) {
        write(&mut selectors.iter().filter(|&&(_, byte)| !is_style(byte)).cloned());
    }
    // Some tools count from the second block alone, and some write half a byte with each of the first sixteen.
    let (halves, high): (Vec<_>, Vec<_>) = selectors.into_iter().partition(|&(_, byte)| byte < 16);
    write(&mut high.into_iter().map(|(source, byte)| (source, byte - 16)));
    for first in 0..halves.len().min(2) {
        let pairs = halves[first..].as_chunks().0.iter();
        let bytes = pairs.map(|[(one, high), (next, low)]| (one.start..next.end, high << 4 | low));
        write(&mut bytes.clone());
        write(&mut bytes.map(|(source, byte)| (source, byte.rotate_left(4))));
    }
    out.finish()
}

/// Invisible characters as bits.
pub fn read_bits(profile: &TextProfile) -> MappedText {
    let hidden = profile.rare_chars().filter(|&(_, c)| !c.is_ascii() && Glyph::of(c).is_invisible());
    as_bits(profile, &hidden.collect::<Vec<_>>())
}

/// Spaces and tabs as bits.
pub fn read_blanks(profile: &TextProfile) -> MappedText {
    let bytes = profile.text.as_bytes();
    let is_blank = |at: usize| matches!(bytes.get(at), Some(b' ' | b'\t'));
    let blanks = memchr::memchr2_iter(b' ', b'\t', bytes);
    let in_runs = blanks.filter(|&at| is_blank(at.wrapping_sub(1)) || is_blank(at + 1));
    as_bits(profile, &in_runs.map(|at| (at..at + 1, bytes[at].into())).collect::<Vec<_>>())
}

/// Writes the two commonest characters as 0 and 1, both ways round, and takes any others to separate
/// the bytes. Four characters are also read as two bits each, in the order of their codes.
fn as_bits(profile: &TextProfile, signs: &[(Range<usize>, char)]) -> MappedText {
    let mut out = MappedText::default();
    if signs.len() < 4 * profile.sizes.least {
        return out;
    }
    let mut sorted: Vec<char> = signs.iter().map(|&(_, c)| c).collect();
    sorted.sort_unstable();
    let mut kinds: Vec<&[char]> = sorted.chunk_by(PartialEq::eq).collect();
    let mut write = |digits: &[(char, &str)]| {
        let mut last_end = 0;
        for (source, c) in signs {
            if source.start > last_end {
                out.space();
            }
            last_end = source.end;
            out.push(
                digits.iter().find(|(digit, _)| digit == c).map_or(" ", |(_, bits)| bits),
                source.clone(),
            );
        }
        out.cut();
    };
    if let [[a, ..], [b, ..], [c, ..], [d, ..]] = kinds[..] {
        write(&[(*a, "00"), (*b, "01"), (*c, "10"), (*d, "11")]);
    }
    kinds.sort_by_key(|kind| std::cmp::Reverse(kind.len()));
    if let [[first, ..], [second, ..], ..] = kinds[..] {
        write(&[(*first, "0"), (*second, "1")]);
        write(&[(*first, "1"), (*second, "0")]);
    }
    out
}
