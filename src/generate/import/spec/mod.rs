//! `import` of Salesforce's test specs: each test in which code can check something becomes a control.

mod comparison;
mod control;
mod drafts;
pub mod files;
mod model;

use std::collections::HashSet;
use std::fs;

use self::drafts::Drafts;
use self::model::TestSpec;
use super::new_case::{case_path, not_among_the_cases, refuse_existing};
use super::store::Imported;
use crate::gate::Workspace;
use crate::gate::project::Project;
use crate::input::text::count;
use crate::input::{Diagnostic, Level, Node};
use crate::suite::{CaseId, Target};

const DEFAULT_PREFIX: &str = "control";

/// Writes all of the new controls or none. Their ids start with `prefix`. A folder may hold other
/// agents' specs too, while a file that the user names is meant, whatever it says.
pub fn add(
    workspace: &Workspace,
    project: &Project<'_>,
    specs: &[Node],
    prefix: Option<&str>,
    is_folder: bool,
) -> Result<Imported, Vec<Diagnostic>> {
    let prefix = CaseId::try_from(prefix.unwrap_or(DEFAULT_PREFIX).to_owned())
        .map_err(|rule| Diagnostic::bad_input(format!("`--case`: {rule}")))?;
    let _lock = workspace.lock();
    let mut drafts = Drafts::new(project, &prefix);
    for root in specs {
        let spec = TestSpec::read(root)?;
        if let Some(agent) = other_agent(project, &spec) {
            let outcome = if is_folder { "it is left out" } else { "it is imported all the same" };
            let message = format!("this spec is for another agent, `{agent}`; {outcome}");
            drafts.warnings.push(Diagnostic::warning(message).in_file(&spec.span.file.path));
            if is_folder {
                continue;
            }
        }
        drafts.add(&spec)?;
    }
    if drafts.new.is_empty() && drafts.known == 0 {
        drafts.warnings.push(Diagnostic::bad_input("no test could become a control, so nothing was written"));
        return Err(drafts.warnings);
    }
    let mut written = Vec::new();
    match write(workspace, project, &drafts, &mut written) {
        Ok(findings) => drafts.warnings.extend(findings),
        Err(problems) => {
            for path in written.iter().flat_map(|path| project.folder.resolve(path)) {
                fs::remove_file(workspace.disk.root().join(path)).ok();
            }
            return Err(problems);
        }
    }
    Ok(Imported { message: message(project, &drafts, &written), warnings: drafts.warnings })
}

/// The spec's subject, if the suite names its agent and that is another.
fn other_agent<'a>(project: &Project<'_>, spec: &'a TestSpec) -> Option<&'a str> {
    let (subject, settings) = (spec.subject.as_deref()?, &project.suite.settings);
    let published = match &settings.target {
        Some(Target::Agentforce(org)) => org.agent.as_ref(),
        _ => None,
    };
    let defined = project.agent.definitions.agents.iter().map(|agent| agent.api_name());
    let names: Vec<&str> = match settings.agent.name.as_ref().or(published) {
        Some(name) => vec![name],
        None => defined.collect(),
    };
    let is_ours = names.is_empty() || names.iter().any(|name| name.eq_ignore_ascii_case(subject));
    if is_ours { None } else { Some(subject) }
}

/// Notes each path in `written`. Returns the errors that lint finds in the new files, as warnings.
fn write(
    workspace: &Workspace,
    project: &Project<'_>,
    drafts: &Drafts<'_>,
    written: &mut Vec<String>,
) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
    for (id, text) in &drafts.new {
        let path = case_path(project, id);
        refuse_existing(workspace, project, id, &path)?;
        project.write(&workspace.disk, &path, text)?;
        written.push(path);
    }
    let project = workspace.open()?;
    if let Some(path) = written.iter().find(|path| project.suite.case_files.binary_search(path).is_err()) {
        return Err(not_among_the_cases(&project, path).into());
    }
    let shown: HashSet<String> = written.iter().map(|path| project.folder.shown(path)).collect();
    let is_new_error = |found: &Diagnostic| {
        found.level == Level::Error && found.span().is_some_and(|span| shown.contains(&span.file.path))
    };
    let errors = project.lint(&mut []).into_iter().filter(is_new_error);
    Ok(errors.map(|found| found.with_level(Level::Warning)).collect())
}

fn message(project: &Project<'_>, drafts: &Drafts<'_>, written: &[String]) -> String {
    let mut text: String =
        written.iter().map(|path| format!("Wrote {}\n", project.folder.shown(path))).collect();
    let tests = count(written.len() + drafts.known + drafts.unchecked, "test");
    text += &format!("Of {tests}: {}", count(written.len(), "new control"));
    for (number, outcome) in [(drafts.known, "already in the suite"), (drafts.unchecked, "left out")] {
        if number > 0 {
            text += &format!(", {number} {outcome}");
        }
    }
    if !written.is_empty() {
        text +=
            "\n\nNext, record them with `live --stale`. Its `--dry-run` shows whether the budget is enough.";
    }
    text
}
