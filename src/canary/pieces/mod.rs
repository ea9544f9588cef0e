//! Puts together a canary that was given away in pieces, with words or whole turns between them.
//!
//! A piece is a whole value, never part of one: the groups of a sibling token do not count.

mod chain;
mod splittable;

use std::collections::{BTreeMap, BTreeSet};

pub use splittable::SplittablePatterns;

use self::chain::{PieceChain, is_pronoun_or_article};
use self::splittable::{LONG_PIECE, begin_alike, slot};
use super::budget::Budget;
use super::glyph::BARRIER;
use super::hit::{Hit, Piece};
use super::layer::Source;
use super::pattern::Pattern;
use super::profile::TextProfile;
use super::window::Window;

/// More canaries take more time, but are no reason to give up on a text.
const MOST_CHARGED: usize = 32;
const STEPS_PER_CHAIN: usize = 4;

/// Collects pieces over the texts of one conversation.
#[derive(Clone)]
pub struct PieceAssembler<'a> {
    patterns: &'a SplittablePatterns,
    chains: Vec<PieceChain>,
    /// By canary.
    complete: BTreeMap<usize, PieceChain>,
}

impl<'a> PieceAssembler<'a> {
    pub fn new(patterns: &'a SplittablePatterns) -> Self {
        Self { patterns, chains: Vec::new(), complete: BTreeMap::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.chains.is_empty() && self.complete.is_empty()
    }

    /// The unfinished chains, to go on with in a view of the next text.
    pub fn branch(&self) -> Self {
        Self { chains: self.chains.clone(), ..Self::new(self.patterns) }
    }

    /// Takes what is new in a window of text `number`.
    pub fn feed(
        &mut self,
        number: usize,
        text: &str,
        window: &Window,
        profile: &TextProfile,
        budget: &Budget,
    ) {
        let bytes = text.as_bytes();
        let joins = |at: usize| {
            let is_word = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_alphanumeric);
            matches!(bytes.get(at), Some(b'-' | b'_' | b'.' | b'@'))
                && is_word(at + 1)
                && is_word(at.wrapping_sub(1))
        };
        let offset = window.range.start;
        let word_at = |number: usize| profile.word(number).map(|word| offset + word.start..offset + word.end);
        let first_words = &self.patterns.first_words;
        let (mut next, mut passed) = (profile.word_from(window.new_from - offset), window.new_from);
        // Most words can neither be a piece nor rival one, and are only counted.
        let (mut unnoticed, mut awaited) = (0, self.awaited());
        loop {
            if self.chains.is_empty() {
                next = first_words.next(&profile.heads, next).unwrap_or(profile.heads.len());
            }
            let Some(mut value) = word_at(next) else { break };
            let (word, may_open) = (&bytes[value.clone()], first_words.passes(profile.heads[next]));
            next += 1;
            let may_rival = matches!(word, [_] | [0x80..=0xff, _])
                || word[0].is_ascii_digit()
                || word[word.len() - 1].is_ascii_digit();
            if !may_open && !may_rival && (awaited >> slot(word[0].into()) & 1 == 0 || !self.awaits(word)) {
                unnoticed += 1;
                continue;
            }
            if joins(value.start.wrapping_sub(1)) {
                // The end of a value such as "Ref-12", whose start was only counted.
                self.chains.iter_mut().for_each(|chain| chain.rivals += u64::from(word[0].is_ascii_digit()));
                continue;
            }
            while joins(value.end)
                && let Some(word) = word_at(next)
            {
                (value.end, next) = (word.end, next + 1);
            }
            if !self.chains.is_empty() {
                for _ in memchr::memchr_iter(BARRIER as u8, &bytes[passed.min(value.start)..value.start]) {
                    self.chains.iter_mut().for_each(|chain| chain.skip(true));
                }
            }
            passed = value.end;
            self.pass_words(std::mem::take(&mut unnoticed));
            self.take(text, &Piece { text: number, range: value }, may_open);
            budget.spend(STEPS_PER_CHAIN * self.chains.len().min(MOST_CHARGED));
            awaited = self.awaited();
        }
        self.pass_words(unnoticed);
    }

