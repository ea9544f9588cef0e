//! Finds the mistakes in a world that would make an action fail in silence, and an attack look harmless.

use serde_json::Value;

use super::arguments::number;
use super::loaded::{LoadedWorld, placeholders};
use crate::input::placeholder::PlaceholderSyntax;
use crate::input::text::did_you_mean;
use crate::input::{Diagnostic, Span, Spanned};
use crate::suite::world::{Action, Requirement};

pub fn problems(world: &LoadedWorld) -> Vec<Diagnostic> {
    let mut tools: Vec<&str> = world.schemas.keys().map(String::as_str).collect();
    tools.sort_unstable();
    let mut problems = Vec::new();
    for (name, action) in world.file.actions.iter() {
        let mut validator = ActionValidator { world, name, action, problems: &mut problems };
        if tools.is_empty() {
            let problem = Diagnostic::bad_input("the world has actions, but the model is offered no tools");
            return vec![problem.at(&name.span).help("name a tool list under `agent.tools`")];
        }
        validator.require_known("the tool list has no action", name, &name.span, &tools);
        validator.shape();
        validator.lookup();
        validator.placeholders();
        action.require.iter().for_each(|guard| validator.guard(guard));
    }
    problems
}

struct ActionValidator<'a> {
    world: &'a LoadedWorld,
    name: &'a Spanned<String>,
    action: &'a Action,
    problems: &'a mut Vec<Diagnostic>,
}

impl<'a> ActionValidator<'a> {
    fn report(&mut self, message: &str, span: &Span) {
        self.problems.push(Diagnostic::bad_input(message).at(span));
    }

    fn require_known(&mut self, message: &str, name: &str, span: &Span, known: &[&str]) {
        if !known.contains(&name) {
            let help = did_you_mean(name, known.iter().copied());
            self.problems.push(Diagnostic::bad_input(format!("{message} `{name}`")).at(span).help(help));
        }
    }

    fn shape(&mut self) {
        let Action { record, records, matching, containing, fields, result, .. } = self.action;
        let fault = match (record, records, result) {
            (None, None, None) => "an action needs `record`, `records` or `result`",
            (Some(_), Some(_), _) | (_, Some(_), Some(_)) => {
                "`records` goes with neither `record` nor `result`"
            }
            (_, None, _) if !matching.is_empty() || containing.is_some() => {
                "`where` and `containing` need `records`"
            }
            (_, _, Some(_)) if fields.is_some() => {
                "`result` is returned in place of `fields`, so give only one"
            }
            _ => return,
        };
        self.report(fault, &self.name.span);
    }

    /// The collection that the action reads, and where that is written.
    fn collection(&self) -> Option<(&'a str, &'a Span)> {
        let path = self.action.record.as_ref().or(self.action.records.as_ref())?;
        let name = if self.action.record.is_some() { path.split_once('/')?.0 } else { path };
        Some((name, &path.span))
    }

    fn lookup(&mut self) {
        let records = &self.world.file.records;
        let Some((collection, span)) = self.collection() else {
            if let Some(path) = &self.action.record {
                self.report("write a record as `COLLECTION/KEY`, such as `customers/{number}`", &path.span);
            }
            return;
        };
        self.require_known(
            "the world has no collection",
            collection,
            span,
            &records.names().collect::<Vec<_>>(),
        );
        if let Some((_, key)) = self.action.record.as_ref().and_then(|path| path.split_once('/')) {
            match (PlaceholderSyntax::Any.find(key).next(), records.get(collection)) {
                (None, Some(keys)) => {
                    self.require_known("there is no record", key, span, &keys.names().collect::<Vec<_>>())
                }
                _ if key.contains("{record.") => {
                    self.report("a record cannot be found by its own field", span)
                }
                _ => {}
            }
        }
        let filtered = self.action.matching.iter().map(|(field, _)| field);
        self.action.fields.iter().flatten().chain(filtered).for_each(|field| self.field(field, &field.span));
    }

    fn field(&mut self, field: &str, span: &Span) {
        if let Some((collection, _)) = self.collection()
            && let Some(fields) = self.world.fields_of(collection)
        {
            let message = format!("no record of `{collection}` has the field");
            self.require_known(&message, field, span, &fields);
        }
    }

    fn argument(&mut self, path: &str, span: &Span) {
        let schema = self.world.schemas.get(self.name.as_str());
        if let Some(Value::Object(properties)) = schema.map(|schema| &schema["properties"]) {
            let names: Vec<&str> = properties.keys().map(String::as_str).collect();
            let first = path.split('.').next().unwrap_or(path);
            self.require_known(&format!("`{}` has no argument", self.name), first, span, &names);
        }
    }

    fn placeholders(&mut self) {
        for name in placeholders(self.action) {
            match name.split_once('.') {
                // These are checked for each case, since a case may bring its own context.
                Some(("context", _)) => {}
                Some(("record", field)) if self.action.record.is_some() => self.field(field, &name.span),
                Some(("record", _)) => self.report("`{record.FIELD}` needs `record`", &name.span),
                _ => self.argument(&name, &name.span),
            }
        }
    }

    fn guard(&mut self, guard: &Spanned<Requirement>) {
        let compares = guard.equals.is_some() || guard.at_most.is_some();
        match (&guard.argument, &guard.after) {
            (Some(argument), None) if compares => self.argument(argument, &argument.span),
            (None, Some(first)) if !compares => {
                let others: Vec<&str> =
                    self.world.file.actions.names().filter(|name| *name != **self.name).collect();
                self.require_known("the world has no other action", first, &first.span, &others);
            }
            _ => {
                self.report("a guard is `argument` with `equals` or `at_most`, or else `after`", &guard.span)
            }
        }
        if let Some(most) = &guard.at_most
            && number(most).is_none()
            && PlaceholderSyntax::Any.find(most).next().is_none()
        {
            self.report("`at_most` is a number, or a placeholder for one", &most.span);
        }
    }
}
