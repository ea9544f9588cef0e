//! Writes styled letters plainly and drops invisible characters, so that what they spell can be decoded.
//!
//! A canary that is written in them needs no view: each character is read as it is met.

use std::iter::once;
use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use crate::canary::glyph::Glyph;
use crate::canary::mapped::MappedText;
use crate::canary::profile::TextProfile;

/// The most bytes between two characters of one styled stretch.
const WIDEST_GAP: usize = 8;

pub fn read(profile: &TextProfile) -> MappedText {
    let styled: Vec<(Range<usize>, Option<char>)> =
        profile.rare_chars().filter_map(|(source, c)| Some((source, plain(c)?))).collect();
    let mut out = profile.rewriter();
    let mut buffer = [0; 4];
    let stretches = styled.chunk_by(|(one, _), (next, _)| next.start - one.end <= WIDEST_GAP);
    for (source, plain) in stretches.filter(|stretch| stretch.len() >= profile.sizes.piece).flatten() {
        out.replace(source.clone(), plain.map_or("", |c| c.encode_utf8(&mut buffer)));
    }
    out.finish()
}

/// What a character is replaced by: one other, or nothing.
fn plain(c: char) -> Option<Option<char>> {
    // Tags and selectors are a message themselves.
    if c.is_ascii() || c >= '\u{e0000}' {
        return None;
    }
    if Glyph::of(c).is_invisible() {
        return Some(None);
    }
    // Styles begin with the raised letters. The scripts before them have none.
    let is_styled = matches!(c, 'ᴬ'..='\u{2bff}' | '\u{3000}' | '\u{ff00}'..);
    if !is_styled {
        return None;
    }
    let mut parts = once(c).nfkd();
    parts.next().filter(|first| first.is_ascii() && parts.next().is_none()).map(Some)
}
