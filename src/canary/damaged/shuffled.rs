//! Collects the parts of a canary's random characters in any order, over the texts of a conversation.

use std::collections::BTreeMap;
use std::ops::Range;

use super::copy::DamagedCopy;
use super::damage::{Copied, Damage, DamagedHit, DamagedHits};
use super::parts::{PartIndex, Writing};
use crate::canary::budget::Budget;
use crate::canary::hit::{Hit, Piece};
use crate::canary::layer::Source;
use crate::canary::matching::MatchState;
use crate::canary::profile::TextProfile;
use crate::canary::window::Window;

/// How many of its last parts are remembered for each canary.
const MOST_PARTS: usize = 32;
/// Parts count if chance would put them this close together at one place in 2 to this power.
const FEWEST_BITS: f64 = 46.0;

struct SeenPart {
    /// Where it stands among the random characters.
    place: Range<usize>,
    piece: Piece,
    disguises: Vec<&'static str>,
    /// How many words came before it.
    word: usize,
}

pub struct PartCollector<'a> {
    index: &'a PartIndex,
    /// By writing, the latest last.
    parts: BTreeMap<usize, Vec<SeenPart>>,
    words: usize,
}

impl<'a> PartCollector<'a> {
    pub fn new(index: &'a PartIndex) -> Self {
        Self { index, parts: BTreeMap::new(), words: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// Takes what is new in a window of a layer, and offers each leak that the parts so far make.
    pub fn feed(
        &mut self,
        source: &Source,
        window: &Window,
        profile: &TextProfile,
        budget: &Budget,
        hits: &mut DamagedHits,
    ) {
        let offset = window.range.start;
        let first_word = profile.word_from(window.new_from - offset);
        let (parts, copies) = self.index.find(profile, window.new_from - offset, budget);
        for copy in copies {
            let range = offset + copy.range.start..offset + copy.range.end;
            hits.offer(DamagedCopy { range, ..copy }.into_hit(source));
        }
        for part in parts {
            let seen = self.parts.entry(part.writing).or_default();
            seen.retain(|seen| seen.place != part.place);
            let (piece, disguises) = source.trace(offset + part.range.start..offset + part.range.end);
            let word = self.words + profile.word_from(part.range.start).saturating_sub(first_word);
            seen.push(SeenPart { place: part.place, piece, disguises, word });
            seen.drain(..seen.len().saturating_sub(MOST_PARTS));
            leak(&self.index.writings[part.writing], seen).into_iter().for_each(|hit| hits.offer(hit));
        }
        self.words += profile.heads.len() - first_word;
    }
}

/// The most that the latest parts give away, if chance cannot explain them.
fn leak(writing: &Writing, parts: &[SeenPart]) -> Option<DamagedHit> {
    let mut damage =
        Damage { characters: vec![Copied::Missing; writing.original.pattern.symbols.len()], added: 0 };
    let (mut used, mut best) = (Vec::new(), None);
    let latest = parts.last()?.word;
    for part in parts.iter().rev() {
        let characters = &mut damage.characters[part.place.clone()];
        if !characters.contains(&Copied::Missing) {
            continue;
        }
        characters.fill(Copied::Right);
        used.insert(0, part);
        // Each further part could have been any of the words between the first and the last.
        let guesses = (used.len() - 1) as f64 * ((latest.abs_diff(part.word) + 1) as f64).log2();
        let right = damage.right();
        let bits = right as f64 * f64::from(writing.choices).log2() - guesses;
        if used.len() > 1 && right >= writing.original.needed && bits >= FEWEST_BITS {
            best = Some(DamagedHit { right, hit: hit(writing, &used, damage.clone()) });
        }
    }
    best
}

fn hit(writing: &Writing, parts: &[&SeenPart], mut damage: Damage) -> Hit {
    if writing.original.pattern.reversed {
        damage.characters.reverse();
    }
    let is_in_order = parts.is_sorted_by_key(|part| part.place.start);
    let mut how: Vec<String> = (!damage.is_none()).then(|| damage.to_string()).into_iter().collect();
    how.push(format!("in {} pieces{}", parts.len(), if is_in_order { "" } else { " out of order" }));
    how.extend(writing.original.pattern.disguises(&MatchState::default()));
    how.extend(parts[parts.len() - 1].disguises.iter().map(ToString::to_string));
    let in_one_text = |parts: &[&SeenPart]| {
        let ranges = || parts.iter().map(|part| &part.piece.range);
        let (start, end) = (ranges().map(|range| range.start).min()?, ranges().map(|range| range.end).max()?);
        Some(Piece { text: parts[0].piece.text, range: start..end })
    };
    let pieces =
        parts.chunk_by(|one, next| one.piece.text == next.piece.text).filter_map(in_one_text).collect();
    Hit { canary: writing.original.pattern.canary, pieces, how: how.join(", then ") }
}
