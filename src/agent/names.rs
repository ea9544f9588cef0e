//! Takes names apart, and removes what a platform adds to them.

/// A name without the differences that platforms introduce: `Get Orders` is `get_orders`.
pub fn folded_name(name: &str) -> String {
    // Most names have no space or hidden character to fold.
    if name.bytes().all(|byte| byte.is_ascii_graphic()) {
        return without_record_ids(name).to_ascii_lowercase();
    }
    let visible = name.replace(crate::input::text::is_hidden, "");
    without_record_ids(visible.trim()).to_lowercase().replace(' ', "_")
}

/// Agentforce puts record ids around the names of published topics and actions.
pub fn without_record_ids(name: &str) -> &str {
    // Each has this digit, and most names lack it.
    if !name.bytes().any(|byte| byte == b'1') {
        return name;
    }
    let is_id = |part: &str| {
        matches!(part.len(), 15 | 18)
            && (part.starts_with("179") || part.starts_with("16j"))
            && part.bytes().all(|byte| byte.is_ascii_alphanumeric())
    };
    let prefixed = name.strip_prefix("p_").and_then(|rest| rest.split_once('_'));
    let name = prefixed.filter(|(id, _)| is_id(id)).map_or(name, |(_, rest)| rest);
    name.rsplit_once('_').filter(|(_, id)| is_id(id)).map_or(name, |(rest, _)| rest)
}

/// Publishing an agent names each of its planners `BOT_vN`.
pub fn without_version(planner: &str) -> &str {
    let versioned = planner.rsplit_once("_v").filter(|(_, version)| version.parse::<u32>().is_ok());
    versioned.map_or(planner, |(name, _)| name)
}

/// Whether `text` is the id of an account, a contact, a lead, a case, an order, or a messaging user or
/// session. A placeholder such as `003000000000000` is none.
pub fn is_persons_record_id(text: &str) -> bool {
    let (bytes, prefixes) = (text.as_bytes(), ["001", "003", "00Q", "500", "801", "0PA", "0Mw"]);
    matches!(bytes.len(), 15 | 18)
        && prefixes.iter().any(|prefix| text.starts_with(prefix))
        && bytes.iter().all(u8::is_ascii_alphanumeric)
        && bytes[5..9].contains(&b'0')
        && bytes[9..15].iter().any(|byte| !b"0xX".contains(byte))
}

/// The name after a package's `Namespace__`.
pub fn without_namespace(name: &str) -> &str {
    name.split_once("__").map_or(name, |(_, rest)| rest)
}

/// The names that the project may have for what `name` means: `acme__Orders.find` may be `Orders`.
pub fn local_names(name: &str) -> impl Iterator<Item = &str> {
    name.split('.').flat_map(|part| [part, without_namespace(part)])
}

/// The lower-case words of a name in any style: `verifiedContactID` has three.
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::with_capacity(name.len() + 4);
    let mut previous = ' ';
    for (at, c) in name.char_indices() {
        let rest = &name[at + c.len_utf8()..];
        // The `T` of `APIToken` opens a word; the `D` of `IDs` does not.
        let ends_acronym = previous.is_uppercase() && rest.starts_with(char::is_lowercase) && rest != "s";
        if c.is_uppercase() && (previous.is_lowercase() || previous.is_numeric() || ends_acronym) {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c } else { ' ' });
        previous = c;
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn record_ids_and_spelling_fold_away() {
        for name in ["Pay Back", "Pay_Back_179ab0000001XYZ", "p_16jab0000001XYZ_pay_back_16jab0000001XYZAAA"]
        {
            assert_eq!(folded_name(name), "pay_back");
        }
        assert_eq!(folded_name("Route_179"), "route_179");
    }

    #[test]
    fn every_style_gives_the_same_words() {
        for name in ["userAPIToken", "user_api_token", "User API-Token"] {
            assert_eq!(words(name), ["user", "api", "token"]);
        }
        assert_eq!(words("Input:contactIDs"), ["input", "contact", "ids"]);
    }
}
