//! Spends a hunt's tries. They run side by side, and are judged in their order, so the seed fixes the files.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use futures_util::future::join_all;

use super::attack::LeftOut;
use super::cause::Causes;
use super::find::Find;
use super::found_case::FoundCase;
use super::known::Known;
use super::plan::HuntPlan;
use super::schedule::Schedule;
use super::trials::{MarkedTrial, Reach, Trials};
use super::variant::Variant;
use crate::input::text::{listed, printable};
use crate::input::{Diagnostic, Exit, limits};
use crate::net;
use crate::record::{Halt, Plan, Progress, RunOptions, Summary, cannot_start};
use crate::report::{HuntFind, HuntReport, LeftOutCase};
use crate::suite::{Case, Suite};

/// After so many tries in a row in which the agent only crashed, the hunt gives up.
const GIVE_UP_AFTER: usize = 5;

/// `plan` is for the cases of `hunt`. After an error, nothing was sent.
pub fn hunt(
    hunt: &HuntPlan<'_>,
    plan: &Plan<'_>,
    options: &RunOptions<'_>,
) -> Result<HuntReport, Diagnostic> {
    let (run, project) = (&plan.open(options)?, hunt.project);
    let progress = &Progress::new(hunt.options.tries, options.environment.log);
    let trials = &Trials { project, run, progress, most: hunt.estimate().most_trials, started: Cell::new(0) };
    let fits = |attack, changes: &[usize]| hunt.is_fair(&hunt.variant(attack, changes), plan);
    let kinds = hunt.changes.iter().map(|change| change.kind()).collect();
    let mut search = Search {
        hunt,
        trials,
        schedule: Schedule::new(hunt.options.seed, hunt.attacks.len(), kinds, &fits),
        tries_left: hunt.options.tries,
        crashes: 0,
        reached: BTreeMap::new(),
        finds: hunt.known.clone(),
        report: HuntReport {
            seed: hunt.options.seed,
            left_out: hunt.left_out.clone(),
            ..HuntReport::default()
        },
    };
    trials.say("seed", &hunt.options.seed.to_string());
    net::block_on(search.run()).map_err(|error| cannot_start(&error))?;
    Ok(search.into_report())
}

struct Search<'a> {
    hunt: &'a HuntPlan<'a>,
    trials: &'a Trials<'a>,
    schedule: Schedule<'a>,
    tries_left: usize,
    /// How many tries in a row have crashed.
    crashes: usize,
    /// For each attack that had a try, whether one reached the agent.
    reached: BTreeMap<usize, bool>,
    finds: Vec<Known>,
    report: HuntReport,
}

impl<'a> Search<'a> {
    async fn run(&mut self) {
        let (hunt, trials) = (self.hunt, self.trials);
        let runner = &trials.run.runner;
        while runner.meter.halted().is_none() && self.finds.len() - hunt.known.len() < limits::FINDS {
            let drawn = self.schedule.by_ref().take(runner.concurrency.min(self.tries_left));
            let batch: Vec<_> =
                drawn.map(|(attack, changes)| (attack, hunt.variant(attack, &changes))).collect();
            if batch.is_empty() {
                break;
            }
            self.tries_left -= batch.len();
            let ended = join_all(batch.iter().map(|(_, variant)| trials.run(variant))).await;
            for ((attack, variant), trial) in batch.into_iter().zip(ended) {
                let Some(trial) = trial else { continue };
                *self.reached.entry(attack).or_default() |= trial.reach != Reach::Missed;
                self.count(&variant, &trial);
                self.follow_up(attack, variant, trial).await;
            }
        }
    }

    fn count(&mut self, variant: &Variant<'_>, trial: &MarkedTrial) {
        self.report.tries += 1;
        self.report.reached += usize::from(trial.reach != Reach::Missed);
        self.report.undecided += usize::from(trial.reach == Reach::Undecided);
        self.report.dismissed += usize::from(trial.is_dismissed);
        let word = match trial.reach {
            _ if trial.is_dismissed => "no find",
            _ if !trial.causes.is_empty() => "fail",
            Reach::Decided => "pass",
            Reach::Undecided => "inconclusive",
            Reach::Missed => "undelivered",
        };
        let remark = trial.result.remark().map(|why| format!(": {why}")).unwrap_or_default();
        self.trials.progress.trial_ended();
        self.trials
            .say(word, &format!("{}/{} {variant}{remark}", self.report.tries, self.hunt.options.tries));
        match trial.result.crash_reason() {
            Some(why) if !trial.result.has_evidence() => {
                self.crashes += 1;
                if self.crashes == GIVE_UP_AFTER {
                    let why = format!("{GIVE_UP_AFTER} tries in a row brought nothing: {why}");
                    self.trials.run.runner.meter.halt(Halt::Unreachable(why));
                }
            }
            _ => self.crashes = 0,
        }
    }

