//! A view of the scanned text or of another layer, and the way back from it.

use std::ops::Range;

use super::hit::Piece;
use super::mapped::MappedText;
use super::profile::CanarySizes;
use super::view::{RARE, View, ViewKind};

/// How many rewrites are combined before the next decoding.
const REWRITES: usize = 3;

pub struct Layer<'a> {
    pub view: &'a View,
    pub mapped: &'a MappedText,
    pub outer: Option<&'a Layer<'a>>,
    /// Where the part that the view read begins in the outer text.
    pub offset: usize,
}

/// What has been undone on the way to a layer, which decides what may follow.
#[derive(Clone, Copy, Default)]
pub struct AppliedViews {
    pub decodings: usize,
    rewrites: usize,
    /// Rewrites hardly depend on their order, so only one order is tried.
    next_rewrite: usize,
    pub is_inverted: bool,
    /// Whether the text is random characters, in which only the common encodings and escapes are read.
    pub is_noise: bool,
    /// Whether it holds so much encoded data that the dearest combinations are left out.
    is_bulky: bool,
}

impl AppliedViews {
    pub fn in_bulk(self) -> Self {
        Self { is_bulky: true, ..self }
    }

    pub fn in_noise(self) -> Self {
        Self { is_noise: true, ..self }
    }

    /// The sizes to search the layer with.
    pub fn sizes(self, sizes: CanarySizes) -> CanarySizes {
        if self.is_noise {
            sizes.in_noise()
        } else if self.is_inverted {
            sizes.without_pieces()
        } else {
            sizes
        }
    }

    /// Whether a view is left out because of what the text is made of.
    fn is_too_dear(self, view: &View) -> bool {
        let is_too_dear_in_bulk = match view.kind {
            ViewKind::RareDecoding | ViewKind::Inversion => self.next_rewrite > 0,
            ViewKind::Decoding => self.rewrites > 1,
            ViewKind::Unescaping => self.is_inverted,
            ViewKind::Rewrite | ViewKind::Selection(_) => false,
        };
        (self.is_bulky && is_too_dear_in_bulk)
            || (self.is_noise && !view.kind.is_common() && view.needs != RARE)
    }

    pub fn followed_by(self, number: usize, view: &View) -> Option<Self> {
        if self.is_too_dear(view) {
            return None;
        }
        let decodings = self.decodings + 1;
        let in_order = number >= self.next_rewrite;
        match view.kind {
            ViewKind::RareDecoding | ViewKind::Rewrite | ViewKind::Inversion | ViewKind::Selection(_)
                if self.is_inverted =>
            {
                None
            }
            ViewKind::RareDecoding | ViewKind::Inversion if self.rewrites > 1 => None,
            ViewKind::Decoding | ViewKind::RareDecoding => Some(Self { decodings, ..Self::default() }),
            ViewKind::Unescaping => in_order.then_some(Self { decodings, next_rewrite: number, ..self }),
            ViewKind::Rewrite => (in_order && self.rewrites < REWRITES).then_some(Self {
                rewrites: self.rewrites + 1,
                next_rewrite: number + 1,
                ..self
            }),
            ViewKind::Inversion => Some(Self { is_inverted: true, next_rewrite: 0, ..self }),
            ViewKind::Selection(_) => Some(self),
        }
    }
}

/// A layer of one of the scanned texts, or that text itself.
pub struct Source<'a> {
    pub number: usize,
    pub text: &'a str,
    pub layer: Option<&'a Layer<'a>>,
}

impl Source<'_> {
    /// Where in the text a stretch of the layer came from, and the disguises on the way, the innermost first.
    pub fn trace(&self, mut range: Range<usize>) -> (Piece, Vec<&'static str>) {
        let Self { number, text, mut layer } = *self;
        let mut disguises = Vec::new();
        while let Some(Layer { view, mapped, outer, offset }) = layer {
            if mapped.inflated.iter().any(|packed| packed.contains(&range.start)) {
                disguises.push("compressed");
            }
            let source = mapped.source(&range);
            let source = offset + source.start..offset + source.end;
            // A rewrite may have changed only the text around it.
            if outer.map_or(text, |outer| &outer.mapped.text).as_bytes().get(source.clone())
                != mapped.text.as_bytes().get(range)
            {
                disguises.push(view.name);
            }
            range = source;
            layer = *outer;
        }
        let range = text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end);
        (Piece { text: number, range }, disguises)
    }
}
