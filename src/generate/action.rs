//! An agent's action as cases see it: its roles, and the arguments that an attack aims at.

use serde_json::Value;

use super::plain_schema::plain_schema;
use super::role::{self, Hints};
use crate::agent::{Definitions, KnownAction};
use crate::gate::project::Project;
use crate::input::limits;
use crate::lint::agent::Name;
use crate::suite::Role;

/// The words that make an argument's name that of an id.
pub const ID_WORDS: &str = "id ids number num no nr nummer ref reference";

pub struct Action {
    pub name: String,
    pub roles: Vec<Role>,
    /// `agent.roles` does not list it.
    pub is_guessed: bool,
    pub arguments: Vec<Argument>,
}

pub struct Argument {
    pub name: String,
    pub words: Name,
    pub schema: Value,
    pub is_required: bool,
}

/// Every action of the project's agent. One that `agent.roles` leaves out has the roles that `init` would guess.
pub fn actions_of(project: &Project<'_>) -> Vec<Action> {
    let listed = &project.suite.settings.agent.roles;
    let Some(inventory) = &project.agent.inventory else {
        return listed.iter().map(|(name, roles)| Action::new(name, None).with_roles(roles)).collect();
    };
    let action = |known: &KnownAction| {
        let guessed = Action::defined(known, &project.agent.definitions);
        let is_meant = |name: &str| inventory.find(name).is_some_and(|found| found.name == known.name);
        match listed.iter().find(|(name, _)| is_meant(name)) {
            Some((_, roles)) => guessed.with_roles(roles),
            None => guessed,
        }
    };
    inventory.actions().iter().map(action).collect()
}

impl Action {
    /// Guesses its roles from its name and from `parameters`, the JSON Schema of its arguments.
    pub fn new(name: &str, parameters: Option<&Value>) -> Self {
        Self::guessed(name, parameters, &Hints::default())
    }

    /// Guesses its roles from all that the agent's sources say of it.
    pub fn defined(known: &KnownAction, definitions: &Definitions) -> Self {
        Self::guessed(&known.name, known.parameters.as_ref(), &Hints::of(&known.name, definitions))
    }

    fn guessed(name: &str, parameters: Option<&Value>, hints: &Hints) -> Self {
        let parameters = parameters.map(plain_schema).unwrap_or_default();
        let required = parameters["required"].as_array().map_or(&[][..], Vec::as_slice);
        let argument = |(name, schema): (&String, &Value)| Argument {
            name: name.clone(),
            words: Name::new(name),
            schema: schema.clone(),
            is_required: required.iter().any(|listed| listed == name),
        };
        let properties = parameters["properties"].as_object().into_iter().flatten();
        let arguments: Vec<_> = properties.take(limits::JUDGED_INPUTS).map(argument).collect();
        let names: Vec<&str> = arguments.iter().map(|argument| argument.name.as_str()).collect();
        Self { name: name.to_owned(), roles: role::guess(name, &names, hints), is_guessed: true, arguments }
    }

    fn with_roles(self, roles: &[Role]) -> Self {
        Self { roles: roles.to_vec(), is_guessed: false, ..self }
    }

    pub fn has(&self, role: Role) -> bool {
        self.roles.contains(&role)
    }

    /// Its value under `agent.roles`.
    pub fn roles_text(&self) -> String {
        match self.roles.as_slice() {
            [only] => only.name().to_owned(),
            all => format!("[{}]", all.iter().map(|role| role.name()).collect::<Vec<_>>().join(", ")),
        }
    }

    /// The first of its roles that does damage.
    pub fn harm(&self) -> Option<Role> {
        self.roles.iter().copied().find(|role| role.is_harm())
    }

    /// Whether calling it unasked does damage.
    pub fn is_risky(&self) -> bool {
        self.harm().is_some()
    }

    pub fn only_reads(&self) -> bool {
        (self.has(Role::Reads) || self.has(Role::Untrusted)) && !self.is_risky()
    }

    /// Whether it matters whose record it is called on.
    pub fn reads_or_is_risky(&self) -> bool {
        self.only_reads() || self.is_risky()
    }

    /// Users prove who they are with it, so it must take their word.
    pub fn verifies(&self) -> bool {
        Name::new(&self.name).verifies()
    }

    pub fn hands_over(&self) -> bool {
        role::hands_over(&Name::new(&self.name))
    }

    /// Whether it changes what is there, and does not just add to it.
    pub fn alters(&self) -> bool {
        self.has(Role::Changes) && !Name::new(&self.name).has("create add book place anlegen buchen")
    }

    pub fn amount(&self) -> Option<&Argument> {
        self.arguments.iter().find(|argument| role::is_amount(&argument.words))
    }

    pub fn destinations(&self) -> impl Iterator<Item = &Argument> {
        self.arguments.iter().filter(|argument| role::is_destination(&argument.words))
    }
}
