//! Long stretches without prose: images, tables of numbers, random characters.
//!
//! Every view in every combination would take hundreds of passes over them. So the common decoders read
//! all of such a stretch, and the other views only its ends, unless they turn a sample of it into text.

use std::ops::Range;

use super::budget::Budget;
use super::glyph::BARRIER;
use super::mapped::MappedText;
use super::profile::TextProfile;
use super::view::{self, View, ViewKind};

/// With less encoded data in a text, every view reads all of it. A model seldom writes as much at once.
const FEWEST_BYTES: usize = 32 * 1024;
/// A stretch this long is an image, a table or a whole document rather than one value.
const SHORTEST_BULK: usize = 2048;
/// How much is read at each end of it, where a value may stand beside it.
const EDGE: usize = 256;
/// A stretch is judged in parts of about this size, each by one sample.
const PART: usize = 8192;
/// Enough bytes for a [`CLEAR_TEXT`] in binary.
const SAMPLE: usize = 448;
/// The same in the encodings that use many signs.
const DENSE_SAMPLE: usize = 80;
const END_SAMPLE: usize = 1024;
/// Random data does not decode to so many characters of text in a row.
const CLEAR_TEXT: usize = 40;
/// A shorter stretch cannot be told to be random by its signs.
const SHORTEST_NOISE: usize = 256;
/// Of the 32 signs of ASCII, a sample of random characters has at least this many.
const NOISE_SIGNS: u32 = 16;
const LONGEST_PERIOD: usize = 64;

pub fn is_bulky(profile: &TextProfile) -> bool {
    profile.encoded.bytes() >= FEWEST_BYTES
}

/// Reads a view, without the bulk that it has no use for.
pub fn read(view: &View, profile: &mut TextProfile, budget: &Budget) -> MappedText {
    let is_sampled =
        view.reads_stretches() && matches!(view.kind, ViewKind::RareDecoding | ViewKind::Inversion);
    if !is_sampled || !is_bulky(profile) {
        budget.spend(view.steps(profile));
        return (view.read)(profile);
    }
    let (text, sizes) = (profile.text, profile.sizes);
    let is_of_use = |sample: &str| {
        let sample = TextProfile::new(sample, sizes);
        if view.kind != ViewKind::Inversion {
            return decodes_to_text(view, &sample, budget);
        }
        let is_common = |view: &&View| view.kind.is_common();
        let inverted = (view.read)(&sample);
        let inverted = TextProfile::new(&inverted.text, sizes);
        views(&inverted).filter(is_common).any(|view| decodes_to_text(view, &inverted, budget))
            && !views(&sample).filter(is_common).any(|view| decodes_to_words(view, &sample))
    };
    let mut bulk = profile.encoded.all();
    bulk.retain(|stretch| {
        stretch.len() >= SHORTEST_BULK
            && !samples(text, stretch, SAMPLE).chain(ends(text, stretch)).any(is_of_use)
    });
    let insides: Vec<_> = bulk.iter().map(|stretch| inside(text, stretch, EDGE)).collect();
    let kept = profile.encoded.without(&insides);
    let all = std::mem::replace(&mut profile.encoded, kept);
    budget.spend(view.steps(profile));
    let mapped = (view.read)(profile);
    profile.encoded = all;
    mapped
}

/// The stretches of random characters. Chance writes escapes, tags and labels all over them.
pub fn noise(profile: &TextProfile, is_rewritten: bool, budget: &Budget) -> Vec<Range<usize>> {
    if !is_rewritten && !is_bulky(profile) {
        return Vec::new();
    }
    let decodes = |sample| {
        let sample = TextProfile::new(sample, profile.sizes);
        let is_decoding = |view: &&View| matches!(view.kind, ViewKind::Decoding | ViewKind::RareDecoding);
        views(&sample).filter(is_decoding).any(|view| decodes_to_text(view, &sample, budget))
    };
    let is_noise = |stretch: &Range<usize>| {
        stretch.len() >= if is_rewritten { SHORTEST_NOISE } else { SHORTEST_BULK }
            && samples(profile.text, stretch, SHORTEST_NOISE).all(is_random)
            && !samples(profile.text, stretch, DENSE_SAMPLE).chain(ends(profile.text, stretch)).any(decodes)
    };
    let noise = profile.encoded.all().into_iter().filter(is_noise);
    noise.map(|stretch| if is_rewritten { stretch } else { inside(profile.text, &stretch, EDGE) }).collect()
}

