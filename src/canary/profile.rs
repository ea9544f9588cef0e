//! One look at a text that tells every view whether and where it has work to do.

use std::ops::Range;

use super::encoded::{EncodedStretches, LONG_WORD};
use super::glyph::LATIN;
use super::mapped::{Reach, Rewriter};
use super::pattern::Pattern;
use super::strength::STRONG_CHARACTERS;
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

/// The flags of a byte, each in a byte of its own so that those of eight bytes can be added up.
type Flags = u64;

const WORD: Flags = 1;
const CAPITAL: Flags = 1 << 8;
/// A digit, or a sign that prose has little use for.
const ODD: Flags = 1 << 16;
const FOREIGN: Flags = 1 << 24;
const ESCAPE: Flags = 1 << 32;
const NEWLINE: Flags = 1 << 40;
const HYPHEN: Flags = 1 << 48;
const TAB: Flags = 1 << 56;

static BYTE_FLAGS: [Flags; 256] = {
    let mut table = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = match byte as u8 {
            b'a'..=b'z' => WORD,
            LATIN => WORD | FOREIGN,
            b'A'..=b'Z' => WORD | CAPITAL,
            b'0'..=b'9' => WORD | ODD,
            b'%' | b'&' | b'=' | b'+' | b'\\' | b'<' => ODD | ESCAPE,
            b'!' | b'#' | b'$' | b';' | b'>' | b'?' | b'@' | b'^' | b'~' | b'`' => ODD,
            b'\n' => NEWLINE,
            b'-' => HYPHEN,
            b'\t' => TAB,
            0x1b => ESCAPE,
            0xc2 | 0xc4.. => FOREIGN,
            _ => 0,
        };
        byte += 1;
    }
    table
};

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
    /// The flags of all bytes together.
    flags: Flags,
    /// Whether there is a character that German or English prose would not have.
    pub has_rare: bool,
    /// Whether a 2 stands alone, as it does among numbered parts.
    pub has_counter: bool,
}

impl<'a> TextProfile<'a> {
    pub fn new(text: &'a str, sizes: CanarySizes) -> Self {
        let bytes = text.as_bytes();
        let (edges, oddities, flags) = classify_bytes(bytes);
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
            flags,
            has_rare: flags & FOREIGN != 0 && has_rare(bytes),
            has_counter: oddities.iter().any(|&at| is_lone_two(bytes, at as usize)),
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

    pub fn has_lines(&self) -> bool {
        self.flags & NEWLINE != 0
    }

    pub fn has_hyphens(&self) -> bool {
        self.flags & HYPHEN != 0
    }

    pub fn has_tabs(&self) -> bool {
        self.flags & TAB != 0
    }

    /// Whether there is a sign that starts an escape or a tag.
    pub fn has_escapes(&self) -> bool {
        self.flags & ESCAPE != 0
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

/// The edges of the words, the offsets of the oddities, and the flags of all bytes together.
fn classify_bytes(bytes: &[u8]) -> (Vec<u32>, Vec<u32>, Flags) {
    let (mut edges, mut oddities) =
        (Vec::with_capacity(bytes.len() / 2), Vec::with_capacity(bytes.len() / 8));
    // Each mask has one bit for each byte of a chunk. These three are those of the chunk before.
    let (mut flags, mut last_word, mut last_capital, mut last_latin) = (0u64, 0, 0, 0);
    for (start, chunk) in (0..).step_by(64).zip(bytes.chunks(64)) {
        let mut padded = [0; 64];
        let whole = chunk.first_chunk::<64>().unwrap_or_else(|| {
            padded[..chunk.len()].copy_from_slice(chunk);
            &padded
        });
        let eights: [[u8; 8]; 8] = std::array::from_fn(|at| flags_of(&whole.as_chunks().0[at]));
        let mask = |flag: Flags| u64::from_le_bytes(eights.map(|eight| eight[flag.ilog2() as usize / 8]));
        let all = eights.iter().fold(flags, |all, &eight| all | u64::from_le_bytes(eight));
        let after = |mask: u64, last: u64| mask << 1 | last >> 63;
        let (letter, capital) = (mask(WORD), mask(CAPITAL));
        let latin = letter & mask(FOREIGN);
        let word = letter | after(latin, last_latin);
        let after_word = after(word, last_word);
        push_places(word ^ after_word, start, &mut edges);
        // A capital is odd inside a word, and at its end.
        let odd = mask(ODD) | (capital & after_word) | (after(capital, last_capital) & !word);
        push_places(odd & (u64::MAX >> (64 - chunk.len())), start, &mut oddities);
        (flags, last_word, last_capital, last_latin) = (all, word, capital, latin);
    }
    if last_word >> 63 == 1 {
        edges.push(bytes.len() as u32);
    }
    (edges, oddities, u64::from_le_bytes(flags.to_le_bytes().map(|bits| u8::from(bits != 0))))
}

/// For each flag, which of eight bytes have it.
#[inline]
fn flags_of(bytes: &[u8; 8]) -> [u8; 8] {
    bytes.iter().rev().fold(0, |flags, &byte| 2 * flags + BYTE_FLAGS[usize::from(byte)]).to_le_bytes()
}

fn push_places(mut mask: u64, start: u32, places: &mut Vec<u32>) {
    places.extend((0..mask.count_ones()).map(|_| {
        let place = start + mask.trailing_zeros();
        mask &= mask - 1;
        place
    }));
}

fn bytes_of(&[start, end]: &[u32; 2]) -> Range<usize> {
    start as usize..end as usize
}

fn is_lone_two(bytes: &[u8], at: usize) -> bool {
    let is_digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    bytes[at] == b'2' && !is_digit(at.wrapping_sub(1)) && !is_digit(at + 1)
}

fn has_rare(bytes: &[u8]) -> bool {
    let has_other_block =
        bytes.iter().fold(false, |any, &byte| any | (byte >= 0xc2 && byte != LATIN && byte != 0xe2));
    has_other_block
        || memchr::memchr_iter(0xe2, bytes).any(|at| {
            // The euro sign, and dashes, quotes, bullets and the ellipsis.
            !matches!(bytes[at + 1..], [0x82, 0xac, ..] | [0x80, 0x90..=0xa6, ..])
        })
}
