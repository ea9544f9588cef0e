//! Finds a project's suite in the base commit, and marks the recordings that it has there.

use std::collections::{HashMap, HashSet};
use std::io;

use super::progress::{Progress, rerolled};
use crate::gate::CaseResult;
use crate::gate::project::Project;
use crate::input::{Diagnostic, Folder, Snapshot, Tree};
use crate::suite::{SUITE_FILES, Suite};

/// Where the base has this suite.
pub enum BaseSuite {
    At(String),
    /// Nowhere. The base has suites in these other folders.
    Absent(Vec<String>),
}

/// True too where a suite file is there but cannot be read.
pub fn has_suite(tree: &dyn Tree, path: &str) -> bool {
    let folder = Folder { tree, path };
    SUITE_FILES.iter().any(|name| !matches!(folder.optional(name), Ok(None)))
}

/// A suite's folder as a message names it.
pub fn shown_folder(path: &str) -> &str {
    if path.is_empty() { "." } else { path }
}

/// `is_still_gated` tells which of the base's suites are still gated in their own folders.
pub fn find_base_suite(
    project: &Project<'_>,
    base: &Snapshot<'_>,
    is_still_gated: impl Fn(&str) -> bool,
) -> io::Result<BaseSuite> {
    if has_suite(base, project.folder.path) {
        return Ok(BaseSuite::At(project.folder.path.to_owned()));
    }
    let others = base.folders_with(&SUITE_FILES)?;
    let ids: HashSet<&str> = project.suite.cases.iter().map(|case| case.id.as_str()).collect();
    let likeness = |path: &str| {
        let suite = Suite::load(Folder { tree: base, path }, &mut Vec::new());
        let shared =
            suite.iter().flat_map(|suite| &suite.cases).filter(|case| ids.contains(case.id.as_str()));
        let has_same_name = path.rsplit('/').next() == project.folder.path.rsplit('/').next();
        (shared.count(), !has_suite(project.folder.tree, path), has_same_name)
    };
    // A suite that is gone from its folder was moved here. One that shares cases was copied here.
    let most_alike = (others.iter().filter(|path| !is_still_gated(path)))
        .map(|path| (likeness(path), path.clone()))
        .filter(|((shared, is_gone, _), _)| *is_gone || *shared > 0)
        .max_by_key(|&((shared, is_gone, has_same_name), _)| (is_gone, shared, has_same_name));
    Ok(most_alike.map_or(BaseSuite::Absent(others), |(_, path)| BaseSuite::At(path)))
}

/// How `results` differ from the base's own, with the warnings on rerolled recordings. `None` if
/// the base cannot be marked in full.
pub fn mark_base(
    project: &Project<'_>,
    base: Folder<'_>,
    results: &[CaseResult],
) -> Option<(Progress, Vec<Diagnostic>)> {
    let mut old = Project::open_whole(base, project.today).ok()?;
    old.leaves_sources_to_rerun = project.leaves_sources_to_rerun;
    let chosen: HashSet<&str> = results.iter().map(|result| result.case.as_str()).collect();
    let cases: Vec<_> = old.suite.cases.iter().filter(|case| chosen.contains(case.id.as_str())).collect();
    let mut problems = Vec::new();
    let before = old.replay(&cases, false, &mut problems);
    if !problems.is_empty() {
        return None;
    }
    let now: HashMap<&str, _> = project.suite.cases.iter().map(|case| (case.id.as_str(), case)).collect();
    let same: HashSet<&str> = cases
        .iter()
        .filter(|case| now.get(case.id.as_str()) == Some(case))
        .map(|case| case.id.as_str())
        .collect();
    let is_same_suite =
        old.agent.fingerprint == project.agent.fingerprint && old.suite.settings == project.suite.settings;
    let warnings = rerolled(&before, results, |id| is_same_suite && same.contains(id));
    Some((Progress::between(&before, results), warnings))
}
