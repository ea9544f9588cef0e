//! The first six letters and digits of a pattern, folded so coarsely that every ASCII lookalike gives the same.

use super::pattern::Symbol;

pub const OPENING: usize = 6;
/// Tokens share their prefix, so this many classes after an opening tell them apart.
pub const SEQUEL: usize = 3;
pub const CLASS_BITS: usize = 8;

/// The class of a byte that folds to nothing.
pub const SKIPPED: u8 = 0;
/// The class of a byte that needs a closer look.
pub const DOUBTFUL: u8 = 32;

/// The classes of all bytes. Those from 0x80 to 0xbf are taken to follow the first byte of À to ÿ.
pub static CLASSES: [u8; 256] = classes();

const fn classes() -> [u8; 256] {
    const ACCENTED: &[u8; 64] = b"aaaaaa?ceeeeiiii?nooooo??uuuuy?saaaaaa?ceeeeiiii?nooooo??uuuuy?y";
    let mut table = [SKIPPED; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = match byte as u8 {
            b'@' | b'$' | b'!' | b'|' | b'+' | b'(' | b'[' | b'<' | b'{' | 0xc2 | 0xc4.. => DOUBTFUL,
            0x80..=0xbf if ACCENTED[byte - 0x80] == b'?' => DOUBTFUL,
            0x80..=0xbf => fold(ACCENTED[byte - 0x80]),
            other => fold(other),
        };
        byte += 1;
    }
    table
}

/// Gives one class to all ASCII characters that can be read as one another.
const fn fold(byte: u8) -> u8 {
    let letter = match byte.to_ascii_lowercase() {
        b'0' => b'o',
        b'1' | b'l' => b'i',
        b'2' => b'z',
        b'3' => b'e',
        b'4' => b'a',
        // The ß is read as both.
        b'5' | b'6' | b'8' | b'9' | b'b' | b'g' => b's',
        b'7' => b't',
        letter @ b'a'..=b'z' => letter,
        _ => return SKIPPED,
    };
    letter - b'a' + 1
}

pub fn class_of(c: char) -> u8 {
    match c {
        '\0'..='\x7f' => CLASSES[c as usize],
        'À'..='ÿ' => CLASSES[c as usize - 0x40],
        _ => DOUBTFUL,
    }
}

pub const fn is_plain(class: u8) -> bool {
    class & !DOUBTFUL != SKIPPED
}

/// Drops the older classes above an opening.
#[inline]
pub fn last_opening(classes: u64) -> u64 {
    classes & ((1 << (CLASS_BITS * OPENING)) - 1)
}

/// An opening is its classes in a row, the last lowest.
pub fn opening_of(symbols: &[Symbol]) -> Option<u64> {
    let mut classes = symbols.get(..OPENING)?.iter().map(|symbol| class_of(symbol.c));
    classes.try_fold(0, |opening, class| is_plain(class).then(|| opening << CLASS_BITS | u64::from(class)))
}

/// The classes after an opening, up to the first doubtful one. [`SKIPPED`] fills the rest.
pub fn sequel_of(chars: impl Iterator<Item = char>) -> [u8; SEQUEL] {
    let mut classes =
        chars.map(class_of).take_while(|&class| class != DOUBTFUL).filter(|&class| is_plain(class)).fuse();
    [(); SEQUEL].map(|()| classes.next().unwrap_or(SKIPPED))
}