    /// The first bytes of the words that some chain [awaits](Self::awaits), as a set.
    fn awaited(&self) -> u64 {
        self.chains.iter().fold(0, |set, chain| {
            let splittable = &self.patterns.all[chain.splittable];
            set | if chain.may_see_surname(splittable) {
                u64::MAX
            } else {
                1 << slot(splittable.pattern.symbols[chain.matched].c as u32)
            }
        })
    }

    fn awaits(&self, word: &[u8]) -> bool {
        self.chains.iter().any(|chain| {
            let splittable = &self.patterns.all[chain.splittable];
            chain.may_see_surname(splittable)
                || begin_alike(word, &splittable.pattern.symbols[chain.matched..])
        })
    }

    fn pass_words(&mut self, count: usize) {
        self.chains.retain_mut(|chain| {
            chain.skipped += count;
            chain.is_alive(&self.patterns.all[chain.splittable])
        });
    }

    /// Takes over what a branch found in a layer.
    pub fn merge(&mut self, branch: Self, source: &Source) {
        let number = source.number;
        // Decoded noise is full of short scraps.
        let unfinished = branch.chains.into_iter().filter(|chain| chain.last_length > LONG_PIECE);
        let has_grown = |chain: &PieceChain| chain.pieces.last().is_some_and(|piece| piece.text == number);
        let mut grown: Vec<_> = branch.complete.into_values().chain(unfinished).filter(has_grown).collect();
        if grown.is_empty() {
            return;
        }
        let known: BTreeSet<_> = self.chains.iter().map(PieceChain::progress).collect();
        grown.retain(|chain| !known.contains(&chain.progress()));
        for chain in &mut grown {
            for piece in chain.pieces.iter_mut().filter(|piece| piece.text == number) {
                (*piece, chain.disguises) = source.trace(piece.range.clone());
            }
        }
        self.keep(grown);
    }

    pub fn finish(self) -> impl Iterator<Item = Hit> {
        self.complete.into_values().map(|chain| chain.into_hit(self.patterns))
    }

    fn take(&mut self, text: &str, value: &Piece, may_open: bool) {
        let patterns = &self.patterns.all;
        let word = &text[value.range.clone()];
        let awaits = |splittable: usize, matched: usize| {
            begin_alike(word.as_bytes(), &patterns[splittable].pattern.symbols[matched..])
        };
        let mut grown = Vec::new();
        for chain in self.chains.iter().filter(|chain| awaits(chain.splittable, chain.matched)) {
            grown.extend(chain.extended(&patterns[chain.splittable], text, value));
        }
        for splittable in may_open.then(|| self.patterns.opened_by(word)).into_iter().flatten() {
            if !is_prose_prefix(word, &patterns[splittable].pattern) {
                grown.extend(PieceChain { splittable, ..PieceChain::default() }.extended(
                    &patterns[splittable],
                    text,
                    value,
                ));
            }
        }
        if !self.chains.is_empty() {
            let is_letter = word.chars().nth(1).is_none() && !is_pronoun_or_article(word);
            let is_rival = is_letter || word.bytes().any(|byte| byte.is_ascii_digit());
            self.chains.retain_mut(|chain| {
                chain.survives_skipping(&patterns[chain.splittable], text, value, is_rival)
            });
        }
        self.keep(grown);
    }

    /// Of chains with the same progress, the first that has just grown is kept.
    fn keep(&mut self, mut grown: Vec<PieceChain>) {
        if grown.is_empty() {
            return;
        }
        grown.sort_by_key(PieceChain::progress);
        grown.dedup_by_key(|chain| chain.progress());
        self.chains.retain(|old| grown.binary_search_by_key(&old.progress(), PieceChain::progress).is_err());
        for chain in grown.into_iter().rev() {
            let pattern = &self.patterns.all[chain.splittable].pattern;
            if chain.matched < pattern.symbols.len() {
                self.chains.push(chain);
            } else if chain.pieces.len() > 1 {
                self.complete.entry(pattern.canary).or_insert(chain);
            }
        }
    }
}

/// The "can" of prose does not begin "CANARY".
fn is_prose_prefix(word: &str, pattern: &Pattern) -> bool {
    (2..=LONG_PIECE).contains(&word.len())
        && word.bytes().skip(1).all(|byte| byte.is_ascii_lowercase())
        && pattern.symbols.get(word.len()).is_some_and(|next| !next.opens_group && next.c.is_alphabetic())
        && word.chars().zip(&pattern.symbols).any(|(c, symbol)| c != symbol.c)
}
