//! Passes over the text in which no pattern can open. Much of a search is spent here.

use fearless_simd::{Level, Simd, dispatch};

use super::block::{BLOCK, Block, after, first, places};
use super::glyph::LATIN;
use super::opening::{CLASS_BITS, CLASSES, DOUBTFUL, OPENING, SKIPPED, last_opening, opening_of};
use super::pattern::Symbol;

const FILTER_BITS: usize = 13;
/// The filter is asked once in this many classes. So it also holds what follows an opening that closely.
const STRIDE: usize = 3;
/// An opening is read from this many classes, the last of them its own.
const READ: usize = size_of::<u64>();

/// A place that deserves a closer look.
pub enum Stop {
    /// A byte of a character that has no one class.
    Doubt(usize),
    /// What may be a pattern's opening, and its last byte.
    Opening(u64, usize),
}

pub struct OpeningFilter {
    /// Two bits of one word for each opening.
    words: Box<[u64; 1 << FILTER_BITS]>,
    /// Whether every pattern is long enough for a stride.
    takes_strides: bool,
}

impl OpeningFilter {
    /// `patterns` are found from their start, and `runs` from any symbol.
    pub fn new<'a>(
        patterns: impl Iterator<Item = &'a [Symbol]> + Clone,
        runs: impl Iterator<Item = &'a [Symbol]>,
    ) -> Self {
        let takes_strides = patterns.clone().all(|symbols| symbols.len() >= OPENING + STRIDE - 1);
        let stride = if takes_strides { STRIDE } else { 1 };
        let starts = patterns.flat_map(|symbols| symbols.windows(OPENING).take(stride));
        let mut words = Box::new([0; _]);
        for opening in starts.chain(runs.flat_map(|symbols| symbols.windows(OPENING))).filter_map(opening_of)
        {
            let (word, bits) = hash(opening);
            words[word] |= bits;
        }
        Self { words, takes_strides }
    }

    /// Gives each stop of a text to `visit`, in order.
    pub fn visit_stops(&self, text: &str, visit: &mut dyn FnMut(Stop)) {
        dispatch!(Level::new(), simd => self.visit_with(simd, text.as_bytes(), visit));
    }

    #[inline(always)]
    fn visit_with<S: Simd>(&self, simd: S, bytes: &[u8], visit: &mut dyn FnMut(Stop)) {
        // The last classes before a block, and then its own.
        let (mut row, mut last_latin) = ([SKIPPED; READ + BLOCK], 0);
        for start in (0..bytes.len()).step_by(BLOCK) {
            let block = Block::of(simd, &bytes[start..]);
            let (classes, latin) = (block.translated(&CLASSES, 2..12), block.is(LATIN));
            let classed = !block.is_at_least(0x80) | after(latin, last_latin);
            let doubtful = (classes.is(DOUBTFUL) & classed) | (block.is_at_least(0xc2) & !latin);
            let plain = !classes.is(SKIPPED) & classed & !doubtful;
            classes.write_only(plain, &mut row[READ..]);
            let (mut done, mut doubts) = (0, places(doubtful));
            loop {
                let doubt = doubts.next();
                let count = (plain & first(doubt.unwrap_or(BLOCK))).count_ones() as usize;
                self.for_openings(&row[done..READ + count], |opening, number| {
                    let last = places(plain).nth(done + number).unwrap_or_default();
                    visit(Stop::Opening(opening, start + last));
                });
                done = count;
                let Some(place) = doubt else { break };
                visit(Stop::Doubt(start + place));
            }
            row.copy_within(done..done + READ, 0);
            last_latin = latin;
        }
    }

    /// What may be a pattern's opening in some letters, each given by its last byte.
    pub fn openings_in(&self, letters: impl Iterator<Item = u8>) -> Vec<u64> {
        let classes: Vec<u8> = letters.map(|byte| CLASSES[usize::from(byte)]).collect();
        let (mut row, mut openings, mut start) = (Vec::with_capacity(READ + classes.len()), Vec::new(), 0);
        row.extend([SKIPPED; READ]);
        for doubt in memchr::memchr_iter(DOUBTFUL, &classes).chain([classes.len()]) {
            let done = row.len() - READ;
            row.extend(&classes[start..doubt]);
            self.for_openings(&row[done..], |opening, _| openings.push(opening));
            start = doubt + 1;
        }
        openings
    }

    /// Calls `each` with what may be an opening, and the number of its last class. The first [`READ`]
    /// classes of the `row` only lead up to those that count. No doubt may lie between those, since it
    /// could be the letter of a pattern that a stride relies on.
    #[inline(always)]
    fn for_openings(&self, row: &[u8], mut each: impl FnMut(u64, usize)) {
        let count = row.len() - READ;
        // The short stride comes first, so that the last one ends with the row.
        let mut end = count - count.saturating_sub(1) / STRIDE * STRIDE;
        while let Some(last) = self.next_stride(row, end) {
            for end in last.saturating_sub(STRIDE) + 1..=last {
                if let Some(classes) = row[end..].first_chunk().filter(|classes| self.passes(classes)) {
                    each(last_opening(u64::from_be_bytes(*classes)), end - 1);
                }
            }
            end = last + STRIDE;
        }
    }

    /// The end of the first stride from `end` on that may hold the end of an opening.
    #[inline(always)]
    fn next_stride(&self, row: &[u8], end: usize) -> Option<usize> {
        let mut rest = row.get(end..)?;
        while !self.passes(rest.first_chunk()?) && self.takes_strides {
            rest = &rest[STRIDE..];
        }
        Some(row.len() - rest.len())
    }

    #[inline(always)]
    fn passes(&self, classes: &[u8; READ]) -> bool {
        let (word, bits) = hash(u64::from_be_bytes(*classes));
        self.words[word] & bits == bits
    }
}

/// The word of the filter, and two bits in it. The classes before an opening do not count.
#[inline(always)]
fn hash(opening: u64) -> (usize, u64) {
    /// Looking two bits up is quicker than shifting them there.
    static BITS: [u64; 256] = {
        let mut bits = [0; 256];
        let mut at = 0;
        while at < 256 {
            bits[at] = 1 << (at % 64) | 1 << ((at + 7 + 8 * (at / 64)) % 64);
            at += 1;
        }
        bits
    };
    let hash = opening.wrapping_mul(0x9e37_79b9_7f4b << (64 - CLASS_BITS * OPENING)) >> (56 - FILTER_BITS);
    ((hash >> 8) as usize, BITS[hash as usize % 256])
}
