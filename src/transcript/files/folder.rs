//! Chooses the files of a folder that are meant as transcripts, and notes all the others.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::chunks::{Chunk, Chunks, opens_document};
use super::documents::documents;
use super::gzip::unpacked;
use super::passed_over::PassedOver;
use super::stream::{http_head_length, is_stream};
use crate::input::{limits, survey};
use crate::transcript::logs::{LogReader, WRITERS, is_fragment};

/// How many pieces of a file with a banner are tried for a transcript.
const TRIED_CHUNKS: usize = 20;

#[derive(Default)]
pub struct LogFiles {
    /// Sorted.
    pub files: Vec<PathBuf>,
    /// Those of `files` in which plain text stands around the transcripts.
    pub with_banner: HashSet<PathBuf>,
    pub passed_over: Vec<PassedOver>,
}

enum FileKind {
    Log,
    LogBehindBanner,
    Other(&'static str),
}

/// The files to read under `folder`, without those that are read along with another.
pub fn transcript_files(folder: &Path) -> io::Result<LogFiles> {
    let mut found = log_files(folder)?;
    let head = |file: &Path| Ok(ascii(&head(file)?));
    WRITERS.iter().for_each(|writer| writer.remove_companions(&mut found.files, head));
    Ok(found)
}

/// The files under `folder` that are called logs or start like one.
pub fn log_files(folder: &Path) -> io::Result<LogFiles> {
    let listing = survey(folder, &folder.canonicalize()?)?;
    let mut found = LogFiles::default();
    for file in listing.files {
        match kind_of(&file) {
            FileKind::Log => found.files.push(file),
            FileKind::LogBehindBanner => {
                found.passed_over.push(PassedOver::new(&file, "only the text around its JSON"));
                found.with_banner.insert(file.clone());
                found.files.push(file);
            }
            FileKind::Other(reason) => found.passed_over.push(PassedOver::new(&file, reason)),
        }
    }
    found.passed_over.extend(listing.ignored.iter().map(|path| PassedOver::new(path, "an ignored name")));
    Ok(found)
}

/// A file that cannot be read is taken for a log, so that reading it names the cause.
fn kind_of(file: &Path) -> FileKind {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = name.trim_end_matches(".gz");
    let is_called = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    // macOS leaves a `._name` beside each file that it archives.
    if name.starts_with("._") {
        return FileKind::Other("an ignored name");
    }
    if file.exists() && !file.is_file() {
        return FileKind::Other("not a regular file");
    }
    if is_called(&[".json", ".jsonl", ".ndjson"]) {
        return FileKind::Log;
    }
    if file.is_symlink() && !file.exists() {
        return FileKind::Other("a link to nothing");
    }
    let Ok(head) = head(file) else { return FileKind::Log };
    if is_archive(&head) {
        return FileKind::Other("an archive: unpack it");
    }
    let head = ascii(&head);
    let body = &head[http_head_length(head.as_bytes())..];
    let is_prose = is_called(&[".md", ".rst", ".adoc"]);
    let after_banner = body.split_once("\n{").or_else(|| body.split_once("\n["));
    match after_banner.filter(|(banner, _)| !banner.contains("```")) {
        _ if opens_document(body.as_bytes()) && body.contains("\":") => FileKind::Log,
        _ if !is_prose && is_stream(body.as_bytes()) => FileKind::Log,
        Some((_, json)) if may_have_notices(json.as_bytes()) => FileKind::Log,
        Some(_) if !is_prose && holds_a_transcript(file) => FileKind::LogBehindBanner,
        _ => FileKind::Other("not a transcript"),
    }
}

/// Zip, zstd, xz, bzip2, 7z, gzip inside gzip, or tar.
fn is_archive(head: &[u8]) -> bool {
    let marks: [&[u8]; 6] =
        [b"PK\x03\x04", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ", b"BZh", b"7z\xbc\xaf", b"\x1f\x8b"];
    marks.iter().any(|mark| head.starts_with(mark)) || head.get(257..262) == Some(b"ustar")
}

fn holds_a_transcript(file: &Path) -> bool {
    let is_transcript = |chunk: Chunk| {
        let mut reader = LogReader::new("");
        for document in documents("", &chunk).unwrap_or_default() {
            if is_fragment(&document.value) {
                return true;
            }
            reader.add(document);
        }
        reader.finish().is_ok()
    };
    let chunks = Chunks::open(file).into_iter().flatten().take(TRIED_CHUNKS);
    chunks.flatten().filter(Chunk::is_json).any(is_transcript)
}

pub fn may_have_notices(json: &[u8]) -> bool {
    WRITERS.iter().any(|writer| writer.prints_notices_around(json))
}

fn head(file: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    unpacked(File::open(file)?)?.take(limits::LOG_HEAD_BYTES as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The ASCII characters, which are the same in UTF-8 and UTF-16.
fn ascii(bytes: &[u8]) -> String {
    bytes.iter().copied().filter(|byte| (1..0x80).contains(byte)).map(char::from).collect()
}
