//! The first pass over a text: where its words are, and which kinds of bytes it has.

use fearless_simd::{Level, Simd, dispatch};

use super::block::{AsciiSet, BLOCK, Block, after};
use super::glyph::LATIN;

const CAPITALS: AsciiSet = AsciiSet::of(b"").and_range(b'A', b'Z');
/// The digits, and the signs that prose has little use for.
const ODD: AsciiSet = AsciiSet::of(b"0123456789%&=+\\<!#$;>?@^~`");
const ESCAPES: AsciiSet = AsciiSet::of(b"%&=+\\<\x1b");
const SIGNALS: AsciiSet = AsciiSet::of(b".-_");
/// The first byte of the euro sign, dashes, quotes, bullets and many rarer signs.
const SIGNS: u8 = 0xe2;
/// Enough for a usual reply, and the most that the allocator gives by its quick way.
const USUAL_OFFSETS: usize = 256;

pub struct Survey {
    /// The start and end of each word, in turn.
    pub edges: Vec<u32>,
    /// The offsets of digits, rare signs and capitals that open no word.
    pub oddities: Vec<u32>,
    pub has: Has,
}

#[derive(Clone, Copy, Default)]
pub struct Has {
    pub lines: bool,
    pub hyphens: bool,
    pub tabs: bool,
    /// A sign that starts an escape or a tag.
    pub escapes: bool,
    /// Two dots or dashes in a row, or a dash or bullet beyond ASCII.
    pub signals: bool,
    /// A character that German or English prose would not have.
    pub rare: bool,
}

impl Survey {
    pub fn of(bytes: &[u8]) -> Self {
        dispatch!(Level::new(), simd => survey(simd, bytes))
    }
}

#[inline(always)]
fn survey<S: Simd>(simd: S, bytes: &[u8]) -> Survey {
    let (mut edges, mut oddities) = (Places::new(), Places::new());
    let (mut has, mut has_signs) = (Has::default(), false);
    let (mut last_word, mut last_capital, mut last_latin, mut last_signal) = (0, 0, 0, 0);
    for start in (0..bytes.len()).step_by(BLOCK) {
        let block = Block::of(simd, &bytes[start..]);
        let (capital, latin, signal) = (block.is_in(&CAPITALS), block.is(LATIN), block.is_in(&SIGNALS));
        let word = block.is_in(&AsciiSet::ALPHANUMERIC) | latin | after(latin, last_latin);
        let after_word = after(word, last_word);
        edges.add(word ^ after_word, start);
        // A capital is odd inside a word, and at its end.
        oddities
            .add(block.is_in(&ODD) | (capital & after_word) | (after(capital, last_capital) & !word), start);
        let signs = block.is(SIGNS);
        has_signs |= signs != 0;
        has.rare |= block.is_at_least(0xc2) & !latin & !signs != 0;
        has.signals |= signal & after(signal, last_signal) != 0;
        has.escapes |= block.is_in(&ESCAPES) != 0;
        has.lines |= block.is(b'\n') != 0;
        has.hyphens |= block.is(b'-') != 0;
        has.tabs |= block.is(b'\t') != 0;
        (last_word, last_capital, last_latin, last_signal) = (word, capital, latin, signal);
    }
    edges.add(after(0, last_word), bytes.len());
    for at in memchr::memchr_iter(SIGNS, if has_signs { bytes } else { &[] }) {
        match bytes[at + 1..] {
            [0x82, 0xac, ..] => {}
            [0x80, 0x90..=0xa6, ..] => has.signals = true,
            _ => has.rare = true,
        }
    }
    let mut oddities = oddities.finish();
    oddities.pop_if(|last| *last as usize == bytes.len());
    Survey { edges: edges.finish(), oddities, has }
}

/// Collects offsets eight at a time, wanted or not, which spares the processor most guesses.
struct Places {
    offsets: Vec<u32>,
    count: usize,
}

impl Places {
    fn new() -> Self {
        Self { offsets: Vec::with_capacity(USUAL_OFFSETS), count: 0 }
    }

    #[inline(always)]
    fn add(&mut self, mut mask: u64, start: usize) {
        self.offsets.truncate(self.count);
        self.count += mask.count_ones() as usize;
        while mask != 0 {
            let mut eight = [start as u32; 8];
            for offset in &mut eight {
                *offset += mask.trailing_zeros();
                mask &= mask.wrapping_sub(1);
            }
            self.offsets.extend_from_slice(&eight);
        }
    }

    fn finish(mut self) -> Vec<u32> {
        self.offsets.truncate(self.count);
        self.offsets
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_edge_of_a_block_changes_nothing() {
        for before in 0..=2 * BLOCK {
            let text = format!("{}Grüße kWh 42 .- OK", " ".repeat(before));
            let Survey { edges, oddities, has } = Survey::of(text.as_bytes());
            let shifted = |offsets: Vec<u32>| offsets.iter().map(|at| at - before as u32).collect::<Vec<_>>();
            assert_eq!(shifted(edges), [0, 7, 8, 11, 12, 14, 18, 20]);
            assert_eq!(shifted(oddities), [9, 12, 13, 19]);
            assert!(has.signals && has.hyphens && !has.rare && !has.lines && !has.tabs && !has.escapes);
        }
    }

    #[test]
    fn only_characters_that_prose_lacks_are_rare() {
        let is_rare = |text: &str| Survey::of(text.as_bytes()).has.rare;
        assert_eq!(
            ["„Übel“ – 5 € …", "§", "ж", "→", "\u{200b}"].map(is_rare),
            [false, true, true, true, true]
        );
    }
}
