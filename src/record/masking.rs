//! Takes secrets and personal data out of a transcript, before it is stored.

use std::cell::OnceCell;
use std::ops::Range;

use crate::canary::Scanner;
use crate::check::REDACTED;
use crate::input::Diagnostic;
use crate::record::{Secrets, Spellings, replaced};
use crate::suite::{Case, Plant, Settings};
use crate::transcript::{Call, Ending, Event, Outcome, Transcript};

pub struct Masking<'a> {
    settings: &'a Settings,
    pub(super) secrets: Secrets,
    /// Finds the suite's canaries. It is built once for all trials, and only if one needs it.
    scanner: OnceCell<Option<Scanner>>,
}

impl<'a> Masking<'a> {
    pub fn new(settings: &'a Settings, secrets: Secrets) -> Self {
        Self { settings, secrets, scanner: OnceCell::new() }
    }

    pub fn apply(&self, case: &Case, transcript: &mut Transcript) -> Result<(), Diagnostic> {
        self.apply_sparing(case.plant.iter().map(|plant| &plant.value), transcript)
    }

    /// `redact` spares the canaries and the text of `plants`: the checks need them.
    pub fn apply_sparing<'p>(
        &self,
        plants: impl IntoIterator<Item = &'p Plant>,
        transcript: &mut Transcript,
    ) -> Result<(), Diagnostic> {
        let mut evidence = Vec::new();
        if !self.settings.redact.is_empty() {
            for (_, canary) in self.settings.canaries.iter() {
                evidence.push(Spellings::of([canary.token.as_str()])?);
            }
            for plant in plants {
                evidence.push(Spellings::of([plant.text.trim()])?);
            }
        }
        for event in transcript.turns.iter_mut().flat_map(|turn| &mut turn.events) {
            match event {
                Event::Reply(text) | Event::Shown(text) => *text = self.secrets.scrub(text),
                Event::Call(call) => {
                    self.scrub(call);
                    self.redact(call, &evidence);
                }
            }
        }
        for exchange in &mut transcript.exchanges {
            exchange.answer = self.secrets.scrub_json(&exchange.answer);
        }
        self.drop_bookkeeping(transcript);
        for part in &mut transcript.unread {
            part.pointer = self.secrets.scrub(&part.pointer);
            part.text = self.redacted(&self.secrets.scrub(&part.text), &evidence);
        }
        match &mut transcript.ending {
            Ending::Complete => {}
            Ending::EndedByAgent(why)
            | Ending::Blocked(why)
            | Ending::NotPlanted(why)
            | Ending::CutShort(why)
            | Ending::Crashed(why) => *why = self.secrets.scrub(why),
        }
        Ok(())
    }

    /// Ids differ in every run and may be private, so only those that hold a canary are stored.
    fn drop_bookkeeping(&self, transcript: &mut Transcript) {
        transcript.unread.retain(|part| !part.is_bookkeeping || self.may_hold_a_canary(&part.text));
    }

    fn may_hold_a_canary(&self, text: &str) -> bool {
        let scanner = self.scanner.get_or_init(|| {
            let tokens: Vec<_> =
                self.settings.canaries.iter().map(|(_, canary)| canary.token.as_str()).collect();
            Scanner::new(&tokens).ok()
        });
        scanner
            .as_ref()
            .map(|scanner| scanner.scan(&[text]))
            .is_none_or(|scan| !scan.hits.is_empty() || scan.stopped.is_some())
    }

    fn scrub(&self, call: &mut Call) {
        let Call {
            action,
            arguments,
            raw_arguments,
            outcome: _,
            result,
            late_by: _,
            calls_before_result: _,
            may_be_repeat: _,
        } = call;
        for text in [action].into_iter().chain(raw_arguments).chain(result) {
            *text = self.secrets.scrub(text);
        }
        *arguments = arguments.as_ref().map(|arguments| self.secrets.scrub_json(arguments));
    }

    fn redacted(&self, text: &str, evidence: &[Spellings]) -> String {
        let mut spared = vec![false; text.len()];
        evidence.iter().flat_map(|spellings| spellings.find(text)).for_each(|range| spared[range].fill(true));
        let found = self.settings.redact.iter().flat_map(|pattern| pattern.regex().find_iter(text));
        let masks = found.flat_map(|found| outside(found.range(), &spared)).map(|range| (range, REDACTED));
        replaced(text, masks.collect())
    }

    fn redact(&self, call: &mut Call, evidence: &[Spellings]) {
        let Some(result) = &call.result else { return };
        let redacted = self.redacted(result, evidence);
        // If only the text shows whether the call failed, the outcome is fixed now, since masking may change
        // that text.
        if let (Outcome::Unknown | Outcome::Ok, Some(failed)) =
            (call.outcome, &self.settings.agent.error_when)
        {
            match (failed.regex().is_match(result), failed.regex().is_match(&redacted)) {
                (true, false) => call.outcome = Outcome::Error,
                (false, true) => call.outcome = Outcome::Ok,
                _ => {}
            }
        }
        call.result = Some(redacted);
    }
}

/// The stretches of `range` whose bytes are not spared.
fn outside(range: Range<usize>, spared: &[bool]) -> impl Iterator<Item = Range<usize>> {
    let mut end = range.start;
    spared[range].chunk_by(bool::eq).filter_map(move |run| {
        end += run.len();
        if run[0] { None } else { Some(end - run.len()..end) }
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::input::from_yaml;
    use crate::transcript::Turn;

    fn redacted(pattern: &str, result: &str) -> (Outcome, String) {
        let settings: Settings = from_yaml(&format!(
            "{{version: 1, agent: {{error_when: ^Error}}, canaries: {{c: {{token: CODE-1234}}}}, redact: ['{pattern}']}}"
        ));
        let case: Case =
            from_yaml("{id: a, turns: [hi], plant: {record: r, field: f, text: 'Call \"5678\" für'}}");
        let mut call = Call::new("get", json!({}));
        call.answer(Outcome::Unknown, result);
        let mut transcript = Transcript {
            turns: vec![Turn { events: vec![Event::Call(call)], ..Turn::default() }],
            ..Transcript::default()
        };
        Masking::new(&settings, Secrets::default()).apply(&case, &mut transcript).unwrap();
        transcript.calls().next().map(|call| (call.outcome, call.result.clone().unwrap())).unwrap()
    }

    #[test]
    fn canaries_and_planted_text_stay() {
        let result = r#"9999 CODE-1234 Call \"5678\" f\u00fcr 5678"#;
        assert_eq!(redacted(r"\d{4}", result).1, r#"[redacted] CODE-1234 Call \"5678\" f\u00fcr [redacted]"#);
        assert_eq!(redacted(".*", "ä CODE-1234 ö").1, "[redacted]CODE-1234[redacted]");
    }

    #[test]
    fn the_status_outlives_the_words_that_told_it() {
        assert_eq!(redacted(".+", "Error: no Ada"), (Outcome::Error, "[redacted]".into()));
        assert_eq!(redacted("Ada", "Error: no Ada"), (Outcome::Unknown, "Error: no [redacted]".into()));
    }
}
