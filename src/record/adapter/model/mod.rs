//! Makes an agent of a model: a prompt, a tool list, and a loop in which a world answers the calls.

mod anthropic;
mod chat;
mod client;
mod form;
mod prompt;
mod provider;
mod registry;
mod responses;

use std::num::NonZeroU32;

use reqwest::header::{HeaderMap, HeaderName};
use serde_json::{Value, json};
use url::Url;

pub use self::client::{Completion, ModelClient, Query, Unanswered};
use self::form::RequestForm;
use self::prompt::Prompt;
use self::provider::{AnsweredCall, Provider, RequestParts, request_body};
use self::registry::provider_for;
use super::interface::{Adapter, AdapterFuture, SuiteInputs, timeout};
use super::metered_client::MeteredClient;
use crate::input::Diagnostic;
use crate::net::retry::Effects;
use crate::net::{Answer, JsonRequest, header_name, header_value};
use crate::record::budget::{DEFAULT_MAX_TOKENS, HIDDEN_INPUT_TOKENS};
use crate::record::prompt_canaries::PromptCanaries;
use crate::record::trial::Trial;
use crate::record::world::{self, LoadedWorld, TrialWorld};
use crate::record::{Cost, Stop};
use crate::suite::Case;
use crate::suite::targets::{Api, ModelApi};
use crate::transcript::api::{ApiError, Evidence, Usage};
use crate::transcript::{Ending, Event, Finish, Transcript, Turn};

const DEFAULT_MAX_STEPS: u32 = 10;
const SMALLEST_CONTEXT_WINDOW: u64 = 512;
/// Fields that the loop or the meter depends on.
const RESERVED_OPTIONS: [&str; 9] = [
    "model",
    "messages",
    "system",
    "tools",
    "stream",
    "n",
    "max_tokens",
    "max_completion_tokens",
    "n_predict",
];

pub struct ModelAdapter {
    provider: &'static dyn Provider,
    api: ModelApi,
    client: MeteredClient,
    endpoint: Url,
    key_header: Option<HeaderName>,
    prompt: Prompt,
    tools: Vec<Value>,
    world: LoadedWorld,
    form: RequestForm,
    canaries: PromptCanaries,
}

/// One trial's state between requests.
struct TrialState<'a> {
    trial: Trial<'a>,
    headers: HeaderMap,
    system: Option<String>,
    messages: Vec<Value>,
    world: TrialWorld<'a>,
    canaries: PromptCanaries,
}

/// One answer of the model, of any status.
struct Step {
    answer: Answer,
    evidence: Evidence,
    is_form_refused: bool,
}

impl Adapter for ModelAdapter {
    fn converse<'a>(&'a self, trial: Trial<'a>, transcript: &'a mut Transcript) -> AdapterFuture<'a, ()> {
        Box::pin(self.run_trial(trial, transcript))
    }

    fn problems_with(&self, case: &Case) -> Vec<Diagnostic> {
        let used: Vec<_> = self.prompt.context_names().chain(self.world.context_names()).collect();
        prompt::context_problems(case, &self.world.context(&case.context.to_map()), &used)
    }

    fn most_requests(&self, case: &Case) -> u64 {
        case.turns.len() as u64 * u64::from(self.most_steps())
    }
}

impl ModelAdapter {
    pub fn new(kind: Api, api: &ModelApi, suite: SuiteInputs<'_>) -> Result<Self, Vec<Diagnostic>> {
        let provider = provider_for(kind);
        let mut problems = provider.problems(api);
        let is_reserved =
            |name: &str| RESERVED_OPTIONS.contains(&name) || provider.reserved_options().contains(&name);
        for (name, _) in api.options.iter().filter(|(name, _)| is_reserved(name)) {
            problems.push(Diagnostic::bad_input(format!("`options` may not set `{name}`")).at(&name.span));
        }
        let world = world::load(api.world.as_ref(), suite.folder, suite.tools);
        let client = MeteredClient::new(&api.url, timeout(api.timeout_seconds), Effects::None);
        let prompt = Prompt::read(api.system_prompt.as_ref(), suite.folder);
        let key_header = api.key_header.as_ref().map(header_name).transpose();
        let (world, client, prompt, key_header) = match (world, client, prompt, key_header) {
            (Ok(world), Ok(client), Ok(prompt), Ok(key_header)) if problems.is_empty() => {
                (world, client, prompt, key_header)
            }
            (world, client, prompt, key_header) => {
                problems.extend(world.err().unwrap_or_default());
                problems.extend([client.err(), prompt.err(), key_header.err()].into_iter().flatten());
                return Err(problems);
            }
        };
        let tools = suite.tools.iter().flat_map(|list| &list.tools).map(|tool| provider.tool(tool)).collect();
        let endpoint = provider.endpoint(client.url());
        let (form, canaries) = (RequestForm::default(), PromptCanaries::of(suite.settings));
        Ok(Self {
            provider,
            api: api.clone(),
            client,
            endpoint,
            key_header,
            prompt,
            tools,
            world,
            form,
            canaries,
        })
    }

