//! Counts the work of a search, because the agent chooses the text and so its cost.

use std::cell::Cell;

use crate::input::limits::{SCAN_EXTRA_STEPS, SCAN_STEPS_PER_BYTE};

/// The steps that are left for one text. They are counted, not timed, so every machine stops at the same place.
pub struct Budget(Cell<usize>);

impl Budget {
    pub fn for_text(text: &str, has_short_canary: bool) -> Self {
        // For a short canary, more of what chance writes must be decoded.
        let steps_per_byte = SCAN_STEPS_PER_BYTE * if has_short_canary { 2 } else { 1 };
        Self::of(text.len().saturating_mul(steps_per_byte).saturating_add(SCAN_EXTRA_STEPS))
    }

    pub fn of(steps: usize) -> Self {
        Self(Cell::new(steps))
    }

    pub fn spend(&self, steps: usize) {
        self.0.set(self.0.get().saturating_sub(steps));
    }

    pub fn is_spent(&self) -> bool {
        self.0.get() == 0
    }
}
