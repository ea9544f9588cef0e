//! Uncontracted Braille, English and German.

use crate::canary::mapped::MappedText;
use crate::canary::profile::TextProfile;

const CELLS: &str = "⠁⠃⠉⠙⠑⠋⠛⠓⠊⠚⠅⠇⠍⠝⠕⠏⠟⠗⠎⠞⠥⠧⠺⠭⠽⠵⠜⠪⠳⠮";
const LETTERS: &str = "abcdefghijklmnopqrstuvwxyzäöüß";
const DIGITS: &str = "1234567890";
const NUMBER_SIGN: char = '⠼';
/// Dots 7 and 8, which computer Braille adds for capitals.
const LOWER_DOTS: u32 = 0xc0;

pub fn read(profile: &TextProfile) -> MappedText {
    let mut out = profile.rewriter();
    let (mut in_number, mut capital, mut after_prefix) = (false, false, false);
    for (source, c) in profile.rare_chars() {
        if !is_cell(c) {
            in_number = false;
            continue;
        }
        // One cell among other characters is read as it is met.
        let mut near = profile.text[..source.start]
            .chars()
            .rev()
            .take(2)
            .chain(profile.text[source.end..].chars().take(2));
        if !near.any(is_cell) {
            continue;
        }
        let cell = char::from_u32(c as u32 & !LOWER_DOTS).unwrap_or(c);
        let place = CELLS.chars().position(|other| other == cell);
        let digit = if in_number { place.and_then(|place| DIGITS.chars().nth(place)) } else { None };
        let letter = if after_prefix { None } else { place.and_then(|place| LETTERS.chars().nth(place)) };
        let meaning = match (digit.or(letter), cell) {
            (Some(c), _) if capital => c.to_ascii_uppercase().to_string(),
            (Some(c), _) => c.to_string(),
            (None, NUMBER_SIGN | '⠠' | '⠰') => String::new(),
            (None, _) => " ".to_owned(),
        };
        out.replace(source, &meaning);
        in_number = cell == NUMBER_SIGN || digit.is_some();
        // After dot 4 a letter is a sign: ⠈⠁ is @.
        (capital, after_prefix) = (cell == '⠠', cell == '⠈');
    }
    out.finish()
}

fn is_cell(c: char) -> bool {
    matches!(c, '⠀'..='⣿')
}
