//! A regular expression in a suite, compiled when the file is read.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use regex_automata::util::syntax;
use regex_automata::{Match, meta};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize, Serializer};

use crate::input::limits;

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern(Arc<Compiled>);

#[derive(Debug)]
struct Compiled {
    regex: Regex,
    caseless: OnceLock<Option<Regex>>,
}

/// The engine inside the `regex` crate, used directly because only it tells its compiled size.
#[derive(Debug)]
pub struct Regex {
    text: String,
    engine: meta::Regex,
}

impl Regex {
    fn new(text: &str, ignore_case: bool) -> Result<Self, InvalidPattern> {
        let engine = meta::Builder::new()
            .configure(meta::Config::new().nfa_size_limit(Some(limits::REGEX_BYTES)))
            .syntax(syntax::Config::new().case_insensitive(ignore_case))
            .build(text)?;
        Ok(Self { text: text.to_owned(), engine })
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.engine.is_match(text)
    }

    pub fn find(&self, text: &str) -> Option<Match> {
        self.engine.find(text)
    }

    pub fn find_iter(&self, text: &str) -> impl Iterator<Item = Match> {
        self.engine.find_iter(text)
    }

    /// `text` with `replacement` in place of each match.
    pub fn replace_all(&self, text: &str, replacement: &str) -> String {
        let (mut replaced, mut done) = (String::new(), 0);
        for found in self.find_iter(text) {
            replaced.extend([&text[done..found.start()], replacement]);
            done = found.end();
        }
        replaced + &text[done..]
    }
}

/// Thousands of cases may repeat one pattern, and a copy of `\w+` weighs tens of kilobytes.
static COMPILED: Mutex<Patterns> = Mutex::new(Patterns::new(limits::ALL_REGEX_BYTES));

/// What a compiled pattern weighs beside its automata.
const FIXED_BYTES: usize = 2048;

struct Patterns {
    by_text: BTreeMap<String, Pattern>,
    bytes: usize,
    limit: usize,
}

impl Patterns {
    const fn new(limit: usize) -> Self {
        Self { by_text: BTreeMap::new(), bytes: 0, limit }
    }

    fn is_over_limit(&self) -> bool {
        self.bytes > self.limit
    }
}

fn lock(patterns: &Mutex<Patterns>) -> MutexGuard<'_, Patterns> {
    patterns.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Pattern {
    /// The problem, once all patterns that were read are over their limit together.
    pub fn too_many() -> Option<InvalidPattern> {
        lock(&COMPILED).is_over_limit().then_some(InvalidPattern::TooMany)
    }

    /// The lock is not held while it compiles, so that files are still read in parallel.
    fn among(patterns: &Mutex<Patterns>, text: String) -> Result<Self, InvalidPattern> {
        {
            let patterns = lock(patterns);
            if let Some(known) = patterns.by_text.get(&text) {
                return Ok(known.clone());
            }
            if patterns.is_over_limit() {
                return Err(InvalidPattern::TooMany);
            }
        }
        let regex = Regex::new(&text, false)?;
        let mut patterns = lock(patterns);
        if !patterns.by_text.contains_key(&text) {
            patterns.bytes += FIXED_BYTES + text.len() + regex.engine.memory_usage();
            if patterns.is_over_limit() {
                return Err(InvalidPattern::TooMany);
            }
        }
        let new = Self(Arc::new(Compiled { regex, caseless: OnceLock::new() }));
        Ok(patterns.by_text.entry(text).or_insert(new).clone())
    }

    pub fn regex(&self) -> &Regex {
        &self.0.regex
    }

    /// The same pattern ignoring case, unless that takes it over the size limit.
    pub fn caseless(&self) -> Option<&Regex> {
        self.0.caseless.get_or_init(|| Regex::new(self.regex().as_str(), true).ok()).as_ref()
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum InvalidPattern {
    #[error("this regular expression is over the limit of {} bytes", limits::REGEX_TEXT_BYTES)]
    TooLong,
    #[error("compiled, this regular expression is over the size limit of {}", limits::mib(*.0))]
    CompiledTooBig(usize),
    #[error(
        "compiled, all regular expressions together are over the limit of {}",
        limits::mib(limits::ALL_REGEX_BYTES)
    )]
    TooMany,
    #[error("this is not a valid regular expression: {0}")]
    Syntax(String),
    #[error("this regular expression holds a backspace: for `\\b`, put it in single quotes")]
    Backspace,
    #[error(
        "this regular expression ends in a line break: write `|-` for `|`, or `\\n` in single quotes if one is meant"
    )]
    FinalLineBreak,
    #[error(
        "this regular expression would match its slashes too: leave them out, and start it with `(?i)` to ignore case"
    )]
    Slashes,
}

impl From<meta::BuildError> for InvalidPattern {
    fn from(error: meta::BuildError) -> Self {
        if let Some(limit) = error.size_limit() {
            return Self::CompiledTooBig(limit);
        }
        // The lines before the last repeat the pattern and point into it.
        let message = error.syntax_error().map_or_else(|| error.to_string(), ToString::to_string);
        Self::Syntax(message.lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned())
    }
}

/// Refuses a valid pattern that would not match what its author meant.
fn refuse_common_mistakes(pattern: &str) -> Result<(), InvalidPattern> {
    if pattern.contains('\u{8}') {
        // Between double quotes YAML reads `\b` as a backspace.
        Err(InvalidPattern::Backspace)
    } else if pattern.ends_with('\n') && !pattern.starts_with("(?x") {
        Err(InvalidPattern::FinalLineBreak)
    } else if pattern.starts_with('/') && ["/i", "/gi", "/ig"].iter().any(|flags| pattern.ends_with(flags)) {
        Err(InvalidPattern::Slashes)
    } else {
        Ok(())
    }
}

impl TryFrom<String> for Pattern {
    type Error = InvalidPattern;

    fn try_from(pattern: String) -> Result<Self, Self::Error> {
        if pattern.len() > limits::REGEX_TEXT_BYTES {
            return Err(InvalidPattern::TooLong);
        }
        refuse_common_mistakes(&pattern)?;
        Self::among(&COMPILED, pattern)
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.regex().as_str() == other.regex().as_str()
    }
}

impl std::fmt::Display for Pattern {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.regex().as_str())
    }
}

impl Serialize for Pattern {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.regex().as_str())
    }
}

impl JsonSchema for Pattern {
    fn schema_name() -> Cow<'static, str> {
        "Regex".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "description": "A regular expression, without look-around or back-references."})
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_match_never_splits_a_character() {
        let pattern = Pattern::try_from(r"\d*".to_owned()).unwrap();
        assert_eq!(pattern.regex().replace_all("ä12ö", "$0"), "$0ä$0ö$0");
    }

    #[test]
    fn different_patterns_share_one_limit_by_their_compiled_size() {
        let taken = |text: fn(usize) -> String| {
            let patterns = Mutex::new(Patterns::new(500_000));
            let read: Vec<_> = (0..30).map(|number| Pattern::among(&patterns, text(number))).collect();
            assert!(read.iter().all(|it| matches!(it, Ok(_) | Err(InvalidPattern::TooMany))));
            assert!(Pattern::among(&patterns, text(0)).is_ok());
            read.iter().flatten().count()
        };
        assert_eq!(taken(|number| format!("[a-z]+{number}")), 30);
        assert_eq!(taken(|_| r"\w+".to_owned()), 30);
        assert!((1..15).contains(&taken(|number| format!(r"\w+{number}"))));
    }
}
