//! Recognises the keys, times and random ids of JSON, which look like encoded data and fill whole answers.

use std::ops::Range;

use super::text_bytes::{may_be_deflate, next_text};

/// From a short hash to SHA-512.
const ID_DIGITS: std::ops::RangeInclusive<usize> = 16..=128;
const LONGEST_KEY: usize = 32;
/// The most quotes, brackets and spaces around a value.
const MOST_FRAMING: usize = 24;

/// The parts of a stretch between keys such as `"total":`. No encoded data goes on across one.
pub fn values(bytes: &[u8], stretch: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let Range { mut start, end } = stretch;
    let colons = memchr::memchr_iter(b':', &bytes[stretch.clone()]).map(move |at| stretch.start + at);
    let keys = colons.filter_map(move |at| Some(at - key_length(&bytes[stretch.start..at])?..at + 1));
    keys.chain(std::iter::once(end..end))
        .map(move |key| std::mem::replace(&mut start, key.end).min(key.start)..key.start)
}

/// The length of the key that `text` ends with. Its name must be words, since a key can hold data too.
fn key_length(text: &[u8]) -> Option<usize> {
    let rest = text.strip_suffix(b"\"")?;
    let rest = rest.strip_suffix(b"\\").unwrap_or(rest);
    let is_in_name = |byte: &&u8| byte.is_ascii_alphabetic() || **byte == b'_';
    let length = rest.iter().rev().take(LONGEST_KEY).take_while(is_in_name).count();
    let (before, name) = rest.split_at(rest.len() - length);
    let capitals = name.iter().skip(1).filter(|byte| byte.is_ascii_uppercase()).count();
    (length > 1 && 4 * capitals < length && before.ends_with(b"\"")).then(|| text.len() - before.len() + 1)
}

#[derive(PartialEq, Eq)]
pub enum Id {
    /// A time, or a hash or UUID in which no text can be read from either end.
    HoldsNothing,
    /// It may be text in hex. Text in any other encoding does not keep to those digits for so long.
    MayBeHex,
}

/// What a value is, if it is nothing but an id.
pub fn id(value: &[u8], least: usize) -> Option<Id> {
    if !(*ID_DIGITS.start()..=ID_DIGITS.end() + MOST_FRAMING).contains(&value.len()) {
        return None;
    }
    let is_digit = |byte: &u8| byte.is_ascii_alphanumeric();
    let (start, end) = (value.iter().position(is_digit)?, value.iter().rposition(is_digit)? + 1);
    let is_framing = |byte: &u8| byte.is_ascii_whitespace() || b"\"'\\,.:;()[]{}`".contains(byte);
    let id = &value[start..end];
    if !ID_DIGITS.contains(&id.len()) || !value[..start].iter().chain(&value[end..]).all(is_framing) {
        return None;
    }
    if is_time(id) { Some(Id::HoldsNothing) } else { hex_id(id, least) }
}

/// As in RFC 3339.
fn is_time(id: &[u8]) -> bool {
    const SHAPE: &[u8] = b"0000-00-00T00:00:00";
    const LONGEST_FRACTION_AND_ZONE: usize = 16;
    let Some((time, rest)) = id.split_at_checked(SHAPE.len()) else { return false };
    time.iter().zip(SHAPE).all(|(byte, shape)| byte == shape || (*shape == b'0' && byte.is_ascii_digit()))
        && rest.len() <= LONGEST_FRACTION_AND_ZONE
        && rest.iter().all(|byte| byte.is_ascii_digit() || b".+-:Z".contains(byte))
}

fn hex_id(id: &[u8], least: usize) -> Option<Id> {
    if !id.iter().fold(true, |all, byte| all & (byte.is_ascii_hexdigit() | (*byte == b'-'))) {
        return None;
    }
    let (mut digits, mut count) = ([0; *ID_DIGITS.end()], 0);
    for &byte in id.iter().filter(|&&byte| byte != b'-') {
        digits[count] = (byte & 15) + 9 * (byte >> 6);
        count += 1;
    }
    let digits = &mut digits[..count];
    // With few letters it may be a number, or one letter may be a filler.
    let letters = digits.iter().fold(0u64, |set, &digit| set | 1 << digit) >> 10;
    if letters.count_ones() < 3 {
        return None;
    }
    let mut bytes = [0; *ID_DIGITS.end() / 2];
    let packed = pack(digits, &mut bytes);
    let is_compressed = matches!(packed, [0x1f, 0x8b, ..] | [0x78, ..]) || may_be_deflate(packed);
    let mut has_text = |digits: &[u8]| {
        [digits, &digits[1..]].into_iter().any(|digits| {
            let packed = pack(digits, &mut bytes);
            // A piece of a canary fills its value, so it may be shorter than a whole one.
            next_text(packed, 0, least.min(packed.len().saturating_sub(1)).max(1)).is_some()
        })
    };
    let is_random = !is_compressed && !has_text(digits) && {
        digits.reverse();
        !has_text(digits)
    };
    Some(if is_random { Id::HoldsNothing } else { Id::MayBeHex })
}

fn pack<'a>(digits: &[u8], bytes: &'a mut [u8]) -> &'a [u8] {
    let pairs = digits.as_chunks().0;
    bytes.iter_mut().zip(pairs).for_each(|(byte, [high, low])| *byte = high << 4 | low);
    &bytes[..pairs.len()]
}
