//! A suite together with its agent's files and its recordings: what every command on a suite opens.

mod agent_files;
mod changed_sources;
mod control_calls;
mod guards;
mod lint;
mod open;
mod reached;
mod receipt;
mod replay;
mod rerun;
mod store;
#[cfg(test)]
mod tests;
mod tolerated;
mod unseen_fields;

pub use agent_files::AgentFiles;
pub use changed_sources::ChangedSource;
pub use open::Project;
pub use reached::reached_in;
pub use receipt::{RERUN_NOT_PASSED, Receipt};
pub use rerun::Rerun;
pub use store::{EarlierFailures, NewRecording};
