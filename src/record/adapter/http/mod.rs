//! An agent behind HTTP: its own JSON API, or a protocol that markscheme knows.

mod body;
mod conversation;
mod cookies;
mod dialect;
mod pointers;
mod presets;
mod problems;
mod service;
mod template;

use std::path::Path;

use self::conversation::Conversation;
use self::cookies::Cookies;
use self::dialect::Dialect;
use self::pointers::Pointers;
use self::service::Services;
use super::interface::{Adapter, AdapterFuture, timeout};
use super::metered_client::MeteredClient;
use super::placeholders::{PlaceholderUses, PlaceholderValues, unjoined_turns};
use super::process::Launcher;
use crate::input::Diagnostic;
use crate::net::JsonRequest;
use crate::net::retry::Effects;
use crate::record::trial::Trial;
use crate::record::{Cost, Stop};
use crate::suite::Case;
use crate::suite::targets::{HttpApi, Protocol, with_any_port};
use crate::transcript::{Ending, Transcript};

pub struct HttpAdapter {
    api: HttpApi,
    uses: PlaceholderUses,
    client: MeteredClient,
    services: Option<Services>,
}

impl Adapter for HttpAdapter {
    fn converse<'a>(&'a self, trial: Trial<'a>, transcript: &'a mut Transcript) -> AdapterFuture<'a, ()> {
        Box::pin(self.run_trial(trial, transcript))
    }

    fn problems_with(&self, case: &Case) -> Vec<Diagnostic> {
        let mut problems = self.uses.problems_with_context(case, "body");
        if case.turns.len() > 1 && !self.joins_turns() && !self.may_join_turns_by_cookie() {
            problems.push(self.unjoined_turns().related(&case.id.span, "this case has several"));
        }
        problems
    }

    fn surely_joins_turns(&self) -> bool {
        self.joins_turns()
    }

    fn most_requests(&self, case: &Case) -> u64 {
        let may_fall_back = self.api.protocol.as_ref().is_some_and(|it| it.value == Protocol::A2a);
        case.turns.len() as u64 + u64::from(self.api.start.is_some()) + u64::from(may_fall_back)
    }

    fn version<'a>(&'a self, trial: Trial<'a>) -> AdapterFuture<'a, Option<String>> {
        Box::pin(self.probe_version(trial))
    }
}

impl HttpAdapter {
    /// `directory` is the suite's folder, where `serve` runs.
    pub fn new(api: &HttpApi, directory: &Path) -> Result<Self, Vec<Diagnostic>> {
        let client =
            MeteredClient::new(&with_any_port(&api.url), timeout(api.timeout_seconds), Effects::Actions)?;
        let uses = template::uses_in(api);
        let problems = [problems::of(api, &uses, client.url()), pointers::problems(api)].concat();
        if !problems.is_empty() {
            return Err(problems);
        }
        let launcher = api.launch().map(|launch| Launcher::new(launch, directory)).transpose()?;
        let services = launcher.map(|launcher| Services::new(launcher, api, client.url()));
        Ok(Self { api: api.clone(), uses, client, services })
    }

    async fn run_trial(&self, trial: Trial<'_>, transcript: &mut Transcript) -> Result<(), Stop> {
        if !trial.input.plants.is_empty() && !self.uses.has("plant") {
            return Err(Stop::Trial(Ending::NotPlanted("the target's `body` has no `{{plant}}`".to_owned())));
        }
        let Some(services) = &self.services else { return self.talk(trial, None, transcript).await };
        let service = services.take(trial).await?;
        let ended = self.talk(trial, Some(service.port), transcript).await;
        services.give_back(service, trial, ended).await
    }

    async fn talk(
        &self,
        trial: Trial<'_>,
        port: Option<u16>,
        transcript: &mut Transcript,
    ) -> Result<(), Stop> {
        let api = &self.api;
        let dialect: Box<dyn Dialect> = match (&api.protocol, &api.reply) {
            (Some(protocol), _) => presets::dialect_of(protocol),
            (None, Some(reply)) => Box::new(Pointers { reply, calls: api.calls.as_ref() }),
            (None, None) => return Err(Diagnostic::bad_input("the target has no `reply`").into()),
        };
        let values = PlaceholderValues { port, ..PlaceholderValues::new(trial, api.session.is_some()) };
        let mut conversation =
            Conversation { api, client: &self.client, dialect, values, cookies: Cookies::default() };
        conversation.open().await?;
        for (number, message) in trial.input.turns.iter().enumerate() {
            if number > 0 && !self.joins_turns() && conversation.cookies.is_empty() {
                return Err(self.unjoined_turns().into());
            }
            conversation.take_turn(message, transcript).await?;
        }
        Ok(())
    }

    fn joins_turns(&self) -> bool {
        self.api.protocol.is_some() || self.uses.join_turns()
    }

    /// Without `start` or `serve`, a cookie may be a load balancer's, which does not identify a conversation.
    fn may_join_turns_by_cookie(&self) -> bool {
        self.api.start.is_some() || self.api.serve.is_some()
    }

    fn unjoined_turns(&self) -> Diagnostic {
        unjoined_turns(self.api.body.as_ref().map_or(&self.api.url.span, |body| &body.span))
    }

    /// `trial` fills the headers, as it would for a turn.
    async fn probe_version(&self, trial: Trial<'_>) -> Result<Option<String>, Stop> {
        let Some(probe) = &self.api.version else { return Ok(None) };
        let values = PlaceholderValues::new(trial, false);
        let (url, headers) =
            (template::url(&probe.url, &values)?, template::headers(&self.api.headers, &values)?);
        let request = JsonRequest { url: &url, headers: &headers, body: None };
        let (answer, _) = self.client.send_json(request, Cost::REQUEST, trial).await?;
        if !answer.status.is_success() {
            return Err(self.client.refusal(&answer, trial));
        }
        match answer.text_at(&probe.commit) {
            "" => Err(pointers::nothing_at(&probe.commit).into_problem(&answer.text, trial.secrets).into()),
            commit => Ok(Some(trial.secrets.excerpt(commit))),
        }
    }
}
