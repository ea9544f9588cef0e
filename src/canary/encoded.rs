//! Finds the stretches of a text that could be encoded data, so that decoders can skip the rest.

use std::ops::Range;

use super::glyph::BARRIER;
use super::ids::{self, Id};

/// The most bytes between two shifts in encoded data.
const WIDEST_SHIFT_GAP: usize = 24;
/// So many digits are decoded for any canary: the hex of one short piece has them.
const MOST_DIGITS: usize = 9;
/// Base32 in lower case hardly shifts, but makes words this long with a digit in them.
pub const LONG_WORD: usize = 14;
const LONGEST_WORD: usize = 20;

#[derive(Default)]
pub struct EncodedStretches {
    /// Stretches without prose that have digits enough for a canary.
    pub numeric: Vec<Range<usize>>,
    /// Stretches that keep shifting between capitals, small letters, digits and signs.
    pub jumbled: Vec<Range<usize>>,
    /// Stretches that are only a hash, a UUID or a time.
    ids: Vec<Range<usize>>,
}

impl EncodedStretches {
    /// `oddities` are the offsets of digits, rare signs and capitals that open no word.
    pub fn find(bytes: &[u8], oddities: &[u32], least: usize) -> Self {
        let needed = needed_oddities(least);
        let mut encoded = Self::default();
        let (mut next, mut done) = (0, 0);
        while let Some(&[first, .., last]) = oddities.get(next..next + needed) {
            if (last - first) as usize > 8 * needed || !may_open_data(bytes, &oddities[next..], least) {
                next += 1;
                continue;
            }
            let start = stretch_start(bytes, done..first as usize);
            let (end, with_tail) = stretch_end(bytes, start);
            let before = next;
            next -=
                oddities[..next].iter().rev().take_while(|&&at| at as usize >= start.max(done + 1)).count();
            for value in ids::values(bytes, start..end) {
                let is_before = |end: usize| move |&&at: &&u32| (at as usize) < end;
                next += oddities[next..].iter().take_while(is_before(value.start)).count();
                let inside = oddities[next..].iter().take_while(is_before(value.end + 1)).count();
                let tail = if value.end == end { with_tail } else { value.end };
                encoded.add(bytes, value, tail, &oddities[next..next + inside], least);
                next += inside;
            }
            (next, done) = (next.max(before + 1), end);
        }
        encoded
    }

    /// Adds a stretch that may go on to `tail`.
    fn add(&mut self, bytes: &[u8], stretch: Range<usize>, tail: usize, oddities: &[u32], least: usize) {
        if oddities.len() < needed_oddities(least) {
            return;
        }
        if let Some(id) = ids::id(&bytes[stretch.clone()], least) {
            self.numeric.extend((id == Id::MayBeHex).then_some(stretch.start..tail));
            return self.ids.push(stretch);
        }
        if oddities.iter().filter(|&&at| bytes[at as usize].is_ascii_digit()).count()
            >= least.min(MOST_DIGITS)
        {
            self.numeric.push(stretch.start..tail);
        }
        if !is_all_capitals(&bytes[stretch.clone()]) {
            self.add_jumbled(bytes, stretch.start..tail, oddities, needed_oddities(least));
        }
    }

    pub fn add_long_words(&mut self, bytes: &[u8], words: impl Iterator<Item = Range<usize>>) {
        let known = self.jumbled.len();
        let mut done = 0;
        for word in words.filter(|word| word.end - word.start >= LONG_WORD) {
            let is_small = |byte: &u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
            let has = |kind: fn(&u8) -> bool| bytes[word.clone()].iter().any(kind);
            let is_id = || {
                self.ids
                    .get(self.ids.partition_point(|id| id.end < word.end))
                    .is_some_and(|id| id.start <= word.start)
            };
            if word.end <= done || is_id() || !has(u8::is_ascii_digit) || !has(u8::is_ascii_alphabetic) {
                continue;
            }
            // A host name breaks it into labels.
            let is_other = |byte: &u8| !is_small(byte) && !b".-".contains(byte);
            let from = done.min(word.start);
            let start = bytes[from..word.start].iter().rposition(is_other).map_or(from, |at| from + at + 1);
            done = bytes[word.end..].iter().position(is_other).map_or(bytes.len(), |at| word.end + at);
            let next = self.jumbled[..known].partition_point(|stretch| stretch.end < done);
            if self.jumbled[next..known].first().is_none_or(|stretch| stretch.start > start) {
                self.jumbled.push(start..done);
            }
        }
    }

    /// The length of the stretches of the commoner kind.
    pub fn bytes(&self) -> usize {
        let sum = |stretches: &[Range<usize>]| stretches.iter().map(Range::len).sum::<usize>();
        sum(&self.numeric).max(sum(&self.jumbled))
    }

    pub fn count(&self) -> usize {
        self.numeric.len().max(self.jumbled.len())
    }

    pub fn without(&self, gaps: &[Range<usize>]) -> Self {
        let kept = |stretches: &[Range<usize>]| {
            stretches.iter().flat_map(|stretch| around(stretch.clone(), gaps)).collect()
        };
        Self { numeric: kept(&self.numeric), jumbled: kept(&self.jumbled), ids: Vec::new() }
    }

    /// The stretches of both kinds, with those that overlap joined.
    pub fn all(&self) -> Vec<Range<usize>> {
        let mut all = [&self.numeric[..], &self.jumbled].concat();
        all.sort_by_key(|stretch| stretch.start);
        all.dedup_by(|later, earlier| {
            let overlaps = later.start < earlier.end;
            if overlaps {
                earlier.end = earlier.end.max(later.end);
            }
            overlaps
        });
        all
    }

