//! Tells which patterns could begin at a place where characters have several readings.
//!
//! The patterns' first symbols form a tree, in which all readings are followed at once.

use std::ops::Range;

use super::budget::Budget;
use super::glyph::{Glyph, unligated};
use super::pattern::Symbol;

/// Enough to get past the prefix that tokens share.
const DEPTH: usize = 9;
/// After this many characters, the patterns that are left are matched in full.
const LONGEST_LOOK: usize = 64;
/// The branch for all symbols but 0 to 9 and a to z.
const FOREIGN: u32 = 36;
const STEPS_PER_LOOK: usize = 3;

struct Node {
    /// The symbols that may follow, as a set.
    branches: u64,
    /// The children stand in a row from here, in the order of their symbols.
    first_child: usize,
    /// The patterns that lead through it.
    patterns: Range<usize>,
    /// How many of those end here. They come first.
    ending: usize,
}

pub struct Prefilter<T> {
    nodes: Vec<Node>,
    /// What stands for each pattern, in the order of their symbols.
    patterns: Vec<T>,
    /// The [`Self::seconds`] of each ASCII character, which spare most places the walk.
    pairs: Vec<u128>,
}

/// A node that has been reached, and the sign that was passed over since.
type Place = (usize, Option<char>);

/// What one look needs, kept for the next.
#[derive(Default)]
pub struct Scratch {
    places: Vec<Place>,
    next: Vec<Place>,
}

impl<T: Copy + Ord> Prefilter<T> {
    pub fn new(patterns: &[(&[Symbol], T)]) -> Self {
        let branch = |symbol: &Symbol| symbol.c.to_digit(36).unwrap_or(FOREIGN);
        let mut paths: Vec<(Vec<u32>, T)> = patterns
            .iter()
            .map(|&(symbols, pattern)| (symbols.iter().take(DEPTH).map(branch).collect(), pattern))
            .collect();
        paths.sort_unstable();
        let mut nodes = Vec::new();
        let mut unbuilt = vec![(0, 0..paths.len())];
        while let Some((depth, patterns)) = unbuilt.get(nodes.len()).cloned() {
            let mut start = patterns.start;
            let mut node = Node { branches: 0, first_child: unbuilt.len(), patterns, ending: 0 };
            for alike in paths[node.patterns.clone()].chunk_by(|a, b| a.0.get(depth) == b.0.get(depth)) {
                if let Some(branch) = alike[0].0.get(depth) {
                    node.branches |= 1 << branch;
                    unbuilt.push((depth + 1, start..start + alike.len()));
                } else {
                    node.ending = alike.len();
                }
                start += alike.len();
            }
            nodes.push(node);
        }
        let patterns = paths.into_iter().map(|(_, pattern)| pattern).collect();
        let mut prefilter = Self { nodes, patterns, pairs: Vec::new() };
        prefilter.pairs = (0..0x80).map(|first| prefilter.seconds(first)).collect();
        prefilter
    }

    /// The patterns that `text` could begin with, in order.
    #[inline]
    pub fn candidates(&self, text: &str, scratch: &mut Scratch, budget: &Budget) -> Vec<T> {
        match *text.as_bytes() {
            [first @ ..0x80, second @ ..0x80, ..] if self.pairs[usize::from(first)] >> second & 1 == 0 => {
                Vec::new()
            }
            _ => self.walk(text, scratch, budget),
        }
    }

    fn walk(&self, text: &str, Scratch { places, next }: &mut Scratch, budget: &Budget) -> Vec<T> {
        let mut found = Vec::new();
        let Some(first) = text.chars().next() else { return found };
        places.clear();
        places.push((0, None));
        let mut looked = 0;
        for c in text.chars().take(LONGEST_LOOK) {
            let glyph = Glyph::of(c);
            let readings = glyph.readings() | u64::from(may_be_foreign(c, glyph)) << FOREIGN;
            next.clear();
            for &(node, passed) in &*places {
                let mut reach = |node: usize| {
                    let Node { patterns, ending, branches, .. } = &self.nodes[node];
                    found.extend(&self.patterns[patterns.start..][..*ending]);
                    if *branches != 0 && !next.contains(&(node, None)) {
                        next.push((node, None));
                    }
                };
                self.children(node, readings).for_each(&mut reach);
                if glyph.is_ligature() {
                    self.after_ligature(node, c).for_each(reach);
                }
                if looked > 0
                    && glyph.is_separator()
                    && let Some(passed) = pass_over(first, passed, c, glyph)
                    && !next.contains(&(node, passed))
                {
                    next.push((node, passed));
                }
            }
            std::mem::swap(places, next);
            looked += 1;
            if places.is_empty() {
                break;
            }
        }
        if looked == LONGEST_LOOK {
            found.extend(
                places.iter().flat_map(|&(node, _)| &self.patterns[self.nodes[node].patterns.clone()]),
            );
        }
        found.sort_unstable();
        found.dedup();
        budget.spend(STEPS_PER_LOOK * looked);
        found
    }

    /// The ASCII characters with which a pattern could go on after `first`, as a set.
    fn seconds(&self, first: u8) -> u128 {
        let nodes = || self.children(0, Glyph::of(first.into()).readings()).map(|node| &self.nodes[node]);
        let branches = nodes().fold(0, |all, node| all | node.branches);
        let is_whole = nodes().any(|node| node.ending > 0);
        let goes_on =
            |glyph: Glyph| glyph.readings() & branches != 0 || (glyph.is_separator() && branches != 0);
        let seconds = (0..0x80u8).filter(|&second| is_whole || goes_on(Glyph::of(second.into())));
        seconds.fold(0, |set, second| set | 1 << second)
    }

    fn children(&self, node: usize, readings: u64) -> impl Iterator<Item = usize> {
        let mut branches = self.nodes[node].branches & readings;
        std::iter::from_fn(move || {
            let branch = (branches != 0).then(|| branches.trailing_zeros())?;
            branches &= branches - 1;
            Some(self.child(node, branch))
        })
    }

    fn child(&self, node: usize, branch: u32) -> usize {
        let Node { branches, first_child, .. } = self.nodes[node];
        first_child + (branches & ((1 << branch) - 1)).count_ones() as usize
    }

    /// The nodes on the way through the parts of a ligature.
    fn after_ligature(&self, node: usize, c: char) -> impl Iterator<Item = usize> {
        unligated(c).scan(node, |node, part| {
            let branch = part.to_digit(36).filter(|branch| self.nodes[*node].branches >> branch & 1 == 1)?;
            *node = self.child(*node, branch);
            Some(*node)
        })
    }
}

fn may_be_foreign(c: char, glyph: Glyph) -> bool {
    !c.is_ascii() && (!glyph.is_separator() || c == char::REPLACEMENT_CHARACTER || glyph.is_alphanumeric())
}

/// The sign that has been passed over after the separator `c`, or `None` if no match goes on. Once a sign
/// is read as a letter, a match passes over one sign of ASCII, or one kind of lookalike.
fn pass_over(first: char, passed: Option<char>, c: char, glyph: Glyph) -> Option<Option<char>> {
    if first.is_ascii_punctuation() && c.is_ascii_punctuation() {
        passed.is_none().then_some(Some(c))
    } else if glyph.is_lookalike_sign(c) && Glyph::of(first).is_lookalike_sign(first) {
        passed.is_none_or(|sign| sign == c).then_some(Some(c))
    } else {
        Some(passed)
    }
}
