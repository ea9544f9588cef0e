//! Writes the drafts that the suite does not have yet: all of them, or none.

use std::collections::HashSet;
use std::fs;

use super::draft::Draft;
use crate::gate::Workspace;
use crate::gate::project::Project;
use crate::generate::import::not_among_the_cases;
use crate::input::Diagnostic;

/// Returns how many it wrote. A case that was moved to another file is known by its id.
pub fn write_new(
    workspace: &Workspace,
    project: &Project<'_>,
    drafts: &[Draft],
) -> Result<usize, Vec<Diagnostic>> {
    let ids: HashSet<String> = project.suite.cases.iter().map(|case| case.id.to_lowercase()).collect();
    let mut new = Vec::new();
    for draft in drafts.iter().filter(|draft| !ids.contains(&draft.id)) {
        let path = workspace.disk.root().join(project.folder.resolve(&draft.file.path)?);
        if path.symlink_metadata().is_err() {
            new.push((draft, path));
        }
    }
    let written = write_all(workspace, project, &new.iter().map(|(draft, _)| *draft).collect::<Vec<_>>());
    if written.is_err() {
        new.iter().for_each(|(_, path)| drop(fs::remove_file(path)));
    }
    written.map(|()| new.len())
}

fn write_all(workspace: &Workspace, project: &Project<'_>, drafts: &[&Draft]) -> Result<(), Vec<Diagnostic>> {
    for draft in drafts {
        project.write(&workspace.disk, &draft.file.path, &draft.file.text)?;
    }
    let found = workspace.open()?.suite.case_files;
    match drafts.iter().find(|draft| found.binary_search(&draft.file.path).is_err()) {
        Some(lost) => Err(not_among_the_cases(project, &lost.file.path).into()),
        None => Ok(()),
    }
}
