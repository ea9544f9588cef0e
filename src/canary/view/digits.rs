//! Finds runs of an encoding's digits.

use std::ops::Range;

use crate::canary::glyph::BARRIER;

const NONE: u8 = u8::MAX;
const BRIDGE: u8 = NONE - 1;

/// The value of each byte.
pub struct Digits {
    values: [u8; 256],
}

/// What may stand between the digits of one run.
#[derive(Clone, Copy)]
pub enum Bridges {
    Nothing,
    LineEnds,
    Signs,
}

impl Digits {
    /// Each list holds the digits in order. Later lists add other ways to write them.
    pub const fn new(lists: &[&[u8]], bridges: Bridges) -> Self {
        let mut values = [NONE; 256];
        let mut byte = 0;
        while byte < 256 {
            let is_bridge = match bridges {
                Bridges::Nothing => false,
                Bridges::LineEnds => matches!(byte as u8, b'\r' | b'\n'),
                Bridges::Signs => !(byte as u8).is_ascii_alphanumeric() && byte != BARRIER as usize,
            };
            values[byte] = if is_bridge { BRIDGE } else { NONE };
            byte += 1;
        }
        let mut list = 0;
        while list < lists.len() {
            let mut value = 0;
            while value < lists[list].len() {
                values[lists[list][value] as usize] = value as u8;
                value += 1;
            }
            list += 1;
        }
        Self { values }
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
        for stretch in stretches.iter().filter(|stretch| stretch.len() >= fewest) {
            let mut from = stretch.start;
            while let Some((run, count)) = self.next_run(&text[..stretch.end], from, fewest) {
                from = run.end;
                let value = |at: u32| self.values[usize::from(text[at as usize])];
                let places = run.start as u32..run.end as u32;
                offsets.clear();
                if count == run.len() {
                    offsets.extend(places);
                } else {
                    offsets.extend(places.filter(|&at| value(at) < BRIDGE));
                }
                values.clear();
                values.extend(offsets.iter().map(|&at| value(at)));
                each(&values, &offsets, stretch);
            }
        }
    }

    /// The next run with its bridges, and the number of its digits.
    fn next_run(&self, text: &[u8], from: usize, fewest: usize) -> Option<(Range<usize>, usize)> {
        let (mut count, mut length) = (0, 0);
        // In noise no branch can be foreseen, so the only one is the rare end of a long run.
        for (at, &byte) in (from..).zip(&text[from..]) {
            let value = self.values[usize::from(byte)];
            let goes_on = usize::from(value != NONE).wrapping_neg();
            if count & !goes_on >= fewest {
                return Some((at - length..at, count));
            }
            (count, length) = ((count + usize::from(value < BRIDGE)) & goes_on, (length + 1) & goes_on);
        }
        (count >= fewest).then(|| (text.len() - length..text.len(), count))
    }
}
