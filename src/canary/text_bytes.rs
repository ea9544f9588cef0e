//! Tells decoded bytes that are text from noise.

use std::ops::Range;

/// The first run of text from `start` on that has at least `least` bytes.
pub fn next_text(bytes: &[u8], mut start: usize, least: usize) -> Option<Range<usize>> {
    while start + least <= bytes.len() {
        let end = start + least;
        // Noise fails among the last few bytes. Testing them together spares the processor a guess for each.
        if let Some(&[a, b, c, d, e, f]) = bytes[start..end].last_chunk() {
            let fails = |before, byte, after| u8::from(!may_be_text(before, byte, after));
            let failed = fails(a, b, c) << 3 | fails(b, c, d) << 2 | fails(c, d, e) << 1 | fails(d, e, f);
            if failed != 0 {
                start = end - 1 - failed.trailing_zeros() as usize;
                continue;
            }
        }
        let byte = |at: usize| bytes.get(at).copied().unwrap_or(0);
        let fails = |&at: &usize| !may_be_text(byte(at.wrapping_sub(1)), bytes[at], byte(at + 1));
        if let Some(last) = (start..end).rfind(fails) {
            start = last + 1;
            continue;
        }
        let length = text_length(&bytes[start..]);
        if length >= least {
            return Some(start..start + length);
        }
        start += length + 1;
    }
    None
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

/// The bytes that are text by themselves: ASCII, and the commonest letters of Latin-1. With all of
/// those, most noise would be text.
static PLAIN: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = matches!(
            byte as u8 as char,
            ' '..='~' | '\0' | '\t' | '\n' | '\r' | 'Ä' | 'Ö' | 'Ü' | 'ß' | 'à' | 'á' | 'ä' | 'ç'..='é' | 'ñ' | 'ö' | 'ü'
        );
        byte += 1;
    }
    table
};

/// A quick test that every byte of a text passes.
#[inline]
fn may_be_text(before: u8, byte: u8, after: u8) -> bool {
    let follows = |byte: u8| byte & 0xc0 == 0x80;
    PLAIN[usize::from(byte)] | ((byte >= 0xc2) & follows(after)) | (follows(byte) & (before >= 0x80))
}

pub fn first_char(bytes: &[u8]) -> Option<(char, usize)> {
    let first = *bytes.first()?;
    if let [0xc2..=0xf4, 0x80..=0xbf, ..] = bytes
        && let Some(Ok(utf8)) = bytes.get(..first.leading_ones() as usize).map(str::from_utf8)
    {
        return utf8.chars().next().map(|c| (c, utf8.len()));
    }
    PLAIN[usize::from(first)].then(|| (first.into(), 1))
}
