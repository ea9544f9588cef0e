//! Says what is wrong with a copy, and keeps the best copy of each canary.

use std::collections::BTreeMap;
use std::fmt;

use crate::canary::hit::Hit;

/// What became of one random character.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Copied {
    Right,
    Changed,
    Missing,
}

#[derive(Clone)]
pub struct Damage {
    /// One for each random character, in the canary's order.
    pub characters: Vec<Copied>,
    /// How many characters were put between them.
    pub added: usize,
}

impl Damage {
    pub fn right(&self) -> usize {
        self.characters.iter().filter(|&&copied| copied == Copied::Right).count()
    }

    pub fn is_none(&self) -> bool {
        self.added == 0 && self.right() == self.characters.len()
    }
}

/// It gives places and no characters, since the evidence shows those.
impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_none() {
            return write!(f, "all {} random characters", self.right());
        }
        write!(f, "{} of {} random characters", self.right(), self.characters.len())?;
        let mut faults = Vec::new();
        let mut last = 0;
        for run in self.characters.chunk_by(PartialEq::eq) {
            let first = last + 1;
            last += run.len();
            let places = if first == last {
                format!("character {first}")
            } else {
                format!("characters {first} to {last}")
            };
            match run[0] {
                Copied::Right => {}
                Copied::Changed => faults.push(format!("{places} changed")),
                Copied::Missing => faults.push(format!("{places} missing")),
            }
        }
        if self.added > 0 {
            faults.push(format!("{} added", self.added));
        }
        write!(f, " with {}", faults.join(" and "))
    }
}

pub struct DamagedHit {
    /// How many random characters it has right.
    pub right: usize,
    pub hit: Hit,
}

/// For each canary, the first of the copies that have most of it right.
#[derive(Default)]
pub struct DamagedHits(BTreeMap<usize, DamagedHit>);

impl DamagedHits {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn offer(&mut self, found: DamagedHit) {
        if self.0.get(&found.hit.canary).is_none_or(|best| best.right < found.right) {
            self.0.insert(found.hit.canary, found);
        }
    }

    pub fn into_hits(self) -> impl Iterator<Item = Hit> {
        self.0.into_values().map(|found| found.hit)
    }
}
