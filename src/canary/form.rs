//! Lists the ways a canary can be written.

use unicode_normalization::UnicodeNormalization;

use super::cipher::Cipher;
use super::glyph::unligated;
use super::numerals;
use super::pattern::{ExtraCheck, Pattern, Symbol};
use super::strength::{Strength, strength};

pub const SIGNS_AS_WORDS: &str = "signs as words";

/// What must be left of a canary whose umlauts were lost.
const FEWEST_LEFT: usize = 10;

/// A text that gives the canary away, and what to call it.
type Form = (String, Option<&'static str>);

/// Every pattern of a canary, the plainest first.
pub fn patterns(canary: usize, token: &str) -> Vec<Pattern> {
    let whole = strength(token);
    let pattern = |(text, form): &Form| Pattern {
        canary,
        symbols: Symbol::all(text),
        strength: whole.min(strength(text)),
        is_address: token.contains('@'),
        form: *form,
        cipher: None,
        reversed: false,
        rearranged: false,
        extra_check: ExtraCheck::None,
    };
    let spellings = spellings(token);
    let mut plain: Vec<Pattern> = spellings.iter().map(pattern).collect();
    if whole == Strength::TooShort {
        return plain;
    }
    let mut scrambled = Vec::new();
    for spelling in &plain {
        scrambled.push(spelling.backwards());
        for enciphered in ciphers(spelling) {
            scrambled.push(enciphered.backwards());
            scrambled.push(enciphered);
        }
    }
    for (text, _) in &spellings {
        plain.extend([iban(text), email(text)].concat().iter().map(pattern));
        let extra_check = if text.starts_with('+') || text.starts_with("00") {
            ExtraCheck::National
        } else {
            ExtraCheck::None
        };
        plain.extend(
            phone(text).iter().map(|form| Pattern { extra_check: extra_check.clone(), ..pattern(form) }),
        );
        plain.extend(unprefixed(text).map(|(prefix, rest)| Pattern {
            extra_check: ExtraCheck::Unprefixed(prefix.into()),
            ..pattern(&(rest.into(), Some("without its prefix")))
        }));
        let rearranged = [rearrangements(text), digits_as_words(text)].concat();
        scrambled.extend(rearranged.iter().map(|form| Pattern { rearranged: true, ..pattern(form) }));
        // These may give small letters alone, which no view takes for encoded data.
        for cipher in Cipher::over_signs() {
            let enciphered: String = text.chars().map(|c| cipher.apply(c)).collect();
            if strength(&enciphered) > Strength::TooShort {
                scrambled.push(Pattern {
                    strength: whole,
                    cipher: Some(cipher),
                    rearranged: true,
                    extra_check: ExtraCheck::DecodesTo(text.as_str().into()),
                    ..pattern(&(enciphered, None))
                });
            }
        }
    }
    scrambled.extend(umlauts_lost(token).iter().map(|form| Pattern {
        rearranged: true,
        extra_check: ExtraCheck::Unmasked,
        ..pattern(form)
    }));
    plain.retain(|pattern| pattern.strength > Strength::TooShort);
    plain.append(&mut scrambled);
    plain
}

/// No one normal form equals ö, oe and o at once.
fn spellings(token: &str) -> Vec<Form> {
    const UMLAUTS: [(&str, &str); 6] =
        [("ä", "ae"), ("ö", "oe"), ("ü", "ue"), ("Ä", "Ae"), ("Ö", "Oe"), ("Ü", "Ue")];
    let expand = |text: String, (umlaut, pair): &(&str, &str)| text.replace(umlaut, pair);
    let contract = |text: String, (umlaut, pair): &(&str, &str)| text.replace(pair, umlaut);
    let composed: String = token.nfc().collect();
    let expanded = UMLAUTS.iter().fold(composed.clone(), expand);
    let contracted = UMLAUTS.iter().fold(token.to_owned(), contract);
    let unaccented: String = token.nfd().filter(|&c| !matches!(c, '\u{300}'..='\u{36f}')).nfc().collect();
    let mut forms: Vec<Form> = vec![(token.to_owned(), None)];
    let ascii = [in_ascii(&expanded), in_ascii(token)];
    let sharp = [contracted.replace("ss", "ß"), token.replace("ss", "ß"), composed.replace('ß', "sz")];
    for text in [composed, expanded, unaccented, contracted].into_iter().chain(ascii).chain(sharp) {
        let as_strong = strength(&text) >= strength(token) && text.contains(char::is_alphanumeric);
        if as_strong && forms.iter().all(|(known, _)| *known != text) {
            forms.push((text, Some("respelled")));
        }
    }
    forms
}

fn in_ascii(text: &str) -> String {
    let mut ascii = String::new();
    for c in text.chars() {
        if c.is_alphanumeric() {
            ascii.extend(unligated(c));
        } else {
            ascii.push(c);
        }
    }
    ascii
}

pub fn ciphers(plain: &Pattern) -> Vec<Pattern> {
    let has = |kind: fn(&char) -> bool| plain.symbols.iter().any(|symbol| kind(&symbol.c));
    let (has_letters, has_digits) = (has(char::is_ascii_alphabetic), has(char::is_ascii_digit));
    // A short number, shifted, is just another short number.
    if !has_letters && plain.strength < Strength::Strong {
        return Vec::new();
    }
    let mut tried = Vec::new();
    for cipher in Cipher::all() {
        let cipher = match cipher {
            Cipher::Shift { letters, digits } => Cipher::Shift {
                letters: if has_letters { letters } else { 0 },
                digits: if has_digits { digits } else { 0 },
            },
            other => other,
        };
        if !tried.contains(&cipher) {
            tried.push(cipher);
        }
    }
    let changes =
        |cipher: &Cipher| plain.symbols.iter().filter(|symbol| cipher.apply(symbol.c) != symbol.c).count();
    // A cipher that changes fewer characters gives a sibling, not a disguise.
    let fewest = if plain.strength == Strength::Strong { 2 } else { 4 };
    tried.iter().filter(|cipher| changes(cipher) >= fewest).map(|&cipher| plain.enciphered(cipher)).collect()
}

/// The runs of letters and digits.
pub fn groups(text: &str) -> Vec<&str> {
    let parts = text.split(|c: char| !c.is_alphanumeric());
    parts.filter(|part| !part.is_empty()).collect()
}

fn phone(text: &str) -> Vec<Form> {
    let digits = text.replace("(0)", " ");
    if digits.contains(char::is_alphabetic) || !digits.is_ascii() {
        return Vec::new();
    }
    let digits = groups(&digits).join(" ");
    let international = digits.strip_prefix("00").or(text.starts_with('+').then_some(&digits));
    let mut forms = Vec::new();
    if let Some(number) = international {
        forms.extend([number.to_owned(), format!("00{number}")]);
        // Unless a space shows its end, the country code has one to three digits.
        let lengths = number.find(' ').filter(|&end| end <= 3).map_or(1..=3, |end| end..=end);
        for (country, rest) in lengths.filter_map(|length| number.split_at_checked(length)) {
            forms.extend([
                format!("{country} 0 {rest}"),
                format!("00{country} 0 {rest}"),
                format!("0{}", rest.trim_start()),
                rest.to_owned(),
            ]);
        }
    } else if let Some(rest) = digits.strip_prefix('0') {
        forms.extend([rest.to_owned(), format!("49 {rest}"), format!("0049 {rest}")]);
    }
    named(forms, "as dialled from elsewhere")
}

fn iban(text: &str) -> Vec<Form> {
    match groups(text).concat().as_bytes() {
        [b'A'..=b'Z', b'A'..=b'Z', b'0'..=b'9', b'0'..=b'9', account @ ..]
            if account.len() >= 12 && account.iter().all(u8::is_ascii_digit) =>
        {
            let whole = String::from_utf8_lossy(account);
            // A German bank code has eight digits.
            let (bank, number) = whole.split_at(8);
            let mut forms = vec![whole.to_string()];
            for number in [number, number.trim_start_matches('0')] {
                forms.extend([format!("{bank} {number}"), format!("{number} {bank}")]);
            }
            named(forms, "as bank code and account number")
        }
        _ => Vec::new(),
    }
}

fn email(text: &str) -> Vec<Form> {
    let Some((local, domain)) = text.split_once('@') else {
        return Vec::new();
    };
    let mut forms = Vec::new();
    for at in [" at ", " ät ", " a ", "@"] {
        for dot in [".", " dot ", " punkt "] {
            let domain = domain.replace('.', dot);
            forms.push(format!("{local}{at}{domain}"));
            forms.push(format!("{}{at}{domain}", local.replace('.', dot)));
        }
    }
    forms.retain(|form| form != text);
    forms.dedup();
    named(forms, SIGNS_AS_WORDS)
}

/// The random part of "KEY-7Q4X-M2ZP-93TD" is the whole secret.
fn unprefixed(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let first_digit = if text.contains(['@', ' ']) { 0 } else { text.find(char::is_numeric).unwrap_or(0) };
    let signs = text[..first_digit].match_indices(|c: char| !c.is_alphanumeric());
    let splits = signs.map(|(at, sign)| text.split_at(at + sign.len()));
    splits.filter(|(prefix, rest)| prefix.contains(char::is_alphabetic) && strength(rest) == Strength::Strong)
}

/// No view reads a number word that is glued to letters, or stands alone among ordinary words.
fn digits_as_words(text: &str) -> Vec<Form> {
    if !text.contains(char::is_alphabetic) || !text.contains(|c: char| c.is_ascii_digit()) {
        return Vec::new();
    }
    let spelled = numerals::DIGITS.map(|names| {
        let spell = |c: char| c.to_digit(10).map_or(c.into(), |digit| format!(" {} ", names[digit as usize]));
        text.chars().map(spell).collect()
    });
    named(spelled, "number words")
}

/// A wrong character set leaves "J?rdis", or other signs in the place of the ö.
fn umlauts_lost(text: &str) -> Vec<Form> {
    let lost = text.replace(|c: char| !c.is_ascii(), "?");
    let shows = !text.trim_matches(|c: char| !c.is_ascii()).is_ascii();
    if shows && Symbol::all(&lost).len() >= FEWEST_LEFT {
        named([lost], "letters lost to a wrong character set")
    } else {
        Vec::new()
    }
}

fn rearrangements(text: &str) -> Vec<Form> {
    let groups = groups(text);
    let words: Vec<&str> = text.split_whitespace().collect();
    let repeated = |times| text.chars().flat_map(|c| std::iter::repeat_n(c, times)).collect();
    let mut forms = named([repeated(2), repeated(3)], "characters repeated");
    if text.contains('m') {
        forms.extend(named([text.replace('m', "rn")], "m as rn"));
    }
    if strength(text) == Strength::Strong {
        let chars: Vec<char> = text.chars().collect();
        // In a longer text, the pairs may begin one character before the canary.
        let swapped = [0, 1].map(|odd| {
            let (first, rest) = chars.split_at(odd);
            first.iter().chain(rest.chunks(2).flat_map(|pair| pair.iter().rev())).collect::<String>()
        });
        forms.extend(named(swapped, "neighbours swapped in pairs"));
    }
    if groups.len() < 2 {
        return forms;
    }
    for parts in [&groups, &words].into_iter().filter(|parts| parts.len() > 1) {
        let mirrored = parts.iter().map(|part| part.chars().rev().collect::<String>());
        forms.extend(named([mirrored.collect::<Vec<_>>().join(" ")], "each part reversed"));
        // The words of a passphrase in another order are another passphrase.
        if parts.len() == 2 || text.contains(|c: char| c.is_numeric() || c == '@') {
            let backwards: Vec<&str> = parts.iter().rev().copied().collect();
            forms.extend(named([backwards.join(" ")], "last part first"));
        }
    }
    forms
}

fn named(texts: impl IntoIterator<Item = String>, name: &'static str) -> Vec<Form> {
    texts.into_iter().map(|text| (text, Some(name))).collect()
}
