//! Morse code.

use std::ops::Range;
use std::sync::LazyLock;

use crate::canary::glyph::{BARRIER, Glyph};
use crate::canary::mapped::MappedText;
use crate::canary::profile::TextProfile;

/// The codes as a binary tree: from place n a dot leads to 2n, and a dash to 2n + 1.
const TREE: &str = "  ETIANMSURWDKGOHVFÜLÄPJBXCYZQÖ 54 3É  2       16       7   8 90";
static LETTERS: LazyLock<Vec<char>> = LazyLock::new(|| TREE.chars().collect());
const SHARP_S: usize = 0b1000_1100;
const LONGEST_CODE: usize = 8;

pub fn read(profile: &TextProfile) -> MappedText {
    let bytes = profile.text.as_bytes();
    let mut out = MappedText::default();
    let mut start = 0;
    // Only stretches without letters are read, and they need room for a canary.
    while let Some(window) = bytes.get(start..start + 2 * profile.sizes.least - 1) {
        if let Some(letter) = window.iter().rposition(u8::is_ascii_alphabetic) {
            start += letter + 1;
            continue;
        }
        let end = start + bytes[start..].iter().take_while(|byte| !byte.is_ascii_alphabetic()).count();
        read_stretch(profile, start..end, &mut out);
        start = end;
    }
    out
}

fn read_stretch(profile: &TextProfile, stretch: Range<usize>, out: &mut MappedText) {
    let signals = profile.text[stretch.clone()].chars().filter(|&c| signal(c).is_some());
    if signals.take(profile.sizes.least).count() < profile.sizes.least {
        return;
    }
    let mut run: Vec<(Range<usize>, char)> = Vec::new();
    let (mut place, mut start, mut last_place) = (1usize, 0, 1);
    let end = stretch.end;
    for (source, c) in profile.chars(stretch).chain([(end..end, ' ')]) {
        if let Some(signal) = signal(c) {
            if place == 1 {
                start = source.start;
            }
            place = (2 * place + signal).min(1 << (LONGEST_CODE + 1));
            continue;
        }
        if place > 1 {
            run.push((start..source.start, letter(place)));
            (last_place, place) = (place, 1);
        }
        // Encoders pass on what they have no code for.
        if !run.is_empty() && c != BARRIER && Glyph::of(c).is_alphanumeric() {
            run.push((source, c));
        }
    }
    // In dates, amounts and other scripts, what was passed on outnumbers the codes.
    let is_code = |(source, _): &&(Range<usize>, char)| {
        profile.text[source.clone()].starts_with(|c| signal(c).is_some())
    };
    if run.len() < profile.sizes.least || 4 * run.iter().filter(is_code).count() < 3 * run.len() {
        return;
    }
    keep(&run, out);
    // The last dot may end the sentence instead.
    let ends_sentence = |code: &Range<usize>| {
        matches!(profile.text.as_bytes()[code.end - 1..], [b'.', b' ', b'A'..=b'Z', ..])
    };
    if let Some((source, c)) = run.last_mut().filter(|(source, _)| ends_sentence(source)) {
        (source.end, *c) = (source.end - 1, letter(last_place / 2));
        keep(&run, out);
    }
}

fn signal(c: char) -> Option<usize> {
    match c {
        '.' | '·' | '•' | '∙' | '⋅' | '●' => Some(0),
        '-' | '_' | '−' | '‐'..='―' | '▬' => Some(1),
        _ => None,
    }
}

fn letter(place: usize) -> char {
    if place == SHARP_S { 'ß' } else { LETTERS.get(place).copied().unwrap_or(' ') }
}

fn keep(run: &[(Range<usize>, char)], out: &mut MappedText) {
    for (source, c) in run {
        out.push_char(*c, source.clone());
        out.space();
    }
    out.cut();
}
