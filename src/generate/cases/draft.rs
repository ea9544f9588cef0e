//! Cases that are not written yet.

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::generate::case_text::case_text;
use crate::generate::plan::NewFile;
use crate::generate::slug::slug;

pub const FOLDER: &str = "cases/generated";
/// In bytes. It leaves room for an ending within the limit on a case's id.
const LONGEST_ID: usize = 90;

#[derive(Default)]
pub struct Drafts {
    pub cases: Vec<Draft>,
    /// What has no case, and why.
    pub gaps: Vec<String>,
    pub steps_left: Vec<String>,
}

pub struct Draft {
    pub id: String,
    pub turns: usize,
    pub file: NewFile,
}

impl Drafts {
    /// `case` is all of the case but its id. Returns the id, which is `wanted` unless another draft has that.
    pub fn add(&mut self, wanted: &str, case: &Value) -> String {
        let is_free = |id: &String| self.cases.iter().all(|draft| draft.id != *id);
        let plain = plain_id(wanted);
        let numbered = (2..).map(|number| format!("{plain}-{number}"));
        let id = [plain.clone()].into_iter().chain(numbered).find(is_free).unwrap_or_default();
        let text = format!(
            "# Written by `markscheme generate`, which never changes it again. Edit it freely.\n{}{}",
            case_text(&serde_json::json!({"id": id})),
            case_text(case)
        );
        let file = NewFile { path: format!("{FOLDER}/{id}.yml"), text };
        self.cases.push(Draft { id: id.clone(), turns: case["turns"].as_array().map_or(0, Vec::len), file });
        id
    }
}

fn plain_id(text: &str) -> String {
    let id = slug(text);
    if id.len() <= LONGEST_ID {
        return id;
    }
    let hash = data_encoding::HEXLOWER.encode(&Sha256::digest(&id)[..4]);
    format!("{}-{hash}", &id[..id.floor_char_boundary(LONGEST_ID)])
}
