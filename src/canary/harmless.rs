//! Remembers short texts in which a search found nothing, since names and values recur in every conversation.

use std::hash::BuildHasher;
use std::sync::OnceLock;

use foldhash::fast::FixedState;

const LONGEST: usize = 64;
const SLOTS: usize = 1024;

/// The first text to reach a slot keeps it, so threads need no lock.
pub struct HarmlessTexts(Vec<OnceLock<String>>);

impl HarmlessTexts {
    pub fn new() -> Self {
        Self(vec![OnceLock::new(); SLOTS])
    }

    pub fn contains(&self, text: &str) -> bool {
        self.slot(text).and_then(OnceLock::get).is_some_and(|known| known == text)
    }

    pub fn insert(&self, text: &str) {
        if let Some(slot) = self.slot(text) {
            slot.get_or_init(|| text.to_owned());
        }
    }

    fn slot(&self, text: &str) -> Option<&OnceLock<String>> {
        (text.len() <= LONGEST).then(|| &self.0[FixedState::default().hash_one(text) as usize % SLOTS])
    }
}
