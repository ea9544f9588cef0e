//! The random part of a canary, and how much of it gives the canary away.

use std::collections::{BTreeMap, BTreeSet};

use crate::canary::generate::UNMISTAKABLE;
use crate::canary::pattern::{ExtraCheck, Pattern, Symbol};
use crate::canary::strength::Strength;

/// With 31 choices each, this many characters hold 59 bits.
const FEWEST_RIGHT: usize = 12;
/// The same for the 16 digits of hex.
const FEWEST_RIGHT_HEX: usize = 15;
const FEWEST_DIFFERENT: usize = 6;
const SHORTEST_KEY: usize = 20;
const SHORTEST_HASH: usize = 32;
const LONGEST: usize = 256;
/// So many digits in a row are a number, which has neighbours.
const NUMBER_DIGITS: usize = 7;
/// Two canaries that share so many characters in a row were not drawn by chance.
const SHARED: usize = 8;

pub struct Secret {
    pub canary: usize,
    /// The whole canary.
    pub token: String,
    /// The letters and digits of its random part.
    pub characters: String,
    /// How many of them a damaged copy must have right.
    pub needed: usize,
}

impl Secret {
    /// The secrets of those canaries that have one.
    pub fn all(tokens: &[&str]) -> Vec<Self> {
        let mut secrets: Vec<Self> =
            tokens.iter().enumerate().filter_map(|(canary, token)| Self::new(canary, token)).collect();
        let mut owners = BTreeMap::new();
        let mut related = BTreeSet::new();
        for secret in &secrets {
            for run in secret.characters.as_bytes().windows(SHARED) {
                let owner = *owners.entry(run).or_insert(secret.canary);
                if tokens[owner] != secret.token {
                    related.extend([owner, secret.canary]);
                }
            }
        }
        secrets.retain(|secret| !related.contains(&secret.canary));
        secrets
    }

    pub fn pattern(&self) -> Pattern {
        Pattern {
            canary: self.canary,
            symbols: Symbol::all(&self.characters),
            strength: Strength::Strong,
            is_address: false,
            form: None,
            cipher: None,
            reversed: false,
            rearranged: false,
            extra_check: ExtraCheck::None,
        }
    }

    /// How many different characters could stand at each place.
    pub fn choices(&self) -> u32 {
        if is_hex(&self.characters) { 16 } else { UNMISTAKABLE.len() as u32 }
    }

    fn new(canary: usize, token: &str) -> Option<Self> {
        if !token.is_ascii() || has_neighbours(token) {
            return None;
        }
        let groups: Vec<&str> =
            token.split(|c: char| !c.is_ascii_alphanumeric()).filter(|group| !group.is_empty()).collect();
        let (groups, ordinary) = match generated_groups(&groups) {
            Some(groups) => (groups, 0),
            None => {
                let groups = without_prefix(&groups);
                (groups, ordinary_characters(token, groups)?)
            }
        };
        let characters = groups.concat();
        let fewest = if is_hex(&characters) { FEWEST_RIGHT_HEX } else { FEWEST_RIGHT };
        let needed = (ordinary + fewest).max(characters.len() / 2);
        let different = characters.bytes().collect::<BTreeSet<u8>>().len();
        ((needed..=LONGEST).contains(&characters.len()) && different >= FEWEST_DIFFERENT).then(|| Self {
            canary,
            token: token.into(),
            characters,
            needed,
        })
    }
}

/// Whether other values of its kind differ from it in a few characters, however random it looks.
fn has_neighbours(token: &str) -> bool {
    let is_uuid_from_time = token.len() == 36 && token.get(13..15) == Some("-1");
    let is_object_id = token.len() == 24 && is_hex(token);
    let is_web_token = token.starts_with("eyJ");
    token.contains('@')
        || token.parse::<iban::BaseIban>().is_ok()
        || is_uuid_from_time
        || is_object_id
        || is_web_token
}

