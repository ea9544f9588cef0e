//! A view of the scanned text or of another layer, and the way back from it.

use std::ops::Range;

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
}

impl AppliedViews {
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

    pub fn followed_by(self, number: usize, view: &View) -> Option<Self> {
        if self.is_noise && !view.kind.is_common() && view.needs != RARE {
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

/// Where in `text` a stretch of a layer came from, and the disguises on the way, the innermost first.
pub fn trace(
    text: &str,
    mut range: Range<usize>,
    mut layer: Option<&Layer>,
) -> (Range<usize>, Vec<&'static str>) {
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
    (text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end), disguises)
}
