//! Finds the words that are part of a canary's random characters.

use std::collections::BTreeSet;
use std::ops::Range;

use super::copy::{DamagedCopy, Original};
use super::letters::{is_in_word, letters_before, letters_from, reads};
use super::secret::Secret;
use crate::canary::budget::Budget;
use crate::canary::cipher::Cipher;
use crate::canary::glyph::Glyph;
use crate::canary::pattern::{Pattern, Symbol};
use crate::canary::prefilter::{Prefilter, Scratch};
use crate::canary::profile::TextProfile;
use crate::canary::word_filter::{HEAD_BYTES, Head, WordFilter};

const SHORTEST_PART: usize = HEAD_BYTES;
/// A part this long need not end with a word, so a mask of letters or garbled bytes may touch it.
const LONG_PART: usize = 6;
const SHORTEST_PREFIX: usize = 2;
const LONGEST_PREFIX: usize = 16;
/// How far a value is followed to either side of a part.
const LONGEST_VALUE: usize = 128;

/// The random characters of a canary as they are, reversed or in ROT13.
pub struct Writing {
    pub original: Original,
    /// How many different ones could stand at each place.
    pub choices: u32,
    /// The letters and digits of the whole canary, written the same way and in lower case.
    token: String,
}

pub struct Part {
    pub writing: usize,
    /// Where it stands among the random characters.
    pub place: Range<usize>,
    /// Where it stands in the text.
    pub range: Range<usize>,
}

pub struct PartIndex {
    pub writings: Vec<Writing>,
    /// It holds each run of [`SHORTEST_PART`] characters, also after its prefix, and each character alone.
    filter: WordFilter,
    /// The writing and the offset of each such run.
    prefilter: Prefilter<(usize, usize)>,
    /// The letters that canaries have before their random characters, in lower case.
    prefixes: BTreeSet<String>,
}

impl Writing {
    fn all(secret: &Secret) -> [Self; 3] {
        let random = secret.pattern();
        let whole = Pattern { symbols: Symbol::all(&secret.token), ..random.clone() };
        let ways: [fn(&Pattern) -> Pattern; 3] =
            [Pattern::clone, Pattern::backwards, |pattern| pattern.enciphered(Cipher::ROT13)];
        ways.map(|write| Self {
            original: Original { pattern: write(&random), needed: secret.needed },
            choices: secret.choices(),
            token: write(&whole).symbols.iter().map(|symbol| symbol.c.to_ascii_lowercase()).collect(),
        })
    }

    /// Whether a part is one group of another token.
    fn is_in_other_value(&self, text: &str, part: &Range<usize>) -> bool {
        let is_inside = |byte: &&u8| byte.is_ascii_alphanumeric() || b"-_".contains(byte);
        let before = text.as_bytes()[..part.start].iter().rev().take(LONGEST_VALUE).take_while(is_inside);
        let after = text.as_bytes()[part.end..].iter().take(LONGEST_VALUE).take_while(is_inside);
        let value = text[part.start - before.count()..part.end + after.count()].to_ascii_lowercase();
        let is_mask = |group: &str| group.bytes().all(|byte| byte == b'x');
        let length = text[part.clone()].find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(part.len());
        let is_other = |group: &&str| group.len() == length && !self.token.contains(group) && !is_mask(group);
        // In a canary with characters to spare, one such group may be a slip of the pen.
        value.split(|c: char| !c.is_ascii_alphanumeric()).filter(is_other).count()
            > usize::from(self.original.has_spare())
    }
}

impl PartIndex {
    pub fn new(secrets: &[Secret]) -> Self {
        let writings: Vec<Writing> = secrets.iter().flat_map(Writing::all).collect();
        let mut filter = WordFilter::default();
        let mut runs = Vec::new();
        for (number, writing) in writings.iter().enumerate() {
            for (offset, run) in writing.original.pattern.symbols.array_windows::<SHORTEST_PART>().enumerate()
            {
                filter.insert(&run.map(|symbol| symbol.c as u8));
                filter.insert(&[run[0].c as u8]);
                runs.push((&run[..], (number, offset)));
            }
        }
        let mut prefixes = BTreeSet::new();
        for secret in secrets {
            let Some(prefix) = prefix(secret) else { continue };
            for run in secret.characters.as_bytes().windows(SHORTEST_PART) {
                filter.insert(&[prefix.as_bytes(), run].concat());
            }
            prefixes.insert(prefix);
        }
        Self { prefilter: Prefilter::new(&runs), filter, prefixes, writings }
    }

