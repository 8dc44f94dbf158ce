//! The rules of a program's calls, forks and joins. Data and locks are dropped, so every branch
//! can be taken.

use crate::points::{Points, Site};
use cranelift_entity::SecondaryMap;
use foldhash::fast::FixedState;
use indexmap::{IndexMap, IndexSet};
use scoopc_ir::prs::{Atom, Prs, Rule, Term};
use scoopc_ir::{Action, CallKind, Edge, Loc, Proc, ProcId, Program, Span, ThreadAction};

type Procs = IndexSet<ProcId, FixedState>;

struct Deriver<'a> {
    program: &'a Program,
    points: Points<'a>,
    /// What each procedure forks, and what any does.
    forks: SecondaryMap<ProcId, Procs>,
    forked: Procs,
    rules: IndexMap<(Term, Term), (Atom, String, Span), FixedState>,
}

/// The (G,G)-PRS of a program. `labels` name some of its points.
pub fn derive(program: &Program, labels: &[(ProcId, Loc, String)]) -> Prs {
    let _span = tracing::info_span!("derive").entered();
    let mut deriver = Deriver {
        program,
        points: Points::new(program, labels),
        forks: SecondaryMap::new(),
        forked: Procs::default(),
        rules: IndexMap::default(),
    };
    // Exits are numbered after these, so that a term shows results after those who wait for them.
    for (id, proc) in &program.procs {
        for (loc, _) in steps(proc) {
            deriver.at(id, loc);
        }
        let forks = proc
            .edges()
            .flat_map(|(_, edge)| forked_by(program, &edge.action));
        deriver.forks[id] = forks.collect();
        deriver.forked.extend(&deriver.forks[id]);
    }
    for id in program.procs.keys() {
        deriver.procedure(id);
    }
    let (main, proc) = (program.entry, &program.procs[program.entry]);
    let [initial, last] = [proc.entry, proc.exit].map(|loc| deriver.at(main, loc));
    let rule = |((left, right), (actor, action, span))| Rule {
        left,
        right,
        actor,
        action,
        span,
    };
    tracing::info!(
        points = deriver.points.all.len(),
        rules = deriver.rules.len()
    );
    Prs {
        files: program.files.clone(),
        points: deriver.points.all,
        rules: deriver.rules.into_iter().map(rule).collect(),
        initial: initial.into(),
        finals: vec![last],
    }
}

fn forked_by(program: &Program, action: &Action) -> Vec<ProcId> {
    match *action {
        Action::Thread(ThreadAction::Spawn { proc, .. }) => vec![proc],
        Action::Call {
            callee,
            kind: CallKind::Command,
            ..
        } => program.callees(callee).collect(),
        _ => Vec::new(),
    }
}

/// The edges that become rules, with their sources. A choice and the branch on it are one step.
fn steps(proc: &Proc) -> Vec<(Loc, &Edge)> {
    let mut entries: SecondaryMap<Loc, u32> = SecondaryMap::new();
    let successors = proc.locations.keys().flat_map(|loc| proc.successors(loc));
    for loc in successors.chain([proc.entry]) {
        entries[loc] += 1;
    }
    let mut chooser: SecondaryMap<Loc, Option<Loc>> = SecondaryMap::new();
    for (loc, edge) in proc.edges() {
        let is_branch = proc.locations[edge.target].edges.len() == 2;
        if matches!(edge.action, Action::Havoc(..)) && is_branch && entries[edge.target] == 1 {
            chooser[edge.target] = Some(loc);
        }
    }
    let kept = proc
        .edges()
        .filter(|&(loc, edge)| chooser[edge.target] != Some(loc));
    kept.map(|(loc, edge)| (chooser[loc].unwrap_or(loc), edge))
        .collect()
}

