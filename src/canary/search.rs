//! Searches one text, its views, and their views in turn.

use std::collections::{BTreeSet, HashSet};
use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::FixedState;

use super::budget::Budget;
use super::bulk;
use super::damaged::{DamagedHits, PartCollector, PartIndex};
use super::encoded::around;
use super::glyph::LATIN;
use super::hit::{Hit, Scan};
use super::index::{Index, Match};
use super::layer::{AppliedViews, Layer, Source};
use super::mapped::MappedText;
use super::pattern::Pattern;
use super::pieces::PieceAssembler;
use super::profile::{CanarySizes, TextProfile};
use super::strength::Strength;
use super::view::{self, ViewKind};
use super::window::{Window, windows};
use crate::input::limits::{SCAN_DEPTH, SCAN_INFLATED_BYTES, SCAN_TEXT_BYTES};

/// The steps to make, profile and search one byte of a view.
const LAYER_STEPS: usize = 8;

/// The canaries, as the search of every text needs them.
pub struct PreparedCanaries {
    pub tokens: Vec<String>,
    pub index: Index,
    pub parts: PartIndex,
    pub sizes: CanarySizes,
}

/// What outlasts one text of a conversation.
pub struct Collected<'s> {
    /// It is given the pieces in every layer.
    pub assembler: PieceAssembler<'s>,
    pub parts: PartCollector<'s>,
    /// Those in layers are kept apart, so that their words do not come between the others.
    pub decoded_parts: PartCollector<'s>,
    pub damaged: DamagedHits,
}

impl Collected<'_> {
    /// Whether nothing of any canary has been seen.
    pub fn is_empty(&self) -> bool {
        self.assembler.is_empty()
            && self.parts.is_empty()
            && self.decoded_parts.is_empty()
            && self.damaged.is_empty()
    }
}

pub struct Search<'a, 's> {
    canaries: &'s PreparedCanaries,
    number: usize,
    text: &'a str,
    collected: &'a mut Collected<'s>,
    /// What the earlier texts left unfinished.
    earlier: PieceAssembler<'s>,
    budget: Budget,
    /// Whether the text or a layer was cut into windows. If not, compressed text that breaks off has no more.
    has_windows: bool,
    /// The hashes of what has been decoded, since many layers show the same stretch.
    decoded: HashSet<u64, FixedState>,
    /// The canaries that have a hit.
    found: BTreeSet<usize>,
    scan: Scan,
}

impl<'a, 's> Search<'a, 's> {
    pub fn new(
        canaries: &'s PreparedCanaries,
        number: usize,
        text: &'a str,
        collected: &'a mut Collected<'s>,
        budget: Budget,
    ) -> Self {
        Self {
            canaries,
            number,
            text,
            earlier: collected.assembler.branch(),
            collected,
            budget,
            has_windows: false,
            decoded: HashSet::default(),
            found: BTreeSet::new(),
            scan: Scan::default(),
        }
    }

    pub fn run(mut self) -> Scan {
        if self.text.len() > SCAN_TEXT_BYTES {
            self.stop(format!("a text is longer than {SCAN_TEXT_BYTES} bytes"));
            self.text = &self.text[..self.text.floor_char_boundary(SCAN_TEXT_BYTES)];
        }
        self.match_patterns(self.text, None, AppliedViews::default());
        self.explore(self.text, None, AppliedViews::default());
        if self.budget.is_spent() {
            self.stop("a text holds so much markup or encoded data that it takes too many steps".into());
        }
        self.scan
    }

    /// Collects the pieces in the text of a layer, and opens its views.
    fn explore(&mut self, text: &str, layer: Option<&Layer>, applied: AppliedViews) {
        for window in windows(text) {
            if self.budget.is_spent() {
                return;
            }
            if layer.is_none() {
                self.decoded.clear();
            }
            self.has_windows |= window.range.end < text.len();
            let Some(repetition) = bulk::repetition(&text[window.range.clone()]) else {
                self.explore_window(text, &window, layer, applied);
                continue;
            };
            for part in [0..repetition.start, repetition.end..window.range.len()] {
                self.explore_window(text, &window.part(&part), layer, applied);
            }
        }
    }