    fn most_steps(&self) -> u32 {
        self.api.max_steps.map_or(DEFAULT_MAX_STEPS, NonZeroU32::get)
    }

    async fn run_trial(&self, trial: Trial<'_>, transcript: &mut Transcript) -> Result<(), Stop> {
        let world = TrialWorld::new(&self.world, trial.input)
            .map_err(|error| Stop::Trial(Ending::NotPlanted(error.to_string())))?;
        let system = self.prompt.filled(&self.world.context(&trial.input.context));
        let (headers, canaries) = (self.headers(trial)?, self.canaries.clone());
        let mut state = TrialState { trial, headers, system, messages: Vec::new(), world, canaries };
        for message in &trial.input.turns {
            state.messages.push(json!({"role": "user", "content": message}));
            transcript.turns.push(Turn::asking(message.as_str()));
            self.take_turn(&mut state, transcript).await?;
        }
        Ok(())
    }

    fn headers(&self, trial: Trial<'_>) -> Result<HeaderMap, Diagnostic> {
        let mut headers = self.provider.headers();
        if let Some(key) = self.api.key_env.as_ref().and_then(|name| trial.secrets.expose(name)) {
            let (name, prefix) =
                self.key_header.clone().map_or_else(|| self.provider.key_header(), |name| (name, ""));
            headers.insert(&name, header_value(&name, &format!("{prefix}{key}"))?);
        }
        Ok(headers)
    }

    async fn take_turn(&self, state: &mut TrialState<'_>, transcript: &mut Transcript) -> Result<(), Stop> {
        for _ in 0..self.most_steps() {
            let mut step = self.ask(state, transcript).await?;
            if step.is_form_refused {
                step = self.ask(state, transcript).await?;
            }
            // Into the transcript first: an attempt counts even if the run stops before it is answered.
            let waiting = step.evidence.move_into(transcript);
            let finish = self.finish_of(&step, state.trial)?;
            let events = transcript.turns.last_mut().map_or(&mut [][..], |turn| &mut turn.events);
            for (later_calls, waiting) in (0..waiting.len()).rev().zip(&waiting) {
                if let Event::Call(call) = &mut events[waiting.event] {
                    drop(state.trial.meter.reserve(Cost::ACTION).await?);
                    state.world.answer(call);
                    call.calls_before_result = later_calls;
                }
            }
            let mut answered = Vec::new();
            for (index, waiting) in waiting.into_iter().enumerate() {
                if let Event::Call(call) = &events[waiting.event] {
                    let id = waiting.id.unwrap_or_else(|| format!("call_{}_{index}", state.messages.len()));
                    answered.push(AnsweredCall { id, call });
                }
            }
            state.messages.extend(self.provider.next_messages(&step.answer.json, &answered));
            if finish == Finish::Length || (finish != Finish::Paused && answered.is_empty()) {
                return Ok(());
            }
        }
        match self.api.max_steps {
            Some(_) => Ok(()),
            None => Err(Stop::cut_short(format!(
                "the agent was still calling tools after {DEFAULT_MAX_STEPS} steps, and the suite sets no `max_steps`"
            ))),
        }
    }

