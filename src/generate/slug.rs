//! Splits free text into words, and makes ids and names from them.

/// The most characters that a case id takes from a name.
const ID_CHARACTERS: usize = 40;

/// The runs of letters and digits in `text`.
pub fn plain_words(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect()
}

/// Its words in lower case, joined by hyphens.
pub fn slug(text: &str) -> String {
    plain_words(text).join("-").to_lowercase()
}

/// A case id from the name of a file or an action.
pub fn case_id_from(name: &str) -> String {
    let id: String = slug(name).chars().take(ID_CHARACTERS).collect();
    if id.is_empty() { "incident".to_owned() } else { id }
}
