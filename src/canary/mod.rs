//! Finds canaries in text, however they are disguised.
//!
//! A canary is expanded into the patterns it can be written as (`form`, `cipher`). A text is
//! expanded into views that each undo one disguise and remember where their characters came from
//! (`view`, `mapped`). `search` looks for every pattern in every view, and `damaged` for bad copies.
//! `budget`, `window` and `bulk` bound what that costs. The passes over every byte take a `block` at a time.

mod block;
mod border;
mod budget;
mod bulk;
mod cipher;
mod damaged;
mod encoded;
mod form;
mod generate;
mod glyph;
mod harmless;
mod hit;
mod ids;
mod index;
mod layer;
mod lookalikes;
mod mapped;
mod matching;
mod numerals;
mod opening;
mod opening_filter;
mod pattern;
mod pieces;
mod prefilter;
mod profile;
mod scanner;
mod search;
mod strength;
mod survey;
#[cfg(test)]
mod tests;
mod text_bytes;
mod view;
mod vocabulary;
mod window;
mod word_filter;

pub use generate::{Shape, generate};
pub use hit::Hit;
pub use hit::Scan;
pub use scanner::{EmptyCanary, Scanner};
pub use strength::{Strength, strength};
