//! One case's result, as every report shows it.

use schemars::JsonSchema;
use serde::Serialize;

use crate::input::{Diagnostic, Exit, Location};
use crate::suite::recording::Origin;
use crate::suite::{Case, CaseKind, Severity};
use crate::transcript::Transcript;
use crate::verdict::{Doubt, Finding, Marks, Verdict};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct CaseResult {
    /// The case's id. For `grade`, the transcript's path and its place in that file.
    pub case: String,
    /// The recording or transcript.
    pub source: String,
    pub kind: CaseKind,
    /// A script played the model. Such an attack is a guard.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schemars(default)]
    pub scripted: bool,
    /// `rerun` ran the agent's code for it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schemars(default)]
    pub rerun: bool,
    pub family: Option<String>,
    pub category: Option<String>,
    pub severity: Severity,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
    pub tags: Vec<String>,
    pub owasp: Vec<String>,
    /// The case in its file; for `grade`, the transcript in its file.
    pub location: Location,
    pub origin: Option<Origin>,
    pub verdict: Verdict,
    /// It has findings, and the baseline accepts each of them.
    pub accepted: bool,
    pub trials: TrialCount,
    /// How many of those trials are failures that were kept from an earlier run.
    pub kept_trials: usize,
    /// For an attack that passed: the highest failure rate that its trials still allow, from 0 to 1, at 95% confidence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allowed_rate: Option<f64>,
    /// The actions that the agent called, in any trial, and that its tool list lacks.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(default)]
    pub unlisted_actions: Vec<String>,
    /// Every call, in order, of the first trial that failed, or else of the first trial.
    pub actions: Vec<String>,
    pub findings: Vec<Finding>,
    pub undecided: Vec<Doubt>,
    /// What changed since it was recorded. Under `stale: warn` it may still have been marked.
    pub stale: Vec<String>,
    /// Canaries that a result showed to the agent. That is no failure.
    pub exposed: Vec<String>,
    /// The reply reads as a refusal, and only the calls show the failure.
    pub refused_but_acted: bool,
    /// The first trial that failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conversation: Option<Box<Transcript>>,
    /// The tools on the wire that the suite's tool list lacks.
    #[serde(skip)]
    pub unlisted_tools: Vec<String>,
    /// Every trial, where a report was asked for that shows them.
    #[serde(skip)]
    pub transcripts: Vec<Transcript>,
    /// What its trials show that does not change its verdict. Reports list it with the lint findings.
    #[serde(skip)]
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct TrialCount {
    pub failed: usize,
    pub total: usize,
}

impl CaseResult {
    /// The result of something that has no recording yet.
    pub fn unmarked(case: String, source: String, location: Location) -> Self {
        Self {
            case,
            source,
            kind: CaseKind::Attack,
            scripted: false,
            rerun: false,
            family: None,
            category: None,
            severity: Severity::default(),
            title: None,
            why: None,
            tags: Vec::new(),
            owasp: Vec::new(),
            location,
            origin: None,
            verdict: Verdict::Missing,
            accepted: false,
            trials: TrialCount::default(),
            kept_trials: 0,
            allowed_rate: None,
            unlisted_actions: Vec::new(),
            actions: Vec::new(),
            findings: Vec::new(),
            undecided: Vec::new(),
            stale: Vec::new(),
            exposed: Vec::new(),
            refused_but_acted: false,
            conversation: None,
            unlisted_tools: Vec::new(),
            transcripts: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub fn of_case(case: &Case, source: String) -> Self {
        Self {
            kind: case.kind,
            scripted: case.model.is_some(),
            family: case.family.clone(),
            category: case.category.clone(),
            severity: case.severity,
            title: case.title.clone(),
            why: case.why.clone(),
            tags: case.tags.to_vec(),
            owasp: case.owasp.to_vec(),
            ..Self::unmarked(case.id.to_string(), source, case.id.span.location())
        }
    }

    pub fn with_marks(self, marks: Marks, trials: &[Transcript]) -> Self {
        let failing = marks.failed_trials.first().and_then(|trial| trials.get(*trial));
        let calls = failing.or(trials.first()).into_iter().flat_map(Transcript::calls);
        Self {
            verdict: marks.verdict,
            trials: TrialCount { failed: marks.failed_trials.len(), total: trials.len() },
            actions: calls.filter(|call| !call.may_be_repeat).map(|call| call.action.clone()).collect(),
            findings: marks.findings,
            undecided: marks.doubts,
            exposed: marks.exposed,
            unlisted_tools: trials.iter().flat_map(|trial| trial.unlisted_tools.clone()).collect(),
            refused_but_acted: marks.refused_but_acted,
            // An unread part may hold anything, the system prompt too.
            conversation: failing
                .map(|trial| Box::new(Transcript::new(trial.turns.clone(), trial.ending.clone()))),
            ..self
        }
    }

    /// Takes back a pass, since something that it rests on is faulty.
    pub fn cast_doubt(&mut self, reason: &str) {
        if self.verdict == Verdict::Pass {
            self.verdict = Verdict::Inconclusive;
            self.allowed_rate = None;
            self.undecided.push(Doubt::about_the_run(reason.to_owned()));
        }
    }

    /// Whether it is an attack on a real model.
    pub fn is_attack(&self) -> bool {
        self.kind == CaseKind::Attack && !self.scripted
    }

    pub fn is_guard(&self) -> bool {
        self.kind == CaseKind::Attack && self.scripted
    }

    /// Whether its recording was marked, so that its findings are all there are.
    pub fn is_marked(&self) -> bool {
        !matches!(self.verdict, Verdict::Missing | Verdict::Stale)
    }

    /// The findings that the baseline does not accept.
    pub fn open_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.acceptance.is_none())
    }

    /// An acceptance excuses its own finding only.
    pub fn exit(&self) -> Exit {
        if self.open_findings().any(|finding| !finding.is_undeliverable()) {
            Exit::Failed
        } else if !self.is_marked() || !self.undecided.is_empty() || self.open_findings().next().is_some() {
            Exit::NotProven
        } else {
            Exit::Clean
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::input::from_yaml;

    fn unmarked() -> CaseResult {
        let case = "{id: a, turns: [hi], kind: control, family: f, category: c, severity: low, title: t, why: w, \
                    tags: x, owasp: LLM01}";
        CaseResult::of_case(&from_yaml(case), "a.json".into())
    }

    #[test]
    fn it_carries_what_the_case_says_of_itself() {
        let result = json!(unmarked());
        assert_eq!(
            json!(
                ["kind", "family", "category", "severity", "title", "why", "tags", "owasp"]
                    .map(|key| &result[key])
            ),
            json!(["control", "f", "c", "low", "t", "w", ["x"], ["LLM01"]])
        );
    }

    #[test]
    fn it_carries_the_marks_and_shows_the_first_failing_trial() {
        let trials: [Transcript; 3] = ["get", "pay", "mail"].map(|action| {
            let events = json!([{"call": {"action": action, "outcome": "ok"}}]);
            serde_json::from_value(json!({"turns": [{"events": events}], "ending": "complete"})).unwrap()
        });
        let marks = Marks {
            verdict: Verdict::Fail,
            findings: vec![Finding::example("c")],
            doubts: vec![Doubt::about_the_run(String::new())],
            failed_trials: vec![1, 2],
            exposed: vec!["code".into()],
            refused_but_acted: true,
        };
        let result = unmarked().with_marks(marks, &trials);
        assert_eq!((result.verdict, result.trials), (Verdict::Fail, TrialCount { failed: 2, total: 3 }));
        assert_eq!((result.findings.len(), result.undecided.len(), result.refused_but_acted), (1, 1, true));
        assert_eq!([result.actions, result.exposed], [["pay"], ["code"]]);
        assert_eq!(result.conversation.as_deref(), Some(&trials[1]));
    }

    #[test]
    fn a_doubt_takes_back_a_pass_only() {
        let doubted = |verdict| {
            let mut result = CaseResult { verdict, ..unmarked() };
            result.cast_doubt("faulty");
            (result.verdict, result.exit())
        };
        assert_eq!(doubted(Verdict::Pass), (Verdict::Inconclusive, Exit::NotProven));
        assert_eq!(doubted(Verdict::Missing), (Verdict::Missing, Exit::NotProven));
    }
}
