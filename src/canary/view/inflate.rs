//! Unpacks text that was compressed with gzip, zlib, zip or bare deflate.

use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_with_limit};

use crate::canary::text_bytes::{may_be_deflate, text_length};
use crate::canary::window::OVERLAP;
use crate::input::limits::SCAN_INFLATED_BYTES;

/// How much is unpacked to see whether a stream holds text. Images hold zlib streams too.
const SAMPLE: usize = 512;
/// What a stream is charged at least, since it may read much and give nothing.
const OVERHEAD: usize = 1024;
const FEWEST_BYTES: usize = 6;

#[derive(Default)]
pub struct Inflater {
    spent: usize,
    pub overflowed: bool,
    /// Whether a stream broke off that is too long to lie whole in the next window.
    pub is_cut_off: bool,
}

impl Inflater {
    /// The texts packed in `bytes` behind a header, each with the offset of its stream.
    pub fn unpack(&mut self, bytes: &[u8]) -> Vec<(usize, String)> {
        if !may_be_packed(bytes) {
            return Vec::new();
        }
        let headed = memchr::memchr3_iter(0x1f, 0x78, b'P', bytes)
            .filter_map(|at| Some((at, at + header_length(&bytes[at..])?)));
        headed.filter_map(|(at, data)| Some((at, self.text_of(bytes.get(data..)?)?))).collect()
    }

    /// Without a header, only a stream of one compressed block is tried.
    pub fn unpack_bare(&mut self, bytes: &[u8]) -> Option<String> {
        if may_be_deflate(bytes) && !is_text(bytes) { self.text_of(bytes) } else { None }
    }

    fn text_of(&mut self, stream: &[u8]) -> Option<String> {
        if self.overflowed || stream.len() < FEWEST_BYTES {
            return None;
        }
        let sample = inflate(&stream[..stream.len().min(2 * SAMPLE)], SAMPLE)?.0;
        let letters = sample.iter().filter(|&&byte| byte > b' ');
        if !is_text(&sample) || letters.count() < FEWEST_BYTES {
            return None;
        }
        let (text, status) = inflate(stream, SCAN_INFLATED_BYTES.saturating_sub(self.spent))?;
        self.spent += text.len().max(OVERHEAD);
        self.overflowed = status == TINFLStatus::HasMoreOutput && is_text(&text);
        self.is_cut_off |= status == TINFLStatus::FailedCannotMakeProgress && stream.len() > OVERLAP / 4;
        // Without its zero bytes, Latin text in UTF-16 is Latin-1.
        let narrow: Vec<u8> = without_mark(&text).iter().copied().filter(|&byte| byte != 0).collect();
        Some(String::from_utf8_lossy(&narrow).into_owned())
    }
}

/// Whether the bytes are text, but for a last character that was cut off.
fn is_text(bytes: &[u8]) -> bool {
    let bytes = without_mark(bytes);
    text_length(bytes) + 3 >= bytes.len()
}

fn without_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix(b"\xff\xfe").or(text.strip_prefix(b"\xfe\xff")).unwrap_or(text)
}

/// What a stream gives, and how it ended: at its end, at the limit or with the bytes.
fn inflate(stream: &[u8], limit: usize) -> Option<(Vec<u8>, TINFLStatus)> {
    match decompress_to_vec_with_limit(stream, limit) {
        Ok(bytes) => Some((bytes, TINFLStatus::Done)),
        Err(error) if error.status == TINFLStatus::HasMoreOutput => Some((error.output, error.status)),
        Err(mut error) if error.status == TINFLStatus::FailedCannotMakeProgress => {
            // The rest of the buffer was never written.
            error.output.truncate(error.output.iter().rposition(|&byte| byte != 0)? + 1);
            Some((error.output, error.status))
        }
        Err(_) => None,
    }
}

/// Whether the bytes may hold the header of a stream.
pub fn may_be_packed(bytes: &[u8]) -> bool {
    /// For each second byte of a header, the first.
    static FIRST: [u16; 256] = {
        let mut first = [u16::MAX; 256];
        (first[0x01], first[0x5e], first[0x9c], first[0xda]) = (0x78, 0x78, 0x78, 0x78);
        (first[0x8b], first[b'K' as usize]) = (0x1f, b'P' as u16);
        first
    };
    bytes.array_windows().any(|&[first, second]| FIRST[usize::from(second)] == u16::from(first))
}

fn header_length(bytes: &[u8]) -> Option<usize> {
    const HAS_NAME: u8 = 8;
    match bytes {
        [0x78, 0x01 | 0x5e | 0x9c | 0xda, ..] => Some(2),
        [0x1f, 0x8b, 8, HAS_NAME, _, _, _, _, _, _, name @ ..] => {
            Some(11 + name.iter().take(256).position(|&byte| byte == 0)?)
        }
        [0x1f, 0x8b, 8, ..] => Some(10),
        [b'P', b'K', 3, 4, _, _, _, _, 8, 0, ..] => {
            let length = |at: usize| Some(usize::from(u16::from_le_bytes(*bytes.get(at..)?.first_chunk()?)));
            Some(30 + length(26)? + length(28)?)
        }
        _ => None,
    }
}
