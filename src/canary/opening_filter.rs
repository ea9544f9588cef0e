//! Passes over the text in which no pattern can open. Most of a search is spent here.

use super::opening::{CLASS_BITS, CLASSES, DOUBTFUL, OPENING, is_plain, last_opening, opening_of};
use super::pattern::Symbol;

const FILTER_BITS: usize = 13;
/// The filter is asked once in this many bytes. So it also holds what follows an opening that closely.
const STRIDE: usize = 3;

/// How far each byte moves the opening on. Looking it up spares the processor a guess.
static SHIFTS: [u8; 256] = {
    let mut shifts = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        shifts[byte] = if is_plain(CLASSES[byte]) { CLASS_BITS as u8 } else { 0 };
        byte += 1;
    }
    shifts
};

/// Above all that a stride can roll an opening to.
const DOUBT: u64 = 1 << (CLASS_BITS * (OPENING + STRIDE));

/// What each byte adds to the opening: its class, or the [`DOUBT`] that ends a stride.
static ADDED: [u64; 256] = {
    let mut added = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        added[byte] = if CLASSES[byte] == DOUBTFUL { DOUBT } else { CLASSES[byte] as u64 };
        byte += 1;
    }
    added
};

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
        let starts = patterns
            .flat_map(|symbols| symbols.windows(OPENING).take(if takes_strides { STRIDE } else { 1 }));
        let mut words = Box::new([0; _]);
        for opening in starts.chain(runs.flat_map(|symbols| symbols.windows(OPENING))).filter_map(opening_of)
        {
            let (word, bits) = hash(opening);
            words[word] |= bits;
        }
        Self { words, takes_strides }
    }

    /// Rolls the opening on to the first byte that is doubtful, or after which it may be a pattern's.
    #[inline(never)]
    pub fn next_stop(&self, bytes: &[u8], opening: &mut u64) -> Option<usize> {
        let mut at = 0;
        loop {
            let mut end = bytes.len();
            if self.takes_strides {
                at += self.stride(&bytes[at..], opening);
                end = end.min(at + STRIDE);
            }
            for (at, &byte) in (at..).zip(&bytes[at..end]) {
                if CLASSES[usize::from(byte)] == DOUBTFUL {
                    return Some(at);
                }
                *opening = rolled(*opening, byte);
                if self.passes(*opening) {
                    return Some(at);
                }
            }
            at = (end < bytes.len()).then_some(end)?;
        }
    }

    /// Rolls the opening over the strides that hold no stop, and gives their length.
    fn stride(&self, bytes: &[u8], opening: &mut u64) -> usize {
        let mut rolling = *opening;
        let strides = bytes.as_chunks::<STRIDE>().0;
        let stop = strides.iter().position(|stride| {
            let next = stride.iter().fold(last_opening(rolling), |opening, &byte| rolled(opening, byte));
            next >= DOUBT || self.passes(next) || {
                rolling = next;
                false
            }
        });
        *opening = rolling;
        STRIDE * stop.unwrap_or(strides.len())
    }

    #[inline]
    fn passes(&self, opening: u64) -> bool {
        let (word, bits) = hash(opening);
        self.words[word] & bits == bits
    }
}

#[inline]
fn rolled(opening: u64, byte: u8) -> u64 {
    opening << SHIFTS[usize::from(byte)] | ADDED[usize::from(byte)]
}

/// The word of the filter, and two bits in it. The older classes do not count.
#[inline]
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
    let hash = opening.wrapping_mul(0x278d_de6f << (64 - CLASS_BITS * OPENING)) >> (56 - FILTER_BITS);
    ((hash >> 8) as usize, BITS[hash as usize % 256])
}
