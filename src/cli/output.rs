//! Sends a finished report wherever it was asked for.

use std::path::{Path, PathBuf};

use super::workspace::shown_from;
use super::{CommandResult, console, explain};
use crate::github::Context;
use crate::input::repository::{current_folder, repository_of};
use crate::input::{Diagnostic, write_atomically};
use crate::report::publish::publish;
use crate::report::{self, Checkout, Report};

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Reports")]
pub struct OutputArgs {
    /// What to print on standard output
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Write the JSON report
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Write JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Write Markdown
    #[arg(long, value_name = "FILE")]
    pub markdown: Option<PathBuf>,
    /// Write SARIF 2.1.0, for code scanning
    #[arg(long, value_name = "FILE")]
    pub sarif: Option<PathBuf>,
    /// Write a page that shows every conversation, with its evidence
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// What the table of attacks is grouped by
    #[arg(long, value_enum, default_value_t, value_name = "KEY")]
    pub group_by: Grouping,
    /// List every weakness that the baseline accepts, instead of a summary
    #[arg(long)]
    pub show_accepted: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Grouping {
    #[default]
    Family,
    Owasp,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

type Renderer = fn(&Report) -> String;

fn sarif(report: &Report) -> String {
    report::sarif(report, &checkout(report))
}

fn checkout(report: &Report) -> Checkout {
    let start = shown_from().unwrap_or_default();
    let root = repository_of(&start).unwrap_or(&start).to_owned();
    let shown_from = if report.has_paths_as_given { current_folder().unwrap_or(start) } else { start };
    Checkout { root, shown_from }
}

impl OutputArgs {
    /// Whether a report shows every conversation, so that they must be kept.
    pub fn shows_transcripts(&self) -> bool {
        self.html.is_some()
    }

    fn files(&self) -> impl Iterator<Item = (&'static str, &PathBuf, Renderer)> {
        let all: [(_, _, Renderer); 5] = [
            ("json", &self.json, report::json),
            ("junit", &self.junit, report::junit),
            ("markdown", &self.markdown, report::markdown),
            ("sarif", &self.sarif, sarif),
            ("html", &self.html, report::html),
        ];
        all.into_iter().filter_map(|(format, path, render)| Some((format, path.as_ref()?, render)))
    }

    /// Writes the files, prints the report, and gives its exit.
    pub fn emit(&self, mut report: Report) -> CommandResult {
        report.is_grouped_by_owasp = self.group_by == Grouping::Owasp;
        report.shows_all_accepted = self.show_accepted;
        report.conceal_secrets();
        report.add(self.file_named_twice());
        let unwritten = self.write_files(&report);
        if !unwritten.is_empty() {
            // The others are written again, so that none of them says that the run went well.
            report.add(unwritten);
            self.write_files(&report);
        }
        match self.format {
            Format::Text => console::print(&report::terminal(&report))?,
            Format::Json => {
                console::eprint(&report::problems(&report.errors));
                console::print(&report::json(&report))?;
            }
        }
        if let Some(context) = Context::from_env() {
            let files = self.files().map(|(format, path, _)| (format, path.as_path()));
            let written: Vec<(&str, &Path)> = files.filter(|(_, path)| path.is_file()).collect();
            self.print_commands(&publish(&context, &report, &written, &checkout(&report)))?;
            explain::add_to_summary(&context, &report);
        }
        let exit = report.exit_reason;
        // The process is about to end, and freeing thousands of results one by one takes time.
        std::mem::forget(report);
        Ok(exit)
    }

    /// The runner reads both streams, so JSON can keep standard output to itself.
    pub fn print_commands(&self, commands: &str) -> Result<(), Diagnostic> {
        if self.format == Format::Json {
            console::eprint(commands);
            return Ok(());
        }
        console::print(commands)
    }

    /// A file that two formats are sent to, so that one of them would be lost.
    fn file_named_twice(&self) -> Option<Diagnostic> {
        self.files().enumerate().find_map(|(index, (second, path, _))| {
            let (first, ..) = self.files().take(index).find(|(_, other, _)| *other == path)?;
            // A device or a pipe takes one after the other.
            let message = format!("`--{first}` and `--{second}` both name `{}`", path.display());
            (path.is_file() || !path.exists()).then(|| Diagnostic::bad_input(message))
        })
    }

    fn write_files(&self, report: &Report) -> Vec<Diagnostic> {
        let write = |(_, path, render): (_, &PathBuf, Renderer)| {
            let error = write_atomically(path, render(report).as_bytes()).err()?;
            Some(Diagnostic::unwritable(&path.to_string_lossy(), &error))
        };
        self.files().filter_map(write).collect()
    }
}
