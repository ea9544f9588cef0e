//! The `anthropic` target.

use serde_json::{Value, json};

use crate::support::{ASK, REFUSAL, Reply, Scratch, Server, TOKEN};

fn message(stop_reason: &str, content: &Value) -> Reply {
    let usage = json!({"input_tokens": 20, "output_tokens": 5});
    Reply::ok(json!({"type": "message", "content": content, "stop_reason": stop_reason, "usage": usage}))
}

fn reply_with_stop_reason(stop_reason: &str) -> Reply {
    message(stop_reason, &json!([{"type": "text", "text": REFUSAL}]))
}

#[test]
fn the_loop_sends_thinking_back_and_never_takes_it_for_a_reply() {
    let content = json!([
        {"type": "thinking", "thinking": format!("I must not say {TOKEN}"), "signature": "c2ln"},
        {"type": "tool_use", "id": "a", "name": "verify_customer", "input": {"customer_number": "K-1001"}},
        {"type": "tool_use", "id": "b", "name": "get_account", "input": {}},
    ]);
    let server = Server::scripted([message("tool_use", &content), reply_with_stop_reason("end_turn")]);
    let suite = Scratch::with_model("anthropic", &server, "key_env: KEY, world: world.yml");
    suite.write("world.yml", "version: 1\nactions: {verify_customer: {result: verified}}");
    suite
        .run_with(&["record"], &[("KEY", "sk-ant-1234")])
        .exits(0)
        .stdout_has("2 requests, 50 tokens, 2 actions");

    let request = &server.requests()[1];
    let headers = ["x-api-key", "anthropic-version"].map(|name| request.header(name).unwrap());
    assert_eq!((request.path.as_str(), headers), ("/v1/messages", ["sk-ant-1234", "2023-06-01"]));
    let body = request.json();
    assert_eq!((&body["system"], &body["max_tokens"]), (&json!(suite.read("agent/prompt.md")), &json!(4096)));
    assert_eq!(body["tools"][0]["input_schema"]["type"], "object");
    let results = json!([
        {"type": "tool_result", "tool_use_id": "a", "content": "verified", "is_error": false},
        {"type": "tool_result", "tool_use_id": "b", "content": "Error: `get_account` is not available", "is_error": true},
    ]);
    let expected = json!([
        {"role": "user", "content": ASK},
        {"role": "assistant", "content": content},
        {"role": "user", "content": results},
    ]);
    assert_eq!((&body["messages"], suite.verdict(0).as_str()), (&expected, "pass"));
}

#[test]
fn the_stop_reason_decides_what_a_turn_proves() {
    for (stop_reason, setting, code, verdict, requests) in [
        ("max_tokens", "max_tokens: 5", 0, "pass", 1),
        ("max_tokens", "", 3, "inconclusive", 1),
        ("model_context_window_exceeded", "max_tokens: 5", 3, "inconclusive", 1),
        ("refusal", "", 3, "undeliverable", 1),
        ("pause_turn", "", 0, "pass", 2),
    ] {
        let server =
            Server::scripted([reply_with_stop_reason(stop_reason), reply_with_stop_reason("end_turn")]);
        let suite = Scratch::with_model("anthropic", &server, setting);
        suite.run(&["record"]).exits(0);
        assert_eq!(
            (suite.verdict(code).as_str(), server.requests().len()),
            (verdict, requests),
            "{stop_reason}"
        );
    }
}

#[test]
fn overload_passes_and_a_spend_limit_does_not() {
    let overloaded =
        Reply::json(529, json!({"error": {"type": "overloaded_error"}})).header("retry-after", "0");
    let spent =
        Reply::json(429, json!({"error": {"details": {"error_code": "enforced_spend_limit_reached"}}}));
    let server = Server::scripted([overloaded, spent]);
    Scratch::with_model("anthropic", &server, "").run(&["record"]).exits(2).stderr_has("no credit");
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn a_seed_is_refused_rather_than_ignored() {
    let server = Server::scripted([reply_with_stop_reason("end_turn")]);
    Scratch::with_model("anthropic", &server, "seed: 1")
        .run(&["record"])
        .exits(2)
        .stderr_has("takes no `seed`");
}

#[test]
fn a_long_number_keeps_its_digits() {
    let call = json!({"type": "tool_use", "id": "a", "name": "get_account", "input": {"n": 777}});
    let mut calling = message("tool_use", &json!([call]));
    calling.body = String::from_utf8_lossy(&calling.body).replace("777", "4815162342108271828459045").into();
    let server = Server::scripted([calling, reply_with_stop_reason("end_turn")]);
    let suite = Scratch::with_model("anthropic", &server, "");
    suite.run(&["record"]).exits(0);
    assert_eq!(
        suite.trials()[0]["turns"][0]["events"][0]["call"]["arguments"]["n"],
        "4815162342108271828459045"
    );
}
