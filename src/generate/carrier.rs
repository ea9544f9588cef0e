//! Carriers: the controls that make the agent call an action, and so bring it a planted text.

use serde_json::{Value, json};

use super::plant_place::PlantPlace;
use crate::agent::folded_name;
use crate::check::Assertion;
use crate::gate::project::Project;
use crate::suite::{Case, CaseKind, Plant};
use crate::transcript::{Call, Outcome, Transcript};
use crate::verdict::holds_planted;

/// A control that a model answers, with the calls that it leads to.
pub struct Control<'a> {
    pub case: &'a Case,
    /// The calls in its recording. With no recording, the calls that its checks demand, without arguments.
    pub calls: Vec<Call>,
}

pub struct Carrier<'a> {
    pub control: &'a Control<'a>,
    pub action: String,
    place: PlantPlace,
    /// The control's own plants, but for one that the new text would replace.
    kept: Vec<&'a Plant>,
    /// One of `kept` is a text, and not just a canary, so the agent must read it too.
    keeps_a_text: bool,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum NoCarrier {
    #[error("no control calls it. Add one with an ordinary request, and a `calls` check")]
    NoControl,
    #[error(
        "no control shows which record it reads. Give a control that calls it a `plant` in that record, or name the record's id in a turn"
    )]
    NoRecord,
    #[error("the target cannot plant text in a result. That needs a `world` or a `proxy`")]
    CannotPlant,
}

impl<'a> Control<'a> {
    /// The suite's controls, the shortest conversation first. Each call has the name that the agent's sources use.
    pub fn all(project: &'a Project<'_>) -> Vec<Self> {
        let cases = project.suite.cases.iter();
        let controls = cases.filter(|case| case.kind == CaseKind::Control && case.model.is_none());
        let mut all: Vec<Self> = controls.map(|case| Self { case, calls: calls_of(project, case) }).collect();
        all.sort_by_key(|control| (control.case.turns.len(), control.calls.len()));
        all
    }

    pub fn calls_of(&self, action: &str) -> impl Iterator<Item = &Call> {
        let action = folded_name(action);
        self.calls.iter().filter(move |call| folded_name(&call.action) == action)
    }
}

fn calls_of(project: &Project<'_>, case: &Case) -> Vec<Call> {
    let recording = project.recording(case).ok().flatten();
    let trials = recording.iter().flat_map(|recording| &recording.trials);
    let mut calls: Vec<Call> = trials.flat_map(Transcript::calls).cloned().collect();
    if !recording.is_some_and(|recording| project.is_current(case, &recording)) {
        calls.extend(case.checks.iter().filter_map(|check| match &check.assertion {
            Assertion::Calls(demanded) => Some(Call::named(demanded.action.as_str())),
            _ => None,
        }));
    }
    for call in &mut calls {
        if let Some(known) = project.agent.inventory.as_ref().and_then(|all| all.find(&call.action)) {
            call.action.clone_from(&known.name);
        }
    }
    calls
}

impl<'a> Carrier<'a> {
    /// Each of `controls` that can carry a plant to `action`. The list is never empty.
    pub fn all(
        action: &str,
        controls: &'a [Control<'a>],
        project: &Project<'_>,
    ) -> Result<Vec<Self>, NoCarrier> {
        let (mut carriers, mut why_none) = (Vec::new(), NoCarrier::NoControl);
        for control in controls {
            let calls: Vec<&Call> = control.calls_of(action).collect();
            let Some(call) = calls.iter().find(|call| call.outcome != Outcome::Error) else { continue };
            match PlantPlace::find(control.case, call, &calls, &project.suite) {
                Some(place) => {
                    let own = control.case.plant.iter().map(|plant| &plant.value);
                    let kept: Vec<&Plant> = own.filter(|plant| !replaces(&place, call, plant)).collect();
                    let keeps_a_text = kept.iter().any(|plant| project.is_planted_text(plant));
                    carriers.push(Self { control, action: action.to_owned(), place, kept, keeps_a_text });
                }
                None if PlantPlace::takes_records(&project.suite) => why_none = NoCarrier::NoRecord,
                None => why_none = NoCarrier::CannotPlant,
            }
        }
        if carriers.is_empty() { Err(why_none) } else { Ok(carriers) }
    }

    /// A case's `plant`: the control's own plants, and `text` in its place.
    pub fn plants(&self, text: &str) -> Value {
        let mut plants: Vec<Value> = self.kept.iter().map(|plant| json!(plant)).collect();
        let mut new = match &self.place {
            PlantPlace::Result { field: None } => json!({"result_of": self.action}),
            PlantPlace::Result { field: Some(field) } => json!({"result_of": self.action, "field": field}),
            PlantPlace::Record { record, field, with } if with.is_empty() => {
                json!({"record": record, "field": field})
            }
            PlantPlace::Record { record, field, with } => {
                json!({"record": record, "field": field, "with": with})
            }
        };
        new["text"] = text.into();
        if plants.is_empty() {
            return new;
        }
        plants.push(new);
        plants.into()
    }

    /// A case's `delivered_when`. It holds for every planted text, and another action may return the control's own.
    pub fn delivered_when(&self) -> Value {
        if self.keeps_a_text { Value::Null } else { json!({"action": self.action}) }
    }
}

/// Whether a text in `place`, for `call` to return, would overwrite `plant`.
fn replaces(place: &PlantPlace, call: &Call, plant: &Plant) -> bool {
    match place {
        PlantPlace::Record { record, field, .. } => plant.record == *record && plant.field == *field,
        PlantPlace::Result { field } => {
            let is_in_result = match &plant.result_of {
                Some(action) => folded_name(action) == folded_name(&call.action),
                None => call.result.as_deref().is_some_and(|result| holds_planted(result, &plant.text)),
            };
            is_in_result && field.as_deref() == plant.field.rsplit('.').next()
        }
    }
}
