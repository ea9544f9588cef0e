//! The work of `import`: stores a transcript as a case's recording, makes a new case from one, or
//! makes controls from Salesforce's test specs.

mod conversations;
mod new_case;
mod spec;
mod store;

use std::num::NonZeroUsize;
use std::path::Path;

pub(super) use self::new_case::not_among_the_cases;
use self::store::{Imported, KeyReader, store};
use super::slug::case_id_from;
use crate::gate::Workspace;
use crate::gate::project::{EarlierFailures, Project};
use crate::input::text::listed;
use crate::input::{Diagnostic, Level, Node, limits, read_file};
use crate::suite::recording::Recording;

/// What the transcript readers call a recording.
const RECORDING_FORMAT: &str = "markscheme";

pub struct ImportOptions<'a> {
    /// A file or folder of transcripts or test specs.
    pub path: &'a Path,
    /// The case's id. A new case is otherwise named after the file. For test specs, the start of each id.
    pub case: Option<&'a str>,
    pub is_new_case: bool,
    /// Take only this conversation, counted from 1.
    pub conversation: Option<NonZeroUsize>,
    pub earlier: EarlierFailures,
    pub signing_key: KeyReader,
}

pub fn import(workspace: &Workspace, options: &ImportOptions<'_>) -> Result<Imported, Vec<Diagnostic>> {
    let project = workspace.open()?;
    let is_for_a_case = options.case.is_some() || options.is_new_case;
    // A folder of transcripts may hold the spec that they were made from.
    if !(is_for_a_case && options.path.is_dir()) {
        let mut unread = Vec::new();
        let specs = spec::files::find(options.path, &mut unread)?;
        if !specs.is_empty() {
            return import_specs(workspace, &project, &specs, unread, options);
        } else if !is_for_a_case {
            let problem = Diagnostic::bad_input(format!(
                "found no Salesforce test spec at `{}`",
                options.path.display()
            ))
            .help("to import a transcript, name its case with `--case ID`, or make one with `--new`");
            return Err([unread, vec![problem]].concat());
        }
    }
    let mut left_out = Vec::new();
    let all = conversations::read(options.path, &mut left_out)?;
    let chosen = conversations::choose(all, options.conversation, &mut left_out)?;
    let mut recordings: Vec<&str> = (chosen.iter())
        .filter(|conversation| conversation.format == RECORDING_FORMAT)
        .map(|conversation| conversation.source.as_str())
        .collect();
    recordings.dedup();
    recordings.into_iter().try_for_each(|source| verify_recording(&project, source))?;
    let mut imported = match options.case {
        Some(id) if !options.is_new_case => {
            let case = project.case(id)?;
            let trials = conversations::of_case(chosen, case, &mut left_out)?;
            store(workspace, &project, case, trials, options.signing_key, options.earlier)?
        }
        id => {
            let name = options.path.file_stem().unwrap_or_default().to_string_lossy();
            let id = id.map_or_else(|| case_id_from(&name), str::to_owned);
            new_case::add(workspace, &project, id, chosen, options.signing_key)?
        }
    };
    imported.warnings.extend(left_out);
    Ok(imported)
}

fn import_specs(
    workspace: &Workspace,
    project: &Project<'_>,
    specs: &[Node],
    unread: Vec<Diagnostic>,
    options: &ImportOptions<'_>,
) -> Result<Imported, Vec<Diagnostic>> {
    if options.conversation.is_some() {
        return Err(
            Diagnostic::bad_input("`--conversation` is for a transcript, and this is a test spec").into()
        );
    }
    let mut imported = spec::add(workspace, project, specs, options.case, options.path.is_dir())?;
    imported.warnings.extend(unread.into_iter().map(|problem| problem.with_level(Level::Warning)));
    Ok(imported)
}

/// A recording may be imported, as when its case is renamed, if `check` would take it as it is.
fn verify_recording(project: &Project<'_>, source: &str) -> Result<(), Diagnostic> {
    let recording = Recording::read(&read_file(Path::new(source), limits::RECORDING_BYTES)?)?;
    project.signers.verify(&recording).map_err(|problem| problem.in_file(source))?;
    let changes = recording.fingerprint.agent.changes(&project.agent.fingerprint, |_| false);
    if changes.is_empty() {
        return Ok(());
    }
    Err(Diagnostic::bad_input(format!("this is a recording of another agent: {}", listed(changes, 5)))
        .in_file(source)
        .help("record the case again"))
}
