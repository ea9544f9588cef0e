//! Finds the parts of a document that its reader did not account for.
//!
//! It compares values, after the reader is done. So a reader may rearrange a document as it likes, and
//! whatever it forgets comes out as unread.

mod accounted;
mod bookkeeping;
mod call_shape;
mod early_ending;
mod flat_json;
mod hash;
mod literals;
#[cfg(test)]
mod tests;
mod walk;

pub use accounted::Accounted;
pub use bookkeeping::is_routine_chat_id;
pub use call_shape::offers;
pub use flat_json::FlatJson;