    /// The parts in a text from a byte on, in order, and the damaged copies that they are part of.
    pub fn find(
        &self,
        profile: &TextProfile,
        from: usize,
        budget: &Budget,
    ) -> (Vec<Part>, Vec<DamagedCopy<'_>>) {
        let (text, mut parts, mut copies) = (profile.text, Vec::<Part>::new(), Vec::new());
        let mut scratch = Scratch::default();
        let mut candidates = |at: usize| self.prefilter.candidates(&text[at..], &mut scratch, budget);
        for mut start in self.starts(profile, from) {
            // Parts may follow one another with nothing between them.
            loop {
                let known = parts.len();
                for (writing, offset) in candidates(start) {
                    let is_known = parts[..known].last().is_some_and(|last| {
                        last.writing == writing && last.range.contains(&start) && last.place.contains(&offset)
                    });
                    if !is_known {
                        let opens = |at| candidates(at).iter().any(|&(other, _)| other == writing);
                        parts.extend(self.part_at(text, start, (writing, offset), opens));
                        let original =
                            Some(&self.writings[writing].original).filter(|original| original.has_spare());
                        copies.extend(
                            original.and_then(|original| original.copy_at(text, start, offset, budget)),
                        );
                    }
                }
                budget.spend(LONGEST_VALUE * (parts.len() - known));
                match parts[known..].last() {
                    Some(last) if text[last.range.end..].starts_with(is_in_word) => start = last.range.end,
                    _ => break,
                }
            }
        }
        (parts, copies)
    }

    /// The words that could be a part: by their first bytes, or because they are spaced out or disguised.
    fn starts(&self, profile: &TextProfile, from: usize) -> Vec<usize> {
        let text = profile.text;
        let mut starts = Vec::new();
        if self.writings.is_empty() {
            return starts;
        }
        let opens_spaced_part = |first: usize| {
            let letter = |number: usize| profile.word(first + number).filter(|word| word.len() == 1);
            let run = [0, 1, 2, 3].map(|number| letter(number).map_or(0, |word| text.as_bytes()[word.start]));
            self.filter.passes(Head::of(&run, 0..SHORTEST_PART))
        };
        for number in self.filter.passing(&profile.heads, profile.word_from(from)) {
            let word = profile
                .word(number)
                .filter(|word| word.len() > 1 || profile.has.rare || opens_spaced_part(number));
            let Some(word) = word else { continue };
            starts.push(word.start);
            starts.extend(self.prefix_length(&text[word.clone()]).map(|length| word.start + length));
        }
        if profile.has.rare {
            let start_of_word = |at: usize| {
                let mut before = text[..at].char_indices().rev().take(SHORTEST_PART);
                let border = before.find(|&(_, c)| !is_in_word(c)).map(|(at, c)| at + c.len_utf8());
                border.or((at < SHORTEST_PART).then_some(0))
            };
            let lookalikes =
                profile.rare_chars().filter(|&(_, c)| !c.is_ascii() && Glyph::of(c).readings() != 0);
            starts.extend(lookalikes.filter_map(|(at, _)| start_of_word(at.start)).filter(|&at| at >= from));
            starts.sort();
            starts.dedup();
        }
        starts
    }

    /// Where parts would begin in a word that goes on after a prefix.
    fn prefix_length(&self, word: &str) -> Option<usize> {
        let lengths = SHORTEST_PREFIX..=word.len().saturating_sub(SHORTEST_PART).min(LONGEST_PREFIX);
        let is_prefix = |head: &str| self.prefixes.contains(&head.to_ascii_lowercase());
        lengths.rev().find(|&length| word.get(..length).is_some_and(is_prefix))
    }

    /// The longest part around `start` that ends with a word, or where another part `opens`.
    fn part_at(
        &self,
        text: &str,
        start: usize,
        (writing, offset): (usize, usize),
        mut opens: impl FnMut(usize) -> bool,
    ) -> Option<Part> {
        let pattern = &self.writings[writing].original.pattern;
        let (before, after) = pattern.symbols.split_at(offset);
        let is_right = |&(letter, symbol): &(_, &Symbol)| reads(pattern, letter, symbol);
        let onward = letters_from(text, start).zip(after).take_while(is_right);
        let ends: Vec<(usize, usize)> = (1..).zip(onward.map(|((at, c), _)| at + c.len_utf8())).collect();
        let is_inside_word = |end: usize| text[..end].chars().rev().nth(1).is_some_and(is_in_word);
        let &(length, end) = ends.get(SHORTEST_PART - 1..)?.iter().rev().find(|&&(length, end)| {
            !text[end..].starts_with(is_in_word) || (length >= LONG_PART && is_inside_word(end)) || opens(end)
        })?;
        // A group too short to be found alone may come first.
        let touches = !text[..start].ends_with(char::is_whitespace);
        let back =
            (1..SHORTEST_PART).zip(letters_before(text, start).zip(before.iter().rev()).take_while(is_right));
        let mut starts = back.map(|(more, ((at, _), _))| (more, at));
        let (more, start) =
            starts.find(|&(_, at)| touches && !text[..at].ends_with(is_in_word)).unwrap_or((0, start));
        let part = Part { writing, place: offset - more..offset + length, range: start..end };
        (!self.writings[writing].is_in_other_value(text, &part.range)).then_some(part)
    }
}

fn prefix(secret: &Secret) -> Option<String> {
    let letters = secret.token.replace(|c: char| !c.is_alphanumeric(), "");
    let prefix = letters.strip_suffix(&secret.characters)?;
    (prefix.len() >= SHORTEST_PREFIX).then(|| prefix.to_ascii_lowercase())
}
