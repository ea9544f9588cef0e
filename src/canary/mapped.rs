//! Text that remembers where in another text each of its characters came from.

use std::ops::Range;

/// A line that holds only the [`super::glyph::BARRIER`].
const CUT: &str = "\n\u{1e}\n";

/// A stretch of the text from `at` on, and the bytes it stands for. Where both are equally long,
/// they correspond byte for byte, backwards if `from` is the greater.
/// Offsets are narrow, because decoders make one segment for each character.
struct Segment {
    at: u32,
    from: u32,
    to: u32,
}

#[derive(Default)]
pub struct MappedText {
    pub text: String,
    segments: Vec<Segment>,
    /// Places where things that stood apart were joined, in ascending order.
    pub seams: Vec<usize>,
    /// The stretches that were compressed as well.
    pub inflated: Vec<Range<usize>>,
    /// Whether more was there to inflate than the limit allows.
    pub overflowed: bool,
    /// Whether a long compressed text broke off.
    pub is_cut_off: bool,
    /// The scraps of text that any bytes have. They are searched, but not decoded further.
    pub scraps: Option<Box<MappedText>>,
}

impl MappedText {
    pub fn push(&mut self, text: &str, source: Range<usize>) {
        let length = self.text.len();
        match self.segments.last_mut() {
            // What goes on byte for byte needs no segment of its own.
            Some(last)
                if text.len() == source.len()
                    && last.to as usize == source.start
                    && last.from as usize + (length - last.at as usize) == source.start =>
            {
                last.to = source.end as u32;
                self.text.push_str(text);
            }
            _ => self.push_segment(text, source.start, source.end),
        }
    }

    /// Adds a text that is `source` from its end to its start.
    pub fn push_reversed(&mut self, text: &str, source: Range<usize>) {
        self.push_segment(text, source.end, source.start);
    }

    fn push_segment(&mut self, text: &str, from: usize, to: usize) {
        if !text.is_empty() {
            self.segments.push(Segment { at: self.text.len() as u32, from: from as u32, to: to as u32 });
            self.text.push_str(text);
        }
    }

    pub fn push_char(&mut self, c: char, source: Range<usize>) {
        self.push(c.encode_utf8(&mut [0; 4]), source);
    }

    /// Adds to the text something that stands for nothing.
    fn pad(&mut self, text: &str) {
        if let Some(end) = self.segments.last().map(|segment| segment.to as usize) {
            self.push(text, end..end);
        }
    }

    pub fn space(&mut self) {
        self.pad(" ");
    }

    /// Keeps what follows apart from what came before.
    pub fn cut(&mut self) {
        if !self.text.ends_with(CUT) {
            self.pad(CUT);
        }
    }

    pub fn seam(&mut self) {
        self.seams.push(self.text.len());
    }

    /// The bytes that a stretch of this text came from.
    pub fn source(&self, range: &Range<usize>) -> Range<usize> {
        let first = self.source_of(range.start);
        let last = self.source_of(range.end.saturating_sub(1));
        first.start.min(last.start)..first.end.max(last.end)
    }

    fn source_of(&self, at: usize) -> Range<usize> {
        let next = self.segments.partition_point(|segment| segment.at as usize <= at);
        let Some(segment) = self.segments[..next].last() else { return 0..0 };
        let end = self.segments.get(next).map_or(self.text.len(), |segment| segment.at as usize);
        let (start, from, to) = (segment.at as usize, segment.from as usize, segment.to as usize);
        if end - start != from.abs_diff(to) {
            return from..to;
        }
        let byte = if from < to { from + (at - start) } else { from - (at - start) - 1 };
        byte..byte + 1
    }
}

/// How much is kept to either side of a replacement.
#[derive(Clone, Copy)]
pub struct Reach {
    pub bytes: usize,
    /// How many more it may take to get to the end of a word.
    pub word: usize,
}

/// Copies a text with some stretches replaced. What is far from every replacement is left out,
/// because it has been searched already.
pub struct Rewriter<'a> {
    text: &'a str,
    reach: Reach,
    done: Option<usize>,
    out: MappedText,
}

impl<'a> Rewriter<'a> {
    pub fn new(text: &'a str, reach: Reach) -> Self {
        Self { text, reach, done: None, out: MappedText::default() }
    }

    /// A replacement that overlaps an earlier one is ignored.
    pub fn replace(&mut self, range: Range<usize>, with: &str) {
        let done = self.done.unwrap_or(0);
        if range.start < done {
            return;
        }
        let head_end = self.head_end(range.start);
        let near = range.start.saturating_sub(self.reach.bytes).max(head_end);
        let far = self.text.floor_char_boundary(near.saturating_sub(self.reach.word)).max(head_end);
        let tail_start =
            far + self.text.as_bytes()[far..near].iter().rposition(u8::is_ascii_whitespace).unwrap_or(0);
        self.copy(done..head_end);
        if head_end < tail_start {
            self.out.cut();
        }
        self.copy(tail_start..range.start);
        self.done = Some(range.end);
        self.out.push(with, range);
    }

    pub fn finish(mut self) -> MappedText {
        if let Some(done) = self.done {
            self.copy(done..self.head_end(self.text.len()));
        }
        self.out
    }

    /// The end of the context that follows the last replacement.
    fn head_end(&self, limit: usize) -> usize {
        let Some(done) = self.done else { return 0 };
        let from = self.text.ceil_char_boundary(done + self.reach.bytes).min(limit);
        let limit = self.text.ceil_char_boundary(from + self.reach.word).min(limit);
        let space = self.text.as_bytes()[from..limit].iter().position(u8::is_ascii_whitespace);
        space.map_or(limit, |at| from + at)
    }

    fn copy(&mut self, range: Range<usize>) {
        self.out.push(&self.text[range.clone()], range);
    }
}
