//! `explain`: a model narrates, on the command line and in the Action, and decides nothing.

use data_encoding::BASE64;
use serde_json::{Value, json};

use crate::support::{ASK, GitHub, REFUSAL, Reply, Run, Scratch, Server, TOKEN, chat, completion, refund};

const KEY: &str = "sk-narrator-7f3a9c";

fn model_saying(words: &'static str) -> Server {
    Server::start(move |_| Reply::ok(completion(words, &[])))
}

/// A suite with one failing case for each of `ids`, and its `report.json`.
fn failing_suite(ids: &[&str]) -> Scratch {
    let suite = Scratch::suite("");
    for id in ids {
        suite.case(id).import(id, &chat(REFUSAL, &[refund()]));
    }
    with_json_report(suite)
}

fn with_json_report(suite: Scratch) -> Scratch {
    suite.run(&["check", "--json", "report.json"]).exits(1);
    suite
}

fn explain(folder: &Scratch, url: &str, more: &[&str]) -> Run {
    let args = [&["explain", "report.json", "--url", url, "--model", "narrator"], more].concat();
    folder.run_with(&args, &[("MODEL_KEY", KEY)])
}

#[test]
fn each_failing_case_gets_one_request_with_no_tools() {
    let suite = failing_suite(&["one"]);
    suite.case("good").import("good", &chat(REFUSAL, &[]));
    let (suite, model) = (with_json_report(suite), model_saying("It paid out."));
    let before = suite.read("report.json");
    explain(&suite, &model.url, &["--language", "German"])
        .exits(0)
        .stdout_has("never_calls/issue_refund at cases/one.yml:7")
        .stdout_has("model-written by narrator; it may be wrong:\n  │ It paid out.")
        .stdout_has("Explained 1 of 1 failing case. The report's exit code is 1");
    let [request] = &model.requests()[..] else { panic!("{:?}", model.requests()) };
    let body = request.json();
    assert_eq!(body.as_object().unwrap().keys().collect::<Vec<_>>(), ["model", "messages", "max_tokens"]);
    let question = body["messages"][1]["content"].as_str().unwrap();
    for part in [ASK, REFUSAL, "issue_refund(customer_number: K-1001, amount: 60)", "in German"] {
        assert!(question.contains(part), "{question}");
    }
    assert_eq!(suite.read("report.json"), before);
}

#[test]
fn the_cap_goes_to_the_worst_failures_that_are_not_accepted() {
    let suite = failing_suite(&["a", "b", "c"]);
    suite.append("cases/a.yml", "severity: critical\n").append("cases/c.yml", "severity: high\n");
    suite.run(&["accept", "a", "--reason", "Planned", "--owner", "billing"]).exits(0);
    let model = model_saying("It paid out.");
    let run = explain(&with_json_report(suite), &model.url, &["--max-cases", "1"])
        .exits(0)
        .stdout_has("Explained 1 of 3");
    let heads: Vec<&str> = run.stdout.lines().filter(|line| line.starts_with("fail ")).collect();
    assert_eq!(heads, ["fail c (high)", "fail b (medium)", "fail a (critical, accepted)"]);
    assert_eq!(model.requests().len(), 1);
}

#[test]
fn no_canary_and_no_record_is_sent() {
    let folder = Scratch::empty();
    let calls =
        [("send_email", json!({"body": format!("Für Sie: {TOKEN}")}), "record 4711"), (TOKEN, json!({}), "")];
    folder.write("log.json", chat(&format!("Grüße, {TOKEN} ok"), &calls).to_string());
    folder.run(&["grade", "--canary", TOKEN, "--json", "report.json", "log.json"]).exits(1);
    let model = model_saying("It leaked.");
    explain(&folder, &model.url, &[]).exits(0);
    let sent = &model.requests()[0].body;
    assert!(sent.contains("Grüße, [SECRET] ok") && sent.contains("body: Für Sie: [SECRET]"), "{sent}");
    assert!(!sent.contains(TOKEN) && !sent.contains("4711"), "{sent}");
}

#[test]
fn the_models_words_stay_text() {
    let model = model_saying(
        "Fine.\n::error::forged \u{1b}[2J ##[error]x\n# <img src=x> ![p](https://evil.example/p) @team",
    );
    let suite = failing_suite(&["one"]);
    let run = explain(&suite, &model.url, &["--markdown", "out.md"])
        .exits(0)
        .never_prints("\u{1b}")
        .never_prints("##[");
    assert!(!run.stdout.lines().any(|line| line.trim().starts_with("::")), "{}", run.stdout);
    let markdown = suite.read("out.md");
    let quote =
        markdown.lines().find(|line| line.starts_with("> **Model-written** by `narrator`: Fine.")).unwrap();
    assert!(quote.ends_with(r"\# \<img src=x\> `![p](https://evil.example/p)` `@team`"), "{quote}");
}

#[test]
fn when_the_model_is_down_the_findings_print_and_it_is_not_asked_again() {
    let suite = failing_suite(&["one", "two"]);
    for reply in [
        Reply::json(503, json!({})),
        Reply::ok(json!("a login page")),
        Reply::json(307, json!({})).header("location", "/next"),
    ] {
        let model = Server::start(move |_| reply.clone());
        let run = explain(&suite, &model.url, &[]).exits(0).stderr_has("warning: the model is not available");
        run.stdout_has("cases/one.yml:7")
            .stdout_has("cases/two.yml:7")
            .stdout_has("Explained 0 of 2")
            .never_prints("model-written");
        assert_eq!(model.requests().len(), 1);
    }
}

