//! A quick test for the few words of a text that deserve a closer look.

use std::ops::Range;

/// How many bytes of a word are hashed.
pub const HEAD_BYTES: usize = 4;

/// A hash of a word's first bytes, the same in either case.
#[derive(Clone, Copy)]
pub struct Head(u16);

impl Head {
    #[inline]
    pub fn of(text: &[u8], word: Range<usize>) -> Self {
        const OWN_BYTES: [u32; HEAD_BYTES + 1] = [0, 0xff, 0xffff, 0xff_ffff, 0xffff_ffff];
        let rest = &text[word.start..];
        let padded = || std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0));
        let packed = u32::from_le_bytes(rest.first_chunk().copied().unwrap_or_else(padded)) | 0x2020_2020;
        let own = OWN_BYTES[word.end.wrapping_sub(word.start).min(HEAD_BYTES)];
        Self(((packed & own).wrapping_mul(0x9e37_79b1) >> 16) as u16)
    }
}

/// A set of heads. It lets a few other words pass too.
pub struct WordFilter(Box<[bool; 1 << u16::BITS]>);

impl Default for WordFilter {
    fn default() -> Self {
        Self(Box::new([false; _]))
    }
}

impl WordFilter {
    pub fn insert(&mut self, word: &[u8]) {
        let Head(head) = Head::of(word, 0..word.len());
        self.0[usize::from(head)] = true;
    }

    #[inline]
    pub fn passes(&self, Head(head): Head) -> bool {
        self.0[usize::from(head)]
    }

    /// The numbers of the heads that pass, from the `first` on.
    pub fn passing(&self, heads: &[Head], first: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.next(heads, first), |&last| self.next(heads, last + 1))
    }

    #[inline(never)]
    pub fn next(&self, heads: &[Head], first: usize) -> Option<usize> {
        let rest = heads.get(first..)?;
        let fails = |four: &&[Head; 4]| !four.iter().fold(false, |any, &head| any | self.passes(head));
        let skipped = 4 * rest.as_chunks().0.iter().take_while(fails).count();
        Some(first + skipped + rest[skipped..].iter().position(|&head| self.passes(head))?)
    }
}
