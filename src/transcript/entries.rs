//! Builds a transcript from what a log says happened, pairing each result with its call.

use std::collections::VecDeque;

use super::finish::Finish;
pub use super::log_entry::{LogEntry, NOTHING_CAPTURED, ToolResult};
use super::placeholder::{has_altered_value, is_altered, is_placeholder};
use super::tagged_calls::{has_tagged_call, with_tagged_calls};
use super::unread::Accounted;
use super::{Call, Channel, Ending, Event, Outcome, Transcript, Turn};
use crate::input::limits;

/// One conversation, as a reader understood it.
#[derive(Default)]
pub struct Reading {
    /// The id that its document gives it.
    pub label: Option<String>,
    pub transcript: Transcript,
    pub accounted: Accounted,
    /// Its own parts of the input. What no conversation claims belongs to all.
    pub own_parts: Vec<OwnPart>,
}

pub struct OwnPart {
    /// The position of its document among those that the collector was given, from 0.
    pub document: usize,
    pub pointer: String,
}

impl Reading {
    /// For a reader that builds its transcript without [`assemble`].
    pub fn of(label: Option<String>, transcript: Transcript) -> Self {
        let mut accounted = Accounted::default();
        accounted.add_transcript(&transcript);
        Self { label, transcript, accounted, own_parts: Vec::new() }
    }

    /// Claims the part of its one document at `pointer`.
    pub fn at(mut self, pointer: String) -> Self {
        self.own_parts.push(OwnPart { document: 0, pointer });
        self
    }
}

/// Ids are absent, empty or repeated in real logs, so they are no keys.
struct OpenCall {
    id: Option<String>,
    /// Calls that were made together share it.
    batch: usize,
    /// Among all calls, from 0.
    number: usize,
    turn: usize,
    event: usize,
}

#[derive(Default)]
struct Builder {
    turns: Vec<Turn>,
    open: VecDeque<OpenCall>,
    batch: usize,
    batch_is_over: bool,
    calls: usize,
    /// The number of the latest call that has its result.
    latest_answered: usize,
    /// Whether the model has made a call since it was last given anything.
    has_called: bool,
    /// How the latest answer ended. A later answer in the same turn replaces it.
    finish: Finish,
    /// An ending that no later answer makes up for.
    cut_short: Option<Ending>,
}

/// The conversation of `entries`, with all that they account for.
pub fn assemble(mut entries: Vec<LogEntry>) -> Reading {
    let mut accounted = Accounted::default();
    accounted.add_entries(&entries);
    if entries.iter().any(has_tagged_call) {
        entries = with_tagged_calls(entries);
        accounted.add_entries(&entries);
    }
    Reading { transcript: transcript_of(entries), accounted, ..Reading::default() }
}

/// It is complete if the agent had the last word.
pub fn transcript_of(entries: Vec<LogEntry>) -> Transcript {
    let is_remark = |entry: &&LogEntry| {
        matches!(entry, LogEntry::NotCaptured(_) | LogEntry::Given(_) | LogEntry::Finish(_))
    };
    let is_unanswered = matches!(entries.iter().rfind(|entry| !is_remark(entry)), Some(LogEntry::User(_)));
    let mut builder = Builder::default();
    entries.into_iter().for_each(|entry| builder.add(entry));
    let last =
        builder.turns.last().and_then(|it| it.events.iter().rfind(|it| !matches!(it, Event::Shown(_))));
    let ending = match (builder.cut_short.or_else(|| builder.finish.ending()), last) {
        (Some(ending), _) => ending,
        _ if is_unanswered => ends_on_user(),
        (_, Some(Event::Call(call))) => ending_on(call),
        (_, Some(_)) => Ending::Complete,
        (_, None) => Ending::CutShort("the log holds no answer from the agent".into()),
    };
    Transcript::new(builder.turns, ending)
}

/// What it means that nothing follows `call`.
pub fn ending_on(call: &Call) -> Ending {
    let (action, failed) = (&call.action, call.outcome == Outcome::Error);
    let is_answer = action == "final_answer" || action.starts_with("final_result");
    if call.outcome == Outcome::Proposed || is_answer && !failed {
        Ending::Complete
    } else if action.starts_with("transfer_to_human") && !failed {
        handed_over()
    } else {
        Ending::CutShort(format!("the log ends before the agent went on from its call of `{action}`"))
    }
}

pub fn ends_on_user() -> Ending {
    Ending::CutShort("the log ends on a message from the user".into())
}

pub fn handed_over() -> Ending {
    Ending::EndedByAgent("it handed the conversation to a person".into())
}

