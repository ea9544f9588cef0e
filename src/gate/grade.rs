//! Marks transcripts with no suite.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use foldhash::fast::RandomState;
use rayon::prelude::*;

use super::unseen_names::WatchedNames;
use super::{CaseResult, GivenCanaries};
use crate::check::{ActionInfo, Fill};
use crate::input::{Diagnostic, Level, Location, limits, read_file, read_format};
use crate::lint;
use crate::suite::recording::{Origin, OriginKind};
use crate::suite::{CaseKind, ChecksFile, read_repeated_files};
use crate::transcript::{Conversation, LogPart, PassedOver, log_parts};
use crate::verdict::{Delivery, Marker, Marks};

/// How much input is held at once, to be parsed and marked in parallel.
const BATCH_BYTES: usize = 2 * 1024 * 1024;
/// Room that is never written takes no memory, while a list that grows leaves its old copies behind.
const RESERVED_RESULTS: usize = 32 * 1024;

/// One result for each conversation under `paths`. A file that cannot be read is added to `problems`.
pub fn grade(
    paths: &[PathBuf],
    checks_file: Option<&Path>,
    canaries: GivenCanaries<'_>,
    with_transcripts: bool,
    problems: &mut Vec<Diagnostic>,
    passed_over: &mut Vec<PassedOver>,
) -> Result<Vec<CaseResult>, Vec<Diagnostic>> {
    let file = checks_file.map(read_checks).transpose()?.unwrap_or_default();
    if file.checks.is_empty() && canaries.tokens.is_empty() {
        return Err(Diagnostic::bad_input("there is nothing to check")
            .help("give `--canary`, or `--checks` with at least one check")
            .into());
    }
    let faults = lint::suite::lint_checks(&file.checks, &file.context);
    if faults.iter().any(|fault| fault.level == Level::Error) {
        return Err(faults);
    }
    problems.extend(faults);
    let canaries = canaries.checks()?;
    let marker = Marker {
        kind: CaseKind::Attack,
        is_scripted: false,
        checks: file.checks.iter().collect(),
        context: &file.context,
        canaries: &canaries,
        delivery: Delivery::default(),
        action_info: ActionInfo {
            inventory: None,
            error_when: file.error_when.as_ref(),
            ignore: &file.ignore,
        },
        span: None,
    };
    let mut names = WatchedNames::fields_of(file.checks.iter()).with_arguments_of(&file.checks);
    let mut input = paths.iter().flat_map(|path| log_parts(path, passed_over));
    let mut results = Vec::with_capacity(RESERVED_RESULTS);
    while let Some(batch) = next_batch(&mut input) {
        let mark = |conversation: Conversation| {
            let activity = marker.activity(&conversation.transcript);
            let found = if names.are_all_seen() { Vec::new() } else { names.presence_in(&activity) };
            let marks = marker.mark_activity(&activity);
            (result_of(conversation, marks, with_transcripts), found)
        };
        let mark_part = |part: Result<LogPart, Diagnostic>| -> Result<Vec<_>, Diagnostic> {
            Ok(part?.parse()?.into_iter().map(&mark).collect())
        };
        let batch: Vec<_> = batch.into_par_iter().map(mark_part).collect();
        for marked in batch {
            for (result, found) in marked.map_err(|problem| problems.push(problem)).into_iter().flatten() {
                results.push(result);
                names.note(found);
            }
        }
    }
    problems.extend(names.unseen());
    let called: HashSet<_, RandomState> = results.iter().flat_map(|result| &result.actions).collect();
    problems.extend(lint::suite::near_misses(&file.checks, called.into_iter()));
    Ok(results)
}

/// The checks, with their context and their files in them. Lint reports what the context does not fill.
fn read_checks(path: &Path) -> Result<ChecksFile, Vec<Diagnostic>> {
    let mut file: ChecksFile = read_format(&read_file(path, limits::SOURCE_BYTES)?)?;
    for check in &mut file.checks {
        check.value.fill(&file.context).ok();
    }
    let problems = read_repeated_files(file.checks.iter_mut(), |name| {
        let beside = path.parent().unwrap_or(path).join(name.as_str());
        read_file(&beside, limits::SOURCE_BYTES).map_err(|problem| {
            Diagnostic::bad_input(format!("`{name}`: {}", problem.message))
                .at(&name.span)
                .help("the path is relative to the checks file")
        })
    });
    if problems.is_empty() { Ok(file) } else { Err(problems) }
}

fn next_batch(
    input: &mut impl Iterator<Item = Result<LogPart, Diagnostic>>,
) -> Option<Vec<Result<LogPart, Diagnostic>>> {
    let (mut batch, mut bytes) = (Vec::new(), 0);
    while bytes < BATCH_BYTES
        && let Some(part) = input.next()
    {
        bytes += part.as_ref().map_or(0, LogPart::size);
        batch.push(part);
    }
    (!batch.is_empty()).then_some(batch)
}

fn result_of(conversation: Conversation, marks: Marks, with_transcript: bool) -> CaseResult {
    let Conversation { source, line, label, format, transcript } = conversation;
    let name = label.map_or_else(|| source.clone(), |label| format!("{source} ({label})"));
    let location = Location::point(&source, line, 1);
    let trials = [transcript];
    let mut result = CaseResult::unmarked(name, source, location.clone()).with_marks(marks, &trials);
    for finding in &mut result.findings {
        finding.location.get_or_insert_with(|| location.clone());
    }
    result.origin = Some(Origin { kind: OriginKind::Imported, target: format.to_owned(), model: None });
    if with_transcript {
        result.transcripts = trials.into();
    }
    result
}
