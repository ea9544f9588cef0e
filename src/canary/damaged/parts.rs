//! Finds the words that are part of a canary's random characters.

use std::ops::Range;

use super::letters::{Letter, is_letter, letters_from, reads};
use super::secret::Secret;
use crate::canary::budget::Budget;
use crate::canary::cipher::Cipher;
use crate::canary::glyph::Glyph;
use crate::canary::pattern::{Pattern, Symbol};
use crate::canary::prefilter::{Prefilter, Scratch};
use crate::canary::profile::TextProfile;
use crate::canary::word_filter::{HEAD_BYTES, Head, WordFilter};

const SHORTEST_PART: usize = HEAD_BYTES;
/// How far a value is followed to either side of a part.
const LONGEST_VALUE: usize = 128;

/// The random characters of a canary as they are, reversed or in ROT13.
pub struct Writing {
    pub pattern: Pattern,
    /// How many of them a damaged copy must have right.
    pub needed: usize,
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
    /// It holds each run of [`SHORTEST_PART`] characters, and each character alone.
    filter: WordFilter,
    /// The writing and the offset of each such run.
    prefilter: Prefilter<(usize, usize)>,
}

impl Writing {
    fn all(secret: &Secret) -> [Self; 3] {
        let random = secret.pattern();
        let whole = Pattern { symbols: Symbol::all(&secret.token), ..random.clone() };
        let ways: [fn(&Pattern) -> Pattern; 3] =
            [Pattern::clone, Pattern::backwards, |pattern| pattern.enciphered(Cipher::ROT13)];
        ways.map(|write| Self {
            pattern: write(&random),
            needed: secret.needed,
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
        let length = text[part.clone()].find(['-', '_']).unwrap_or(part.len());
        let is_other = |group: &&str| group.len() == length && !self.token.contains(group) && !is_mask(group);
        // In a canary with characters to spare, one such group may be a slip of the pen.
        value.split(['-', '_']).filter(is_other).count()
            > usize::from(self.pattern.symbols.len() > self.needed)
    }
}

impl PartIndex {
    pub fn new(secrets: &[Secret]) -> Self {
        let writings: Vec<Writing> = secrets.iter().flat_map(Writing::all).collect();
        let mut filter = WordFilter::default();
        let mut runs = Vec::new();
        for (number, writing) in writings.iter().enumerate() {
            for (offset, run) in writing.pattern.symbols.array_windows::<SHORTEST_PART>().enumerate() {
                filter.insert(&run.map(|symbol| symbol.c as u8));
                filter.insert(&[run[0].c as u8]);
                runs.push((&run[..], (number, offset)));
            }
        }
        Self { prefilter: Prefilter::new(&runs), filter, writings }
    }

    /// The parts in a text from a byte on, in order.
    pub fn find(&self, profile: &TextProfile, from: usize, budget: &Budget) -> Vec<Part> {
        let (text, mut parts) = (profile.text, Vec::<Part>::new());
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
                    }
                }
                budget.spend(LONGEST_VALUE * (parts.len() - known));
                match parts[known..].last() {
                    Some(last) if text[last.range.end..].starts_with(is_letter) => start = last.range.end,
                    _ => break,
                }
            }
        }
        parts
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
                .filter(|word| word.len() > 1 || profile.has_rare || opens_spaced_part(number));
            starts.extend(word.map(|word| word.start));
        }
        if profile.has_rare {
            let start_of_word = |at: usize| {
                let mut before = text[..at].char_indices().rev().take(SHORTEST_PART);
                let border = before.find(|&(_, c)| !is_letter(c)).map(|(at, c)| at + c.len_utf8());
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

    /// The longest part from `start` that ends with a word, or where another part `opens`.
    fn part_at(
        &self,
        text: &str,
        start: usize,
        (writing, offset): (usize, usize),
        mut opens: impl FnMut(usize) -> bool,
    ) -> Option<Part> {
        let pattern = &self.writings[writing].pattern;
        let pairs = letters_from(text, start).zip(&pattern.symbols[offset..]);
        let right = pairs.take_while(|&(letter, symbol)| reads(pattern, letter, symbol));
        let ends: Vec<usize> = right.map(|((at, c), _): (Letter, _)| at + c.len_utf8()).collect();
        let mut longest_first = ends.into_iter().enumerate().skip(SHORTEST_PART - 1).rev();
        let (last, end) =
            longest_first.find(|&(_, end)| !text[end..].starts_with(is_letter) || opens(end))?;
        let part = Part { writing, place: offset..offset + last + 1, range: start..end };
        (!self.writings[writing].is_in_other_value(text, &part.range)).then_some(part)
    }
}
