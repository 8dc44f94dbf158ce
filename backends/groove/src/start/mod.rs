//! The start graph: the program's control flow, and one processor at its entry.

mod actions;
mod node;

use crate::flatten::{Flat, Methods, depths};
use crate::gxl::{Gxl, Quoted};
use cranelift_entity::EntitySet;
use indexmap::IndexSet;
use node::Node;
use scoopc_ir::{Action, Loc, Proc, ProcId, Program};
use std::fmt::Display;
use std::io::{self, Write};

pub(crate) const NAME: &str = "start";

pub(crate) fn write(program: &Program, methods: &Methods, out: &mut dyn Write) -> io::Result<()> {
    let mut graph = StartGraph {
        gxl: Gxl::begin(out, NAME, "graph")?,
        program,
        methods,
        method: program.entry,
        declared: IndexSet::new(),
        constants: IndexSet::new(),
        is_attempt: false,
        fresh: 0,
    };
    let void = graph.node(Node::Void)?;
    graph.gxl.label(void, "flag:void")?;
    let scheduler = graph.fresh("Scheduler")?;
    graph.gxl.label(scheduler, "flag:scheduler")?;
    graph.number(scheduler, "laps", 0)?;
    for (&id, flat) in methods {
        graph.method(id, flat)?;
        if id == program.entry {
            graph.root_processor(flat.proc.entry)?;
        }
    }
    graph.gxl.end()
}

struct StartGraph<'a, 'w> {
    gxl: Gxl<'w>,
    program: &'a Program,
    methods: &'a Methods,
    /// The method that is being written, and the constants that it uses.
    method: ProcId,
    constants: IndexSet<i32>,
    /// Is the location that is being written among the [`attempts`]?
    is_attempt: bool,
    declared: IndexSet<Node>,
    fresh: u32,
}

impl StartGraph<'_, '_> {
    fn method(&mut self, id: ProcId, Flat { proc, .. }: &Flat) -> io::Result<()> {
        self.method = id;
        self.constants.clear();
        let method = self.node(Node::Method(id))?;
        self.link(method, "init", Node::State(id, proc.entry))?;
        let attempts = attempts(proc);
        for (loc, depth) in depths(proc).iter() {
            let Some(depth) = *depth else { continue };
            let state = self.node(Node::State(id, loc))?;
            self.is_attempt = attempts.contains(loc);
            self.mark_attempt(state)?;
            self.location(loc, depth)?;
        }
        self.link_constants(method, "constant")
    }

    fn mark_attempt(&mut self, state: Node) -> io::Result<()> {
        if self.is_attempt {
            self.gxl.label(state, "flag:attempt")
        } else {
            Ok(())
        }
    }

    fn root_processor(&mut self, entry: Loc) -> io::Result<()> {
        let (processor, frame) = (self.fresh("Processor")?, self.fresh("Frame")?);
        self.gxl.label(processor, "flag:active")?;
        self.link(processor, "current_state", Node::State(self.method, entry))?;
        self.link(processor, "lock", processor)?;
        self.link(processor, "runs_in", processor)?;
        self.link(processor, "frame", frame)?;
        self.link(frame, "region", processor)?;
        self.link(frame, "owner", processor)?;
        self.link_constants(frame, "cell")
    }

    fn link_constants(&mut self, from: Node, label: &str) -> io::Result<()> {
        let constants = self.constants.clone().into_iter();
        constants
            .map(Node::Constant)
            .try_for_each(|constant| self.link(from, label, constant))
    }

    fn link(&mut self, from: Node, label: &str, to: Node) -> io::Result<()> {
        self.node(to)?;
        self.gxl.edge(from, label, to)
    }

    fn number(&mut self, node: Node, name: &str, value: impl Display) -> io::Result<()> {
        self.gxl.label(node, format_args!("let:{name}={value}"))
    }

    fn text(&mut self, node: Node, name: &str, text: &str) -> io::Result<()> {
        self.gxl
            .label(node, format_args!("let:{name}={}", Quoted(text)))
    }
}

/// The locations from which a wait condition can still turn out false.
fn attempts(proc: &Proc) -> EntitySet<Loc> {
    let waits = proc
        .edges()
        .filter(|(_, edge)| matches!(edge.action, Action::Wait(..)));
    let mut pending: Vec<Loc> = waits.map(|(loc, _)| loc).collect();
    let (predecessors, mut found) = (proc.predecessors(), EntitySet::new());
    while let Some(loc) = pending.pop() {
        if found.insert(loc) {
            let normal = |from: &Loc| proc.locations[*from].edges.iter().any(|e| e.target == loc);
            pending.extend(
                predecessors[loc]
                    .iter()
                    .map(|&(source, _)| source)
                    .filter(normal),
            );
        }
    }
    found
}
