//! Stars out the secrets that lint found in a prompt, wherever else a report would repeat them.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use serde_json::Value;

use super::{Problem, Report};
use crate::gate::CaseResult;
use crate::input::{SourceFile, Span};
use crate::transcript::{Event, Transcript};
use crate::verdict::Excerpt;

/// Where a text was cut inside a secret, a shorter rest may be there by chance.
const SHORTEST_PIECE: usize = 4;

impl Report {
    /// The last step before it is shown. Secrets are ASCII and keep their length, so all places still hold.
    pub fn conceal_secrets(&mut self) {
        if self.secrets.is_empty() {
            return;
        }
        let mut mask = SecretMask { secrets: &self.secrets, files: HashMap::new() };
        self.errors.iter_mut().chain(&mut self.lint).for_each(|problem| mask.problem(problem));
        self.results.iter_mut().for_each(|result| mask.result(result));
    }
}

struct SecretMask<'a> {
    secrets: &'a BTreeSet<String>,
    /// The starred copy of each file, by its path.
    files: HashMap<String, Arc<SourceFile>>,
}

impl SecretMask<'_> {
    fn problem(&mut self, problem: &mut Problem) {
        self.text(&mut problem.message);
        let related = problem.related.iter_mut().map(|(span, _)| span);
        problem.span.iter_mut().chain(related).for_each(|span| self.span(span));
    }

    fn result(&mut self, result: &mut CaseResult) {
        for finding in &mut result.findings {
            self.text(&mut finding.check);
            self.text(&mut finding.message);
            finding.span.iter_mut().for_each(|span| self.span(span));
            for evidence in &mut finding.evidence {
                self.excerpt(&mut evidence.excerpt);
                evidence.related.iter_mut().for_each(|related| self.excerpt(&mut related.excerpt));
            }
        }
        let failed = result.conversation.as_deref_mut();
        failed.into_iter().chain(&mut result.transcripts).for_each(|it| self.transcript(it));
    }

    fn span(&mut self, span: &mut Span) {
        let file = &span.file;
        if !self.files.contains_key(&file.path) {
            let mut text = file.text.clone();
            self.text(&mut text);
            self.files.insert(file.path.clone(), SourceFile::new(&file.path, text));
        }
        *span = self.files[&file.path].span(span.range.clone());
    }

    /// As one text, since the evidence may be a part of a secret.
    fn excerpt(&self, excerpt: &mut Excerpt) {
        let mut before = [&*excerpt.before, &excerpt.text, &excerpt.after].concat();
        self.text(&mut before);
        let mut text = before.split_off(excerpt.before.len());
        let after = text.split_off(excerpt.text.len());
        *excerpt = Excerpt { before, text, after };
    }

    fn transcript(&self, transcript: &mut Transcript) {
        for turn in &mut transcript.turns {
            turn.user.iter_mut().for_each(|text| self.text(text));
            for event in &mut turn.events {
                match event {
                    Event::Reply(text) | Event::Shown(text) => self.text(text),
                    Event::Call(call) => {
                        call.arguments.iter_mut().for_each(|arguments| self.value(arguments));
                        call.raw_arguments.iter_mut().chain(&mut call.result).for_each(|it| self.text(it));
                    }
                }
            }
        }
    }

    fn value(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.value(item)),
            Value::Object(members) => members.values_mut().for_each(|member| self.value(member)),
            _ => {}
        }
    }

    fn text(&self, text: &mut String) {
        let mut ranges = Vec::new();
        for secret in self.secrets {
            ranges.extend(text.match_indices(secret).map(|(at, _)| at..at + secret.len()));
            let (whole, secret) = (text.as_bytes(), secret.as_bytes());
            let lengths = || (SHORTEST_PIECE..secret.len()).rev();
            for (cut, ellipsis) in text.match_indices('…') {
                let resumed = cut + ellipsis.len();
                let head = lengths().find(|length| whole[..cut].ends_with(&secret[..*length]));
                let tail =
                    lengths().find(|length| whole[resumed..].starts_with(&secret[secret.len() - length..]));
                ranges.extend(head.map(|length| cut - length..cut));
                ranges.extend(tail.map(|length| resumed..resumed + length));
            }
        }
        for range in ranges {
            text.replace_range(range.clone(), &"*".repeat(range.len()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_starred_out_where_an_excerpt_splits_or_cuts_it() {
        let mask = SecretMask { secrets: &BTreeSet::from(["x7Kq92mVb4".to_owned()]), files: HashMap::new() };
        let excerpt = |[before, text, after]: [&str; 3]| Excerpt {
            before: before.into(),
            text: text.into(),
            after: after.into(),
        };
        let mut found = excerpt(["…2mVb4 ü x7", "Kq9", "2mVb4, x7Kq is no cut, x7Kq9…"]);
        mask.excerpt(&mut found);
        assert_eq!(found, excerpt(["…***** ü **", "***", "*****, x7Kq is no cut, *****…"]));
    }
}
