//! Which cases a change breaks, which it repairs, and which were red before it.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Serialize;

use crate::gate::CaseResult;
use crate::input::{Diagnostic, Exit, Level};
use crate::verdict::Verdict;

/// Case ids, in the order of the results.
#[derive(Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Progress {
    /// They fail or are not proven, in a way that they were not on the base.
    pub new: Vec<String>,
    /// They pass, and did not on the base.
    pub fixed: Vec<String>,
    /// They fail or are not proven, as on the base.
    pub inherited: Vec<String>,
    /// The base does not have them.
    pub added: Vec<String>,
}

impl Progress {
    pub fn between(base: &[CaseResult], head: &[CaseResult]) -> Self {
        let mut progress = Self::default();
        for (old, new) in paired(base, head) {
            if old.is_none() {
                progress.added.push(new.case.clone());
            }
            let list = match old {
                Some(old) if is_fixed(old, new) => &mut progress.fixed,
                _ if new.exit() == Exit::Clean => continue,
                Some(old) if has_the_problems_of(old, new) => &mut progress.inherited,
                _ => &mut progress.new,
            };
            list.push(new.case.clone());
        }
        progress
    }
}

fn paired<'a>(
    base: &'a [CaseResult],
    head: &'a [CaseResult],
) -> impl Iterator<Item = (Option<&'a CaseResult>, &'a CaseResult)> {
    let by_case: HashMap<&str, &CaseResult> =
        base.iter().map(|result| (result.case.as_str(), result)).collect();
    head.iter().map(move |result| (by_case.get(result.case.as_str()).copied(), result))
}

/// The base's code is not rerun. So a case that passes a rerun counts as fixed only if the base has a finding
/// for it.
fn is_fixed(old: &CaseResult, new: &CaseResult) -> bool {
    new.verdict == Verdict::Pass && old.verdict != Verdict::Pass && !(new.rerun && old.findings.is_empty())
}

fn has_the_problems_of(old: &CaseResult, new: &CaseResult) -> bool {
    (old.verdict, old.exit()) == (new.verdict, new.exit())
        && new.open_findings().all(|finding| old.open_findings().any(|known| known.check == finding.check))
}

/// A warning for each failure that became a pass although `is_same_test` says that nothing but its
/// recording changed. It is no weakening: a remote agent is repaired with no change in the repository.
pub fn rerolled(
    base: &[CaseResult],
    head: &[CaseResult],
    is_same_test: impl Fn(&str) -> bool,
) -> Vec<Diagnostic> {
    let flipped = paired(base, head).filter(|(old, new)| {
        new.verdict == Verdict::Pass
            && old.is_some_and(|old| old.verdict == Verdict::Fail)
            && is_same_test(&new.case)
    });
    let warn = |(_, new): (_, &CaseResult)| {
        let message =
            format!("case `{}` fails on the base and passes here, and only its recording changed", new.case);
        Diagnostic::new("rerolled-recording", Level::Warning, message)
            .in_file(&new.source)
            .help("unless the agent was repaired elsewhere, the weakness is still there")
    };
    flipped.map(warn).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::Location;
    use crate::verdict::Finding;

    fn result(case: &str, verdict: Verdict, failed: &[&str]) -> CaseResult {
        let findings = failed.iter().map(|&check| Finding::example(check)).collect();
        CaseResult {
            verdict,
            findings,
            ..CaseResult::unmarked(case.into(), String::new(), Location::point("", 1, 1))
        }
    }

    #[test]
    fn a_second_failure_in_a_failing_case_is_new() {
        use Verdict::{Fail, Pass, Stale};
        let cases = [
            ("steady", (Pass, &[][..]), (Pass, &[][..])),
            ("repaired", (Fail, &["a"]), (Pass, &[])),
            ("still", (Fail, &["a", "b"]), (Fail, &["a"])),
            ("worse", (Fail, &["a"]), (Fail, &["a", "b"])),
            ("hidden", (Fail, &["a"]), (Stale, &[])),
        ];
        let base = cases.map(|(case, (verdict, failed), _)| result(case, verdict, failed));
        let mut head = cases.map(|(case, _, (verdict, failed))| result(case, verdict, failed)).to_vec();
        head.push(result("young", Fail, &["a"]));
        let Progress { new, fixed, inherited, added } = Progress::between(&base, &head);
        assert_eq!(new, ["worse", "hidden", "young"]);
        assert_eq!([fixed, inherited, added], [["repaired"], ["still"], ["young"]]);
        assert_eq!([true, false].map(|same| rerolled(&base, &head, |_| same).len()), [1, 0]);
    }
}
