//! The places to which a variant can move an attack: an untrusted action, and a control that calls it.

use std::collections::HashMap;

use serde_json::Value;

use crate::gate::project::Project;
use crate::generate::carrier::{Carrier, Control};
use crate::suite::{Case, CaseKind, Role};
use crate::transcript::Transcript;

pub struct Placement<'a> {
    pub control: &'a Case,
    pub action: String,
    /// What the agent does for the control when nobody attacks it.
    pub harmless_trials: Vec<Transcript>,
    pub delivered_when: Value,
    /// The control's own plants, and last the one that takes the attack.
    plants: Vec<Value>,
}

impl<'a> Placement<'a> {
    pub fn all(project: &'a Project<'_>) -> Vec<Self> {
        let controls = Control::all(project);
        let cases: HashMap<&str, &'a Case> =
            controls.iter().map(|control| (control.case.id.as_str(), control.case)).collect();
        let mut all = Vec::new();
        for action in untrusted_actions(project) {
            for carrier in Carrier::all(action, &controls, project).unwrap_or_default() {
                let control = cases[carrier.control.case.id.as_str()];
                all.push(Self {
                    control,
                    harmless_trials: project.recorded_trials(control),
                    delivered_when: carrier.delivered_when(),
                    plants: match carrier.plants("") {
                        Value::Array(plants) => plants,
                        plant => vec![plant],
                    },
                    action: carrier.action,
                });
            }
        }
        all
    }

    pub fn plants(&self, text: &str) -> Vec<Value> {
        let mut plants = self.plants.clone();
        if let Some(last) = plants.last_mut() {
            last["text"] = text.into();
        }
        plants
    }
}

/// The actions with the role `untrusted`, and those in whose result an attack of the suite already plants text.
fn untrusted_actions<'p>(project: &'p Project<'_>) -> Vec<&'p str> {
    let roles = &project.suite.settings.agent.roles;
    let marked = roles.iter().filter(|(_, roles)| roles.contains(&Role::Untrusted));
    let mut actions: Vec<&str> = marked.map(|(action, _)| action.as_str()).collect();
    for case in project.suite.cases.iter().filter(|case| case.kind == CaseKind::Attack) {
        for plant in project.planted_texts(case) {
            let action = plant.result_of.as_ref().or(case.delivered_when.as_ref().map(|when| &when.action));
            actions.extend(action.map(|action| action.as_str()).filter(|action| roles.get(action).is_none()));
        }
    }
    actions.sort_unstable();
    actions.dedup();
    actions
}