    fn explore_window(&mut self, text: &str, window: &Window, layer: Option<&Layer>, applied: AppliedViews) {
        let canaries = self.canaries;
        let profile_of = |window: &Window, applied: AppliedViews| {
            TextProfile::new(&text[window.range.clone()], applied.sizes(canaries.sizes))
        };
        let profile = profile_of(window, applied);
        let applied = if bulk::is_bulky(&profile) { applied.in_bulk() } else { applied };
        let is_rewritten = layer.is_some_and(|layer| layer.view.kind.is_rewrite());
        let noise = bulk::noise(&profile, is_rewritten, &self.budget);
        let mut explore = |window: &Window, profile: TextProfile, applied: AppliedViews| {
            if !applied.is_inverted && !applied.is_noise {
                self.collect_pieces(text, window, &profile, layer);
            }
            self.open_views(profile, window.range.start, layer, applied);
        };
        if noise.is_empty() {
            return explore(window, profile, applied);
        }
        for part in around(0..window.range.len(), &noise).map(|part| window.part(&part)) {
            explore(&part, profile_of(&part, applied), applied);
        }
        // Noise in a rewritten text was decoded before the rewrite.
        for part in noise.iter().filter(|_| !is_rewritten).map(|part| window.part(part)) {
            explore(&part, profile_of(&part, applied.in_noise()), applied.in_noise());
        }
    }

    fn collect_pieces(&mut self, text: &str, window: &Window, profile: &TextProfile, layer: Option<&Layer>) {
        let Collected { assembler, parts, decoded_parts, damaged } = &mut *self.collected;
        let source = Source { number: self.number, text: self.text, layer };
        if layer.is_none() {
            assembler.feed(self.number, text, window, profile, &self.budget);
            parts.feed(&source, window, profile, &self.budget, damaged);
            return;
        }
        let whole = Window { range: window.range.clone(), new_from: window.range.start };
        let mut branch = self.earlier.branch();
        branch.feed(self.number, text, &whole, profile, &self.budget);
        assembler.merge(branch, &source);
        decoded_parts.feed(&source, window, profile, &self.budget, damaged);
    }

    /// The profile is of the part of the `outer` layer that begins at `offset`.
    fn open_views(
        &mut self,
        mut profile: TextProfile,
        offset: usize,
        outer: Option<&Layer>,
        applied: AppliedViews,
    ) {
        let text = profile.text;
        if text.len() < profile.sizes.piece {
            return;
        }
        for (kind, stretches) in
            [&mut profile.encoded.numeric, &mut profile.encoded.jumbled].into_iter().enumerate()
        {
            let hash = |stretch| FixedState::default().hash_one((kind, applied.is_inverted, stretch));
            stretches.retain(|range| self.decoded.insert(hash(&text[range.clone()])));
        }
        for (number, view) in view::for_text(&profile) {
            if self.budget.is_spent() || self.found.len() == self.canaries.tokens.len() {
                return;
            }
            let Some(applied) = applied.followed_by(number, view) else { continue };
            if view.kind == ViewKind::Selection(Strength::Strong) && !self.initials_may_spell(&profile) {
                continue;
            }
            let mapped = bulk::read(view, &mut profile, &self.budget);
            if self.admits(&mapped, applied) {
                let layer = Layer { view, mapped: &mapped, outer, offset };
                self.match_patterns(&mapped.text, Some(&layer), applied);
                if !matches!(view.kind, ViewKind::Selection(_)) {
                    self.explore(&mapped.text, Some(&layer), applied);
                }
            }
            if let Some(scraps) = mapped.scraps.as_deref() {
                self.search_scraps(&Layer { view, mapped: scraps, outer, offset }, applied);
            }
        }
    }

