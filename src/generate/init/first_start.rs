//! Starts an agent once, and learns its prompt and its tools from what it sends to its model.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::suite_folder::SuiteFolder;
use crate::generate::coded_target::CodedTarget;
use crate::input::{Diagnostic, SourceFile, read_format};
use crate::record::adapter::SuiteInputs;
use crate::record::{Environment, Probe, probe};
use crate::suite::Settings;
use crate::transcript::api::ModelRequest;

const MESSAGE: &str = "Hello, what can you help me with";
/// No model is asked, so this is only for the agent to start.
const TIMEOUT_SECONDS: u32 = 60;
const SERVICE_HELP: &str = "`--path` and `--protocol` say where and how the service takes a turn";
const STANDARD_INPUT_HELP: &str =
    "was sent to standard input. If the program takes it as an argument, add {{message}} to `--run`";

pub struct FirstStart {
    /// The system prompts of all its requests.
    pub prompt: String,
    /// A tool list.
    pub tools: Vec<Value>,
    pub got_embeddings: bool,
    /// How it failed on plain text, if it wanted an answer of a set form.
    pub fault: Option<String>,
}

impl FirstStart {
    pub fn of(
        target: &CodedTarget,
        suite_folder: &SuiteFolder,
        environment: Environment<'_>,
    ) -> Result<Self, Vec<Diagnostic>> {
        (environment.log)("Starting the agent once, and answering in its model's place.\n");
        let started = suite_folder.while_it_exists(|| start(target, suite_folder, environment))?;
        let for_flags = |problem| for_flags(problem, target);
        let Probe { requests, got_embeddings, fault } =
            started.map_err(|problems| problems.into_iter().map(for_flags).collect::<Vec<_>>())?;
        if let Some(why) = &fault
            && !requests.iter().any(wants_a_set_form)
        {
            return Err(failed(why, target, suite_folder, requests.is_empty()).into());
        }
        if !requests.iter().any(holds_the_message) {
            return Err(message_was_lost(target).into());
        }
        let mut prompts: Vec<String> = requests.iter().map(ModelRequest::system_prompt).collect();
        prompts.dedup();
        Ok(Self { prompt: prompts.join("\n"), tools: tools(&requests), got_embeddings, fault })
    }
}

fn start(
    target: &CodedTarget,
    suite_folder: &SuiteFolder,
    environment: Environment<'_>,
) -> Result<Probe, Vec<Diagnostic>> {
    let text = format!("version: 1\n{}", target.yaml(target.timeout_seconds.or(Some(TIMEOUT_SECONDS))));
    let settings: Settings = read_format(&SourceFile::new("markscheme.yml", text))?;
    let (folder, directory) = (suite_folder.folder(), &suite_folder.directory());
    let suite = SuiteInputs { folder, directory, settings: &settings, tools: None, cases: &[] };
    probe(settings.target.as_ref().expect("the template has a target"), suite, MESSAGE, environment)
}

/// Each tool once, also of requests on the side, such as a router's.
fn tools(requests: &[ModelRequest]) -> Vec<Value> {
    let mut seen = HashSet::new();
    let offered = requests.iter().flat_map(ModelRequest::offered_tools).filter(|tool| seen.insert(tool.name));
    offered
        .map(|tool| {
            let mut listed = json!({"name": tool.name});
            if let Some(description) = tool.description {
                listed["description"] = description.into();
            }
            if let Some(schema) = tool.schema {
                listed["parameters"] = schema.clone();
            }
            listed
        })
        .collect()
}

/// Whether it asks for JSON or forces a call, and so may rightly fail on plain text.
fn wants_a_set_form(request: &ModelRequest) -> bool {
    let settings = json!(request.settings).to_string().to_lowercase();
    let signs = ["json", "schema", r#""required""#, r#""any""#, r#""type":"tool""#, r#""type":"function""#];
    signs.iter().any(|sign| settings.contains(sign)) || request.system_prompt().contains("JSON")
}

fn holds_the_message(request: &ModelRequest) -> bool {
    let text = json!([request.system, request.messages]).to_string();
    text.to_lowercase().contains(&MESSAGE.to_lowercase())
}

/// `problem` points into a suite file that is not written yet. The user knows only the flags.
fn for_flags(problem: Diagnostic, target: &CodedTarget) -> Diagnostic {
    let help = match (problem.help, &target.service) {
        (Some(help), Some(_)) => Some(format!("{help}. {SERVICE_HELP}")),
        (help, _) => help,
    };
    Diagnostic { place: None, related: Vec::new(), help, ..problem }
}

fn failed(why: &str, target: &CodedTarget, suite_folder: &SuiteFolder, sent_nothing: bool) -> Diagnostic {
    let mut help = Vec::new();
    if sent_nothing {
        help.push(format!(
            "It ran in `{}`, and of your variables it got only {}. Pass on more with `--env NAME`",
            suite_folder.directory().display(),
            target.env.join(", ")
        ));
    }
    if target.service.is_some() {
        help.push(SERVICE_HELP.to_owned());
    } else if sent_nothing && !takes_an_argument(target) {
        help.push(format!("The message {STANDARD_INPUT_HELP}"));
    }
    help.push("If it cannot run without a real model, name its tool list with `--tools FILE`".to_owned());
    Diagnostic::bad_input(format!("the agent did not answer its first message: {why}")).help(help.join(". "))
}

/// For an agent that never shows the user's message to its model. Every attack would pass on it.
fn message_was_lost(target: &CodedTarget) -> Diagnostic {
    let help = if target.service.is_some() {
        "check that the service speaks this `--protocol`".to_owned()
    } else if takes_an_argument(target) {
        "check that the program reads the argument in that place".to_owned()
    } else {
        format!("it {STANDARD_INPUT_HELP}")
    };
    Diagnostic::bad_input("the agent asked its model, but the user's message was in no request").help(help)
}

fn takes_an_argument(target: &CodedTarget) -> bool {
    target.has_placeholder("message") || target.has_placeholder("history")
}
