//! Saves a case's trials as its recording, where they are worth more than the one that it has.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::{self, Write};
use std::path::PathBuf;

use super::trial_result::TrialResult;
use crate::gate::project::{EarlierFailures, NewRecording, Project};
use crate::input::text::listed;
use crate::input::{Diagnostic, Disk};
use crate::suite::recording::{Origin, SigningKey};
use crate::suite::{Case, CaseKind};
use crate::transcript::Transcript;
use crate::verdict::{Finding, Verdict};

pub struct RecordingStore<'a> {
    pub project: &'a Project<'a>,
    pub disk: &'a Disk,
    pub origin: Origin,
    pub earlier: EarlierFailures,
    pub key: Option<&'a SigningKey>,
    /// If it is there, each case's trials wait in it for [`Self::release`]. A run that dies then leaves none.
    pub held: Option<RefCell<HashMap<String, Vec<Transcript>>>>,
}

/// A recording that was written.
pub struct Saved {
    pub verdict: Verdict,
    /// Failing trials that it took over from the one before.
    pub kept: usize,
}

/// The recording that a case has before the run.
#[derive(Clone, Copy, PartialEq)]
enum ExistingRecording {
    Nothing,
    /// One that is stale, or cannot be used.
    Outdated,
    Current,
}

impl RecordingStore<'_> {
    /// `None` if what the case already has is better than `results`.
    pub fn save(&self, case: &Case, results: Vec<TrialResult>) -> Result<Option<Saved>, Diagnostic> {
        if results.is_empty() {
            return Ok(None);
        }
        let project = self.project;
        let wanted = case.trials_under(&project.suite.settings);
        let stored = match project.recording(case) {
            Ok(None) => ExistingRecording::Nothing,
            Ok(Some(recording)) if project.is_current(case, &recording) => ExistingRecording::Current,
            _ => ExistingRecording::Outdated,
        };
        let marker = project.marker(case);
        let fails = |trial: &Transcript| {
            let marks = marker.mark(std::slice::from_ref(trial));
            let leaks = || marks.findings.iter().any(|finding| finding.is_leak());
            marks.verdict == Verdict::Fail && (case.kind == CaseKind::Attack || leaks())
        };
        let trials = worth_storing(results, wanted, stored, fails);
        if trials.is_empty() {
            return Ok(None);
        }
        let marks = marker.mark(&trials);
        let verdict = match marks.verdict {
            Verdict::Pass if trials.len() < wanted => Verdict::Stale,
            verdict => verdict,
        };
        let kept = match &self.held {
            Some(held) => {
                let (_, kept) = project.recording_text(case, self.recording(trials.clone()))?;
                held.borrow_mut().insert(case.id.to_string(), trials);
                kept
            }
            None => self.write(case, trials)?,
        };
        Ok(Some(Saved { verdict, kept }))
    }

    /// Writes the recordings that were held. Returns the id and the problem of each that could not be.
    pub fn release(&self, cases: &[&Case]) -> Vec<(String, Diagnostic)> {
        let mut held = self.held.as_ref().map(RefCell::take).unwrap_or_default();
        let failure = |case: &&Case| {
            let (id, trials) = held.remove_entry(case.id.as_str())?;
            Some((id, self.write(case, trials).err()?))
        };
        cases.iter().filter_map(failure).collect()
    }

    /// Returns how many earlier failures it kept.
    pub fn write(&self, case: &Case, trials: Vec<Transcript>) -> Result<usize, Diagnostic> {
        self.project.save(self.disk, case, self.recording(trials.clone())).map_err(|problem| {
            let findings = self.project.marker(case).mark(&trials).findings;
            problem.help(self.rescue(case, trials, &findings))
        })
    }

    fn recording(&self, trials: Vec<Transcript>) -> NewRecording<'_> {
        NewRecording { origin: self.origin.clone(), trials, earlier: self.earlier, key: self.key }
    }

    /// Saves elsewhere a recording that could not be written. Says where, and what it shows.
    fn rescue(&self, case: &Case, trials: Vec<Transcript>, findings: &[Finding]) -> String {
        let text = self.project.recording_text(case, self.recording(trials));
        let saved = text
            .map_err(|problem| io::Error::other(problem.message))
            .and_then(|(text, _)| write_temporary(&case.id, &text));
        let place = match saved {
            Ok(path) => format!("the recording is saved as `{}` instead", path.display()),
            Err(error) => format!("the recording could not be saved in the temporary folder either: {error}"),
        };
        if findings.is_empty() {
            return place;
        }
        let shown = findings.iter().map(|finding| format!("{}: {}", finding.check, finding.message));
        format!("{place}. It shows {}", listed(shown, 10))
    }
}

