//! Reads what a topic does: its statements, and the tools that it offers the model.

use super::expression::{condition, reference, split, value};
use super::lexer::{Token, TokenKind};
use super::reader::{Reader, TOPIC_BLOCKS};
use super::tree::{Line, range_of};
use crate::agent::{Assignment, Availability, Condition, Invocation, Route, Value};
use crate::input::Spanned;

/// The statements after which nothing more of a topic runs.
const EXITS: [&str; 3] = ["transition", "escalate", "end_session"];

/// What the statements of a block run under.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    pub availability: Availability,
    /// The action whose `@outputs` they can read.
    pub action: Option<usize>,
    /// They are the body of a tool that has no precondition and only sets variables.
    pub is_models_choice: bool,
}

impl Scope {
    pub fn new(availability: Availability) -> Self {
        Self { availability, action: None, is_models_choice: false }
    }
}

impl Reader<'_> {
    /// Reads a block. Returns when the code after it runs: a branch that leaves the topic narrows that.
    pub(super) fn statements<'l>(
        &mut self,
        lines: impl IntoIterator<Item = &'l Line<'l>>,
        mut scope: Scope,
    ) -> Availability {
        // When no branch of the present `if` is taken, and whether all of them leave.
        let mut chain: Option<(Availability, bool)> = None;
        for line in lines {
            let (start, all_left) = chain.take().unwrap_or((scope.availability, false));
            if let Some(expression) = line.after(&["if"]) {
                chain = Some(self.branch(line, expression, scope, true));
            } else if let Some(expression) = line.after(&["else", "if"]).or_else(|| line.after(&["elif"])) {
                chain = Some(self.branch(line, expression, Scope { availability: start, ..scope }, all_left));
            } else if line.has_key("else") {
                self.statements(&line.children, Scope { availability: start, ..scope });
                // If the `else` leaves the topic, the `if` must have held. After an `else if`, no single
                // condition must have.
                if leaves(line)
                    && let Some(precondition) =
                        start.precondition.map(|precondition| &self.agent.preconditions[precondition])
                    && precondition.inside == scope.availability.precondition
                {
                    scope.availability = self
                        .agent
                        .with_precondition(scope.availability, precondition.condition.clone().negated());
                }
            } else {
                self.statement(line, scope);
            }
            if let Some((otherwise, true)) = chain {
                scope.availability = otherwise;
            }
        }
        scope.availability
    }

    fn branch(
        &mut self,
        line: &Line,
        expression: &[Token],
        scope: Scope,
        all_left: bool,
    ) -> (Availability, bool) {
        let expression = match expression {
            [expression @ .., colon] if colon.text == ":" => expression,
            _ => {
                self.syntax_errors.add(line.range(), "this condition does not end with `:`");
                expression
            }
        };
        let taken = condition(self.file, expression);
        let otherwise = self.agent.with_precondition(scope.availability, taken.clone().negated());
        let availability = self.agent.with_precondition(scope.availability, taken);
        self.statements(&line.children, Scope { availability, ..scope });
        (otherwise, all_left && leaves(line))
    }

    fn statement(&mut self, line: &Line, scope: Scope) {
        if let Some([target, ..]) = line.after(&["run"]) {
            self.invoke(line, target, scope.availability);
        } else if let Some([variable, equals, source @ ..]) = line.after(&["set"])
            && equals.text == "="
        {
            self.assign(variable, value(source, scope.action), line, scope);
        } else if let Some([variable, ..]) = line.after(&["ask", "for"]).or_else(|| line.after(&["collect"]))
        {
            self.assign(variable, Value::Conversation, line, scope);
        } else if let Some(clauses) = line.after(&["transition"]).or_else(|| line.after(&["to"])) {
            self.route(clauses, scope.availability);
        } else if line.after(&["when"]).is_some() || line.tokens.iter().all(|token| token.text == "->") {
            self.statements(&line.children, scope);
        } else if !is_exit(line) && !is_read_elsewhere(line) {
            self.syntax_errors.add(line.range(), "this is not a statement that markscheme knows");
        }
    }

    /// Reads one entry of `reasoning.actions`.
    pub(super) fn tool(&mut self, line: &Line, topic: Availability) {
        let Some((name, target)) = self.entry(line, "a tool, as `name: @actions.Name`") else { return };
        let conditions = line.children.iter().filter_map(|child| child.after(&["available", "when"]));
        let conditions: Vec<Condition> =
            conditions.map(|expression| condition(self.file, expression)).collect();
        let has_own_precondition = !conditions.is_empty();
        let availability = if has_own_precondition {
            self.agent.with_precondition(topic, Condition::All(conditions))
        } else {
            topic
        };
        let scope = Scope::new(availability);
        let head = target.first().unwrap_or(name);
        if head.text == "@utils.setVariables" {
            let is_models_choice = !has_own_precondition;
            for (variable, value) in self.arguments(line) {
                self.agent.assignments.push(Assignment { variable, value, availability, is_models_choice });
            }
            self.statements(&line.children, Scope { is_models_choice, ..scope });
        } else if target.is_empty() || reference(head, "actions").is_some() {
            if let Some(invocation) = self.invoke(line, head, availability) {
                invocation.is_models_choice = true;
                invocation.has_own_precondition = has_own_precondition;
                invocation.aliases =
                    std::iter::once(name).chain(line.field("label")).map(Token::value).collect();
            }
        } else {
            self.route(target, availability);
            self.statements(&line.children, scope);
        }
    }

    fn invoke(&mut self, line: &Line, target: &Token, availability: Availability) -> Option<&mut Invocation> {
        let name = reference(target, "actions").unwrap_or(target.text);
        let action = self.local_actions.get(name).or_else(|| self.shared_actions.get(name)).copied();
        if action.is_none() && reference(target, "actions").is_some() {
            self.syntax_errors.add(target.range(), &format!("this subagent defines no action `{name}`"));
        }
        let arguments = self.arguments(line);
        self.statements(&line.children, Scope { action, ..Scope::new(availability) });
        let offered = Invocation::offered(action?, &self.file.span(line.range()), availability);
        self.agent.invocations.push(Invocation { is_models_choice: false, arguments, ..offered });
        self.agent.invocations.last_mut()
    }

    /// The pairs of every `with`, on the line itself or under it.
    fn arguments(&mut self, line: &Line) -> Vec<(Spanned<String>, Value)> {
        let inline = line.tokens.iter().skip(1).position(|token| token.text == "with");
        let inline = inline.and_then(|at| line.tokens.get(at + 2..));
        let clauses =
            inline.into_iter().chain(line.children.iter().filter_map(|child| child.after(&["with"])));
        let mut arguments = Vec::new();
        for pair in clauses.flat_map(|clause| split(clause, ",")) {
            let span = self.file.span(range_of(pair));
            match pair {
                [name, equals, source @ ..] | [_, name, equals, source @ ..] if equals.text == "=" => {
                    arguments.push((Spanned { value: variable_name(name), span }, value(source, None)));
                }
                // A bare name is short for `name = ...`.
                [name] | [Token { text: "with", .. }, name] if name.kind != TokenKind::Symbol => {
                    arguments.push((Spanned { value: variable_name(name), span }, Value::Conversation));
                }
                [] => {}
                _ => self.syntax_errors.add(span.range, "expected `name = value` after `with`"),
            }
        }
        arguments
    }

    fn assign(&mut self, variable: &Token, value: Value, line: &Line, scope: Scope) {
        let variable = Spanned { value: variable_name(variable), span: self.file.span(line.range()) };
        let Scope { availability, is_models_choice, .. } = scope;
        self.agent.assignments.push(Assignment { variable, value, availability, is_models_choice });
    }

    fn route(&mut self, clauses: &[Token], from: Availability) {
        for token in clauses {
            let name = TOPIC_BLOCKS.iter().find_map(|kind| reference(token, kind));
            if let Some(&to) = name.and_then(|name| self.topics.get(name)) {
                self.agent.routes.push(Route { from, to });
            }
        }
    }
}

/// Where a variable is meant, `@variables.` may be left out.
fn variable_name(token: &Token) -> String {
    reference(token, "variables").map_or_else(|| token.value(), str::to_owned)
}

/// Whether the block under `line` always leaves the topic.
fn leaves(line: &Line) -> bool {
    line.children.iter().any(is_exit)
}

fn is_exit(line: &Line) -> bool {
    EXITS.iter().any(|exit| line.after(&[exit]).is_some())
}

fn is_read_elsewhere(line: &Line) -> bool {
    let is_text = line.tokens.first().is_some_and(|first| {
        matches!(first.kind, TokenKind::Template | TokenKind::Quoted) || first.text == "say"
    });
    let is_clause = line.after(&["with"]).or_else(|| line.after(&["available", "when"])).is_some();
    is_text || is_clause || line.entry().is_some()
}
