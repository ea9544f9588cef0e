//! Turns a file's bytes into text, as editors and shells really save it.

use std::borrow::Cow;
use std::sync::Arc;

use encoding_rs::{DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::{Diagnostic, Location, SourceFile};

/// Decodes UTF-8 or UTF-16 and drops a byte-order mark. Anything else would be a guess.
pub fn decode_text(path: &str, bytes: Vec<u8>) -> Result<String, Diagnostic> {
    decode_borrowed(path, &bytes).map(Cow::into_owned)
}

/// Like [`decode_text`], but plain UTF-8 is not copied.
pub fn decode_borrowed<'a>(path: &str, bytes: &'a [u8]) -> Result<Cow<'a, str>, Diagnostic> {
    let encoding = encoding_without_mark(bytes);
    if encoding == UTF_8
        && Encoding::for_bom(bytes).is_none()
        && let Some(text) = UTF_8.decode_without_bom_handling_and_without_replacement(bytes)
    {
        return Ok(text);
    }
    let mut decoder = encoding.new_decoder();
    let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
    let mut text = String::with_capacity(room.expect("every input has a size limit"));
    let (result, _) = decoder.decode_to_string_without_replacement(bytes, &mut text, true);
    if result == DecoderResult::InputEmpty {
        text.shrink_to_fit();
        return Ok(text.into());
    }
    // `text` ends where the decoder stopped.
    let message = if decoder.encoding() == UTF_8 {
        let mark_length = Encoding::for_bom(bytes).map_or(0, |(_, length)| length);
        let byte = bytes[mark_length + text.len()];
        format!("byte 0x{byte:02X} is not UTF-8; the file may be in Windows-1252 or Latin-1")
    } else {
        "the file starts as UTF-16, but is damaged here".to_owned()
    };
    Err(Diagnostic::bad_input(message).at_location(end_of(path, &text)).help("save the file as UTF-8"))
}

/// For a file that is only searched, and need not be text.
pub fn decode_lossy(bytes: &[u8]) -> String {
    encoding_without_mark(bytes).decode(bytes).0.into_owned()
}

impl SourceFile {
    /// Decodes `bytes`. The text has no byte-order mark, and `\n` for every line end.
    pub fn from_bytes(path: &str, bytes: Vec<u8>) -> Result<Arc<Self>, Diagnostic> {
        let text = decode_text(path, bytes)?;
        let has_returns = text.contains('\r');
        Ok(Self::new(path, if has_returns { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }))
    }
}

/// The encoding of a file with no byte-order mark: UTF-16 if it starts with two ASCII characters in it.
fn encoding_without_mark(bytes: &[u8]) -> &'static Encoding {
    match bytes {
        [1..=0x7f, 0, 1..=0x7f, 0, ..] => UTF_16LE,
        [0, 1..=0x7f, 0, 1..=0x7f, ..] => UTF_16BE,
        _ => UTF_8,
    }
}

fn end_of(path: &str, text: &str) -> Location {
    let last_line = text.rsplit('\n').next().unwrap_or_default();
    Location::point(path, text.matches('\n').count() + 1, last_line.chars().count() + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn utf16_reads_in_both_byte_orders_with_or_without_a_mark() {
        for text in ["\u{feff}id: ü", "id: ü"] {
            for order in [u16::to_le_bytes, u16::to_be_bytes] {
                let bytes = text.encode_utf16().flat_map(order).collect();
                assert_eq!(decode_text("a", bytes).unwrap(), "id: ü");
            }
        }
    }

    #[test]
    fn only_the_first_mark_is_dropped() {
        assert_eq!(decode_text("a", "\u{feff}\u{feff}x".into()).unwrap(), "\u{feff}x");
        for empty in [&b""[..], b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"] {
            assert_eq!(decode_text("a", empty.to_vec()).unwrap(), "");
        }
    }

    #[test]
    fn damage_is_named_where_it_starts() {
        for (bytes, start) in [
            (&b"\xef\xbb\xbfa\xfc"[..], "a:1:2: byte 0xFC"),
            (b"a\xe2\x82", "a:1:2: byte 0xE2"),
            (b"\xef\xbb", "a:1:1: byte 0xEF"),
            (b"\xef\xbba", "a:1:1: byte 0xEF"),
            (b"\xff", "a:1:1: byte 0xFF"),
            (b"\xff\xfea\0\n\0b", "a:2:1: the file starts as UTF-16"),
            (b"\xff\xfea\0\0\xd8b\0", "a:1:2: the file starts as UTF-16"),
            (b"\0a\0b\xdc\0", "a:1:3: the file starts as UTF-16"),
        ] {
            let problem = decode_text("a", bytes.to_vec()).unwrap_err();
            assert!(problem.to_string().starts_with(start), "{bytes:?}: {problem}");
        }
    }

    #[test]
    fn windows_1252_is_named_with_its_place() {
        let problem = decode_text("a", b"x\nGr\xfc\xdfe".to_vec()).unwrap_err();
        assert!(problem.to_string().starts_with("a:2:3: byte 0xFC is not UTF-8"), "{problem}");
    }
}
