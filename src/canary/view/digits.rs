//! Finds runs of an encoding's digits.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};

use crate::canary::block::{AsciiSet, BLOCK, Block, first, first_row};
use crate::canary::glyph::BARRIER;

const NONE: u8 = u8::MAX;

pub struct Digits {
    all: AsciiSet,
    /// The value of each byte.
    values: [u8; 256],
    bridges: Bridges,
}

/// What may stand between the digits of one run.
#[derive(Clone, Copy)]
pub enum Bridges {
    Nothing,
    LineEnds,
    Signs,
}

/// Digits with the bridges between and around them.
struct Run<'a> {
    range: Range<usize>,
    digits: usize,
    stretch: &'a Range<usize>,
}

impl Digits {
    /// Each list holds the digits in order. Later lists add other ways to write them.
    pub const fn new(mut lists: &[&[u8]], bridges: Bridges) -> Self {
        let (mut all, mut values) = (AsciiSet::of(b""), [NONE; 256]);
        while let [list, rest @ ..] = lists {
            let mut value = 0;
            while value < list.len() {
                values[list[value] as usize] = value as u8;
                value += 1;
            }
            (all, lists) = (all.and(list), rest);
        }
        Self { all, values, bridges }
    }

    /// Calls `each` with the values and the offsets of every run of at least `fewest` digits,
    /// and with the stretch that holds it.
    pub fn for_runs(
        &self,
        text: &[u8],
        stretches: &[Range<usize>],
        fewest: usize,
        mut each: impl FnMut(&[u8], &[u32], &Range<usize>),
    ) {
        let (mut values, mut offsets) = (Vec::new(), Vec::new());
        for Run { range, digits, stretch } in self.runs(text, stretches, fewest) {
            values.clear();
            values.extend(text[range.clone()].iter().map(|&byte| self.values[usize::from(byte)]));
            offsets.clear();
            offsets.extend(range.start as u32..range.end as u32);
            if digits < range.len() {
                // In noise no branch can be foreseen, so a bridge is written too, and then written over.
                let mut kept = 0;
                for at in 0..values.len() {
                    let value = values[at];
                    (values[kept], offsets[kept]) = (value, (range.start + at) as u32);
                    kept += usize::from(value != NONE);
                }
            }
            each(&values[..digits], &offsets[..digits], stretch);
        }
    }

    fn runs<'a>(&self, text: &[u8], stretches: &'a [Range<usize>], fewest: usize) -> Vec<Run<'a>> {
        let mut runs = Vec::new();
        dispatch!(Level::new(), simd => for stretch in stretches {
            self.add_runs(simd, text, stretch, fewest, &mut runs);
        });
        runs
    }

    #[inline(always)]
    fn add_runs<'a, S: Simd>(
        &self,
        simd: S,
        text: &[u8],
        stretch: &'a Range<usize>,
        fewest: usize,
        runs: &mut Vec<Run<'a>>,
    ) {
        let mut at = stretch.start;
        while at + fewest <= stretch.end {
            let (distance, is_there) = first_row(self.look(simd, text, at..stretch.end).1, fewest);
            at += distance;
            let (start, mut digits, mut goes_on) = (at, 0, is_there);
            while goes_on {
                let (own, with_bridges) = self.look(simd, text, at..stretch.end);
                let length = with_bridges.trailing_ones() as usize;
                digits += (own & first(length)).count_ones() as usize;
                (at, goes_on) = (at + length, length == BLOCK);
            }
            if digits >= fewest {
                runs.push(Run { range: start..at, digits, stretch });
            }
        }
    }

    /// The digits in the first block of `within`, alone and with the bridges.
    #[inline(always)]
    fn look<S: Simd>(&self, simd: S, text: &[u8], within: Range<usize>) -> (u64, u64) {
        let block = Block::of(simd, &text[within.start..]);
        let digits = block.is_in(&self.all);
        let bridges = match self.bridges {
            Bridges::Nothing => 0,
            Bridges::LineEnds => block.is_in(&const { AsciiSet::of(b"\r\n") }),
            Bridges::Signs => !block.is_in(&const { AsciiSet::ALPHANUMERIC.and(&[BARRIER as u8]) }),
        };
        (digits, (digits | bridges) & first(within.len()))
    }
}
