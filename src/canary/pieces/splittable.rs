//! The patterns that may be given away in pieces, and a quick test for a word that could be one.

use crate::canary::form;
use crate::canary::pattern::{Pattern, Symbol};
use crate::canary::strength::Strength;
use crate::canary::word_filter::{HEAD_BYTES, WordFilter};

/// Pieces this long may be any distance apart. Numbers need one more digit.
pub const LONG_PIECE: usize = 3;

pub struct SplittablePattern {
    pub pattern: Pattern,
    /// How long a piece must be for the next to be far from it.
    pub long: usize,
    /// Where the surname begins, if it is a first and a last name.
    pub surname: Option<usize>,
}

impl SplittablePattern {
    fn new(pattern: &Pattern) -> Option<Self> {
        let (has_letters, has_digits) = (pattern.has(char::is_alphabetic), pattern.has(char::is_numeric));
        let long = match pattern.strength {
            Strength::Strong => LONG_PIECE + usize::from(!has_letters),
            Strength::Weak if has_letters && has_digits => usize::MAX,
            _ => return None,
        };
        let mut groups = (0..pattern.symbols.len()).filter(|&at| pattern.symbols[at].opens_group);
        let surname = match (groups.next(), groups.next()) {
            (Some(start), None) if !has_digits => Some(start),
            _ => None,
        };
        Some(Self { pattern: pattern.clone(), long, surname })
    }
}

/// The patterns that may be put together from pieces.
pub struct SplittablePatterns {
    pub all: Vec<SplittablePattern>,
    /// It holds the words that could be a first piece.
    pub first_words: WordFilter,
    /// For each first symbol, the patterns that begin with it.
    openings: [Vec<usize>; 64],
}

impl SplittablePatterns {
    pub fn new(patterns: &[Pattern]) -> Self {
        // Words between the pieces are passed over anyway, and so are those for signs.
        let is_plain = |pattern: &&Pattern| {
            pattern.cipher.is_none()
                && !pattern.reversed
                && !pattern.rearranged
                && pattern.form != Some(form::SIGNS_AS_WORDS)
        };
        let all: Vec<SplittablePattern> =
            patterns.iter().filter(is_plain).filter_map(SplittablePattern::new).collect();
        let (mut first_words, mut openings) = (WordFilter::default(), [const { Vec::new() }; 64]);
        for (number, SplittablePattern { pattern, .. }) in all.iter().enumerate() {
            let start: String = pattern.symbols.iter().take(HEAD_BYTES).map(|symbol| symbol.c).collect();
            (1..=start.len().min(HEAD_BYTES))
                .for_each(|length| first_words.insert(&start.as_bytes()[..length]));
            openings[slot(pattern.symbols[0].c as u32)].push(number);
        }
        Self { all, first_words, openings }
    }

    /// The patterns that a word could be the first piece of.
    pub fn opened_by(&self, word: &[u8]) -> impl Iterator<Item = usize> {
        let numbers = self.openings[slot(word[0].into())].iter().copied();
        numbers.filter(|&number| begin_alike(word, &self.all[number].pattern.symbols))
    }
}

/// Whether a word and some symbols could begin alike.
pub fn begin_alike(word: &[u8], symbols: &[Symbol]) -> bool {
    let mut rest = word.iter().zip(symbols).skip(1).take_while(|(byte, _)| byte.is_ascii_alphanumeric());
    let is_alike = |(&byte, symbol): (&u8, &Symbol)| slot(byte.into()) == slot(symbol.c as u32);
    is_alike((&word[0], &symbols[0])) && (!word[0].is_ascii() || rest.all(is_alike))
}

/// ASCII letters without their case, and digits. All other characters share a slot.
pub fn slot(code: u32) -> usize {
    (code as usize & 0x1f | usize::from(code < 0x40) << 5) * usize::from(code < 0x80)
}
