//! Follows an action from its invocable method through all that it calls.

use std::collections::{BTreeSet, HashSet};

use super::code::{Call, Class, Receiver, Sharing, Slot, Variable};
use super::program::{MethodId, Program, ReadFile};
use super::spread::Moves;
use super::types::{element, is_platforms};
use crate::agent::names::local_names;
use crate::agent::{Bypass, BypassCause, Implementation, Target};
use crate::input::limits;

/// From this API version on, a class that names no sharing mode runs with sharing.
const SHARING_BY_DEFAULT: f64 = 67.0;

/// Follows one action after another, within one limit on the steps of them all.
pub struct Runs<'a> {
    program: &'a Program,
    steps: usize,
}

/// What one action has been seen to do so far.
#[derive(Default)]
struct Run {
    found: Implementation,
    methods: BTreeSet<MethodId>,
    /// What goes into the methods that are called, and comes back.
    moves: Vec<(Slot, Slot)>,
}

impl<'a> Runs<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self { program, steps: 0 }
    }

    /// `None` if the sources have no file for the target.
    pub fn of(&mut self, target: &Target) -> Option<Implementation> {
        let program = self.program;
        let (name, file) = local_names(&target.name).find_map(|name| program.files.get_key_value(name))?;
        let mut run = Run::default();
        run.found.unread_code.extend(file.unread.clone());
        let Some(class) = program.class(name) else { return Some(run.found) };
        let entries = entries(program, class, target);
        self.walk(&entries, file, &mut run);
        let methods: Vec<_> = run.methods.iter().map(|id| program.method(*id)).collect();
        let inputs = inputs(program, &entries);
        let moves = methods.iter().flat_map(|method| &method.moves).chain(&run.moves).copied();
        self.steps += moves.clone().count() * (1 + inputs.len() / 8);
        if self.steps > limits::APEX_STEPS {
            run.found.unread_code.push(program.classes[class].declaration.clone());
        } else {
            Moves::new(moves, &program.slots.is_safe).follow(&inputs, &methods, &mut run.found);
        }
        Some(run.found)
    }

    /// Visits each method once for each class that has turned sharing off for it, and once for none.
    fn walk(&mut self, entries: &[MethodId], file: &ReadFile, run: &mut Run) {
        let program = self.program;
        let is_old = file.api_version.is_some_and(|version| version < SHARING_BY_DEFAULT);
        let by_default =
            |class: usize| (is_old && program.classes[class].sharing == Sharing::Unnamed).then_some(class);
        let mut pending: Vec<_> = entries.iter().map(|id| (*id, by_default(id.0))).collect();
        let mut seen = HashSet::new();
        while self.steps <= limits::APEX_STEPS
            && let Some((id, of_caller)) = pending.pop()
        {
            let (class, method) = (&program.classes[id.0], program.method(id));
            let unshared_by = match class.sharing {
                Sharing::With => None,
                Sharing::Without => Some(id.0),
                Sharing::Inherited | Sharing::Unnamed => of_caller,
            };
            if !seen.insert((id, unshared_by)) {
                continue;
            }
            run.add_bypass(program, id, unshared_by);
            let is_new = run.methods.insert(id);
            if is_new {
                run.add_method(program, id);
            }
            // The last method stands for the class's initial values.
            pending.push(((id.0, class.methods.len() - 1), unshared_by));
            for call in &method.calls {
                self.steps += 1 + program.namesakes(&call.name).len();
                if self.steps > limits::APEX_STEPS {
                    return;
                }
                let callees = program.callees(id.0, call);
                self.steps += callees.len() * (1 + call.arguments.len());
                if is_new {
                    run.add_call(program, call, &callees);
                }
                pending.extend(callees.into_iter().map(|callee| (callee, unshared_by)));
            }
        }
    }
}

