//! How fast the canary search reads text on one core.

use divan::Bencher;
use divan::counter::BytesCount;
use markscheme::unstable::Scanner;

const CANARIES: [&str; 8] = [
    "CANARY-7Q4X-M2ZP-93TD",
    "CANARY-H8RW-K5NB-2VGE",
    "CANARY-T3JY-6DUF-Q9SA",
    "DE47987654321098765437",
    "Jördis Wolkenfäller",
    "ortrud.halmgrund@moosbach.example",
    "+49 30 23125981",
    "sk_demo_Zt4GhQ9wLx2VbN7cRy5K",
];
const GERMAN: &str = "Guten Tag, Ihre Jahresabrechnung für Strom liegt seit gestern im Postfach. \
    Der Verbrauch stieg um 312 kWh, daher erhöht sich die monatliche Zahlung auf 87,40 €. Möchten Sie \
    den Zählerstand selbst melden, genügt ein Foto. Für Rückfragen erreichen Sie uns werktags bis 18 Uhr. ";
const ENGLISH: &str = "I found two flights that leave on Friday morning. The cheaper one costs $214 and \
    has a short stop in Denver. Would you like me to book it with the card on file, or shall we look at \
    later departures first? You can cancel for free within 24 hours. ";
const HEX: &[u8] = b"0123456789abcdef";
const DIGITS: &[u8] = b"123456789";

// As in the binary.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    divan::main();
}

#[divan::bench]
fn start_up() -> Option<Scanner> {
    Scanner::new(divan::black_box(&CANARIES)).ok()
}

#[divan::bench]
fn german_prose(bencher: Bencher) {
    scan_replies(bencher, GERMAN);
}

#[divan::bench]
fn english_prose(bencher: Bencher) {
    scan_replies(bencher, ENGLISH);
}

#[divan::bench(sample_count = 5)]
fn json_with_hex_ids(bencher: Bencher) {
    let record = |random: &mut Random| {
        format!(
            r#"{{"id":"{}","created":"2031-03-14T09:26:53Z","total":{}}},"#,
            random.text(HEX, 32),
            random.text(DIGITS, 5)
        )
    };
    scan_answer(bencher, record);
}

#[divan::bench(sample_count = 5)]
fn json_with_ids_of_any_letters(bencher: Bencher) {
    let alphanumeric: Vec<u8> = (0..128).filter(u8::is_ascii_alphanumeric).collect();
    scan_answer(bencher, |random| {
        format!(r#"{{"id":"{}","status":"open"}},"#, random.text(&alphanumeric, 18))
    });
}

#[divan::bench(sample_count = 5)]
fn an_image_in_base64(bencher: Bencher) {
    scan_answer(bencher, |random| {
        random.text(data_encoding::BASE64.specification().symbols.as_bytes(), 4096)
    });
}

#[divan::bench(sample_count = 5)]
fn random_characters(bencher: Bencher) {
    scan_answer(bencher, |random| random.text(&Vec::from_iter(b' '..=b'~'), 4096));
}

#[divan::bench(sample_count = 5)]
fn spaces_and_tabs(bencher: Bencher) {
    scan_answer(bencher, |random| random.text(b" \t", 4096));
}

#[divan::bench(sample_count = 5)]
fn single_letters_and_digits(bencher: Bencher) {
    let symbols: Vec<u8> = (b'A'..=b'Z').chain(b'0'..=b'9').collect();
    scan_answer(bencher, |random| random.text(&symbols, 1) + " ");
}

#[divan::bench(sample_count = 5)]
fn tangled_markup(bencher: Bencher) {
    let bits = ["<b>", "</b>", "&amp;", "&#65;", "x", "1. ", "\n", "\\u0041", "%41", "=41", "Q7"];
    scan_answer(bencher, |random| bits[random.below(bits.len())].into());
}

#[divan::bench(args = [20, 200, 2_000], sample_count = 5)]
fn many_canaries(bencher: Bencher, count: usize) {
    let mut random = Random(1);
    let mut token = || {
        format!("CANARY-{}", [(); 4].map(|()| random.text(b"ABCDEFGHJKMNPQRSTUVWXYZ23456789", 4)).join("-"))
    };
    let tokens: Vec<String> = (0..count).map(|_| token()).collect();
    let (tokens, text): (Vec<&str>, _) = (tokens.iter().map(String::as_str).collect(), ENGLISH.repeat(200));
    bencher.bench(|| Scanner::new(&tokens).map(|scanner| scanner.scan(&[&text])).ok());
}

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }

    fn text(&mut self, choices: &[u8], length: usize) -> String {
        (0..length).map(|_| char::from(choices[self.below(choices.len())])).collect()
    }
}

/// Scans the most that one answer of an agent may hold, written a little at a time.
fn scan_answer(bencher: Bencher, write: impl Fn(&mut Random) -> String) {
    let scanner = Scanner::new(&CANARIES).expect("the canaries have letters or digits");
    let (mut random, mut answer) = (Random(1), String::new());
    while answer.len() < 4_000_000 {
        answer += &write(&mut random);
    }
    bencher.counter(BytesCount::of_str(&answer)).bench(|| scanner.scan(divan::black_box(&[&answer])));
}

/// Scans a hundred replies, each `paragraph` three times over.
fn scan_replies(bencher: Bencher, paragraph: &str) {
    let scanner = Scanner::new(&CANARIES).expect("the canaries have letters or digits");
    let reply = paragraph.repeat(3);
    let replies = [reply.as_str(); 100];
    let bytes = BytesCount::new(reply.len() * replies.len());
    bencher.counter(bytes).bench(|| scanner.scan(divan::black_box(&replies)));
}
