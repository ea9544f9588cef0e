//! Looks at 64 bytes at once. Each answer is a mask, with one bit for each byte and the first byte lowest.
//!
//! Everything here must be inlined into a `dispatch!`, which picks the processor's vector instructions.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x16, u8x64};

pub const BLOCK: usize = 64;

/// For each low half of a byte, the high halves that make a member.
pub struct AsciiSet([u8; 16]);

impl AsciiSet {
    pub const ALPHANUMERIC: Self = Self::of(b"0123456789").and_range(b'A', b'Z').and_range(b'a', b'z');

    /// The highest bit of a member does not count.
    pub const fn of(members: &[u8]) -> Self {
        Self([0; 16]).and(members)
    }

    pub const fn and(mut self, mut members: &[u8]) -> Self {
        while let [member, rest @ ..] = members {
            self.0[*member as usize % 16] |= 1 << (*member / 16 % 8);
            members = rest;
        }
        self
    }

    pub fn holds(&self, byte: u8) -> bool {
        self.0[usize::from(byte % 16)] >> (byte / 16 % 8) & 1 == 1
    }

    pub const fn and_range(self, first: u8, last: u8) -> Self {
        if first > last { self } else { self.and(&[first]).and_range(first + 1, last) }
    }
}

#[derive(Clone, Copy)]
pub struct Block<S: Simd>(u8x64<S>);

impl<S: Simd> Block<S> {
    /// The first bytes. Zeros follow their end.
    #[inline(always)]
    pub fn of(simd: S, bytes: &[u8]) -> Self {
        if let Some(whole) = bytes.first_chunk::<BLOCK>() {
            return Self(u8x64::from_slice(simd, whole));
        }
        let mut padded = [0; BLOCK];
        padded[..bytes.len()].copy_from_slice(bytes);
        Self(u8x64::from_slice(simd, &padded))
    }

    #[inline(always)]
    pub fn is(self, byte: u8) -> u64 {
        self.0.simd_eq(byte).to_bitmask()
    }

    #[inline(always)]
    pub fn is_at_least(self, byte: u8) -> u64 {
        self.0.simd_ge(byte).to_bitmask()
    }

    #[inline(always)]
    pub fn is_in(self, set: &AsciiSet) -> u64 {
        const HIGH_BITS: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0];
        (look_up(&set.0, self.0 & 15) & look_up(&HIGH_BITS, self.0 >> 4)).simd_ne(0).to_bitmask()
    }

    /// For the bytes beyond ASCII, without their highest bit.
    #[inline(always)]
    pub fn is_above(self, set: &AsciiSet) -> u64 {
        Self(self.0 ^ 0x80).is_in(set)
    }

    /// What `table` gives for each byte in some of its `rows` of 16, and zero for the others.
    #[inline(always)]
    pub fn translated(self, table: &[u8; 256], rows: Range<u8>) -> Self {
        let (high, low) = (self.0 >> 4, self.0 & 15);
        let mut all = u8x64::splat(self.0.simd, 0);
        for row in rows {
            all = high.simd_eq(row).select(look_up(&table.as_chunks().0[usize::from(row)], low), all);
        }
        Self(all)
    }

    /// Writes the bytes in `mask` side by side.
    #[inline(always)]
    pub fn write_only(self, mask: u64, to: &mut [u8]) {
        self.0.compress(mask8x64::from_bitmask(self.0.simd, mask)).store_slice(to);
    }
}

#[inline(always)]
fn look_up<S: Simd>(table: &[u8; 16], places: u8x64<S>) -> u8x64<S> {
    u8x64::block_splat(u8x16::from_slice(places.simd, table)).swizzle_dyn_within_blocks(places)
}

/// The bytes that follow those in `mask`. `last` is that mask of the block before.
#[inline(always)]
pub fn after(mask: u64, last: u64) -> u64 {
    mask << 1 | last >> (BLOCK - 1)
}

/// The first bytes of a block.
#[inline(always)]
pub fn first(count: usize) -> u64 {
    !u64::MAX.unbounded_shl(count.min(BLOCK) as u32)
}

/// Looks for `length` bytes in a row in `mask`. Gives how many bytes to pass over, and whether the row may follow them.
#[inline(always)]
pub fn first_row(mut mask: u64, length: usize) -> (usize, bool) {
    let (length, mut known) = (length.clamp(1, BLOCK / 2), 1);
    while known < length {
        let step = known.min(length - known);
        (mask, known) = (mask & mask >> step, known + step);
    }
    if mask == 0 { (BLOCK + 1 - length, false) } else { (mask.trailing_zeros() as usize, true) }
}

/// The places of the bytes in a mask.
#[inline(always)]
pub fn places(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        place
    })
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    fn answers_as_for_single_bytes<S: Simd>(simd: S) {
        let all: [u8; 256] = std::array::from_fn(|byte| byte as u8);
        let table = all.map(|byte| byte.wrapping_mul(7) | 1);
        for bytes in all.chunks(BLOCK).chain([&b"\x01a~"[..]]) {
            let block = Block::of(simd, bytes);
            let chosen = |mask| places(mask).map(|place| bytes[place]).collect::<Vec<_>>();
            let only = |test: fn(&u8) -> bool| bytes.iter().copied().filter(test).collect::<Vec<_>>();
            assert_eq!(chosen(block.is(0xc3)), only(|byte| *byte == 0xc3));
            assert_eq!(chosen(block.is_at_least(0x7e)), only(|byte| *byte >= 0x7e));
            assert_eq!(
                chosen(block.is_in(&AsciiSet::of(b"\x01a~/"))),
                only(|byte| b"\x01a~/".contains(byte))
            );
            let (translated, mut written) = (block.translated(&table, 2..12), [0; BLOCK]);
            translated.write_only(!translated.is(0), &mut written);
            let expected =
                only(|byte| (0x20..0xc0).contains(byte)).into_iter().map(|byte| table[usize::from(byte)]);
            assert!(written.into_iter().take_while(|&byte| byte != 0).eq(expected));
        }
    }

    #[test]
    fn the_oldest_and_the_newest_instructions_answer_alike() {
        for level in [Level::baseline(), Level::new()] {
            dispatch!(level, simd => answers_as_for_single_bytes(simd));
        }
    }
}
