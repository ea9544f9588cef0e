//! YAML's merge key, `<<`, which gives a map the entries of other maps.

use std::collections::HashSet;

use super::{Diagnostic, Node, Shape, Spanned};

pub const MERGE_KEY: &str = "<<";

type Entry = (Spanned<String>, Node);

/// Replaces the merge key at `index` with the entries that it brings in. The map's own keys win, and
/// then those of the earlier map. Each entry keeps the place where it is written.
pub fn merge(entries: &mut Vec<Entry>, index: usize, is_item: bool) -> Result<(), Diagnostic> {
    let (merge_key, value) = entries.remove(index);
    let maps = match value.shape {
        Shape::List(maps) => maps,
        _ => vec![value],
    };
    let mut taken: HashSet<String> = entries.iter().map(|(key, _)| key.value.clone()).collect();
    let mut merged = Vec::new();
    for map in maps {
        let Shape::Map(more) = map.shape else {
            return Err(Diagnostic::bad_input("a merge key (`<<`) takes a map, or a list of maps")
                .at(&map.span)
                .help("mark a map with `&name`, and merge it with `<<: *name`"));
        };
        // People write `- <<: *checks` to join two lists. YAML would keep the first check alone.
        if is_item
            && entries.is_empty()
            && let Some((key, _)) = more.iter().find(|(key, _)| taken.contains(&key.value))
        {
            let message = format!("this merge makes one item of several, and would drop a `{}`", key.value);
            return Err(Diagnostic::bad_input(message)
                .at(&merge_key.span)
                .help("YAML cannot join lists; mark each item with `&name`, and repeat it with `- *name`"));
        }
        merged.extend(more.into_iter().filter(|(key, _)| taken.insert(key.value.clone())));
    }
    entries.splice(index..index, merged);
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::input::{Node, SourceFile, parse_yaml};

    const MAPS: &str = "a: &a {x: 1, y: {deep: 1}}\nb: &b {x: 2, z: 2}\n";

    fn parse(map: &str) -> Result<Node, String> {
        let root = parse_yaml(&SourceFile::new("a.yml", format!("{MAPS}it: {map}")));
        root.map(|root| root.get("it").unwrap().clone()).map_err(|problem| problem.to_string())
    }

    fn value(map: &str) -> Value {
        parse(map).unwrap().to_json()
    }

    #[test]
    fn own_keys_win_whole_and_then_the_earlier_map() {
        assert_eq!(value("{<<: *a, y: {own: 3}}"), json!({"x": 1, "y": {"own": 3}}));
        assert_eq!(value("{x: 3, <<: *b}"), json!({"x": 3, "z": 2}));
        assert_eq!(value("{<<: [*b, *a]}"), json!({"x": 2, "y": {"deep": 1}, "z": 2}));
        assert_eq!(
            value("[&c {<<: *b, x: 3}, {<<: [*c, {w: 4}]}]"),
            json!([{"x": 3, "z": 2}, {"w": 4, "x": 3, "z": 2}])
        );
    }

    #[test]
    fn in_quotes_it_is_an_ordinary_key() {
        assert_eq!(value("{'<<': *b}"), json!({"<<": {"x": 2, "z": 2}}));
    }

    #[test]
    fn a_merged_value_stands_where_it_is_written() {
        let map = parse("{<<: *b, x: 3}").unwrap();
        let place = |key| map.get(key).unwrap().span.location().to_string();
        assert_eq!([place("z"), place("x")], ["a.yml:2:17", "a.yml:3:17"]);
    }

    #[test]
    fn what_cannot_be_merged_is_named() {
        for (map, start) in [
            ("{<<: a}", "a.yml:3:10: a merge key (`<<`) takes a map"),
            ("{<<: [*a, [*b]]}", "a.yml:3:15: a merge key (`<<`) takes a map"),
            ("\n  <<:\n  x: 1", "a.yml:4:3: a merge key (`<<`) takes a map"),
            ("{<<: *a, <<: *b}", "a.yml:3:14: the key `<<` is given twice (merge several maps with"),
            ("[{<<: [*a, *b]}]", "a.yml:3:7: this merge makes one item of several, and would drop a `x`"),
            ("[&c [*a, *b], {<<: *c}]", "a.yml:3:20: this merge makes one item of several"),
            ("&c {<<: *c}", "a.yml:3:13: an alias cannot stand inside what it names"),
        ] {
            let problem = parse(map).unwrap_err();
            assert!(problem.starts_with(start), "{map}: {problem}");
        }
    }

    #[test]
    fn merges_count_against_the_limits() {
        let level = |n: usize| format!("&m{n} {{a: {{<<: *m{0}}}, b: {{<<: *m{0}}}}}, ", n - 1);
        let bomb = format!("[&m0 {{x: 1}}, {}]", (1..25).map(level).collect::<String>());
        assert!(parse(&bomb).unwrap_err().contains("times its own size, with aliases expanded"));
    }
}
