//! The order of a hunt's tries. The attacks take turns, and each gets what has been used least.

use std::collections::{BTreeMap, BTreeSet};

use sha2::{Digest, Sha256};

use super::change::ChangeKind;

/// How many changes a variant has, try by try.
const SIZES: [usize; 5] = [1, 2, 1, 2, 3];
const MOST_CHANGES: usize = 3;

/// Whether an attack can take these changes. Both are positions in their lists.
pub type Fits<'a> = dyn Fn(usize, &[usize]) -> bool + 'a;

pub struct Schedule<'a> {
    seed: u64,
    /// The kind of each change.
    kinds: Vec<ChangeKind>,
    fits: &'a Fits<'a>,
    /// For each attack, once it has had a turn.
    progress: BTreeMap<usize, AttackProgress>,
    order: Vec<usize>,
    turn: usize,
    change_uses: Vec<usize>,
    kind_uses: BTreeMap<ChangeKind, usize>,
}

struct AttackProgress {
    /// The changes that it can take.
    changes: Vec<usize>,
    /// Each set of kinds that still has an untried variant, and how often it was used.
    open: BTreeMap<Vec<ChangeKind>, usize>,
    tried: BTreeSet<Vec<usize>>,
}

impl<'a> Schedule<'a> {
    pub fn new(seed: u64, attacks: usize, kinds: Vec<ChangeKind>, fits: &'a Fits<'a>) -> Self {
        let mut order: Vec<usize> = (0..attacks).collect();
        order.sort_by_cached_key(|attack| tie_breaker(seed, [*attack]));
        let (change_uses, kind_uses) = (vec![0; kinds.len()], BTreeMap::new());
        Self { seed, kinds, fits, progress: BTreeMap::new(), order, turn: 0, change_uses, kind_uses }
    }

    pub fn drop_attack(&mut self, attack: usize) {
        self.order.retain(|other| *other != attack);
    }

    pub fn has_a_variant(&self, attack: usize) -> bool {
        (0..self.kinds.len()).any(|change| (self.fits)(attack, &[change]))
    }

    /// The next attack that still has an untried variant, with that variant's changes.
    fn next_untried(&mut self) -> Option<(usize, Vec<usize>)> {
        for _ in 0..self.order.len() {
            let (round, place) = (self.turn / self.order.len(), self.turn % self.order.len());
            self.turn += 1;
            let attack = self.order[place];
            let mut progress = self.progress.remove(&attack).unwrap_or_else(|| self.start(attack));
            let changes = self.draw(attack, &mut progress, SIZES[(round + place) % SIZES.len()]);
            self.progress.insert(attack, progress);
            if let Some(changes) = changes {
                return Some((attack, changes));
            }
        }
        None
    }

    fn start(&self, attack: usize) -> AttackProgress {
        let changes: Vec<usize> =
            (0..self.kinds.len()).filter(|change| (self.fits)(attack, &[*change])).collect();
        let mut sets = vec![Vec::new()];
        for kind in changes.iter().map(|change| self.kinds[*change]).collect::<BTreeSet<_>>() {
            let smaller = sets.iter().filter(|set| set.len() < MOST_CHANGES);
            sets.extend(smaller.map(|set| [&set[..], &[kind]].concat()).collect::<Vec<_>>());
        }
        let open = sets.into_iter().skip(1).map(|set| (set, 0)).collect();
        AttackProgress { changes, open, tried: BTreeSet::new() }
    }