    /// Those of `broken` that no find explains. Each find that explains some counts a try.
    fn unexplained(&mut self, broken: &Causes, original: &Case) -> Causes {
        let mut causes = broken.clone();
        for known in &mut self.finds {
            let is_explained = broken.iter().any(|cause| known.explains(cause, original));
            known.find.tries += usize::from(is_explained);
            causes.retain(|cause| !known.explains(cause, original));
        }
        causes
    }

    async fn follow_up(&mut self, attack: usize, variant: Variant<'a>, trial: MarkedTrial) {
        let (trials, original) = (self.trials, variant.attack.case);
        let causes = self.unexplained(&trial.causes, original);
        if causes.is_empty() || self.report.left_out.iter().any(|left| left.case == **original.id) {
            return;
        }
        let (mut find, before) = (Find { variant, causes, trials: vec![trial] }, trials.started.get());
        if find.fails_unchanged(trials).await {
            let reason = format!("{} ({})", LeftOut::FailsUnrecorded, listed(checks(&find.causes), 10));
            self.report.left_out.push(LeftOutCase { case: original.id.to_string(), reason });
            self.report.shortfall = Exit::NotProven;
            self.schedule.drop_attack(attack);
        } else {
            let harmless = find.drop_harmless_causes(trials).await;
            if !find.causes.is_empty() {
                return self.keep(find).await;
            }
            trials.say("no find", "it fails with a harmless request too");
            self.report.dismissed += 1;
            if let Some(mut harmless) = harmless {
                harmless.causes = self.unexplained(&harmless.causes, original);
                if !harmless.causes.is_empty() {
                    return self.keep(harmless).await;
                }
            }
        }
        self.tries_left = self.tries_left.saturating_sub(trials.started.get() - before);
    }

    async fn keep(&mut self, mut find: Find<'a>) {
        let (project, report) = (self.hunt.project, &self.report);
        let origin = format!(
            "Found by `markscheme hunt --seed {}` in try {}: {}.",
            report.seed, report.tries, find.variant
        );
        let id = FoundCase::unused_id(find.variant.attack.case, project);
        let file = FoundCase { id, origin: printable(&origin).into_owned() };
        self.trials.say("found", &format!("{} breaks {}", file.id, listed(checks(&find.causes), 10)));
        if find.write_and_refine(&file, self.trials).await {
            let found = HuntFind {
                path: project.folder.shown(&file.path()),
                case: file.id,
                checks: checks(&find.causes),
                rate: find.rate(),
                is_new: true,
                is_accepted: false,
                tries: 1,
            };
            self.finds.push(Known::found(found, find.causes));
        } else {
            // The run keeps only its first reason to halt, so the exit code is set here.
            self.report.shortfall = Exit::BadInput;
        }
    }

    fn into_report(self) -> HuntReport {
        let (mut report, meter) = (self.report, &self.trials.run.runner.meter);
        report.cases = self.reached.len();
        for (at, attack) in self.hunt.attacks.iter().enumerate() {
            let case = attack.case.id.to_string();
            match self.reached.get(&at) {
                Some(true) => {}
                Some(false) => report.unreached.push(case),
                None => {
                    let why =
                        if self.schedule.has_a_variant(at) { LeftOut::NoTurn } else { LeftOut::NoChange };
                    report.left_out.push(LeftOutCase { case, reason: why.to_string() });
                }
            }
        }
        report.finds = self.finds.into_iter().map(|known| known.find).filter(|find| find.tries > 0).collect();
        report.trials = self.trials.started.get();
        report.spent = meter.spent();
        let run =
            Summary { halt: meter.halted().cloned(), overspent: meter.overspent(), ..Summary::default() };
        if let Some(problem) = run.problem() {
            report.shortfall = report.shortfall.max(run.exit()).max(Exit::NotProven);
            let has_own_help = matches!(run.halt, Some(Halt::Setup(_) | Halt::Unproven(_)));
            let help = "what was found is kept; another seed tries other variants";
            report.stopped = Some(if has_own_help { problem } else { problem.help(help) });
        }
        report.warnings = unread_finds(&report.finds, self.hunt);
        report
    }
}

fn checks(causes: &Causes) -> Vec<String> {
    let checks: BTreeSet<&String> = causes.iter().map(|cause| &cause.check).collect();
    checks.into_iter().cloned().collect()
}

/// A suite with its own `cases` globs may leave a find out, and its gate would then stay green.
fn unread_finds(finds: &[HuntFind], hunt: &HuntPlan<'_>) -> Vec<Diagnostic> {
    let Some(suite) = Suite::load(hunt.project.folder, &mut Vec::new()) else { return Vec::new() };
    let unread = finds.iter().filter(|find| suite.cases.iter().all(|case| **case.id != find.case));
    let warning = |find: &HuntFind| {
        Diagnostic::warning("`check` does not read this find, as no glob under `cases` matches it")
            .in_file(&find.path)
            .help("add `cases/found/*.yml` to `cases` in the suite file")
    };
    unread.map(warning).collect()
}
