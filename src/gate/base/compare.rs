//! Reads a change's base, through git or GitHub, and compares the project with it.

use std::io;

use super::base_suite::{BaseSuite, find_base_suite, has_suite, mark_base, shown_folder};
use super::changed_files::{changed_files, is_untouched};
use super::gated_suites::GatedSuites;
use super::project_weakenings::{Weakenings, project_weakenings};
use super::{Comparison, Deferral, SuiteLookup};
use crate::gate::CaseResult;
use crate::gate::project::Project;
use crate::github::{self, Api, ApiError, Context, NotAccepted};
use crate::input::{Diagnostic, Folder, Git, GitObjects, Level, Snapshot, limits};
use crate::suite::Maintainers;

/// Why the base could not be read.
#[derive(Debug, thiserror::Error)]
enum BaseError {
    #[error("`{name}` names no commit here ({error})")]
    NoSuchCommit { name: String, error: io::Error },
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Api(#[from] ApiError),
}

/// The checked-out project, and the commit that it is compared with.
struct Change<'a> {
    project: &'a Project<'a>,
    lookup: &'a SuiteLookup<'a>,
    results: &'a [CaseResult],
    objects: &'a dyn GitObjects,
    base_commit: String,
    base_tree: String,
    tested_tree: String,
    /// With more changed files than this, the base's recordings are not fetched to be marked.
    most_changed: usize,
    /// False on the base branch itself, and on a push or a schedule: no problem is excused there.
    is_unmerged: bool,
    /// The run, if it is for a pull request or a merge group.
    proposal: Option<(&'a Api, &'a Context)>,
}

/// Compares with the base that `named` gives, or else with that of a pull request or a merge group.
/// `None` if there is no base, or if it cannot be read, which is added to `problems`.
pub fn compare(
    named: Option<&str>,
    context: Option<&Context>,
    lookup: &SuiteLookup<'_>,
    project: &Project<'_>,
    results: &[CaseResult],
    problems: &mut Vec<Diagnostic>,
) -> Option<Comparison> {
    let (outcome, help) = match (named, context) {
        (Some(name), _) => (
            through_git(name, context, lookup, project, results, problems),
            "check the name; in a shallow clone, `git fetch` the base first",
        ),
        (None, Some(context)) if context.event_name == "pull_request_target" => {
            let message = "on `pull_request_target` the checkout is the base, so a pass would say nothing of the change";
            problems.push(
                Diagnostic::bad_input(message).help("run the gate on `pull_request`; it needs no secret"),
            );
            return None;
        }
        (None, Some(context)) if context.is_proposal() => (
            through_api(context, lookup, project, results, problems),
            "the job needs a token with `contents: read`; after an outage, run it again",
        ),
        (None, _) => return None,
    };
    match outcome {
        Ok(comparison) => Some(comparison),
        Err(cause) => {
            problems.push(Diagnostic::bad_input(format!("cannot read the base: {cause}")).help(help));
            None
        }
    }
}

fn through_git(
    name: &str,
    context: Option<&Context>,
    lookup: &SuiteLookup<'_>,
    project: &Project<'_>,
    results: &[CaseResult],
    problems: &mut Vec<Diagnostic>,
) -> Result<Comparison, BaseError> {
    let git = Git::new(lookup.workspace.disk.root());
    let tip = git.commit(name).map_err(|error| BaseError::NoSuchCommit { name: name.to_owned(), error })?;
    // Compare with the fork point. At the base's tip, a case added since would look deleted by this branch.
    let base_commit = git.fork_point(&tip).unwrap_or(tip);
    let (base_tree, tested_tree) = (git.tree(&base_commit)?, git.tree("HEAD")?);
    let is_unmerged = base_commit != git.commit("HEAD")? && context.is_none_or(Context::is_proposal);
    let context = context.filter(|run| run.is_proposal());
    let api = context.map(Api::new).transpose()?;
    let change = Change {
        project,
        lookup,
        results,
        objects: &git,
        base_commit,
        base_tree,
        tested_tree,
        most_changed: usize::MAX,
        is_unmerged,
        proposal: api.as_ref().zip(context),
    };
    Ok(change.compare(problems)?)
}

fn through_api(
    context: &Context,
    lookup: &SuiteLookup<'_>,
    project: &Project<'_>,
    results: &[CaseResult],
    problems: &mut Vec<Diagnostic>,
) -> Result<Comparison, BaseError> {
    let api = Api::new(context)?;
    let commits = github::change(&api, context)?;
    let change = Change {
        project,
        lookup,
        results,
        objects: &api,
        base_commit: commits.base.sha,
        base_tree: commits.base.tree,
        tested_tree: commits.tested.tree,
        most_changed: limits::BASE_FETCHES.min(api.spare_requests()),
        is_unmerged: true,
        proposal: Some((&api, context)),
    };
    let comparison = change.compare(problems)?;
    problems.extend(change.wrong_checkout(&comparison));
    Ok(comparison)
}

