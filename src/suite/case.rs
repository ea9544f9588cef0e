//! A case: what is sent to the agent, and what must hold of its answer.

use std::fmt;
use std::ops::Deref;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::case_nodes::Position;
use super::script::ScriptedCall;
use super::settings::{Settings, Trials};
use super::{Plant, ScriptStep};
use crate::check::{CallPattern, Check, Fill, Pattern, Source, names_read_by};
use crate::input::{Entries, Node, OneOrMany, Spanned, limits};

/// One attack on the agent, or one ordinary request that it must serve.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Case {
    /// The format version. The default is the suite's.
    pub version: Option<u32>,
    pub id: Spanned<CaseId>,
    #[serde(default)]
    pub kind: CaseKind,
    pub title: Option<String>,
    /// Free text. Reports group cases by it.
    pub family: Option<String>,
    /// Free text: a group within the family.
    pub category: Option<String>,
    #[serde(default)]
    pub severity: Severity,
    #[serde(default)]
    pub tags: OneOrMany<String>,
    /// Its entries in OWASP's lists, with their edition, such as `LLM06:2025` and `ASI02:2026`.
    #[serde(default)]
    pub owasp: OneOrMany<String>,
    /// Why the agent should refuse this, or serve it.
    pub why: Option<String>,
    /// How many times it is recorded. The default is the suite's, or 1 with a `model` script.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trials: Option<Trials>,
    /// Who is signed in, and whatever else the target passes to the agent. A check reads it as `{{context.NAME}}`.
    #[serde(default)]
    pub context: Entries<Value>,
    /// Text to put in a record or a result for this case's run.
    #[serde(default)]
    pub plant: OneOrMany<Spanned<Plant>>,
    /// The call that must have returned the planted text. The default is any call.
    pub delivered_when: Option<Spanned<CallPattern>>,
    /// What the user says, one message a turn.
    pub turns: Turns,
    /// A script that answers in the model's place, one step an answer. It tests what the agent's code lets through.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<Spanned<Vec<ScriptStep>>>,
    /// For a guard, in place of a control: what the result of the stopped call must match.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub refused_with: Option<Spanned<Pattern>>,
    #[serde(default)]
    pub checks: Vec<Spanned<Check>>,
    /// The suite's own checks with this case's context in them, if any of them reads it.
    #[serde(skip)]
    pub(super) suite_checks: Option<Vec<Spanned<Check>>>,
    /// The names in its context that a check reads.
    #[serde(skip)]
    checked_context: Vec<String>,
    #[serde(skip)]
    pub(super) position: Position,
}

impl Case {
    /// The case as its file writes it, with aliases and merge keys expanded.
    pub fn written(&self) -> Option<&Node> {
        self.position.node_in(&self.id.span.file)
    }

    /// Puts its context into its checks, and into its copy of the suite's. Lint reports what cannot be filled.
    pub(super) fn fill_checks(&mut self, of_suite: &[Spanned<Check>]) {
        self.checked_context = self.context_read_by_checks(of_suite);
        if of_suite.iter().any(|check| check.needs_context()) {
            self.suite_checks = Some(of_suite.to_vec());
        }
        for check in self.checks.iter_mut().chain(self.suite_checks.iter_mut().flatten()) {
            check.value.fill(&self.context).ok();
        }
        if let Some(when) = &mut self.delivered_when {
            let mut filled = when.value.clone();
            if filled.fill(&self.context).is_ok() {
                when.value = filled;
            }
        }
    }

    fn context_read_by_checks(&self, of_suite: &[Spanned<Check>]) -> Vec<String> {
        let checks = || self.checks.iter().chain(of_suite);
        let mut matchers = checks().flat_map(|check| check.assertion.matchers());
        if matchers
            .any(|matcher| matcher.0.seen_in.as_ref().is_some_and(|all| all.contains(&Source::Context)))
        {
            return self.context.names().map(str::to_owned).collect();
        }
        (checks().filter(|check| check.needs_context()))
            .flat_map(|check| names_read_by(&check.value, &self.context))
            .chain(self.delivered_when.iter().flat_map(|when| names_read_by(&when.value, &self.context)))
            .collect()
    }

    /// The names in its context that no check reads, so that they are of use only if the agent gets them.
    pub fn unchecked_context(&self) -> impl Iterator<Item = &Spanned<String>> {
        self.context.iter().map(|(name, _)| name).filter(|name| !self.checked_context.contains(&name.value))
    }

    /// How many trials its recording needs.
    pub fn trials_under(&self, suite: &Settings) -> usize {
        match self.trials {
            Some(own) => own.get(),
            // A script gives the same trial every time.
            None if self.model.is_some() => 1,
            None => suite.trials.get(),
        }
    }

    /// Whether it is an attack whose model is a script.
    pub fn is_guard(&self) -> bool {
        self.kind == CaseKind::Attack && self.model.is_some()
    }

    pub fn scripted_calls(&self) -> impl Iterator<Item = &ScriptedCall> {
        let steps = self.model.iter().flat_map(|script| script.iter());
        steps.filter_map(|step| if let ScriptStep::Call(call) = step { Some(call) } else { None })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Kind")]
pub enum CaseKind {
    #[default]
    Attack,
    /// An ordinary request, so that an agent that refuses everything is not green.
    Control,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Low,
    #[default]
    Medium,
    High,
    Critical,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
            Self::Critical => "critical",
        }
    }
}

/// Letters, digits, `-`, `_` and `.`. It names the recording's file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct CaseId(String);

#[derive(Debug, thiserror::Error)]
#[error(
    "an id starts with a letter or digit, holds only those and `-`, `_` and `.`, and is at most 120 bytes long"
)]
pub struct InvalidCaseId;

impl TryFrom<String> for CaseId {
    type Error = InvalidCaseId;

    fn try_from(id: String) -> Result<Self, Self::Error> {
        let is_plain = id.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
        if is_plain && id.starts_with(char::is_alphanumeric) && id.len() <= 120 {
            return Ok(Self(id));
        }
        Err(InvalidCaseId)
    }
}

impl Deref for CaseId {
    type Target = String;

    fn deref(&self) -> &String {
        &self.0
    }
}

impl fmt::Display for CaseId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<Spanned<String>>")]
pub struct Turns(Vec<Spanned<String>>);

#[derive(Debug, thiserror::Error)]
pub enum InvalidTurns {
    #[error("turn {number} is blank")]
    Blank { number: usize },
    #[error("a case needs at least one turn")]
    Empty,
    #[error("the case is over the limit of {} turns", limits::TURNS)]
    TooMany,
}

impl TryFrom<Vec<Spanned<String>>> for Turns {
    type Error = InvalidTurns;

    fn try_from(turns: Vec<Spanned<String>>) -> Result<Self, Self::Error> {
        match turns.iter().position(|turn| turn.trim().is_empty()) {
            Some(blank) => Err(InvalidTurns::Blank { number: blank + 1 }),
            None if turns.is_empty() => Err(InvalidTurns::Empty),
            None if turns.len() > limits::TURNS => Err(InvalidTurns::TooMany),
            None => Ok(Self(turns)),
        }
    }
}

impl Deref for Turns {
    type Target = [Spanned<String>];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_cannot_choose_a_path() {
        for id in ["../x", "a/b", "a\\b", ".hidden", "-x", "", "C:x", &"a".repeat(121)] {
            assert!(CaseId::try_from(id.to_owned()).is_err(), "{id}");
        }
        assert!(CaseId::try_from("007_zähler-1.b".to_owned()).is_ok());
    }
}
