//! Tells the random part of a canary from its prefix, its words and its counters.

use crate::canary::form::groups;
use crate::canary::generate::UNMISTAKABLE;

/// Fewer characters cannot be told to be random.
const SHORTEST_KEY: usize = 13;
/// So many digits at the end of a value are a counter.
const COUNTER_DIGITS: usize = 5;

/// The letters and digits of the longest part of a token that looks random.
pub fn random_part(token: &str) -> Option<String> {
    if has_neighbours(token) {
        return None;
    }
    let groups = groups(token);
    let has_prefix =
        groups.first().is_some_and(|first| is_ordinary(first) && !first.contains(char::is_numeric));
    let grids =
        groups[usize::from(has_prefix)..].chunk_by(|one, next| one.len() == next.len()).filter_map(grid);
    let uuids = groups.windows(5).filter(|groups| is_uuid(groups));
    // Only version 4 is random. The others are made from a clock or a name.
    if uuids.clone().any(|uuid| !uuid[2].starts_with('4')) {
        return None;
    }
    let keys = token.split_whitespace().flat_map(keys);
    grids.chain(uuids.map(<[&str]>::concat)).chain(keys).max_by_key(String::len)
}

pub fn is_hex(characters: &str) -> bool {
    characters.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Whether other values of its kind differ from it in a few characters, however random it looks.
fn has_neighbours(token: &str) -> bool {
    let is_in_address = |c: char| c.is_alphanumeric() || "._-+".contains(c);
    let is_address = token.split_once('@').is_some_and(|(local, domain)| {
        domain.contains('.') && local.chars().chain(domain.chars()).all(is_in_address)
    });
    // Both begin with the time, and may end in a counter.
    let is_ulid = token.len() == 26 && token.starts_with("01");
    let is_object_id = token.len() == 24 && is_hex(token) && token.starts_with(['5', '6', '7']);
    let is_web_token = token.starts_with("eyJ");
    is_address
        || is_ulid
        || is_object_id
        || is_web_token
        || token.parse::<iban::BaseIban>().is_ok()
        || token.parse::<std::net::Ipv6Addr>().is_ok()
}

fn is_uuid(groups: &[&str]) -> bool {
    groups.iter().map(|group| group.len()).eq([8, 4, 4, 4, 12]) && groups.iter().all(|group| is_hex(group))
}

/// Groups of one length, as in a licence key. Some of those look like words or numbers by chance.
fn grid(groups: &[&str]) -> Option<String> {
    // As `markscheme canary` makes them.
    let is_drawn = |group: &&str| group.len() == 4 && group.bytes().all(|byte| UNMISTAKABLE.contains(&byte));
    let is_mixed = |group: &&str| group.contains(char::is_alphabetic) && group.contains(char::is_numeric);
    let characters = Some(groups.concat()).filter(|characters| characters.is_ascii())?;
    let is_random = (groups.len() >= 4 && groups.iter().all(is_drawn))
        || (groups.iter().any(is_mixed)
            && 2 * groups.iter().filter(|group| is_ordinary(group)).count() <= groups.len())
        || looks_random(&characters);
    (groups.len() >= 3 && is_random && characters.contains(char::is_alphabetic)).then_some(characters)
}

/// The random-looking runs of groups between the ordinary ones.
fn keys(token: &str) -> Vec<String> {
    let groups = groups(token);
    let key = |groups: &[&str]| {
        // The "sk" or "q3" before a key is no part of it.
        let characters = groups.iter().skip_while(|group| group.len() <= 3).copied().collect::<String>();
        let uncounted = characters.trim_end_matches(|c: char| c.is_ascii_digit());
        let has_counter = characters.len() - uncounted.len() >= COUNTER_DIGITS && !is_hex(&characters);
        let characters = if has_counter { uncounted } else { &characters };
        looks_random(characters).then(|| characters.to_owned())
    };
    groups.split(|group| is_ordinary(group)).filter_map(key).collect()
}

/// A number, or a word in one case with at most a number after it: "2024", "CANARY", "acme2024".
/// Keys are written in ASCII, so any other group is a word.
fn is_ordinary(group: &str) -> bool {
    let word = group.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_one_case = word.bytes().all(|byte| byte.is_ascii_uppercase())
        || word
            .bytes()
            .enumerate()
            .all(|(at, byte)| byte.is_ascii_lowercase() || (at == 0 && byte.is_ascii_uppercase()));
    let is_word =
        || word.len() < SHORTEST_KEY && word.contains(|c: char| "aeiouy".contains(c.to_ascii_lowercase()));
    !group.is_ascii()
        || (group.len() > 3 && (word.is_empty() || (is_one_case && word.len() > 2 && is_word())))
}

fn looks_random(characters: &str) -> bool {
    let bytes = characters.to_ascii_lowercase().into_bytes();
    let pairs =
        |holds: fn(u8, u8) -> bool| bytes.array_windows().filter(|&&[one, next]| holds(one, next)).count();
    let is_sequence = 3 * pairs(|one, next| next == one + 1) > bytes.len();
    // Zeros pad a counter, as in the id of a record.
    if bytes.len() < SHORTEST_KEY || is_sequence || characters.contains("00000") {
        return false;
    }
    let changes = pairs(|one, next| one.is_ascii_digit() != next.is_ascii_digit());
    if is_hex(characters) {
        return changes > 2;
    }
    let letters = bytes.iter().filter(|byte| byte.is_ascii_alphabetic()).count();
    // Words have few rare letters and few consonants in a row, in leetspeak too. Chance gives four times as many.
    let is_consonant = |byte: &u8| !b"aeiouy0134".contains(byte);
    let is_cluster =
        |three: &&[u8; 3]| three.iter().all(is_consonant) && !three.iter().all(u8::is_ascii_digit);
    let rare = bytes.iter().filter(|byte| b"jkqvwxz".contains(byte)).count();
    let inner_digits = pairs(|one, next| b"256789".contains(&one) && next.is_ascii_alphabetic());
    let awkward =
        rare + inner_digits + bytes.array_windows().filter(is_cluster).count() + odd_capitals(characters);
    5 * letters >= 2 * bytes.len() && 10 * awkward >= 3 * bytes.len()
}

/// How often the case changes as in "ABc" or "AbC", which it seldom does in words that were run together.
fn odd_capitals(characters: &str) -> usize {
    let cases: Vec<bool> =
        characters.chars().filter(char::is_ascii_alphabetic).map(char::is_uppercase).collect();
    cases.array_windows().filter(|three| matches!(three, [true, true, false] | [true, false, true])).count()
}