impl Deriver<'_> {
    fn at(&mut self, id: ProcId, loc: Loc) -> Atom {
        self.points.get(id, Site::At(loc))
    }

    fn entry(&mut self, id: ProcId) -> Atom {
        self.at(id, self.program.procs[id].entry)
    }

    fn exit(&mut self, id: ProcId) -> Atom {
        self.at(id, self.program.procs[id].exit)
    }

    /// What a forked procedure leaves for a join. One that forks runs in a frame of its own, so
    /// that it cannot be joined before its children.
    fn result(&mut self, id: ProcId) -> Atom {
        if self.forks[id].is_empty() {
            self.exit(id)
        } else {
            self.points.get(id, Site::Done)
        }
    }

    fn add(&mut self, sides: (Term, Term), actor: Atom, action: impl ToString, span: Span) {
        self.rules
            .entry(sides)
            .or_insert((actor, action.to_string(), span));
    }

    fn procedure(&mut self, id: ProcId) {
        let (program, exit) = (self.program, self.exit(id));
        for (loc, edge) in steps(&program.procs[id]) {
            self.edge(id, loc, edge);
        }
        let span = self.points.all[exit].span;
        for child in self.forks[id].clone() {
            let left = Term::from(exit).beside(self.result(child));
            let action = format!("joins {} on return", program.procs[child].name);
            self.add((left, exit.into()), exit, action, span);
            self.points.all[exit].waits = Some("for what it has forked to return".to_owned());
        }
        if self.forked.contains(&id) && !self.forks[id].is_empty() {
            let done = self.result(id);
            let sides = (Term::from(exit).then(done), done.into());
            self.add(sides, exit, "returns", span);
        }
    }

    fn edge(&mut self, id: ProcId, loc: Loc, edge: &Edge) {
        let program = self.program;
        let here = self.at(id, loc);
        let span = edge.span;
        let proc = &program.procs[id];
        let handler = proc.locations[loc].handler.map(|handler| handler.target);
        let leaves = matches!(
            edge.action,
            Action::Raise | Action::Thread(ThreadAction::Exit(_))
        );
        let rescue = handler
            .filter(|_| edge.action.may_raise())
            .or(leaves.then_some(proc.exit));
        let normal = edge.action.continues().then_some(edge.target);
        for target in normal.into_iter().chain(rescue) {
            let next = self.at(id, target);
            let forks = forked_by(program, &edge.action);
            match edge.action {
                _ if !forks.is_empty() => {
                    forks.iter().for_each(|&p| self.fork(here, p, next, span))
                }
                Action::Call { callee, .. } => program
                    .callees(callee)
                    .for_each(|p| self.call(here, p, next, span)),
                Action::Thread(ThreadAction::JoinAny(child)) => self.join(here, child, next, span),
                // Which thread it names is data.
                Action::Thread(ThreadAction::Join { .. }) => self
                    .forked
                    .clone()
                    .into_iter()
                    .for_each(|p| self.join(here, p, next, span)),
                Action::Assume(_) => self.add((here.into(), next.into()), here, "chooses", span),
                _ => self.add((here.into(), next.into()), here, "goes on", span),
            }
        }
    }

    fn call(&mut self, here: Atom, callee: ProcId, next: Atom, span: Span) {
        let (name, exit) = (&self.program.procs[callee].name, self.exit(callee));
        let push = (here.into(), Term::from(self.entry(callee)).then(next));
        self.add(push, here, format!("calls {name}"), span);
        let pop = (Term::from(exit).then(next), next.into());
        self.add(pop, next, format!("is back from {name}"), span);
    }

    fn fork(&mut self, here: Atom, callee: ProcId, next: Atom, span: Span) {
        let mut child = Term::from(self.entry(callee));
        if !self.forks[callee].is_empty() {
            child = child.then(self.result(callee));
        }
        let action = format!("forks {}", self.program.procs[callee].name);
        self.add((here.into(), child.beside(next)), here, action, span);
    }

    fn join(&mut self, here: Atom, child: ProcId, next: Atom, span: Span) {
        let name = &self.program.procs[child].name;
        let sides = (Term::from(here).beside(self.result(child)), next.into());
        self.add(sides, here, format!("syncs with {name}"), span);
        self.points.all[here].waits = Some(format!("to sync with {name}"));
    }
}
