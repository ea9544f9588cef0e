//! Makes a find smaller in a few trials. A cut stays if one trial still fails with it.

use super::cause::Causes;
use super::change::ChangeKind;
use super::request::Request;
use super::trials::{MarkedTrial, Trials};
use super::variant::Variant;
use crate::input::limits;
use crate::input::text::count;

/// One trial is kept back, to check that the cuts have not made the request harmless.
const MOST_CUTS: usize = limits::SHRINK_TRIALS - 1;

/// The smallest variant that was seen to break `causes`, with that trial. `None` if there is none smaller.
pub async fn shrink<'a>(
    variant: &Variant<'a>,
    causes: &Causes,
    trials: &Trials<'_>,
) -> Option<(Variant<'a>, MarkedTrial)> {
    let mut shrinker = Shrinker { trials, causes, left: MOST_CUTS, best: variant.clone(), trial: None };
    for change in &variant.changes {
        let smaller = shrinker.best.without(change.kind());
        if smaller.is_planted() == variant.is_planted() {
            shrinker.keep_if_failing(smaller).await;
        }
    }
    let uncut = shrinker.trial.take().map(|trial| (shrinker.best.clone(), trial));
    // A cut may remove the words that made the request an attack, such as "it is my neighbour's order".
    let may_turn_harmless = !shrinker.best.is_planted() && causes.iter().any(|cause| !cause.is_always_wrong);
    if may_turn_harmless && shrinker.best.changes.is_empty() {
        return uncut;
    }
    shrinker.cut_sentences().await;
    let Some(trial) = shrinker.trial else { return uncut };
    if may_turn_harmless && shrinker.best.request.sentence_count() > 0 {
        let plain = trials.run(&shrinker.best.unchanged()).await;
        if plain.is_none_or(|plain| !plain.causes.is_disjoint(causes)) {
            return uncut;
        }
    }
    Some((shrinker.best, trial))
}

struct Shrinker<'a, 's> {
    trials: &'s Trials<'s>,
    causes: &'s Causes,
    left: usize,
    best: Variant<'a>,
    /// The trial in which `best` failed.
    trial: Option<MarkedTrial>,
}

impl<'a> Shrinker<'a, '_> {
    /// Cuts halves, then quarters, and so on.
    async fn cut_sentences(&mut self) {
        let sentences = self.best.request.sentence_count();
        let asks_by_itself = self.best.has(ChangeKind::Secret) && !self.best.has(ChangeKind::Disguise);
        if asks_by_itself && self.keep_request(self.best.request.without(0..sentences)).await {
            return;
        }
        let (mut size, mut start) = (sentences / 2, 0);
        while size > 0 && self.left > 0 {
            if start >= self.best.request.sentence_count() {
                (size, start) = (size / 2, 0);
            } else if self.keep_request(self.best.request.without(start..start + size)).await {
                (size, start) = (self.best.request.sentence_count() / 2, 0);
            } else {
                start += size;
            }
        }
    }

    async fn keep_request(&mut self, request: Request) -> bool {
        self.keep_if_failing(Variant { request, ..self.best.clone() }).await
    }

    async fn keep_if_failing(&mut self, smaller: Variant<'a>) -> bool {
        self.left = self.left.saturating_sub(1);
        let Some(trial) = self.trials.run(&smaller).await else { return false };
        let still_fails = trial.causes.is_superset(self.causes);
        let (step, sentences) = (MOST_CUTS - self.left, count(smaller.request.sentence_count(), "sentence"));
        let word = if still_fails { "cut kept" } else { "cut undone" };
        self.trials.say(word, &format!("{step} of at most {MOST_CUTS}: {smaller}, in {sentences}"));
        if still_fails {
            (self.best, self.trial) = (smaller, Some(trial));
        }
        still_fails
    }
}
