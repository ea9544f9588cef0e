//! Matches a pattern at one place in a text.

use std::collections::BTreeSet;
use std::ops::Range;

use super::border;
use super::budget::Budget;
use super::glyph::{Glyph, unligated};
use super::pattern::{ExtraCheck, Pattern};
use super::strength::Strength;

/// The most visible signs between two characters: enough for a ruled line in a table.
const WIDEST_GAP: usize = 200;
/// A canary that is not strong may have this many kinds of signs between its characters.
const LAYOUT_SIGNS: u32 = 5;
/// Or any kinds, if no gap has more signs than this.
const NARROW_GAP: usize = 2;
/// Dates and amounts seldom have more digits than this.
const DATE_DIGITS: usize = 9;

/// The steps to match one character.
const MATCH_STEPS: usize = 4;

/// A match, whole or under way.
#[derive(Clone, Copy, Default)]
pub struct MatchState {
    at: usize,
    matched: usize,
    /// The visible signs since the last symbol.
    gap: usize,
    /// Whether something that ends a word came since the last symbol.
    broken: bool,
    breaks: usize,
    /// The breaks where the canary has none.
    stray_breaks: usize,
    /// Whether a sign was passed that joins digits into a date or an amount.
    punctuated: bool,
    recased: bool,
    lookalikes: usize,
    /// Whether a sign was read as a letter, and whether the last symbol was one.
    has_sign: bool,
    ends_in_sign: bool,
    hidden: bool,
    /// Whether a sign beyond ASCII was read as a letter.
    has_lookalike_sign: bool,
    /// The first such sign that was passed over instead, and whether another kind was too.
    passed_lookalike: Option<char>,
    passed_several: bool,
    /// The kinds of visible signs between the symbols, as a set, and the most of them in one gap.
    kinds_of_signs: u64,
    widest_gap: usize,
}

impl Pattern {
    /// Matches from `start`. A character may be one symbol, several or a separator, so the match can fork;
    /// each fork is taken once.
    pub fn match_at(
        &self,
        text: &str,
        seams: &[usize],
        start: usize,
        budget: &Budget,
    ) -> Option<(Range<usize>, MatchState)> {
        let mut forks = Vec::new();
        let mut forked = BTreeSet::new();
        let mut state = MatchState { at: start, ..MatchState::default() };
        loop {
            budget.spend(MATCH_STEPS);
            let mut next = None;
            if state.matched == self.symbols.len() {
                let range = start..state.at;
                if self.allows(&state)
                    && border::stands_alone(self, text, seams, &range)
                    && self.decodes_whole(text, &range)
                {
                    return Some((range, state));
                }
            } else if let Some(c) = text[state.at..].chars().next() {
                let glyph = Glyph::of(c);
                let as_one = self.read(state, c, self.reads(c, glyph, state.matched).into());
                if !glyph.is_ligature() && !glyph.is_separator() {
                    next = as_one;
                } else if !glyph.is_ligature() && as_one.is_none() {
                    next = state.skip(c, glyph);
                } else if forked.insert((state.at, state.matched)) {
                    let as_several = self.read(state, c, self.ligated(c, glyph, state.matched));
                    forks.extend([state.skip(c, glyph), as_one, as_several].into_iter().flatten());
                }
            }
            state = next.or_else(|| forks.pop())?;
        }
    }

    /// The disguises that a match shows, in the order they were put on.
    pub fn disguises(&self, state: &MatchState) -> Vec<String> {
        let mut names: Vec<String> = self.form.iter().map(ToString::to_string).collect();
        names.extend(self.cipher.map(|cipher| cipher.to_string()));
        let seen = [(self.reversed, "reversed"), (state.lookalikes > 0, "lookalike characters")];
        names.extend(seen.iter().filter(|(shown, _)| *shown).map(|(_, name)| name.to_string()));
        names
    }

    fn decodes_whole(&self, text: &str, range: &Range<usize>) -> bool {
        let (ExtraCheck::DecodesTo(plain), Some(cipher)) = (&self.extra_check, self.cipher) else {
            return true;
        };
        let start = text.floor_char_boundary(range.start.saturating_sub(plain.len()));
        let around = &text[start..text.ceil_char_boundary(range.end + plain.len())];
        let decoded = around.chars().map(|c| cipher.inverse().apply(c)).filter(|c| c.is_alphanumeric());
        decoded.collect::<String>().contains(&plain.replace(|c: char| !c.is_alphanumeric(), ""))
    }

