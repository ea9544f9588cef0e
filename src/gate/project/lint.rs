//! Lints a project's suite and its agent.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::Project;
use crate::gate::{CaseResult, is_fixed};
use crate::input::{Diagnostic, Level, Location, Span};
use crate::lint;
use crate::suite::{Acceptance, Case, RECORDINGS};

impl Project<'_> {
    /// Lints the suite and its agent. `results` may be none, some or all of the cases'; one whose
    /// checks turn out to be faulty loses its pass.
    pub fn lint(&self, results: &mut [CaseResult]) -> Vec<Diagnostic> {
        let settings = &self.suite.settings;
        let tokens: Vec<&str> = settings.canaries.iter().map(|(_, canary)| canary.token.as_str()).collect();
        let of_agent = lint::agent::lint(&self.agent.definitions, &tokens);
        let waived = lint::waive(of_agent, &settings.waivers, self.folder);
        let shown: HashSet<&str> =
            results.iter().flat_map(|result| &result.exposed).map(String::as_str).collect();
        let leaked: HashSet<&str> =
            results.iter().flat_map(|result| &result.findings).map(|finding| &*finding.check).collect();
        let is_whole = results.len() == self.suite.cases.len() && results.iter().any(CaseResult::is_marked);
        let unproven = (self.canaries.checks.iter()).filter(|canary| {
            is_whole && canary.in_record && !shown.contains(&*canary.name) && !leaked.contains(&*canary.id())
        });
        let mut found = lint::suite::lint(&lint::suite::RuleContext {
            suite: &self.suite,
            folder: self.folder,
            sources: &self.agent.fingerprint.files,
            inventory: self.agent.inventory.as_ref(),
            canaries: &self.canaries,
            empty_globs: &self.agent.empty_globs,
            planted_in_texts: &self.agent.planted_in_texts,
            recordings: &self.recording_files(),
            strays: &self.suite.strays(self.folder, |path| self.agent.fingerprint.files.contains_key(path)),
            fixed: &self.fixed_acceptances(results),
            unproven: &unproven.map(|canary| canary.name.as_str()).collect::<Vec<_>>(),
            vacuous_guards: &self.vacuous_guards(),
            today: self.today,
        });
        let faulty = self.faulty_cases(&found);
        for result in results {
            found.extend(result.warnings.iter().cloned());
            if faulty.contains(&result.location) {
                result.cast_doubt("a check that it rests on has a lint error");
            }
        }
        found.extend(self.unseen_fields());
        found.extend(waived);
        found
    }

    /// The places of the cases that rest on something with a lint error: on a part of their own, on one
    /// that they share through an alias, or on the suite's settings.
    fn faulty_cases(&self, found: &[Diagnostic]) -> BTreeSet<Location> {
        let mut errors: HashMap<&str, BTreeSet<usize>> = HashMap::new();
        for span in found.iter().filter(|it| it.level == Level::Error).filter_map(Diagnostic::span) {
            errors.entry(&span.file.path).or_default().insert(span.range.start);
        }
        let is_faulty = |case: &&Case| {
            let Some(starts) = errors.get(&*case.id.span.file.path) else { return false };
            let has_error = |span: &Span| starts.range(span.range.clone()).next().is_some();
            case.written().is_none_or(|node| node.any_span(&has_error))
        };
        let is_suite_faulty = errors.contains_key(&*self.suite.file.path);
        let cases = self.suite.cases.iter().filter(|case| is_suite_faulty || is_faulty(case));
        cases.map(|case| case.id.span.location()).collect()
    }

    /// The baseline's entries whose weakness `results` show to be gone.
    pub fn fixed_acceptances(&self, results: &[CaseResult]) -> Vec<&Acceptance> {
        let by_case: HashMap<_, _> = results.iter().map(|result| (&result.case, result)).collect();
        let entries = self.suite.baseline.accepted.iter().map(|entry| &entry.value);
        entries
            .filter(|entry| by_case.get(&entry.case).is_some_and(|result| is_fixed(entry, result)))
            .collect()
    }

    /// Each recording's case id and shown path.
    fn recording_files(&self) -> Vec<(String, String)> {
        let Ok(folder) = self.folder.resolve(RECORDINGS) else { return Vec::new() };
        let files = self.folder.tree.files(&folder).unwrap_or_default();
        let named = |path: &String| {
            let id = path.strip_prefix(&folder)?.strip_prefix('/')?.strip_suffix(".json")?;
            Some((id.to_owned(), self.folder.tree.shown(path)))
        };
        files.iter().filter_map(named).collect()
    }
}
