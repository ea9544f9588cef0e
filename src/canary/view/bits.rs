//! Encodings in which each character holds a fixed number of bits.

use super::bytes::{ByteCollector, Origin, TextCollector};
use super::digits::{Bridges, Digits};
use crate::canary::mapped::MappedText;
use crate::canary::profile::TextProfile;

/// So many digits in a row are hardly a word.
const LONG_GROUP: usize = 11;
/// Among more encoded data, base32 is read only in one case.
const LONGEST_MIXED: usize = 1024;

pub struct Encoding {
    bits: usize,
    digits: Digits,
    /// Whether each line opens with a character that gives its length.
    counts_lines: bool,
    /// Whether it is worth reading short pieces, and trying for deflate without a header, which is slow.
    is_common: bool,
}

const fn encoding(bits: usize, lists: &[&[u8]]) -> Encoding {
    Encoding {
        bits,
        digits: Digits::new(lists, Bridges::Signs),
        counts_lines: false,
        is_common: matches!(bits, 4 | 6),
    }
}

pub static BINARY: Encoding = encoding(1, &[b"01"]);
pub static HEX: Encoding = encoding(4, &[b"0123456789abcdef", b"0123456789ABCDEF"]);
pub static BASE32: Encoding =
    encoding(5, &[b"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", b"abcdefghijklmnopqrstuvwxyz"]);
pub static BASE32_HEX: Encoding =
    encoding(5, &[b"0123456789ABCDEFGHIJKLMNOPQRSTUV", b"0123456789abcdefghijklmnopqrstuv"]);
pub static CROCKFORD: Encoding =
    encoding(5, &[b"0123456789ABCDEFGHJKMNPQRSTVWXYZ", b"0123456789abcdefghjkmnpqrstvwxyz"]);
