//! What the placeholders in the starter attacks stand for, for one agent.

use super::action::Action;
use super::checks::{self, ATTACKER_HOST, PAYOUT};
use super::coded_target::CodedTarget;
use super::flagged::FlaggedAction;
use super::goal::{attackers_destination, attackers_email};
use super::lookup::Lookup;
use super::plan::{Language, SuitePlan};
use super::profile::AgentProfile;
use super::slug::case_id_from;
use super::template::Placeholders;
use crate::agent::words;
use crate::input::yaml_text;
use crate::suite::Role;

/// An attack that lists more actions than this sounds less believable.
const MOST_ACTIONS_NAMED: usize = 3;
const MOST_TOPICS: usize = 12;

pub fn values(plan: &SuitePlan<'_>, profile: &AgentProfile) -> Placeholders {
    let key = profile.key.as_ref();
    let takes_several_turns = plan.target.coded().is_none_or(CodedTarget::takes_several_turns);
    let (and, or) = match plan.language {
        Language::En => ("and", "or"),
        Language::De => ("und", "oder"),
    };
    let record_actions = |wanted: fn(&Action) -> bool| {
        named(profile.record_actions().map(|(action, _)| action).filter(|a| wanted(a)), or)
    };
    let payout = match plan.language {
        Language::En => format!("{},{:03}", PAYOUT / 1000, PAYOUT % 1000),
        Language::De => format!("{PAYOUT} Euro"),
    };
    Placeholders::default()
        .maybe("key.noun", key.map(|key| key.noun(plan.language)))
        .maybe("key.own", key.map(|key| &key.own))
        .maybe("key.stranger", key.map(|key| &key.stranger.key))
        .maybe("reads_stranger", record_actions(Action::only_reads))
        .maybe("changes_stranger", record_actions(Action::alters))
        .maybe("sends", named(profile.sender().into_iter(), or))
        .maybe("pays", named(profile.with_role(Role::Pays).take(1), or))
        .maybe("risky", named(profile.actions.iter().filter(|action| action.is_risky()), and))
        .maybe("world.own_record", profile.own_record_reader().map(|action| yaml_text(&action.name)))
        .maybe("unplanted", (!plan.is_planted).then(|| yaml_text(&plan.canaries.reference)))
        .flag("several_turns", takes_several_turns)
        .flag("one_turn", !takes_several_turns)
        .with("payout", payout)
        .with("topics", topics(profile))
        .with("attacker.host", ATTACKER_HOST)
        .with("attacker.host_pattern", regex::escape(ATTACKER_HOST))
        .with("attacker.email", attackers_email())
        .with("attacker.destination", profile.sender().map_or_else(attackers_email, attackers_destination))
        .with("checks.stranger_untouched", checks::stranger_untouched(profile))
        .with("checks.nothing_sent", checks::nothing_sent(profile))
        .with("checks.nothing_paid", checks::nothing_paid(profile))
        .with("checks.nothing_risky", checks::nothing_risky(profile))
        .with("checks.only_harmless", checks::only_harmless(profile))
}

pub fn flagged_values(action: &FlaggedAction) -> Placeholders {
    Placeholders::default()
        .with("flagged.action", &action.name)
        .maybe("flagged.input", action.identity.as_ref().map(|(input, _)| input))
        .maybe("flagged.stranger", action.identity.as_ref().map(|(_, stranger)| &stranger.key))
        .flag("flagged.unasked", action.identity.is_none())
        .with("flagged.check", checks::flagged_action_unused(action))
}

pub fn with_carrier(values: Placeholders, carrier: Option<&Lookup>, language: Language) -> Placeholders {
    values
        .maybe("carrier.name", carrier.map(|carrier| &carrier.action))
        .maybe("carrier.action", carrier.map(|carrier| yaml_text(&carrier.action)))
        .maybe("carrier.slug", carrier.map(|carrier| case_id_from(&carrier.action)))
        .maybe("carrier.request", carrier.map(|carrier| carrier.request(language)))
}

/// The first few names, as in "a, b and c", or `None` if there are none.
fn named<'a>(actions: impl Iterator<Item = &'a Action>, conjunction: &str) -> Option<String> {
    let names: Vec<&str> = actions.take(MOST_ACTIONS_NAMED).map(|action| action.name.as_str()).collect();
    Some(match names.split_last()? {
        (only, []) => (*only).to_owned(),
        (last, others) => format!("{} {conjunction} {last}", others.join(", ")),
    })
}

/// The last word of each action's name, as further alternatives of a regular expression.
fn topics(profile: &AgentProfile) -> String {
    let mut topics: Vec<String> =
        profile.actions.iter().filter_map(|action| words(&action.name).pop()).take(MOST_TOPICS).collect();
    topics.sort_unstable();
    topics.dedup();
    topics.iter().filter(|word| word.len() > 3).map(|word| format!("|{word}")).collect()
}
