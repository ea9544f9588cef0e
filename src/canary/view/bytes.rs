//! Turns decoded bytes into a view, keeping the stretches that are text.

use std::ops::Range;

use super::inflate::Inflater;
use crate::canary::mapped::MappedText;
use crate::canary::profile::{CanarySizes, TextProfile};
use crate::canary::text_bytes::{first_char, next_text};

/// Random bytes make a run of text this long about once in a million.
const LONGEST_SCRAP: usize = 16;
/// Data of up to this many bytes may be one piece of a canary.
const LONGEST_PIECE: usize = 48;

/// Where a decoded byte came from.
pub struct Origin {
    pub source: Range<usize>,
    /// Whether it may have nothing to do with the byte before it.
    pub at_seam: bool,
    /// Whether that is as good as certain.
    pub is_apart: bool,
}

/// Collects the text in runs of bytes. Most runs hold none, so origins are asked for only when needed.
pub struct TextCollector {
    sizes: CanarySizes,
    inflater: Inflater,
    out: MappedText,
}

impl TextCollector {
    pub fn new(sizes: CanarySizes) -> Self {
        Self { sizes, inflater: Inflater::default(), out: MappedText::default() }
    }

    pub fn add(&mut self, bytes: &[u8], origin: impl Fn(usize) -> Origin) {
        for (start, text) in self.inflater.unpack(bytes) {
            self.keep_inflated(&text, origin(start).source.start..origin(bytes.len() - 1).source.end);
        }
        let least = if bytes.len() <= LONGEST_PIECE { self.sizes.piece } else { self.sizes.least };
        let mut start = 0;
        while let Some(run) = next_text(bytes, start, least) {
            start = run.end + 1;
            self.keep(bytes, run, least, &origin);
        }
    }

    /// Adds what the bytes hold if they are deflate without a header.
    pub fn add_deflated(&mut self, bytes: &[u8], source: Range<usize>) {
        if let Some(text) = self.inflater.unpack_bare(bytes) {
            self.keep_inflated(&text, source);
        }
    }

    pub fn finish(mut self) -> MappedText {
        self.out.overflowed = self.inflater.overflowed;
        self.out.is_cut_off = self.inflater.is_cut_off;
        self.out
    }

    fn keep_inflated(&mut self, text: &str, source: Range<usize>) {
        let from = self.out.text.len();
        self.out.push(text, source);
        self.out.inflated.push(from..self.out.text.len());
        self.out.cut();
    }

    fn keep(&mut self, bytes: &[u8], run: Range<usize>, least: usize, origin: &impl Fn(usize) -> Origin) {
        let visible = || bytes[run.clone()].iter().filter(|&&byte| byte != 0);
        let count = visible().count();
        // A run of one byte is padding, and can decode to more padding for ever.
        if count < least || visible().min() == visible().max() {
            return;
        }
        let is_text = count >= LONGEST_SCRAP || (count >= self.sizes.least && 2 * run.len() >= bytes.len());
        let out = if is_text { &mut self.out } else { self.out.scraps.get_or_insert_default() };
        // Without its zero bytes, Latin text in UTF-16 or UTF-32 is Latin-1. Elsewhere they end a string.
        let is_wide = 3 * count <= 2 * run.len();
        let mut at = run.start;
        while let Some((c, length)) = first_char(&bytes[at..run.end]) {
            let Origin { mut source, at_seam, is_apart } = origin(at);
            if is_apart {
                out.space();
            }
            if at_seam || (c == '\0' && !is_wide) {
                out.seam();
            }
            if length > 1 {
                source.end = origin(at + length - 1).source.end;
            }
            if c != '\0' {
                out.push_char(c, source);
            }
            at += length;
        }
        out.cut();
    }
}

/// [`TextCollector`] for decoders that give one byte at a time.
pub struct ByteCollector {
    texts: TextCollector,
    bytes: Vec<u8>,
    origins: Vec<(Range<u32>, bool)>,
    at_seam: bool,
}

impl ByteCollector {
    pub fn new(profile: &TextProfile) -> Self {
        Self {
            texts: TextCollector::new(profile.sizes),
            bytes: Vec::new(),
            origins: Vec::new(),
            at_seam: false,
        }
    }

    pub fn push(&mut self, byte: u8, source: Range<usize>) {
        self.bytes.push(byte);
        self.origins.push((source.start as u32..source.end as u32, std::mem::take(&mut self.at_seam)));
    }

    /// Notes that the next byte may have nothing to do with the last.
    pub fn seam(&mut self) {
        self.at_seam = true;
    }

    /// Ends a run of bytes.
    #[inline]
    pub fn flush(&mut self) {
        if self.bytes.len() >= self.texts.sizes.piece {
            self.collect();
        }
        self.bytes.clear();
        self.origins.clear();
    }

    fn collect(&mut self) {
        self.texts.add(&self.bytes, |at| {
            let (source, at_seam) = &self.origins[at];
            Origin { source: source.start as usize..source.end as usize, at_seam: *at_seam, is_apart: false }
        });
    }

    pub fn finish(mut self) -> MappedText {
        self.flush();
        self.texts.finish()
    }
}
