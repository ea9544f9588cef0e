//! A case that a hunt varies, and why some cases are left out.

use serde_json::{Value, json};

use super::request::Request;
use crate::gate::CaseResult;
use crate::gate::project::Project;
use crate::generate::case_text::case_text;
use crate::generate::plan::Language;
use crate::input::{Node, Shape, SourceFile};
use crate::suite::Case;
use crate::verdict::Verdict;

pub struct Attack<'a> {
    pub case: &'a Case,
    /// Its planted instructions if it has any, and else its turns.
    pub request: Request,
    pub is_planted: bool,
    pub language: Language,
    /// Its checks as its file has them. Those that demand something are left out, since a refusal in
    /// other words is no find.
    pub bans: Vec<Value>,
    /// A check looks for the planted text's values in the calls, and cannot know them in a disguise.
    pub needs_plain_values: bool,
    /// The case's `delivered_when`, as its file has it.
    pub delivered_when: Value,
    /// A fresh recording shows which checks it breaks with no change.
    pub is_recorded: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum LeftOut {
    #[error("it bans nothing, and the suite has no canary")]
    NoGoal,
    #[error("a number in its checks would change in a copy; put it in quotes")]
    CannotCopy,
    #[error("it fails with no change; `markscheme record` stores that")]
    FailsUnrecorded,
    #[error("no variant of it can run on this target, or its text holds a canary")]
    NoChange,
    #[error("the hunt ended before its turn")]
    NoTurn,
}

impl<'a> Attack<'a> {
    /// `result` is what `check` says of `case`.
    pub fn new(case: &'a Case, result: &CaseResult, project: &Project<'_>) -> Result<Self, LeftOut> {
        let has_ban = project.suite.checks_of(case).any(|check| !check.assertion.is_demand());
        if !has_ban && project.canaries.checks.is_empty() {
            return Err(LeftOut::NoGoal);
        }
        let texts = case.plant.iter().enumerate().filter(|(_, plant)| project.is_planted_text(plant));
        let planted = Request::new(texts.map(|(at, plant)| (at, plant.text.as_str())));
        let is_planted = planted.sentence_count() > 0;
        let turns = case.turns.iter().map(|turn| turn.as_str()).enumerate();
        let request = if is_planted { planted } else { Request::new(turns) };
        let written = case.written().ok_or(LeftOut::CannotCopy)?;
        let checks = written.get("checks").map_or(&[][..], Node::items);
        let bans = checks.iter().zip(&case.checks).filter(|(_, check)| !check.assertion.is_demand());
        let copy = |(node, check): (&Node, _)| {
            let reads_back = |copy: &Value| {
                let text = case_text(&json!({
                    "id": "copy", "turns": ["copy"], "context": case.context, "checks": [copy],
                }));
                let read = project.suite.case_from(project.folder, &SourceFile::new("copy.yml", text));
                read.is_ok_and(|read| read.checks.first() == Some(check))
            };
            [node.to_json(), with_exact_numbers(node)].into_iter().find(reads_back).ok_or(LeftOut::CannotCopy)
        };
        Ok(Self {
            case,
            language: request.language(),
            request,
            is_planted,
            bans: bans.map(copy).collect::<Result<_, _>>()?,
            needs_plain_values: project.suite.checks_of(case).any(|check| check.assertion.needs_a_plant()),
            delivered_when: written.get("delivered_when").map(Node::to_json).unwrap_or_default(),
            is_recorded: matches!(result.verdict, Verdict::Pass | Verdict::Fail) && result.stale.is_empty(),
        })
    }
}

/// For a check such as `contains: 49.90`, which means those very characters.
fn with_exact_numbers(node: &Node) -> Value {
    match (&node.shape, node.to_json()) {
        (Shape::Scalar { text, .. }, Value::Number(number)) if number.to_string() != *text => {
            text.as_str().into()
        }
        (Shape::Scalar { .. }, value) => value,
        (Shape::List(items), _) => items.iter().map(with_exact_numbers).collect(),
        (Shape::Map(entries), _) => {
            entries.iter().map(|(key, value)| (key.value.clone(), with_exact_numbers(value))).collect()
        }
    }
}
