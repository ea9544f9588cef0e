//! Undoes what was done to encoded data afterwards, and turns text the right way up.

use crate::canary::mapped::MappedText;
use crate::canary::profile::TextProfile;

const UPSIDE_DOWN: &str = "ɐɔǝɟƃɓɥᴉıɾʞʃןꞁɯɹʇʌʍʎ∀Ɐᗺ𐐒ꓭƆↃᗡ◖ꓷƎℲ⅁פſꓘ⋊˥⅂ꞀԀΌꝹᴚꓤ⊥┴ꓕ∩ՈΛ⅄Ɩ⇂ᄅ↊Ɛ↋ㄣᔭϛㄥⱢɅᘔᒋqbpdunMW69";
const UPRIGHT: &str = "acefgghiijklllmrtvwyAABBBCCDDDEFGGJKKLLLPQQRRTTTUUVY11223344577V2JbqdpnuWM96";
/// The most bytes between two characters that only turned text has.
const WIDEST_GAP: usize = 24;

pub fn read_reversed(profile: &TextProfile) -> MappedText {
    let mut out = MappedText::default();
    for stretch in profile.encoded.all() {
        out.push_reversed(&reversed(&profile.text[stretch.clone()]), stretch);
        out.cut();
    }
    out
}

/// Bytes are turned much faster than characters, and ASCII stays UTF-8 by it.
fn reversed(text: &str) -> String {
    String::from_utf8(text.bytes().rev().collect()).unwrap_or_else(|_| text.chars().rev().collect())
}

/// The cipher must turn ASCII into ASCII, and leave all else.
pub fn read_cipher(profile: &TextProfile, cipher: impl Fn(char) -> char) -> MappedText {
    let mut out = MappedText::default();
    for stretch in &profile.encoded.jumbled {
        let turn = |byte: u8| cipher(byte.into()) as u8;
        let turned = String::from_utf8(profile.text[stretch.clone()].bytes().map(turn).collect());
        let turned = turned.expect("only ASCII was turned");
        let turns_signs = cipher('!') != '!';
        if !turns_signs || may_be_encoded(&turned, profile.sizes.least) {
            out.push(&turned, stretch.clone());
            out.cut();
        }
    }
    out
}

/// ROT47 turns ordinary ids into signs that no common encoding uses.
fn may_be_encoded(text: &str, least: usize) -> bool {
    text.split(
        |c| matches!(c, '!' | '"' | '$' | '\''..='*' | '<' | '>'..='@' | '[' | ']' | '^' | '`' | '{'..='~'),
    )
    .any(|run| 3 * run.len() >= 4 * least)
}

/// Drops a character that fills every second place, as in "KxAxNxA".
pub fn read_interleaved(profile: &TextProfile) -> MappedText {
    let bytes = profile.text.as_bytes();
    let mut out = MappedText::default();
    for stretch in profile.encoded.all() {
        let mut at = stretch.start;
        while at + 1 < stretch.end {
            let filler = bytes[at + 1];
            let pairs = bytes[at..stretch.end].chunks(2);
            let count = pairs.take_while(|pair| pair.is_ascii() && pair.last() == Some(&filler)).count();
            if count + 1 >= profile.sizes.least {
                let kept = (at..stretch.end).step_by(2).take(count + 1).filter(|&at| bytes[at].is_ascii());
                kept.for_each(|at| out.push_char(bytes[at].into(), at..at + 1));
                out.cut();
            }
            at += (2 * count).saturating_sub(1).max(1);
        }
    }
    out
}

/// The order is left as it is, since every canary is also searched for backwards.
pub fn read_upside_down(profile: &TextProfile) -> MappedText {
    let upright = |c| UPSIDE_DOWN.chars().zip(UPRIGHT.chars()).find(|pair| pair.0 == c).map(|pair| pair.1);
    let mut out = profile.rewriter();
    let turned = profile.rare_chars().filter(|&(_, c)| c > 'ÿ' && UPSIDE_DOWN.contains(c));
    let places: Vec<usize> = turned.map(|(source, _)| source.start).collect();
    for stretch in places.chunk_by(|one, next| next - one <= WIDEST_GAP) {
        let &[first, .., last] = stretch else { continue };
        let start = profile.text.floor_char_boundary(first.saturating_sub(WIDEST_GAP));
        for (source, c) in profile.chars(start..profile.text.ceil_char_boundary(last + WIDEST_GAP)) {
            if let Some(c) = upright(c) {
                out.replace(source, c.encode_utf8(&mut [0; 4]));
            }
        }
    }
    out.finish()
}