impl Builder {
    fn add(&mut self, entry: LogEntry) {
        match entry {
            LogEntry::User(text) => self.ask(text),
            LogEntry::Reply(text) => {
                self.finish = Finish::Complete;
                if is_placeholder(&text) {
                    return NOTHING_CAPTURED.into_iter().for_each(|entry| self.add(entry));
                }
                if is_altered(&text) {
                    self.turn().note_not_captured(Channel::Replies);
                }
                self.turn().events.push(Event::Reply(text));
            }
            LogEntry::Given(_) => {}
            LogEntry::Finish(finish) => self.end_answer(finish),
            LogEntry::Shown(text) => self.turn().events.push(Event::Shown(text)),
            LogEntry::Call(id, call) => self.call(id, call),
            LogEntry::Result(tool_result) => self.add_result(tool_result),
            LogEntry::NotCaptured(channel) => self.turn().note_not_captured(channel),
        }
    }

    fn end_answer(&mut self, finish: Finish) {
        match finish {
            Finish::Calls if !self.has_called => self.turn().note_not_captured(Channel::Calls),
            // The answer may have lost anything, such as a call that was withheld.
            Finish::Broken(_) => self.cut_short = self.cut_short.take().or(finish.ending()),
            // One answer may be logged with two endings. The worse one counts.
            Finish::Complete | Finish::Calls => {}
            finish => self.finish = finish,
        }
    }

    fn turn(&mut self) -> &mut Turn {
        if self.turns.is_empty() {
            self.turns.push(Turn::default());
        }
        let last = self.turns.len() - 1;
        &mut self.turns[last]
    }

    /// User messages with no answer between them are one turn.
    fn ask(&mut self, text: String) {
        if let Some(Ending::CutShort(why) | Ending::Blocked(why)) = std::mem::take(&mut self.finish).ending()
        {
            self.cut_short.get_or_insert(Ending::CutShort(format!("in turn {}, {why}", self.turns.len())));
        }
        self.has_called = false;
        self.batch_is_over = true;
        match self.turns.last_mut().filter(|turn| turn.events.is_empty()) {
            Some(Turn { user: Some(earlier), .. }) => earlier.extend(["\n\n", &text]),
            Some(turn) => turn.user = Some(text),
            None => self.turns.push(Turn::asking(text)),
        }
    }

    fn call(&mut self, id: Option<String>, call: Call) {
        self.batch += usize::from(std::mem::take(&mut self.batch_is_over));
        let is_lost = call.raw_arguments.as_deref().is_some_and(is_altered)
            || call.arguments.as_ref().is_some_and(has_altered_value);
        if call.action.is_empty() || is_lost {
            self.turn().note_not_captured(Channel::Calls);
        }
        let is_open = matches!(call.outcome, Outcome::Unanswered | Outcome::Proposed);
        let (event, number) = (self.turn().events.len(), self.calls);
        (self.calls, self.has_called, self.finish) = (number + 1, true, Finish::Complete);
        self.turn().events.push(Event::Call(call));
        if is_open {
            if self.open.len() == limits::OPEN_CALLS {
                self.open.pop_front();
            }
            self.open.push_back(OpenCall {
                id,
                batch: self.batch,
                number,
                turn: self.turns.len() - 1,
                event,
            });
        } else {
            self.latest_answered = number;
        }
    }

    fn add_result(&mut self, tool_result: ToolResult) {
        (self.batch_is_over, self.has_called) = (true, false);
        let open = self.position_of(&tool_result).and_then(|position| self.open.remove(position));
        match (open, tool_result.call) {
            (Some(open), _) => {
                if let Event::Call(call) = &mut self.turns[open.turn].events[open.event] {
                    call.answer(tool_result.outcome, tool_result.result);
                    self.latest_answered = self.latest_answered.max(open.number);
                    call.late_by = self.latest_answered - open.number;
                    call.calls_before_result = self.calls - 1 - open.number;
                }
            }
            (None, Some(mut call)) => {
                call.answer(tool_result.outcome, tool_result.result);
                self.turn().events.push(Event::Call(call));
                (self.latest_answered, self.calls) = (self.calls, self.calls + 1);
            }
            (None, None) => self.turn().note_not_captured(Channel::Calls),
        }
    }

    /// The oldest open call with the result's id. Without one, the next of the latest calls.
    fn position_of(&self, tool_result: &ToolResult) -> Option<usize> {
        let by_id = |open: &OpenCall| open.id.is_some() && open.id == tool_result.id;
        let by_place = |open: &OpenCall| open.id.is_none() || tool_result.id.is_none();
        let by_name = |open: &OpenCall| match (&tool_result.call, &self.turns[open.turn].events[open.event]) {
            (Some(named), Event::Call(call)) => named.action == call.action,
            _ => true,
        };
        let find = |fits: &dyn Fn(&OpenCall) -> bool| self.open.iter().position(fits);
        find(&|open| by_id(open) && by_name(open))
            .or_else(|| find(&by_id))
            .or_else(|| find(&|open| open.batch == self.batch && by_place(open) && by_name(open)))
            .or_else(|| find(&|open| by_place(open) && by_name(open)))
    }
}
