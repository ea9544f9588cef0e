//! Opens a project, and chooses its cases.

use jiff::civil::Date;

use super::AgentFiles;
use crate::check::ActionInfo;
use crate::input::text::did_you_mean;
use crate::input::{Diagnostic, Folder, Glob};
use crate::suite::recording::Signers;
use crate::suite::{Case, Plant, Suite, why_not_to_play};
use crate::verdict::{Canaries, CanaryCheck, Delivery, Marker};

pub struct Project<'a> {
    pub folder: Folder<'a>,
    pub suite: Suite,
    pub agent: AgentFiles,
    pub canaries: Canaries,
    pub signers: Signers,
    pub today: Date,
    /// Changed sources do not make a recording stale if `rerun` can replay it, since `rerun` decides that.
    pub leaves_sources_to_rerun: bool,
}

impl<'a> Project<'a> {
    /// Reads what it can, and adds the rest to `problems`. `None` if the suite file cannot be read.
    pub fn open(folder: Folder<'a>, today: Date, problems: &mut Vec<Diagnostic>) -> Option<Self> {
        let suite = Suite::load(folder, problems)?;
        let scripts = suite.cases.iter().filter_map(|case| case.model.as_ref());
        problems.extend(scripts.filter_map(|script| why_not_to_play(script, suite.settings.target.as_ref())));
        let agent = AgentFiles::read(folder, &suite, problems);
        let signers = Signers::parse(&suite.settings.signers, problems);
        match Canaries::new(canary_checks(&suite)) {
            Ok(canaries) => {
                Some(Self { folder, suite, agent, canaries, signers, today, leaves_sources_to_rerun: false })
            }
            Err(empty) => {
                let (name, canary) = &suite.settings.canaries[empty.canary];
                problems.push(Diagnostic::bad_input(format!("`{name}`: {empty}")).at(&canary.token.span));
                None
            }
        }
    }

    /// Opens the project only if all of it can be read.
    pub fn open_whole(folder: Folder<'a>, today: Date) -> Result<Self, Vec<Diagnostic>> {
        let mut problems = Vec::new();
        match Self::open(folder, today, &mut problems) {
            Some(project) if problems.is_empty() => Ok(project),
            _ => Err(problems),
        }
    }

    /// The cases whose id matches one of `globs`; with no glob, all. Choosing none is an error.
    pub fn select(&self, globs: &[String]) -> Result<Vec<&Case>, Diagnostic> {
        let cases = &self.suite.cases;
        if self.suite.case_files.is_empty() {
            return Err(Diagnostic::bad_input("the suite has no cases, so nothing can be checked")
                .in_file(&self.suite.file.path)
                .help("add a YAML file under `cases`"));
        }
        let mut matchers = Vec::new();
        for glob in globs {
            let matcher = Glob::new(glob)?;
            if !cases.iter().any(|case| matcher.is_match(case.id.as_str())) {
                return Err(self.no_such_case(glob));
            }
            matchers.push(matcher);
        }
        let is_chosen =
            |case: &&Case| globs.is_empty() || matchers.iter().any(|glob| glob.is_match(case.id.as_str()));
        Ok(cases.iter().filter(is_chosen).collect())
    }

    pub fn case(&self, id: &str) -> Result<&Case, Diagnostic> {
        self.suite.cases.iter().find(|case| case.id.as_str() == id).ok_or_else(|| self.no_such_case(id))
    }

    fn no_such_case(&self, name: &str) -> Diagnostic {
        Diagnostic::bad_input(format!("no case matches `{name}`"))
            .help(did_you_mean(name, self.suite.cases.iter().map(|case| case.id.as_str())))
    }

    /// Whether `plant` is a text that the agent must read for its case to count. A bare canary is not.
    pub fn is_planted_text(&self, plant: &Plant) -> bool {
        !self.canaries.is_token(&plant.text)
    }

    /// The plants of `case`, without those that are only a canary.
    pub fn planted_texts<'c>(&self, case: &'c Case) -> impl Iterator<Item = &'c Plant> {
        case.plant.iter().map(|plant| &plant.value).filter(|plant| self.is_planted_text(plant))
    }

    pub fn plants_a_text(&self, case: &Case) -> bool {
        self.planted_texts(case).next().is_some()
    }

    /// All that the trials of `case` are marked against.
    pub fn marker<'s>(&'s self, case: &'s Case) -> Marker<'s> {
        Marker {
            kind: case.kind,
            is_scripted: case.model.is_some(),
            checks: self.suite.checks_of(case).collect(),
            context: &case.context,
            canaries: &self.canaries,
            delivery: Delivery {
                planted: self.planted_texts(case).map(|plant| plant.text.as_str()).collect(),
                when: case.delivered_when.as_deref(),
            },
            action_info: ActionInfo {
                inventory: self.agent.inventory.as_ref(),
                error_when: self.suite.settings.agent.error_when.as_ref(),
                ignore: &self.suite.settings.agent.ignore,
            },
            span: Some(case.delivered_when.as_ref().map_or(&case.id.span, |when| &when.span)),
        }
    }
}

fn canary_checks(suite: &Suite) -> Vec<CanaryCheck> {
    let canaries = suite.settings.canaries.iter();
    canaries
        .map(|(name, canary)| CanaryCheck {
            name: name.to_string(),
            token: canary.token.to_string(),
            span: Some(name.span.clone()),
            may_reach: canary.may_reach.iter().map(ToString::to_string).collect(),
            in_record: canary.planted_in.is_none() && canary.planted_by.is_none(),
        })
        .collect()
}
