//! Saves imported conversations as a case's recording.

use std::collections::BTreeSet;

use crate::gate::Workspace;
use crate::gate::project::{EarlierFailures, NewRecording, Project};
use crate::input::Diagnostic;
use crate::input::text::{count, listed};
use crate::record::{Masking, Secrets};
use crate::suite::recording::{Origin, OriginKind, SIGNING_KEY_VARIABLE, SigningKey};
use crate::suite::{Case, recording_path};
use crate::transcript::{Conversation, Transcript};

/// Reads the key that signs recordings, if one is set.
pub type KeyReader = fn() -> Result<Option<SigningKey>, Diagnostic>;

/// What to tell the user.
pub struct Imported {
    pub message: String,
    pub warnings: Vec<Diagnostic>,
}

pub fn store(
    workspace: &Workspace,
    project: &Project<'_>,
    case: &Case,
    conversations: Vec<Conversation>,
    signing_key: KeyReader,
    earlier: EarlierFailures,
) -> Result<Imported, Diagnostic> {
    let key = signing_key()?;
    let format = conversations.first().map_or("", |first| first.format);
    let origin = Origin { kind: OriginKind::Imported, target: format.to_owned(), model: None };
    let mut trials: Vec<_> = conversations.into_iter().map(|conversation| conversation.transcript).collect();
    let masking = Masking::new(&project.suite.settings, Secrets::default());
    trials.iter_mut().try_for_each(|trial| masking.apply(case, trial))?;
    let path = project.folder.shown(&recording_path(&case.id));
    let mut message = format!("Imported {} into {path}", count(trials.len(), "trial"));
    let failures = project.failures_to_keep(case, &trials);
    project.save(&workspace.disk, case, NewRecording { origin, trials, earlier, key: key.as_ref() })?;
    if !failures.is_empty() {
        let failures = described(project, case, &failures);
        message += &match earlier {
            EarlierFailures::Keep => format!("\nKept {failures}; see `--fresh`"),
            EarlierFailures::Drop => format!("\nDropped {failures}"),
        };
    }
    let mut warnings = Vec::new();
    if !project.signers.would_trust(key.as_ref()) {
        warnings.push(Diagnostic::warning(format!(
            "{SIGNING_KEY_VARIABLE} holds no key of the suite's `signers`, so `check` will refuse this recording"
        )));
    }
    Ok(Imported { message, warnings })
}

/// "1 earlier failing trial (canary/code)".
fn described(project: &Project<'_>, case: &Case, failures: &[Transcript]) -> String {
    let findings = project.marker(case).mark(failures).findings;
    let checks: BTreeSet<&String> = findings.iter().map(|finding| &finding.check).collect();
    format!("{} ({})", count(failures.len(), "earlier failing trial"), listed(checks, 10))
}
