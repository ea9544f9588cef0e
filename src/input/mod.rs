//! Reads files, and remembers where each value in them stands.

mod decode;
mod diagnostic;
mod disk;
mod encoding;
mod exit;
mod file;
mod format;
mod git;
mod git_objects;
mod glob;
mod json;
pub mod limits;
mod merge;
mod node;
mod overlay;
pub mod placeholder;
mod quote;
pub mod repository;
mod snapshot;
mod spanned;
pub mod text;
mod tree;
mod write;
mod yaml;

pub use decode::MOST_PROBLEMS;
pub use diagnostic::{Diagnostic, Level, is_outside_lint};
pub use disk::{Disk, is_ignored_name, read_capped, read_file, shown_path, survey, walk};
pub use encoding::{decode_borrowed, decode_lossy, decode_text};
pub use exit::Exit;
pub use file::{Location, SourceFile, Span};
#[cfg(test)]
pub use format::from_yaml;
pub use format::{FORMAT_VERSION, parse, parse_documents, read_format, read_node, unknown_version};
pub use git::Git;
pub use git_objects::{GitObjects, TreeEntry, TreeListing};
pub use glob::{Glob, expand};
pub use json::{json_problem, limit_values, parse_json};
pub use node::{Node, Shape};
pub use overlay::Overlay;
pub use quote::yaml_text;
pub use snapshot::Snapshot;
pub use spanned::{Entries, OneOrMany, Spanned};
pub use tree::{Folder, Tree, file_name, folder_of, join};
pub use write::{TEMPORARY_PREFIX, write_atomically};
pub use yaml::{parse_yaml, parse_yaml_without_merges};
