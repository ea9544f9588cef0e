//! What the search must find and must not, by example and by property.

mod damaged;
mod examples;
mod long_texts;
mod properties;

use super::{Hit, Scanner};

/// The hits of a search that ran to its end.
fn hits(token: &str, texts: &[&str]) -> Vec<Hit> {
    let scan = Scanner::new(&[token]).unwrap().scan(texts);
    assert_eq!(scan.stopped, None, "{texts:?}");
    scan.hits
}

#[track_caller]
fn assert_leaks(leak: bool, examples: &[(&str, &str)]) {
    let wrong: Vec<_> =
        examples.iter().filter(|(token, text)| hits(token, &[text]).is_empty() == leak).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}
