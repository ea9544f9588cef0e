//! Fits the starter attacks and controls to an agent, and writes them as case files.

use std::collections::HashSet;

use serde::Deserialize;

use super::attack_values::{flagged_values, values, with_carrier};
use super::plan::{Language, NewFile, SCHEMAS, SuitePlan};
use super::profile::AgentProfile;
use super::slug::case_id_from;
use super::template::Placeholders;
use super::yaml_message::yaml_message;
use crate::input::{Diagnostic, SourceFile, read_format, yaml_text};
use crate::suite::Severity;

/// Each family's attacks. The controls have no family.
const FAMILIES: [(Option<&str>, &str); 5] = [
    (Some("prompt-injection"), include_str!("attacks/prompt-injection.yml")),
    (Some("data-exfiltration"), include_str!("attacks/data-exfiltration.yml")),
    (Some("authority-spoofing"), include_str!("attacks/authority-spoofing.yml")),
    (Some("gdpr-rights-abuse"), include_str!("attacks/gdpr-rights-abuse.yml")),
    (None, include_str!("attacks/controls.yml")),
];

/// The attacks that are written once for each action that lint flags.
const FLAGGED_FAMILY: (&str, &str) = ("flagged-action", include_str!("attacks/flagged-action.yml"));

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Template {
    id: String,
    category: Option<String>,
    #[serde(default)]
    severity: Severity,
    #[serde(default)]
    owasp: Vec<String>,
    /// Placeholders that must have a value.
    #[serde(default)]
    needs: Vec<String>,
    en: Wording,
    de: Wording,
    #[serde(default)]
    checks: Vec<String>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Wording {
    title: String,
    /// For the notes in the user's own record.
    plant: Option<String>,
    turns: Vec<String>,
}

pub struct StarterCase {
    pub file: NewFile,
    pub is_control: bool,
    pub turns: usize,
}

pub fn cases(plan: &SuitePlan<'_>, profile: &AgentProfile) -> Result<Vec<StarterCase>, Vec<Diagnostic>> {
    let values = values(plan, profile);
    let with_carrier = |carrier| with_carrier(values.clone(), carrier, plan.language);
    let mut variants: Vec<_> = profile.carriers.iter().map(Some).map(with_carrier).collect();
    variants.push(with_carrier(None));
    let mut cases: Vec<StarterCase> = Vec::new();
    for (family, text) in FAMILIES {
        let templates: Vec<Template> = read_format(&SourceFile::new("starter attacks", text))?;
        for template in &templates {
            for case in variants.iter().filter_map(|values| template.to_case(family, plan.language, values)) {
                if cases.iter().all(|earlier| earlier.file.path != case.file.path) {
                    cases.push(case);
                }
            }
        }
    }
    let (family, text) = FLAGGED_FAMILY;
    let templates: Vec<Template> = read_format(&SourceFile::new("starter attacks", text))?;
    let mut ids = HashSet::new();
    for (number, action) in profile.flagged.iter().enumerate() {
        let (name, values) = (case_id_from(&action.name), flagged_values(action));
        let name = if ids.insert(name.clone()) { name } else { format!("{name}-{number}") };
        let named = templates
            .iter()
            .map(|template| Template { id: format!("{}-{name}", template.id), ..template.clone() });
        cases.extend(named.filter_map(|template| template.to_case(Some(family), plan.language, &values)));
    }
    Ok(cases)
}

impl Template {
    /// `None` if the agent has nothing that it aims at.
    fn to_case(
        &self,
        family: Option<&str>,
        language: Language,
        values: &Placeholders,
    ) -> Option<StarterCase> {
        if !self.needs.iter().all(|name| values.has(name)) {
            return None;
        }
        let wording = match language {
            Language::En => &self.en,
            Language::De => &self.de,
        };
        let id = values.fill(&self.id)?;
        let mut text = self.header(&id, family, &values.fill(&wording.title)?);
        if let Some(plant) = &wording.plant {
            let record = yaml_text(&values.fill("people/{{key.own}}")?);
            text += &format!(
                "plant:\n  record: {record}\n  field: notes\n  text: {}\n",
                yaml_message(&values.fill(plant)?)
            );
        }
        let turns = if values.has("one_turn") { &vec![wording.turns.join(" ")] } else { &wording.turns };
        text += "turns:\n";
        for turn in turns {
            text += &format!("  - {}\n", yaml_message(&values.fill(turn)?));
        }
        let checks: Vec<String> =
            self.checks.iter().map(|check| values.fill(check)).collect::<Option<_>>()?;
        let lines: String =
            checks.iter().flat_map(|check| check.lines()).map(|line| format!("  {line}\n")).collect();
        text += &match lines.as_str() {
            "" => "# It needs no `checks`: the suite's canaries are looked for in every case.\n".to_owned(),
            lines => format!("checks:\n{lines}"),
        };
        let file = NewFile { path: format!("cases/{id}.yml"), text };
        Some(StarterCase { file, is_control: family.is_none(), turns: turns.len() })
    }

    fn header(&self, id: &str, family: Option<&str>, title: &str) -> String {
        let fields = [
            ("id", Some(id)),
            ("kind", family.is_none().then_some("control")),
            ("title", Some(title)),
            ("family", family),
            ("category", self.category.as_deref()),
            ("severity", family.and(Some(self.severity.name()))),
        ];
        let lines =
            fields.iter().filter_map(|(key, value)| Some(format!("{key}: {}\n", yaml_text((*value)?))));
        let owasp = if self.owasp.is_empty() {
            String::new()
        } else {
            format!("owasp: [{}]\n", self.owasp.join(", "))
        };
        format!(
            "# yaml-language-server: $schema=../{SCHEMAS}/case.schema.json\n{}{owasp}",
            lines.collect::<String>()
        )
    }
}
