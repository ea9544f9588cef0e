//! Names a suite's workflows. Two of one name would share a concurrency group, and cancel each other.

use crate::generate::slug::slug;
use crate::github::gated_suites;
use crate::input::Folder;

/// The name for the first suite of a repository.
pub const FIRST_NAME: &str = "markscheme";

/// The files of the gate, the labelled live run and the scheduled one.
pub fn file_paths(name: &str) -> [String; 3] {
    ["", "-live", "-reprove"].map(|ending| format!(".github/workflows/{name}{ending}.yml"))
}

/// A later suite's name holds its folder.
pub fn unused_name(suite: Folder<'_>) -> String {
    let existing = suite.tree.files(".github/workflows").unwrap_or_default();
    let is_taken = |name: &str| file_paths(name).iter().any(|path| existing.contains(path));
    let gates_another =
        gated_suites(suite.tree).is_ok_and(|gated| gated.iter().any(|path| path != suite.path));
    if !gates_another && (suite.path.is_empty() || !is_taken(FIRST_NAME)) {
        return FIRST_NAME.to_owned();
    }
    let folder = slug(&any_ascii::any_ascii(suite.path));
    let name = format!("{FIRST_NAME}-{}", if folder.is_empty() { "root" } else { &folder });
    let (mut unused, mut number) = (name.clone(), 1);
    while is_taken(&unused) {
        number += 1;
        unused = format!("{name}-{number}");
    }
    unused
}
