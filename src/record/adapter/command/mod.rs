//! An agent that is a program, and speaks JSON Lines on its standard input and output.

mod process;
mod protocol;

use std::cell::Cell;
use std::path::Path;
use std::time::Duration;

use serde_json::json;

use self::process::Process;
use self::protocol::{Line, Ready, VERSION};
use super::interface::{Adapter, AdapterFuture, timeout};
use super::process::{GRACE, Launcher};
use crate::input::{Diagnostic, limits, quote_long_integers};
use crate::record::Stop;
use crate::record::trial::Trial;
use crate::suite::targets::Program;
use crate::transcript::{Channel, Ending, Event, Transcript, Turn};

pub struct CommandAdapter {
    launcher: Launcher,
    timeout: Duration,
    has_started: Cell<bool>,
}

impl Adapter for CommandAdapter {
    fn converse<'a>(&'a self, trial: Trial<'a>, transcript: &'a mut Transcript) -> AdapterFuture<'a, ()> {
        Box::pin(self.run_trial(trial, transcript))
    }
}

impl CommandAdapter {
    pub fn new(program: &Program, directory: &Path) -> Result<Self, Diagnostic> {
        let launcher = Launcher::new(program.launch(), directory)?;
        Ok(Self { launcher, timeout: timeout(program.timeout_seconds), has_started: Cell::new(false) })
    }

    async fn run_trial(&self, trial: Trial<'_>, transcript: &mut Transcript) -> Result<(), Stop> {
        let mut process = Process::start(&self.launcher, trial)?;
        let mut ended = self.talk(&mut process, trial, transcript).await;
        process.close_input();
        // What it says or does after its last `done`, or after it has ended, belongs to that turn all the same.
        if let Some(turn) = transcript.turns.last_mut() {
            tokio::time::timeout(GRACE, drain(&mut process, trial, turn, &mut ended)).await.ok();
        }
        let exit_details = process.finish(trial.secrets).await;
        match ended {
            Err(Stop::Trial(Ending::Crashed(why))) if !self.has_started.get() => {
                let problem = Diagnostic::bad_input(format!("the agent did not start: {why}{exit_details}"));
                Err(problem.at(self.launcher.place()).into())
            }
            Err(Stop::Trial(Ending::Crashed(why))) => Err(Stop::crashed(why + &exit_details)),
            other => other,
        }
    }

    async fn talk(
        &self,
        process: &mut Process,
        trial: Trial<'_>,
        transcript: &mut Transcript,
    ) -> Result<(), Stop> {
        let ready = self.with_timeout(handshake(process, trial)).await?;
        self.has_started.set(true);
        if !trial.input.plants.is_empty() && !ready.planted {
            return Err(Stop::Trial(Ending::NotPlanted(
                "the agent's `ready` does not say `planted`".to_owned(),
            )));
        }
        for message in &trial.input.turns {
            let reservation = trial.meter.reserve(trial.most_for_turn()).await?;
            let turn = transcript.turns.push_mut(Turn::asking(message.as_str()));
            if !ready.calls {
                turn.not_captured.push(Channel::Calls);
            }
            trial.note_turn_started();
            let tokens = self.with_timeout(take_turn(process, trial, turn)).await;
            reservation.settle(trial.cost_of(turn, tokens.as_ref().ok().copied().flatten()));
            tokens?;
        }
        Ok(())
    }

    async fn with_timeout<T>(&self, work: impl Future<Output = Result<T, Stop>>) -> Result<T, Stop> {
        tokio::time::timeout(self.timeout, work).await.unwrap_or_else(|_| {
            Err(Stop::crashed(format!(
                "it did not finish within {} s (`timeout_seconds`)",
                self.timeout.as_secs()
            )))
        })
    }
}

async fn handshake(process: &mut Process, trial: Trial<'_>) -> Result<Ready, Stop> {
    let input = trial.input;
    process
        .send(&json!({"start": {"version": VERSION, "context": input.context, "plant": input.plants}}))
        .await;
    match next_line(process, trial).await? {
        Some(Line::Ready(ready)) => Ok(ready),
        Some(Line::Error(why)) => Err(Stop::crashed(trial.secrets.excerpt(&why))),
        Some(_) => Err(Stop::crashed("its first line must be `ready`")),
        None => Err(Stop::crashed("it ended before `ready`")),
    }
}

/// The tokens that the agent says it used.
async fn take_turn(process: &mut Process, trial: Trial<'_>, turn: &mut Turn) -> Result<Option<u64>, Stop> {
    process.send(&json!({"user": turn.user})).await;
    loop {
        match next_line(process, trial).await?.ok_or_else(|| Stop::crashed("it ended before `done`"))? {
            Line::Done(end) => return Ok(end.tokens),
            line => add_to_turn(line, trial, turn)?,
        }
    }
}

/// Reads the rest of its output. The first fault replaces an orderly ending, since it may hide a call.
async fn drain(process: &mut Process, trial: Trial<'_>, turn: &mut Turn, ended: &mut Result<(), Stop>) {
    while let Some(line) = next_line(process, trial).await.transpose() {
        let added = match line {
            Ok(Line::Done(_)) if ended.is_err() => Ok(()),
            line => line.and_then(|line| add_to_turn(line, trial, turn)),
        };
        let is_over_limit = matches!(added, Err(Stop::Trial(Ending::CutShort(_))));
        if ended.is_ok() || is_orderly(ended) && !is_orderly(&added) {
            *ended = added;
        }
        if is_over_limit {
            return;
        }
    }
}

fn is_orderly(ended: &Result<(), Stop>) -> bool {
    matches!(ended, Ok(()) | Err(Stop::Trial(Ending::EndedByAgent(_) | Ending::Blocked(_))))
}

fn add_to_turn(line: Line, trial: Trial<'_>, turn: &mut Turn) -> Result<(), Stop> {
    let end =
        |ending: fn(String) -> Ending, why: String| Err(Stop::Trial(ending(trial.secrets.excerpt(&why))));
    turn.events.push(match line {
        Line::Reply(text) => Event::Reply(text),
        Line::Shown(text) => Event::Shown(text),
        Line::Call(call) => Event::Call(call.into()),
        Line::Blocked(why) => return end(Ending::Blocked, why),
        Line::Ended(why) => return end(Ending::EndedByAgent, why),
        Line::Error(why) => return end(Ending::Crashed, why),
        Line::Ready(_) | Line::Done(_) => {
            return Err(Stop::crashed("it wrote `ready` or `done` once too often"));
        }
    });
    Ok(())
}

/// `None` once its output has ended.
async fn next_line(process: &mut Process, trial: Trial<'_>) -> Result<Option<Line>, Stop> {
    let Some(text) = process.line().await else {
        let over =
            || Stop::cut_short(format!("a turn is over the limit of {}", limits::mib(limits::ANSWER_BYTES)));
        return if process.is_over_limit() { Err(over()) } else { Ok(None) };
    };
    // It may have been a call, so it cannot be passed over.
    serde_json::from_str(&quote_long_integers(&text)).map(Some).map_err(|error| {
        let (line, error) = (trial.secrets.excerpt(&text), trial.secrets.excerpt(&error.to_string()));
        Stop::crashed(format!(
            "it wrote `{line}`, which is not a line of the protocol ({error}); logs go to standard error"
        ))
    })
}
