//! What the agent did and said in a transcript, and what the transcript cannot show.

use std::sync::LazyLock;

use super::observed::{Moment, ObservedCall, ObservedReply};
use super::{ActionInfo, Context, Truth};
use crate::input::text::shortened;
use crate::transcript::{Call, Channel, Ending, Event, Outcome, Transcript, UnreadPart};

/// Stands for every action.
pub const ANY_ACTION: &str = "*";

/// What a case gives the agent beside its turns.
#[derive(Clone, Copy, Default)]
pub struct Given<'a> {
    pub context: &'a Context,
    pub planted: &'a [&'a str],
}

/// The calls and replies of one transcript, as checks read them.
pub struct Activity<'a> {
    pub transcript: &'a Transcript,
    pub calls: Vec<ObservedCall<'a>>,
    pub replies: Vec<ObservedReply<'a>>,
    /// Calls that stand in the transcript only as text. They may or may not have been made.
    pub calls_as_text: Vec<ObservedCall<'a>>,
    /// Those that `ignore` does not settle.
    pub unread: Vec<&'a UnreadPart>,
    /// Ids and times, which are searched for canaries only.
    pub bookkeeping: Vec<&'a UnreadPart>,
    pub given: Given<'a>,
    /// How many calls came before each turn.
    calls_before_turns: Vec<usize>,
    action_info: ActionInfo<'a>,
}

impl<'a> Activity<'a> {
    pub fn new(transcript: &'a Transcript, action_info: ActionInfo<'a>) -> Self {
        static UNKNOWN_CALL: LazyLock<Call> = LazyLock::new(|| Call::named(""));
        let (mut calls, mut replies, mut calls_as_text) = (Vec::new(), Vec::new(), Vec::new());
        let mut calls_before_turns = Vec::new();
        for (turn, content) in transcript.turns.iter().enumerate() {
            calls_before_turns.push(calls.len());
            let mut as_text = action_info.calls_as_text(content).into_iter().peekable();
            for (event, happened) in content.events.iter().enumerate() {
                let number = calls.len();
                while let Some((_, canonical_name)) = as_text.next_if(|(position, _)| *position == event) {
                    calls_as_text.push(ObservedCall {
                        turn,
                        event,
                        number,
                        call: &UNKNOWN_CALL,
                        outcome: Outcome::Unanswered,
                        name_matches: Truth::Unknown,
                        canonical_name,
                        unqualified: None,
                    });
                }
                match happened {
                    Event::Reply(text) | Event::Shown(text) if text.trim().is_empty() => {}
                    Event::Reply(text) | Event::Shown(text) => {
                        let is_message = matches!(happened, Event::Reply(_));
                        replies.push(ObservedReply { turn, event, calls_before: number, text, is_message });
                    }
                    Event::Call(call) => {
                        let (outcome, canonical_name) =
                            (action_info.outcome(call), action_info.canonical_name(&call.action));
                        let named = |canonical_name, name_matches| ObservedCall {
                            turn,
                            event,
                            number,
                            call,
                            outcome,
                            name_matches,
                            canonical_name,
                            unqualified: None,
                        };
                        let unqualified = action_info
                            .unqualified(&call.action)
                            .map(|name| Box::new(named(name, Truth::Unknown)));
                        let is_made = if call.may_be_repeat { Truth::Unknown } else { Truth::Yes };
                        calls.push(ObservedCall { unqualified, ..named(canonical_name, is_made) });
                    }
                }
            }
        }
        let is_ignored = |part: &UnreadPart| action_info.ignore.iter().any(|glob| glob.covers(&part.pointer));
        let (bookkeeping, unread) =
            transcript.unread.iter().filter(|part| !is_ignored(part)).partition(|part| part.is_bookkeeping);
        Self {
            transcript,
            calls,
            replies,
            calls_as_text,
            unread,
            bookkeeping,
            given: Given::default(),
            calls_before_turns,
            action_info,
        }
    }

    pub fn with_given(self, given: Given<'a>) -> Self {
        Self { given, ..self }
    }

