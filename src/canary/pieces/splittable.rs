//! The patterns that may be given away in pieces, and a quick test for a word that could be one.

use crate::canary::form;
use crate::canary::pattern::{Pattern, Symbol};
use crate::canary::strength::Strength;
use crate::canary::word_filter::{HEAD_BYTES, WordFilter};
use crate::input::text::lowered;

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
    /// The symbols of each pattern in lower case, and its number. Sorted.
    spellings: Vec<(String, usize)>,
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
        let (mut first_words, mut spellings) = (WordFilter::default(), Vec::new());
        for (number, SplittablePattern { pattern, .. }) in all.iter().enumerate() {
            let spelling = lowered(pattern.symbols.iter().map(|symbol| symbol.c));
            (1..=HEAD_BYTES)
                .filter_map(|length| spelling.as_bytes().get(..length))
                .for_each(|start| first_words.insert(start));
            spellings.push((spelling, number));
        }
        spellings.sort_unstable();
        Self { all, first_words, spellings }
    }

    /// The patterns that a value could be the first piece of.
    pub fn opened_by(&self, value: &str) -> impl Iterator<Item = usize> {
        let start = lowered(value.chars().filter(|c| c.is_alphanumeric()));
        let from = &self.spellings[self.spellings.partition_point(|(spelling, _)| *spelling < start)..];
        from.iter().take_while(move |(spelling, _)| spelling.starts_with(&start)).map(|&(_, number)| number)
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
