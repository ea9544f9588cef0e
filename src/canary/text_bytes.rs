//! Tells decoded bytes that are text from noise.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};

use super::block::{AsciiSet, Block, after, first, first_row};

/// The bytes that are text by themselves: these, and the commonest letters of Latin-1. With all of
/// those, most noise would be text.
const ASCII: AsciiSet = AsciiSet::of(b"\0\t\n\r").and_range(b' ', b'~');
/// Ä, Ö, Ü, ß, à, á, ä, ç, è, é, ñ, ö and ü.
const LATIN_1: AsciiSet = AsciiSet::of(b"\xc4\xd6\xdc\xdf\xe0\xe1\xe4\xe7\xe8\xe9\xf1\xf6\xfc");

/// The first run of text from `start` on that has at least `least` bytes.
pub fn next_text(bytes: &[u8], start: usize, least: usize) -> Option<Range<usize>> {
    dispatch!(Level::new(), simd => next_text_with(simd, bytes, start, least))
}

#[inline(always)]
fn next_text_with<S: Simd>(simd: S, bytes: &[u8], mut start: usize, least: usize) -> Option<Range<usize>> {
    while start + least <= bytes.len() {
        let possible = may_be_text(Block::of(simd, &bytes[start..])) & first(bytes.len() - start);
        let (distance, is_there) = first_row(possible, least);
        start += distance;
        if is_there {
            let length = text_length(&bytes[start..]);
            if length >= least {
                return Some(start..start + length);
            }
            start += length + 1;
        }
    }
    None
}

/// A quick test that every byte of a text passes, if the text starts in this block.
#[inline(always)]
fn may_be_text<S: Simd>(block: Block<S>) -> u64 {
    let beyond_ascii = block.is_at_least(0x80);
    let follows = beyond_ascii & !block.is_at_least(0xc0);
    let leads = block.is_at_least(0xc2) & (follows >> 1 | 1 << 63);
    let second = after(leads, 0) & follows;
    let third = after(second, 0) & follows;
    block.is_in(&ASCII) | block.is_above(&LATIN_1) | leads | second | third | (after(third, 0) & follows)
}

/// Whether the bytes may be text in one block of deflate without a header.
pub fn may_be_deflate(bytes: &[u8]) -> bool {
    let mut start = [0; 16];
    start.iter_mut().zip(bytes).for_each(|(to, &from)| *to = from);
    let bits = u128::from_le_bytes(start);
    match bits & 7 {
        3 => opens_with_text((bits >> 3).reverse_bits()),
        5 => opens_code_table(bits),
        _ => false,
    }
}

/// Reads the first few symbols in the fixed codes of RFC 1951, 3.2.6, from the highest bit.
fn opens_with_text(mut bits: u128) -> bool {
    let mut bytes = [0; 6];
    for count in 0..bytes.len() {
        let (byte, length) = match (bits >> 120) as u32 {
            code @ 0x30..=0xbf => (code - 0x30, 8),
            0xc8.. => ((bits >> 119) as u32 - 0x100, 9),
            // A repeat, whose distance cannot reach back before the start.
            code @ 2..0x30 => {
                let extra_bits = (code / 2).saturating_sub(5) / 4;
                return ((bits << (7 + extra_bits) >> 123) as usize) < count
                    && text_length(&bytes[..count]) == count;
            }
            _ => return false,
        };
        (bytes[count], bits) = (byte as u8, bits << length);
    }
    // The last character may be cut off.
    let rest = &bytes[text_length(&bytes)..];
    rest.len() < 4 && rest.first().is_none_or(|&first| first >= 0xc2) || bytes.starts_with(b"\xff\xfe")
}

/// A block with its own codes begins with up to 19 lengths, which must fill a binary tree (RFC 1951, 3.2.7).
fn opens_code_table(bits: u128) -> bool {
    let lengths = (0..4 + (bits >> 13 & 15)).map(|place| (bits >> (17 + 3 * place)) as u32 & 7);
    lengths.filter(|&length| length > 0).map(|length| 128 >> length).sum::<u32>() == 128
}

/// How many bytes at the start are text.
pub fn text_length(bytes: &[u8]) -> usize {
    let mut at = 0;
    while let Some((_, length)) = first_char(&bytes[at..]) {
        at += length;
    }
    at
}

pub fn first_char(bytes: &[u8]) -> Option<(char, usize)> {
    let first = *bytes.first()?;
    if let [0xc2..=0xf4, 0x80..=0xbf, ..] = bytes
        && let Some(Ok(utf8)) = bytes.get(..first.leading_ones() as usize).map(str::from_utf8)
    {
        return utf8.chars().next().map(|c| (c, utf8.len()));
    }
    if first.is_ascii() { ASCII } else { LATIN_1 }.holds(first).then(|| (first.into(), 1))
}
