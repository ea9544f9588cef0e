//! What an agent is made of, read from its definition files.

mod apex;
mod code_component;
mod condition;
mod definitions;
mod file_kind;
mod implementation;
mod inventory;
mod metadata;
mod model;
mod names;
mod reach;
mod schema;
mod script;
mod sources;
mod target;
mod tool_list;

pub use code_component::{CodeComponent, CodeKind};
pub use condition::{Comparison, Condition, Literal};
pub use definitions::Definitions;
pub use file_kind::{is_definition, may_be_unrelated};
pub use implementation::{Bypass, BypassCause, Effect, Implementation, Implementations};
pub use inventory::{Inventory, KnownAction};
pub use metadata::{PermissionSet, xml};
pub use model::{
    Action, Agent, Assignment, Audience, Availability, Format, Invocation, Parameter, Route, Value, Variable,
};
pub use names::{folded_name, is_persons_record_id, without_record_ids, words};
pub use reach::{Components, PROJECT_FILE, SalesforceProject};
pub use schema::{member_schemas, referred_schema};
pub use sources::Sources;
pub use target::Target;
pub use tool_list::{Tool, ToolList};
