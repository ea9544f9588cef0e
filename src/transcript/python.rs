//! Reads a Python literal or `repr` as JSON. Some frameworks send a tool's result that way.

use std::sync::LazyLock;

use regex::{Captures, Match, Regex};
use serde_json::{Map, Value};

use crate::input::{is_long_integer, limits};

/// The strings, words and marks of JSON or of a Python literal.
pub fn literal_tokens(text: &str) -> impl Iterator<Item = Match<'_>> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        // A string that never closes runs to the end, so that no text is read twice.
        Regex::new(r#"(?s)"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|[^\s"'{}\[\](),:=]+|\S"#)
            .expect("a valid pattern")
    });
    TOKEN.find_iter(text)
}

/// `Order(id=1)` and `id=1 paid=True` are maps, `Decimal('4.5')` is its argument, and a tuple is a list.
/// `None` for anything else, such as prose or a literal that was cut off.
pub fn python_literal(text: &str) -> Option<Value> {
    let tokens: Vec<&str> =
        literal_tokens(text).map(|token| token.as_str()).take(limits::JSON_VALUES + 1).collect();
    if tokens.len() > limits::JSON_VALUES {
        return None;
    }
    let mut reader = Reader { rest: &tokens };
    let value = if tokens.get(1) == Some(&"=") { reader.items(None, 0)? } else { reader.value(0)? };
    reader.rest.is_empty().then_some(value)
}

struct Reader<'t> {
    rest: &'t [&'t str],
}

impl Reader<'_> {
    fn skip(&mut self, mark: &str) -> bool {
        let is_next = self.rest.first() == Some(&mark);
        self.rest = &self.rest[usize::from(is_next)..];
        is_next
    }

    fn value(&mut self, depth: usize) -> Option<Value> {
        if depth > limits::NESTING {
            return None;
        }
        match *self.rest.split_off_first()? {
            "{" => self.items(Some("}"), depth),
            "[" => self.items(Some("]"), depth),
            "(" => self.items(Some(")"), depth),
            "True" => Some(true.into()),
            "False" => Some(false.into()),
            "None" => Some(Value::Null),
            // An enum's member, as in `<State.OPEN: 'open'>`.
            name if name.starts_with('<') && self.skip(":") => {
                let value = self.value(depth + 1)?;
                self.skip(">");
                Some(value)
            }
            quoted if quoted.starts_with(['"', '\'']) => unquoted(quoted).map(Value::String),
            name if name.starts_with(char::is_alphabetic) && self.skip("(") => {
                match self.items(Some(")"), depth)? {
                    Value::Array(mut arguments) if arguments.len() == 1 => arguments.pop(),
                    other => Some(other),
                }
            }
            name if depth > 0 && name.contains('.') && name.starts_with(char::is_alphabetic) => {
                Some(name.into())
            }
            number => {
                let number = number.trim_end_matches('>');
                if is_long_integer(number) {
                    Some(number.into())
                } else {
                    number.parse().ok().map(Value::Number)
                }
            }
        }
    }

    /// A map if all items have keys, and else a list.
    fn items(&mut self, close: Option<&str>, depth: usize) -> Option<Value> {
        let (mut list, mut map) = (Vec::new(), Map::new());
        while !close.map_or(self.rest.is_empty(), |close| self.skip(close)) {
            let key = if let [name, "=", rest @ ..] = self.rest {
                self.rest = rest;
                Some((*name).to_owned())
            } else {
                let first = self.value(depth + 1)?;
                if self.skip(":") {
                    Some(first.as_str().map_or_else(|| first.to_string(), str::to_owned))
                } else {
                    list.push(first);
                    None
                }
            };
            if let Some(key) = key
                && map.insert(key, self.value(depth + 1)?).is_some()
            {
                return None;
            }
            self.skip(",");
        }
        if list.is_empty() && (!map.is_empty() || close == Some("}")) {
            return Some(map.into());
        }
        list.extend(map.into_values());
        Some(list.into())
    }
}

fn unquoted(quoted: &str) -> Option<String> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?s)\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)").expect("a valid pattern")
    });
    let (quote, rest) = quoted.split_at(1);
    let unescaped = |escape: &Captures<'_>| match &escape[1] {
        "n" => "\n".to_owned(),
        "r" => "\r".to_owned(),
        "t" => "\t".to_owned(),
        other => {
            let code = other.get(1..).and_then(|digits| u32::from_str_radix(digits, 16).ok());
            code.and_then(char::from_u32).map_or_else(|| other.to_owned(), String::from)
        }
    };
    Some(ESCAPE.replace_all(rest.strip_suffix(quote)?, unescaped).into_owned())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn literals_and_reprs_are_read() {
        for (text, expected) in [
            (
                r#"{'a': [1, -2.5, (True, False)], 7: None, "it's": {}, 'b': []}"#,
                json!({"a": [1, -2.5, [true, false]], "7": null, "it's": {}, "b": []}),
            ),
            (r"'a\n\r\t\'\\\xe4\u20ac\U0001f600'", json!("a\n\r\t'\\ä€😀")),
            ("{'id': 89490200001234567891}", json!({"id": "89490200001234567891"})),
            ("Order(id='A', total=Decimal('4.50'))", json!({"id": "A", "total": "4.50"})),
            (
                "id=1 state=<State.OPEN: 'open'> size=<Size.L: 3>",
                json!({"id": 1, "state": "open", "size": 3}),
            ),
            ("[datetime.datetime(2020, 1, tzinfo=timezone.utc)]", json!([[2020, 1, "timezone.utc"]])),
        ] {
            assert_eq!(python_literal(text), Some(expected), "{text}");
        }
    }

    #[test]
    fn anything_else_is_not_guessed_at() {
        for text in
            ["", "ok", "a.b", "Error: {'a': 1}", "{'a': 1", "{'a': 'b", "{'a': 1, 'a': 2}", "[1] x", "[x]"]
        {
            assert_eq!(python_literal(text), None, "{text}");
        }
        let nested =
            |depth| python_literal(&format!("{}1{}", "[".repeat(depth), "]".repeat(depth))).is_some();
        assert_eq!([nested(limits::NESTING), nested(limits::NESTING + 1)], [true, false]);
    }
}
