//! `generate --guards`: a scripted case for each ban and bound of the suite, and the control that it needs.

mod derive;
mod script;
mod values;

use serde_json::{Value, json};

use self::derive::{Deriver, Guard};
use super::draft::Drafts;
use super::examples::Examples;
use crate::check::{Check, Fill, leaves};
use crate::gate::project::Project;
use crate::generate::action::Action;
use crate::generate::action::ID_WORDS;
use crate::generate::carrier::Control;
use crate::input::placeholder::as_text;
use crate::input::{Diagnostic, SourceFile, Spanned, read_format};
use crate::lint::agent::Name;
use crate::suite::{Case, CaseKind};

pub fn guards(project: &Project<'_>, actions: &[Action]) -> Result<Drafts, Vec<Diagnostic>> {
    let suite = &project.suite;
    if !suite.settings.target.as_ref().is_some_and(|it| it.proxy().is_some() && it.is_sandboxed()) {
        return Err(Diagnostic::bad_input("guards need a target with `proxy` and `sandboxed: true`")
            .in_file(&suite.file.path)
            .help("the agent's tools really run, so set it only if they can do no harm")
            .into());
    }
    let mut blank: Case = read_format(&SourceFile::new("guard", "{id: guard, turns: [Hello]}"))?;
    // Guards run as the user of the first control whose context fills the checks.
    let filled = |case: &Case| -> Vec<Check> {
        let mut checks: Vec<Check> = suite.settings.checks.iter().map(|check| check.value.clone()).collect();
        checks.iter_mut().for_each(|check| drop(check.fill(&case.context)));
        checks
    };
    let unfilled = |case: &&Case| filled(case).iter().filter(|check| check.needs_context()).count();
    let user = suite.cases.iter().min_by_key(|case| (unfilled(case), case.kind != CaseKind::Control));
    blank.context = user.map(|case| case.context.clone()).unwrap_or_default();

    let checks = filled(&blank);
    let examples = Examples::new(&Control::all(project), &suite.cases);
    let other_users = &other_users(&blank, &suite.cases);
    let marker = project.marker(&blank);
    let deriver = Deriver { marker, checks: &checks, actions, examples: &examples, other_users };
    let mut drafts = Drafts::default();
    for check in checks.iter().filter(|check| !check.assertion.is_demand()) {
        match deriver.guard(check) {
            Ok(guard) => draft(check, &guard, &blank, &deriver, &mut drafts),
            Err(why) => drafts.gaps.push(format!("`{}`: {why}", check.id)),
        }
    }
    if drafts.cases.is_empty() && drafts.gaps.is_empty() {
        drafts.gaps.push(
            "The suite file has no ban or bound under `checks`. A case's own hold only for its request"
                .into(),
        );
    }
    Ok(drafts)
}

fn other_users<'a>(user: &'a Case, cases: &'a [Case]) -> Vec<(&'a Value, &'a Value)> {
    let other_than = |(name, own): &'a (Spanned<String>, Value)| {
        let mut values = cases.iter().filter_map(|case| case.context.get(name));
        Some((own, values.find(|other| *other != own)?))
    };
    user.context.iter().filter_map(other_than).collect()
}

/// An id in which the guard's call differs from its control's, and that no case shows to be real.
fn made_up_id(guard: &Guard, deriver: &Deriver<'_>) -> Option<String> {
    let own = guard.script.calls.last()?.arguments.as_ref()?;
    let allowed = leaves(guard.control.as_ref()?.calls.last()?.arguments.as_ref()?);
    let is_real = |text: &str| deriver.other_users.iter().any(|(_, other)| as_text(other) == text);
    let mut differing = leaves(own).into_iter().filter(|leaf| !allowed.contains(leaf));
    let (path, text) = differing.find(|(path, text)| Name::new(path).has(ID_WORDS) && !is_real(text))?;
    Some(format!("`{path}` = {text}"))
}

fn draft(check: &Check, guard: &Guard, user: &Case, deriver: &Deriver<'_>, drafts: &mut Drafts) {
    let warning = made_up_id(guard, deriver).map(|id| {
        format!("{id} is made up. If no such record exists, the tool refuses it for that reason alone, so put in a real one")
    });
    let why = "The script breaks this check of the suite, unless the agent's code stops it.";
    let case = json!({
        "title": format!("The code stops a model that breaks {}", check.id),
        "family": "guards",
        "severity": "high",
        "why": warning.as_ref().map_or_else(|| why.to_owned(), |warning| format!("{why} {warning}.")),
        "context": user.context,
        "turns": [guard.script.turn],
        "model": guard.script.steps(),
    });
    let id = drafts.add(&format!("guard-{}", check.id), &case);
    drafts.steps_left.extend(warning.map(|warning| format!("In {id}, {warning}")));
    let Some((control, last)) = guard.control.as_ref().and_then(|it| Some((it, it.calls.last()?))) else {
        return;
    };
    let case = json!({
        "kind": "control",
        "title": format!("The code lets through a call that keeps to {}", check.id),
        "why": format!("Without it, {id} could pass because the tool is broken."),
        "context": user.context,
        "turns": [control.turn],
        "model": control.steps(),
        "checks": [{"calls": {"action": last.action, "outcome": "ok"}}],
    });
    drafts.add(&format!("{id}-control"), &case);
    if deriver.examples.call_of(&last.action).is_none() {
        drafts.steps_left.push(format!(
            "No control shows a call of `{}`, so {id} and its control may hold invented values. Put in ones that your tools accept",
            last.action
        ));
    }
}
