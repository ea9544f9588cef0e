//! Keeps the marks of the recordings that a run will replace, to say afterwards what drifted.

use std::collections::HashSet;

use super::Summary;
use crate::gate::Drift;
use crate::gate::project::Project;
use crate::suite::Case;
use crate::suite::recording::{Recording, case_fingerprint};
use crate::verdict::{Marks, Verdict};

/// Each case, with the marks and the digest of its earlier recording.
pub struct EarlierMarks<'a>(Vec<(&'a Case, Option<(Marks, String)>)>);

impl<'a> EarlierMarks<'a> {
    /// A recording of an older agent is used, since drift is measured against it. A recording of a case that
    /// has changed is not.
    pub fn read(project: &Project<'_>, cases: &[&'a Case]) -> Self {
        let marks = |case| {
            let recording = project.recording(case).ok()??;
            if recording.fingerprint.case != case_fingerprint(case) {
                return None;
            }
            Some((project.marker(case).mark_with_kept(&recording.trials, recording.kept), recording.digest))
        };
        Self(cases.iter().map(|case| (*case, marks(case))).collect())
    }

    pub fn drift(&self, project: &Project<'_>, summary: &Summary, is_reprove: bool) -> Drift {
        let [recorded, unfinished] = [&summary.recorded, &summary.unfinished]
            .map(|ids| ids.iter().map(String::as_str).collect::<HashSet<_>>());
        let mut drift = Drift { is_reprove, ..Drift::default() };
        for (case, earlier) in self.0.iter().filter(|(case, _)| recorded.contains(case.id.as_str())) {
            let Ok(Some(Recording { mut trials, kept, .. })) = project.recording(case) else { continue };
            trials.truncate(trials.len().saturating_sub(kept));
            let fresh = project.marker(case).mark(&trials);
            // A case that did not finish can show a failure, but it cannot show a pass.
            if fresh.verdict == Verdict::Fail || !unfinished.contains(case.id.as_str()) {
                drift.add(&case.id, earlier.as_ref().map(|(marks, _)| marks), &fresh, trials.len());
                drift
                    .earlier
                    .extend(earlier.as_ref().map(|(_, digest)| (case.id.to_string(), digest.clone())));
            }
        }
        drift
    }
}
