//! The first letters of lines, sentences or words.

use std::ops::Range;

use crate::canary::glyph::{BARRIER, Glyph};
use crate::canary::mapped::MappedText;
use crate::canary::profile::TextProfile;

pub fn read_lines(profile: &TextProfile) -> MappedText {
    let bytes = profile.text.as_bytes();
    let is_bullet = |word: &Range<usize>| {
        matches!(bytes[word.end..], [b'.' | b')', b' ', ..])
            && bytes[word.clone()].iter().all(u8::is_ascii_digit)
    };
    let firsts = first_words(profile, memchr::memchr_iter(b'\n', bytes));
    let past_bullet = |first| profile.word(first).filter(|word| !is_bullet(word)).or(profile.word(first + 1));
    initials(profile, firsts.into_iter().filter_map(past_bullet))
}

pub fn read_sentences(profile: &TextProfile) -> MappedText {
    let bytes = profile.text.as_bytes();
    let stops = memchr::memchr3_iter(b'.', b'!', b'?', bytes);
    let ends = stops.filter(|&at| {
        // Those of a regular expression end no sentence.
        let next = bytes[at + 1..].iter().take(4).find(|byte| !b"\"')*_".contains(byte));
        next.is_none_or(|byte| !byte.is_ascii_graphic())
    });
    initials(profile, first_words(profile, ends).into_iter().filter_map(|first| profile.word(first)))
}

pub fn read_words(profile: &TextProfile) -> MappedText {
    // A mark on every letter does not make words of them.
    let follows_mark =
        |word: &Range<usize>| profile.text[..word.start].ends_with(|c| Glyph::of(c).is_invisible());
    initials(profile, profile.words().filter(|word| !follows_mark(word)))
}

/// The numbers of the words that open the text or follow one of the `ends`, if they are enough
/// for a canary.
fn first_words(profile: &TextProfile, ends: impl Iterator<Item = usize> + Clone) -> Vec<usize> {
    if ends.clone().nth(profile.sizes.least - 2).is_none() {
        return Vec::new();
    }
    // The first word may follow an introduction.
    let colon = ends.clone().next().and_then(|end| profile.text[..end].find([':', '\n']));
    let mut firsts: Vec<usize> =
        [0].into_iter().chain(colon).chain(ends).map(|at| profile.word_from(at)).collect();
    firsts.dedup();
    firsts
}

fn initials(profile: &TextProfile, words: impl Iterator<Item = Range<usize>>) -> MappedText {
    let mut out = MappedText::default();
    let mut barriers = memchr::memchr_iter(BARRIER as u8, profile.text.as_bytes()).peekable();
    for word in words {
        while barriers.next_if(|&at| at < word.start).is_some() {
            out.cut();
        }
        if let Some((source, c)) = profile.chars(word).next() {
            out.push_char(c, source);
            out.space();
        }
    }
    out
}
