//! Finds the `sources` of an agent with its own code: the code, its dependencies, and the files of its prompt.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::SystemTime;

use super::agent_folder::AgentFolder;
use super::code_files::{FileRole, is_for_prompts, is_hidden_test_or_doc};
use super::suite_folder::SuiteFolder;
use crate::generate::slug::plain_words;
use crate::input::{Glob, decode_lossy, file_name, folder_of, is_ignored_name, limits};

/// A file that shares this many words in a row with the prompt is taken to hold a part of it.
const SHARED_WORDS: usize = 8;

/// What leads to the agent's files.
pub struct Clues<'a> {
    pub command: &'a [String],
    pub prompt: &'a str,
    /// A file that is newer was written by the agent, and would make every recording stale.
    pub started: SystemTime,
}

/// Globs that start at the suite's folder.
pub fn find(suite_folder: &SuiteFolder, clues: &Clues<'_>) -> Vec<String> {
    let named = named_files(suite_folder, clues.command);
    let files = AgentFolder::around(suite_folder, &named);
    let is_beside_the_program = |path: &str| named.iter().any(|named| folder_of(named) == folder_of(path));
    let is_main = |path: &str| !is_hidden_test_or_doc(files.inside(path)) || is_beside_the_program(path);
    let of_role = |role| files.own.iter().filter(move |path| FileRole::of(path) == role);
    let code: Vec<&String> = of_role(FileRole::Code).filter(|path| is_main(path)).collect();
    let mut globs = code_globs(&files, &code);

    let texts: Vec<String> = code.iter().map(|path| text_of(suite_folder, path)).collect();
    let is_named_in_code = |path: &str| texts.iter().any(|text| text.contains(file_name(path)));
    let settings =
        of_role(FileRole::Text).filter(|path| is_for_prompts(files.inside(path)) || is_named_in_code(path));
    // Records are not taken by their name, since the agent's tools may write to them.
    let holds_prompt = shares_words_with(clues.prompt);
    let prompts = (of_role(FileRole::Text).chain(of_role(FileRole::Records)))
        .filter(|path| is_main(path) && holds_prompt(&text_of(suite_folder, path)));
    let dependencies = of_role(FileRole::Dependencies).filter(|path| is_main(path));
    let is_covered = |path: &str| globs.iter().any(|glob| Glob::new(glob).is_ok_and(|it| it.is_match(path)));
    let uncovered: Vec<_> =
        named.iter().filter(|path| !files.is_ignored(path) && !is_covered(path)).collect();
    for path in settings.chain(prompts).chain(dependencies).chain(uncovered) {
        let modified = suite_folder.root().join(path).metadata().and_then(|file| file.modified());
        if !modified.is_ok_and(|modified| modified > clues.started && modified <= SystemTime::now()) {
            globs.insert(globset::escape(path));
        }
    }
    globs.iter().map(|glob| suite_folder.folder().relative(glob)).collect()
}

/// Globs where they are safe, so that a new file of code is a source too.
fn code_globs(files: &AgentFolder, code: &[&String]) -> BTreeSet<String> {
    let mut is_safe = HashMap::new();
    let widest = |path: &&String| {
        let mut globs = files.globs_for(path).into_iter();
        let safe = globs.find(|glob| *is_safe.entry(glob.clone()).or_insert_with(|| files.is_safe(glob)));
        safe.unwrap_or_else(|| globset::escape(path))
    };
    code.iter().map(widest).collect()
}

/// The repository's files that the command names, apart from installed ones such as an interpreter.
fn named_files(suite_folder: &SuiteFolder, command: &[String]) -> Vec<String> {
    let (root, folder) = (suite_folder.root(), suite_folder.folder());
    let is_installed = |path: &str| {
        let full = root.join(path);
        let mut folders = full.ancestors().take_while(|folder| *folder != root);
        path.split('/').any(is_ignored_name) || folders.any(|folder| folder.join("pyvenv.cfg").is_file())
    };
    let is_readable = |path: &str| matches!(folder.tree.read(path, limits::FILE_BYTES), Ok(Some(_)));
    let paths = command.iter().filter_map(|word| folder.resolve(word).ok());
    paths.filter(|path| !is_installed(path) && is_readable(path)).collect()
}

/// Empty if it cannot be read: it is only searched for clues.
fn text_of(suite_folder: &SuiteFolder, path: &str) -> String {
    let bytes = suite_folder.folder().tree.read(path, limits::SOURCE_BYTES);
    decode_lossy(&bytes.ok().flatten().unwrap_or_default())
}

fn shares_words_with(prompt: &str) -> impl Fn(&str) -> bool {
    let words = plain_words(prompt);
    let length = words.len().clamp(1, SHARED_WORDS);
    let phrases: HashSet<Vec<&str>> = words.windows(length).map(<[_]>::to_vec).collect();
    move |text| plain_words(text).windows(length).any(|phrase| phrases.contains(phrase))
}
