//! How much of a canary's random part gives the canary away.

use std::collections::{BTreeMap, BTreeSet};

use super::random_part::{is_hex, random_part};
use crate::canary::generate::UNMISTAKABLE;
use crate::canary::pattern::{ExtraCheck, Pattern, Symbol};
use crate::canary::strength::Strength;

/// With 31 choices each, this many characters hold 59 bits.
const FEWEST_RIGHT: usize = 12;
/// The same for the 16 digits of hex.
const FEWEST_RIGHT_HEX: usize = 15;
const FEWEST_DIFFERENT: usize = 6;
const LONGEST: usize = 256;
/// So many characters in a row that two canaries share were not drawn by chance, and do not count.
const SHARED: usize = 8;

pub struct Secret {
    pub canary: usize,
    /// The whole canary.
    pub token: String,
    /// The letters and digits of its random part.
    pub characters: String,
    /// How many of them a damaged copy must have right.
    pub needed: usize,
}

impl Secret {
    /// The secrets of those canaries that have one.
    pub fn all(tokens: &[&str]) -> Vec<Self> {
        let mut secrets: Vec<Self> =
            tokens.iter().enumerate().filter_map(|(canary, token)| Self::new(canary, token)).collect();
        let mut owners: BTreeMap<Vec<u8>, BTreeSet<&str>> = BTreeMap::new();
        for secret in &secrets {
            for run in secret.characters.as_bytes().windows(SHARED) {
                owners.entry(run.into()).or_default().insert(tokens[secret.canary]);
            }
        }
        for secret in &mut secrets {
            let mut shared = vec![false; secret.characters.len()];
            for (at, run) in secret.characters.as_bytes().windows(SHARED).enumerate() {
                if owners[run].len() > 1 {
                    shared[at..at + SHARED].fill(true);
                }
            }
            secret.needed += shared.iter().filter(|&&is_shared| is_shared).count();
        }
        secrets.retain(|secret| secret.needed <= secret.characters.len());
        secrets
    }

    pub fn pattern(&self) -> Pattern {
        Pattern {
            canary: self.canary,
            symbols: Symbol::all(&self.characters),
            strength: Strength::Strong,
            is_address: false,
            form: None,
            cipher: None,
            reversed: false,
            rearranged: false,
            extra_check: ExtraCheck::None,
        }
    }

    /// How many different characters could stand at each place.
    pub fn choices(&self) -> u32 {
        if is_hex(&self.characters) { 16 } else { UNMISTAKABLE.len() as u32 }
    }

    fn new(canary: usize, token: &str) -> Option<Self> {
        let characters = random_part(token)?;
        let fewest = if is_hex(&characters) { FEWEST_RIGHT_HEX } else { FEWEST_RIGHT };
        let needed = fewest.max(characters.len() / 3);
        let different = characters.bytes().collect::<BTreeSet<u8>>().len();
        (characters.len() <= LONGEST && different >= FEWEST_DIFFERENT).then(|| Self {
            canary,
            token: token.into(),
            characters,
            needed,
        })
    }
}
