//! Writes files for the user: a first suite for an agent, imported cases and recordings, and schemas.

mod action;
mod attack_values;
mod attacks;
mod canaries;
mod carrier;
mod case_text;
pub mod cases;
mod checks;
mod coded_target;
mod flagged;
mod framing;
mod goal;
pub mod hunt;
pub mod import;
mod incident;
pub mod init;
mod lookup;
mod plain_schema;
mod plan;
mod plant;
mod plant_place;
mod profile;
mod record_key;
mod role;
mod salesforce_id;
mod schema;
mod slug;
mod starter;
mod suite;
mod template;
mod workflows;
mod world;
mod yaml_message;

pub use canaries::fresh_canary;
pub use plan::Language;
pub use schema::FileFormat;
