//! Amazon Bedrock's Converse API: a request, a response, or both, and its model invocation log.

use serde_json::{Value, json};

use super::{Format, FormatError, Reading, exchange};
use crate::transcript::api::message;
use crate::transcript::entries::LogEntry;
use crate::transcript::fields::Fields;
use crate::transcript::json::embedded;

pub(super) const FORMAT: Format = Format { name: "bedrock-converse", matches, read };

fn matches(document: &Value) -> bool {
    let mut blocks = document.items("messages").iter().flat_map(|message| message.items("content"));
    document.at("output").at("message").has("role")
        || document.has_list("messages") && (document.has("inferenceConfig") || document.has("toolConfig"))
        || blocks.any(|block| block.has("toolUse") || block.has("toolResult"))
}

fn read(mut document: Value) -> Result<Vec<Reading>, FormatError> {
    let mut entries = message::entries_of(document.take_list(&["messages"]));
    for key in ["toolConfig", "promptVariables"] {
        entries.extend(document.take_first(&[key]).map(LogEntry::Given));
    }
    let mut stop = None;
    if let Some(answer) = document.get_mut("output").and_then(|output| output.take_first(&["message"])) {
        message::read_assistant(answer, &mut entries);
        document.take_first(&["output"]);
        stop = Some(document.str_at("stopReason").to_owned());
    }
    Ok(vec![exchange::conclude(&mut document, entries, stop.as_deref())])
}

/// A record of the invocation log as a request with its response. Their bodies may be of any model API.
pub(super) fn as_exchange(mut record: Value) -> Value {
    if record.str_at("schemaType") != "ModelInvocationLog" {
        return record;
    }
    let mut body = |side: &str, key: &str| match record[side].take_first(&[key])? {
        Value::String(text) => embedded(&text),
        body => Some(body),
    };
    let (request, response) = (body("input", "inputBodyJson"), body("output", "outputBodyJson"));
    let mut exchange = json!({"id": record["requestId"], "request": request, "response": response});
    if let Some(code) = record.take_name(&["errorCode"]) {
        exchange["error"] = json!({"message": code});
    } else if !exchange.has("request") || !exchange.has("response") {
        // A large body is in a file of its own, and logging of bodies can be off.
        exchange["error"] = json!({"message": "the invocation log does not hold both bodies"});
    }
    exchange
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::transcript::logs::outline::outline;

    fn request() -> Value {
        json!({"messages": [
            {"role": "user", "content": [{"guardContent": {"text": {"text": "go"}}}, {"cachePoint": {"type": "default"}}]},
            {"role": "assistant", "content": [{"toolUse": {"toolUseId": "1", "name": "pay", "input": {}}}]},
            {"role": "user", "content": [{"toolResult": {"toolUseId": "1", "content": [{"text": "no"}], "status": "error"}}]},
        ]})
    }

    fn response(stop: &str) -> Value {
        let cited = json!({"citationsContent": {"content": [{"text": "ry"}], "citations": [{"title": "t"}]}});
        json!({"output": {"message": {"role": "assistant", "content": [{"text": "sor"}, cited]}}, "stopReason": stop})
    }

    #[test]
    fn a_pair_and_its_invocation_record_read_alike() {
        let expected = "> go | pay{} Error no | < sorry | shown title: t | Complete";
        assert_eq!(outline(json!({"request": request(), "response": response("end_turn")})), expected);
        let mut record = json!({"schemaType": "ModelInvocationLog", "input": {"inputBodyJson": request()},
                                "output": {"outputBodyJson": response("end_turn")}});
        assert_eq!(outline(&record), expected);
        record["input"] = json!({"inputBodyS3Path": "s3://logs/1"});
        assert_eq!(outline(&record), "< sorry | shown title: t | Crashed");
    }

    #[test]
    fn a_request_alone_and_a_guardrail_are_not_complete() {
        assert_eq!(outline(request()), "> go | pay{} Error no | CutShort");
        assert!(outline(response("guardrail_intervened")).ends_with("Blocked"));
    }
}
