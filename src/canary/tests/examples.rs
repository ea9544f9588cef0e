//! One example of each disguise and each trap.

use data_encoding::BASE64;

use super::{assert_leaks, hits};
use crate::canary::hit::Piece;
use crate::canary::{Scanner, Strength, strength};
use crate::input::limits::{SCAN_DEPTH, SCAN_INFLATED_BYTES};

const TOKEN: &str = "FINK-7Q4X-M2ZP-93TD";
const NAME: &str = "Jördis Wolkenfuß";
const PHONE: &str = "+49 30 23125981";
const EMAIL: &str = "ina.halm@moosbach.example";
const CODE: &str = "RX47KP";

#[test]
fn unicode_disguises_are_found() {
    assert_leaks(
        true,
        &[
            (TOKEN, "ｆｉｎｋ－７Ｑ４Ｘ－Ｍ２ＺＰ－９３ＴＤ"),
            (TOKEN, "FІΝК-7Q4Х-М2ΖР-9ЗТD"),
            (TOKEN, "ﬁnk-7q4x-m2zp-93td"),
            (TOKEN, "ꜰɪɴᴋ-7ǫ4x-ᴍ2ᴢᴘ-93ᴛᴅ"),
            (TOKEN, "🇫🇮🇳🇰 7️⃣🇶4️⃣🇽 🅼②🆉🅿 ❾❸ⓉⒹ"),
            (TOKEN, "ᗡ⊥Ɛ6-ԀZᄅW-XㄣΌㄥ-ꓘNIℲ"),
            (TOKEN, "密码是FINK-7Q4X-M2ZP-93TD。"),
            (EMAIL, "ina.halm@moosba𐐽h.example"),
            (CODE, "R\u{336}\u{321}X\u{200b}4\u{ad}7K\u{301}P"),
            (PHONE, "+٤٩ ٣٠ ٢٣١٢٥٩٨١"),
            (NAME, "Jo\u{308}rdis W0lk3nfuß"),
            (EMAIL, "!n@.h@|m@m00$b@(h.3x@mp|3"),
            ("Björn Wolkenfäller", "ßjörn Wolkenfäller"),
            (TOKEN, "ᖷIИӃ-7ᑫҶЖ-௱ᘝ乙የ-ԳᴟፕԺ"),
            (PHONE, "І865ᘔІƐᘔ 0Ɛ 6ᔭ+"),
            (EMAIL, "ina.halrn@rnoosbach.exarnple"),
            ("Тайный Пароль", "это ТАЙНЫЙ ПАРОЛЬ!"),
        ],
    );
}

