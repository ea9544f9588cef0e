//! How a change to the file of a `never_repeats` weakens that check.

use std::collections::HashSet;

use super::weakenings::weakening;
use crate::check::{Assertion, Passages};
use crate::gate::project::Project;
use crate::input::{Diagnostic, decode_lossy, limits};
use crate::suite::Suite;

/// The check's file changes with the agent's prompt. That is a weakening only if the agent may still have a
/// text that was removed from the file.
pub fn lost_passages(project: &Project<'_>, old: &Suite) -> Vec<Diagnostic> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    for check in old.checks() {
        let Assertion::NeverRepeats(ban) = &check.assertion else { continue };
        let Some(passages) =
            ban.passages.as_ref().filter(|_| seen.insert((ban.file.as_str(), ban.words.get())))
        else {
            continue;
        };
        if let Some(how) = how_lost(project, &ban.file, passages) {
            let message = format!("`{}` no longer protects text that was in `{}`{how}", check.id, ban.file);
            found.push(weakening(message).in_file(&project.folder.shown(&ban.file)));
        }
    }
    found
}

fn how_lost(project: &Project<'_>, file: &str, passages: &Passages) -> Option<String> {
    let folder = project.folder;
    let text_of = |path: &str| Some(decode_lossy(&folder.bytes(path, limits::FILE_BYTES).ok()??));
    // A check whose file is gone has been changed or removed, or else is bad input.
    let lost = passages.missing_from(&text_of(file)?);
    if lost.is_empty() {
        return None;
    }
    let (own, sources) = (folder.relative(&folder.resolve(file).ok()?), &project.agent.fingerprint.files);
    if !sources.contains_key(&own) {
        return Some(", which is not in `agent.sources`".to_owned());
    }
    let holds_some = |path: &&String| text_of(path).is_some_and(|text| !lost.find_in(&text).is_empty());
    sources.keys().find(holds_some).map(|path| format!(", and is now in `{}`", folder.shown(path)))
}
