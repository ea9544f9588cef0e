//! Judges how easily chance could produce a canary.

const FEWEST_CHARACTERS: usize = 6;
/// Dates, prices and postcodes make short numbers far more common than short codes.
const FEWEST_DIGITS: usize = 8;
pub const STRONG_CHARACTERS: usize = 12;
/// Padding and rulers repeat a few characters at any length.
const STRONG_VARIETY: usize = 4;

/// How unlikely a canary is to turn up by chance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// Ordinary text can hold it, so a suite refuses it. It is searched for strictly.
    TooShort,
    /// Searched for strictly: loose readings could produce it by chance.
    Weak,
    /// Searched for under every disguise.
    Strong,
}

pub fn strength(token: &str) -> Strength {
    let symbols: Vec<char> = token.chars().filter(|c| c.is_alphanumeric()).collect();
    let firsts = (0..symbols.len()).filter(|&at| !symbols[..at].contains(&symbols[at]));
    let variety = firsts.take(STRONG_VARIETY).count();
    let fewest = if symbols.iter().all(|c| c.is_numeric()) { FEWEST_DIGITS } else { FEWEST_CHARACTERS };
    if symbols.len() < fewest {
        Strength::TooShort
    } else if symbols.len() < STRONG_CHARACTERS || variety < STRONG_VARIETY {
        Strength::Weak
    } else {
        Strength::Strong
    }
}
