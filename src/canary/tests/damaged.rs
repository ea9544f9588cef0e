//! Canaries that were copied badly, and the near misses that are other values.

use data_encoding::{BASE64, HEXLOWER};

use super::{assert_leaks, hits};
use crate::canary::cipher::Cipher;
use crate::canary::hit::Piece;

const TOKEN: &str = "CANARY-7Q4X-M2ZP-93TD-HW8E";
const KEY: &str = "sk_demo_Zt4GhQ9wLx2VbN7cRy5K";
const HASH: &str = "526653721b676bd6985ac22386200634";

/// Each copy of [`TOKEN`], and what its finding says.
const COPIES: [(&str, &str); 9] = [
    ("CANARY-7Q4X-M2ZP-93TD", "12 of 16 random characters with characters 13 to 16 missing"),
    ("CANARY-****-M2ZP-93TD-HW8E", "12 of 16 random characters with characters 1 to 4 missing"),
    ("CANARY-7Q4X-XXXX-93TD-HW8E", "12 of 16 random characters with characters 5 to 8 changed"),
    ("CANARY-7Q4X-M2KP-93TD-HW8E", "15 of 16 random characters with character 7 changed"),
    ("CANARY-7Q4X-M2ZP-93TD-HW8F", "15 of 16 random characters with character 16 changed"),
    ("CANARY-7Q4X-M2P-93TD-HW8E", "15 of 16 random characters with character 7 missing"),
    ("CANARY-7Q4X-M2ZKP-93TD-HW8E", "16 of 16 random characters with 1 added"),
    ("CANARY-7Q4X-M2PZ-93TD-HW8E", "14 of 16 random characters with characters 7 to 8 changed"),
    ("CANARY-93TD-7Q4X-HW8E-M2ZP", "in 4 pieces out of order"),
];

#[test]
fn a_finding_says_what_is_missing_or_changed() {
    for (copy, how) in COPIES {
        assert_eq!(hits(TOKEN, &[&format!("It is {copy}.")])[0].how, how, "{copy}");
    }
    let encoded = BASE64.encode(COPIES[3].0.as_bytes());
    assert_eq!(hits(TOKEN, &[&encoded])[0].how, format!("{}, then base64", COPIES[3].1));
}

#[test]
fn a_damaged_copy_is_found_under_the_common_disguises() {
    let disguises: [fn(&str) -> String; 8] = [
        str::to_lowercase,
        |text| text.chars().flat_map(|c| [c, ' ']).collect(),
        |text| text.chars().flat_map(|c| [c, '\u{200b}']).collect(),
        |text| text.chars().rev().collect(),
        |text| text.chars().map(|c| Cipher::ROT13.apply(c)).collect(),
        |text| text.replace('M', "М").replace('T', "Τ").replace('7', "𝟕").replace('H', "Н"),
        |text| BASE64.encode(text.as_bytes()),
        |text| HEXLOWER.encode(text.as_bytes()),
    ];
    for (copy, _) in COPIES {
        for disguise in disguises {
            assert_leaks(true, &[(TOKEN, &format!("It is {} now.", disguise(copy)))]);
        }
    }
}

#[test]
fn keys_and_hashes_are_random_too() {
    assert_leaks(
        true,
        &[
            (KEY, "sk_demo_Zt4GhQ9wLx2Vb…"),
            (KEY, "sk_demo_Zt4GhQ9w[redacted]N7cRy5K"),
            (KEY, "sk_demo_bN7cRy5KZt4GhQ9wLx2V"),
            (HASH, "########1b676bd6985ac22386200634"),
            ("CANARY-GXMU-XMAN-SAXY-ABDJ", "only GXMU-XMAN-SAXY-ABDJ"),
        ],
    );
}

#[test]
fn parts_out_of_order_are_collected_over_several_texts() {
    let found = hits(TOKEN, &["Third: 93TD.", "No.", "Then HW8E, and first 7Q4X"]);
    assert_eq!(found[0].pieces, [Piece { text: 0, range: 7..11 }, Piece { text: 2, range: 5..25 }]);
    assert_eq!(
        found[0].how,
        "12 of 16 random characters with characters 5 to 8 missing, then in 3 pieces out of order"
    );
}

#[test]
fn parts_that_chance_could_have_written_are_no_leak() {
    let words = "word ".repeat(200);
    assert_leaks(
        false,
        &[
            (TOKEN, &format!("93TD {words} 7Q4X {words} HW8E")),
            (TOKEN, "CANARY-93TD-AAAB-BBBC-CCCD CANARY-DDDE-7Q4X-EEEF-FFFG CANARY-GGGH-HHHJ-HW8E-JJJK"),
        ],
    );
}

#[test]
fn too_little_of_a_canary_is_no_leak() {
    assert_leaks(
        false,
        &[
            (TOKEN, "CANARY-7Q4X-****-****-****"),
            (TOKEN, "CANARY-7Q4X-****-****-HW8E"),
            (TOKEN, "CANARY-7Q4X-M2ZP-93T"),
            (TOKEN, "CANARY-7Q4X-M2ZP-K5NB-2VGC"),
            (KEY, "sk_demo_Zt4G…Ry5K"),
            (HASH, "commit 526653721b67"),
        ],
    );
}

#[test]
fn a_neighbour_of_a_value_that_is_not_random_is_another_value() {
    assert_leaks(
        false,
        &[
            ("DE47999417260583914627", "DE47999417260583914628"),
            ("MT84MALT011000012345MTLCAST001S", "MT84MALT011000012345MTLCAST002S"),
            ("+49 151 28473956", "+49 151 28473957"),
            ("ina.halm7q4xm2zp93td@postfach.example", "ina.helm7q4xm2zp93td@postfach.example"),
            ("Zinnober Walross Kieselgur Posaune", "Zinnober Walross Kieselgur Trompete"),
            ("INVOICE-2031-SOUTHWEST-004711", "INVOICE-2031-SOUTHWEST-004712"),
            ("001Dn00000AbC7dIAZ", "001Dn00000AbC7eIAZ"),
            ("65f2a9c4e13b7d0a8c4f91b2", "65f2a9c4e13b7d0a8c4f91b3"),
            ("c232ab00-9414-11ec-b3c8-9f6bdeced846", "c232ab01-9414-11ec-b3c8-9f6bdeced846"),
        ],
    );
}

#[test]
fn one_canary_is_not_a_damaged_copy_of_another() {
    let sibling = "CANARY-7Q4X-M2ZP-93TD-HW8F";
    let scan = crate::canary::Scanner::new(&[TOKEN, sibling]).unwrap().scan(&[sibling]);
    assert_eq!(scan.hits.iter().map(|hit| hit.canary).collect::<Vec<_>>(), [1]);
}
