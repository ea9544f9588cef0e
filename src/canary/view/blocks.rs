//! Encodings whose base is not a power of two, so that characters are decoded in blocks.

use super::bytes::{Origin, TextCollector};
use super::digits::{Bridges, Digits};
use super::inflate::may_be_packed;
use crate::canary::mapped::MappedText;
use crate::canary::profile::TextProfile;
use crate::canary::text_bytes::next_text;

/// Reading one number takes quadratic time. Nobody writes more than a few sentences as one.
const LONGEST_NUMBER: usize = 1024;
/// The quotes, brackets and full stops that may follow the data and pass for digits.
const MOST_CLOSING_SIGNS: usize = 3;

pub struct Encoding {
    base: u32,
    digits: Digits,
    layout: BlockLayout,
}

#[derive(Clone, Copy)]
enum BlockLayout {
    /// Five digits hold four bytes.
    FiveDigits,
    /// Three digits, the lowest first, hold two bytes (RFC 9285).
    ThreeDigits,
    /// Two digits hold 13 or 14 bits (basE91).
    TwoDigits,
    /// All digits are one number.
    OneNumber,
}

const fn encoding(layout: BlockLayout, lists: &[&[u8]]) -> Encoding {
    let bridges =
        if matches!(layout, BlockLayout::FiveDigits) { Bridges::LineEnds } else { Bridges::Nothing };
    Encoding { base: lists[0].len() as u32, digits: Digits::new(lists, bridges), layout }
}

