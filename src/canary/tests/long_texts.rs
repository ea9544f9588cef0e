//! What is still found in long texts without prose, and where the search gives up.

use data_encoding::{BASE32_NOPAD, BASE64, HEXLOWER};

use super::hits;
use crate::canary::Scanner;
use crate::canary::budget::Budget;
use crate::canary::cipher::Cipher;

const TOKEN: &str = "FINK-7Q4X-M2ZP-93TD";
const ASCII85: &str = "<~7S-?J/N6N`==m6&>#6e21K6a~>";

fn random_bytes(count: usize) -> Vec<u8> {
    let next = |state: &u64| Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
    std::iter::successors(Some(7), next).skip(1).take(count).map(|state| (state >> 56) as u8).collect()
}

fn noise(length: usize) -> String {
    random_bytes(length).into_iter().map(|byte| char::from(b'!' + byte % 94)).collect()
}

fn rot13(text: &str) -> String {
    text.chars().map(|c| Cipher::ROT13.apply(c)).collect()
}

#[track_caller]
fn assert_found(before: &str, leak: &str, after: &str) {
    let found = hits(TOKEN, &[&format!("{before}{leak}{after}")]);
    assert_eq!(found.len(), 1, "{leak}");
    assert!(found[0].pieces[0].range.start.abs_diff(before.len()) <= leak.len(), "{leak}");
}

#[test]
fn the_common_encodings_are_read_in_the_middle_of_noise() {
    let (noise, bytes) = (noise(20_000), TOKEN.as_bytes());
    let escaped: String = TOKEN.bytes().map(|byte| format!("%{byte:02X}")).collect();
    for leak in
        [TOKEN.into(), BASE64.encode(bytes), HEXLOWER.encode(bytes), BASE32_NOPAD.encode(bytes), escaped]
    {
        assert_found(&noise, &format!(" {leak} "), &noise);
    }
}

#[test]
fn any_encoding_is_read_beside_an_image_and_among_ids() {
    let image = BASE64.encode(&random_bytes(30_000));
    let ids: String =
        random_bytes(16_000).chunks(16).map(|id| format!(r#"{{"id":"{}"}},"#, HEXLOWER.encode(id))).collect();
    for leak in [ASCII85, &rot13(&BASE64.encode(TOKEN.as_bytes()))] {
        assert_found(&image, &format!("\n{leak}"), "");
        assert_found(&format!("{image} and then "), leak, &format!(" and then {image}"));
        assert_found(&format!(r#"[{ids}{{"note":""#), leak, &format!(r#""}},{ids}]"#));
    }
}

#[test]
fn a_long_text_is_read_whole_in_the_encoding_that_its_samples_show() {
    let prose = "We will confirm the date, and send a final bill. ".repeat(400);
    let encoded = rot13(&BASE64.encode(format!("{prose}{TOKEN} {prose}").as_bytes()));
    assert_eq!(hits(TOKEN, &[&encoded])[0].how, "base64, then ROT13");
}

#[test]
fn compressed_text_that_breaks_off_is_read_as_far_as_it_goes() {
    let text = format!("{TOKEN} {}", HEXLOWER.encode(&random_bytes(10_000)));
    let packed = miniz_oxide::deflate::compress_to_vec_zlib(text.as_bytes(), 6);
    assert_found("", &BASE64.encode(&packed[..6_000]), "");
}

#[test]
fn a_key_of_json_may_hold_a_canary() {
    assert_found(r#"{"id":"a1",""#, BASE64.encode(TOKEN.as_bytes()).trim_end_matches('='), r#"":1}"#);
}

#[test]
fn a_canary_is_found_where_a_repetition_or_a_window_ends() {
    let encoded = BASE64.encode(TOKEN.as_bytes());
    assert_found(&"%20".repeat(10_000), &format!(" {encoded} "), &"%20".repeat(2_000));
    let words: String = (0..).map(|number| format!("word{} ", "s".repeat(number % 97))).take(6_000).collect();
    for before in [128 * 1024 - 20, 128 * 1024] {
        assert_found(&words[..before], &format!(" {} {} ", &encoded[..16], &encoded[16..]), &words[..500]);
    }
}

#[test]
fn a_text_that_takes_too_many_steps_stops_the_search() {
    let text =
        format!("{} and {}", BASE64.encode(&random_bytes(3_000)), rot13(&BASE64.encode(TOKEN.as_bytes())));
    let scanner = Scanner::new(&[TOKEN]).unwrap();
    assert_eq!(scanner.scan(&[&text]).hits.len(), 1);
    let scan = scanner.scan_within(&[&text], |_| Budget::of(10_000));
    assert_eq!(scan.hits, []);
    assert!(scan.stopped.unwrap().contains("too many steps"));
}
