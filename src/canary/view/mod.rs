//! The views of a text. Each undoes one disguise, and is empty where there is none to undo.

mod acrostic;
mod alphabet;
mod bits;
mod blocks;
mod braille;
mod bytes;
mod charset;
mod codes;
mod digits;
mod ecoji;
mod escapes;
mod hex_dump;
mod inflate;
mod inversions;
mod invisible;
mod labels;
mod markup;
mod morse;
mod numbers;
mod styled;

use super::cipher::Cipher;
use super::mapped::MappedText;
use super::profile::TextProfile;
use super::strength::Strength;
use ViewKind::{Decoding, Inversion, RareDecoding, Rewrite, Selection, Unescaping};

/// How a view combines with others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ViewKind {
    /// Gives a new text, in which anything may be hidden again.
    Decoding,
    /// A decoding that is too rare and too slow to try after an inversion as well.
    RareDecoding,
    /// Replaces stretches and keeps the text around them.
    Rewrite,
    /// A rewrite that may have to be repeated.
    Unescaping,
    /// Undoes itself, as reversing does. It is tried once between decodings, and only those follow it.
    Inversion,
    /// Picks out characters. Only canaries of this strength count, and no view follows.
    Selection(Strength),
}

impl ViewKind {
    pub fn is_common(self) -> bool {
        matches!(self, Decoding | Unescaping)
    }

    pub fn is_rewrite(self) -> bool {
        matches!(self, Rewrite | Unescaping)
    }
}

pub struct View {
    /// The disguise, as a finding names it.
    pub name: &'static str,
    pub kind: ViewKind,
    /// It reads only texts that have one of these, which spares most texts most views.
    pub needs: Features,
    pub read: fn(&TextProfile) -> MappedText,
}

const STEPS_PER_STRETCH: usize = 8;

impl View {
    pub fn reads_stretches(&self) -> bool {
        self.needs & (NUMERIC | JUMBLED) != 0
    }

    /// What it costs to read a text.
    pub fn steps(&self, profile: &TextProfile) -> usize {
        profile.text.len() / 8
            + if self.reads_stretches() {
                profile.encoded.bytes() + STEPS_PER_STRETCH * profile.encoded.count()
            } else {
                0
            }
    }
}

const fn view(
    name: &'static str,
    kind: ViewKind,
    needs: Features,
    read: fn(&TextProfile) -> MappedText,
) -> View {
    View { name, kind, needs, read }
}

/// What a text has, as a set.
pub type Features = u16;

const SIGNALS: Features = 1;
const NUMERIC: Features = 1 << 1;
const JUMBLED: Features = 1 << 2;
pub const RARE: Features = 1 << 3;
const ESCAPES: Features = 1 << 4;
const LINES: Features = 1 << 5;
const HYPHENS: Features = 1 << 6;
const TABS: Features = 1 << 7;
const COUNTER: Features = 1 << 8;
const SPELLED: Features = 1 << 9;
const WORDS: Features = 1 << 10;

