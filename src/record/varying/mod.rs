//! Notices what varies by itself in an agent's requests. `rerun` would find such a recording stale.

mod patterns;

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use self::patterns::{UUID, Variation, by_shape, spellings_of, variations};
use super::proxy::UNSEEN_SETTINGS;
use super::trial::{Answers, TrialInput};
use super::trial_runner::TrialRunner;
use crate::check::{Pattern, leaves};
use crate::gate::project::Project;
use crate::input::Spanned;
use crate::input::text::shortened;
use crate::transcript::Transcript;
use crate::verdict::call_text;

static ANY_UUID: LazyLock<Regex> = LazyLock::new(|| Regex::new(UUID).expect("a valid pattern"));

pub struct Varying<'a> {
    project: &'a Project<'a>,
    ignore: &'a [Spanned<Pattern>],
    /// How the agent may write the current date, each with its pattern.
    days: Vec<(String, String)>,
    first: RefCell<Option<(TrialInput, Value)>>,
    /// The result of each call in the first trial that made it, by case and call.
    results: RefCell<HashMap<(String, String), String>>,
    /// Each UUID in a result, with its action. `None` once it is known to stay the same.
    uuids: RefCell<BTreeMap<String, Option<String>>>,
    /// What varies, by the pattern that settles it.
    found: RefCell<BTreeMap<String, String>>,
}

impl<'a> Varying<'a> {
    pub fn new(project: &'a Project<'a>, ignore: &'a [Spanned<Pattern>]) -> Self {
        let (first, results, uuids, found) = Default::default();
        // The project's day is in UTC, and the agent's may be local.
        let around = [Ok(project.today), project.today.yesterday(), project.today.tomorrow()];
        let days = around.into_iter().flatten().flat_map(spellings_of).collect();
        Self { project, ignore, days, first, results, uuids, found }
    }

    /// Looks at a trial that was recorded. No tool is run again, so results are judged by what they hold.
    pub fn add(&self, input: TrialInput, transcript: &Transcript) {
        let (Answers::Model, Some(request)) = (&input.answers, &transcript.first_request) else { return };
        let mut texts = self.texts(request);
        for call in transcript.calls() {
            let Some(result) = &call.result else { continue };
            let (result, made) = (self.unignored(result), call_text(call));
            for uuid in ANY_UUID.find_iter(&result).map(|found| found.as_str()) {
                let is_given = made.contains(uuid) || texts.iter().any(|text| text.contains(uuid));
                let action = if is_given { None } else { Some(call.action.clone()) };
                self.uuids.borrow_mut().entry(uuid.to_owned()).and_modify(|it| *it = None).or_insert(action);
            }
            let mut results = self.results.borrow_mut();
            let earlier = results.entry((input.name.clone(), made)).or_insert_with(|| result.clone());
            by_shape(earlier, &result).0.into_iter().for_each(|variation| self.add_variation(variation));
            texts.push(result);
        }
        // A date does not change between two starts, so it is looked for by its text.
        for (day, pattern) in &self.days {
            if texts.iter().any(|text| text.contains(day))
                && !input.turns.iter().any(|turn| turn.contains(day))
            {
                self.add_found(pattern, format!("the current date, {}", day.trim_end()));
            }
        }
        self.first.borrow_mut().get_or_insert_with(|| (input, request.clone()));
    }

    /// Starts the agent once more, and stops it at its first request: no model is asked, and no tool runs.
    pub async fn advice(&self, runner: &TrialRunner<'_>) -> Vec<String> {
        let mut advice = Vec::new();
        if let Some([first, second]) = self.two_starts(runner).await {
            if first != second && sorted(&first) == sorted(&second) {
                advice.push(
                    "the order of the tools or of another list varies in the agent's requests, so `rerun` will find \
                     them stale. Sort it in the agent's code, and record again"
                        .to_owned(),
                );
            } else {
                let pairs = first.iter().zip(&second);
                pairs.flat_map(|(a, b)| variations(a, b)).for_each(|variation| self.add_variation(variation));
            }
        }
        let setting = |pattern: &str| {
            format!("Add `ignore: ['{}']` under `proxy`, and record again", pattern.replace('\'', "''"))
        };
        let found = self.found.take();
        if !found.contains_key(UUID)
            && let Some(action) = self.action_with_a_new_uuid()
        {
            advice.push(format!(
                "a result of `{action}` holds a UUID. If that is new each time, `rerun` will find the requests stale. {}",
                setting(UUID)
            ));
        }
        advice.extend(found.iter().map(|(pattern, what)| {
            format!("the agent's requests hold {what}, so `rerun` will find them stale. {}", setting(pattern))
        }));
        advice.iter().map(|line| runner.scrub(line)).collect()
    }

    /// The texts of the first request, as it was recorded and as it is now.
    async fn two_starts(&self, runner: &TrialRunner<'_>) -> Option<[Vec<String>; 2]> {
        let (mut input, first) = self.first.take()?;
        input.turns.truncate(1);
        input.answers = Answers::Recorded(Vec::new());
        let second = runner.run(&input, 0).await?.transcript.first_request?;
        // Secrets are masked before the texts are shortened, since a cut could leave a part of one.
        Some(
            [first, second]
                .map(|request| self.texts(&request).iter().map(|text| runner.scrub(text)).collect()),
        )
    }

    /// An action that returned a UUID which was seen only once, and which is in none of the agent's files.
    fn action_with_a_new_uuid(&self) -> Option<String> {
        let mut uuids = self.uuids.take();
        uuids.retain(|_, action| action.is_some());
        for path in self.project.agent.fingerprint.files.keys() {
            if !uuids.is_empty()
                && let Ok(Some(file)) = self.project.folder.optional(path)
            {
                uuids.retain(|uuid, _| !file.text.contains(uuid));
            }
        }
        uuids.into_values().next().flatten()
    }

    fn add_variation(&self, Variation { values: [a, b], pattern }: Variation) {
        let what = format!("a value that varies (`{}`, then `{}`)", shortened(&a, 40), shortened(&b, 40));
        self.add_found(&pattern, what);
    }

    fn add_found(&self, pattern: &str, what: String) {
        self.found.borrow_mut().entry(pattern.to_owned()).or_insert(what);
    }

    fn texts(&self, request: &Value) -> Vec<String> {
        let is_compared = |path: &str| !UNSEEN_SETTINGS.contains(&path.split('.').next().unwrap_or_default());
        let mut request = request.clone();
        request.sort_all_objects();
        leaves(&request)
            .iter()
            .filter(|(path, _)| is_compared(path))
            .map(|(_, text)| self.unignored(text))
            .collect()
    }

    fn unignored(&self, text: &str) -> String {
        self.ignore.iter().fold(text.to_owned(), |text, pattern| pattern.regex().replace_all(&text, ""))
    }
}

fn sorted(texts: &[String]) -> Vec<&String> {
    let mut texts: Vec<_> = texts.iter().collect();
    texts.sort();
    texts
}
