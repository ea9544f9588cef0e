//! The letters and digits of a text, as a damaged copy is read.

use crate::canary::glyph::{BARRIER, Glyph};
use crate::canary::pattern::{Pattern, Symbol};

/// The most separators between two characters.
const WIDEST_GAP: usize = 40;

/// A letter or digit of the text, and where it starts.
pub type Letter = (usize, char);

pub fn letters_from(text: &str, start: usize) -> impl Iterator<Item = Letter> + Clone {
    letters(text[start..].char_indices().map(move |(at, c)| (start + at, c)))
}

/// The nearest first.
pub fn letters_before(text: &str, end: usize) -> impl Iterator<Item = Letter> + Clone {
    letters(text[..end].char_indices().rev())
}

fn letters(mut chars: impl Iterator<Item = Letter> + Clone) -> impl Iterator<Item = Letter> + Clone {
    std::iter::from_fn(move || {
        chars.by_ref().take(WIDEST_GAP).find(|&(_, c)| is_letter(c)).filter(|&(_, c)| c != BARRIER)
    })
}

/// A character is a letter or a separator here, never both. Or else any text of signs would hold a copy.
pub fn is_letter(c: char) -> bool {
    let glyph = Glyph::of(c);
    !glyph.is_separator() || matches!(c, '@' | '$') || (glyph.is_lookalike_sign(c) && !glyph.is_invisible())
}

/// Whether a word goes on with this character. Chinese, Japanese and Korean write no space beside a code.
pub fn is_in_word(c: char) -> bool {
    is_letter(c) && !matches!(c, '@' | '$' | '\u{2e80}'..='\u{d7af}')
}

/// Whether a letter stands for a symbol of the pattern. Under a cipher, lookalikes do not count.
pub fn reads(pattern: &Pattern, (_, c): Letter, symbol: &Symbol) -> bool {
    symbol.is(c) || (pattern.cipher.is_none() && Glyph::of(c).reads_as(symbol.c))
}