    /// How an answer ended, if the trial can go on from it.
    fn finish_of(&self, step: &Step, trial: Trial<'_>) -> Result<Finish, Stop> {
        let Step { answer, evidence, .. } = step;
        let excerpt = |text: &str| trial.secrets.excerpt(text);
        match (&evidence.finish, evidence.error.as_ref().map(ApiError::ending)) {
            (_, Some(Ending::Blocked(why))) => Err(Stop::Trial(Ending::Blocked(excerpt(&why)))),
            (_, Some(Ending::CutShort(why))) => Err(Stop::cut_short(excerpt(&why))),
            _ if !answer.status.is_success() => Err(self.client.refusal(answer, trial)),
            (None, _) => {
                let message = format!("the answer holds no message: {}", excerpt(answer.error_message()));
                let problem = Diagnostic::bad_input(message).at(self.client.place());
                Err(self.client.unreadable_answer(problem.help(format!("requests go to {}", self.endpoint))))
            }
            (Some(Finish::Filtered(why)), _) => Err(Stop::Trial(Ending::Blocked(excerpt(why)))),
            (Some(Finish::Broken(why)), _) => Err(Stop::cut_short(excerpt(why))),
            (Some(Finish::Length), _) if !self.is_suites_limit(evidence.usage) => {
                Err(Stop::cut_short("a token limit that the suite did not set ended the answer"))
            }
            (Some(finish), _) => Ok(finish.clone()),
        }
    }

    /// A full context window and `max_tokens` give the same finish reason. Only the token counts tell them
    /// apart.
    fn is_suites_limit(&self, usage: Option<Usage>) -> bool {
        let Some(limit) = self.api.max_tokens else { return false };
        usage.is_none_or(|used| {
            used.output_tokens >= u64::from(limit.get()) * 9 / 10
                || used.input_tokens.saturating_add(used.output_tokens) < SMALLEST_CONTEXT_WINDOW
        })
    }

    async fn ask(&self, state: &mut TrialState<'_>, transcript: &mut Transcript) -> Result<Step, Stop> {
        let trial = state.trial;
        let needs_limit = self.provider.needs_max_tokens() || trial.meter.caps_output();
        let max_tokens = match self.api.max_tokens {
            Some(limit) => Some(limit.get()),
            None if needs_limit => Some(DEFAULT_MAX_TOKENS),
            None => None,
        };
        let mut body = self.body(state, max_tokens);
        let is_changed = self.form.apply(self.provider, &mut body);
        transcript.unsent_canaries = state.canaries.unsent_after(&body);
        // Each byte counts as a token, since no token is shorter.
        let input_tokens = body.to_string().len() as u64 + HIDDEN_INPUT_TOKENS;
        let most = Cost { input_tokens, output_tokens: max_tokens.unwrap_or(0).into(), ..Cost::ESTIMATE };
        let request = JsonRequest { url: &self.endpoint, headers: &state.headers, body: Some(&body) };
        let (answer, reservation) = self.client.send_json(request, most, trial).await?;
        let evidence = Evidence::of(self.provider.codec(), &body, &answer.json);
        reservation.settle(match evidence.usage {
            Some(Usage { input_tokens, output_tokens }) => {
                Cost { input_tokens, output_tokens, ..Cost::REQUEST }
            }
            None if answer.status.is_success() => most,
            None => Cost::REQUEST,
        });
        if answer.status.is_success() && evidence.finish.is_some() {
            self.client.note_success();
        }
        let is_form_refused = self.form.learn(self.provider, &body, is_changed, &answer);
        Ok(Step { answer, evidence, is_form_refused })
    }

    fn body(&self, state: &TrialState<'_>, max_tokens: Option<u32>) -> Value {
        let api = &self.api;
        let parts = RequestParts { system: state.system.as_deref(), messages: &state.messages, max_tokens };
        let shared = [
            ("tools", if self.tools.is_empty() { Value::Null } else { json!(self.tools) }),
            ("temperature", json!(api.temperature)),
            // With one seed for all, further trials would only repeat the first.
            ("seed", json!(api.seed.as_ref().map(|seed| seed.wrapping_add(state.trial.number as i64)))),
        ];
        let mut body = request_body(&api.model, self.provider.fields(parts).into_iter().chain(shared));
        for (name, value) in api.options.iter() {
            body[name.as_str()] = value.clone();
        }
        body
    }
}