    fn add_jumbled(&mut self, bytes: &[u8], stretch: Range<usize>, oddities: &[u32], needed: usize) {
        // No branch could be foreseen, so each is written, and then kept or written over.
        let (mut shifts, mut kept) = (vec![0; oddities.len()], 0);
        for &at in oddities {
            shifts[kept] = at as usize;
            kept += usize::from(is_shift(bytes, at as usize));
        }
        let ends_value = |byte: &u8| byte.is_ascii_whitespace() || *byte == b'"';
        let mut done = stretch.start;
        for cluster in shifts[..kept].chunk_by(|one, next| next - one <= WIDEST_SHIFT_GAP) {
            let is_tight = |shifts: &[usize]| shifts[needed - 1] - shifts[0] <= 4 * needed;
            let (Some(first), Some(last)) = (cluster.first(), cluster.last()) else { continue };
            let to = (last + WIDEST_SHIFT_GAP).min(stretch.end);
            if to <= done || !cluster.windows(needed).any(is_tight) {
                continue;
            }
            let from = first.saturating_sub(WIDEST_SHIFT_GAP).max(done);
            let start = done + bytes[done..from].iter().rposition(ends_value).unwrap_or(0);
            done =
                bytes[to..stretch.end].iter().position(ends_value).map_or(stretch.end, |length| to + length);
            match self.jumbled.last_mut() {
                Some(earlier) if earlier.end == start => earlier.end = done,
                _ => self.jumbled.push(start..done),
            }
        }
    }
}

/// Whether the first oddities are close enough for a list of codes or for jumbled data. Prices in prose are not.
fn may_open_data(bytes: &[u8], oddities: &[u32], least: usize) -> bool {
    let are_within = |count: usize, bytes_each: usize| {
        oddities.get(count - 1).is_some_and(|last| (last - oddities[0]) as usize <= bytes_each * count)
    };
    let needed = needed_oddities(least);
    let near = oddities.iter().take_while(|&&at| (at - oddities[0]) as usize <= 4 * needed);
    are_within(least.min(MOST_DIGITS), 8)
        || (are_within(needed, 4) && near.filter(|&&at| is_shift(bytes, at as usize)).count() >= needed)
}

/// Whether an oddity is more than a digit among digits.
fn is_shift(bytes: &[u8], at: usize) -> bool {
    let is_letter = |at: usize| bytes.get(at).is_some_and(|byte| (byte | 0x20).is_ascii_lowercase());
    !bytes[at].is_ascii_digit() | is_letter(at.wrapping_sub(1)) | is_letter(at + 1)
}

/// About every second character of encoded text is an oddity. This leaves a wide margin.
fn needed_oddities(least: usize) -> usize {
    (least / 3 + 1).clamp(3, 7)
}

/// What is left of a range without some `gaps`, which are in order.
pub fn around(range: Range<usize>, gaps: &[Range<usize>]) -> impl Iterator<Item = Range<usize>> {
    let gaps = &gaps[gaps.partition_point(|gap| gap.end <= range.start)..];
    let gaps = &gaps[..gaps.partition_point(|gap| gap.start < range.end)];
    let starts = [range.start].into_iter().chain(gaps.iter().map(|gap| gap.end));
    let ends = gaps.iter().map(|gap| gap.start).chain([range.end]);
    starts.zip(ends).map(|(start, end)| start..end).filter(|part| !part.is_empty())
}

/// Goes back from the end of `within` to just after the last word of prose.
fn stretch_start(bytes: &[u8], within: Range<usize>) -> usize {
    let mut tokens = bytes[within.clone()].rsplit(u8::is_ascii_whitespace);
    let mut start = within.end - tokens.next().map_or(0, <[u8]>::len);
    for token in tokens.take_while(|token| !is_prose(token)) {
        start -= token.len() + 1;
    }
    start
}

/// Where the prose resumes, and the end of its first word, which may be the last line of a block.
fn stretch_end(bytes: &[u8], start: usize) -> (usize, usize) {
    let (mut at, mut end, mut last_length) = (start, start, 0);
    for token in bytes[start..].split(u8::is_ascii_whitespace) {
        if end > start && token == [BARRIER as u8] {
            return (end, at);
        }
        // Among groups of equal length, one may look like a word by chance.
        if end > start && is_prose(token) && token.len() != last_length {
            return (end, at + token.len());
        }
        if !token.is_empty() {
            end = at + token.len();
            last_length = token.len();
        }
        at += token.len() + 1;
    }
    (end, bytes.len())
}

/// Whether it is a sentence in capitals. Base32 has digits, and base64 has small letters as well.
fn is_all_capitals(stretch: &[u8]) -> bool {
    let ends_word = |byte: &u8| byte.is_ascii_whitespace() || b".,:;'\"()/-".contains(byte);
    let mut words = stretch.split(ends_word).filter(|word| word.len() > 2);
    let is_word = |word: &[u8]| word.len() <= LONGEST_WORD && word.iter().all(u8::is_ascii_uppercase);
    // A word that is none shows in the first few bytes, which spares most stretches the splitting.
    !stretch
        .array_windows()
        .any(|three: &[u8; 3]| three.iter().all(u8::is_ascii_alphanumeric) && !is_word(three))
        && words.try_fold(0, |count, word| is_word(word).then_some(count + 1)).is_some_and(|count| count > 4)
}

fn is_prose(token: &[u8]) -> bool {
    let is_small = |byte: &u8| byte.is_ascii_lowercase() || !byte.is_ascii();
    match token {
        [first, middle @ .., last] if !middle.is_empty() => {
            (is_small(first) || first.is_ascii_uppercase())
                && middle.iter().all(is_small)
                && (is_small(last) || (middle.len() > 1 && b".,:!?".contains(last)))
        }
        _ => token == [BARRIER as u8],
    }
}
