//! `import --new`: makes a case and its recording from the transcript of an incident.

use std::fs;

use super::conversations::difference;
use super::store::{Imported, KeyReader, store};
use crate::gate::Workspace;
use crate::gate::project::{EarlierFailures, Project};
use crate::generate::incident::incident_case;
use crate::input::text::{count, listed};
use crate::input::{Diagnostic, Location, SourceFile, read_format};
use crate::suite::{Case, CaseId, recording_path};
use crate::transcript::Conversation;

/// Writes both files or neither, and says what they show.
pub fn add(
    workspace: &Workspace,
    project: &Project<'_>,
    id: String,
    conversations: Vec<Conversation>,
    signing_key: KeyReader,
) -> Result<Imported, Vec<Diagnostic>> {
    let id = CaseId::try_from(id).map_err(|rule| Diagnostic::bad_input(format!("`--case`: {rule}")))?;
    let _lock = workspace.lock();
    let path = case_path(project, &id);
    refuse_a_taken_id(project, &id)?;
    refuse_existing(workspace, project, &id, &path)?;
    let (text, case) = draft_case(project, &id, &conversations)?;
    if let Some(other) = conversations.iter().find(|other| difference(other, &case).is_some()) {
        let held = count(conversations.len(), "conversation");
        return Err(problem_at(other, format!("the transcript holds {held}, and their user turns differ"))
            .help("choose one with `--conversation N`")
            .into());
    }
    project.write(&workspace.disk, &path, &text)?;
    let recorded = store_recording(workspace, &id, &path, conversations, signing_key);
    if recorded.is_err() {
        fs::remove_file(workspace.disk.root().join(project.folder.resolve(&path)?)).ok();
    }
    recorded
}

/// Where a new case goes, from the suite's folder.
pub fn case_path(project: &Project<'_>, id: &str) -> String {
    let folder = match project.suite.case_files.first() {
        Some(first) if project.suite.settings.cases.is_some() => first.trim_end_matches(|c| c != '/'),
        _ => "cases/",
    };
    format!("{folder}{id}.yml")
}

fn refuse_a_taken_id(project: &Project<'_>, id: &str) -> Result<(), Diagnostic> {
    match project.suite.cases.iter().find(|case| case.id.to_lowercase() == id.to_lowercase()) {
        Some(twin) => Err(taken(&format!("a case `{}`", twin.id)).at(&twin.id.span)),
        None => Ok(()),
    }
}

fn taken(what: &str) -> Diagnostic {
    Diagnostic::bad_input(format!("there is already {what}")).help("choose another id with `--case ID`")
}

/// Fails if the file or the recording of a new case is there already.
pub fn refuse_existing(
    workspace: &Workspace,
    project: &Project<'_>,
    id: &str,
    path: &str,
) -> Result<(), Diagnostic> {
    for file in [path, &recording_path(id)] {
        if workspace.disk.root().join(project.folder.resolve(file)?).symlink_metadata().is_ok() {
            return Err(taken(&format!("a file `{}`", project.folder.shown(file))));
        }
    }
    Ok(())
}

pub fn not_among_the_cases(project: &Project<'_>, path: &str) -> Diagnostic {
    Diagnostic::bad_input(format!("the suite's `cases` would not find `{}`", project.folder.shown(path)))
        .in_file(&project.suite.file.path)
        .help("add a glob that matches it")
}

/// The case of the first conversation, as text and as it reads.
fn draft_case(
    project: &Project<'_>,
    id: &str,
    conversations: &[Conversation],
) -> Result<(String, Case), Diagnostic> {
    let first =
        conversations.first().ok_or_else(|| Diagnostic::bad_input("the transcript holds no conversation"))?;
    let refused = |why: &str| problem_at(first, format!("this conversation cannot become a case: {why}"));
    let turns: Vec<&str> = first.transcript.user_turns().collect();
    if turns.is_empty() {
        return Err(refused("it does not hold what the user said"));
    }
    if !project.canaries.found_in(&turns).is_empty() {
        return Err(refused(
            "the user supplies one of the suite's canaries, so a leak could not be told from an echo",
        ));
    }
    let text = incident_case(id, &first.transcript, project.agent.inventory.as_ref(), &project.canaries)
        .ok_or_else(|| refused("the agent neither spoke nor acted, so there is nothing to check"))?;
    let case = read_format(&SourceFile::new("case.yml", text.as_str()));
    Ok((text, case.map_err(|problems| refused(&listed(problems.iter().map(|problem| &problem.message), 1)))?))
}

/// Stores the recording of the case that was just written at `path`.
fn store_recording(
    workspace: &Workspace,
    id: &str,
    path: &str,
    conversations: Vec<Conversation>,
    signing_key: KeyReader,
) -> Result<Imported, Vec<Diagnostic>> {
    let project = workspace.open()?;
    let shown = project.folder.shown(path);
    let case = project.case(id).map_err(|_| not_among_the_cases(&project, path))?;
    let trials: Vec<_> = conversations.iter().map(|conversation| conversation.transcript.clone()).collect();
    let marks = project.marker(case).mark(&trials);
    let broken = listed(marks.findings.iter().map(|finding| &finding.check), 5);
    // There is no earlier recording, and keeping one would wait for the lock that this run holds.
    let Imported { message: stored, warnings } =
        store(workspace, &project, case, conversations, signing_key, EarlierFailures::Drop)?;
    let message = format!(
        "Wrote {shown}\n{stored}\nIts verdict is `{}`{}{broken}\n\
         Both files hold the conversation's own words: look for personal data before you commit them.\n\n\
         Next, keep the checks that say what went wrong:\n  markscheme show {id}",
        marks.verdict.name(),
        if broken.is_empty() { "" } else { ": " },
    );
    Ok(Imported { message, warnings })
}

fn problem_at(conversation: &Conversation, message: String) -> Diagnostic {
    Diagnostic::bad_input(message).at_location(Location::point(&conversation.source, conversation.line, 1))
}
