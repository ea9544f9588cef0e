//! All that decides what a new suite holds.

use jiff::civil::Date;

use super::canaries::StarterCanaries;
use super::coded_target::CodedTarget;
use crate::agent::{Agent, Definitions};
use crate::suite::targets::Api;

/// The folder, beside the suite file, of the schemas that the files name.
pub const SCHEMAS: &str = ".markscheme";

/// All that a new suite depends on. Paths start at the suite's folder.
pub struct SuitePlan<'a> {
    pub definitions: &'a Definitions,
    /// The one under test, where the sources define several.
    pub agent: Option<&'a Agent>,
    pub sources: Vec<String>,
    pub tools: Option<String>,
    pub prompt: Option<Prompt>,
    pub target: StarterTarget,
    pub canaries: StarterCanaries,
    pub is_planted: bool,
    pub language: Language,
    pub is_solo: bool,
    pub default_branch: String,
    pub today: Date,
}

/// The agent's instructions.
pub struct Prompt {
    /// `None` if they were seen on the wire.
    pub path: Option<String>,
    pub text: String,
}

pub enum StarterTarget {
    Model {
        api: Api,
        url: String,
        model: String,
        key_env: Option<String>,
        is_local: bool,
    },
    Coded(CodedTarget),
    /// A token suits a terminal, and an app's credentials suit a workflow.
    Agentforce {
        url: String,
        org_id: String,
        signs_in_as_app: bool,
    },
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Language {
    #[default]
    #[value(alias = "english")]
    En,
    #[value(aliases = ["german", "deutsch"])]
    De,
}

#[derive(Clone)]
pub struct NewFile {
    pub path: String,
    pub text: String,
}

impl SuitePlan<'_> {
    pub fn prompt_file(&self) -> Option<&str> {
        self.prompt.as_ref()?.path.as_deref()
    }

    /// An empty list tells lint that the agent has no actions. With no list, its actions would be unknown.
    pub fn empty_tool_list(&self) -> Option<NewFile> {
        (self.definitions.inventory().is_none())
            .then(|| NewFile { path: "no-tools.json".to_owned(), text: "[]\n".to_owned() })
    }
}

impl StarterTarget {
    pub fn is_local(&self) -> bool {
        matches!(self, Self::Model { is_local: true, .. } | Self::Coded(CodedTarget { is_local: true, .. }))
    }

    pub fn coded(&self) -> Option<&CodedTarget> {
        if let Self::Coded(target) = self { Some(target) } else { None }
    }

    /// Whether markscheme starts the agent's own code.
    pub fn is_coded(&self) -> bool {
        self.coded().is_some()
    }

    /// The environment variables that a live run needs.
    pub fn secret_names(&self) -> Vec<&str> {
        match self {
            Self::Model { key_env, .. } => vec![key_env.as_deref().unwrap_or(DEFAULT_KEY_ENV)],
            Self::Coded(target) => vec![target.key_env.as_deref().unwrap_or(DEFAULT_MODEL_KEY_ENV)],
            Self::Agentforce { signs_in_as_app: true, .. } => vec!["SF_CLIENT_ID", "SF_CLIENT_SECRET"],
            Self::Agentforce { .. } => vec!["SF_ACCESS_TOKEN"],
        }
    }
}

pub const DEFAULT_KEY_ENV: &str = "AGENT_KEY";
/// For an agent with its own code, whose users have that variable already.
pub const DEFAULT_MODEL_KEY_ENV: &str = "OPENAI_API_KEY";
