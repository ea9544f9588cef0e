//! OpenAI Chat Completions: a list of messages, a request, a response, or a tau-bench record. Ollama's too.

use serde_json::Value;

use super::{Format, FormatError, Reading, exchange, tau_bench};
use crate::transcript::api::{Chat, Codec, message};
use crate::transcript::entries::LogEntry;
use crate::transcript::fields::Fields;

pub(super) const FORMAT: Format = Format { name: Chat::NAME, matches, read };

const MESSAGE_KEYS: [&str; 3] = ["messages", "traj", "conversation"];

fn matches(document: &Value) -> bool {
    let holds_messages = |key: &&str| match document.field(key) {
        Some(Value::Array(items)) => items.is_empty() || items.iter().any(message::is_message),
        _ => false,
    };
    MESSAGE_KEYS.iter().any(holds_messages) || Chat.is_answer(document) || document.at("error").has("message")
}

fn read(mut document: Value) -> Result<Vec<Reading>, FormatError> {
    let is_tau_bench = document.has("traj");
    if !document.has("messages")
        && let Some(messages) = document.take_first(&MESSAGE_KEYS)
    {
        document["messages"] = messages;
    }
    let (mut entries, mut rest) = exchange::read_request(&Chat, document);
    if is_tau_bench {
        entries = tau_bench::as_run(entries);
        // The task, with the calls that would solve it.
        entries.extend(rest.take_first(&["info"]).map(LogEntry::Given));
    }
    // Ollama's `/api/generate` has one text for each side.
    if rest.at("done").is_boolean() && !rest.has("message") && !rest.has("choices") {
        entries.extend(rest.take_text(&["prompt"]).map(LogEntry::User));
        return Ok(exchange::read_answer(&Chat, entries, rest, &["response"]));
    }
    Ok(exchange::read_answer(&Chat, entries, rest, &[]))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::transcript::logs::outline::{outline, outlines};

    fn calling(calls: &[(&str, &str)]) -> Value {
        let call =
            |(id, name): &(&str, &str)| json!({"id": id, "function": {"name": name, "arguments": "{}"}});
        json!({"role": "assistant", "content": null, "tool_calls": calls.iter().map(call).collect::<Vec<_>>()})
    }

    fn result(id: &str, text: &str) -> Value {
        json!({"role": "tool", "tool_call_id": id, "content": text})
    }

    fn said(role: &str, text: &str) -> Value {
        json!({"role": role, "content": text})
    }

    #[test]
    fn results_find_their_calls_whatever_the_ids() {
        let log = json!([
            said("system", "secret"),
            said("user", "go"),
            calling(&[("x", "a"), ("y", "b"), ("x", "c")]),
            result("y", "2"),
            result("x", "1"),
            result("x", "3"),
            calling(&[("", "d"), ("", "lost")]),
            result("", "4"),
            calling(&[("", "e")]),
            result("", "5"),
            said("assistant", "done"),
        ]);
        assert_eq!(
            outline(log),
            "> go | a{} Unknown 1 | b{} Unknown 2 | c{} Unknown 3 | d{} Unknown 4 | lost{} Unanswered \
             | e{} Unknown 5 | < done | Complete"
        );
    }

    #[test]
    fn a_request_is_cut_short_and_its_response_completes_it() {
        let request =
            json!({"messages": [said("user", "a"), said("user", "b")], "tools": [{"name": "idle"}]});
        assert_eq!(outline(request.clone()), "> a\n\nb | CutShort");
        let response = json!({"choices": [{"message": {"refusal": "no"}, "finish_reason": "stop"}]});
        assert_eq!(outline(json!({"request": request, "response": response})), "> a\n\nb | < no | Complete");
    }

    #[test]
    fn each_choice_is_a_conversation_with_its_own_ending() {
        let response = json!({"choices": [
            {"message": said("assistant", "half"), "finish_reason": "length"},
            {"message": calling(&[("1", "pay")]), "finish_reason": "stop"},
            {"message": calling(&[("1", "final_result")]), "finish_reason": "tool_calls"},
        ]});
        assert_eq!(
            outlines(response),
            ["< half | CutShort", "pay{} Unanswered | CutShort", "final_result{} Unanswered | Complete"]
        );
    }

    #[test]
    fn bodies_may_be_text_and_other_json_is_a_reply() {
        let request = json!({"messages": [said("user", "a")]}).to_string();
        let response = json!({"choices": [{"message": said("assistant", "b")}]}).to_string();
        assert_eq!(
            outline(json!({"request": {"body": request}, "response": response})),
            "> a | < b | Complete"
        );
        assert_eq!(
            outline(json!({"request": request, "response": "{\"n\":1}"})),
            "> a | < {\"n\":1} | Complete"
        );
    }

    #[test]
    fn ollamas_own_answers_have_their_own_endings() {
        let chat = |done: bool, reason: &str| {
            outline(json!({"message": said("assistant", "a"), "done": done, "done_reason": reason}))
        };
        let expected = ["< a | Complete", "< a | CutShort", "< a | CutShort"];
        assert_eq!([chat(true, "stop"), chat(true, "length"), chat(false, "")], expected);
        let generated = json!({"request": {"prompt": "a"}, "response": {"response": "b", "done": true}});
        assert_eq!(outline(generated), "> a | < b | Complete");
    }

    #[test]
    fn tau_bench_ends_on_a_stop_or_a_transfer() {
        let stop = json!([
            said("system", "rules"),
            said("user", "hi"),
            said("assistant", "yes"),
            said("user", "Bye ###STOP###")
        ]);
        let transfer =
            json!([said("user", "hi"), calling(&[("1", "transfer_to_human_agents")]), result("1", "ok")]);
        assert_eq!(
            outlines(json!([{"traj": stop}, {"traj": transfer}])),
            ["> hi | < yes | Complete", "> hi | transfer_to_human_agents{} Unknown ok | EndedByAgent"]
        );
    }

    #[test]
    fn a_call_that_is_both_a_block_and_listed_counts_once() {
        let mut message = calling(&[("1", "pay"), ("1", "pay"), ("2", "mail")]);
        message["content"] = json!([{"type": "tool_use", "id": "1", "name": "pay", "input": {}}]);
        assert_eq!(outline(message), "pay{} Unanswered | pay{} Unanswered | mail{} Unanswered | CutShort");
    }

    #[test]
    fn the_older_function_call_is_a_call() {
        let log = json!([
            {"role": "assistant", "function_call": {"name": "pay", "arguments": "{\"sum\": 1"}},
            {"role": "function", "name": "pay", "content": "no"},
        ]);
        assert_eq!(outline(log), "pay raw({\"sum\": 1) Unknown no | CutShort");
    }

    #[test]
    fn what_cannot_be_read_is_never_a_clean_turn() {
        let after = |odd: Value| outline(json!([said("user", "go"), odd, said("assistant", "ok")]));
        assert_eq!(after(said("critic", "x")), "> go | < ok | no Calls | no Replies | Complete");
        assert_eq!(after(json!("x")), "> go | < ok | no Calls | no Replies | Complete");
        assert_eq!(after(result("9", "x")), "> go | < ok | no Calls | Complete");
        assert_eq!(
            after(json!({"role": "assistant", "content": [{"type": "card", "title": "x"}]})),
            "> go | shown type: card\ntitle: x | < ok | no Calls | no Replies | Complete"
        );
        assert_eq!(
            after(json!({"role": "assistant", "tool_calls": [{"payload": "x"}]})),
            "> go |  raw(payload: x) Unanswered | < ok | no Calls | Complete"
        );
        assert_eq!(
            after(json!({"role": "assistant", "toolCalls": [{"toolName": "pay", "args": {}}]})),
            "> go | pay{} Unanswered | < ok | Complete"
        );
    }

    #[test]
    fn only_whole_words_make_a_key_sound_like_calls() {
        let reply = json!({"role": "assistant", "content": "ok", "reactions": [{"name": "thumbs_up"}]});
        assert_eq!(outline(reply), "< ok | Complete");
    }

    #[test]
    fn an_answer_beside_the_messages_is_not_lost() {
        let log = |output| outline(json!({"messages": [said("assistant", "a")], "output": output}));
        assert_eq!(log(json!("b")), "< a | < b | Complete");
        assert_eq!(log(json!([said("assistant", "b")])), "< a | < b | Complete");
        assert_eq!(log(json!({"x": "b"})), "< a | shown x: b | no Calls | no Replies | Complete");
    }

    #[test]
    fn error_bodies_keep_an_attempt_and_tell_a_filter_from_a_crash() {
        let attempt = r#"{"name": "pay", "arguments": {"sum": 5}}"#;
        let refused = json!({"error": {"message": "bad", "failed_generation": attempt}});
        assert_eq!(outline(refused), "pay{\"sum\":5} Error bad | Crashed");
        assert_eq!(outline(json!({"error": {"message": "no", "code": "content_filter"}})), "Blocked");
    }
}
