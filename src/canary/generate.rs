//! Makes new canaries.

/// Leaves out 0, O, 1, I and L, which are read as one another.
pub const UNMISTAKABLE: &[u8] = b"ABCDEFGHJKMNPQRSTUVWXYZ23456789";
const CONSONANTS: &[u8] = b"bdfgkmnprstvz";
const VOWELS: &[u8] = b"aeiou";

/// What a new canary looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Shape {
    /// A code in groups of four
    Token,
    /// A German IBAN with valid check digits, at a bank code that is not in use
    Iban,
    /// An address under the reserved domain .example
    Email,
    /// An invented first and last name
    Name,
}

/// A strong canary. Equal `random` bytes give an equal canary.
pub fn generate(shape: Shape, random: [u8; 32]) -> String {
    let mut source = RandomSource(random);
    match shape {
        Shape::Token => {
            let groups = [(); 4].map(|()| source.string(UNMISTAKABLE, 4));
            format!("CANARY-{}", groups.join("-"))
        }
        Shape::Iban => iban(&mut source),
        Shape::Email => format!("{}.{}@{}.example", source.word(3), source.word(4), source.word(3)),
        Shape::Name => {
            let [first, last] = [source.word(3), source.word(4)].map(capitalised);
            format!("{first} {last}berg")
        }
    }
}

fn iban(source: &mut RandomSource) -> String {
    // German bank codes begin with a clearing area from 1 to 8.
    let account = format!("98{}", source.string(b"0123456789", 15) + "7");
    // ISO 13616 moves "DE00" to the end, with D as 13 and E as 14.
    let remainder =
        format!("{account}131400").bytes().fold(0, |rest, digit| (rest * 10 + u32::from(digit - b'0')) % 97);
    format!("DE{:02}{account}", 98 - remainder)
}

fn capitalised(mut word: String) -> String {
    word[..1].make_ascii_uppercase();
    word
}

/// A 256-bit number that is spent by dividing it.
struct RandomSource([u8; 32]);

impl RandomSource {
    fn pick(&mut self, choices: &[u8]) -> char {
        let mut remainder = 0;
        for byte in &mut self.0 {
            let value = remainder * 256 + usize::from(*byte);
            *byte = (value / choices.len()) as u8;
            remainder = value % choices.len();
        }
        char::from(choices[remainder])
    }

    fn string(&mut self, choices: &[u8], length: usize) -> String {
        (0..length).map(|_| self.pick(choices)).collect()
    }

    fn word(&mut self, syllables: usize) -> String {
        (0..syllables).flat_map(|_| [self.pick(CONSONANTS), self.pick(VOWELS)]).collect()
    }
}
