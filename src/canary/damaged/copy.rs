//! Lines a text up with the random part of a canary, from a place where a few characters agree.

use std::cmp::Reverse;
use std::ops::Range;

use super::damage::{Copied, Damage, DamagedHit};
use super::letters::{Letter, letters_before, letters_from, reads};
use super::secret::Secret;
use crate::canary::budget::Budget;
use crate::canary::form;
use crate::canary::hit::Hit;
use crate::canary::layer::Source;
use crate::canary::matching::MatchState;
use crate::canary::pattern::{Pattern, Symbol};

/// Fewer characters in a row are no place to start from.
pub const SHORTEST_ANCHOR: usize = 4;
const MOST_BREAKS: usize = 3;
/// Each break multiplies the ways to match, so each after the first asks for this many more characters.
const BREAK_COST: usize = 2;
/// The most characters of the canary that one break leaves out.
const MOST_MISSING: usize = 24;
/// The most letters that stand in their place, if those are more: enough for "[redacted]".
const MOST_ADDED: usize = 10;
const STEPS_PER_SYMBOL: usize = 16;

/// The random part of a canary, as it is or under one cipher.
pub struct Original {
    pub pattern: Pattern,
    /// How many characters a damaged copy must have right.
    pub needed: usize,
}

pub struct DamagedCopy<'a> {
    pub pattern: &'a Pattern,
    pub range: Range<usize>,
    pub damage: Damage,
}

/// Characters that agree, after a break that passes over some on either side.
#[derive(Clone, Copy)]
struct Run {
    letters_passed: usize,
    symbols_passed: usize,
    length: usize,
}

impl Original {
    pub fn all(secret: &Secret) -> Vec<Self> {
        let plain = secret.pattern();
        let (backwards, enciphered) = (plain.backwards(), form::ciphers(&plain));
        let patterns = [plain, backwards].into_iter().chain(enciphered);
        patterns.map(|pattern| Self { pattern, needed: secret.needed }).filter(Self::has_spare).collect()
    }

    /// Whether a copy can lack a character and still be a leak.
    pub fn has_spare(&self) -> bool {
        self.pattern.symbols.len() > self.needed
    }

    /// The copy in which the symbol at `offset` stands at byte `start`, if enough of it is right.
    pub fn copy_at(
        &self,
        text: &str,
        start: usize,
        offset: usize,
        budget: &Budget,
    ) -> Option<DamagedCopy<'_>> {
        let (before, after) = self.pattern.symbols.split_at(offset);
        let onward = letters_from(text, start);
        let mut anchor =
            onward.clone().zip(after).take_while(|&(letter, symbol)| reads(&self.pattern, letter, symbol));
        budget.spend(2 * SHORTEST_ANCHOR);
        anchor.nth(SHORTEST_ANCHOR - 1)?;
        budget.spend(STEPS_PER_SYMBOL * self.pattern.symbols.len());
        let spare = MOST_BREAKS * MOST_ADDED;
        let mut on: Vec<Letter> = onward.take(after.len() + spare).collect();
        let mut back: Vec<Letter> = letters_before(text, start).take(before.len() + spare).collect();
        if !on[..SHORTEST_ANCHOR].iter().any(|(_, c)| c.is_lowercase())
            && !self.pattern.has(char::is_lowercase)
        {
            drop_prose(text, &mut on);
            drop_prose(text, &mut back);
        }
        let before: Vec<Symbol> = before.iter().rev().copied().collect();
        let (runs_back, runs_on) = (self.runs(&back, &before), self.runs(&on, after));
        let (runs_back, runs_on) = self.best_of(&runs_back, &runs_on)?;

