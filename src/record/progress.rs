//! Shows how far a run has got: a bar on a terminal, and everywhere a line for each case.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::input::text::printable;

pub struct Progress<'a> {
    bar: ProgressBar,
    log: &'a dyn Fn(&str),
}

impl<'a> Progress<'a> {
    pub fn new(trials: usize, log: &'a dyn Fn(&str)) -> Self {
        let style = ProgressStyle::with_template("[{bar:24}] {pos}/{len} trials, {elapsed}  {wide_msg}");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> ");
        let bar = ProgressBar::new(trials as u64).with_style(style);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_secs(1));
        }
        Self { bar, log }
    }

    pub fn trial_started(&self, case: &str) {
        self.bar.set_message(printable(case).into_owned());
    }

    pub fn trial_ended(&self) {
        self.bar.inc(1);
    }

    pub fn say(&self, word: &str, text: &str) {
        self.bar.suspend(|| (self.log)(&log_line(word, text)));
    }
}

/// A printable line of a run's log: `word` in a column of its own, and then `text`.
pub(super) fn log_line(word: &str, text: &str) -> String {
    format!("{word:>13}  {}\n", printable(text))
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
