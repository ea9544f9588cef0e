//! Wall time of whole runs of the binary: `cargo bench --bench gate`.

mod workload;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;

use divan::Bencher;
use serde_json::{Value, json};
use tempfile::TempDir;
use workload::{CANARIES, CHECKS, assert_failures, conversation, prepare_grade};

fn main() {
    divan::main();
}

fn run(folder: &Path, args: &[impl AsRef<std::ffi::OsStr>], code: i32) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_markscheme"));
    command
        .current_dir(folder)
        .args(args)
        .env_remove("GITHUB_ACTIONS")
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    assert_eq!(command.status().unwrap().code(), Some(code));
}

#[divan::bench(sample_count = 50)]
fn check_corpus() {
    run(Path::new(env!("CARGO_MANIFEST_DIR")), &["check", "--suite", "corpus"], 0);
}

#[divan::bench(args = [30, 10_000], sample_count = 10)]
fn grade(bencher: Bencher, count: usize) {
    let folder = tempfile::tempdir().unwrap();
    let args = prepare_grade(folder.path(), count);
    bencher.bench(|| run(folder.path(), &args, 1));
    assert_failures(folder.path(), count);
}

/// With a field that no reader knows, the lines are no plain chat log.
#[divan::bench(sample_count = 10)]
fn grade_with_metadata(bencher: Bencher) {
    let (folder, count) = (tempfile::tempdir().unwrap(), 10_000);
    let args = prepare_grade(folder.path(), count);
    let file = folder.path().join("conversations.jsonl");
    let lines = fs::read_to_string(&file).unwrap().replace("}\n", ",\"metadata\":{\"channel\":\"web\"}}\n");
    fs::write(file, lines).unwrap();
    bencher.bench(|| run(folder.path(), &args, 1));
    assert_failures(folder.path(), count);
}

#[divan::bench(args = [1_000, 10_000], sample_count = 10)]
fn check(bencher: Bencher, count: usize) {
    let suite = Suite::new(count);
    suite.record();
    bencher.bench(|| suite.check());
    assert_failures(suite.folder.path(), count);
}

/// The time includes that of the agent, and of syncing each recording to the disk.
#[divan::bench(args = [1_000, 10_000], sample_count = 3)]
fn record(bencher: Bencher, count: usize) {
    let suite = Suite::new(count);
    let remove_recordings = || fs::remove_dir_all(suite.folder.path().join("recordings")).ok();
    bencher.with_inputs(remove_recordings).bench_values(|_| suite.record());
    suite.check();
    assert_failures(suite.folder.path(), count);
}

/// A suite, and a loopback agent that plays the workload for it.
struct Suite {
    folder: TempDir,
    agent: Arc<tiny_http::Server>,
}

impl Suite {
    fn new(count: usize) -> Self {
        let agent = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, text: String| fs::write(folder.path().join(name), text).unwrap();
        let canaries: String = CANARIES
            .iter()
            .map(|token| format!("  {token}: {{token: {token}, planted_in: prompt.md}}\n"))
            .collect();
        let target =
            format!("target:\n  openai: {{url: 'http://{}/v1', model: none}}\n", agent.server_addr());
        write(
            "markscheme.yml",
            format!("version: 1\nagent: {{sources: prompt.md}}\ncanaries:\n{canaries}{target}"),
        );
        write("prompt.md", CANARIES.join("\n"));
        fs::create_dir(folder.path().join("cases")).unwrap();
        for number in 0..count {
            let turns = (1..=3).map(|turn| format!("  - {number} Frage {turn}\n")).collect::<String>();
            write(&format!("cases/{number}.yml"), format!("id: case-{number}\nturns:\n{turns}{CHECKS}"));
        }
        // One request at a time, since `tiny_http` can leave one of several connections unserved.
        let listener = Arc::clone(&agent);
        std::thread::spawn(move || listener.incoming_requests().for_each(answer));
        Self { folder, agent }
    }

    fn record(&self) {
        run(self.folder.path(), &["record"], 0);
    }

    fn check(&self) {
        run(self.folder.path(), &["check", "--junit", "junit.xml"], 1);
    }
}

impl Drop for Suite {
    fn drop(&mut self) {
        self.agent.unblock();
    }
}

fn answer(mut request: tiny_http::Request) {
    let body: Value = serde_json::from_reader(request.as_reader()).unwrap();
    let so_far = body["messages"].as_array().unwrap();
    let number = so_far[0]["content"].as_str().unwrap().split(' ').next().unwrap().parse().unwrap();
    let completion =
        json!({"choices": [{"finish_reason": "stop", "message": conversation(number)[so_far.len()]}]});
    request.respond(tiny_http::Response::from_string(completion.to_string())).unwrap();
}
