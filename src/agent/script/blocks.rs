//! Reads a script's top-level blocks, and the parts of each topic.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::procedure::Scope;
use super::reader::{ENTRY_BLOCKS, Reader, TOPIC_BLOCKS, WORKFLOW};
use super::tree::Line;
use crate::agent::{Availability, Route};
use crate::input::text::nearest;

fn sorted_actions(actions: &HashMap<String, usize>) -> BTreeSet<usize> {
    actions.values().copied().collect()
}

impl Reader<'_> {
    pub fn blocks(&mut self, blocks: &[Line]) {
        let under =
            |key| blocks.iter().filter(move |block| block.has_key(key)).flat_map(|block| &block.children);
        self.agent.variables = under("variables").filter_map(|line| self.variable(line)).collect();
        self.shared_actions = self.define_actions(under("actions"));
        let topics: Vec<_> =
            blocks.iter().filter_map(|block| Some((self.number_topic(block)?, block))).collect();
        // With no way in, every topic counts as reachable, so that none escapes the rules.
        if self.agent.routes.is_empty()
            && let Some((_, first)) = topics.first()
        {
            self.syntax_errors.add(first.range(), "the script has no `start_agent`");
            self.agent
                .routes
                .extend(topics.iter().map(|&(to, _)| Route { from: Availability::default(), to }));
        }
        topics.iter().for_each(|(topic, block)| self.topic(*topic, block));
        let reasoning = topics.iter().filter(|(_, block)| block.after(&[WORKFLOW]).is_none());
        self.offer_shared_actions(&reasoning.map(|(topic, _)| *topic).collect::<Vec<_>>());
    }

    /// Numbers the topic that `block` opens, if it opens one.
    fn number_topic(&mut self, block: &Line) -> Option<usize> {
        let kind = block.tokens.first()?.text;
        if !TOPIC_BLOCKS.contains(&kind) {
            self.skip(block, kind);
            return None;
        }
        if block.named_block().is_none() {
            self.syntax_errors.add(block.range(), &format!("expected `{kind} name:`"));
        }
        let next = self.topics.len() + 1;
        let topic = *self.topics.entry(block.tokens.get(1)?.value()).or_insert(next);
        if ENTRY_BLOCKS.contains(&kind) {
            self.agent.routes.push(Route { from: Availability::default(), to: topic });
        }
        Some(topic)
    }

    /// A block of a later release is skipped in silence, but not one that is likely a mistake.
    fn skip(&mut self, block: &Line, kind: &str) {
        let known = TOPIC_BLOCKS.into_iter().chain(["config", "variables", "actions", "workflows"]);
        if block.entry().is_none() && block.named_block().is_none() {
            self.syntax_errors.add(block.range(), "expected a block, as `name:`");
        } else if let Some(meant) = nearest(kind, known).filter(|meant| *meant != kind) {
            self.syntax_errors
                .add(block.range(), &format!("`{kind}` is not a known block; did you mean `{meant}`?"));
        } else if block.entry().is_some_and(|(_, value)| !value.is_empty()) {
            self.syntax_errors
                .add(block.range(), &format!("`{kind}` is in no block; is it indented too little?"));
        } else if matches!(kind, "reasoning" | "before_reasoning" | "after_reasoning") {
            self.syntax_errors.add(block.range(), &format!("`{kind}` belongs inside a subagent"));
        }
    }

    fn define_actions<'l>(&mut self, lines: impl Iterator<Item = &'l Line<'l>>) -> HashMap<String, usize> {
        let define_actions = |line| {
            let action = self.action(line)?;
            Some((action.name.value.clone(), self.agent.add_action(Arc::new(action))))
        };
        lines.filter_map(define_actions).collect()
    }

    fn topic(&mut self, topic: usize, block: &Line) {
        self.local_actions =
            self.define_actions(block.under("actions").chain(block.under("tool_definitions")));
        let reasoning = || block.children.iter().filter(|child| child.has_key("reasoning"));
        let before = block.under("on_init").chain(block.under("before_reasoning"));
        let before = before.chain(reasoning().flat_map(|reasoning| reasoning.under("instructions")));
        let steps = block.children.iter().filter(|it| it.has_key("steps") || it.after(&["step"]).is_some());
        let before = before.chain(steps.flat_map(|step| &step.children));
        let availability = self.statements(before, Scope::new(Availability { topic, precondition: None }));
        for tool in reasoning().flat_map(|reasoning| reasoning.under("actions")) {
            self.tool(tool, availability);
        }
        // A subagent of a kind that Salesforce supplies has no bindings, and may call all its actions.
        if block.field("schema").is_some() && reasoning().next().is_none() {
            sorted_actions(&self.local_actions)
                .into_iter()
                .for_each(|action| self.agent.offer(action, availability));
        }
        self.statements(
            block.under("after_reasoning").chain(block.under("on_exit")),
            Scope::new(availability),
        );
        for line in block.children.iter().chain(reasoning().flat_map(|reasoning| &reasoning.children)) {
            if line.named_block().is_none() {
                self.entry(line, "a field, as `name: value`");
            }
        }
    }

    /// The compiler offers a top-level action, unbound, in each topic but the first that does not bind it.
    fn offer_shared_actions(&mut self, topics: &[usize]) {
        let mut bound_in = vec![HashSet::new(); self.agent.actions.len()];
        for invocation in self.agent.invocations.iter().filter(|invocation| invocation.is_models_choice) {
            bound_in[invocation.action].insert(invocation.availability.topic);
        }
        let entry = self.agent.routes.first().map(|route| route.to);
        for action in sorted_actions(&self.shared_actions) {
            if let Some(&topic) =
                topics.iter().find(|topic| Some(**topic) != entry && !bound_in[action].contains(topic))
            {
                self.agent.offer(action, Availability { topic, precondition: None });
            }
        }
    }
}
