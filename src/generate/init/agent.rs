//! Reads the agent that `init` is to test: from the files that the user names, or a Salesforce DX project.

use std::path::Path;
use std::sync::Arc;

use super::InitOptions;
use super::choice::choose;
use super::first_start::FirstStart;
use super::suite_folder::{FileEdit, SuiteFolder};
use crate::agent::{
    Agent, Components, Definitions, Format, PROJECT_FILE, SalesforceProject, Sources, is_definition,
};
use crate::generate::plan::{NewFile, Prompt};
use crate::generate::plant::{planted_in_prompt, planted_in_script};
use crate::input::{Diagnostic, Folder, SourceFile, limits};

const EXAMPLES: &str =
    "give `--run \"python3 agent.py {{message}}\"`, or `--prompt prompt.md --tools tools.json --plant`";
/// The kinds of file that `--plant` may add a line to. In any other, the line could break the file, or never
/// reach the model.
const PROMPT_ENDINGS: [&str; 9] = ["md", "mdx", "markdown", "txt", "prompt", "j2", "jinja", "jinja2", "tmpl"];

/// Paths start at the suite's folder.
#[derive(Default)]
pub struct AgentUnderTest {
    pub definitions: Definitions,
    pub sources: Vec<String>,
    pub tools: Option<String>,
    pub is_salesforce: bool,
    /// For an agent with its own code.
    pub first_start: Option<FirstStart>,
    /// The list of the tools that it offered in that start.
    pub new_tool_list: Option<NewFile>,
    /// The prompt or the Agent Script, with its path.
    instructions: Option<(String, Arc<SourceFile>)>,
    /// A position in `definitions.agents`.
    agent: Option<usize>,
}

impl AgentUnderTest {
    pub fn read(options: &InitOptions<'_>, suite_folder: &SuiteFolder) -> Result<Self, Vec<Diagnostic>> {
        if options.tools.is_some() || options.prompt.is_some() {
            return Self::from_files(options, suite_folder);
        }
        let project = SalesforceProject::around(suite_folder.folder())?.ok_or_else(|| {
            Diagnostic::bad_input(format!(
                "there is no agent to test: no `--run`, no `--prompt`, no `--tools` and no {PROJECT_FILE}"
            ))
            .help(EXAMPLES)
        })?;
        Self::from_project(&project, options.agent, suite_folder.folder())
    }

    pub fn from_files(
        options: &InitOptions<'_>,
        suite_folder: &SuiteFolder,
    ) -> Result<Self, Vec<Diagnostic>> {
        let named = |given: Option<&Path>| given.map(|given| read(given, suite_folder)).transpose();
        let (tools, prompt) = (named(options.tools)?, named(options.prompt)?);
        let file =
            |named: &Option<(String, Arc<SourceFile>)>| named.as_ref().map(|(_, file)| Arc::clone(file));
        let sources = Sources {
            tools: file(&tools),
            prompts: file(&prompt).into_iter().collect(),
            ..Sources::default()
        };
        Ok(Self {
            definitions: definitions(&sources)?,
            sources: prompt.iter().chain(&tools).map(|(path, _)| globset::escape(path)).collect(),
            tools: tools.map(|(path, _)| path),
            instructions: prompt,
            ..Self::default()
        })
    }

    fn from_project(
        project: &SalesforceProject,
        wanted: Option<&str>,
        suite: Folder<'_>,
    ) -> Result<Self, Vec<Diagnostic>> {
        let components = Components::list(suite.tree, project)?;
        let agents = definitions_in(components.agent_files(), suite)?.agents;
        let (name, chosen) = choose(&agents, wanted).map_err(|problem| problem.in_file(&project.file))?;
        let is_script =
            |path: &&String| chosen.format == Format::Script && suite.tree.shown(path) == chosen.file.path;
        let script = components.agent_files().find(is_script);
        let reached = components.reached_by(name, script.map(String::as_str)).map_err(Diagnostic::from)?;
        let definitions = definitions_in(reached.iter(), suite)?;
        Ok(Self {
            agent: definitions.agents.iter().position(|agent| agent.file.path == chosen.file.path),
            instructions: script.map(|path| (suite.relative(path), Arc::clone(&chosen.file))),
            definitions,
            is_salesforce: true,
            ..Self::default()
        })
    }

    pub fn agent(&self) -> Option<&Agent> {
        self.definitions.agents.get(self.agent?)
    }

    pub fn prompt(&self) -> Option<Prompt> {
        match (&self.first_start, &self.instructions) {
            (Some(start), _) => Some(Prompt { path: None, text: start.prompt.clone() }),
            (None, Some((path, file))) => Some(Prompt { path: Some(path.clone()), text: file.text.clone() }),
            (None, None) => None,
        }
    }

    /// The file of instructions with `line` in it.
    pub fn with_canary(&self, line: &str, suite_folder: &SuiteFolder) -> Result<FileEdit, Diagnostic> {
        let by_hand = "without `--plant`, you get the line to add yourself";
        let (path, file) = self.instructions.as_ref().ok_or_else(|| {
            let message = self.agent().map_or_else(
                || "`--plant` needs `--prompt`".to_owned(),
                |agent| format!("`--plant` edits Agent Script only, and `{}` is metadata", agent.api_name()),
            );
            Diagnostic::bad_input(message).help(by_hand)
        })?;
        let bytes = suite_folder.folder().bytes(path, limits::SOURCE_BYTES)?.unwrap_or_default();
        let ending = Path::new(path).extension().map(|ending| ending.to_string_lossy().to_lowercase());
        let bytes = if self.is_salesforce {
            planted_in_script(&file.path, &bytes, line, &self.definitions)?
        } else if ending.is_none_or(|ending| PROMPT_ENDINGS.contains(&ending.as_str())) {
            planted_in_prompt(&file.path, &bytes, line)?
        } else {
            let message =
                format!("`{}` is not named like plain text, so a line at its end could break it", file.path);
            return Err(Diagnostic::bad_input(message).help(by_hand));
        };
        Ok(FileEdit { path: suite_folder.folder().resolve(path)?, bytes })
    }
}

fn read(given: &Path, suite_folder: &SuiteFolder) -> Result<(String, Arc<SourceFile>), Diagnostic> {
    let path = suite_folder.path_to(given)?;
    let file = suite_folder.folder().optional(&path)?;
    Ok((path, file.ok_or_else(|| Diagnostic::bad_input(format!("`{}` is gone", given.display())))?))
}

/// `paths` start at the repository's root.
fn definitions_in<'a>(
    paths: impl Iterator<Item = &'a String>,
    suite: Folder<'_>,
) -> Result<Definitions, Vec<Diagnostic>> {
    let mut files = Vec::new();
    for path in paths.filter(|path| is_definition(path)) {
        files.extend(suite.optional(&suite.relative(path))?);
    }
    definitions(&Sources { files, ..Sources::default() })
}

pub fn definitions(sources: &Sources) -> Result<Definitions, Vec<Diagnostic>> {
    let mut problems = Vec::new();
    let definitions = Definitions::read(sources, &mut problems);
    if problems.is_empty() { Ok(definitions) } else { Err(problems) }
}
