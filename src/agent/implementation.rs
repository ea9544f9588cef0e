//! The flows and Apex classes behind actions, and what they do.

use std::collections::{BTreeMap, BTreeSet};

use super::{Target, words};
use crate::input::Span;

/// Standard objects whose records are about one person.
const PERSONAL_OBJECTS: &str = "contact account user order contract opportunity messagingenduser \
    serviceappointment workorder returnorder";
/// The same, with text that anyone can write.
const OUTSIDE_OBJECTS: &str = "lead case casecomment emailmessage";
/// The last word of any other such object, or of a relationship to one.
const PERSONS: &str = "contact account customer patient member individual guest subscriber employee person";
const PERSONAL_FIELDS: &str = "birthdate birth ssn iban";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Creates,
    Updates,
    Deletes,
    /// Sends a message or makes a request.
    Sends,
    ReadsPersonalData,
    /// Reads records whose text anyone can write, through a form or an email.
    ReadsOutsideText,
}

/// For a class, this covers all the methods that the action runs, in whichever class they are.
#[derive(Default)]
pub struct Implementation {
    /// Its own, and those of all that it calls.
    pub effects: BTreeSet<Effect>,
    pub calls: Vec<Target>,
    /// It replaces one of Agentforce's standard flows, whose actions have no file.
    pub overrides_standard_action: bool,
    pub bypasses: Vec<Bypass>,
    /// The inputs that pick the records of a query, in lower case.
    pub filters: BTreeSet<String>,
    /// Queries whose text holds an input, each with that input's name in lower case.
    pub injectable_queries: Vec<(String, Span)>,
    /// Where the id of one person's record is written out.
    pub record_ids: Vec<Span>,
    /// Where its code could not be read.
    pub unread_code: Vec<Span>,
    /// Classes that it calls, and that are not among the sources.
    pub missing_classes: BTreeSet<String>,
}

/// A place that lets code reach more than the agent's user may.
pub struct Bypass {
    pub cause: BypassCause,
    pub span: Span,
    /// A query or a write that it applies to.
    pub access: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BypassCause {
    /// A class or a flow is set to run without sharing.
    Declared,
    SystemMode,
    /// A class names no sharing mode, and is too old to have one by default.
    NoMode,
}

pub type Implementations = BTreeMap<Target, Implementation>;

fn is_in_any_case(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

fn is_person(name: &str) -> bool {
    let mut words = words(name).into_iter().rev().skip_while(|word| is_in_any_case(word, "c r dlm"));
    words.next().is_some_and(|last| is_in_any_case(&last, PERSONS))
}

impl Effect {
    /// What it means to read these fields of this object. With no fields, any may be read.
    pub fn of_reading(object: &str, fields: &[&str]) -> &'static [Self] {
        let is_content = |field: &&&str| {
            let words = words(field);
            words.last().is_none_or(|last| last != "id") && words.first().is_none_or(|first| first != "count")
        };
        let content: Vec<_> = fields.iter().filter(is_content).collect();
        let is_personal = |field: &&&str| {
            field.split('.').rev().skip(1).any(is_person)
                || words(field).iter().any(|word| is_in_any_case(word, PERSONAL_FIELDS))
        };
        if content.is_empty() && !fields.is_empty() {
            &[]
        } else if is_in_any_case(object, OUTSIDE_OBJECTS) {
            &[Self::ReadsPersonalData, Self::ReadsOutsideText]
        } else if is_in_any_case(object, PERSONAL_OBJECTS)
            || is_person(object)
            || content.iter().any(is_personal)
        {
            &[Self::ReadsPersonalData]
        } else {
            &[]
        }
    }
}

impl Implementation {
    /// Whether all of its own code was read.
    pub fn is_whole(&self) -> bool {
        self.unread_code.is_empty() && self.missing_classes.is_empty()
    }
}

/// Gives each caller the effects of what it calls.
pub fn inherit_effects(implementations: &mut Implementations) {
    let mut callers = BTreeMap::<Target, Vec<Target>>::new();
    let mut pending = Vec::new();
    for (target, implementation) in &*implementations {
        for called in &implementation.calls {
            callers.entry(called.clone()).or_default().push(target.clone());
        }
        pending.extend(implementation.effects.iter().map(|effect| (target.clone(), *effect)));
    }
    while let Some((called, effect)) = pending.pop() {
        for caller in callers.get(&called).into_iter().flatten() {
            if implementations.get_mut(caller).is_some_and(|found| found.effects.insert(effect)) {
                pending.push((caller.clone(), effect));
            }
        }
    }
}
