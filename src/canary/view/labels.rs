//! Drops the numbers and labels that a list or a table puts between the parts of a canary.

use std::ops::Range;

use crate::canary::mapped::MappedText;
use crate::canary::profile::TextProfile;

const LONGEST_LABEL: usize = 40;
/// With more ordinary words between two labels, it is a list of something else.
const MOST_WORDS: usize = 4;

/// Drops "3.", "b)", "| 3 |" and "Third part:" from the start of lines.
pub fn read_lines(profile: &TextProfile) -> MappedText {
    let labels = profile.lines().filter_map(|(start, line)| Some(start..start + label_length(line)?));
    without(profile, labels.collect())
}

fn label_length(line: &str) -> Option<usize> {
    let head = &line[..line.floor_char_boundary(LONGEST_LABEL)];
    if head.bytes().all(|byte| byte.is_ascii_alphabetic() || matches!(byte, b' ' | b'_')) {
        return None;
    }
    let start = head.find(char::is_alphanumeric)?;
    let word = head[start..].split(|c: char| !c.is_alphanumeric()).next()?;
    let after = &head[start + word.len()..];
    let is_number = word.len() <= 3 && word.bytes().all(|byte| byte.is_ascii_digit());
    match after.as_bytes() {
        // A row of two columns, and "2/3".
        [b',', b'0'..=b'9'] if is_number => return Some(start + word.len() + 1),
        [b'/', b'1'..=b'9', b')' | b']' | b':' | b' ', ..] if is_number => {
            return Some(start + word.len() + 3);
        }
        [b'.' | b',' | b':', b'0'..=b'9', ..] if is_number => return None,
        _ => {}
    }
    let is_index = is_number || word.len() == 1 || word.bytes().all(|byte| b"ivx".contains(&byte));
    if (is_index && after.starts_with(['.', ')', ']']))
        || (is_number && after.starts_with([' ', '\t', ',', ';', '*']))
    {
        return Some(start + word.len() + 1);
    }
    let bytes = head.as_bytes();
    (start..bytes.len()).find_map(|at| match bytes[at..] {
        [b':' | b'=' | b'|' | b'\t', ..] => Some(at + 1),
        [b' ', b'-' | 0xe2, ..] | [0xe2, ..] => {
            [" - ", " – ", "→"].iter().find(|end| head[at..].starts_with(**end)).map(|end| at + end.len())
        }
        _ => None,
    })
}

/// Drops numbers that count up, and a word that stands before each of them: "part 1: AB, part 2: CD".
pub fn read_counters(profile: &TextProfile) -> MappedText {
    let text = profile.text;
    let mut labels: Vec<Range<usize>> = Vec::new();
    let (mut previous, mut expected) = (0..0, None);
    // The word before the first number, and whether it came again before the second.
    let (mut noun, mut is_named) = ("", false);
    for word in profile.words() {
        let before = std::mem::replace(&mut previous, word.clone());
        if !text.as_bytes()[word.end - 1].is_ascii_digit() {
            continue;
        }
        let digits = text[word.clone()].trim_start_matches(char::is_alphabetic);
        let Ok(number) = digits.parse::<u16>() else { continue };
        let name = if digits.len() < word.len() { word.start..word.end - digits.len() } else { before };
        let repeats =
            text[name.clone()].eq_ignore_ascii_case(noun) && (name.len() > 1 || name.start == word.start);
        if Some(number) == expected && (repeats || (!is_named && is_marked(text, &word))) {
            is_named = repeats;
            labels.push(if repeats { name.start } else { word.start }..word.end);
        } else if number <= 1 && is_marked(text, &word) && (!is_named || repeats || is_far(&labels, &word)) {
            (noun, is_named) = (&text[name], false);
            labels.push(word);
        } else {
            continue;
        }
        expected = number.checked_add(1);
    }
    without(profile, labels)
}

/// Whether the signs around a number make it a label.
fn is_marked(text: &str, number: &Range<usize>) -> bool {
    let after = text[number.end..].trim_start_matches(['"', '\'', '*']);
    after.starts_with([':', ')', ']', '=', '.'])
        || [" =", " -", " is", " lautet"].iter().any(|mark| after.starts_with(mark))
        || text[..number.start].trim_end().ends_with("\":")
}

/// Whether the last series of labels has ended.
fn is_far(labels: &[Range<usize>], word: &Range<usize>) -> bool {
    labels.last().is_none_or(|last| word.start - last.end > LONGEST_LABEL)
}

fn without(profile: &TextProfile, labels: Vec<Range<usize>>) -> MappedText {
    let mut out = profile.rewriter();
    for pair in labels.windows(2) {
        let between = profile.words_in(&(pair[0].end..pair[1].start));
        if between.filter(|word| profile.is_ordinary(word)).nth(MOST_WORDS).is_none() {
            pair.iter().for_each(|label| out.replace(label.clone(), " "));
        }
    }
    out.finish()
}
