//! Fills the workflows' templates.

use super::install::InstallStep;
use super::name::{FIRST_NAME, file_paths, unused_name};
use crate::generate::plan::{NewFile, SuitePlan};
use crate::generate::template::Placeholders;
use crate::input::{Folder, yaml_text};
use crate::suite::recording::SIGNING_KEY_VARIABLE;
use crate::suite::{FOUND_CASES, RECORDINGS};

/// Stands for the Action until the user names the repository that they take it from.
pub const ACTION_PLACEHOLDER: &str = concat!("OWNER/markscheme@v", env!("CARGO_PKG_VERSION"));

pub struct Workflows<'a> {
    pub(super) plan: &'a SuitePlan<'a>,
    pub(super) action: &'a str,
    /// The suite's folder, from the repository's root.
    suite: &'a str,
    /// The start of each workflow's name, and the name of the gate's job.
    pub(super) name: String,
    /// For a coded agent, which runs on the runner and not in the Action's container.
    pub(super) install: Option<InstallStep>,
    pub(super) commits_recordings: bool,
}

impl<'a> Workflows<'a> {
    pub fn new(
        plan: &'a SuitePlan<'a>,
        suite: Folder<'a>,
        action: &'a str,
        commits_recordings: bool,
    ) -> Self {
        let install = plan.target.is_coded().then(|| InstallStep::for_project_of(suite));
        Self { plan, action, suite: suite.path, name: unused_name(suite), install, commits_recordings }
    }

    /// The files' paths start at the repository's root.
    pub fn files(&self) -> Vec<NewFile> {
        let gate =
            self.with_job("job.rerun", self.install.is_some(), include_str!("../templates/rerun-job.yml"));
        let texts =
            [gate.fill_lines(include_str!("../templates/gate.yml")), self.live(false), self.live(true)];
        file_paths(&self.name).into_iter().zip(texts).map(|(path, text)| NewFile { path, text }).collect()
    }

    fn live(&self, is_scheduled: bool) -> String {
        let mut secrets = self.plan.target.secret_names();
        secrets.push(SIGNING_KEY_VARIABLE);
        let each = |write: fn(&str) -> String| secrets.iter().map(|name| write(name)).collect::<Vec<_>>();
        let in_suite = |path: &str| match self.suite {
            "" => yaml_text(path),
            folder => yaml_text(&format!("{folder}/{path}")),
        };
        let commits = self.commits_recordings && !is_scheduled;
        self.with_job("job.commit", commits, include_str!("../templates/commit-job.yml"))
            .with("recordings", in_suite(RECORDINGS))
            .with("found", in_suite(FOUND_CASES))
            .with("secrets.any", each(|name| format!("secrets.{name} != ''")).join(" || "))
            .with(
                "secrets.env",
                each(|name| format!("          {name}: ${{{{ secrets.{name} }}}}")).join("\n"),
            )
            .with("run", if is_scheduled { "re-prove" } else { "live" })
            .with("commit", if is_scheduled { "github.sha" } else { "github.event.pull_request.head.sha" })
            .flag("if.scheduled", is_scheduled)
            .flag("if.labelled", !is_scheduled)
            .flag("if.commits", commits)
            .flag("if.no_commits", !commits)
            .fill_lines(include_str!("../templates/live.yml"))
    }

    /// The values that all templates share, and a job that only some workflows have.
    fn with_job(&self, placeholder: &'static str, is_wanted: bool, template: &str) -> Placeholders {
        let values = Placeholders::default()
            .with("name", &self.name)
            .with("action", yaml_text(self.action))
            .with("branch", yaml_text(&self.plan.default_branch))
            .with("suite", yaml_text(if self.suite.is_empty() { "." } else { self.suite }))
            .maybe("step.install", self.install.as_ref())
            .flag("if.coded", self.install.is_some())
            .flag("if.not_coded", self.install.is_none())
            .flag("if.second", self.name != FIRST_NAME);
        let job = is_wanted.then(|| values.fill_lines(template));
        values.maybe(placeholder, job.as_deref().map(str::trim_end))
    }
}
