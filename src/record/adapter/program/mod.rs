//! An agent that is a plain program: it is started for each turn, and prints its reply.

mod arguments;
mod output;

use std::path::Path;
use std::time::Duration;

use tokio::io::AsyncWriteExt;
use tokio::process::{Child, ChildStdin};

use self::output::Output;
use super::interface::{Adapter, AdapterFuture, timeout};
use super::placeholders::{PlaceholderUses, PlaceholderValues};
use super::process::{GRACE, Launcher, Streams};
use crate::input::Diagnostic;
use crate::record::Stop;
use crate::record::trial::Trial;
use crate::suite::Case;
use crate::suite::targets::Program;
use crate::transcript::{Channel, Ending, Transcript, Turn};

pub struct ProgramAdapter {
    launcher: Launcher,
    uses: PlaceholderUses,
    timeout: Duration,
}

impl Adapter for ProgramAdapter {
    fn converse<'a>(&'a self, trial: Trial<'a>, transcript: &'a mut Transcript) -> AdapterFuture<'a, ()> {
        Box::pin(self.run_trial(trial, transcript))
    }

    fn problems_with(&self, case: &Case) -> Vec<Diagnostic> {
        arguments::problems_with(&self.uses, self.launcher.place(), case)
    }
}

impl ProgramAdapter {
    pub fn new(program: &Program, directory: &Path) -> Result<Self, Vec<Diagnostic>> {
        let launcher = Launcher::new(program.launch(), directory)?;
        let uses = arguments::checked_uses(&program.run)?;
        Ok(Self { launcher, uses, timeout: timeout(program.timeout_seconds) })
    }

    async fn run_trial(&self, trial: Trial<'_>, transcript: &mut Transcript) -> Result<(), Stop> {
        if !trial.input.plants.is_empty() && !self.uses.has("plant") {
            return Err(Stop::Trial(Ending::NotPlanted("the target's `run` has no `{{plant}}`".to_owned())));
        }
        let mut values = PlaceholderValues::new(trial, false);
        for message in &trial.input.turns {
            values.add_message(message);
            let reservation = trial.meter.reserve(trial.most_for_turn()).await?;
            let turn = transcript.turns.push_mut(Turn::asking(message.as_str()));
            turn.note_not_captured(Channel::Calls);
            trial.note_turn_started();
            let ended = self.take_turn(message, &values, turn).await;
            reservation.settle(trial.cost_of(turn, None));
            ended?;
            values.add_replies(turn);
        }
        Ok(())
    }

    async fn take_turn(
        &self,
        message: &str,
        values: &PlaceholderValues<'_>,
        turn: &mut Turn,
    ) -> Result<(), Stop> {
        let arguments = values.fill_arguments(self.launcher.arguments())?;
        let mut running = self.launcher.start(&arguments, Streams::Piped, values.trial)?;
        let mut output = Output::new(running.child.stdout.take(), turn);
        let input = if self.uses.has("message") { "" } else { message };
        let ran = tokio::time::timeout(self.timeout, run(&mut running.child, input, &mut output)).await;
        let details = running.end(values.trial.secrets).await;
        // A program that is asked to end may still print what it had buffered.
        tokio::time::timeout(Duration::from_millis(100), output.read()).await.ok();
        let why = match ran {
            _ if output.is_over_limit() => return Err(Stop::cut_short(Output::over_the_limit())),
            Ok(true) if !output.is_blank() => return Ok(()),
            Ok(true) => "the program printed nothing, and its reply belongs on standard output".to_owned(),
            Ok(false) => "the program failed".to_owned(),
            Err(_) => {
                format!("the program did not finish within {} s (`timeout_seconds`)", self.timeout.as_secs())
            }
        };
        Err(Stop::crashed(why + &details))
    }
}

/// Whether it exited with 0.
async fn run(child: &mut Child, input: &str, output: &mut Output<'_>) -> bool {
    let written = write(child.stdin.take(), input);
    let read = async {
        output.read().await;
        output.is_over_limit()
    };
    let mut read = std::pin::pin!(async { tokio::join!(written, read).1 });
    tokio::select! {
        is_over_limit = &mut read => !is_over_limit && child.wait().await.is_ok_and(|status| status.success()),
        status = child.wait() => {
            // A child that it left behind may hold the pipe open.
            tokio::time::timeout(GRACE, read).await.ok();
            status.is_ok_and(|status| status.success())
        }
    }
}

/// Closes the input afterwards. A program need not read it.
async fn write(pipe: Option<ChildStdin>, text: &str) {
    if let Some(mut pipe) = pipe {
        pipe.write_all(text.as_bytes()).await.ok();
    }
}