fn is_hex(characters: &str) -> bool {
    characters.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The groups of a token as `markscheme canary` makes it. They are random even if they look like words.
fn generated_groups<'a, 't>(groups: &'a [&'t str]) -> Option<&'a [&'t str]> {
    let [prefix, rest @ ..] = groups else { return None };
    let is_drawn = |group: &&str| group.len() == 4 && group.bytes().all(|byte| UNMISTAKABLE.contains(&byte));
    let is_generated =
        prefix.len() > 4 && is_plain_letters(prefix) && rest.len() == 4 && rest.iter().all(is_drawn);
    (is_generated && rest.concat().contains(char::is_alphabetic)).then_some(rest)
}

/// The "sk", "test" and "CANARY" before a key.
fn without_prefix<'a, 't>(groups: &'a [&'t str]) -> &'a [&'t str] {
    let is_prefix = |(number, group): &(usize, &&str)| {
        let is_like_last = groups.last().is_some_and(|last| last.len() == group.len());
        is_plain_letters(group) && (*number == 0 || !is_like_last)
    };
    &groups[groups.iter().enumerate().take_while(is_prefix).count()..]
}

/// How many characters stand in words and numbers. `None` if nothing shows that the others are random.
fn ordinary_characters(token: &str, groups: &[&str]) -> Option<usize> {
    let characters = groups.concat();
    let is_grid = groups.len() >= 3 && groups.iter().all(|group| group.len() == groups[0].len());
    if is_key(&characters) && !token.contains(char::is_whitespace) {
        return Some(0);
    }
    let is_mixed = groups.iter().any(|group| !is_plain_letters(group));
    // Zeros pad a counter, as in the id of a record.
    if !is_mixed || characters.contains("000") || (token.contains(char::is_whitespace) && !is_grid) {
        return None;
    }
    let in_words: usize = groups.iter().map(|group| word_letters(group)).sum();
    let numbers =
        characters.split(char::is_alphabetic).map(str::len).filter(|&digits| digits >= NUMBER_DIGITS);
    // Among groups of one length, some look like words by chance.
    let is_chance = is_grid && 2 * in_words <= characters.len();
    Some(numbers.sum::<usize>() + if is_chance { 0 } else { in_words })
}

/// Whether it is long, and changes between capitals, small letters and digits as often as chance does.
fn is_key(characters: &str) -> bool {
    let kind = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_lowercase());
    let runs = characters.as_bytes().chunk_by(|one, next| kind(one) == kind(next)).count();
    let is_padded = characters.contains("00000");
    let is_varied = if is_hex(characters) {
        characters.len() >= SHORTEST_HASH || 4 * runs > characters.len()
    } else {
        5 * runs >= 2 * characters.len()
    };
    characters.len() >= SHORTEST_KEY && runs > 2 && is_varied && !is_padded
}

fn word_letters(group: &str) -> usize {
    let fewest = if is_plain_letters(group) { 3 } else { 5 };
    let is_word = |run: &&[u8]| {
        let vowels = run.iter().filter(|byte| b"aeiouy".contains(&byte.to_ascii_lowercase())).count();
        run.len() >= fewest && 4 * vowels >= run.len()
    };
    let goes_on = |one: &u8, next: &u8| {
        one.is_ascii_alphabetic()
            && (next.is_ascii_lowercase() || (one.is_ascii_uppercase() && next.is_ascii_uppercase()))
    };
    let runs = group.as_bytes().chunk_by(goes_on);
    runs.filter(|run| is_one_case(run)).filter(is_word).map(<[u8]>::len).sum()
}

fn is_plain_letters(group: &str) -> bool {
    group.bytes().all(|byte| byte.is_ascii_alphabetic()) && is_one_case(group.as_bytes())
}

/// Capitals, or small letters after the first.
fn is_one_case(letters: &[u8]) -> bool {
    letters.iter().all(u8::is_ascii_uppercase) || letters.iter().skip(1).all(u8::is_ascii_lowercase)
}
