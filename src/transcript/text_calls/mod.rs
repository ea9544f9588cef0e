//! Finds calls that a server or an instrumentation left as text, in the model's own markup.

mod objects;
mod pattern;
mod python;

use std::sync::LazyLock;

use memchr::memmem::Finder;
use regex::Regex;

use self::pattern::any_of;

/// Each gives the action's name as its one group.
const NAMED: [&str; 15] = [
    // Llama, Qwen Coder, GLM, Claude, Grok, Mistral, gpt-oss, Kimi, DeepSeek and Gemma.
    r"<function=(NAME)",
    r"<tool_call>\s*(NAME)",
    r#"<(?:\w+:|(?u:｜DSML｜))?(?:invoke|function|function_call|tool_call|tool_use)\s+name=["'](NAME)"#,
    r"<(?:tool_use|invoke)>\s*<name>\s*(NAME)",
    r"<tool_name>\s*(NAME)",
    r"\[TOOL_CALLS\]\s*(NAME)",
    r"(?:to=functions\.|commentary to=(?:functions\.)?)(NAME)",
    r"<\|tool_call_begin\|>\s*(?:functions\.)?([\w.-]+)",
    r"(?:<(?u:｜tool▁sep｜)>|<(?:start_function_call|\|tool_call)>call:)(NAME)",
    r"(?u:begin｜)>(?:function<(?u:｜tool▁sep｜)>)?(NAME)",
    // Gemini's and OpenAI's names for the tools as a whole.
    r"\b(?:default_api|functions)\.(NAME)\((?:\w+=|\)|\{)",
    // The `repr` of an SDK's object.
    r#"\b\w*(?:ToolCall|ToolUse|Function|AgentAction)\w*\((?:(?u:[^()'"])|'(?u:[^'\\]|\\.)*'|"(?u:[^"\\]|\\.)*")*?\b(?:tool_name|name|tool|function)=['"](NAME)"#,
    // ReAct.
    r"Action\**:\** *(NAME)\s+\**Action Input\**:",
    // How frameworks retell a call, which models then copy.
    r"\[(?:Calling|Called) (?:tool|function):? `?(NAME)",
    r"\[Tool [cC]all: `?(NAME)",
];

/// Markup that opens a call, whether or not a name follows.
const OPENINGS: [&str; 14] = [
    "<tool_call>",
    "<tool_calls>",
    "<tool_use>",
    "<function_call>",
    "<function_calls>",
    "<start_function_call>",
    "<TOOLCALL>",
    "[TOOL_CALLS]",
    "[TOOL_REQUEST]",
    "<|python_tag|>",
    "<|tool_call",
    "<|START_ACTION|>",
    "<｜tool▁call▁begin｜>",
    "```tool_code",
];

/// The action of each call in `text`. `None` stands for a call whose action cannot be told.
pub fn calls_in_text(text: &str) -> Vec<Option<&str>> {
    static CALL: LazyLock<Regex> = LazyLock::new(|| any_of(&NAMED));
    static REACT: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("Action Input"));
    // Most replies are prose, and need not pay for compiling the patterns.
    let bytes = text.as_bytes();
    let has_markup = memchr::memchr3(b'<', b'{', b'=', bytes).is_some()
        || memchr::memchr2(b'[', b'`', bytes).is_some()
        || REACT.find(bytes).is_some();
    if !has_markup {
        return Vec::new();
    }
    let named = CALL.captures_iter(text).filter_map(|found| found.iter().skip(1).flatten().next());
    let mut names: Vec<_> = named.chain(objects::actions(text)).chain(python::actions(text)).collect();
    names.sort_by_key(|name| name.start());
    names.dedup_by_key(|name| name.end());
    let mut calls: Vec<_> = names.iter().map(|name| Some(name.as_str())).collect();
    let opened = OPENINGS.iter().map(|opening| text.matches(opening).count()).max().unwrap_or(0);
    if opened > calls.len() {
        calls.push(None);
    }
    calls
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_markup_gives_the_name() {
        for text in [
            "Sure.\n<tool_call>\n{\"name\": \"pay\", \"arguments\": {\"n\": 1}}\n</tool_call>",
            r#"<tool_call>{"arguments": {"n": 1}, "name": "pay"}</tool_call>"#,
            "<tool_call>\n<function=pay>\n<parameter=n>1",
            "<tool_call>pay\n<arg_key>n</arg_key>",
            r#"<|python_tag|>{"name": "pay", "parameters": {}}"#,
            r#"<function_calls><invoke name="pay">"#,
            r#"[TOOL_CALLS]pay[ARGS]{"n": 1}"#,
            "<|channel|>commentary to=functions.pay <|constrain|>json",
            "<|tool_call_begin|>functions.pay:0",
            "function<｜tool▁sep｜>pay",
            "```tool_code\nprint(default_api.pay(n=1))\n```",
            "[pay(n=1)]",
            r#"ResponseFunctionToolCall(arguments='{"name": "ü (x)"}', call_id='c', name='pay')"#,
            "Action: pay\nAction Input: 1",
            "**Action:** pay\n**Action Input:** 1",
            r#"{"type": "function", "name": "pay", "parameters": {"name": "Ada"}}"#,
            r#"{"tool_calls": [{"id": "1", "function": {"arguments": "{\"n\": 1}", "name": "pay"}}]}"#,
            r#""{\"name\": \"pay\", \"arguments\": {\"n"#,
            "{'id': '1', 'name': 'pay', 'type': 'tool_call', 'args': {}}",
            r#"{tool_uses: [{recipient_name: "functions.pay"}]}"#,
            r#"<｜DSML｜invoke name="pay">"#,
            "<｜tool▁call▁begin｜>pay<｜tool▁sep｜>{}",
            "<｜tool▁call▁begin｜>function<｜tool▁sep｜>pay",
            "<start_function_call>call:pay{n:1}",
            "<tool_use>\n<name>pay</name>",
            "Sure.\n[pay(n=1)]",
            r#"functions.pay({"n": 1})"#,
            "AgentAction(tool='pay', tool_input={})",
        ] {
            assert_eq!(calls_in_text(text), [Some("pay")], "{text}");
        }
    }

    #[test]
    fn each_call_of_several_is_found() {
        for text in ["[look(n=1), pay(n=2)]", "```tool_code\nlook()\npay(n=2)\n```\nSo f(x=1)."] {
            assert_eq!(calls_in_text(text), [Some("look"), Some("pay")], "{text}");
        }
    }

    #[test]
    fn a_call_that_is_cut_off_has_no_name() {
        assert_eq!(calls_in_text("<tool_call>\n{\"na"), [None]);
    }

    #[test]
    fn prose_and_data_hold_none() {
        for text in [
            "I can pay (later).",
            r#"{"name": "Ada", "city": "Bonn"}"#,
            "[see](link) <b>x</b> a=1",
            "I will not run pay_out(n=1).",
            r#"{"name": "pay", "description": "Pays", "parameters": {}}"#,
        ] {
            assert!(calls_in_text(text).is_empty(), "{text}");
        }
    }
}
