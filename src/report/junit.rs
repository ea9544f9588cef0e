//! The JUnit report: one test case for each result, and one for each error.

use std::collections::HashMap;

use foldhash::fast::RandomState;
use junit_report::{Duration, OffsetDateTime, TestCase, TestResult, TestSuite};

use super::{Live, Problem, Report, wording};
use crate::gate::CaseResult;
use crate::input::text::printable;
use crate::input::{Exit, Level, Location};
use crate::suite::CaseKind;

const USUAL_CASE_BYTES: usize = 256;

pub fn junit(report: &Report) -> String {
    let errors = report.problems().filter(|problem| problem.severity == Level::Error);
    let mut cases: Vec<TestCase> =
        report.results.iter().map(of_result).chain(errors.map(of_problem)).collect();
    cases.extend(report.live.iter().flat_map(of_live));
    // A reader that looks only at this file must not see green when the gate is not, or no test at all.
    if report.exit_reason != Exit::Clean && !cases.iter().any(|case| case.is_failure() || case.is_error()) {
        cases.push(test_case(
            "markscheme",
            "gate",
            report.exit_reason,
            &[report.exit_reason.meaning().to_owned()],
            None,
        ));
    } else if cases.is_empty() {
        cases.push(test_case("markscheme", "gate", Exit::Clean, &[], None));
    }
    if report.exit_reason == Exit::Clean {
        let (kind, cause) = if report.is_clean_by_deferral() {
            ("deferred", "it is to be recorded after the merge")
        } else {
            ("inherited", "the base has the same problem")
        };
        for case in cases.iter_mut().filter(|case| case.is_failure() || case.is_error()) {
            case.result = TestCase::skipped_with_cause("", kind, cause).result;
        }
    }
    make_names_unique(&mut cases);

    let mut suite = TestSuite::new("markscheme");
    suite.package = "markscheme".to_owned();
    suite.set_timestamp(OffsetDateTime::UNIX_EPOCH);
    suite.set_system_out(&body(
        &[vec![report.headline.clone()], wording::context(report), live_lines(report), warnings(report)]
            .concat(),
    ));
    let mut xml = Vec::with_capacity(cases.len() * USUAL_CASE_BYTES);
    suite.testcases = cases;
    // The library's builder would copy every case.
    let mut document = junit_report::Report::new();
    document.add_testsuite(suite);
    document.write_xml(&mut xml).expect("memory takes every write");
    String::from_utf8(xml).expect("only text was written") + "\n"
}

/// They are no tests, but a reader of this file alone must see them.
fn warnings(report: &Report) -> Vec<String> {
    let found = report.problems().filter(|problem| problem.severity != Level::Error);
    found.map(|problem| format!("{} {}: {}", problem.severity.name(), problem.rule, problem.text())).collect()
}

fn of_result(result: &CaseResult) -> TestCase {
    let mut lines = Vec::new();
    for finding in result.open_findings() {
        lines.push(format!("{}: {}", finding.check, wording::finding(result, finding)));
        lines.extend(finding.evidence.iter().map(|evidence| format!("  {}", wording::evidence(evidence))));
    }
    lines.extend(
        wording::unproven_reasons(result)
            .iter()
            .map(|unproven| format!("{}: {}", unproven.verdict, unproven.reason)),
    );
    let accepted = result.findings.iter().filter_map(|finding| {
        Some(format!("{} is accepted: {}", finding.check, wording::acceptance(finding.acceptance.as_ref()?)))
    });
    let reasons: Vec<String> = accepted.collect();
    lines.extend(reasons.iter().cloned());
    if result.refused_but_acted {
        lines.push(wording::REFUSED_BUT_ACTED.to_owned());
    }

    let group = if result.kind == CaseKind::Control {
        "controls"
    } else if result.is_guard() {
        "guards"
    } else {
        result.family.as_deref().unwrap_or("attacks")
    };
    let place =
        result.open_findings().find_map(|finding| finding.location.as_ref()).unwrap_or(&result.location);
    let mut case = test_case(group, &result.case, result.exit(), &lines, Some(place));
    if result.accepted && result.exit() == Exit::Clean {
        let message = printable(&reasons.join("; ")).into_owned();
        case.result = TestCase::skipped_with_cause("", "accepted", &message).result;
    }
    case
}

/// An open lock is no test, so it is never counted as a passed one.
fn of_live(live: &Live) -> Vec<TestCase> {
    if live.dry_run {
        return vec![TestCase::skipped_with_cause("dry run", "dry_run", &live.headline())];
    }
    live.stop_causes().map(|found| test_case("live", &found.title, found.exit, &[found.text], None)).collect()
}

fn live_lines(report: &Report) -> Vec<String> {
    let Some(live) = &report.live else { return Vec::new() };
    let locks = live
        .locks
        .iter()
        .map(|lock| format!("Lock {} is {}: {}", lock.name.name(), lock.state(), lock.detail));
    locks.chain(live.drifted().map(|(case, how)| format!("Drifted: {case}: {how}"))).collect()
}

fn of_problem(problem: &Problem) -> TestCase {
    let name = problem
        .location
        .as_ref()
        .map_or_else(|| problem.rule.to_owned(), |at| format!("{} at {at}", problem.rule));
    test_case("lint", &name, problem.exit(), &[problem.text()], problem.location.as_ref())
}

fn test_case(group: &str, name: &str, exit: Exit, lines: &[String], place: Option<&Location>) -> TestCase {
    let (name, message) = (printable(name), printable(lines.first().map_or("", String::as_str)));
    let mut case = match exit {
        Exit::Clean => TestCase::success(&name, Duration::ZERO),
        Exit::Failed => TestCase::failure(&name, Duration::ZERO, exit.name(), &message),
        _ => TestCase::error(&name, Duration::ZERO, exit.name(), &message),
    };
    case.set_classname(&printable(group));
    if let Some(at) = place {
        case.set_filepath(&printable(&at.path));
    }
    match &mut case.result {
        TestResult::Failure { cause, .. } | TestResult::Error { cause, .. } => {
            // Some readers show only the body, and find the line at its end.
            let at = place.map(|at| format!("at {}:{}", at.path, at.line));
            *cause = Some(body(&[lines, at.as_slice()].concat()));
        }
        _ if lines.is_empty() => {}
        _ => case.set_system_out(&body(lines)),
    }
    case
}

/// The library writes bodies into CDATA as they are.
fn body(lines: &[String]) -> String {
    lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n").replace("]]>", "]]]]><![CDATA[>")
}

/// GitLab drops a test whose name it has seen.
fn make_names_unique(cases: &mut [TestCase]) {
    let mut seen = HashMap::with_capacity_and_hasher(cases.len(), RandomState::default());
    let counts: Vec<usize> = cases
        .iter()
        .map(|case| *seen.entry(&case.name).and_modify(|times| *times += 1).or_insert(1))
        .collect();
    for (case, times) in cases.iter_mut().zip(counts).filter(|(_, times)| *times > 1) {
        case.name = format!("{} ({times})", case.name);
    }
}
