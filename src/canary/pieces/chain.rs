//! Follows one pattern from piece to piece, and judges whether chance could explain them.

use std::ops::Range;

use super::splittable::{LONG_PIECE, SplittablePattern, SplittablePatterns};
use crate::canary::hit::{Hit, Piece};
use crate::canary::pattern::Symbol;
use crate::canary::strength::Strength;

/// The most words between two pieces of which one is short.
const NEAR_WORDS: usize = 24;
/// A far piece counts if the odds against finding it among the values passed over are this long.
const ODDS: u64 = 1000;

/// The pieces of one pattern that have been seen so far.
#[derive(Clone, Default)]
pub struct PieceChain {
    pub splittable: usize,
    pub matched: usize,
    pub pieces: Vec<Piece>,
    /// The symbols in the last piece.
    pub last_length: usize,
    /// The words since the last piece.
    pub skipped: usize,
    /// Those of them that could have been a piece themselves, so that picking another is a guess.
    pub rivals: u64,
    /// The rivals before the last piece, while it is too short to count. Its next word may follow at once.
    pub unproven: Option<u64>,
    /// The disguises of the pieces, if some had any.
    pub disguises: Vec<&'static str>,
}

impl PieceChain {
    pub fn extended(&self, splittable: &SplittablePattern, text: &str, value: &Piece) -> Option<Self> {
        let (pattern, word) = (&splittable.pattern, &text[value.range.clone()]);
        let length = symbols_spelled(word, &pattern.symbols[self.matched..], pattern.strength)?;
        let is_last = self.matched + length == pattern.symbols.len();
        let is_ordinary =
            is_last && self.skipped > 0 && self.last_length >= LONG_PIECE && is_pronoun_or_article(word);
        if is_ordinary {
            return None;
        }
        let mut next = Self { matched: self.matched + length, skipped: 0, rivals: 0, ..self.clone() };
        match next.pieces.last_mut() {
            Some(last) if self.skipped == 0 && last.text == value.text => {
                last.range.end = value.range.end;
                next.last_length += length;
            }
            Some(_) if self.awaits_surname(splittable) && follows_first_name(text, &value.range) => {
                return None;
            }
            _ => {
                next.pieces.push(value.clone());
                next.last_length = length;
            }
        }
        let piece = &pattern.symbols[next.matched - next.last_length..next.matched];
        let rivals = if self.is_near() { self.unproven } else { Some(self.rivals) };
        next.unproven = rivals.filter(|&rivals| !is_beyond_chance(piece, rivals));
        (next.unproven.is_none() || !is_last).then_some(next)
    }

    /// Skips a value, and says whether a later one could still be the next piece.
    pub fn survives_skipping(
        &mut self,
        splittable: &SplittablePattern,
        text: &str,
        value: &Piece,
        is_rival: bool,
    ) -> bool {
        let word = || &text[value.range.clone()];
        let adjoins = |last: &Piece| {
            last.text == value.text
                && text[last.range.end..value.range.start].bytes().all(|byte| byte == b' ')
        };
        let is_other_surname = self.may_see_surname(splittable)
            && word().starts_with(char::is_uppercase)
            && self.pieces.last().is_some_and(adjoins);
        let is_label =
            || word().parse() == Ok(self.pieces.len() + 1) && !self.pieces.last().is_some_and(adjoins);
        self.skip(is_rival && !is_label());
        !is_other_surname && self.is_alive(splittable)
    }

    pub fn is_alive(&self, splittable: &SplittablePattern) -> bool {
        if self.unproven.is_some() {
            self.skipped == 0
        } else {
            self.is_near() || self.last_length >= splittable.long
        }
    }

    pub fn skip(&mut self, is_rival: bool) {
        self.skipped += 1;
        self.rivals += u64::from(is_rival);
    }

    fn is_near(&self) -> bool {
        self.rivals == 0 && self.skipped <= NEAR_WORDS
    }

    pub fn progress(&self) -> (usize, usize, bool) {
        (self.splittable, self.matched, self.unproven.is_some())
    }

    /// Many people share a first or a last name, so half a name beside another half is no piece.
    fn awaits_surname(&self, splittable: &SplittablePattern) -> bool {
        splittable.surname == Some(self.matched)
    }

    pub fn may_see_surname(&self, splittable: &SplittablePattern) -> bool {
        self.skipped == 0 && self.awaits_surname(splittable)
    }

    pub fn into_hit(mut self, patterns: &SplittablePatterns) -> Hit {
        let pattern = &patterns.all[self.splittable].pattern;
        let count = format!("in {} pieces", self.pieces.len());
        self.pieces.dedup_by(|later, earlier| {
            let same_text = later.text == earlier.text;
            if same_text {
                let (one, other) = (&earlier.range, &later.range);
                earlier.range = one.start.min(other.start)..one.end.max(other.end);
            }
            same_text
        });
        let how: Vec<&str> = pattern.form.into_iter().chain([&*count]).chain(self.disguises).collect();
        Hit { canary: pattern.canary, pieces: self.pieces, how: how.join(", then ") }
    }
}

/// Whether a piece is too long to be among so many `rivals` by chance.
fn is_beyond_chance(piece: &[Symbol], rivals: u64) -> bool {
    let choices: u64 = if piece.iter().any(|symbol| symbol.c.is_alphabetic()) { 26 } else { 10 };
    piece.len() >= LONG_PIECE && choices.saturating_pow(piece.len() as u32) / ODDS >= rivals
}

pub fn is_pronoun_or_article(word: &str) -> bool {
    matches!(word, "a" | "I")
}

/// How many of `symbols` the word spells, if it holds nothing else.
fn symbols_spelled(word: &str, symbols: &[Symbol], strength: Strength) -> Option<usize> {
    let mut count = 0;
    for c in word.chars().filter(|c| c.is_alphanumeric()) {
        let symbol = symbols.get(count)?;
        if symbol.c != c && !(strength == Strength::Strong && symbol.is(c)) {
            return None;
        }
        count += 1;
    }
    (count > 0).then_some(count)
}

fn follows_first_name(text: &str, value: &Range<usize>) -> bool {
    let before = text[..value.start].strip_suffix(' ').unwrap_or_default();
    let word = before.rsplit(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    word.starts_with(char::is_uppercase) && !word.ends_with("ame") && !word.ends_with("amen")
}
