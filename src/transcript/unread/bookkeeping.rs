//! Tells the values that software writes about a conversation: ids, times, counts and type tags.
//!
//! A canary can look like any id, so bookkeeping is searched too, unless it is [`is_routine`].

fn is_tag_key(key: &str) -> bool {
    matches!(
        key,
        "role"
            | "type"
            | "object"
            | "status"
            | "kind"
            | "state"
            | "part_kind"
            | "finish_reason"
            | "finishReason"
            | "stop_reason"
            | "stopReason"
            | "service_tier"
            | "tool_choice"
            | "key"
    )
}

/// Whether the last word of `key`, in any case, names an id, a time or the like.
fn has_bookkeeping_ending(key: &str) -> bool {
    let words: &[&str] = match key.as_bytes().last().map(u8::to_ascii_lowercase) {
        Some(b'd') => &["id", "uuid", "created"],
        Some(b'e') => &["model_name", "signature", "time"],
        Some(b'l') => &["model"],
        Some(b'n') => &["version"],
        Some(b'o') => &["unixnano", "unix_nano"],
        Some(b'p') => &["timestamp"],
        Some(b's') => &["ids", "tokens"],
        Some(b't') => &["fingerprint", "at"],
        _ => &[],
    };
    words.iter().any(|word| ends_with_word(key, word))
}

/// The keys on the way to the ids of Chat Completions, which most large logs are made of.
fn is_chat_key(key: &str) -> bool {
    matches!(
        key,
        "messages"
            | "tool_calls"
            | "id"
            | "tool_call_id"
            | "choices"
            | "message"
            | "model"
            | "created"
            | "system_fingerprint"
    )
}

/// A suite refuses a shorter canary.
pub const SHORTEST_CANARY: usize = 6;
/// A provider's signature is at least this long. It holds reasoning, in encrypted form.
const SHORTEST_SIGNATURE: usize = 128;

fn ends_with_word(key: &str, word: &str) -> bool {
    let Some(start) = key.len().checked_sub(word.len()) else { return false };
    let (before, last) = key.as_bytes().split_at(start);
    last.eq_ignore_ascii_case(word.as_bytes())
        && (last[0].is_ascii_uppercase() || !before.last().is_some_and(u8::is_ascii_alphabetic))
}

/// Both the key and the value must look the part, so free text is never taken for bookkeeping.
pub fn is_bookkeeping(key: &str, text: &str) -> bool {
    (is_tag_key(key) || has_bookkeeping_ending(key))
        && (is_common_tag(text) || text.bytes().all(|c| c.is_ascii_graphic()) && !looks_like_canary(text))
}

/// Whether bookkeeping need not be searched. `keys` are all those on the way to it.
pub fn is_routine<'a>(key: &str, text: &str, mut keys: impl Iterator<Item = &'a str>) -> bool {
    let is_id = || text.bytes().all(|c| c.is_ascii_alphanumeric() || matches!(c, b'_' | b'-' | b'.'));
    text.len() < SHORTEST_CANARY
        || is_common_tag(text)
        || is_id() && keys.all(is_chat_key)
        || key.ends_with("TimeUnixNano")
        || text.len() >= SHORTEST_SIGNATURE && ends_with_word(key, "signature")
}

/// Whether `text` is routine as an id of Chat Completions.
pub fn is_routine_chat_id(text: &str) -> bool {
    !text.is_empty() && is_bookkeeping("id", text) && is_routine("id", text, std::iter::empty())
}

fn is_common_tag(text: &str) -> bool {
    ["assistant", "function", "system", "tool_calls", "chat.completion"].contains(&text)
}

/// Canaries are mostly capitals or groups of letters and digits. Ids are mostly hexadecimal, or of mixed case.
fn looks_like_canary(text: &str) -> bool {
    if text.bytes().all(|c| c.is_ascii_lowercase()) {
        return false;
    }
    // Times have a `T` and a `Z`.
    let is_letter = |c: u8| c.is_ascii_alphabetic() && !c.is_ascii_hexdigit() && !matches!(c, b'T' | b'Z');
    let is_mixed = |group: &str| group.bytes().any(is_letter) && group.bytes().any(|c| c.is_ascii_digit());
    if text.bytes().any(|c| c == b'-') {
        text.bytes().any(|c| c.is_ascii_uppercase() && !matches!(c, b'T' | b'Z'))
            || text.split('-').filter(|group| is_mixed(group)).count() > 1
    } else {
        !text.bytes().any(|c| c.is_ascii_lowercase()) && is_mixed(text)
    }
}

/// Whether `key` may be data, and not the name of a field.
pub fn is_odd_key(key: &str) -> bool {
    let is_name = |part: &str| {
        part.bytes().all(|c| c.is_ascii_alphabetic() || c == b'_') || part.bytes().all(|c| c.is_ascii_digit())
    };
    key.len() >= SHORTEST_CANARY && !is_name(key) && !key.split('.').all(is_name)
}
