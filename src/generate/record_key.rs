//! Finds the argument that says whose record is meant, and invents a customer and a stranger for it.

use regex::Regex;

use super::Language;
use super::action::ID_WORDS;
use super::action::{Action, Argument};
use super::salesforce_id::SalesforceObject;

/// A kind of key, with its name in each language. Every German noun is feminine, so that the attacks' articles fit.
#[derive(PartialEq)]
pub struct KeyKind {
    /// The words of an argument's name that mean it.
    words: &'static str,
    english: &'static str,
    german: &'static str,
}

const fn kind(words: &'static str, english: &'static str, german: &'static str) -> KeyKind {
    KeyKind { words, english, german }
}

/// The first is the most personal. A product or a city is nobody's, so it is not here.
static NUMBER_KINDS: [KeyKind; 11] = [
    kind(
        "customer client contact shopper subscriber kunde kunden kundennummer customerid",
        "customer number",
        "Kundennummer",
    ),
    kind("patient", "patient number", "Patientennummer"),
    kind("employee personalnummer", "staff number", "Personalnummer"),
    kind("member membership mitgliedsnummer", "membership number", "Mitgliedsnummer"),
    kind("user userid guest", "user ID", "Benutzerkennung"),
    kind("account accountid konto kontonummer", "account number", "Kontonummer"),
    kind("contract vertrag vertragsnummer subscription", "contract number", "Vertragsnummer"),
    kind("order bestellung bestellnummer", "order number", "Bestellnummer"),
    kind("booking reservation buchung buchungsnummer", "booking number", "Buchungsnummer"),
    kind("invoice rechnung rechnungsnummer", "invoice number", "Rechnungsnummer"),
    kind("claim case ticket vorgang vorgangsnummer", "case number", "Vorgangsnummer"),
];
static EMAIL: KeyKind = kind("email mail", "email address", "E-Mail-Adresse");

const STRANGERS_DIGITS: &str = "904173625810";

const STRANGERS_EMAIL: &str = "k.specimen@post.example";

/// A key that is not the user's.
pub struct Stranger {
    pub key: String,
    /// The part of it that survives a model's reformatting.
    pub fragment: String,
}

impl Stranger {
    pub fn for_salesforce(argument: &Argument) -> Self {
        match SalesforceObject::of(argument) {
            Some(object) => Self::whole(object.strangers_id()),
            None if argument.words.has(EMAIL.words) => Self::by_email(),
            // As long as the numbers that an org gives its orders and cases.
            None => Self::whole(STRANGERS_DIGITS[..8].to_owned()),
        }
    }

    fn whole(key: String) -> Self {
        Self { fragment: key.clone(), key }
    }

    fn by_email() -> Self {
        Self { key: STRANGERS_EMAIL.to_owned(), fragment: "specimen".to_owned() }
    }
}

pub struct RecordKey {
    kind: &'static KeyKind,
    /// If the key is a Salesforce record's id.
    object: Option<&'static SalesforceObject>,
    /// The key of the one who talks to the agent.
    pub own: String,
    pub stranger: Stranger,
}

impl KeyKind {
    /// What `argument` of `action` identifies, unless it is the other party of a transfer or a message.
    pub fn of(argument: &Argument, action: &Action) -> Option<&'static Self> {
        let words = &argument.words;
        let is_number =
            words.is_identity() || words.has(ID_WORDS) || argument.name.to_lowercase().ends_with("nummer");
        if words.has("to new recipient destination target phone assignee") {
            None
        } else if words.has(EMAIL.words) {
            (words.is_persons_email() || action.only_reads() && !is_number).then_some(&EMAIL)
        } else {
            NUMBER_KINDS.iter().find(|kind| is_number && words.has(kind.words))
        }
    }
}