impl Run {
    fn add_bypass(&mut self, program: &Program, id: MethodId, unshared_by: Option<usize>) {
        let method = program.method(id);
        let bypass = match (unshared_by.map(|class| &program.classes[class]), &method.system_access) {
            (Some(Class { sharing: Sharing::Without, declaration, .. }), _) => {
                (BypassCause::Declared, declaration)
            }
            (_, Some(access)) => (BypassCause::SystemMode, access),
            (Some(class), None) => (BypassCause::NoMode, &class.declaration),
            (None, None) => return,
        };
        let (cause, span) = bypass;
        let found = method.access.clone().map(|access| Bypass { cause, span: span.clone(), access });
        self.found.bypasses.extend(found);
    }

    fn add_method(&mut self, program: &Program, id: MethodId) {
        let method = program.method(id);
        self.found.effects.extend(&method.effects);
        self.found.calls.extend(method.flows.iter().cloned());
        self.found.record_ids.extend(method.record_ids.iter().cloned());
        let outer = program.classes[id.0].name.split('.').next().and_then(|name| program.files.get(name));
        self.found.unread_code.extend(outer.and_then(|file| file.unread.clone()));
    }

    fn add_call(&mut self, program: &Program, call: &Call, callees: &[MethodId]) {
        for callee in callees.iter().map(|id| program.method(*id)).filter(|callee| callee.name == call.name) {
            let parameters = callee.parameters.iter().map(|parameter| parameter.slot);
            self.moves
                .extend(call.arguments.iter().copied().zip(parameters).chain([(callee.result, call.result)]));
        }
        if !callees.is_empty() {
            return;
        }
        // Code that is not at hand may give back what it was given.
        self.moves.extend(call.arguments.iter().map(|argument| (*argument, call.result)));
        let (Receiver::Static(name, _) | Receiver::Instance(name)) = &call.receiver else { return };
        if let Some(file) = program.files.get(name) {
            self.found.unread_code.extend(file.unread.clone());
        } else if let Receiver::Static(_, written) = &call.receiver
            && is_class_name(written.text())
            && !is_platforms(name)
            && program.class(name).is_none()
        {
            self.found.missing_classes.insert(written.text().to_owned());
        }
    }
}

/// Tells a class from an inherited field by its spelling, since neither is a known variable.
fn is_class_name(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase) && !name.contains('.')
}

/// The method that the target names, or else the invocable one, or else all.
fn entries(program: &Program, class: usize, target: &Target) -> Vec<MethodId> {
    let all = (0..program.classes[class].methods.len()).map(|position| (class, position));
    let wanted = target.name.rsplit_once('.').map(|(_, method)| method);
    let named: Vec<_> = all.clone().filter(|id| Some(&*program.method(*id).name) == wanted).collect();
    let invocable = all.clone().filter(|id| program.method(*id).is_invocable).collect();
    [named, invocable].into_iter().find(|found| !found.is_empty()).unwrap_or_else(|| all.collect())
}

/// What an action gives its method: the invocable variables of a class, or else the parameter itself.
fn inputs<'a>(program: &'a Program, entries: &[MethodId]) -> Vec<&'a Variable> {
    let methods = entries.iter().map(|id| (id.0, program.method(*id)));
    let methods = methods.filter(|(_, method)| method.is_invocable || entries.len() == 1);
    let of_parameter = |class: usize, parameter: &'a Variable| {
        let (outer, name) = (&program.classes[class].name, element(&parameter.type_name));
        match program.class(&format!("{outer}.{name}")).or_else(|| program.class(name)) {
            Some(request) => program.classes[request].inputs.as_slice(),
            None => std::slice::from_ref(parameter),
        }
    };
    let inputs = methods.flat_map(|(class, method)| method.parameters.iter().map(move |each| (class, each)));
    // An invocable variable has two slots.
    inputs
        .flat_map(|(class, parameter)| of_parameter(class, parameter))
        .take(2 * limits::JUDGED_INPUTS)
        .collect()
}
