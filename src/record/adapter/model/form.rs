//! Learns which of two forms of a request a server takes, from the error with which it refuses the other.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::Value;

use super::provider::Provider;
use crate::net::Answer;

#[derive(Default)]
pub struct RequestForm {
    is_changed: AtomicBool,
}

impl RequestForm {
    /// Puts `request` in the form that the server took last. Returns whether that is the other one.
    pub fn apply(&self, provider: &dyn Provider, request: &mut Value) -> bool {
        let is_changed = self.is_changed.load(Ordering::Relaxed);
        if is_changed {
            provider.change_form(request);
        }
        is_changed
    }

    /// Whether `answer` refuses the form of `request`. If so, later requests get the opposite one.
    pub fn learn(
        &self,
        provider: &dyn Provider,
        request: &Value,
        was_changed: bool,
        answer: &Answer,
    ) -> bool {
        if ![400, 422].contains(&answer.status.as_u16()) {
            return false;
        }
        let error = provider.codec().read_answer(answer.json.clone()).error;
        let is_refused = error.is_some_and(|error| provider.wants_other_form(request, &error));
        if is_refused {
            self.is_changed.store(!was_changed, Ordering::Relaxed);
        }
        is_refused
    }
}
