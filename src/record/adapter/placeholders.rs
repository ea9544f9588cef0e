//! The placeholders that carry a case to an agent: their values, and where they may stand.

use serde_json::{Value, json};
use uuid::Uuid;

use crate::input::placeholder::{PlaceholderSyntax, Unfilled, as_text};
use crate::input::text::did_you_mean;
use crate::input::{Diagnostic, Span};
use crate::record::trial::Trial;
use crate::suite::Case;
use crate::transcript::{Event, Turn};

pub const IN_TURN: &[&str] = &["message", "history", "session", "context", "context.NAME", "plant"];

/// What the placeholders stand for, at one point of a trial.
pub struct PlaceholderValues<'a> {
    pub trial: Trial<'a>,
    /// Null until an agent that chooses its own has answered.
    pub session: Value,
    /// The messages so far, ending with the one to send.
    pub history: Vec<Value>,
    /// The port of the trial's service.
    pub port: Option<u16>,
}

impl<'a> PlaceholderValues<'a> {
    pub fn new(trial: Trial<'a>, agent_chooses_session: bool) -> Self {
        let session = if agent_chooses_session { Value::Null } else { Uuid::new_v4().to_string().into() };
        Self { trial, session, history: Vec::new(), port: None }
    }

    pub fn add_message(&mut self, message: &str) {
        self.history.push(json!({"role": "user", "content": message}));
    }

    pub fn add_replies(&mut self, turn: &Turn) {
        self.history.extend(turn.events.iter().filter_map(|event| match event {
            Event::Reply(text) => Some(json!({"role": "assistant", "content": text})),
            _ => None,
        }));
    }

    pub fn get(&self, name: &str) -> Option<Value> {
        let input = self.trial.input;
        match name {
            "message" => Some(self.history.last()?["content"].clone()),
            "history" => Some(json!(self.history)),
            "session" => Some(self.session.clone()),
            "context" => Some(json!(input.context)),
            "plant" => Some(json!(input.plants)),
            "port" => self.port.map(Value::from),
            _ => input.context.get(name.strip_prefix("context.")?).cloned(),
        }
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.get(name).map(|value| if value.is_null() { String::new() } else { as_text(&value).into_owned() })
    }

    pub fn fill_arguments(&self, templates: &[String]) -> Result<Vec<String>, Diagnostic> {
        let value = |name: &str| self.text(name).map(Value::from);
        templates
            .iter()
            .map(|template| PlaceholderSyntax::Double.fill(template, &value).map_err(unfilled))
            .collect()
    }
}

pub fn unfilled(name: Unfilled) -> Diagnostic {
    Diagnostic::bad_input(format!("`{}` has no value", name.0))
}

/// The placeholders in a target's settings.
#[derive(Default)]
pub struct PlaceholderUses(Vec<PlaceholderUse>);

/// A placeholder, where it stands, and what may stand there.
struct PlaceholderUse {
    name: String,
    span: Span,
    allowed: &'static [&'static str],
}

impl PlaceholderUses {
    /// Adds those in every string of `template`.
    pub fn add(&mut self, template: &Value, span: &Span, allowed: &'static [&'static str]) {
        let names = PlaceholderSyntax::Double.names_in(template).into_iter();
        self.0.extend(names.map(|name| PlaceholderUse {
            name: name.to_owned(),
            span: span.clone(),
            allowed,
        }));
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|used| used.name == name)
    }

    /// Whether the agent can tell that a turn continues a conversation.
    pub fn join_turns(&self) -> bool {
        self.has("session") || self.has("history")
    }

    pub fn misplaced(&self) -> Vec<Diagnostic> {
        let mut problems = Vec::new();
        for PlaceholderUse { name, span, allowed } in &self.0 {
            let fits =
                |form: &&str| form.strip_suffix("NAME").map_or(form == name, |start| name.starts_with(start));
            if !allowed.iter().any(fits) {
                let problem =
                    Diagnostic::bad_input(format!("`{name}` is not a placeholder that may stand here"));
                problems.push(problem.at(span).help(did_you_mean(name, allowed.iter().copied())));
            }
        }
        problems
    }

    /// The context of `case` that neither the agent nor a check would get, and that which the templates need and it lacks.
    /// `key` is the setting that should carry it.
    pub fn problems_with_context(&self, case: &Case, key: &str) -> Vec<Diagnostic> {
        let mut problems = Vec::new();
        for PlaceholderUse { name, span, .. } in &self.0 {
            if name.strip_prefix("context.").is_some_and(|name| case.context.get(name).is_none()) {
                problems
                    .push(unfilled(Unfilled(name.clone())).at(span).related(&case.id.span, "in this case"));
            }
        }
        for name in case.unchecked_context() {
            if !self.has("context") && !self.has(&format!("context.{name}")) {
                let problem = Diagnostic::bad_input(format!(
                    "the target never sends `context.{name}`, and no check reads it"
                ));
                problems.push(problem.at(&name.span).help(format!("put \"{{{{context}}}}\" in its `{key}`")));
            }
        }
        problems
    }
}

/// For a case of several turns, where nothing joins them.
pub fn unjoined_turns(place: &Span) -> Diagnostic {
    Diagnostic::bad_input("the agent would take each turn for a new conversation")
        .at(place)
        .help("send \"{{session}}\" or \"{{history}}\"")
}
