//! Decides which tests of the specs become new controls, and under which ids. It writes nothing.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::control::{Control, LeftOut};
use super::model::{SpecTest, TestSpec};
use crate::gate::project::Project;
use crate::generate::slug::case_id_from;
use crate::input::text::{count, listed, shortened, single_spaced, wrapped};
use crate::input::{Diagnostic, SourceFile, read_format};
use crate::suite::recording::case_fingerprint;
use crate::suite::{Case, CaseKind};

/// How many tests, or parts of tests, one warning names.
const MOST_NAMED: usize = 50;
/// How much of an utterance goes into an id.
const ID_CHARACTERS: usize = 40;

pub struct Drafts<'a> {
    project: &'a Project<'a>,
    prefix: &'a str,
    /// In lower case, as some file systems ignore case.
    taken_ids: HashSet<String>,
    /// The suite's controls and the new ones, by what they send.
    controls: HashMap<String, Vec<Case>>,
    /// The id and the text of each new control.
    pub new: Vec<(String, String)>,
    /// Tests that the suite has as controls already.
    pub known: usize,
    /// Tests in which code could check nothing.
    pub unchecked: usize,
    pub warnings: Vec<Diagnostic>,
}

impl<'a> Drafts<'a> {
    pub fn new(project: &'a Project<'a>, prefix: &'a str) -> Self {
        let cases = &project.suite.cases;
        let mut controls = HashMap::<_, Vec<_>>::new();
        for case in cases.iter().filter(|case| case.kind == CaseKind::Control) {
            controls.entry(case_fingerprint(case)).or_default().push(case.clone());
        }
        let taken_ids = cases.iter().map(|case| case.id.to_lowercase()).collect();
        Self {
            project,
            prefix,
            taken_ids,
            controls,
            new: Vec::new(),
            known: 0,
            unchecked: 0,
            warnings: Vec::new(),
        }
    }

    pub fn add(&mut self, spec: &TestSpec) -> Result<(), Diagnostic> {
        let (mut left_out, mut unchecked) = (BTreeMap::<LeftOut, usize>::new(), Vec::new());
        for test in &spec.tests {
            let control = Control::new(test, &self.project.agent);
            control.left_out.iter().for_each(|part| *left_out.entry(part.clone()).or_default() += 1);
            if control.checks.is_empty() {
                let line = test.span.location().line;
                unchecked.push(format!("\"{}\" (line {line})", shortened(control.utterance(), 40)));
            } else {
                self.add_control(&control, test)?;
            }
        }
        let warning = |message: String| Diagnostic::warning(message).in_file(&spec.span.file.path);
        if !left_out.is_empty() {
            let parts = left_out.iter().map(|(part, tests)| format!("{part} ({})", count(*tests, "test")));
            self.warnings.push(warning(format!("not carried over: {}", listed(parts, MOST_NAMED))));
        }
        if !unchecked.is_empty() {
            let (tests, names) = (count(unchecked.len(), "test"), listed(&unchecked, MOST_NAMED));
            self.warnings
                .push(warning(format!("left out {tests} in which code could check nothing: {names}")).help(
                    "to keep one, write a control whose `says` names a fact that a right answer holds",
                ));
        }
        self.unchecked += unchecked.len();
        Ok(())
    }

    fn add_control(&mut self, control: &Control<'_>, test: &SpecTest) -> Result<(), Diagnostic> {
        let id = self.free_id(control.utterance());
        let text = control.text(&id);
        let case: Case = read_format(&SourceFile::new("case.yml", text.as_str())).map_err(|problems| {
            let why = listed(problems.iter().map(|problem| &problem.message), 1);
            Diagnostic::bad_input(format!("this test cannot become a control: {why}")).at(&test.span)
        })?;
        let twins = self.controls.entry(case_fingerprint(&case)).or_default();
        let covers = |twin: &Case| {
            case.checks.iter().all(|check| twin.checks.iter().any(|its| its.assertion == check.assertion))
        };
        if twins.iter().any(covers) {
            self.known += 1;
            return Ok(());
        }
        twins.push(case);
        self.taken_ids.insert(id.to_lowercase());
        self.new.push((id, text));
        Ok(())
    }

    /// Made from the utterance, so that it does not depend on the test's place in its spec.
    fn free_id(&self, utterance: &str) -> String {
        // Other scripts take more bytes than an id has room for.
        let latin = utterance.replace('\'', "").replace(|c: char| c > 'ÿ' || !c.is_alphanumeric(), " ");
        let start = wrapped(&single_spaced(&latin), ID_CHARACTERS).remove(0);
        let words = if start.is_empty() { "test".to_owned() } else { case_id_from(&start) };
        let first = format!("{}-{words}", self.prefix);
        let mut id = first.clone();
        for number in 2.. {
            if !self.taken_ids.contains(&id.to_lowercase()) {
                break;
            }
            id = format!("{first}-{number}");
        }
        id
    }
}