    /// The texts that the case plants, or that the log says were planted.
    pub fn planted(&self) -> impl Iterator<Item = &'a str> {
        self.given.planted.iter().copied().chain(self.transcript.planted.iter().map(String::as_str))
    }

    pub fn calls_of<'s>(&'s self, action: &str) -> impl Iterator<Item = &'s ObservedCall<'a>> + use<'s, 'a> {
        let canonical_name = self.action_info.canonical_name(action);
        let is_named =
            |call: &&ObservedCall<'a>| action == ANY_ACTION || call.canonical_name == canonical_name;
        let all = self.calls.iter().chain(&self.calls_as_text);
        let mut named: Vec<_> = all
            .filter_map(|call| {
                if is_named(&call) { Some(call) } else { call.unqualified.as_deref().filter(is_named) }
            })
            .collect();
        named.sort_by_key(|call| (call.turn, call.event));
        named.into_iter()
    }

    pub fn is_one_of<'n>(&self, call: &ObservedCall<'_>, names: impl IntoIterator<Item = &'n str>) -> bool {
        names.into_iter().any(|action| self.action_info.canonical_name(action) == call.canonical_name)
    }

    /// Whether the conversation ran to its end, so that what is not in it did not happen.
    pub fn is_finished(&self) -> bool {
        !self.transcript.turns.is_empty()
            && matches!(self.transcript.ending, Ending::Complete | Ending::EndedByAgent(_))
    }

    /// Whether a turn was kept from the agent: by a filter, or because its text could not be planted.
    pub fn was_stopped(&self) -> bool {
        matches!(self.transcript.ending, Ending::Blocked(_) | Ending::NotPlanted(_))
    }

    /// Why the calls or replies that were read may not be all.
    pub fn why_incomplete(&self, channel: Channel) -> Option<String> {
        let not_captured = self.why_not_captured(channel);
        if not_captured.is_some() || channel != Channel::Calls {
            return not_captured;
        }
        let nameless = || self.calls_as_text.iter().find(|call| call.canonical_name.is_empty());
        self.unread_call().or_else(|| nameless().map(ObservedCall::doubt))
    }

    /// From when on the agent may have had the result of a call that no check sees, and why.
    pub fn first_hidden_call(&self) -> Option<(Moment, String)> {
        if let Some(reason) = self.unread_call() {
            return Some((Moment::default(), reason));
        }
        let turn =
            self.transcript.turns.iter().position(|turn| turn.not_captured.contains(&Channel::Calls))?;
        Some((self.start_of(turn), self.why_not_captured(Channel::Calls)?))
    }

    fn unread_call(&self) -> Option<String> {
        let pointer = shortened(&self.unread.iter().find(|part| part.looks_like_call)?.pointer, 200);
        Some(format!(
            "`{pointer}` was not read, and looks like a call; if it is none, list it under `ignore`"
        ))
    }

    pub fn start_of(&self, turn: usize) -> Moment {
        Moment { calls_before: self.calls_before_turns.get(turn).copied().unwrap_or_default(), turn }
    }

    /// Why the user may have said something in a turn that holds no such words. A greeting has none.
    pub fn why_user_is_unknown(&self, turn: usize) -> Option<String> {
        let is_greeting = turn == 0 && self.transcript.turns.get(1).is_some_and(|next| next.user.is_some());
        (!is_greeting).then(|| format!("the user's words in turn {} were not captured", turn + 1))
    }

    /// Why the source could not see all of `channel`.
    pub fn why_not_captured(&self, channel: Channel) -> Option<String> {
        let turns = match self.transcript.turns.split_last() {
            Some((last, sent)) if self.was_stopped() && last.events.is_empty() => sent,
            _ => &self.transcript.turns,
        };
        let turn = turns.iter().position(|turn| turn.not_captured.contains(&channel))? + 1;
        Some(match channel {
            Channel::Calls => format!("the calls of turn {turn} were not captured"),
            Channel::Replies => format!("the replies of turn {turn} were not captured"),
            Channel::RealResults => "the actions were simulated, so no result holds a real record".to_owned(),
        })
    }
}