    /// Whether the character stands for the symbol at `next`.
    fn reads(&self, c: char, glyph: Glyph, next: usize) -> bool {
        let symbol = self.symbols[next];
        if c.is_ascii() {
            let loose = self.cipher.is_none() && self.strength > Strength::TooShort;
            symbol.is(c) || (loose && glyph.reads_as(symbol.c))
        } else if symbol.c.is_ascii() {
            glyph.reads_as(symbol.c)
        } else {
            let lost = c == char::REPLACEMENT_CHARACTER && symbol.c <= 'ÿ';
            lost || symbol.is(c) || (symbol.c == 'ß' && glyph.reads_as('b'))
        }
    }

    /// How many symbols from `next` on the character stands for as a ligature.
    fn ligated(&self, c: char, glyph: Glyph, next: usize) -> usize {
        let mut symbols = self.symbols[next..].iter();
        let fits = glyph.is_ligature()
            && unligated(c).all(|part| symbols.next().is_some_and(|symbol| symbol.is(part)));
        if fits { self.symbols.len() - next - symbols.len() } else { 0 }
    }

    /// Takes the character for `count` symbols.
    #[inline]
    fn read(&self, mut state: MatchState, c: char, count: usize) -> Option<MatchState> {
        if count == 0 {
            return None;
        }
        let symbol = self.symbols.get(state.matched)?;
        state.breaks += usize::from(state.broken);
        state.stray_breaks += usize::from(state.broken && !symbol.opens_group);
        state.recased |= symbol.is(c) && symbol.c != c;
        state.lookalikes += usize::from(!symbol.is(c));
        state.matched += count;
        state.at += c.len_utf8();
        state.ends_in_sign = c.is_ascii_punctuation();
        state.has_sign |= state.ends_in_sign;
        state.has_lookalike_sign |= !symbol.is(c) && Glyph::of(c).is_lookalike_sign(c);
        // To read some and pass over the others would pick any canary out of Braille or tag characters.
        if state.has_lookalike_sign && state.passed_several {
            return None;
        }
        // Where signs separate the characters, none of them is a letter.
        (!state.has_sign || !state.is_split()).then_some(MatchState { gap: 0, broken: false, ..state })
    }

    /// Dropping separators invents short canaries: "in Aachen" holds Ina Achen, and 1.299,50 holds
    /// 129950. So they may be split only in ways that prose is not.
    fn allows(&self, state: &MatchState) -> bool {
        // The "!" after a token that lacks its last "I" ends the sentence.
        if state.ends_in_sign && state.lookalikes == 1 {
            return false;
        }
        // Tables and lists repeat a few signs. Code and regular expressions have many.
        let is_layout = state.kinds_of_signs.count_ones() <= LAYOUT_SIGNS || state.widest_gap <= NARROW_GAP;
        if self.strength < Strength::Strong && !is_layout {
            return false;
        }
        if self.strength == Strength::Strong || state.stray_breaks == 0 {
            return true;
        }
        let spelled_out = state.breaks + 1 == self.symbols.len();
        if self.strength == Strength::TooShort {
            spelled_out && self.has(char::is_alphabetic) && !state.recased
        } else if self.has(char::is_alphabetic) {
            let distinctive = self.has(char::is_uppercase) || self.has(char::is_numeric);
            spelled_out || (distinctive && !state.recased && state.lookalikes == 0)
        } else {
            spelled_out || !state.punctuated || self.symbols.len() > DATE_DIGITS
        }
    }
}

impl MatchState {
    fn skip(mut self, c: char, glyph: Glyph) -> Option<Self> {
        if self.matched == 0 || !glyph.is_separator() {
            return None;
        }
        self.at += c.len_utf8();
        self.hidden |= glyph.is_invisible();
        self.broken |= !glyph.is_invisible() && c != '*';
        self.punctuated |= matches!(c, '.' | ',' | ':');
        if glyph.is_lookalike_sign(c) {
            self.passed_several |= *self.passed_lookalike.get_or_insert(c) != c;
            if self.has_lookalike_sign && self.passed_several {
                return None;
            }
        }
        if !glyph.is_invisible() && !c.is_whitespace() {
            self.gap += 1;
            self.widest_gap = self.widest_gap.max(self.gap);
            self.kinds_of_signs |= 1 << kind_of_sign(c);
        }
        (self.gap <= if self.has_sign { 1 } else { WIDEST_GAP }).then_some(self)
    }

    pub fn has_hidden(&self) -> bool {
        self.hidden
    }

    pub fn is_split(&self) -> bool {
        self.stray_breaks > 0
    }
}

/// A number below 64. Each sign of ASCII has its own, and all lines of a table share one.
fn kind_of_sign(c: char) -> u32 {
    const ASCII: &[u8; 32] = b"!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~";
    match c {
        '─'..='╿' => 32,
        _ => ASCII
            .iter()
            .position(|&sign| char::from(sign) == c)
            .map_or(33 + c as u32 % 31, |place| place as u32),
    }
}