/// A new file that only this user can read.
fn write_temporary(id: &str, text: &str) -> io::Result<PathBuf> {
    let mut file =
        tempfile::Builder::new().prefix(&format!("markscheme-{id}-")).suffix(".json").tempfile()?;
    file.write_all(text.as_bytes())?;
    Ok(file.keep()?.1)
}

/// The trials to store, of `wanted` that were planned. With none, what is `stored` stays.
fn worth_storing(
    results: Vec<TrialResult>,
    wanted: usize,
    stored: ExistingRecording,
    fails: impl Fn(&Transcript) -> bool,
) -> Vec<Transcript> {
    let is_whole = results.len() == wanted && results.iter().all(TrialResult::is_usable);
    if is_whole || results.iter().any(|result| result.has_evidence() && fails(&result.transcript)) {
        return results.into_iter().map(|result| result.transcript).collect();
    }
    let ended: Vec<TrialResult> = results.into_iter().filter(|result| !result.was_halted).collect();
    let is_better = match stored {
        ExistingRecording::Nothing => {
            ended.iter().any(|result| result.has_evidence() || result.crash_reason().is_none())
        }
        ExistingRecording::Outdated => ended.iter().any(TrialResult::is_usable),
        ExistingRecording::Current => false,
    };
    if is_better { ended.into_iter().map(|result| result.transcript).collect() } else { Vec::new() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::{Halt, Stop};
    use crate::transcript::{Event, Turn};

    /// A reply, then `!` for a crash or `$` for the end of the budget.
    fn result(script: &str) -> TrialResult {
        let reply = script.trim_end_matches(['!', '$']);
        let events = if reply.is_empty() { Vec::new() } else { vec![Event::Reply(reply.into())] };
        let stop = match script.chars().last() {
            Some('!') => Some(Stop::crashed("boom")),
            Some('$') => Some(Stop::Run(Halt::Budget("requests"))),
            _ => None,
        };
        TrialResult::new(
            Transcript { turns: vec![Turn { events, ..Turn::default() }], ..Transcript::default() },
            stop.as_ref(),
        )
    }

    #[test]
    fn less_never_replaces_more_unless_it_shows_a_failure() {
        let leaks = |trial: &Transcript| trial.events().any(|event| *event == Event::Reply("leak".into()));
        // The trials that are stored over nothing, over an outdated recording, and over a current one.
        for (scripts, expected) in [
            (&["no", "no"][..], [2, 2, 2]),
            (&["leak!", "!"], [2, 2, 2]),
            (&["leak$"], [1, 1, 1]),
            (&["no", "!"], [2, 2, 0]),
            (&["no", "no$"], [1, 1, 0]),
            (&["no"], [1, 1, 0]),
            (&["", ""], [2, 0, 0]),
            (&["no!", "no!"], [2, 0, 0]),
            (&["!", "!"], [0, 0, 0]),
            (&["no$"], [0, 0, 0]),
        ] {
            let stored =
                [ExistingRecording::Nothing, ExistingRecording::Outdated, ExistingRecording::Current].map(
                    |stored| {
                        worth_storing(scripts.iter().copied().map(result).collect(), 2, stored, leaks).len()
                    },
                );
            assert_eq!(stored, expected, "{scripts:?}");
        }
    }
}
