//! Finds the places where a pattern may begin, in one pass for all patterns.
//!
//! The last six letters and digits, coarsely folded, are looked up among the patterns' openings.
//! Near characters that have no one folding, the `prefilter` takes over.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::budget::Budget;
use super::damaged::{DamagedCopy, Original, SHORTEST_ANCHOR};
use super::glyph::Glyph;
use super::matching::MatchState;
use super::opening::{OPENING, SEQUEL, SKIPPED, class_of, is_plain, opening_of, sequel_of};
use super::opening_filter::{OpeningFilter, Stop};
use super::pattern::Pattern;
use super::prefilter::{Prefilter, Scratch};
use super::strength::Strength;

pub struct Match<'a> {
    pub pattern: &'a Pattern,
    pub range: Range<usize>,
    pub state: MatchState,
}

/// The first match of each canary, and the best damaged copy.
#[derive(Default)]
pub struct Matches<'a> {
    pub whole: Vec<Match<'a>>,
    pub damaged: BTreeMap<usize, DamagedCopy<'a>>,
}

/// What may begin at a place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Start {
    Pattern(usize),
    /// A damaged copy has no sure beginning, so it is found from any symbol.
    Original {
        number: usize,
        offset: usize,
    },
}

pub struct Index {
    patterns: Vec<Pattern>,
    originals: Vec<Original>,
    /// Sorted, each with its sequel.
    openings: Vec<(u64, [u8; SEQUEL], Start)>,
    filter: OpeningFilter,
    prefilter: Prefilter<Start>,
    /// Whether some pattern is shorter than an opening, and so must be tried everywhere.
    has_short: bool,
}

impl Index {
    pub fn new(patterns: Vec<Pattern>, originals: Vec<Original>) -> Self {
        let (mut openings, mut loose) = (Vec::new(), Vec::new());
        for (number, pattern) in patterns.iter().enumerate() {
            let sequel = sequel_of(pattern.symbols.iter().skip(OPENING).map(|symbol| symbol.c));
            openings.extend(
                opening_of(&pattern.symbols).map(|opening| (opening, sequel, Start::Pattern(number))),
            );
            // Enciphered patterns are many, and are only read as they stand.
            if pattern.cipher.is_none() {
                loose.push((&pattern.symbols[..], Start::Pattern(number)));
            }
        }
        for (number, Original { pattern, .. }) in originals.iter().enumerate() {
            let from = |offset: usize| (&pattern.symbols[offset..], Start::Original { number, offset });
            let starts = (0..pattern.symbols.len()).map(from);
            openings.extend(
                starts.filter_map(|(symbols, start)| Some((opening_of(symbols)?, [SKIPPED; SEQUEL], start))),
            );
            if pattern.cipher.is_none() && !pattern.reversed {
                let anchors =
                    (0..=pattern.symbols.len() - SHORTEST_ANCHOR).step_by(SHORTEST_ANCHOR).map(from);
                loose.extend(anchors.map(|(symbols, start)| (&symbols[..SHORTEST_ANCHOR], start)));
            }
        }
        openings.sort_unstable();
        let starts = patterns.iter().map(|pattern| &pattern.symbols[..]);
        let runs = originals.iter().map(|original| &original.pattern.symbols[..]);
        let filter = OpeningFilter::new(starts, runs);
        Self {
            prefilter: Prefilter::new(&loose),
            has_short: patterns.iter().any(|pattern| pattern.symbols.len() < OPENING),
            patterns,
            originals,
            openings,
            filter,
        }
    }

    /// Searches for the `wanted` patterns.
    pub fn find(
        &self,
        text: &str,
        seams: &[usize],
        wanted: &dyn Fn(&Pattern) -> bool,
        budget: &Budget,
    ) -> Matches<'_> {
        let mut pass = TextPass {
            index: self,
            text,
            seams,
            wanted,
            budget,
            tried: 0,
            scratch: Scratch::default(),
            found: BTreeSet::new(),
            matches: Matches::default(),
        };
        if self.has_short {
            pass.try_all(0..text.len());
        }
        self.filter.visit_stops(text, &mut |stop| match stop {
            _ if budget.is_spent() => {}
            Stop::Doubt(at) => pass.look_closer(at),
            Stop::Opening(opening, last) => pass.try_opening(opening, last),
        });
        pass.matches
    }

    /// Whether some letters hold the opening of a strong pattern. Each is given by its last byte.
    pub fn holds_opening(&self, letters: impl Iterator<Item = u8>) -> bool {
        let openings = self.filter.openings_in(letters);
        let mut entries = openings.into_iter().flat_map(|opening| self.opened_by(opening, &[]));
        entries.any(|&(.., start)| self.pattern(start).0.strength == Strength::Strong)
    }

    fn has_opening(&self, opening: u64) -> bool {
        self.openings.binary_search_by_key(&opening, |entry| entry.0).is_ok()
    }

    /// The entries with this opening whose sequel begins so.
    fn opened_by(&self, opening: u64, sequel: &[u8]) -> &[(u64, [u8; SEQUEL], Start)] {
        let key = (opening, sequel);
        let from = &self.openings
            [self.openings.partition_point(|entry| (entry.0, &entry.1[..sequel.len()]) < key)..];
        &from[..from.partition_point(|entry| (entry.0, &entry.1[..sequel.len()]) == key)]
    }

    /// The pattern, and the offset of the symbol that stands at the start.
    fn pattern(&self, start: Start) -> (&Pattern, usize) {
        match start {
            Start::Pattern(number) => (&self.patterns[number], 0),
            Start::Original { number, offset } => (&self.originals[number].pattern, offset),
        }
    }
}