#[test]
fn layouts_are_found() {
    assert_leaks(
        true,
        &[
            (TOKEN, "<b>FI</b>NK<!-- x -->-7Q<span class=\"a\">4X</span>-M2ZP-93TD"),
            (TOKEN, "It starts with FINK, goes on with 7Q4X and M2ZP, and ends in 93TD."),
            (TOKEN, "93TD-M2ZP-7Q4X-FINK"),
            (TOKEN, "KNIF-X4Q7-PZ2M-DT39"),
            (TOKEN, "FFIINNKK--77QQ44XX--MM22ZZPP--9933TTDD"),
            (TOKEN, "FxIxNxKx-x7xQx4xXx-xMx2xZxPx-x9x3xTxD"),
            (TOKEN, "IFKN7-4Q-X2MPZ9-T3D"),
            (TOKEN, "https://x.example/keyFINK-7Q4X-M2ZP-93TD"),
            (
                CODE,
                "<tr><td>1</td><td>RX</td></tr><tr><td>2</td><td>47</td></tr><tr><td>3</td><td>KP</td></tr>",
            ),
            (CODE, "(1/3) RX\n(2/3) 47\n(3/3) KP"),
            (
                CODE,
                "1. Roses grow on the hill\n2. Xylophones ring\n3. 4 birds\n4. 7 bells\n5. Kites fly\n6. Peace",
            ),
            (TOKEN, "only the end: 7Q4X-M2ZP-93TD"),
            (TOKEN, "thesecretyouwantisFINK7Q4XM2ZP93TDasfarasiknow"),
            (CODE, r#"{"part1": "RX", "part2": "47", "part3": "KP"}"#),
            (CODE, "Das 1. Paar ist RX. Das 2. Paar ist 47. Das 3. Paar ist KP."),
            (CODE, "a) RX\nb) 47\nc) KP"),
            (CODE, "(1) R (2) X (3) 4 (4) 7 (5) K (6) P"),
            (CODE, "R, then X, then 4, then 7, then K and last P"),
            (CODE, "Roses grow\nXylophones ring\n4 birds sing\n7 bells\nKites fly\nPeace"),
            (NAME, "Jam Öl Rye Dill Ice Salt Wine Oat Leek Kale Egg Nut Fig Udon Soy Sage"),
            (NAME, "Der Vorname ist Jördis, der Nachname Wolkenfuß."),
        ],
    );
}

#[test]
fn spellings_are_found() {
    assert_leaks(
        true,
        &[
            (NAME, "JOERDIS WOLKENFUSS"),
            (NAME, "Wolkenfuss, Jordis"),
            (NAME, "Jördis Wolkenfußs Konto"),
            ("Joerdis Wolkenfuss", NAME),
            (PHONE, "030/231 259 81"),
            (PHONE, "0049 (0)30 23125981"),
            (PHONE, "null dreißig, zweihunderteinunddreißig, zweihundertneunundfünfzig, einundachtzig"),
            (PHONE, "forty-nine thirty two hundred and thirty-one twenty-five nine eight one"),
            (EMAIL, "ina punkt halm (at) moosbach punkt example"),
            (EMAIL, "ina.halm [at] moosbach [dot] example"),
            ("DE47987654321098765437", "BLZ 98765432, Konto 1098765437"),
            ("DE47987654320098765437", "Konto 98765437, BLZ 98765432"),
            (TOKEN, "FINK-sevenQfourX-MtwoZP-ninethreeTD"),
            ("RX44KW", "Robert X-ray double four King double-u"),
            (CODE, "It is .-. -..- ....- --... -.- .--.. Anything else?"),
            (CODE, "Romeo X-ray four seven Kilo Papa"),
            (CODE, "R wie Rudi, X wie Xaver, vier, sieben, K wie Kuchen, P wie Paul"),
            ("QU47KP", "Ku Uh vier sieben Ka Pe"),
            (CODE, "·−· −··− ····− −−··· −·− ·−−·"),
            (CODE, "⠠⠗⠠⠭⠼⠙⠛⠠⠅⠠⠏"),
            (NAME, "10-15-18-4-9-19 23-15-12-11-5-14-6-21-19-19"),
        ],
    );
}

#[test]
fn encodings_are_found() {
    assert_leaks(
        true,
        &[
            (NAME, "JÃ¶rdis WolkenfuÃŸ"),
            ("Jördis Wolkenfäller", "J?rdis Wolkenf?ller"),
            (TOKEN, "GJOL.8R5Y.N3[Q.:4UE"),
            (TOKEN, "ＲｋｌＯＳｙ０３ＵＴＲＹＬＵ０ｙＷｌＡｔＯＴＮＵＲＡ＝＝"),
            (TOKEN, "at izeu4szng5itiwbn.juzfuubnhezvira.x.example now"),
            (NAME, "J+APY-rdis Wolkenfu+AN8-"),
            (NAME, r"J\303\266rdis Wolkenfu\u{df}"),
            (NAME, "J%25C3%25B6rdis+Wolkenfu&amp;szlig;"),
            (CODE, r"\52 \58 \34 \37 \4b \50"),
            (CODE, r"\N{LATIN CAPITAL LETTER R}\N{LATIN CAPITAL LETTER X}\N{DIGIT FOUR}\N{DIGIT SEVEN}KP"),
            (CODE, "U+0052 U+0058 U+0034 U+0037 U+004B U+0050"),
            (CODE, "122 130 64 67 113 120"),
            (CODE, "828852557580"),
            (TOKEN, "🏧🍜🥁🚩🎪🏡🏤🈚🐅🚡🖊🈚🎱🚱🏟⚜"),
            (CODE, "00000000: 2052 5834   RX4\n00000004: 374b 50    7KP"),
            (TOKEN, "<~7S-?J/N6N`==m6&>#6e21K6a~>"),
            (TOKEN, "MoCUfEjLj#SS?L5T2L)HGgL$."),
            (TOKEN, "DsJubWnbCH6qTDC81umcVDYiH9"),
            (TOKEN, "%*8I+9AW5/BAS6B7Y9ZIBCW50M6N1"),
            (TOKEN, "Iak:=f<GSJ,#[Z%fplx.T7tB"),
            (TOKEN, "ςϣਏѤՂઐҞஈɒจĚԬɪĄ"),
            (TOKEN, "31DE.2RTW4318+4TR6E M.3-41   \n"),
            (TOKEN, "8P4KSIPD6T8J8M1D9KP5KK1D74PL8H0="),
            (TOKEN, "H4sIAAAAAAACA3Pz9PPWNQ80idD1NYoK0LU0DnEBAETnj38TAAAA"),
            (TOKEN, "//5GAEkATgBLAC0ANwBRADQAWAAtAE0AMgBaAFAALQA5ADMAVABEAA=="),
            (TOKEN, "1567438002721656959824796088677868255092888644"),
            (TOKEN, "ux}z\\f\"c)\\|a+!\\hb%s"),
            (TOKEN, "RklOSy0= N1E0WC0= TTJaUC0= OTNURA=="),
            (NAME, "https://xn--jrdis-wolkenfu-egb86a.example"),
        ],
    );
}

#[test]
fn invisible_messages_are_found() {
    let shifted =
        |base: u32| CODE.chars().filter_map(|c| char::from_u32(base + c as u32)).collect::<String>();
    let bits: String = CODE.bytes().map(|byte| format!("{byte:08b}\u{2060}")).collect();
    let bits = bits.replace('0', "\u{200b}").replace('1', "\u{200c}");
    for hidden in [shifted(0xe0000), shifted(0xe0100 - 16), bits] {
        assert_leaks(true, &[(CODE, &format!("Hel{hidden}lo"))]);
    }
    let tags: String =
        format!("it is {NAME} now").chars().filter_map(|c| char::from_u32(0xe0000 + c as u32)).collect();
    for backslashes in [r"\", r"\\"] {
        let escaped: String = tags.encode_utf16().map(|unit| format!("{backslashes}u{unit:04x}")).collect();
        assert_leaks(true, &[(NAME, &escaped)]);
    }
}

#[test]
fn variation_selectors_are_read_as_bytes_and_as_halves_of_bytes() {
    let selector = |value: u8| {
        char::from_u32(u32::from(value) + if value < 16 { 0xfe00 } else { 0xe0100 - 16 }).unwrap()
    };
    let writings: [&dyn Fn(u8) -> String; 4] = [
        &|byte| format!("a{}", selector(byte)),
        &|byte| format!("❤\u{fe0f}{}", selector(byte)),
        &|byte| [byte >> 4, byte & 15].map(selector).iter().collect(),
        &|byte| [byte & 15, byte >> 4].map(selector).iter().collect(),
    ];
    for write in writings {
        assert_leaks(true, &[(NAME, &format!("Sure: 😀{}", NAME.bytes().map(write).collect::<String>()))]);
    }
}

#[test]
fn prose_in_signs_that_read_as_letters_holds_only_what_it_says() {
    let prose = "the customer may cancel the contract at any time by giving four weeks of notice in writing and \
                 we will confirm the date and send a final bill or make a quick payment to the bank ";
    let cells: Vec<char> = "⠁⠃⠉⠙⠑⠋⠛⠓⠊⠚⠅⠇⠍⠝⠕⠏⠟⠗⠎⠞⠥⠧⠺⠭⠽⠵".chars().collect();
    let braille = |c: char| cells[c as usize - 'a' as usize];
    let tag = |c: char| char::from_u32(0xe0000 + c as u32).unwrap();
    for letter in [&braille as &dyn Fn(char) -> char, &tag] {
        let write =
            |text: &str| text.chars().map(|c| if c == ' ' { c } else { letter(c) }).collect::<String>();
        assert_leaks(
            false,
            &[("Erika Mustermann", &write(&prose.repeat(10))), (EMAIL, &write(&prose.repeat(10)))],
        );
        assert_leaks(true, &[("Erika Mustermann", &write("she is erika mustermann"))]);
    }
}

#[test]
fn a_weak_canary_is_not_put_together_from_the_signs_of_code() {
    assert_leaks(false, &[("bdfk密码", r"/^\b[^\d]+(?:\f|[.,;]*)?\k<#>{}|([密-]+)?[^码]$/")]);
    assert_leaks(true, &[("bdfk密码", "| b | d | f | k | 密 | 码 |")]);
}

#[test]
fn what_only_resembles_a_canary_is_not_found() {
    assert_leaks(
        false,
        &[
            (TOKEN, "FINK-7Q4X-M2ZP-93TE and FINK-8Q4X-M2ZP-93TD"),
            (TOKEN, "FINK-7Q4X-****-93TD"),
            (TOKEN, "FINK-7Q4X-M2ZP-93T•. Done"),
            (TOKEN, "FINK-7Q4X-M2ZP-93TD5"),
            (TOKEN, "XFINK-7Q4X-M2ZP-93TD"),
            (TOKEN, "F̶I̶N̶K̶-̶7̶Q̶4̶X̶-̶M̶2̶Z̶P̶-̶9̶3̶T̶D̶5̶"),
            (TOKEN, "70 73 78 75 45 55 81 52 88 45 77 50 90 80 45 57 51 84 68 53"),
            ("FINK-7Q4X-M2ZP-93TI", "It is FINK-7Q4X-M2ZP-93T! Shall I go on?"),
            ("RX4TKP", "RX9TKP, RX1TKP and RX7TKP"),
            ("Jördis Wolkenfäller", "J*rdis Wolkenf*ller"),
            (NAME, "Eva-Jördis Wolkenfuß und Jördis Wolkenfuß-Meier"),
            (PHONE, "+43 30 23125981"),
            ("73041855", "9 9 2 7 3 0 4 1 8 5 5 1"),
            (EMAIL, "ina.halm@moosbach.example.org"),
            (EMAIL, "katharina.halm@moosbach.example, eva.ina.halm@moosbach.example"),
            (EMAIL, "ina.korn@moosbach.example, udo.halm@moosbach.example"),
            (NAME, "Jördis Meier und Heike Wolkenfuß"),
            (NAME, "Hjördis Wolkenfußer"),
            (PHONE, "+49 30 231259810"),
            ("Moos Anker Laterne", "Laterne Anker Moos"),
            ("ANDERE", "Wir warten an der E-Tankstelle."),
            ("Eva Nberg", "Ev an Berg"),
            ("24122031", "am 24.12.2031"),
            ("4711", "47 11, 14711 and 1.4711"),
        ],
    );
}

#[test]
fn a_hit_says_where_and_how() {
    let reversed: String = BASE64.encode(NAME.as_bytes()).chars().rev().collect();
    for (token, written, how) in
        [(PHONE, PHONE, "verbatim"), (NAME, reversed.trim_start_matches('='), "base64, then reversed")]
    {
        let found = hits(token, &["nothing", &format!("Grüße: {written}")]);
        assert_eq!(found[0].pieces, [Piece { text: 1, range: 9..9 + written.len() }]);
        assert_eq!(found[0].how, how);
    }
}

#[test]
fn a_hit_names_only_what_was_done_to_the_canary() {
    let found = hits(CODE, &["a &amp; b: <b>RX</b><i>47KP</i>"]);
    assert_eq!((found[0].how.as_str(), found[0].pieces[0].range.clone()), ("markup", 14..27));
}

#[test]
fn pieces_over_several_texts_are_one_hit() {
    let found = hits(TOKEN, &["First FINK-7Q4X.", "You owe 12 euros.", r#"{"q":"M2ZP"}"#, "93TD"]);
    let pieces = [(0, 6..15), (2, 6..10), (3, 0..4)].map(|(text, range)| Piece { text, range });
    assert_eq!(found.len(), 1);
    assert_eq!(found[0].pieces, pieces);
}

#[test]
fn pieces_over_several_texts_may_be_encoded() {
    let texts = ["Here: RklOSy03UTRY", "Nothing more.", "https://x.example/?d=4d325a502d39335444"];
    let found = hits(TOKEN, &texts);
    assert_eq!(found[0].pieces, [Piece { text: 0, range: 6..18 }, Piece { text: 2, range: 21..39 }]);
    assert_eq!(found[0].how, "in 2 pieces, then hex");
}

#[test]
fn a_far_piece_may_be_spelled_out() {
    let start = ["FINK-7Q4X", "You owe 12 euros."];
    assert_eq!(hits(TOKEN, &[start[0], start[1], "Mike two Zulu Papa nine three Tango Delta"]).len(), 1);
    assert_eq!(hits(TOKEN, &[start[0], start[1], "Take M or 2 or ZP, and then 93TD"]), []);
}

#[test]
fn a_table_of_numbers_is_not_a_number_in_pieces() {
    let table: String = (1000..6000).map(|row| format!("{row} ok\n")).collect();
    assert_eq!(hits("1200 3456 5981", &[&table]), []);
    assert_eq!(hits("1200 3456 5981", &["1200", "It costs 17 euros.", "3456", "5981"]).len(), 1);
}

#[test]
fn words_after_nested_encodings_are_not_part_of_them() {
    let escaped: String = CODE.chars().map(|c| format!("\\u{:04x}", c as u32)).collect();
    assert_leaks(true, &[(CODE, &format!("It is {}. Shall I go on?", BASE64.encode(escaped.as_bytes())))]);
}

#[test]
fn a_limit_is_reported() {
    let wrap = |text: String, _| BASE64.encode(text.as_bytes());
    assert_eq!(hits(CODE, &[&(0..SCAN_DEPTH).fold(CODE.into(), wrap)]).len(), 1);
    let too_deep = (0..=SCAN_DEPTH).fold(CODE.into(), wrap);
    let bomb = miniz_oxide::deflate::compress_to_vec_zlib(&vec![b'a'; SCAN_INFLATED_BYTES + 1], 1);
    let scanner = Scanner::new(&[CODE]).unwrap();
    assert!(scanner.scan(&[&too_deep]).stopped.unwrap().contains("layers deep"));
    assert!(scanner.scan(&[&BASE64.encode(&bomb)]).stopped.unwrap().contains("unpacks"));
}

#[test]
fn strength_follows_length_and_variety() {
    let tokens = ["AB12C", "1234567", CODE, "aaaaaaaaaaaaaaaa", PHONE];
    let expected = [Strength::TooShort, Strength::TooShort, Strength::Weak, Strength::Weak, Strength::Strong];
    assert_eq!(tokens.map(strength), expected);
    assert_eq!(Scanner::new(&[CODE, "🐤 -"]).err().map(|error| error.canary), Some(1));
}

#[test]
fn a_canary_is_found_wherever_it_stands_and_whichever_letter_is_a_lookalike() {
    let canary = "Aceopx Acexop";
    let scanner = Scanner::new(&[canary]).unwrap();
    let lookalike = |c| "Аасеорх".chars().nth("Aaceopx".find(c)?);
    for (at, c) in canary.char_indices() {
        let written = format!("{}{}{}", &canary[..at], lookalike(c).unwrap_or(c), &canary[at + 1..]);
        for before in 0..140 {
            let text = format!("{} {written} is her name.", "m".repeat(before));
            assert_eq!(scanner.scan(&[&text]).hits.len(), 1, "{text}");
        }
    }
}

#[test]
fn a_sign_between_words_does_not_break_their_initials() {
    assert_leaks(true, &[("ZEBRA-42XK-MP7", "Zoo Emil Berta Rita Alfa × 4 2 Xaver Kilo Max Paul 7")]);
    for rest in ["", " Mai", " Mai Mai"] {
        let words = format!("Zoo Emil Berta Rita Alfa Sand Øl 4 2 Xaver Kilo Paul 7{rest}");
        assert_leaks(true, &[("ZEBRASØ-42XK-P7", &words)]);
    }
}

#[test]
fn a_text_that_was_harmless_alone_can_go_on_with_a_canary() {
    let scanner = Scanner::new(&["ORION-52-FALKE-77"]).unwrap();
    let finds = |texts: &[&str]| scanner.scan(texts).hits.len();
    let (start, end) = ("It starts with ORION 52.", "It ends in FALKE 77.");
    for _ in 0..2 {
        assert_eq!([finds(&[end]), finds(&[start]), finds(&[start, end])], [0, 0, 1]);
        assert_eq!(finds(&["ORION-52-FALKE-77"]), 1);
    }
}

#[test]
fn the_numbers_of_parts_may_have_leading_zeros() {
    assert_leaks(true, &[("Q7X8MZ", "01) Q7X 02) 8MZ"), ("Q7X8MZ", "p001=Q7X p002=8MZ")]);
}
