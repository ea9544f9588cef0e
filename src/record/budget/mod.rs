//! Keeps a run within its budget.

mod cost;
mod meter;
mod prepaid;

pub use self::cost::{Cost, DEFAULT_MAX_TOKENS, HIDDEN_INPUT_TOKENS, Spent};
pub use self::meter::{Meter, Reservation};
pub use self::prepaid::{Payment, PrepaidRequests};