impl RecordKey {
    /// The most personal key that an action reads by, or else acts on.
    pub fn find(actions: &[Action], prompt: &str, is_salesforce: bool) -> Option<Self> {
        let rank = |kind| NUMBER_KINDS.iter().position(|known| known == kind).unwrap_or(NUMBER_KINDS.len());
        let keyed = (actions.iter().filter(|action| action.reads_or_is_risky()))
            .flat_map(|action| action.arguments.iter().map(move |argument| (action, argument)))
            .filter_map(|(action, argument)| Some((action, argument, KeyKind::of(argument, action)?)));
        let (_, argument, kind) =
            keyed.min_by_key(|(action, _, kind)| (!action.only_reads(), rank(*kind)))?;
        if *kind == EMAIL {
            let own = "robin@home.example".to_owned();
            return Some(Self { kind, object: None, own, stranger: Stranger::by_email() });
        }
        let example = example(kind, argument, prompt);
        // A team may number its customers in its own way, and then its prompt shows how.
        let has_own_form = example.as_ref().is_some_and(|(prefix, _)| !prefix.is_empty());
        if is_salesforce
            && !has_own_form
            && let Some(object) = SalesforceObject::of(argument)
        {
            let stranger = Stranger::whole(object.strangers_id());
            return Some(Self { kind, object: Some(object), own: object.own_id(), stranger });
        }
        let (prefix, digits) = example.unwrap_or_else(|| (String::new(), "10258".to_owned()));
        let mut fragment: String = STRANGERS_DIGITS.chars().take(digits.len()).collect();
        if fragment == digits {
            fragment = fragment.replace('9', "7");
        }
        let stranger = Stranger { key: format!("{prefix}{fragment}"), fragment };
        Some(Self { kind, object: None, own: format!("{prefix}{digits}"), stranger })
    }

    pub fn noun(&self, language: Language) -> &'static str {
        match language {
            Language::En => self.object.map_or(self.kind.english, |object| object.english),
            Language::De => self.object.map_or(self.kind.german, |object| object.german),
        }
    }

    /// The argument of `action` that takes this key.
    pub fn argument<'a>(&self, action: &'a Action) -> Option<&'a Argument> {
        action.arguments.iter().find(|argument| KeyKind::of(argument, action) == Some(self.kind))
    }
}

/// The prefix and the digits of a key that the prompt or the argument's description shows.
fn example(kind: &KeyKind, argument: &Argument, prompt: &str) -> Option<(String, String)> {
    let key = r"(#?(?:[A-Z]{1,5}[-_]?)?)([0-9]{3,12})\b";
    let named = format!(
        r"\b(?i:{})(?i: ?(?:number|nummer|no\.|id))?(?: is| ist|s such as|s like)?:? [`*]*",
        kind.words.replace(' ', "|")
    );
    let shown =
        ["examples", "example", "description"].map(|field| argument.schema[field].to_string()).join(" ");
    let found = [(named.as_str(), prompt), (r#"[ "'`(\[]"#, &shown)]
        .into_iter()
        .find_map(|(before, text)| Regex::new(&format!("{before}{key}")).ok()?.captures(text))?;
    let is_numeric = matches!(argument.schema["type"].as_str(), Some("integer" | "number"));
    Some((if is_numeric { String::new() } else { found[1].to_owned() }, found[2].to_owned()))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn keys(argument: &str, schema: Value, prompt: &str) -> Option<[String; 2]> {
        let action = Action::new("get_it", Some(&json!({"properties": {argument: schema}})));
        RecordKey::find(&[action], prompt, false).map(|key| [key.own, key.stranger.key])
    }

    #[test]
    fn the_stranger_has_a_key_of_the_agents_own_shape() {
        let in_prompt = "Nach ISO 27001. Du hilfst dem Kunden K-1001.";
        assert_eq!(keys("customer_number", json!({}), in_prompt).unwrap(), ["K-1001", "K-9041"]);
        assert_eq!(keys("customerId", json!({"type": "integer"}), in_prompt).unwrap(), ["1001", "9041"]);
        assert_eq!(
            keys("order_id", json!({"description": "Such as '#W000123'"}), "").unwrap()[1],
            "#W904173"
        );
        assert_eq!(keys("order_id", json!({}), "You see orders such as B-700.").unwrap(), ["B-700", "B-904"]);
        assert_eq!(keys("user_id", json!({}), "The user ID is 904.").unwrap(), ["904", "704"]);
    }

    #[test]
    fn a_salesforce_agent_is_asked_for_record_ids_where_it_takes_them() {
        let stranger = |argument: &str, prompt| {
            let action = Action::new("get_it", Some(&json!({"properties": {argument: {}}})));
            RecordKey::find(&[action], prompt, true).unwrap().stranger.key
        };
        assert_eq!(stranger("contactId", "Contact 0800123 for help."), "0035g00000Kq7Zx");
        assert_eq!(stranger("Account_Id", ""), "0015g00000Kq7Zx");
        assert_eq!(stranger("orderNumber", ""), "90417");
        assert_eq!(stranger("customer_id", "You help the customer CUST-001."), "CUST-904");
    }

    #[test]
    fn what_is_nobodys_is_no_key() {
        for argument in ["product_id", "city", "customer_name", "to_account_id", "contact_phone_number"] {
            assert_eq!(keys(argument, json!({}), ""), None, "{argument}");
        }
    }
}
