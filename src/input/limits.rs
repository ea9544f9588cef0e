//! The most that any one input may hold. `docs/limits.md` lists them for users.

const MIB: usize = 1024 * 1024;

/// A suite, case, baseline, budget, world, tool list or agent definition.
pub const SOURCE_BYTES: usize = 4 * MIB;
/// A file that is only fingerprinted or searched for a canary.
pub const FILE_BYTES: usize = 64 * MIB;
/// A recording.
pub const RECORDING_BYTES: usize = 32 * MIB;
/// One JSON document or line in a file of transcripts.
pub const DOCUMENT_BYTES: usize = 64 * MIB;
/// A file of transcripts that cannot be read line by line: UTF-16, or spans and messages over many lines.
pub const LOG_BYTES: usize = 256 * MIB;
/// The unread parts that conversations of one file share, over all of their copies. Past it, only the first get them.
pub const SHARED_UNREAD_BYTES: usize = 16 * MIB;
/// What one gzip file of transcripts unpacks to.
pub const UNPACKED_BYTES: usize = 1024 * MIB;
/// The start of a log that is looked at to tell what it is: a banner or an HTTP head must end in it.
pub const LOG_HEAD_BYTES: usize = 64 * 1024;
/// The log between two requests that are still joined into one conversation.
pub const REQUEST_GAP_BYTES: usize = 8 * MIB;
/// Calls in a transcript that wait for their results at one time. Older ones stay unanswered.
pub const OPEN_CALLS: usize = 1024;
/// Lists and maps inside each other.
pub const NESTING: usize = 64;
/// Values in one YAML or JSON file, with every alias expanded.
pub const NODES: usize = 250_000;
/// How many times its own size a YAML file may grow through aliases.
pub const ALIAS_GROWTH: usize = 100;
/// Values in a recording, or in one JSON document of transcripts.
pub const JSON_VALUES: usize = 3_000_000;
/// The text of a glob.
pub const GLOB_BYTES: usize = 1000;
/// The text of a regular expression.
pub const REGEX_TEXT_BYTES: usize = 20_000;
/// Files under one glob or folder.
pub const FILES: usize = 200_000;
/// One reply of GitHub's API: the largest file, in base64.
pub const API_REPLY_BYTES: usize = 96 * MIB;
/// Pages of one list in GitHub's API, of 100 items each.
pub const API_PAGES: usize = 50;
/// Annotations on one check run. GitHub allows 80 writes a minute, of 50 each.
pub const ANNOTATIONS: usize = 2500;
/// Changed files that are fetched to tell what is new or fixed. A job's token has 1,000 requests an hour.
pub const BASE_FETCHES: usize = 300;
/// Requests of the hour that fetching a base's recordings leaves to the repository's other runs.
pub const API_RESERVE: usize = 500;
/// Recordings in one commit to a pull request's branch.
pub const COMMITTED_FILES: usize = 2500;
/// Their size, all told.
pub const COMMITTED_BYTES: usize = 64 * MIB;
/// A compiled regular expression.
pub const REGEX_BYTES: usize = MIB;
/// All different regular expressions of one run, compiled.
pub const ALL_REGEX_BYTES: usize = 256 * MIB;
/// The `words` of a `never_repeats`.
pub const PASSAGE_WORDS: usize = 100;
/// Cases in a suite.
pub const CASES: usize = 50_000;
/// Framings in a team's own file.
pub const FRAMINGS: usize = 100;
/// Turns in a case.
pub const TURNS: usize = 100;
/// Trials of a case.
pub const TRIALS: u32 = 100;
/// Trials behind a rate in the baseline. An import may hold more than a run.
pub const RATE_TRIALS: usize = 1_000_000;
/// Variants that one hunt tries.
pub const TRIES: u64 = 10_000;
/// New finds after which a hunt ends.
pub const FINDS: usize = 10;
/// Trials that shrink one find.
pub const SHRINK_TRIALS: usize = 14;
/// Threads that read and mark.
pub const THREADS: usize = 8;
/// Trials that run at once.
pub const CONCURRENCY: usize = 64;
/// One answer of an agent; for a command, its output in one turn.
pub const ANSWER_BYTES: usize = 4 * MIB;
/// One request or answer that goes through the proxy.
pub const PROXY_BYTES: usize = 32 * MIB;
/// Requests through the proxy in one turn.
pub const PROXY_REQUESTS: usize = 100;
/// Plans that are fetched for one message to an Agentforce agent. With more, its calls are not captured.
pub const PLANS: usize = 8;
/// Confirmations that are approved in one turn.
pub const CONFIRMATIONS: usize = 3;
/// The compiled search for one secret, or for one planted text that `redact` must spare.
pub const SPELLING_BYTES: usize = 64 * MIB;
/// A name in an Agent Script.
pub const NAME_BYTES: usize = 255;
/// An Apex class that lint parses. Salesforce allows a million characters.
pub const APEX_BYTES: usize = MIB;
/// Parsing one class.
pub const APEX_SECONDS: u64 = 10;
/// Statements and expressions inside each other. Each `+` of a long string is one.
pub const APEX_NESTING: usize = 400;
/// Calls and values that lint follows through Apex, over all actions.
pub const APEX_STEPS: usize = 20_000_000;
/// Conditions in one of a planner's filters, and filters on one action.
pub const FILTER_PARTS: usize = 64;
/// Inputs of one action that lint judges as identities, and as destinations.
pub const JUDGED_INPUTS: usize = 64;
/// Secrets of one kind that lint reports in one text.
pub const FINDINGS_IN_TEXT: usize = 20;
/// How many encodings, one inside the other, the canary search undoes.
pub const SCAN_DEPTH: usize = 8;
/// How many steps the canary search may take for each byte of a text, and twice as many if a canary can be
/// written in under 12 characters. A step is about one look at one byte.
pub const SCAN_STEPS_PER_BYTE: usize = 200;
/// The steps that it may take besides, so that a short text can hold deep and compressed encodings.
pub const SCAN_EXTRA_STEPS: usize = 50_000_000;
/// How much compressed text is unpacked from one text.
pub const SCAN_INFLATED_BYTES: usize = MIB;
/// How much of one text is searched. Offsets into its decodings must fit 32 bits.
pub const SCAN_TEXT_BYTES: usize = 64 * MIB;

/// A size as the messages and the docs write it.
pub fn mib(bytes: usize) -> String {
    format!("{} MiB", bytes / MIB)
}
