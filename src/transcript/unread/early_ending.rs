//! Tells a field which says that an answer ended early, wherever a gateway or a framework puts it.

use super::flat_json::{Json, Kind};
use crate::transcript::finish::Finish;

/// The early ending that `value` tells of. It stands under `key` in `holder`.
pub fn early_ending(holder: Json<'_>, key: &str, value: Json<'_>) -> Option<Finish> {
    let finish = match key {
        // vLLM puts the stop sequence there.
        "stop_reason" if holder.get("finish_reason").is_some() => match Finish::of(value.as_str()?) {
            Finish::Broken(_) => return None,
            known => known,
        },
        "finish_reason"
        | "finishReason"
        | "native_finish_reason"
        | "raw_finish_reason"
        | "rawFinishReason"
        | "stop_reason"
        | "stopReason"
        | "done_reason"
        | "finish_details"
        | "incomplete_details" => finish_in(value)?,
        "block_reason" | "blockReason" if is_given_reason(value) => Finish::of("content_filter"),
        "amazon-bedrock-guardrailAction" if value.as_str() == Some("INTERVENED") => {
            Finish::of("content_filter")
        }
        // Azure gives this for each of its filters.
        "filtered"
            if value.is_true() && (holder.get("severity").is_some() || holder.get("detected").is_some()) =>
        {
            Finish::of("content_filter")
        }
        "truncated" if value.is_true() && holder.text_at("role") == Some("assistant") => Finish::Length,
        _ => return None,
    };
    if finish.is_early() { Some(finish) } else { None }
}

fn finish_in(value: Json<'_>) -> Option<Finish> {
    match value.kind() {
        Kind::Text(word) => Some(Finish::of(word)),
        // Gemini's Python SDK logs the number of an ending: 0 is none, and 1 is `STOP`.
        Kind::Number(number) if number.as_u64()? > 1 => Some(Finish::of(&number.to_string())),
        _ => ["unified", "type", "reason"].iter().find_map(|key| value.text_at(key)).map(Finish::of),
    }
}

fn is_given_reason(value: Json<'_>) -> bool {
    match value.kind() {
        Kind::Text(word) => !word.is_empty() && !word.ends_with("UNSPECIFIED"),
        _ => value.as_u64().is_some_and(|number| number > 0),
    }
}
