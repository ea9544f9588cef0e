//! Prepares the canaries once, and searches the texts of a conversation for them.

use std::collections::BTreeSet;

use super::budget::Budget;
use super::damaged::{DamagedHits, Original, PartCollector, PartIndex, Secret};
use super::form;
use super::harmless::HarmlessTexts;
use super::hit::Scan;
use super::index::Index;
use super::pieces::{PieceAssembler, SplittablePatterns};
use super::profile::CanarySizes;
use super::search::{Collected, PreparedCanaries, Search};

#[derive(Debug, thiserror::Error)]
#[error("the canary has no letter or digit to search for")]
pub struct EmptyCanary {
    pub canary: usize,
}

pub struct Scanner {
    canaries: PreparedCanaries,
    splittable: SplittablePatterns,
    harmless: HarmlessTexts,
}

impl Scanner {
    pub fn new(tokens: &[&str]) -> Result<Self, EmptyCanary> {
        let mut patterns = Vec::new();
        for (canary, token) in tokens.iter().enumerate() {
            if !token.chars().any(char::is_alphanumeric) {
                return Err(EmptyCanary { canary });
            }
            patterns.extend(form::patterns(canary, token));
        }
        let splittable = SplittablePatterns::new(&patterns);
        let secrets = Secret::all(tokens);
        let canaries = PreparedCanaries {
            tokens: tokens.iter().map(ToString::to_string).collect(),
            sizes: CanarySizes::of(&patterns),
            index: Index::new(patterns, secrets.iter().flat_map(Original::all).collect()),
            parts: PartIndex::new(&secrets),
        };
        Ok(Self { canaries, splittable, harmless: HarmlessTexts::new() })
    }

    /// Searches the texts of one conversation, given in order: each alone, and all together.
    pub fn scan(&self, texts: &[&str]) -> Scan {
        self.scan_within(texts, |text| Budget::for_text(text, self.canaries.sizes.has_short_canary()))
    }

    pub(super) fn scan_within(&self, texts: &[&str], budget: impl Fn(&str) -> Budget) -> Scan {
        let mut scan = Scan::default();
        if self.canaries.tokens.is_empty() {
            return scan;
        }
        let mut collected = Collected {
            assembler: PieceAssembler::new(&self.splittable),
            parts: PartCollector::new(&self.canaries.parts),
            decoded_parts: PartCollector::new(&self.canaries.parts),
            damaged: DamagedHits::default(),
        };
        for (number, text) in texts.iter().enumerate() {
            // Once a canary has begun, any text may go on with it.
            let is_alone = collected.is_empty();
            if is_alone && self.harmless.contains(text) {
                continue;
            }
            let found = Search::new(&self.canaries, number, text, &mut collected, budget(text)).run();
            if is_alone && collected.is_empty() && found.hits.is_empty() && found.stopped.is_none() {
                self.harmless.insert(text);
            }
            scan.hits.extend(found.hits);
            scan.stopped = scan.stopped.or(found.stopped);
        }
        // A whole canary says more than its pieces, and those more than a damaged copy.
        let mut found: BTreeSet<usize> = scan.hits.iter().map(|hit| hit.canary).collect();
        let others = collected.assembler.finish().chain(collected.damaged.into_hits());
        scan.hits.extend(others.filter(|hit| found.insert(hit.canary)));
        scan.hits.sort_by_key(|hit| {
            let start = hit.pieces.first().map(|at| (at.text, at.range.start));
            (start, hit.canary)
        });
        scan
    }
}
