//! Removes the values that no checked kind can depend on.
//!
//! Synchronisation, loops, calls and the ends of runs all stay. A check of a kind that is not asked
//! for stays only if it needs no further values: without it there are more runs, never fewer.

use crate::analysis::{Access, Analysis, Site, Touch};
use cranelift_entity::{EntitySet, SecondaryMap};
use foldhash::{HashMap, HashSet};
use scoopc_ir::*;
use scoopc_simplify::local::{ControlDependence, bypass};

enum Need {
    /// The edge is taken, and its addresses and conditions are right.
    Edge(Site),
    /// What the edge stores is right too.
    Contents(Site),
    Var(ProcId, Var),
}

struct Slicer<'p> {
    program: &'p Program,
    analysis: &'p Analysis,
    control: SecondaryMap<ProcId, Option<std::rc::Rc<ControlDependence>>>,
    definitions: HashMap<(ProcId, Var), Vec<Loc>>,
    /// The writes and frees that no read has needed yet, by block.
    writes: HashMap<BlockId, Vec<&'p Access>>,
    pending: Vec<Need>,
    edges: SecondaryMap<ProcId, EntitySet<Loc>>,
    contents: HashSet<Site>,
    vars: SecondaryMap<ProcId, EntitySet<Var>>,
}

pub fn slice(program: &Program, analysis: &Analysis, kinds: &[Kind]) -> Program {
    let (control, definitions, writes, edges, contents, vars) = Default::default();
    let mut slicer = Slicer {
        program,
        analysis,
        control,
        definitions,
        writes,
        pending: Vec::new(),
        edges,
        contents,
        vars,
    };
    slicer.seed(kinds);
    while let Some(need) = slicer.pending.pop() {
        slicer.meet(need);
    }
    let mut sliced = program.clone();
    for (id, proc) in &mut sliced.procs {
        slicer.rewrite(id, proc, kinds);
        open_spawns(proc, |loc| analysis.is_mover((id, loc)));
    }
    let all = sliced.procs.keys();
    super::clean_all(&mut sliced, all);
    // An empty region only tells when marks are wiped.
    if !kinds.contains(&Kind::DataRace) {
        let changed: Vec<ProcId> = sliced
            .procs
            .iter_mut()
            .filter_map(|(id, proc)| drop_empty_regions(proc).then_some(id))
            .collect();
        super::clean_all(&mut sliced, changed);
    }
    crate::debug_verify(&sliced, "slicing");
    sliced
}

/// Removes the regions that only start a thread and store its name where no other thread looks.
fn open_spawns(proc: &mut Proc, is_private: impl Fn(Loc) -> bool) {
    let predecessors = proc.predecessors();
    let end_of = |begin: Loc| {
        let mut spawns = 0;
        let mut loc = proc.locations[begin].edges[0].target;
        loop {
            let [edge] = &proc.locations[loc].edges[..] else {
                return None;
            };
            match edge.action {
                _ if predecessors[loc].len() != 1 => return None,
                Action::Thread(ThreadAction::End) => return (spawns == 1).then_some([begin, loc]),
                Action::Thread(ThreadAction::Spawn { .. }) => spawns += 1,
                Action::Memory(MemoryAction::Write(..)) if is_private(loc) => {}
                Action::Assign(..) | Action::Skip => {}
                _ => return None,
            }
            loc = edge.target;
        }
    };
    let begins = proc
        .edges()
        .filter(|it| it.1.action == Action::Thread(ThreadAction::Begin));
    for loc in Vec::from_iter(begins.filter_map(|it| end_of(it.0)).flatten()) {
        proc.locations[loc].edges[0].action = Action::Skip;
    }
}

fn drop_empty_regions(proc: &mut Proc) -> bool {
    let is = |loc: Loc, wanted: ThreadAction| {
        proc.locations[loc]
            .edges
            .first()
            .filter(|edge| edge.action == Action::Thread(wanted.clone()))
            .map(|edge| edge.target)
    };
    let empty: Vec<(Loc, Loc)> = proc
        .locations
        .keys()
        .filter_map(|loc| Some((loc, is(is(loc, ThreadAction::Begin)?, ThreadAction::End)?)))
        .collect();
    for &(loc, after) in &empty {
        let edge = &mut proc.locations[loc].edges[0];
        (edge.action, edge.target) = (Action::Skip, after);
    }
    !empty.is_empty()
}