        let (mut damage, used_back) = side(text, runs_back, &back, before.len());
        let (damage_on, used_on) = side(text, runs_on, &on, after.len());
        damage.characters.reverse();
        damage.characters.extend(damage_on.characters);
        damage.added += damage_on.added;
        if self.pattern.reversed {
            damage.characters.reverse();
        }
        let first = back[..used_back].last().map_or(start, |&(at, _)| at);
        let &(last, c) = on[..used_on].last()?;
        Some(DamagedCopy { pattern: &self.pattern, range: first..last + c.len_utf8(), damage })
    }

    /// The runs that lead away from the anchor. The first has no break before it.
    fn runs(&self, mut letters: &[Letter], mut symbols: &[Symbol]) -> Vec<Run> {
        let run = |letters: &[Letter], symbols: &[Symbol], letters_passed, symbols_passed| {
            let pairs = letters.iter().skip(letters_passed).zip(symbols.iter().skip(symbols_passed));
            let length = pairs.take_while(|&(&letter, symbol)| reads(&self.pattern, letter, symbol)).count();
            Run { letters_passed, symbols_passed, length }
        };
        let mut runs = Vec::new();
        let mut next = Some(run(letters, symbols, 0, 0));
        while let Some(last) = next.filter(|_| runs.len() <= MOST_BREAKS) {
            runs.push(last);
            letters = &letters[last.letters_passed + last.length..];
            symbols = &symbols[last.symbols_passed + last.length..];
            let breaks = (0..symbols.len().min(MOST_MISSING + 1))
                .flat_map(|missing| (0..=MOST_ADDED.max(missing)).map(move |added| (added, missing)));
            next = breaks
                .map(|(added, missing)| run(letters, symbols, added, missing))
                .filter(|run| run.is_convincing(symbols.len()))
                .min_by_key(|run| {
                    (run.length < 3, run.letters_passed + run.symbols_passed, Reverse(run.length))
                });
        }
        runs
    }

    /// The runs on both sides that have the most characters right, if those are enough.
    fn best_of<'r>(&self, back: &'r [Run], on: &'r [Run]) -> Option<(&'r [Run], &'r [Run])> {
        let choices =
            (1..=back.len()).flat_map(|one| (1..=on.len()).map(move |other| (&back[..one], &on[..other])));
        let right =
            |(back, on): &(&[Run], &[Run])| back.iter().chain(*on).map(|run| run.length).sum::<usize>();
        let is_enough = |choice: &(&[Run], &[Run])| {
            let breaks = choice.0.len() + choice.1.len() - 2;
            breaks <= MOST_BREAKS && right(choice) >= self.needed + BREAK_COST * breaks.saturating_sub(1)
        };
        choices.filter(is_enough).max_by_key(right)
    }
}

impl DamagedCopy<'_> {
    pub fn into_hit(self, source: &Source) -> DamagedHit {
        let (piece, disguises) = source.trace(self.range);
        let mut how = vec![self.damage.to_string()];
        how.extend(self.pattern.disguises(&MatchState::default()));
        how.extend(disguises.into_iter().map(String::from));
        let pieces = vec![piece];
        DamagedHit {
            right: self.damage.right(),
            hit: Hit { canary: self.pattern.canary, pieces, how: how.join(", then ") },
        }
    }
}

impl Run {
    /// After a slip of the pen, little shows that the copy goes on. After a wider break it takes more.
    fn is_convincing(&self, symbols_left: usize) -> bool {
        let is_slip = matches!((self.letters_passed, self.symbols_passed), (0 | 1, 0 | 1) | (2, 2));
        let is_last = self.symbols_passed + self.length == symbols_left;
        let is_long = self.symbols_passed > MOST_ADDED;
        self.length >= if is_slip { 2 - usize::from(is_last) } else { 3 + usize::from(is_long) }
    }
}

/// Ends the letters beside a copy in capitals at the first word with a small letter.
fn drop_prose(text: &str, letters: &mut Vec<Letter>) {
    let is_prose = |word: &[Letter]| word.iter().any(|&(_, c)| c.is_ascii_lowercase() && c != 'x');
    let kept = words(text, letters).enumerate().take_while(|(number, word)| *number == 0 || !is_prose(word));
    letters.truncate(kept.map(|(_, word)| word.len()).sum());
}

/// The letters that have no space between them, in either direction.
fn words<'a>(text: &str, letters: &'a [Letter]) -> impl Iterator<Item = &'a [Letter]> {
    letters
        .chunk_by(|&(one, _), &(next, _)| !text[one.min(next)..one.max(next)].contains(char::is_whitespace))
}

/// The damage to the `symbols` on one side of the anchor, and how many of the letters the copy takes.
fn side(text: &str, runs: &[Run], letters: &[Letter], symbols: usize) -> (Damage, usize) {
    let mut damage = Damage { characters: Vec::new(), added: 0 };
    let mut used = 0;
    for run in runs {
        let copied = if run.letters_passed == run.symbols_passed { Copied::Changed } else { Copied::Missing };
        damage.characters.extend(std::iter::repeat_n(copied, run.symbols_passed));
        damage.characters.extend(std::iter::repeat_n(Copied::Right, run.length));
        damage.added += if run.symbols_passed == 0 { run.letters_passed } else { 0 };
        used += run.letters_passed + run.length;
    }
    let left = symbols - damage.characters.len();
    let last_word = words(text, &letters[used.saturating_sub(1)..]).next();
    let is_rest_changed = used > 0 && last_word.is_some_and(|word| word.len() == 1 + left);
    damage.characters.resize(symbols, if is_rest_changed { Copied::Changed } else { Copied::Missing });
    (damage, used + if is_rest_changed { left } else { 0 })
}
