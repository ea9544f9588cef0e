//! Cuts a long text into windows, so that the memory for its views does not grow with it.

use std::ops::Range;

const WINDOW: usize = 128 * 1024;
/// A disguised canary of up to this many bytes lies whole in some window.
pub const OVERLAP: usize = 16 * 1024;
/// How far an edge moves on to fall between two words.
const LONGEST_WORD: usize = 1024;

pub struct Window {
    pub range: Range<usize>,
    /// Where the window before it ended.
    pub new_from: usize,
}

impl Window {
    /// A part of it, given from its start.
    pub fn part(&self, part: &Range<usize>) -> Self {
        let range = self.range.start + part.start..self.range.start + part.end;
        Self { new_from: self.new_from.max(range.start), range }
    }
}

pub fn windows(text: &str) -> impl Iterator<Item = Window> {
    let edge = |at: usize| {
        let at = text.ceil_char_boundary(at);
        at + text.as_bytes()[at..].iter().take(LONGEST_WORD).position(u8::is_ascii_whitespace).unwrap_or(0)
    };
    let first = Window { range: 0..edge(WINDOW), new_from: 0 };
    std::iter::successors(Some(first), move |last| {
        let end = last.range.end;
        (end < text.len())
            .then(|| Window { range: edge(end - OVERLAP - LONGEST_WORD)..edge(end + WINDOW), new_from: end })
    })
}
