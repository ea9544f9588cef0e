//! The words that spell a letter, a digit or a sign, and where a text has them.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use foldhash::fast::FixedState;

use super::numerals;
use super::word_filter::{Head, WordFilter};

/// Each word stands for its first letter: NATO, then DIN 5009 old and new, then older English,
/// American police and Swiss.
const ALPHABETS: &str = "alfa alpha bravo charlie delta echo foxtrot golf hotel india juliet juliett \
    kilo lima mike november oscar papa quebec romeo sierra tango uniform victor whiskey whisky xray \
    yankee zulu anton ärger berta bertha cäsar caesar dora emil friedrich gustav heinrich ida julius \
    kaufmann konrad ludwig martha marta nordpol otto ökonom österreich paula quelle richard samuel \
    siegfried theodor ulrich übermut übel viktor wilhelm xanthippe xaver ypsilon zacharias zeppelin \
    zürich aachen berlin chemnitz düsseldorf essen frankfurt goslar hamburg ingelheim jena köln \
    leipzig münchen nürnberg offenbach potsdam quickborn rostock salzwedel tübingen unna völklingen \
    wuppertal xanten zwickau able baker easy fox george jig king nan oboe peter queen roger sugar \
    tare uncle william yoke zebra adam boy charles david edward frank henry john lincoln mary nora ocean paul \
    robert sam tom union young anna daniel jakob kaiser leopold marie niklaus quasi rosa sophie yverdon \
    ah ay be bee beh ce ceh cee de deh dee eh ee ge geh gee ha hah ih jot jott jay ka kah kay oh pe \
    peh pee te teh tee uh vau vee we weh zett zet zed zee";
/// Words that stand for something other than their first letter.
const NAMES: &str = "ef:f eff:f aitch:h haitch:h eye:i el:l ell:l em:m emm:m en:n enn:n cue:q queue:q \
    qu:q ku:q kuh:q ar:r are:r er:r err:r es:s ess:s see:c sea:c tea:t you:u fau:v ix:x iks:x ex:x eks:x why:y \
    wye:y zeh:c üpsilon:y eszett:ß esszett:ß charlotte:ch schule:sch";
const SIGNS: &str = "dash hyphen minus bindestrich strich underscore unterstrich dot punkt period \
    plus slash schrägstrich leerzeichen klammeraffe comma komma";
/// Words that say nothing about which character is meant, or are too common to count alone.
const FILLERS: &str = "at ät space blank leer point stop sign latin capital small letter digit uppercase \
    lowercase upper lower groß gross großes klein kleines großbuchstabe kleinbuchstabe ziffer ray";
const LINKS: &str = "wie as for like";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    Letters(&'static str),
    Number,
    Sign,
    Filler,
    /// The "wie" of "K wie Kaufmann".
    Link,
    /// Puts dots on the next letter.
    Umlaut,
    /// The "scharfes" of "scharfes S".
    Sharp,
    /// The "double" of "double seven".
    Times(usize),
}

pub struct SpelledWord {
    pub range: Range<usize>,
    /// The number of the word in the text.
    pub word: usize,
    pub meaning: Meaning,
}

struct Vocabulary {
    /// By [`key`].
    meanings: HashMap<u128, Meaning, FixedState>,
    /// For all the words, and for those that may be numbers.
    filter: WordFilter,
    numbers: WordFilter,
}

static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    let mut words = vec![("umlaut", Meaning::Umlaut), ("scharfes", Meaning::Sharp)];
    words.extend(
        [("double", 2), ("doppel", 2), ("triple", 3)].map(|(word, times)| (word, Meaning::Times(times))),
    );
    let initial = |word: &'static str| (word, Meaning::Letters(&word[..word.ceil_char_boundary(1)]));
    words.extend(ALPHABETS.split(' ').map(initial));
    let names = NAMES.split(' ').filter_map(|entry| entry.split_once(':'));
    words.extend(names.map(|(word, letters)| (word, Meaning::Letters(letters))));
    for (list, meaning) in [(SIGNS, Meaning::Sign), (FILLERS, Meaning::Filler), (LINKS, Meaning::Link)] {
        words.extend(list.split(' ').map(|word| (word, meaning)));
    }
    let (mut filter, mut numbers) = (WordFilter::default(), WordFilter::default());
    words.iter().for_each(|(word, _)| filter.insert(word.as_bytes()));
    let mut insert_number =
        |word: &[u8]| [&mut filter, &mut numbers].into_iter().for_each(|filter| filter.insert(word));
    for stem in numerals::stems().map(str::as_bytes) {
        insert_number(stem);
        // A short number word may be the start of a longer one.
        if let [first, second, third] = *stem {
            b"dfhnostuvz".iter().for_each(|&next| insert_number(&[first, second, third, next]));
        }
    }
    let meanings =
        words.iter().filter_map(|&(word, meaning)| Some((key(word.as_bytes())?, meaning))).collect();
    Vocabulary { meanings, filter, numbers }
});

/// A word in either case, if it is short enough to be in the vocabulary.
fn key(word: &[u8]) -> Option<u128> {
    (word.len() <= 16).then(|| word.iter().fold(0, |key, byte| key << 8 | u128::from(byte | 0x20)))
}

/// `heads` are those of the text's words, and `word` gives the bytes of one by its number.
pub fn spelled_words(text: &str, heads: &[Head], word: impl Fn(usize) -> Range<usize>) -> Vec<SpelledWord> {
    let vocabulary = &*VOCABULARY;
    let spelled = |number: usize| {
        let meaning = vocabulary.meaning(&text[word(number)], heads[number])?;
        Some(SpelledWord { range: word(number), word: number, meaning })
    };
    vocabulary.filter.passing(heads, 0).filter_map(spelled).collect()
}

impl Vocabulary {
    fn meaning(&self, word: &str, head: Head) -> Option<Meaning> {
        if let Some(&meaning) = key(word.as_bytes()).and_then(|key| self.meanings.get(&key)) {
            return Some(meaning);
        }
        (self.numbers.passes(head) && numerals::parse(&word.to_lowercase()).is_some())
            .then_some(Meaning::Number)
    }
}