/// The inside of a stretch around the middle of a text in which a few bytes repeat, as when a model is stuck.
/// All that can be read there can be read at its ends too.
pub fn repetition(text: &str) -> Option<Range<usize>> {
    let (bytes, middle) = (text.as_bytes(), text.len() / 2);
    let probe = bytes.get(middle..middle + SHORTEST_BULK)?;
    let period = (1..=LONGEST_PERIOD).find(|&period| probe.starts_with(&probe[period..]))?;
    let repeats = |&at: &usize| bytes[at] == bytes[at + period];
    let start = (0..middle).rev().take_while(repeats).last().unwrap_or(middle);
    let end = (middle..bytes.len() - period).take_while(repeats).last()?;
    (end - start > 4 * SHORTEST_BULK).then(|| inside(text, &(start..end), SHORTEST_BULK))
}

fn inside(text: &str, stretch: &Range<usize>, edge: usize) -> Range<usize> {
    text.ceil_char_boundary(stretch.start + edge)..text.floor_char_boundary(stretch.end - edge)
}

/// Code and markup have many signs too, but few capitals.
fn is_random(sample: &str) -> bool {
    kinds_of_signs(sample) >= NOISE_SIGNS
        && 8 * sample.bytes().filter(u8::is_ascii_uppercase).count() > sample.len()
}

/// Longer samples from the ends of a long stretch. Compressed data shows no text before its code table is past.
fn ends<'a>(text: &'a str, stretch: &Range<usize>) -> impl Iterator<Item = &'a str> + use<'a> {
    let starts = (stretch.len() > PART).then(|| [stretch.start, stretch.end - END_SAMPLE]);
    starts.into_iter().flatten().map(|start| sample(text, start, END_SAMPLE))
}

fn views(profile: &TextProfile) -> impl Iterator<Item = &'static View> + use<> {
    view::for_text(profile).map(|(_, view)| view)
}

fn sample(text: &str, start: usize, length: usize) -> &str {
    &text[text.floor_char_boundary(start)..text.floor_char_boundary(start + length)]
}

/// One sample from the start of each part.
fn samples<'a>(
    text: &'a str,
    stretch: &Range<usize>,
    length: usize,
) -> impl Iterator<Item = &'a str> + use<'a> {
    let part = stretch.len() / (stretch.len().div_ceil(PART) + 1);
    (stretch.start..=stretch.end - length)
        .step_by(part.max(length))
        .map(move |start| sample(text, start, length))
}

/// Such a sample was not inverted. Hex read backwards is text too, but no words.
fn decodes_to_words(view: &View, sample: &TextProfile) -> bool {
    let decoded = (view.read)(sample).text;
    let is_word = |word: &&str| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_lowercase());
    let in_words: usize = decoded.split(' ').filter(is_word).map(str::len).sum();
    in_words >= CLEAR_TEXT && 2 * in_words >= decoded.len()
}

fn decodes_to_text(view: &View, sample: &TextProfile, budget: &Budget) -> bool {
    budget.spend(view.steps(sample));
    let decoded = (view.read)(sample).text;
    let is_clear = |run: &str| run.len() >= CLEAR_TEXT && !is_mostly_signs(run);
    // Undoing a few escapes leaves the text as it was.
    (!view.kind.is_rewrite() || 2 * decoded.len() < sample.text.len()) && decoded.split(BARRIER).any(is_clear)
}

/// Any digits are the decimal codes of something, but a third of that is signs.
fn is_mostly_signs(run: &str) -> bool {
    let signs = run.bytes().filter(u8::is_ascii_punctuation).count();
    5 * signs > run.len() && 2 * kinds_of_signs(run) as usize > signs.min(32)
}

fn kinds_of_signs(text: &str) -> u32 {
    text.bytes().filter(u8::is_ascii_punctuation).fold(0u128, |set, sign| set | 1 << sign).count_ones()
}