/// Rewrites are combined in this order: the outermost disguise first.
pub static ALL: &[View] = &[
    view("base64", Decoding, JUMBLED, |profile| bits::read(profile, &bits::BASE64)),
    view("hex", Decoding, NUMERIC, |profile| bits::read(profile, &bits::HEX)),
    view("base32", Decoding, JUMBLED, |profile| bits::read(profile, &bits::BASE32)),
    view("base32hex", RareDecoding, JUMBLED, |profile| bits::read(profile, &bits::BASE32_HEX)),
    view("Crockford's base32", RareDecoding, JUMBLED, |profile| bits::read(profile, &bits::CROCKFORD)),
    view("binary", Decoding, NUMERIC, |profile| bits::read(profile, &bits::BINARY)),
    view("uuencode", RareDecoding, JUMBLED, |profile| bits::read(profile, &bits::UUENCODE)),
    view("tag characters", Rewrite, RARE, invisible::read_tags),
    view("styled or invisible characters", Rewrite, RARE, styled::read),
    view("escapes", Unescaping, ESCAPES, escapes::read),
    // Tags are often escaped, as in JSON.
    view("tag characters", Rewrite, RARE, invisible::read_tags),
    view("decimal codes", Decoding, NUMERIC, codes::read::<10>),
    view("hex codes", Decoding, NUMERIC, codes::read::<16>),
    view("octal codes", RareDecoding, NUMERIC, codes::read::<8>),
    view("binary codes", Decoding, NUMERIC, codes::read::<2>),
    view("places in the alphabet", Selection(Strength::Weak), NUMERIC, codes::read_places),
    view("Ascii85", RareDecoding, JUMBLED, |profile| blocks::read(profile, &blocks::ASCII85)),
    view("base85", RareDecoding, JUMBLED, |profile| blocks::read(profile, &blocks::BASE85)),
    view("Z85", RareDecoding, JUMBLED, |profile| blocks::read(profile, &blocks::Z85)),
    view("base91", RareDecoding, JUMBLED, |profile| blocks::read(profile, &blocks::BASE91)),
    view("base45", RareDecoding, JUMBLED, |profile| blocks::read(profile, &blocks::BASE45)),
    view("base58", RareDecoding, JUMBLED, |profile| blocks::read(profile, &blocks::BASE58)),
    view("base62", RareDecoding, JUMBLED, |profile| blocks::read(profile, &blocks::BASE62)),
    view("base62", RareDecoding, JUMBLED, |profile| blocks::read(profile, &blocks::BASE62_SMALL_FIRST)),
    view("base36", RareDecoding, JUMBLED, |profile| blocks::read(profile, &blocks::BASE36)),
    view("one decimal number", RareDecoding, NUMERIC, |profile| blocks::read(profile, &blocks::BASE10)),
    view("base2048", Decoding, RARE, bits::read_base2048),
    view("Ecoji", Decoding, RARE, ecoji::read),
    view("base100", Decoding, RARE, ecoji::read_base100),
    view("spaces and tabs as bits", RareDecoding, TABS, invisible::read_blanks),
    view("invisible bits", Decoding, RARE, invisible::read_bits),
    view("variation selectors", Decoding, RARE, invisible::read_selectors),
    view("Morse code", RareDecoding, SIGNALS, morse::read),
    view("Braille", Rewrite, RARE, braille::read),
    view("a wrong character set", Unescaping, RARE, charset::read_mojibake),
    view("Punycode", Rewrite, HYPHENS, charset::read_punycode),
    view("upside down", Rewrite, RARE, inversions::read_upside_down),
    view("markup", Rewrite, ESCAPES, markup::read),
    // What markup leaves in the place of a tag.
    view("split by tags", Rewrite, RARE, styled::read),
    view("laid out as a dump", Rewrite, NUMERIC, hex_dump::read),
    view("labelled lines", Rewrite, LINES, labels::read_lines),
    view("numbered parts", Rewrite, COUNTER, labels::read_counters),
    view("number words", Rewrite, SPELLED, numbers::read),
    view("a spelling alphabet", Rewrite, SPELLED, alphabet::read),
    view("reversed", Inversion, NUMERIC | JUMBLED, inversions::read_reversed),
    view("ROT13", Inversion, JUMBLED, |profile| inversions::read_cipher(profile, |c| Cipher::ROT13.apply(c))),
    view("Atbash", Inversion, JUMBLED, |profile| {
        inversions::read_cipher(profile, |c| Cipher::Atbash { digits: false }.apply(c))
    }),
    view("ROT47", Inversion, JUMBLED, |profile| inversions::read_cipher(profile, |c| Cipher::Rot47.apply(c))),
    view("a filler between the characters", Inversion, NUMERIC | JUMBLED, inversions::read_interleaved),
    view("first letters of lines", Selection(Strength::Weak), LINES, acrostic::read_lines),
    view("first letters of sentences", Selection(Strength::Weak), WORDS, acrostic::read_sentences),
    view("first letters of words", Selection(Strength::Strong), WORDS, acrostic::read_words),
];

/// The views that have work to do in a text, with their numbers.
pub fn for_text(profile: &TextProfile) -> impl Iterator<Item = (usize, &'static View)> + use<> {
    let least = profile.sizes.least;
    let features = [
        (const { needing(SIGNALS) }, profile.has.signals || profile.has.rare),
        (const { needing(NUMERIC) }, !profile.encoded.numeric.is_empty()),
        (const { needing(JUMBLED) }, !profile.encoded.jumbled.is_empty()),
        (const { needing(RARE) }, profile.has.rare),
        (const { needing(ESCAPES) }, profile.has.escapes),
        (const { needing(LINES) }, profile.has.lines),
        (const { needing(HYPHENS) }, profile.has.hyphens),
        (const { needing(TABS) }, profile.has.tabs),
        (const { needing(COUNTER) }, profile.has_counter),
        (const { needing(SPELLED) }, !profile.spelled.is_empty()),
        (const { needing(WORDS) }, profile.heads.len() >= least),
    ];
    let mut views = features.iter().fold(0, |all, &(views, is_there)| all | (views * u64::from(is_there)));
    std::iter::from_fn(move || {
        let number = views.trailing_zeros() as usize;
        views &= views.wrapping_sub(1);
        Some((number, ALL.get(number)?))
    })
}

/// The views that need a feature, as a set of their numbers.
const fn needing(feature: Features) -> u64 {
    let (mut views, mut number) = (0, 0);
    while number < ALL.len() {
        views |= ((ALL[number].needs & feature != 0) as u64) << number;
        number += 1;
    }
    views
}