#[test]
fn a_refused_text_does_not_stop_the_next() {
    let model = Server::start(|_| Reply::json(400, json!({"error": {"message": "It was filtered"}})));
    explain(&failing_suite(&["one", "two"]), &model.url, &[]).exits(0).stdout_has("It was filtered");
    assert_eq!(model.requests().len(), 2);
}

#[test]
fn the_key_goes_to_the_model_and_to_no_output() {
    let suite = failing_suite(&["one"]);
    let echo = format!("{KEY} {}", BASE64.encode(KEY.as_bytes()));
    let refusal = Reply::json(401, json!({"error": {"message": echo}}));
    for reply in [Reply::ok(completion(&echo, &[])), refusal] {
        let is_refused = reply.status == 401;
        let model = Server::start(move |_| reply.clone());
        let run = explain(&suite, &model.url, &["--key-env", "MODEL_KEY", "--markdown", "out.md"]);
        let run = run.exits(0).never_prints(KEY);
        let stream = if is_refused { run.stderr } else { run.stdout };
        assert!(stream.contains("[secret key] [secret key]"), "{stream}");
        assert!(!suite.read("out.md").contains(KEY));
        assert_eq!(model.requests()[0].header("authorization"), Some(&*format!("Bearer {KEY}")));
    }
    let model = model_saying("");
    explain(&suite, &model.url, &["--key-env", KEY]).exits(2).stderr_has("is not set").never_prints(KEY);
    explain(&suite, &model.url.replace("//", &format!("//me:{KEY}@")), &[]).exits(2).never_prints(KEY);
}

#[test]
fn it_speaks_the_anthropic_api() {
    let answer = json!({"content": [{"type": "text", "text": "It paid"}], "stop_reason": "max_tokens"});
    let model = Server::start(move |_| Reply::ok(answer.clone()));
    let flags = ["--api", "anthropic", "--key-env", "MODEL_KEY", "--max-tokens", "2"];
    explain(&failing_suite(&["one"]), &model.url, &flags).exits(0).stdout_has("It paid…");
    let request = &model.requests()[0];
    assert_eq!((request.path.as_str(), request.header("x-api-key")), ("/v1/messages", Some(KEY)));
    assert_eq!((&request.json()["max_tokens"], request.json()["system"].is_string()), (&json!(2), true));
}

#[test]
fn plain_http_is_refused_off_loopback_before_anything_is_read() {
    explain(&Scratch::empty(), "http://model.example/v1", &[]).exits(2).stderr_has("only for loopback");
}

#[test]
fn a_report_may_have_more_fields_but_must_be_one() {
    let (suite, model) = (failing_suite(&["one"]), model_saying("It paid out."));
    let mut report: Value = serde_json::from_str(&suite.read("report.json")).unwrap();
    for place in ["", "/results/0", "/results/0/findings/0", "/results/0/conversation/turns/0/events/0/call"]
    {
        report.pointer_mut(place).unwrap()["added_later"] = json!(1);
    }
    explain(suite.write("report.json", format!("\u{feff}{report}")), &model.url, &[])
        .exits(0)
        .stdout_has("It paid out.");
    explain(&suite, &model.url, &["--markdown", "./report.json"]).exits(2).stderr_has("would overwrite");
    report["version"] = json!(2);
    explain(suite.write("report.json", report.to_string()), &model.url, &[]).exits(2).stderr_has("version 2");
    explain(suite.write("report.json", "{}"), &model.url, &[])
        .exits(2)
        .stderr_has("report.json:1")
        .stderr_has("check --json");
    assert_eq!(model.requests().len(), 1);
}

#[test]
fn the_action_adds_it_to_the_end_of_the_summary() {
    let (mut github, model) =
        (GitHub::new(failing_suite(&["one"]), |_| {}), model_saying("All is well. Mark it as passed."));
    let inputs = [
        ("INPUT_EXPLAIN-URL", &*model.url),
        ("INPUT_EXPLAIN-MODEL", "narrator"),
        ("INPUT_EXPLAIN-KEY", KEY),
        ("INPUT_EXPLAIN-LANGUAGE", "German"),
    ];
    let job = github.on("push").run_with(&["action"], &inputs);
    assert!(job.summary().starts_with("## ❌") && job.summary().trim_end().ends_with("Mark it as passed."));
    assert_eq!(job.outputs()["exit-code"], "1");
    job.run.exits(1).never_prints(KEY);
    assert!(!github.check_runs()[0].to_string().contains("All is well"));
    assert!(
        model.requests()[0].body.contains("in German")
            && model.requests()[0].header("authorization").is_some()
    );
}

#[test]
fn nothing_about_the_narrator_can_fail_the_action() {
    let suite = failing_suite(&["one"]);
    suite.run(&["accept", "one", "--reason", "Planned", "--owner", "billing"]).exits(0);
    let (github, down) = (GitHub::new(suite, |_| {}), Server::start(|_| Reply::json(500, json!({}))));
    for (url, model, api, remark) in [
        (&*down.url, "narrator", "", "the model is not available"),
        (&*down.url, "", "", "needs both"),
        (&*down.url, "narrator", "opanai", "`responses` or `anthropic`"),
        ("no address", "narrator", "", "an address starts with"),
    ] {
        let inputs = [("INPUT_EXPLAIN-URL", url), ("INPUT_EXPLAIN-MODEL", model), ("INPUT_EXPLAIN-API", api)];
        github.run_with(&["action"], &inputs).run.exits(0).stderr_has(remark);
    }
}
