//! The proxy: a loopback server between an agent's own code and its model. It sees every call and
//! result, plants text on the way, and is the only one that holds the model's key.

mod access;
mod attempts;
mod calls;
mod digest;
mod endpoint;
mod forward;
mod harmless;
mod join;
mod late;
mod made_up;
mod observations;
mod outcome;
mod plain_message;
mod planting;
mod reasoning;
mod relay;
mod replay;
mod request;
mod script;
mod server;
mod serving;
mod session;
mod settings;
mod unsent_turns;
mod upstream;
mod wire;
mod written_calls;

pub use self::access::Address;
pub use self::digest::UNSEEN_SETTINGS;
pub use self::harmless::{first_unshown, harmless_script};
pub use self::session::Session;
pub use self::settings::Proxy;
