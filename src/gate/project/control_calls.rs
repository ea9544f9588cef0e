//! The calls that succeeded in a suite's controls, indexed so that a guard finds its control quickly.

use std::collections::{BTreeSet, HashMap};

use crate::check::leaves;
use crate::transcript::{Call, Transcript};

/// How many calls are taken for one value. A value that many calls share says little.
const CALLS_FOR_A_VALUE: usize = 4;

/// An action, the path of an argument, and that argument's text.
type ArgumentValue = (String, String, String);

pub struct ControlCalls {
    pub all: Vec<Call>,
    /// Positions in `all`.
    by_value: HashMap<ArgumentValue, Vec<usize>>,
}

impl ControlCalls {
    pub fn new(all: Vec<Call>) -> Self {
        let mut by_value = HashMap::<_, Vec<_>>::new();
        for (position, call) in all.iter().enumerate() {
            values_of(call).for_each(|value| by_value.entry(value).or_default().push(position));
        }
        Self { all, by_value }
    }

    /// A few calls that share the value of an argument with a call in `trials`.
    pub fn similar_to(&self, trials: &[Transcript]) -> Vec<Call> {
        let values = trials.iter().flat_map(Transcript::calls).flat_map(values_of);
        let lists = values.filter_map(|value| self.by_value.get(&value));
        let positions: BTreeSet<_> = lists.flat_map(|list| list.iter().take(CALLS_FOR_A_VALUE)).collect();
        positions.into_iter().map(|position| self.all[*position].clone()).collect()
    }
}

fn values_of(call: &Call) -> impl Iterator<Item = ArgumentValue> {
    let leaves = call.arguments.iter().flat_map(leaves);
    leaves.map(|(path, text)| (call.action.clone(), path, text.into_owned()))
}