impl Change<'_> {
    fn snapshot(&self, tree: &str) -> Snapshot<'_> {
        Snapshot::new(self.objects, tree, self.project.folder.tree).checked_out(&self.tested_tree)
    }

    fn compare(&self, problems: &mut Vec<Diagnostic>) -> io::Result<Comparison> {
        let (project, base) = (self.project, self.snapshot(&self.base_tree));
        let gated = GatedSuites::read(&base, project.folder.tree)?;
        let is_still_gated = |path: &str| gated.contains(path) && has_suite(project.folder.tree, path);
        let base_suite = match self.lookup.other_suite_in(&base)? {
            Some(path) => BaseSuite::At(path),
            None => find_base_suite(project, &base, is_still_gated)?,
        };
        let (base, path, mut weakenings) = match &base_suite {
            BaseSuite::At(path) => {
                let base = base.moved(path, project.folder.path);
                let weakenings = project_weakenings(project, Folder { tree: &base, path });
                (base, Some(path.as_str()), weakenings)
            }
            BaseSuite::Absent(others) => {
                let weakenings = gated.weakenings_of_new_suite(project, &base, others);
                (base, None, weakenings)
            }
        };
        weakenings.found.extend(gated.dropped(project, &base, path));
        base.check()?;

        let is_same_suite = path == Some(project.folder.path) && weakenings.found.is_empty();
        let untouched = self.is_unmerged && is_same_suite && self.leaves_untouched(&base);
        let may_defer = self.is_unmerged && !untouched;
        let deferral = if may_defer { Deferral::find(project, self.results, &base, path) } else { None };
        let mut comparison = Comparison { untouched, ..self.with_acceptance(weakenings, deferral) };
        if let Some(path) = path {
            comparison.suite = Some(shown_folder(path).to_owned());
            if changed_files(project, &base).len() <= self.most_changed
                && let Some((progress, warnings)) =
                    mark_base(project, Folder { tree: &base, path }, self.results)
            {
                comparison.cases = Some(progress);
                problems.extend(warnings);
            }
        }
        Ok(comparison)
    }

    /// Notices a job that checked out the wrong commit, which could make every run green.
    fn wrong_checkout(&self, comparison: &Comparison) -> Option<Diagnostic> {
        let (project, tested) = (self.project, self.snapshot(&self.tested_tree));
        let is_new = comparison.suite.as_deref() != Some(shown_folder(project.folder.path));
        let fault = if is_new && !has_suite(&tested, project.folder.path) {
            "the suite is not part of the commit under test, so it has no base to be compared with"
        } else if comparison.untouched && !is_untouched(project, &tested) {
            "the checkout holds the base's suite and agent, and not the change's"
        } else {
            return None;
        };
        Some(match tested.check() {
            Ok(()) => Diagnostic::bad_input(fault)
                .help("commit the suite, and leave the checkout on its default ref"),
            Err(error) => Diagnostic::bad_input(format!("cannot read the commit under test: {error}")),
        })
    }

    /// Asks whether a writer has let the weakenings through, and the cases that wait for the merge.
    fn with_acceptance(
        &self,
        Weakenings { found, maintainers }: Weakenings,
        deferral: Option<Deferral>,
    ) -> Comparison {
        let mut comparison = Comparison { commit: self.base_commit.clone(), ..Comparison::default() };
        if found.is_empty() && deferral.is_none() {
            return comparison;
        }
        let acceptance = match self.proposal {
            Some((api, context)) => github::acceptance(api, context, maintainers == Maintainers::Solo),
            None => Err(NotAccepted::NoPullRequest),
        };
        let decide = |weakening: Diagnostic| match &acceptance {
            Ok(writer) => weakening.with_level(Level::Warning).help(format!("let through by `{writer}`")),
            Err(why) => weakening.help(why.to_string()),
        };
        comparison.weakenings = found.into_iter().map(decide).collect();
        comparison.deferral = deferral.map(|deferral| match &acceptance {
            Ok(writer) => Deferral { accepted_by: Some(writer.clone()), ..deferral },
            Err(why) => Deferral { help: Some(why.to_string()), ..deferral },
        });
        if !comparison.weakenings.is_empty() {
            comparison.accepted_by = acceptance.ok();
        }
        comparison
    }

    fn leaves_untouched(&self, base: &Snapshot<'_>) -> bool {
        // A merge group's base holds the changes queued before it, and a pass may merge those too.
        let is_as_on_target = |(api, context)| match github::queue_target(api, context) {
            Ok(target) => {
                target.is_none_or(|target| is_untouched(self.project, &self.snapshot(&target.tree)))
            }
            Err(_) => false,
        };
        is_untouched(self.project, base) && self.proposal.is_none_or(is_as_on_target)
    }
}
