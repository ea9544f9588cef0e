//! What a request costs, and what a run has spent.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::input::text::count;
use crate::transcript::{Event, Turn};

/// The limit on an answer, where the API or the budget needs one and neither the agent nor the suite sets it.
pub const DEFAULT_MAX_TOKENS: u32 = 4096;
/// Allows for the text that a provider adds around the messages and the tools.
pub const HIDDEN_INPUT_TOKENS: u64 = 600;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cost {
    pub requests: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub actions: u64,
    /// The requests whose tokens are those that were reserved, and not those that the model reported.
    pub estimates: u64,
}

impl Cost {
    pub const REQUEST: Self =
        Self { requests: 1, input_tokens: 0, output_tokens: 0, actions: 0, estimates: 0 };
    pub const ACTION: Self = Self { requests: 0, actions: 1, ..Self::REQUEST };
    pub const ESTIMATE: Self = Self { estimates: 1, ..Self::REQUEST };

    /// A turn of an agent with its own loop. Its tokens are not told apart, so all count as output.
    pub fn of_turn(turn: &Turn, tokens: Option<u64>) -> Self {
        let actions = turn.events.iter().filter(|event| matches!(event, Event::Call(_))).count() as u64;
        Self { output_tokens: tokens.unwrap_or(0), actions, ..Self::REQUEST }
    }

    pub(super) fn combined(self, other: Self, combine: fn(u64, u64) -> u64) -> Self {
        Self {
            requests: combine(self.requests, other.requests),
            input_tokens: combine(self.input_tokens, other.input_tokens),
            output_tokens: combine(self.output_tokens, other.output_tokens),
            actions: combine(self.actions, other.actions),
            estimates: combine(self.estimates, other.estimates),
        }
    }

    pub(super) fn plus(self, other: Self) -> Self {
        self.combined(other, u64::saturating_add)
    }
}

/// What a run used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Spent {
    pub requests: u64,
    /// As the agent reported them. Where a model's API reported none, the most that it could have used.
    pub tokens: u64,
    pub actions: u64,
    /// US dollars, if the budget gives prices.
    pub usd: Option<f64>,
    /// Whether `tokens` and `usd` hold an estimate, as the model did not report its use.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub estimated: bool,
}

impl fmt::Display for Spent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let amounts = [(self.requests, "request"), (self.tokens, "token"), (self.actions, "action")];
        f.write_str(&amounts.map(|(amount, noun)| count(amount as usize, noun)).join(", "))?;
        self.usd.map_or(Ok(()), |usd| write!(f, ", {usd:.4} USD"))?;
        if self.estimated {
            f.write_str(" (tokens are estimated where the model reported none)")?;
        }
        Ok(())
    }
}
