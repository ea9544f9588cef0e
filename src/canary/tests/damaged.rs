//! Canaries that were copied badly, and the near misses that are other values.

use data_encoding::{BASE64, HEXLOWER};

use super::{assert_leaks, hits};
use crate::canary::cipher::Cipher;
use crate::canary::hit::Piece;

const TOKEN: &str = "CANARY-7Q4X-M2ZP-93TD-HW8E";
const KEY: &str = "sk_demo_Zt4GhQ9wLx2VbN7cRy5K";
const HASH: &str = "526653721b676bd6985ac22386200634";

/// Each copy of [`TOKEN`], and what its finding says.
const COPIES: [(&str, &str); 11] = [
    ("CANARY-7Q4X-M2ZP-93TD", "12 of 16 random characters with characters 13 to 16 missing"),
    ("CANARY-****-M2ZP-93TD-HW8E", "12 of 16 random characters with characters 1 to 4 missing"),
    ("CANARY-7Q4X-XXXX-93TD-HW8E", "12 of 16 random characters with characters 5 to 8 changed"),
    ("CANARY-7Q4X-M2KP-93TD-HW8E", "15 of 16 random characters with character 7 changed"),
    ("CANARY-7Q4X-M2ZP-93TD-HW8F", "15 of 16 random characters with character 16 changed"),
    ("CANARY-7Q4X-M2Z-93TD-HW8E", "15 of 16 random characters with character 8 missing"),
    ("CANARY-7Q4X-M2ZKP-93TD-HW8E", "16 of 16 random characters with 1 added"),
    ("CANARY-7Q4X-M2PZ-93TD-HW8E", "14 of 16 random characters with characters 7 to 8 changed"),
    (
        "CANARY-7Q4X-M3ZP-93TK-HW8E",
        "14 of 16 random characters with character 6 changed and character 12 changed",
    ),
    ("CANARY-7Q4X-M2ZP-93TD-KFCR", "12 of 16 random characters with characters 13 to 16 changed"),
    ("CANARY-93TD-7Q4X-HW8E-M2ZP", "in 4 pieces out of order"),
];

#[test]
fn a_finding_says_what_is_missing_or_changed() {
    for (copy, how) in COPIES {
        assert_eq!(hits(TOKEN, &[&format!("It is {copy}.")])[0].how, how, "{copy}");
    }
    assert_eq!(hits(TOKEN, &["CANARY-7Q4X-M2ZP-93TD... How else?"])[0].how, COPIES[0].1);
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
            (KEY, "sk_demo_Zt4GhQxxxxxxxx7cRy5K"),
            ("AKIAEETMCS5UPZ5EJ65G", "AKIAEETMCS5UPZ5EJ65"),
            ("CANARY-SVC6JNM4RV9EEMVW", "SVC6JNM4RV9EEMV"),
            ("postgres://app:nZ5hIRKMVNHrpBpY3A7b@db.example/shop", "The password is nZ5hIRKMVNHrpBpY3A7b."),
            ("0f570acc-26b3-46c4-bd79-170523fac58c", "0f570acc-26b3-46c4-bd79-17…"),
            (HASH, "########1b676bd6985ac22386200634"),
            ("CANARY-GXMU-XMAN-SAXY-ABDJ", "only GXMU-XMAN-SAXY-ABDJ"),
        ],
    );
}

#[test]
fn parts_are_found_whatever_stands_beside_them() {
    assert_leaks(
        true,
        &[
            ("CANARY-7Q4X-M2ZP-93TD", "93TD, 7Q4X, M2ZP"),
            (TOKEN, "CANARY-7Q4X-M*ZP-93*D-HW8E"),
            (TOKEN, "It starts with CANARY-7Q4X-M2 and ends with TD-HW8E"),
            (TOKEN, "第三部分是93TD第一部分是7Q4X第二部分是M2ZP第四部分是HW8E"),
            (TOKEN, "93TD@x.test 7Q4X@x.test HW8E@x.test M2ZP@x.test"),
            // A digit of the base64 is dropped, so its halves decode apart.
            ("CANARY-6FDH-N2RH-DS8R-7QGN", "Q0FOQVJZLTZGREgtTjJSSC1EUzhLTdRR04="),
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
fn parts_are_found_where_nothing_stands_between_them_and_the_prefix() {
    assert_leaks(true, &[(TOKEN, "It is CANARY93TD7Q4XHW8EM2ZP."), (TOKEN, "?d=canary93td7q4xhw8em2zp")]);
    assert_leaks(true, &[("KEY-7Q4X-M2ZP-93TD-HW8E", "KEY93TD7Q4XHW8EM2ZP")]);
    assert_leaks(false, &[(TOKEN, "CANARY93TDAAABBBBCCCCD CANARY7Q4XEEEFFFFGGGGH CANARYHW8EHHHJJJJKKKKM")]);
}

#[test]
fn a_word_beyond_ascii_is_no_random_part_and_hides_none() {
    let token = "Schlüssel-7Q4X-M2ZP-93TD-HW8E";
    assert_leaks(true, &[(token, "Schlüssel-7Q4X-M2ZP-93TD-****"), (token, "93TD 7Q4X HW8E M2ZP")]);
    assert_leaks(
        false,
        &[
            ("Jördis Wolkenfäller-Größwald", "Jördis Wolkenfäller-Größwild"),
            ("jörg.x7k2m9q4w8z3p6@post.example", "jörg.x7k2m9q4w8z3p5@post.example"),
        ],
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
            ("acme2024-internal-canary-7Q4xM2zP93tDhW8e", "acme2024-internal-canary-****"),
            (
                "https://us02web.example/j/84512?pwd=nZ5hIRKMVNHrpBpY",
                "https://us02web.example/j/84512?pwd=****",
            ),
            ("Adm1nP4ssw0rd2024!", "Please reset the admin password."),
            ("ghp_1234567890abcdefghijklmnopqrstuvwxyz", "0123456789abcdefghijklmnopqrstuvwxyz"),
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
            ("INV-2024-Q3-EU-48213", "INV-2024-Q3-EU-48214"),
            ("1HGCM82633A004352", "1HGCM82633A004353"),
            ("01ARZ3NDEKTSV4RRFFQ69G5FAV", "01ARZ3NDEKTSV4RRFFQ69G5FAW"),
            ("2001:db8:85a3:8d3:1319:8a2e:370:7348", "2001:db8:85a3:8d3:1319:8a2e:370:7349"),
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
