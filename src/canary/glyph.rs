//! Says which letters and digits a character can be read as.
//!
//! No single normal form will do: Cyrillic Н looks like H and sounds like N, and 1 stands for
//! both i and l. So each character gets a set of readings.

use std::iter::once;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::lookalikes::resembled_by;

/// Stands between stretches of a view that were not neighbours. No match crosses it.
pub const BARRIER: char = '\u{1e}';
/// The first byte of À to ÿ, which makes the next byte part of a word too.
pub const LATIN: u8 = 0xc3;

/// The low 36 bits are the readings: 0 to 9, then a to z.
#[derive(Clone, Copy)]
pub struct Glyph(u64);

const SEPARATOR: u64 = 1 << 36;
const INVISIBLE: u64 = 1 << 37;
const LIGATURE: u64 = 1 << 38;
const ALPHANUMERIC: u64 = 1 << 39;
const CACHED: u64 = 1 << 40;

/// Filled as characters are met. It covers the two planes that hold lookalikes.
static CACHE: [AtomicU64; 0x2_0000] = [const { AtomicU64::new(0) }; 0x2_0000];

/// What hides a character must not be read as one.
const MASKS: &str = "•●◦∙·■□▪█✱✕";

/// Letters that are used as dashes and bars.
const STROKES: &str = "ー丨一ǀ\u{640}";

impl Glyph {
    #[inline]
    pub fn of(c: char) -> Self {
        let Some(slot) = CACHE.get(c as usize) else {
            return Self(spacing_flags(c));
        };
        let mut bits = slot.load(Relaxed);
        if bits == 0 {
            bits = CACHED | describe(c) | if c.is_alphanumeric() { ALPHANUMERIC } else { 0 };
            slot.store(bits, Relaxed);
        }
        Self(bits)
    }

    pub fn reads_as(self, symbol: char) -> bool {
        self.0 & bit(symbol) != 0
    }

    /// Its readings as a set, with one bit for each digit of base 36.
    pub fn readings(self) -> u64 {
        self.0 & (SEPARATOR - 1)
    }

    /// Whether it could stand for a character of a canary.
    pub fn is_legible(self) -> bool {
        self.readings() != 0 || !self.is_separator() || self.is_ligature()
    }

    /// Whether it may stand between the characters of a canary.
    pub fn is_separator(self) -> bool {
        self.0 & SEPARATOR != 0
    }

    /// Whether it is a sign beyond ASCII that can be read as a letter, as ⊕, a tag or a Braille cell can.
    /// The lines of a table are not counted.
    pub fn is_lookalike_sign(self, c: char) -> bool {
        !c.is_ascii() && self.is_separator() && self.is_legible() && !matches!(c, '─'..='╿')
    }

    /// As [`char::is_alphanumeric`], which is slow beyond ASCII.
    pub fn is_alphanumeric(self) -> bool {
        self.0 & ALPHANUMERIC != 0 || !self.is_separator()
    }

    /// Whether it takes no room of its own.
    pub fn is_invisible(self) -> bool {
        self.0 & INVISIBLE != 0
    }

    /// Whether it stands for several characters, which [`unligated`] gives.
    pub fn is_ligature(self) -> bool {
        self.0 & LIGATURE != 0
    }
}

/// The letters and digits of `c` in ASCII: "fi" for ﬁ, "12" for ⑫.
pub fn unligated(c: char) -> impl Iterator<Item = char> {
    let ascii = any_ascii::any_ascii_char(c);
    // Emoji come as their ":names:".
    let spelling = if ascii.starts_with(':') { "" } else { ascii };
    spelling.chars().filter(char::is_ascii_alphanumeric)
}

#[cold]
fn describe(c: char) -> u64 {
    if c.is_ascii() {
        return spacing_flags(c) | bit(c) | bits(stands_for(c));
    }
    if MASKS.contains(c) || c.is_whitespace() {
        return spacing_flags(c);
    }
    let ligature = if unligated(c).count() > 1 { LIGATURE } else { 0 };
    let cases = once(c).chain(c.to_lowercase()).chain(c.to_uppercase());
    let readings = cases
        .flat_map(lookalikes)
        .chain(only_one(unligated(c)))
        .fold(0, |all, seen| all | bit(seen) | bits(stands_for(seen)));
    let is_sign = skeleton(c).chars().all(|c| c.is_ascii_punctuation());
    spacing_flags(c) | ligature | readings | if is_sign { SEPARATOR } else { 0 }
}

fn spacing_flags(c: char) -> u64 {
    let invisible = matches!(c,
        '\0' | '\u{ad}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{180e}' | '\u{200b}'..='\u{200f}'
        | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{feff}' | '\u{ffa0}'
        | '\u{e0000}'..='\u{e0fff}');
    if invisible || is_combining_mark(c) {
        SEPARATOR | INVISIBLE
    } else if c == BARRIER || is_enclosed_letter(c) || (c.is_alphanumeric() && !STROKES.contains(c)) {
        0
    } else {
        SEPARATOR
    }
}

/// Unicode files these as symbols.
fn is_enclosed_letter(c: char) -> bool {
    matches!(c, '⒜'..='⒵' | '🄐'..='🄩' | '🇦'..='🇿')
}

/// What each source of lookalikes makes of `c`, before and after it is decomposed.
fn lookalikes(c: char) -> Vec<char> {
    let base = once(c).nfkd().find(|c| c.is_alphanumeric());
    let mut seen = Vec::new();
    for c in once(c).chain(base) {
        let skeleton = skeleton(c);
        seen.extend(resembled_by(c));
        let shape = || skeleton.chars().filter(|&c| !is_combining_mark(c));
        seen.extend(only_one(shape()));
        seen.extend(only_one(shape().filter(char::is_ascii_alphanumeric)));
        // The skeleton of m is "rn".
        if shape().eq(['r', 'n']) {
            seen.push('m');
        }
    }
    seen.extend(only_one(once(c).nfkd().filter(|c| c.is_alphanumeric())));
    seen
}

fn skeleton(c: char) -> String {
    unicode_security::skeleton(c.encode_utf8(&mut [0; 4])).collect()
}

fn only_one(mut chars: impl Iterator<Item = char>) -> Option<char> {
    let first = chars.next()?;
    if chars.next().is_none() { Some(first) } else { None }
}

/// Leetspeak, and the ASCII characters that are mistaken for one another. No digit stands for
/// another, so two different numbers never read alike.
fn stands_for(c: char) -> &'static str {
    match c {
        '0' => "o",
        'o' | 'O' => "0",
        '1' | 'i' | 'I' | 'l' | 'L' | '|' | '!' => "1il",
        '2' => "z",
        '3' => "e",
        '4' | '@' => "a",
        '5' | '$' => "s",
        '6' => "bg",
        '7' | '+' => "t",
        '8' => "b",
        '9' => "g",
        '(' | '[' | '<' | '{' => "c",
        _ => "",
    }
}

fn bit(symbol: char) -> u64 {
    symbol.to_digit(36).map_or(0, |place| 1 << place)
}

fn bits(symbols: &str) -> u64 {
    symbols.chars().fold(0, |all, symbol| all | bit(symbol))
}