impl<'p> Slicer<'p> {
    fn seed(&mut self, kinds: &[Kind]) {
        let (program, analysis) = (self.program, self.analysis);
        let has_numeric_addresses = analysis.has_numeric_addresses(program);
        for access in analysis
            .accesses()
            .filter(|it| it.touch == Touch::Write || it.touch.ends_life())
        {
            self.writes
                .entry(access.target.block)
                .or_default()
                .push(access);
        }
        for (id, proc) in analysis.threads.procs(program) {
            let control = ControlDependence::of(proc);
            self.pending.extend(
                control
                    .loop_deciders
                    .iter()
                    .map(|&loc| Need::Edge((id, loc))),
            );
            self.control[id] = Some(control.into());
            for (loc, Edge { action, .. }) in proc.edges() {
                action
                    .defined()
                    .inspect(|&var| self.definitions.entry((id, var)).or_default().push(loc));
                let is_needed = match action {
                    Action::Check(_, check) => kinds.contains(&program.checks[*check].kind),
                    // Whether two such numbers can be equal depends on their blocks' lives.
                    Action::Memory(MemoryAction::Free(_) | MemoryAction::Leave(_))
                        if has_numeric_addresses =>
                    {
                        true
                    }
                    Action::Memory(_) | Action::Thread(ThreadAction::Holds(..)) => {
                        kinds.contains(&Kind::Memory)
                            && !analysis.is_always_valid(program, (id, loc))
                            || kinds.contains(&Kind::DataRace) && analysis.may_race((id, loc))
                    }
                    Action::Thread(ThreadAction::Current(_)) => false,
                    Action::Thread(_)
                    | Action::Call { .. }
                    | Action::Store(..)
                    | Action::Halt(_)
                    | Action::Unsupported(_) => true,
                    _ => false,
                };
                self.pending
                    .extend(is_needed.then_some(Need::Edge((id, loc))));
            }
        }
    }

