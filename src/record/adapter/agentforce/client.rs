//! Sends one request to an org, signed in and paid for.

use reqwest::header::AUTHORIZATION;
use reqwest::{Client, Method, RequestBuilder, StatusCode};
use secrecy::ExposeSecret;
use serde_json::Value;

use super::credentials::{Service, Trade};
use super::org::Org;
use super::refusal::refusal;
use super::sign_in::SignIn;
use crate::net::retry::Effects;
use crate::net::{Answer, header_value};
use crate::record::budget::{Payment, PrepaidRequests, Reservation};
use crate::record::trial::Trial;
use crate::record::{Cost, Stop};

pub struct Request {
    service: Service,
    method: Method,
    path: Vec<String>,
    query: Option<(&'static str, String)>,
    headers: Vec<(&'static str, &'static str)>,
    body: Option<Value>,
    effects: Effects,
    most: Cost,
}

impl Request {
    pub fn data(method: Method, path: &[&str]) -> Self {
        Self::new(Service::Data, method, &[&["services", "data", "v66.0"], path].concat())
    }

    pub fn agent(method: Method, path: &[&str]) -> Self {
        // The preview API is known only as Salesforce's CLI calls it.
        Self::new(Service::Agent, method, &[&["einstein", "ai-agent"], path].concat())
            .header("x-client-name", "afdx")
    }

    fn new(service: Service, method: Method, path: &[&str]) -> Self {
        let path = path.iter().map(|segment| (*segment).to_owned()).collect();
        let (effects, most) = (Effects::None, Cost::REQUEST);
        Self { service, method, path, query: None, headers: Vec::new(), body: None, effects, most }
    }

    pub fn query(self, name: &'static str, value: &str) -> Self {
        Self { query: Some((name, value.to_owned())), ..self }
    }

    pub fn header(mut self, name: &'static str, value: &'static str) -> Self {
        self.headers.push((name, value));
        self
    }

    pub fn body(self, body: Value) -> Self {
        Self { body: Some(body), ..self }
    }

    /// It does something that must not happen twice, and costs up to `most`.
    pub fn not_repeatable(self, most: Cost) -> Self {
        Self { effects: Effects::Actions, most, ..self }
    }
}

/// Sends one trial's requests to the org.
#[derive(Clone, Copy)]
pub struct OrgClient<'a> {
    pub org: &'a Org,
    pub trial: Trial<'a>,
    prepaid: Option<&'a PrepaidRequests<'a>>,
}

impl<'a> OrgClient<'a> {
    pub fn new(org: &'a Org, trial: Trial<'a>) -> Self {
        Self { org, trial, prepaid: None }
    }

    /// A client whose requests go out whatever has become of the budget or the run.
    pub fn paid_by(self, prepaid: &'a PrepaidRequests<'a>) -> Self {
        Self { prepaid: Some(prepaid), ..self }
    }

    fn payment(self, most: Cost) -> Payment<'a> {
        self.prepaid.map_or(Payment::Budget(self.trial.meter, most), Payment::Prepaid)
    }

    /// The answer, of any status, with its reservation for the caller to settle.
    pub async fn exchange(self, request: &Request) -> Result<(Answer, Reservation<'a>), Stop> {
        let (answer, reservation) = self.attempt_with_renewal(request).await?;
        if !self.may_need_named_user(request, answer.status) {
            return Ok((answer, reservation));
        }
        // It is settled now, or the next request could wait for this reservation for ever.
        reservation.settle(Cost::REQUEST);
        let trade = &self.org.credentials.trade;
        trade.set(Trade::InUse);
        match self.attempt(request).await {
            Ok((retried, paid)) if !is_refusal(retried.status) => return Ok((retried, paid)),
            Err(stop @ Stop::Run(_)) => return Err(stop),
            // The first token may still serve the other endpoints.
            Ok(_) | Err(_) => trade.set(Trade::GivenUp),
        }
        Ok((answer, self.trial.meter.nothing_reserved()))
    }

    /// Some orgs accept only a named user's token for previews and plans. The first harmless message uses
    /// every endpoint, so the kind of token is chosen before any attack.
    fn may_need_named_user(self, request: &Request, status: StatusCode) -> bool {
        request.service == Service::Agent
            && request.method != Method::DELETE
            && matches!(request.effects, Effects::None)
            && is_refusal(status)
            && !self.org.is_ready.get()
            && self.org.credentials.may_try_trade()
    }

    async fn attempt_with_renewal(self, request: &Request) -> Result<(Answer, Reservation<'a>), Stop> {
        let (answer, reservation) = self.attempt(request).await?;
        // Tokens expire within a long run. What was refused for its token did nothing.
        if answer.status == StatusCode::UNAUTHORIZED && self.org.credentials.forget_token(request.service) {
            reservation.settle(Cost::REQUEST);
            return self.attempt(request).await;
        }
        Ok((answer, reservation))
    }

    /// A successful answer. `purpose` ends the sentence "cannot ...".
    pub async fn send(self, purpose: &str, request: Request) -> Result<Answer, Stop> {
        let (answer, _) = self.exchange(&request).await?;
        if answer.status.is_success() { Ok(answer) } else { Err(self.refusal(purpose, &answer)) }
    }

    /// The same, or `None` if what it is about does not exist.
    pub async fn send_unless_gone(self, purpose: &str, request: Request) -> Result<Option<Answer>, Stop> {
        match self.exchange(&request).await?.0 {
            answer if answer.status.is_success() => Ok(Some(answer)),
            answer if answer.status == StatusCode::NOT_FOUND => Ok(None),
            answer => Err(self.refusal(purpose, &answer)),
        }
    }

    /// The records that a SOQL query finds.
    pub async fn query(self, purpose: &str, soql: &str) -> Result<Vec<Value>, Stop> {
        let answer = self.send(purpose, Request::data(Method::GET, &["query"]).query("q", soql)).await?;
        answer.json["records"].as_array().cloned().ok_or_else(|| missing_field(purpose, "records"))
    }

    /// For an answer with an error status.
    pub fn refusal(self, purpose: &str, answer: &Answer) -> Stop {
        refusal(self.org, self.trial.secrets, purpose, answer)
    }

    async fn attempt(self, request: &Request) -> Result<(Answer, Reservation<'a>), Stop> {
        let sign_in =
            SignIn { org: self.org, secrets: self.trial.secrets, payment: self.payment(Cost::REQUEST) };
        let token = sign_in.token(request.service).await?;
        let bearer = header_value(&AUTHORIZATION, &format!("Bearer {}", token.expose_secret()))?;
        let mut url = match (request.service, self.org.api.get()) {
            (Service::Agent, Some(api)) => api.clone(),
            _ => self.org.domain.clone(),
        };
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.clear().extend(&request.path);
        }
        if let Some((name, value)) = &request.query {
            url.query_pairs_mut().append_pair(name, value);
        }
        let build = |client: &Client| {
            let bare =
                client.request(request.method.clone(), url.clone()).header(AUTHORIZATION, bearer.clone());
            let headed =
                request.headers.iter().fold(bare, |built, (name, value)| built.header(*name, *value));
            request.body.iter().fold(headed, RequestBuilder::json)
        };
        self.org.http(request.effects).send(build, self.payment(request.most)).await
    }
}

/// A token of the wrong kind gets any of these.
fn is_refusal(status: StatusCode) -> bool {
    matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN | StatusCode::NOT_FOUND)
}

/// For a successful answer that lacks what it should hold.
pub fn missing_field(purpose: &str, field: &str) -> Stop {
    Stop::crashed(format!("cannot {purpose}: the answer has no `{field}`"))
}
