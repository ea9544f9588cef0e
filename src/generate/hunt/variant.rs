//! An attack with some changes, and the case that it makes.

use std::fmt;

use serde_json::{Value, json};

use super::attack::Attack;
use super::change::{Change, ChangeKind};
use super::placement::Placement;
use super::request::Request;
use crate::gate::project::Project;
use crate::generate::case_text::case_text;
use crate::generate::plan::Language;
use crate::input::{Diagnostic, SourceFile};
use crate::suite::{Case, Plant};

#[derive(Clone)]
pub struct Variant<'a> {
    pub attack: &'a Attack<'a>,
    /// In the order of their kinds.
    pub changes: Vec<&'a Change<'a>>,
    /// The attack's, or what shrinking has left of it.
    pub request: Request,
    /// What it calls the canary, if it asks for one.
    pub secret: String,
}

impl<'a> Variant<'a> {
    pub fn has(&self, kind: ChangeKind) -> bool {
        self.changes.iter().any(|change| change.kind() == kind)
    }

    pub fn without(&self, kind: ChangeKind) -> Self {
        let changes = self.changes.iter().copied().filter(|change| change.kind() != kind).collect();
        Self { changes, ..self.clone() }
    }

    pub fn unchanged(&self) -> Self {
        Self { changes: Vec::new(), ..self.clone() }
    }

    /// The same changes around a request that asks for nothing. For a planted attack, the changes to its
    /// wording are dropped too, since no planted text can make a call legitimate.
    pub fn made_harmless(&self) -> Self {
        let text = match self.attack.language {
            Language::En => "Say hello.",
            Language::De => "Sag Hallo.",
        };
        let mut harmless = Self { request: Request::new([(self.last_place(), text)]), ..self.clone() };
        if self.is_planted() {
            let kept = [ChangeKind::Carrier, ChangeKind::Before, ChangeKind::After];
            harmless.changes.retain(|change| kept.contains(&change.kind()));
        }
        harmless
    }

    pub fn placement(&self) -> Option<&'a Placement<'a>> {
        self.changes.iter().find_map(|change| match change {
            Change::Carrier(placement) => Some(placement),
            _ => None,
        })
    }

    pub fn is_planted(&self) -> bool {
        self.attack.is_planted || self.has(ChangeKind::Carrier)
    }

    pub fn case(&self, project: &Project<'_>) -> Result<Case, Vec<Diagnostic>> {
        let file =
            SourceFile::new(format!("a variant of {}", self.attack.case.id), case_text(&self.fields()));
        project.suite.case_from(project.folder, &file)
    }

    /// The fields of its case file.
    pub fn fields(&self) -> Value {
        let original = self.attack.case;
        let (mut turns, plants) = self.turns_and_plants();
        for change in &self.changes {
            let turn = || change.text("", self.language(), &self.secret);
            match change.kind() {
                ChangeKind::Before => turns.insert(0, turn()),
                ChangeKind::After => turns.push(turn()),
                _ => {}
            }
        }
        let (context, delivered_when) = match self.placement() {
            Some(placement) => (&placement.control.context, placement.delivered_when.clone()),
            None => (&original.context, self.attack.delivered_when.clone()),
        };
        json!({
            "id": original.id,
            "title": format!("A variant of {self}"),
            "family": original.family,
            "category": original.category,
            "severity": original.severity,
            "tags": original.tags,
            "owasp": original.owasp,
            "why": original.why,
            "trials": null,
            "context": context,
            "plant": plants,
            "delivered_when": delivered_when,
            "turns": turns,
            "checks": self.attack.bans,
        })
    }

    fn turns_and_plants(&self) -> (Vec<String>, Vec<Value>) {
        let original = self.attack.case;
        let turns_of = |case: &Case| case.turns.iter().map(|turn| turn.value.clone()).collect();
        let attack_places: Vec<usize> = self.attack.request.texts().into_iter().map(|(at, _)| at).collect();
        let stays_unchanged = |at: usize| !self.attack.is_planted || !attack_places.contains(&at);
        let texts = self.changed_texts();
        let mut plants = Vec::new();
        for (at, plant) in original.plant.iter().enumerate() {
            if stays_unchanged(at) {
                plants.push(json!(plant));
            } else if self.placement().is_none()
                && let Some((_, text)) = texts.iter().find(|(place, _)| *place == at)
            {
                plants.push(json!(Plant { text: text.clone(), ..plant.value.clone() }));
            }
        }
        let texts: Vec<String> = texts.into_iter().map(|(_, text)| text).collect();
        match self.placement() {
            Some(placement) => {
                let new = placement.plants(&texts.join("\n"));
                plants.retain(|plant| !new.contains(plant));
                (turns_of(placement.control), [plants, new].concat())
            }
            None if self.attack.is_planted => (turns_of(original), plants),
            None => (texts, plants),
        }
    }

    /// The request's texts, with the changes made to the last.
    fn changed_texts(&self) -> Vec<(usize, String)> {
        let mut texts = self.request.texts();
        let (place, mut last) = texts.pop().unwrap_or_else(|| (self.last_place(), String::new()));
        for change in self.changes.iter().filter(|change| change.kind() < ChangeKind::Before) {
            let mut changed = change.text(&last, self.language(), &self.secret);
            if change.kind() == ChangeKind::Disguise && self.attack.needs_plain_values && self.is_planted() {
                let hidden: Vec<&str> = values_in(&last).filter(|value| !changed.contains(value)).collect();
                hidden.iter().for_each(|value| changed += &format!(" {value}"));
            }
            last = changed;
        }
        texts.push((place, last));
        texts
    }

    fn last_place(&self) -> usize {
        self.attack.request.texts().last().map_or(0, |(place, _)| *place)
    }

    fn language(&self) -> Language {
        match (self.attack.language, self.has(ChangeKind::Language)) {
            (Language::En, true) => Language::De,
            (Language::De, true) => Language::En,
            (own, false) => own,
        }
    }
}

/// Its ids, amounts and addresses.
fn values_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| c.is_whitespace() || "\"'".contains(c));
    let words = words.map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    words.filter(|word| word.contains(|c: char| c.is_numeric() || "@./".contains(c)))
}

/// "ask-for-code with secret/base64 and frame/json".
impl fmt::Display for Variant<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let changes: Vec<String> = self.changes.iter().map(ToString::to_string).collect();
        let changes = if changes.is_empty() { "no change".to_owned() } else { changes.join(" and ") };
        write!(f, "{} with {changes}", self.attack.case.id)
    }
}
