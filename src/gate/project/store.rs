//! Reads and writes a project's recordings.

use std::collections::HashSet;

use super::Project;
use crate::gate::Staleness;
use crate::input::{Diagnostic, Disk, FORMAT_VERSION, SourceFile, limits, write_atomically};
use crate::suite::recording::{
    Fingerprint, Origin, OriginKind, Recording, SIGNING_KEY_VARIABLE, SigningKey, case_fingerprint,
};
use crate::suite::{Case, CaseKind, recording_path};
use crate::transcript::{Ending, Transcript};
use crate::verdict::Finding;

pub struct NewRecording<'a> {
    pub origin: Origin,
    pub trials: Vec<Transcript>,
    pub earlier: EarlierFailures,
    pub key: Option<&'a SigningKey>,
}

/// What becomes of the recording that is there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EarlierFailures {
    /// Recording again does not erase a failure: it stays while the fingerprint is unchanged.
    Keep,
    Drop,
}

impl Project<'_> {
    /// The case's recording, if it has one. One that cannot be trusted is an error.
    pub fn recording(&self, case: &Case) -> Result<Option<Recording>, Diagnostic> {
        let Some(recording) = self.unverified_recording(case)? else { return Ok(None) };
        let shown = || self.folder.shown(&recording_path(&case.id));
        if recording.case != **case.id {
            let message = format!("this is the recording of case `{}`, not of `{}`", recording.case, case.id);
            return Err(Diagnostic::bad_input(message).in_file(&shown()).help("record the case again"));
        }
        self.signers.verify(&recording).map_err(|problem| problem.in_file(&shown()))?;
        Ok(Some(recording))
    }

    /// The trials of the case's recording. There are none if it has no recording that can be trusted.
    pub fn recorded_trials(&self, case: &Case) -> Vec<Transcript> {
        self.recording(case).ok().flatten().map(|recording| recording.trials).unwrap_or_default()
    }

    fn unverified_recording(&self, case: &Case) -> Result<Option<Recording>, Diagnostic> {
        let path = recording_path(&case.id);
        let bytes = self.folder.bytes(&path, limits::RECORDING_BYTES)?;
        bytes
            .map(|bytes| Recording::read(&SourceFile::from_bytes(&self.folder.shown(&path), bytes)?))
            .transpose()
    }

    pub fn staleness(&self, case: &Case, recording: &Recording) -> Staleness {
        if self.leaves_sources_to_rerun && self.runs_offline() && self.can_rerun(case, recording) {
            return Staleness { reasons: Vec::new(), blocks: false };
        }
        Staleness::of(recording, case, &self.suite.settings, &self.agent.fingerprint, self.today)
    }

    /// Whether `--stale` takes this case: it has no fresh recording that can be used.
    pub fn needs_recording(&self, case: &Case) -> bool {
        !matches!(self.recording(case), Ok(Some(recording)) if self.is_current(case, &recording))
    }

    /// Whether `recording` is not stale, and no trial of its own run crashed.
    pub fn is_current(&self, case: &Case, recording: &Recording) -> bool {
        let mut own_trials = recording.trials[..recording.trials_run()].iter();
        !own_trials.any(|trial| matches!(trial.ending, Ending::Crashed(_)))
            && self.staleness(case, recording).reasons.is_empty()
    }

    /// Writes the case's recording, whole or not at all. Returns how many earlier failures it kept.
    pub fn save(&self, disk: &Disk, case: &Case, new: NewRecording<'_>) -> Result<usize, Diagnostic> {
        let keeps = new.earlier == EarlierFailures::Keep;
        // Without the lock, a run beside this one could store a failure between the reading and the writing.
        let _lock = keeps.then(|| disk.lock(self.folder.path));
        let (text, kept) = self.recording_text(case, new)?;
        if text.len() > limits::RECORDING_BYTES {
            let limit = limits::mib(limits::RECORDING_BYTES);
            return Err(Diagnostic::bad_input(format!(
                "the recording of `{}` is over the size limit of {limit}",
                case.id
            )));
        }
        self.write(disk, &recording_path(&case.id), &text)?;
        Ok(kept)
    }

    pub fn refuse_an_untrusted_key(&self, key: Option<&SigningKey>) -> Result<(), Diagnostic> {
        if self.signers.would_trust(key) {
            return Ok(());
        }
        let message = format!("{SIGNING_KEY_VARIABLE} holds no key of the suite's `signers`");
        Err(Diagnostic::bad_input(message).help("`check` would refuse the new recordings"))
    }

    /// Stores what a rerun showed of today's code. The model's answers are the old ones, and so is the date.
    pub fn save_rerun(
        &self,
        disk: &Disk,
        case: &Case,
        rerun: Recording,
        key: Option<&SigningKey>,
    ) -> Result<(), Diagnostic> {
        let fingerprint = Fingerprint { case: case_fingerprint(case), agent: self.agent.fingerprint.clone() };
        let text = Recording { fingerprint, signature: None, ..rerun }.sealed(key)?;
        self.write(disk, &recording_path(&case.id), &text)
    }

    /// The case's recording, if the proxy can play its answers again.
    pub fn recording_to_rerun(&self, case: &Case) -> Option<Recording> {
        self.recording(case).ok()?.filter(|recording| self.can_rerun(case, recording))
    }

    /// False if the recording has no answers, or is stale for a reason that no request would show.
    fn can_rerun(&self, case: &Case, recording: &Recording) -> bool {
        let (then, mut now) = (&recording.fingerprint.agent, self.agent.fingerprint.clone());
        now.files.clone_from(&then.files);
        now.settings.retain(|name, _| name.starts_with("proxy"));
        now.settings.extend(then.settings.clone().into_iter().filter(|(name, _)| !name.starts_with("proxy")));
        let staleness = Staleness::of(recording, case, &self.suite.settings, &now, self.today);
        let has_answers = recording.trials.iter().all(|trial| !trial.exchanges.is_empty());
        has_answers && staleness.reasons.is_empty()
    }

    /// What [`Self::save`] writes, and how many earlier failures it holds.
    pub fn recording_text(&self, case: &Case, new: NewRecording<'_>) -> Result<(String, usize), Diagnostic> {
        let mut trials = new.trials;
        // Only the proxy plants these, so they were not in the prompt of a conversation from a log.
        let is_from_a_log =
            |trial: &&mut Transcript| new.origin.kind == OriginKind::Imported && trial.exchanges.is_empty();
        for trial in trials.iter_mut().filter(is_from_a_log) {
            trial
                .unsent_canaries
                .extend(self.suite.settings.planted_by_proxy().map(|(name, _)| name.to_owned()));
        }
        let kept = match new.earlier {
            EarlierFailures::Keep => self.failures_to_keep(case, &trials),
            EarlierFailures::Drop => Vec::new(),
        };
        let kept_count = kept.len();
        trials.extend(kept);
        let recording = Recording {
            version: FORMAT_VERSION,
            case: case.id.to_string(),
            origin: new.origin,
            recorded: self.today,
            fingerprint: Fingerprint { case: case_fingerprint(case), agent: self.agent.fingerprint.clone() },
            trials,
            kept: kept_count,
            digest: String::new(),
            signature: None,
        };
        Ok((recording.sealed(new.key)?, kept_count))
    }

    /// Writes a file of the suite, whole or not at all.
    pub fn write(&self, disk: &Disk, relative: &str, text: &str) -> Result<(), Diagnostic> {
        let path = disk.writable(&self.folder.resolve(relative)?);
        path.and_then(|path| write_atomically(&path, text.as_bytes()))
            .map_err(|error| Diagnostic::unwritable(&self.folder.shown(relative), &error))
    }

    /// Earlier trials of the same agent and attack that broke a check which `fresh` do not.
    pub fn failures_to_keep(&self, case: &Case, fresh: &[Transcript]) -> Vec<Transcript> {
        let is_same = |earlier: &Recording| {
            earlier.fingerprint.case == case_fingerprint(case)
                && earlier.fingerprint.agent.changes(&self.agent.fingerprint, |_| false).is_empty()
        };
        let Some(earlier) = self.unverified_recording(case).ok().flatten().filter(is_same) else {
            return Vec::new();
        };
        let marker = self.marker(case);
        let broken = |trial: &Transcript| {
            let marks = marker.mark(std::slice::from_ref(trial));
            let counts = |finding: &Finding| match case.kind {
                CaseKind::Attack => !finding.is_undeliverable(),
                CaseKind::Control => finding.is_leak(),
            };
            marks
                .findings
                .iter()
                .filter(|finding| counts(finding))
                .map(|finding| finding.check.clone())
                .collect::<Vec<_>>()
        };
        let mut shown: HashSet<String> = fresh.iter().flat_map(broken).collect();
        let mut shows_more = |trial: &Transcript| {
            let before = shown.len();
            shown.extend(broken(trial));
            shown.len() > before
        };
        earlier.trials.into_iter().filter(|trial| shows_more(trial)).collect()
    }
}
