//! One look at a text that tells every view whether and where it has work to do.

use std::ops::Range;

use super::encoded::{EncodedStretches, LONG_WORD};
use super::glyph::LATIN;
use super::mapped::{Reach, Rewriter};
use super::pattern::Pattern;
use super::strength::STRONG_CHARACTERS;
use super::survey::{Has, Survey};
use super::vocabulary::{Meaning, SpelledWord, spelled_words};
use super::word_filter::Head;

/// How much text it takes to hold a canary.
#[derive(Clone, Copy)]
pub struct CanarySizes {
    /// The fewest characters worth decoding.
    pub least: usize,
    /// The same for one piece of a canary.
    pub piece: usize,
    /// How far a canary may be spread, to either side of one of its characters.
    reach: Reach,
}

impl CanarySizes {
    pub fn of(patterns: &[Pattern]) -> Self {
        let lengths =
            || patterns.iter().filter(|pattern| !pattern.rearranged).map(|pattern| pattern.symbols.len());
        // Noise decodes to shorter runs of text all the time.
        let least = lengths().min().unwrap_or(0).clamp(4, STRONG_CHARACTERS);
        // A longer word is cut, or one chance escape in an image would have all of it decoded again.
        let reach = Reach { bytes: 64 + 12 * lengths().max().unwrap_or(0), word: 1024 };
        Self { least, piece: least.min(6), reach }
    }

    pub fn has_short_canary(self) -> bool {
        self.least < STRONG_CHARACTERS
    }

    /// Among random characters, a canary is looked for whole and not spread out.
    pub fn in_noise(self) -> Self {
        Self { reach: Reach { bytes: self.reach.bytes / 12, word: 0 }, ..self.without_pieces() }
    }

    /// For the disguises in which only a whole canary is looked for.
    pub fn without_pieces(self) -> Self {
        Self { piece: self.least, ..self }
    }
}

pub struct TextProfile<'a> {
    pub text: &'a str,
    pub sizes: CanarySizes,
    pub encoded: EncodedStretches,
    /// The words that spell a character.
    pub spelled: Vec<SpelledWord>,
    /// One for each word.
    pub heads: Vec<Head>,
    /// The start and end of each word, in turn.
    edges: Vec<u32>,
    pub has: Has,
    /// Whether a 1 and a 2 stand alone, as they do among numbered parts.
    pub has_counter: bool,
}

impl<'a> TextProfile<'a> {
    pub fn new(text: &'a str, sizes: CanarySizes) -> Self {
        let bytes = text.as_bytes();
        let Survey { edges, oddities, has } = Survey::of(bytes);
        let words = || edges.as_chunks().0.iter().map(bytes_of);
        let mut encoded = EncodedStretches::find(bytes, &oddities, sizes.least);
        let is_long = |[start, end]: &[u32; 2]| end - start >= LONG_WORD as u32;
        if !oddities.is_empty() && edges.as_chunks().0.iter().fold(false, |any, word| any | is_long(word)) {
            encoded.add_long_words(bytes, words());
        }
        let heads: Vec<Head> = words().map(|word| Head::of(bytes, word)).collect();
        Self {
            text,
            sizes,
            encoded,
            spelled: spelled_words(text, &heads, |number| bytes_of(&edges.as_chunks().0[number])),
            heads,
            edges,
            has,
            has_counter: b"21"
                .iter()
                .all(|&digit| oddities.iter().any(|&at| is_lone(digit, bytes, at as usize))),
        }
    }

    /// The runs of Latin letters and digits.
    pub fn words(&self) -> impl Iterator<Item = Range<usize>> {
        self.edges.as_chunks().0.iter().map(bytes_of)
    }

    pub fn word(&self, number: usize) -> Option<Range<usize>> {
        self.edges.as_chunks().0.get(number).map(bytes_of)
    }

    /// The number of the first word that starts at this byte or later.
    pub fn word_from(&self, at: usize) -> usize {
        if at == 0 { 0 } else { self.edges.as_chunks().0.partition_point(|word| bytes_of(word).start < at) }
    }

    pub fn words_in(&self, stretch: &Range<usize>) -> impl Iterator<Item = Range<usize>> + use<'_> {
        let (words, end) = (&self.edges.as_chunks().0[self.word_from(stretch.start)..], stretch.end);
        words.iter().map(bytes_of).take_while(move |word| word.end <= end)
    }

    /// Whether a word is written as in prose, and spells no letter or number.
    pub fn is_ordinary(&self, word: &Range<usize>) -> bool {
        let [first, rest @ ..] = &self.text.as_bytes()[word.clone()] else { return false };
        let spells = || {
            let found = self.spelled.binary_search_by_key(&word.start, |spelled| spelled.range.start);
            found.is_ok_and(|at| !matches!(self.spelled[at].meaning, Meaning::Link | Meaning::Filler))
        };
        !first.is_ascii_digit()
            && rest.len() > usize::from(*first == LATIN)
            && rest.iter().all(|byte| byte.is_ascii_lowercase() || !byte.is_ascii())
            && !spells()
    }

    /// Each line with its offset, and without its line end.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &'a str)> {
        self.text.split('\n').scan(0, |next, line| {
            let start = std::mem::replace(next, *next + line.len() + 1);
            Some((start, line.trim_end_matches('\r')))
        })
    }

    /// The characters of a stretch, each with its bytes.
    pub fn chars(&self, within: Range<usize>) -> impl DoubleEndedIterator<Item = (Range<usize>, char)> {
        let start = within.start;
        self.text[within].char_indices().map(move |(at, c)| (start + at..start + at + c.len_utf8(), c))
    }

    /// The characters beyond ASCII, and of each stretch between them the first and the last.
    pub fn rare_chars(&self) -> impl Iterator<Item = (Range<usize>, char)> {
        let (text, mut at) = (self.text, 0);
        std::iter::from_fn(move || {
            let c = text[at..].chars().next()?;
            let source = at..at + c.len_utf8();
            let plain = text.as_bytes()[at..].iter().take_while(|byte| byte.is_ascii()).count();
            at = source.end.max((at + plain).saturating_sub(1));
            Some((source, c))
        })
    }

    pub fn rewriter(&self) -> Rewriter<'a> {
        Rewriter::new(self.text, self.sizes.reach)
    }
}

fn bytes_of(&[start, end]: &[u32; 2]) -> Range<usize> {
    start as usize..end as usize
}

fn is_lone(digit: u8, bytes: &[u8], at: usize) -> bool {
    let is_digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    let zeros = || bytes[..at].iter().rev().take(2).take_while(|&&byte| byte == b'0').count();
    bytes[at] == digit && !is_digit(at + 1) && !is_digit((at - zeros()).wrapping_sub(1))
}