    fn action(&self, (proc, loc): Site) -> &'p Action {
        &self.program.procs[proc].locations[loc].edges[0].action
    }

    fn need(&mut self, proc: ProcId, expr: &Expr) {
        expr.for_each_var(&mut |var| self.pending.push(Need::Var(proc, var)));
    }

    /// What a read or a copy finds must be right.
    fn need_sources(&mut self, site: Site) {
        for read in self
            .analysis
            .accesses_at(site)
            .iter()
            .filter(|it| it.touch == Touch::Read)
        {
            let writes = self.writes.entry(read.target.block).or_default();
            self.pending.extend(
                writes
                    .extract_if(.., |write| write.overlaps(read))
                    .map(|write| Need::Contents(write.site)),
            );
        }
    }

    fn meet(&mut self, need: Need) {
        match need {
            Need::Edge(site @ (proc, loc)) if self.edges[proc].insert(loc) => {
                let deciders = self.control[proc].iter().flat_map(|it| &it.deciders[loc]);
                self.pending
                    .extend(deciders.map(|&decider| Need::Edge((proc, decider))));
                match self.action(site) {
                    Action::Halt(_)
                    | Action::Thread(ThreadAction::Spawn { .. } | ThreadAction::Exit(_))
                    | Action::Call { .. } => {}
                    Action::Memory(MemoryAction::Write(address, ..)) => self.need(proc, address),
                    action => action
                        .operands()
                        .into_iter()
                        .for_each(|operand| self.need(proc, operand)),
                }
            }
            Need::Contents(site) if self.contents.insert(site) => {
                self.pending.push(Need::Edge(site));
                self.action(site)
                    .operands()
                    .into_iter()
                    .for_each(|operand| self.need(site.0, operand));
                self.need_sources(site);
            }
            Need::Var(proc, var) if self.vars[proc].insert(var) => {
                for &(caller, loc) in self.analysis.threads.entries(proc) {
                    let argument = self
                        .action((caller, loc))
                        .operands()
                        .get(var.as_u32() as usize)
                        .copied();
                    argument.inspect(|it| self.need(caller, it));
                }
                for loc in self.definitions.remove(&(proc, var)).unwrap_or_default() {
                    self.pending.push(Need::Edge((proc, loc)));
                    self.need_result((proc, loc));
                }
            }
            _ => {}
        }
    }

    fn need_result(&mut self, site: Site) {
        let results = |procs: Vec<ProcId>| {
            procs
                .into_iter()
                .filter_map(|id| Some(Need::Var(id, self.program.procs[id].result?)))
        };
        match self.action(site) {
            Action::Memory(MemoryAction::Read(..)) => self.need_sources(site),
            Action::Memory(MemoryAction::Size(..)) => {
                let blocks = self
                    .analysis
                    .accesses_at(site)
                    .iter()
                    .map(|it| it.target.block);
                let writes = blocks.filter_map(|block| self.writes.get(&block)).flatten();
                let frees = writes.filter(|it| it.touch.ends_life());
                self.pending.extend(frees.map(|it| Need::Edge(it.site)));
            }
            Action::Call { callee, .. } => self
                .pending
                .extend(results(self.program.callees(*callee).collect())),
            Action::Thread(ThreadAction::Join { .. }) => {
                self.pending
                    .extend(results(self.analysis.threads.roots().collect()));
                let exits = self
                    .analysis
                    .threads
                    .procs(self.program)
                    .flat_map(|(id, proc)| proc.edges().map(move |it| (id, it.0, &it.1.action)));
                self.pending.extend(
                    exits
                        .filter(|it| matches!(it.2, Action::Thread(ThreadAction::Exit(_))))
                        .map(|it| Need::Contents((it.0, it.1))),
                );
            }
            _ => {}
        }
    }

    fn rewrite(&self, id: ProcId, proc: &mut Proc, kinds: &[Kind]) {
        if self.control[id].is_none() {
            // Nothing runs it any more.
            let span = proc.locations[proc.entry].edges[0].span;
            proc.locations[proc.entry].edges = vec![scoopc_simplify::local::skip(proc.exit, span)];
            return;
        }
        let (original, vars) = (&self.program.procs[id], &self.vars[id]);
        let blank = |expr: &mut Expr| *expr = Expr::zero(expr.ty(original));
        let kept_origins: HashSet<_> = self.edges[id]
            .iter()
            .filter_map(|loc| original.locations[loc].origin)
            .collect();
        proc.result = proc.result.filter(|&var| vars.contains(var));
        for (loc, location) in proc
            .locations
            .iter_mut()
            .filter(|it| !it.1.edges.is_empty())
        {
            let (is_kept, has_contents) = (
                self.edges[id].contains(loc),
                self.contents.contains(&(id, loc)),
            );
            let is_decided = || {
                self.control[id]
                    .iter()
                    .flat_map(|it| &it.deciders[loc])
                    .all(|&decider| self.edges[id].contains(decider))
            };
            match &mut location.edges[0].action {
                Action::Check(condition, check)
                    if !kinds.contains(&self.program.checks[*check].kind) && is_decided() =>
                {
                    let mut is_known = true;
                    condition.for_each_var(&mut |var| is_known &= vars.contains(var));
                    if !is_known {
                        bypass(location, 0);
                    }
                }
                // A replay counts the turns of an unrolled loop by its inputs.
                Action::Havoc(var, _)
                    if !is_kept
                        && location.origin.is_some_and(|it| kept_origins.contains(&it))
                        && is_decided() =>
                {
                    *var = None
                }
                action if !is_kept && action.continues() => bypass(location, 0),
                Action::Halt(value) => blank(value),
                Action::Memory(MemoryAction::Write(_, _, value, _))
                | Action::Thread(ThreadAction::Exit(value))
                    if !has_contents =>
                {
                    blank(value)
                }
                Action::Thread(ThreadAction::Join { result, .. }) => {
                    *result = result.filter(|&var| vars.contains(var))
                }
                Action::Thread(ThreadAction::Spawn {
                    result,
                    proc: callee,
                    args,
                })
                | Action::Call {
                    result,
                    callee: Callee::Direct(callee),
                    args,
                    ..
                } => {
                    *result = result.filter(|&var| vars.contains(var));
                    let unused = args
                        .iter_mut()
                        .zip(self.program.procs[*callee].params())
                        .filter(|it| !self.vars[*callee].contains(it.1));
                    unused.for_each(|it| blank(it.0));
                }
                _ => {}
            }
        }
    }
}