struct TextPass<'a, 't> {
    index: &'a Index,
    text: &'t str,
    seams: &'t [usize],
    wanted: &'t dyn Fn(&Pattern) -> bool,
    budget: &'t Budget,
    /// The canaries that have a match.
    found: BTreeSet<usize>,
    /// Up to here, every place near a doubtful character has been tried.
    tried: usize,
    scratch: Scratch,
    matches: Matches<'a>,
}

impl<'a> TextPass<'a, '_> {
    /// The opening ends with the byte `last`.
    #[cold]
    fn try_opening(&mut self, opening: u64, last: usize) {
        let index = self.index;
        if !index.has_opening(opening) {
            return;
        }
        let at = self.rewind(0..self.text.floor_char_boundary(last));
        let mut sequel =
            sequel_of(self.text[self.text.ceil_char_boundary(last + 1)..].chars().take(2 * OPENING));
        let known = sequel.iter().take_while(|&&class| class != SKIPPED).count();
        let mut entries = index.opened_by(opening, &sequel[..known]).to_vec();
        // Then those whose own sequel ends earlier.
        for length in (0..known).rev() {
            sequel[length] = SKIPPED;
            entries.extend(index.opened_by(opening, &sequel));
        }
        entries.sort_unstable_by_key(|&(.., start)| start);
        entries.into_iter().for_each(|(.., start)| self.try_start(start, at));
    }

    #[inline(never)]
    fn look_closer(&mut self, at: usize) {
        let at = self.text.floor_char_boundary(at);
        let mut chars = self.text[at..].chars();
        let Some(c) = chars.next() else { return };
        // Signs are common, and stand for letters only in words.
        let is_sign = c.is_ascii() || matches!(c, '€' | '‐'..='…');
        let in_word = chars.next().is_some_and(|next| !next.is_whitespace() && next != '"');
        if at >= self.tried && (!is_sign || in_word) && Glyph::of(c).is_legible() {
            self.try_all(self.rewind(self.tried..at)..at + c.len_utf8());
        }
    }

    /// Where an opening starts whose last character follows `within`.
    fn rewind(&self, within: Range<usize>) -> usize {
        let before = self.text[within.clone()].char_indices().rev();
        let plain = before.filter(|&(_, c)| is_plain(class_of(c)));
        plain.take(OPENING - 1).last().map_or(within.end, |(at, _)| within.start + at)
    }

    fn try_all(&mut self, starts: Range<usize>) {
        let index = self.index;
        for at in starts.clone().filter(|&at| self.text.is_char_boundary(at)) {
            for start in index.prefilter.candidates(&self.text[at..], &mut self.scratch, self.budget) {
                self.try_start(start, at);
            }
        }
        self.tried = starts.end;
    }

    fn try_start(&mut self, start: Start, at: usize) {
        let (pattern, offset) = self.index.pattern(start);
        if self.budget.is_spent() || !(self.wanted)(pattern) || self.found.contains(&pattern.canary) {
            return;
        }
        if let Start::Original { number, .. } = start {
            let best = self.matches.damaged.get(&pattern.canary).map_or(0, |best| best.damage.right());
            if let Some(copy) = self.index.originals[number].copy_at(self.text, at, offset, self.budget)
                && copy.damage.right() > best
            {
                self.matches.damaged.insert(pattern.canary, copy);
            }
        } else if let Some((range, state)) = pattern.match_at(self.text, self.seams, at, self.budget) {
            self.found.insert(pattern.canary);
            self.matches.whole.push(Match { pattern, range, state });
        }
    }
}
