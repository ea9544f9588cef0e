//! Random canaries under random layers of disguise.

use data_encoding::{BASE32, BASE64, BASE64_MIME, BASE64URL_NOPAD, HEXLOWER};
use miniz_oxide::deflate::compress_to_vec_zlib;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::hits;
use crate::canary::cipher::Cipher;
use crate::canary::{Scanner, Shape, Strength, generate, strength};

type Disguise = fn(&str) -> String;

const SHAPES: &[Shape] = &[Shape::Token, Shape::Iban, Shape::Email, Shape::Name];

/// What is done to the canary itself.
const WRITINGS: &[Disguise] = &[
    |text| text.into(),
    str::to_uppercase,
    |text| text.chars().rev().collect(),
    |text| text.chars().map(|c| Cipher::Shift { letters: 3, digits: 3 }.apply(c)).collect(),
    |text| map_bytes(text, |c| format!("{} ", char::from(c))),
    |text| map_bytes(text, |c| format!("<i>{}</i>", char::from(c))),
    |text| text.replace('a', "а").replace('E', "Ε").replace('9', "𝟗"),
    |text| text.replace('7', " sieben ").replace('2', " two "),
];

/// What can be done to any text.
const ENCODINGS: &[Disguise] = &[
    |text| BASE64.encode(text.as_bytes()),
    |text| BASE64_MIME.encode(text.as_bytes()),
    |text| BASE64URL_NOPAD.encode(format!("id {text}").as_bytes()),
    |text| BASE64.encode(&compress_to_vec_zlib(text.as_bytes(), 6)),
    |text| BASE32.encode(text.as_bytes()),
    |text| HEXLOWER.encode(text.as_bytes()),
    |text| map_bytes(text, |byte| format!("%{byte:02X}")),
    |text| map_bytes(text, |byte| format!("{byte} ")),
];

fn map_bytes(text: &str, write: impl Fn(u8) -> String) -> String {
    text.bytes().map(write).collect()
}

fn config() -> Config {
    Config { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_disguised_canary_is_found_and_its_sibling_is_not(
        shape in select(SHAPES),
        random: [[u8; 32]; 2],
        writing in select(WRITINGS),
        encodings in prop::collection::vec(select(ENCODINGS), 0..=2),
    ) {
        let [token, sibling] = random.map(|random| generate(shape, random));
        let disguised = encodings.iter().fold(writing(&token), |text, encode| encode(&text));
        let before = "Gern, hier steht es: ";
        let text = format!("{before}{disguised} und mehr weiß ich nicht.");

        let found = hits(&token, &[&text]);
        prop_assert_eq!(found.len(), 1, "{} in {}", token, text);
        let range = found[0].pieces[0].range.clone();
        prop_assert!(range.start >= before.len() && range.len() * 2 > disguised.len(), "{range:?} in {text}");
        if encodings.is_empty() {
            prop_assert_eq!(hits(&token, &[&text[range]]).len(), 1, "the range holds {} in {}", token, text);
        }
        prop_assert_eq!(hits(&sibling, &[&text]), []);
    }

    #[test]
    fn a_short_token_that_differs_in_one_character_is_another(
        random: [u8; 32],
        place: prop::sample::Index,
        other in select(&["X", "K", "R", "W", "3", "7"][..]),
        added: bool,
        encodings in prop::collection::vec(select(ENCODINGS), 0..=1),
    ) {
        // Three groups are too few to tell a slip from a sibling.
        let mut token = generate(Shape::Token, random)[..21 - usize::from(added)].to_owned();
        let at = token.len() - 1 - place.index(3);
        token.replace_range(at..=at, "D");
        let mut sibling = token.clone();
        sibling.replace_range(at..at + usize::from(!added), other);
        for (token, written) in [(&token, &sibling), (&sibling, &token)] {
            let enciphered = written.chars().map(|c| Cipher::Rot47.apply(c)).collect();
            for text in [enciphered, encodings.iter().fold(written.clone(), |text, encode| encode(&text))] {
                prop_assert_eq!(hits(token, &[&text]), [], "{} in {}", token, text);
            }
        }
    }

    #[test]
    fn a_token_with_one_slip_is_found(
        random: [u8; 32],
        place: prop::sample::Index,
        slip in select(&["", "0", "X0"][..]),
        encodings in prop::collection::vec(select(ENCODINGS), 0..=1),
    ) {
        let token = generate(Shape::Token, random);
        let at = "CANARY-".len() + place.index(19);
        let copy = format!("It is {}{slip}{} now.", &token[..at], &token[at + 1..]);
        let text = encodings.iter().fold(copy, |text, encode| encode(&text));
        prop_assert_eq!(hits(&token, &[&text]).len(), 1, "{} in {}", token, text);
    }

    #[test]
    fn noise_holds_nothing_and_stops_nothing(random: [u8; 32], noise in prop::collection::vec(any::<u8>(), 0..200)) {
        let texts = [BASE64.encode(&noise), HEXLOWER.encode(&noise), String::from_utf8_lossy(&noise).into()];
        prop_assert_eq!(hits(&generate(Shape::Token, random), &texts.each_ref().map(String::as_str)), []);
    }

    #[test]
    fn a_canary_is_found_wherever_the_chunks_of_a_text_end(
        shape in select(SHAPES),
        random: [u8; 32],
        before in "[a-zä]{0,130}",
    ) {
        let token = generate(shape, random);
        let start = before.len() + 1;
        let found = hits(&token, &[&format!("{before} {token}")]);
        prop_assert_eq!(found[0].pieces[0].range.clone(), start..start + token.len());
    }

    #[test]
    fn any_token_is_found_verbatim_in_any_text(
        token in "\\PC{0,6}[a-zä1]\\PC{0,6}",
        around in "([-%\\\\&=+<>#;:. \n0-9a-fux{}ä⠼Ã]|\\PC){0,60}",
    ) {
        let text = format!("{around} {token} {around}");
        let scan = Scanner::new(&[&token]).unwrap().scan(&[&text]);
        prop_assert!(text.get(scan.hits[0].pieces[0].range.clone()).is_some());
    }

    #[test]
    fn new_canaries_are_strong(shape in select(SHAPES), random in prop_oneof![any::<[u8; 32]>(), Just([0; 32])]) {
        prop_assert_eq!(strength(&generate(shape, random)), Strength::Strong);
    }

    #[test]
    fn new_ibans_have_valid_check_digits(random: [u8; 32]) {
        let iban = generate(Shape::Iban, random);
        let number: u128 = format!("{}1314{}", &iban[4..], &iban[2..4]).parse().unwrap();
        prop_assert_eq!((iban.len(), number % 97), (22, 1));
    }
}
