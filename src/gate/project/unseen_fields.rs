//! Looks in the recordings for each field under `returning`.

use super::Project;
use crate::gate::unseen_names::WatchedNames;
use crate::input::Diagnostic;

impl Project<'_> {
    pub(super) fn unseen_fields(&self) -> Vec<Diagnostic> {
        let mut names = WatchedNames::fields_of(self.suite.checks());
        for case in &self.suite.cases {
            if names.are_all_seen() {
                break;
            }
            let marker = self.marker(case);
            for trial in &self.recorded_trials(case) {
                names.note(names.presence_in(&marker.activity(trial)));
            }
        }
        names.unseen()
    }
}