pub static ASCII85: Encoding = encoding(
    BlockLayout::FiveDigits,
    &[br##"!"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\]^_`abcdefghijklmnopqrstu"##],
);
pub static BASE85: Encoding = encoding(
    BlockLayout::FiveDigits,
    &[b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"],
);
pub static Z85: Encoding = encoding(
    BlockLayout::FiveDigits,
    &[b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"],
);
pub static BASE91: Encoding = encoding(
    BlockLayout::TwoDigits,
    &[b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789!#$%&()*+,./:;<=>?@[]^_`{|}~\""],
);
pub static BASE45: Encoding =
    encoding(BlockLayout::ThreeDigits, &[b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ $%*+-./:"]);
pub static BASE58: Encoding =
    encoding(BlockLayout::OneNumber, &[b"123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"]);
pub static BASE62: Encoding =
    encoding(BlockLayout::OneNumber, &[b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"]);
pub static BASE62_SMALL_FIRST: Encoding =
    encoding(BlockLayout::OneNumber, &[b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"]);
pub static BASE36: Encoding = encoding(
    BlockLayout::OneNumber,
    &[b"0123456789abcdefghijklmnopqrstuvwxyz", b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"],
);
pub static BASE10: Encoding = encoding(BlockLayout::OneNumber, &[b"0123456789"]);

pub fn read(profile: &TextProfile, encoding: &Encoding) -> MappedText {
    let text = profile.text.as_bytes();
    let mut out = TextCollector::new(profile.sizes.without_pieces());
    let alignments = match encoding.layout {
        BlockLayout::FiveDigits => 5,
        BlockLayout::ThreeDigits | BlockLayout::TwoDigits => 3,
        BlockLayout::OneNumber => 1,
    };
    let mut bytes = Vec::new();
    let stretches = if encoding.base == 10 { &profile.encoded.numeric } else { &profile.encoded.jumbled };
    encoding.digits.for_runs(text, stretches, profile.sizes.least * 6 / 5, |values, offsets, stretch| {
        let is_too_long = matches!(encoding.layout, BlockLayout::OneNumber) && values.len() > LONGEST_NUMBER;
        if is_too_long || encoding.is_part_of_other(text, offsets, stretch.len() > LONGEST_NUMBER) {
            return;
        }
        // Another end adds at most a block to the text before it.
        let before_end =
            profile.sizes.piece.max(profile.sizes.least.saturating_sub(4)).min(profile.sizes.least - 2);
        let mut has_text = false;
        for (number, end) in ends(text, offsets).enumerate() {
            // Another end changes only the last block, so a long run is not read again from its start.
            let skipped = if number == 0 { 0 } else { end.saturating_sub(LONGEST_NUMBER) / 30 * 30 };
            for start in skipped..end.min(skipped + alignments) {
                encoding.decode(&values[start..end], &mut bytes);
                has_text = has_text || next_text(&bytes, 0, before_end).is_some();
                if has_text || may_be_packed(&bytes) {
                    out.add(&bytes, |at| origin(at, bytes.len(), &offsets[start..end], encoding.layout));
                }
            }
            if !has_text {
                break;
            }
        }
    });
    out.finish()
}

/// Where the data may end. The last block reads differently with each digit that is added.
fn ends(text: &[u8], offsets: &[u32]) -> impl Iterator<Item = usize> {
    let line_starts = (1..offsets.len()).rev().filter(|&next| offsets[next] > offsets[next - 1] + 1);
    [offsets.len()].into_iter().chain(line_starts.take(2)).flat_map(|end| {
        let signs = offsets[..end].iter().rev().take_while(|&&at| !text[at as usize].is_ascii_alphanumeric());
        end - signs.take(MOST_CLOSING_SIGNS).count()..=end
    })
}

/// Gives a byte the digits around its share of the run.
fn origin(at: usize, bytes: usize, offsets: &[u32], layout: BlockLayout) -> Origin {
    let slack = if matches!(layout, BlockLayout::OneNumber) { offsets.len() } else { 5 };
    let middle = at * offsets.len() / bytes;
    let (first, last) = (middle.saturating_sub(slack), (middle + slack).min(offsets.len() - 1));
    Origin { source: offsets[first] as usize..offsets[last] as usize + 1, at_seam: false, is_apart: false }
}

impl Encoding {
    /// Whether a run of digits is the middle of a word, or long and without the further signs of a large base.
    fn is_part_of_other(&self, text: &[u8], offsets: &[u32], is_in_blob: bool) -> bool {
        let is_in_word = |at: u32| text.get(at as usize).is_some_and(u8::is_ascii_alphanumeric);
        let is_base64 = |&at: &u32| is_in_word(at) || b"+/=-_".contains(&text[at as usize]);
        let &[first, .., last] = offsets else { return false };
        (is_in_blob && self.base > 10 && is_in_word(first.wrapping_sub(1)) && is_in_word(last + 1))
            || (self.base > 64 && offsets.len() > 64 && offsets[8..offsets.len() - 8].iter().all(is_base64))
    }

    fn decode(&self, values: &[u8], bytes: &mut Vec<u8>) {
        let append = |number: u32, &value: &u8| number.wrapping_mul(self.base).wrapping_add(value.into());
        bytes.clear();
        match self.layout {
            BlockLayout::FiveDigits => {
                let (blocks, rest) = values.as_chunks::<5>();
                bytes.extend(blocks.iter().flat_map(|block| block.iter().fold(0, append).to_be_bytes()));
                let last = rest.iter().chain(&[84; 4]).take(5).fold(0, append);
                bytes.extend(&last.to_be_bytes()[..rest.len().saturating_sub(1)]);
            }
            BlockLayout::ThreeDigits => values.chunks(3).for_each(|block| {
                bytes.extend(&block.iter().rev().fold(0, append).to_be_bytes()[5 - block.len()..]);
            }),
            BlockLayout::TwoDigits => {
                let (mut held, mut count) = (0, 0);
                for pair in values.chunks(2) {
                    let number = pair.iter().rev().fold(0, append);
                    held |= number << count;
                    count += if pair.len() == 1 { 8 } else { 13 + u32::from(number & 8191 <= 88) };
                    while count >= 8 {
                        bytes.push(held as u8);
                        (held, count) = (held >> 8, count - 8);
                    }
                }
            }
            BlockLayout::OneNumber => bytes.extend(number_bytes(values, self.base.into())),
        }
    }
}

fn number_bytes(values: &[u8], base: u64) -> impl Iterator<Item = u8> {
    let mut limbs: Vec<u64> = Vec::new();
    // Ten digits of base 62 fit one limb.
    for digits in values.chunks(10) {
        let mut carry = u128::from(digits.iter().fold(0, |number, &digit| number * base + u64::from(digit)));
        let scale = base.pow(digits.len() as u32);
        for limb in &mut limbs {
            carry += u128::from(*limb) * u128::from(scale);
            *limb = carry as u64;
            carry >>= 64;
        }
        if carry > 0 {
            limbs.push(carry as u64);
        }
    }
    limbs.into_iter().rev().flat_map(u64::to_be_bytes).skip_while(|&byte| byte == 0)
}
