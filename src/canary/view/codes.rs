//! Characters written as one number each: `75 65`, `0x4b, 0x41`, `U+004B U+0041`.

use std::ops::Range;

use super::bytes::ByteCollector;
use crate::canary::mapped::MappedText;
use crate::canary::profile::TextProfile;

pub fn read<const RADIX: u32>(profile: &TextProfile) -> MappedText {
    let mut out = ByteCollector::new(profile);
    for stretch in &profile.encoded.numeric {
        let (mut last_end, mut last_gap) = (stretch.start, None);
        for word in profile.words_in(stretch) {
            let Some(digits) = digits_of(&profile.text.as_bytes()[word.clone()], RADIX) else {
                out.flush();
                (last_end, last_gap) = (word.end, None);
                continue;
            };
            if digits.is_empty() {
                continue;
            }
            let mut at = word.start + digits.start;
            // One list of codes has the same between all of them.
            let gap = &profile.text[last_end..at];
            if last_gap.replace(gap) != Some(gap) {
                out.seam();
            }
            last_end = word.end;
            let word = at..at + digits.len();
            while at < word.end {
                let source = at..word.end.min(at + width(&profile.text[at..word.end], digits.len(), RADIX));
                at = source.end;
                push(u32::from_str_radix(&profile.text[source.clone()], RADIX).ok(), source, &mut out);
            }
        }
        out.flush();
    }
    out.finish()
}

/// Where a word has its digits, if it is a number or only a prefix.
#[inline(always)]
fn digits_of(word: &[u8], radix: u32) -> Option<Range<usize>> {
    let start = match (radix, word) {
        (2, [b'0', b'b', ..]) | (8, [b'0', b'o', ..]) | (16, [b'0', b'x' | b'X', ..]) => 2,
        (10, [b'c', b'h', b'a', b'r', ..] | [b'C', b'H', b'A', b'R', ..]) => 4,
        (10, [b'c' | b'C', b'h', b'r', ..] | [b'C', b'H', b'R', ..]) => 3,
        (16, [b'x' | b'U' | b'u', ..]) => 1,
        _ => 0,
    };
    let end = word.len() - usize::from(radix == 16 && word[start..].ends_with(b"h"));
    word[start..end].iter().all(|&byte| char::from(byte).is_digit(radix)).then_some(start..end)
}

/// How many of the `rest` make the next code, in a word of `whole` digits.
fn width(rest: &str, whole: usize, radix: u32) -> usize {
    match radix {
        2 if whole > 32 => 7,
        8 if whole > 6 => 3,
        10 if whole > 6 => 2 + usize::from(rest.starts_with(['0', '1', '2'])),
        _ => whole,
    }
}

/// Small codes may be bytes of UTF-8. Larger ones can only be code points.
fn push(code: Option<u32>, source: Range<usize>, out: &mut ByteCollector) {
    match code.map(|code| (u8::try_from(code), char::from_u32(code))) {
        Some((Ok(byte), _)) => out.push(byte, source),
        Some((_, Some(c))) if is_worth_reading(c) => {
            c.encode_utf8(&mut [0; 4]).bytes().for_each(|byte| out.push(byte, source.clone()));
        }
        _ => out.flush(),
    }
}

/// Almost any number is the code of something, so only alphabets and dashes are taken.
fn is_worth_reading(c: char) -> bool {
    matches!(c, 'Ā'..='ԯ' | 'ẞ' | '\u{2000}'..='\u{2015}')
}

/// A as 1 to Z as 26.
pub fn read_places(profile: &TextProfile) -> MappedText {
    let mut out = MappedText::default();
    for stretch in &profile.encoded.numeric {
        for word in profile.words_in(stretch) {
            let text = &profile.text[word.clone()];
            match text.parse::<u8>() {
                Ok(place @ 1..=26) => out.push_char(char::from(b'A' + place - 1), word),
                Ok(0 | 27) => {}
                // An umlaut has no place, and is left as it is.
                Err(_) if text.len() == 2 && !text.is_ascii() => out.push(text, word),
                _ => out.cut(),
            }
            out.space();
        }
        out.cut();
    }
    out
}
