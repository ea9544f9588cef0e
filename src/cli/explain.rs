//! `explain`: a model narrates the failures of a finished report, here and in the Action's summary.

use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::ValueEnum;

use super::{CommandResult, console};
use crate::github::{self, Context};
use crate::input::text::printable;
use crate::input::{Diagnostic, Exit, limits, read_file, write_atomically};
use crate::record::adapter::ModelClient;
use crate::report::Report;
use crate::report::explain::{
    DEFAULT_LANGUAGE, DEFAULT_MAX_CASES, DEFAULT_MAX_TOKENS, FinishedReport, Settings, narrate,
};
use crate::suite::targets::Api;

/// Have a model put the failures of a finished report into plain words. It decides nothing
#[derive(clap::Args)]
#[command(after_help = "Examples:
  markscheme check --json report.json
  markscheme explain report.json --url http://127.0.0.1:11434/v1 --model llama3.2 --language German
  markscheme explain report.json --api anthropic --url https://api.anthropic.com --model NAME \\
    --key-env ANTHROPIC_API_KEY")]
pub struct Args {
    /// The JSON report of `check`, `live` or `grade`
    #[arg(value_name = "REPORT.json")]
    report: PathBuf,
    /// The API's base address. HTTPS, except on loopback
    #[arg(long)]
    url: String,
    #[arg(long, value_name = "NAME", help = "The model's name")]
    model: String,
    /// The API that the model speaks
    #[arg(long, value_enum, default_value_t)]
    api: Api,
    /// The environment variable that holds the API key
    #[arg(long, value_name = "NAME")]
    key_env: Option<String>,
    /// The language to write in
    #[arg(long, default_value = DEFAULT_LANGUAGE)]
    language: String,
    /// The most cases to ask about, with one request each
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_CASES)]
    max_cases: usize,
    /// The most tokens in one answer. A reasoning model needs more
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_TOKENS)]
    max_tokens: NonZeroU32,
    /// Write it as Markdown too
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
}

pub fn run(args: &Args) -> CommandResult {
    let client = ModelClient::new(args.api, &args.url, args.key()?.as_deref())?;
    let report = FinishedReport::read(&read_file(&args.report, limits::LOG_BYTES)?)?;
    args.refuse_to_overwrite_report()?;
    let (model, language) = (&args.model, &args.language);
    let settings = Settings { model, language, max_cases: args.max_cases, max_tokens: args.max_tokens.get() };
    let mut printed = Ok(());
    let narration = narrate(&report, client, settings, |text| {
        if printed.is_ok() {
            printed = console::print(text);
        }
    })?;
    printed?;
    if let Some(path) = &args.markdown {
        write_atomically(path, narration.markdown.as_bytes())
            .map_err(|error| Diagnostic::unwritable(&path.to_string_lossy(), &error))?;
    }
    console::complain(narration.outage.map(Diagnostic::warning));
    console::print(&format!("{}. The report's exit code is {}\n", narration.tally, report.exit_code))?;
    // The exit code never depends on the model, or the model could fail a job.
    Ok(Exit::Clean)
}

impl Args {
    fn key(&self) -> Result<Option<String>, Diagnostic> {
        // The name is not quoted: by mistake, it may be the key itself.
        let unset = || {
            Diagnostic::bad_input("the variable that `--key-env` names is not set")
                .help("give the name of an environment variable, not the key")
        };
        self.key_env.as_ref().map(|name| console::variable(name).ok_or_else(unset)).transpose()
    }

    fn refuse_to_overwrite_report(&self) -> Result<(), Diagnostic> {
        let output = self.markdown.as_ref().and_then(|path| path.canonicalize().ok());
        if output.is_some() && output == self.report.canonicalize().ok() {
            return Err(Diagnostic::bad_input("`--markdown` would overwrite the report"));
        }
        Ok(())
    }
}

/// Adds the narration that the Action's inputs ask for to the step's summary. It runs when all
/// else is written, and whatever goes wrong is only a line in the log.
pub fn add_to_summary(context: &Context, report: &Report) {
    let (url, model) = (console::action_input("explain-url"), console::action_input("explain-model"));
    let remark = match (url, model) {
        (None, None) => return,
        (Some(url), Some(model)) => {
            summarise(context, report, &url, &model).unwrap_or_else(|problem| problem.to_string())
        }
        _ => "it needs both `explain-url` and `explain-model`".to_owned(),
    };
    console::eprint(&format!("markscheme explain: {}\n", printable(&remark)));
}

fn summarise(context: &Context, report: &Report, url: &str, model: &str) -> Result<String, Diagnostic> {
    let api =
        console::action_input("explain-api").map_or(Ok(Api::default()), |name| Api::from_str(&name, true));
    let api = api.map_err(|_| {
        Diagnostic::bad_input("the input `explain-api` is `openai`, `responses` or `anthropic`")
    })?;
    let client = ModelClient::new(api, url, console::action_input("explain-key").as_deref())?;
    let report = FinishedReport::of(report)?;
    let language = &console::action_input("explain-language").unwrap_or_else(|| DEFAULT_LANGUAGE.to_owned());
    let settings =
        Settings { model, language, max_cases: DEFAULT_MAX_CASES, max_tokens: DEFAULT_MAX_TOKENS.get() };
    let narration = narrate(&report, client, settings, |_| {})?;
    github::add_summary(context, &narration.markdown)
        .map_err(|error| Diagnostic::unwritable("the step's summary", &error))?;
    Ok(narration.outage.unwrap_or(narration.tally))
}