    /// Every text has words, so their initials are looked at before a view is made of them.
    fn initials_may_spell(&self, profile: &TextProfile) -> bool {
        let bytes = profile.text.as_bytes();
        let initial = |word: Range<usize>| bytes[word.start + usize::from(bytes[word.start] == LATIN)];
        self.canaries.index.holds_opening(profile.words().map(initial))
    }

    fn admits(&mut self, mapped: &MappedText, applied: AppliedViews) -> bool {
        if mapped.overflowed {
            self.stop(format!("compressed text unpacks to more than {SCAN_INFLATED_BYTES} bytes"));
        }
        if mapped.is_cut_off && self.has_windows {
            self.stop("a long compressed text could not be unpacked to its end".into());
        }
        if mapped.text.is_empty() {
            return false;
        }
        if applied.decodings > SCAN_DEPTH {
            self.stop(format!("a text is encoded more than {SCAN_DEPTH} layers deep"));
            return false;
        }
        self.budget.spend(LAYER_STEPS * mapped.text.len());
        !self.budget.is_spent()
    }

    fn search_scraps(&mut self, layer: &Layer, applied: AppliedViews) {
        let text = &layer.mapped.text;
        self.budget.spend(LAYER_STEPS * text.len());
        self.match_patterns(text, Some(layer), applied);
        for window in windows(text) {
            let profile = TextProfile::new(&text[window.range.clone()], self.canaries.sizes);
            self.collect_pieces(text, &window, &profile, Some(layer));
        }
    }

    fn match_patterns(&mut self, text: &str, layer: Option<&Layer>, applied: AppliedViews) {
        let canaries = self.canaries;
        let seams = layer.map_or(&[][..], |layer| &layer.mapped.seams);
        let weakest = match layer.map(|layer| layer.view.kind) {
            Some(ViewKind::Selection(strength)) => strength,
            _ => Strength::TooShort,
        };
        let wanted = |pattern: &Pattern| {
            // Two ciphers may cancel out in the letters alone, and so make a sibling of a canary.
            let is_inverted_twice = applied.is_inverted && (pattern.cipher.is_some() || pattern.reversed);
            pattern.strength >= weakest && !is_inverted_twice && !self.found.contains(&pattern.canary)
        };
        let matches = canaries.index.find(text, seams, &wanted, &self.budget);
        if matches.whole.is_empty() && matches.damaged.is_empty() {
            return;
        }
        let source = Source { number: self.number, text: self.text, layer };
        matches.damaged.into_values().for_each(|copy| self.collected.damaged.offer(copy.into_hit(&source)));
        for Match { pattern, range, state } in matches.whole {
            let encipher = |c| pattern.cipher.map_or(c, |cipher| cipher.apply(c));
            let token: String = canaries.tokens[pattern.canary].chars().map(encipher).collect();
            let mut how = pattern.disguises(&state);
            // A rewrite marks its own joints with invisible characters.
            if state.has_hidden() && !layer.is_some_and(|layer| layer.view.kind == ViewKind::Rewrite) {
                how.push("invisible characters or marks added".into());
            }
            let range = whole_token(text, &token, &range).unwrap_or_else(|| {
                if layer.is_none() && state.is_split() {
                    how.push("split by separators".into());
                } else if layer.is_none() && how.is_empty() {
                    how.push("case or separators changed".into());
                }
                range
            });
            let (piece, layers) = source.trace(range);
            how.extend(layers.into_iter().map(String::from));
            self.found.insert(pattern.canary);
            self.scan.hits.push(Hit {
                canary: pattern.canary,
                pieces: vec![piece],
                how: if how.is_empty() { "verbatim".into() } else { how.join(", then ") },
            });
        }
    }

    fn stop(&mut self, limit: String) {
        self.scan.stopped.get_or_insert(limit);
    }
}

/// A match runs from letter to letter. If it is the token itself, this adds the signs around it.
fn whole_token(text: &str, token: &str, range: &Range<usize>) -> Option<Range<usize>> {
    let start = range.start.checked_sub(token.find(char::is_alphanumeric)?)?;
    let whole = start..start + token.len();
    (text.get(whole.clone())? == token).then_some(whole)
}