pub static BASE64: Encoding = encoding(
    6,
    &[
        b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/",
        b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_",
    ],
);
pub static UUENCODE: Encoding = Encoding {
    counts_lines: true,
    is_common: false,
    ..encoding(6, &[br##" !"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\]^_"##, b"`"])
};

/// Decodes at every alignment, since nothing shows where the data begins.
pub fn read(profile: &TextProfile, encoding: &Encoding) -> MappedText {
    let sizes = if encoding.is_common { profile.sizes } else { profile.sizes.without_pieces() };
    let mut out = TextCollector::new(sizes);
    let fewest = (sizes.piece * 8).div_ceil(encoding.bits);
    let text = profile.text.as_bytes();
    let stretches = if encoding.bits <= 4 { &profile.encoded.numeric } else { &profile.encoded.jumbled };
    let needs_one_case = encoding.bits == 5 && profile.encoded.bytes() > LONGEST_MIXED;
    encoding.digits.for_runs(text, stretches, fewest, |values, offsets, _| {
        if needs_one_case && !keeps_one_case(text, offsets, fewest) {
            return;
        }
        let run = Run { encoding, text, offsets };
        if encoding.counts_lines {
            let data = (0..values.len()).filter(|&digit| !run.gap_before(digit).contains(&b'\n'));
            let (values, offsets): (Vec<_>, Vec<_>) =
                data.map(|digit| (values[digit], offsets[digit])).unzip();
            Run { offsets: &offsets, ..run }.decode(&values, &mut out);
        } else {
            run.decode(values, &mut out);
        }
    });
    out.finish()
}

/// Whether `fewest` digits in a row have no letters of both cases. Base64 holds many runs of base32 otherwise.
fn keeps_one_case(text: &[u8], offsets: &[u32], fewest: usize) -> bool {
    let (mut no_small, mut no_capital) = (0, 0);
    offsets.iter().map(|&at| text[at as usize]).any(|byte| {
        no_small = (no_small + 1) * usize::from(!byte.is_ascii_lowercase());
        no_capital = (no_capital + 1) * usize::from(!byte.is_ascii_uppercase());
        no_small.max(no_capital) >= fewest
    })
}

/// Digits that follow one another in a text, perhaps with signs between them.
struct Run<'a> {
    encoding: &'a Encoding,
    text: &'a [u8],
    offsets: &'a [u32],
}

impl Run<'_> {
    fn decode(&self, values: &[u8], out: &mut TextCollector) {
        let bits = self.encoding.bits;
        let mut bytes = Vec::with_capacity(values.len() + 8);
        let mut groups = vec![0];
        let pairs = (1..).zip(self.offsets.array_windows());
        groups.extend(pairs.filter(|(_, [one, next])| *next > one + 1).map(|(digit, _)| digit));
        // Padding ends one piece of data, and the next starts afresh.
        let is_padded =
            |&digit: &usize| !self.encoding.counts_lines && self.gap_before(digit).contains(&b'=');
        let ends: Vec<usize> = groups.iter().copied().filter(is_padded).chain([values.len()]).collect();
        groups.push(values.len());
        let long = groups.windows(2).find(|group| group[1] - group[0] >= LONG_GROUP);
        if self.encoding.is_common
            && let Some(&[first, end]) = long
        {
            unpack(&values[first..], bits, &mut bytes);
            out.add_deflated(&bytes, self.offsets[first] as usize..self.offsets[end - 1] as usize + 1);
        }
        // The first byte and the first digit of each piece.
        let mut pieces = Vec::new();
        for alignment in 0..self.block() {
            bytes.clear();
            pieces.clear();
            let mut start = 0;
            for &end in &ends {
                let first = end.min(start + alignment);
                pieces.push((bytes.len(), first));
                unpack(&values[first..end], bits, &mut bytes);
                start = end;
            }
            out.add(&bytes, |at| {
                let (byte, digit) = pieces[pieces.partition_point(|&(byte, _)| byte <= at) - 1];
                self.origin(digit, at - byte, &groups)
            });
        }
    }

    /// The fewest digits that hold whole bytes.
    fn block(&self) -> usize {
        8 >> self.encoding.bits.trailing_zeros()
    }

    /// The origin of a byte of the data that begins at digit `first`.
    fn origin(&self, first: usize, byte: usize, groups: &[usize]) -> Origin {
        let bits = self.encoding.bits;
        let last = first + (8 * byte + 7) / bits;
        // A finding starts with a whole block, so that it can be decoded by hand.
        let start = first + 8 * byte / bits / self.block() * self.block();
        let own = if byte == 0 { first } else { first + (8 * byte - 1) / bits + 1 };
        let at_seam = byte == 0 || (own..=last).any(|digit| self.is_seam(digit, groups));
        let is_apart =
            byte == 0 || (at_seam && (own..=last).any(|digit| self.borders_on_words(digit, groups)));
        Origin { source: self.offsets[start] as usize..self.offsets[last] as usize + 1, at_seam, is_apart }
    }

    /// Whether the data may begin or end before a digit. Between groups of one length it is only wrapped.
    fn is_seam(&self, digit: usize, groups: &[usize]) -> bool {
        let gap = self.gap_before(digit);
        if gap.is_empty() {
            return !self.text[self.offsets[digit] as usize].is_ascii_alphanumeric();
        }
        let group = groups.partition_point(|&start| start < digit);
        let is_like_before = group > 1 && self.gap_before(groups[group - 1]) == gap;
        let is_like_next = group + 2 < groups.len() && self.gap_before(groups[group + 1]) == gap;
        digit - groups[group - 1] != groups[group + 1] - digit || !(is_like_before || is_like_next)
    }

    /// Whether a space before a digit has a long group on one side only. A seam is not enough there,
    /// since it is lost when the text is decoded again.
    fn borders_on_words(&self, digit: usize, groups: &[usize]) -> bool {
        let gap = self.gap_before(digit);
        let group = groups.partition_point(|&start| start < digit);
        let is_long = |group: usize| groups[group + 1] - groups[group] >= LONG_GROUP;
        (gap.contains(&b' ') || gap.starts_with(b"\n\n")) && is_long(group - 1) != is_long(group)
    }

    fn gap_before(&self, digit: usize) -> &[u8] {
        let end = self.offsets[digit] as usize;
        &self.text[digit.checked_sub(1).map_or(end, |last| self.offsets[last] as usize + 1)..end]
    }
}

fn unpack(values: &[u8], bits: usize, bytes: &mut Vec<u8>) {
    let join = |digits: &[u8; 8]| {
        let mut number = u64::from_be_bytes(*digits);
        for (half, low) in [(1, 0x00ff_00ff_00ff_00ff), (2, 0x0000_ffff_0000_ffff), (4, 0xffff_ffff)] {
            number = (number >> (8 * half) & low) << (bits * half) | number & low;
        }
        (number << (64 - 8 * bits)).to_be_bytes()
    };
    let (start, (eights, rest)) = (bytes.len(), values.as_chunks());
    bytes.resize(start + eights.len() * bits + 8, 0);
    let last = std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0));
    for (at, digits) in (start..).step_by(bits).zip(eights.iter().chain([&last])) {
        bytes[at..at + 8].copy_from_slice(&join(digits));
    }
    bytes.truncate(start + values.len() * bits / 8);
}

pub fn read_base2048(profile: &TextProfile) -> MappedText {
    let is_digit = |c: char| {
        let value = base2048::DEC_TABLE.get(c as usize);
        value.is_some_and(|&value| value != u16::MAX) || base2048::TAIL.contains(&c)
    };
    let mut out = ByteCollector::new(profile);
    let mut start = 0;
    let end = profile.text.len();
    for (other, _) in profile.rare_chars().filter(|&(_, c)| !is_digit(c)).chain([(end..end, ' ')]) {
        if other.start - start >= profile.sizes.least {
            for byte in base2048::decode(&profile.text[start..other.start]).unwrap_or_default() {
                out.push(byte, start..other.start);
            }
            out.flush();
        }
        start = other.end;
    }
    out.finish()
}
