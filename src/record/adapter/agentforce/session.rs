//! One session with the agent: each message sent once, and its plan fetched while it is to be had.

use reqwest::{Method, StatusCode};
use serde_json::{Value, json};
use uuid::Uuid;

use super::agent_source::{PREVIEWS, SessionRoute};
use super::client::{OrgClient, Request, missing_field};
use super::hosts::origin;
use super::refusal::error_message;
use crate::input::limits;
use crate::record::budget::PrepaidRequests;
use crate::record::{Cost, Stop};
use crate::transcript::agentforce::{Plan, SessionAccount, plan_ids, turn};
use crate::transcript::{Channel, Ending, Turn, UnreadPart};

pub struct Session<'a> {
    client: OrgClient<'a>,
    route: &'a SessionRoute,
    id: String,
    sent: u64,
    fetches_plans: bool,
    end_request: PrepaidRequests<'a>,
    account: SessionAccount,
}

/// What one message brought.
pub struct MessageResult {
    pub turn: Turn,
    pub ending: Ending,
    pub unread: Vec<UnreadPart>,
    /// A `Confirm` message that waits for its answer.
    pub confirm: Option<Value>,
    /// Why its plan could not be had.
    pub lost_plan: Option<String>,
}

fn messages_of(body: &Value) -> &[Value] {
    body["messages"].as_array().map_or(&[], Vec::as_slice)
}

impl<'a> Session<'a> {
    /// The session, and the body that holds its greeting.
    pub async fn start(
        client: OrgClient<'a>,
        route: &'a SessionRoute,
        variables: Vec<Value>,
        fetches_plans: bool,
    ) -> Result<(Self, Value), Stop> {
        let purpose = "start a session";
        let mut body = route.start_fields.clone();
        body["externalSessionKey"] = Uuid::new_v4().to_string().into();
        body["instanceConfig"] = json!({"endpoint": origin(&client.org.domain)});
        body["streamingCapabilities"] = json!({"chunkTypes": ["Text"]});
        body["variables"] = variables.into();
        let path: Vec<&str> = route.start.iter().map(String::as_str).collect();
        let end_request = client.trial.meter.prepay(1).await?;
        let answer = client.send(purpose, Request::agent(Method::POST, &path).body(body)).await?;
        let id =
            answer.json["sessionId"].as_str().ok_or_else(|| missing_field(purpose, "sessionId"))?.to_owned();
        let account = SessionAccount::default();
        Ok((Self { client, route, id, sent: 0, fetches_plans, end_request, account }, answer.json))
    }

    pub async fn send(&mut self, mut message: Value) -> Result<MessageResult, Stop> {
        let (purpose, meter) = ("send a turn", self.client.trial.meter);
        self.sent += 1;
        message["sequenceId"] = self.sent.into();
        let most = Cost { output_tokens: 0, ..meter.costliest_turn() };
        let request = Request::agent(Method::POST, &[self.route.sessions, &[&self.id, "messages"]].concat())
            .body(json!({"message": message, "variables": []}))
            .not_repeatable(most);
        // The plan is paid for first: without it, nothing would show what the turn did.
        let plan_request = meter.prepay(self.fetches_plans.into()).await?;
        let (answer, reservation) = self.client.exchange(&request).await?;
        if answer.status.is_server_error() || answer.status == StatusCode::LOCKED {
            let said = error_message(&answer, self.client.trial.secrets);
            return Err(Stop::crashed(format!(
                "Salesforce answered {said}; the turn may have timed out after an action, so it is not sent again"
            )));
        }
        if !answer.status.is_success() {
            reservation.settle(Cost::REQUEST);
            return Err(self.client.refusal(purpose, &answer));
        }
        let messages =
            answer.json["messages"].as_array().ok_or_else(|| missing_field(purpose, "messages"))?;
        let mut exchange = self.read(&answer.json, self.client.paid_by(&plan_request)).await;
        if self.fetches_plans && plan_ids(messages).is_empty() {
            exchange.lost_plan = Some("the reply names no plan".to_owned());
        }
        let seen = Cost::of_turn(&exchange.turn, None);
        // Actions that cannot be seen are billed all the same.
        let is_blind = exchange.turn.not_captured.contains(&Channel::Calls);
        reservation.settle(if is_blind && seen.actions < most.actions { most } else { seen });
        Ok(exchange)
    }

    /// A greeting is fixed text, unless it names a plan.
    pub async fn read_greeting(&mut self, body: &Value) -> MessageResult {
        let is_fixed = plan_ids(messages_of(body)).is_empty();
        let mut greeting = self.read(body, self.client).await;
        greeting.turn.not_captured.retain(|_| !is_fixed);
        greeting
    }

    async fn read(&mut self, body: &Value, client: OrgClient<'_>) -> MessageResult {
        let messages = messages_of(body);
        let (mut plans, mut plan_bodies, mut lost_plan) = (Vec::new(), Vec::new(), None);
        for id in plan_ids(messages).iter().take(if self.fetches_plans { limits::PLANS } else { 0 }) {
            match self.plan(id, client).await {
                Ok((plan, body)) => {
                    plans.push(plan);
                    plan_bodies.push(body);
                }
                Err(stop) => lost_plan = Some(stop.reason()),
            }
        }
        let confirm = messages.iter().rfind(|message| message["type"] == "Confirm").cloned();
        let (turn, ending) = turn(None, messages.to_vec(), plans);
        let unread = self.account.unread_parts(&turn, body, &plan_bodies);
        MessageResult { turn, ending, unread, confirm, lost_plan }
    }

    async fn plan(&self, id: &str, client: OrgClient<'_>) -> Result<(Plan, Value), Stop> {
        let purpose = "fetch a plan";
        let request = Request::agent(Method::GET, &[&PREVIEWS[..], &[&self.id, "plans", id]].concat());
        let body = client.send(purpose, request).await?.json;
        Ok((Plan::read(body.clone()).ok_or_else(|| missing_field(purpose, "plan"))?, body))
    }

    /// One that cannot be ended expires, so a failure is only mentioned.
    pub async fn end(self) {
        let request = Request::agent(Method::DELETE, &[self.route.sessions, &[&self.id]].concat())
            .header("x-session-end-reason", "UserRequest");
        let ended = self.client.paid_by(&self.end_request).send_unless_gone("end a session", request).await;
        // Salesforce's own CLI never ends a preview, so the call may not exist.
        if let (Err(stop), false) = (ended, self.route.sessions == PREVIEWS) {
            self.client.org.notify(stop.reason());
        }
    }
}