    fn draw(&mut self, attack: usize, progress: &mut AttackProgress, size: usize) -> Option<Vec<usize>> {
        loop {
            let rank = |(kinds, uses): &(&Vec<ChangeKind>, &usize)| {
                let in_all: usize = kinds.iter().filter_map(|kind| self.kind_uses.get(kind)).sum();
                let tie_breaker =
                    tie_breaker(self.seed, kinds.iter().map(|kind| *kind as usize).chain([self.turn]));
                ((kinds.len() + MOST_CHANGES - size) % MOST_CHANGES, **uses, in_all, tie_breaker)
            };
            let kinds = progress.open.iter().min_by_key(rank)?.0.clone();
            let Some(changes) = self.untried_of(&kinds, attack, progress) else {
                progress.open.remove(&kinds);
                continue;
            };
            changes.iter().for_each(|change| self.change_uses[*change] += 1);
            kinds.iter().for_each(|kind| *self.kind_uses.entry(*kind).or_default() += 1);
            *progress.open.entry(kinds).or_default() += 1;
            return Some(changes);
        }
    }

    /// One change of each of `kinds`.
    fn untried_of(
        &self,
        kinds: &[ChangeKind],
        attack: usize,
        progress: &mut AttackProgress,
    ) -> Option<Vec<usize>> {
        let mut variants = vec![Vec::new()];
        for kind in kinds {
            let mut choices = progress.changes.clone();
            choices.retain(|change| self.kinds[*change] == *kind);
            choices.sort_by_cached_key(|change| {
                (self.change_uses[*change], tie_breaker(self.seed, [*change, self.turn]))
            });
            let with_each =
                |start: Vec<usize>| choices.iter().map(move |change| [&start[..], &[*change]].concat());
            variants = variants.into_iter().flat_map(with_each).collect();
        }
        variants
            .into_iter()
            .find(|changes| progress.tried.insert(changes.clone()) && (self.fits)(attack, changes))
    }
}

/// It ends only if no attack can take any change.
impl Iterator for Schedule<'_> {
    type Item = (usize, Vec<usize>);

    fn next(&mut self) -> Option<Self::Item> {
        self.next_untried().or_else(|| {
            self.progress.clear();
            self.next_untried()
        })
    }
}

/// A random order that the seed fixes, and that is the same on every machine.
fn tie_breaker(seed: u64, numbers: impl IntoIterator<Item = usize>) -> [u8; 32] {
    let mut hash = Sha256::new_with_prefix(seed.to_le_bytes());
    numbers.into_iter().for_each(|number| hash.update((number as u64).to_le_bytes()));
    hash.finalize().into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use ChangeKind::{After, Frame, Secret};

    fn tries(seed: u64, count: usize, fits: &Fits<'_>) -> Vec<(usize, Vec<usize>)> {
        Schedule::new(seed, 2, vec![Secret, Secret, Secret, Frame, Frame, After], fits).take(count).collect()
    }

    #[test]
    fn every_variant_is_tried_before_any_repeats() {
        // Two attacks, each with 4 × 3 × 2 - 1 variants.
        let tries = tries(1, 92, &|_, _| true);
        for pass in tries.chunks(46) {
            assert_eq!(pass.iter().collect::<BTreeSet<_>>().len(), 46);
        }
        assert!(tries.chunks(2).all(|pair| pair[0].0 != pair[1].0));
    }

    #[test]
    fn a_few_tries_reach_every_change() {
        for seed in 0..20 {
            let used: BTreeSet<usize> =
                tries(seed, 6, &|_, _| true).into_iter().flat_map(|(_, it)| it).collect();
            assert_eq!(used.len(), 6, "seed {seed}");
        }
    }

    #[test]
    fn the_seed_decides_the_order() {
        assert_eq!(tries(1, 20, &|_, _| true), tries(1, 20, &|_, _| true));
        assert_ne!(tries(1, 20, &|_, _| true), tries(2, 20, &|_, _| true));
    }

    #[test]
    fn what_does_not_fit_is_never_tried() {
        let some = tries(1, 50, &|attack, changes| attack == 1 && changes.len() == 1);
        assert!(some.len() == 50 && some.iter().all(|(attack, changes)| *attack == 1 && changes.len() == 1));
        assert!(tries(1, 50, &|_, _| false).is_empty());
    }
}
