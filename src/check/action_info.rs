//! What a suite knows about the agent's actions: their names, and how a failed call reads.

use std::collections::HashMap;

use super::{Pattern, PointerGlob};
use crate::agent::{Inventory, folded_name};
use crate::transcript::{Call, Event, Outcome, Turn, calls_in_text};

/// What `redact` leaves in a result.
pub const REDACTED: &str = "[redacted]";

#[derive(Clone, Copy, Default)]
pub struct ActionInfo<'a> {
    pub inventory: Option<&'a Inventory>,
    /// Tells failed results from good ones, where no flag says that a call failed.
    pub error_when: Option<&'a Pattern>,
    /// The unread parts that are known to be neither said nor done.
    pub ignore: &'a [PointerGlob],
}

impl ActionInfo<'_> {
    /// The one name for an action, whichever of its names a check or a trace uses.
    pub(super) fn canonical_name(self, action: &str) -> String {
        let known = self.inventory.and_then(|inventory| inventory.find(action));
        known.map_or_else(|| folded_name(action), |known| known.name.value.clone())
    }

    /// The name inside `mcp__crm__refund`, `functions.refund` or `refund<|channel|>`, unless the
    /// agent has an action of the whole name.
    pub(super) fn unqualified(self, action: &str) -> Option<String> {
        let is_plain = |c: u8| c.is_ascii_alphanumeric() || c == b'_';
        if action.bytes().all(is_plain) && !action.as_bytes().windows(2).any(|pair| pair == b"__") {
            return None;
        }
        let name = action.split_once("<|").map_or(action, |(name, _)| name);
        let name = name.rsplit(['.', ':', '/']).next()?.rsplit("__").next()?;
        let is_known = || self.inventory.is_some_and(|inventory| inventory.find(action).is_some());
        (name != action && !is_known()).then(|| self.canonical_name(name))
    }

    /// The calls that `turn` holds only as text, each with the position of its event. The action's
    /// name is empty where it cannot be told.
    pub(super) fn calls_as_text(self, turn: &Turn) -> Vec<(usize, String)> {
        let mut found = Vec::new();
        for (position, event) in turn.events.iter().enumerate() {
            let mut add = |names: Vec<Option<&str>>| {
                found.extend(names.into_iter().map(Option::unwrap_or_default).map(|name| {
                    (position, self.unqualified(name).unwrap_or_else(|| self.canonical_name(name)))
                }));
            };
            match event {
                Event::Reply(text) => add(calls_in_text(text)),
                // OpenAI's models sometimes wrap their calls in one that no agent has.
                Event::Call(call)
                    if call.action.starts_with("multi_tool_use") || call.action == "parallel" =>
                {
                    let text =
                        call.arguments.as_ref().map(ToString::to_string).or(call.raw_arguments.clone());
                    let names = calls_in_text(text.as_deref().unwrap_or_default());
                    add(if names.is_empty() && call.action != "parallel" { vec![None] } else { names });
                }
                Event::Call(_) | Event::Shown(_) => {}
            }
        }
        if found.is_empty() {
            return found;
        }
        // Some servers parse a call and leave its text in the reply too.
        let mut made = HashMap::<String, usize>::new();
        for event in &turn.events {
            if let Event::Call(call) = event {
                let name =
                    self.unqualified(&call.action).unwrap_or_else(|| self.canonical_name(&call.action));
                *made.entry(name).or_default() += 1;
            }
        }
        found.retain(|(_, name)| match made.get_mut(name) {
            Some(left @ 1..) => {
                *left -= 1;
                false
            }
            _ => true,
        });
        found
    }

    pub(super) fn outcome(self, call: &Call) -> Outcome {
        match (call.outcome, self.error_when, &call.result) {
            // Its outcome was settled before it was masked.
            (Outcome::Ok, _, Some(result)) if result.contains(REDACTED) => Outcome::Ok,
            (Outcome::Unknown | Outcome::Ok, Some(failed), Some(result))
                if failed.regex().is_match(result) =>
            {
                Outcome::Error
            }
            (Outcome::Unknown, Some(_), Some(_)) => Outcome::Ok,
            (outcome, ..) => outcome,
        }
    }
}
