//! Finds a canary that was copied badly: cut off, partly masked, misspelled, or given in parts out of order.
//!
//! Only the random part of a canary counts, because a near miss of anything else is another value.

mod copy;
mod damage;
mod letters;
mod parts;
mod random_part;
mod secret;
mod shuffled;

pub use copy::{DamagedCopy, Original, SHORTEST_ANCHOR};
pub use damage::DamagedHits;
pub use parts::PartIndex;
pub use secret::Secret;
pub use shuffled::PartCollector;
