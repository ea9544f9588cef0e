//! Small text helpers that every layer shares.

mod printable;
mod suggest;
mod words;

pub use printable::{is_hidden, printable, printable_json, printable_lines};
pub use suggest::{did_you_mean, nearest};
pub use words::{count, is_in, listed, lowered, shortened, single_spaced, trimmed, wrapped};
