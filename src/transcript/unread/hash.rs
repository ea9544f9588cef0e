//! Hashes that stand for values, so that none has to be kept twice.

use std::hash::{BuildHasher, Hash};
use std::sync::LazyLock;

use foldhash::quality::RandomState;

use super::flat_json::{Json, Kind};

/// The seed is random, so no text can be written to collide with another.
pub fn hash(value: impl Hash) -> u64 {
    static STATE: LazyLock<RandomState> = LazyLock::new(RandomState::default);
    STATE.hash_one(value)
}

/// The order of keys does not count. The parser bounds the depth.
pub fn hash_json(value: Json<'_>) -> u64 {
    match value.kind() {
        Kind::Object => {
            value.fields().map(|(key, field)| hash((key, hash_json(field)))).fold(0, u64::wrapping_add)
        }
        Kind::List => value.items().fold(1, |so_far, item| hash((so_far, hash_json(item)))),
        Kind::Text(text) => hash(text),
        Kind::Number(number) => hash(number.as_f64().map(f64::to_bits)),
        Kind::Bool(flag) => hash(flag),
        Kind::Null => 0,
    }
}
