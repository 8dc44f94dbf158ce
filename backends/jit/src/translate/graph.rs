//! The part of a procedure that is compiled, with small callees inlined, as one graph.

use crate::image::printed_character;
use crate::{Code, Frame, is_step};
use foldhash::HashMap;
use scoopc_ir::*;
use smallvec::{SmallVec, smallvec};

/// In locations: the longest callee that is inlined, and the most that inlining may lead to.
const MAX_INLINED: usize = 64;
const MAX_INLINED_OF_LIBRARY: usize = 128;
const MAX_NODES: usize = 1_500;
const MAX_DEPTH: usize = 8;

pub type NodeId = usize;

/// What the code does at a node.
#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    /// Takes the location's edge, or returns.
    Edge,
    /// Goes into a copy of the callee.
    Inline,
    /// Leaves the edge to the interpreter.
    Exit,
}

pub struct Node {
    /// From the compiled procedure's own, whose base is 0, to the location itself.
    pub frames: SmallVec<[Frame; 3]>,
    pub step: Step,
    pub successors: SmallVec<[NodeId; 2]>,
    pub predecessors: u32,
    /// The nodes whose edge to this one closes a loop.
    pub latches: SmallVec<[NodeId; 1]>,
    /// Whether the fuel is checked here. Each cycle has such a node.
    pub is_checkpoint: bool,
    /// The most edges that can be taken from here to the next checkpoint.
    pub fuel: u32,
}

impl Node {
    pub fn top(&self) -> Frame {
        self.frames[self.frames.len() - 1]
    }

    /// Whether the interpreter can hand over here.
    pub fn is_entry(&self) -> bool {
        self.is_checkpoint && self.frames.len() == 1
    }
}

fn has_text(expr: &Expr, proc: &Proc) -> bool {
    let is_within =
        matches!(expr, Expr::Apply(_, _, all) if all.iter().any(|it| has_text(it, proc)));
    is_within || expr.ty(proc) == Type::Text
}

/// Whether the action needs the frames, the time or texts, or ends a turn.
fn needs_interpreter(program: &Program, proc: &Proc, action: &Action) -> bool {
    use ThreadAction::*;
    let is_compiled = match action {
        _ if let Some(code) = printed_character(action) => return has_text(code, proc),
        Action::Thread(
            Spawn { .. } | Join { .. } | JoinAny(_) | Exit(_) | Begin | End | Await(_),
        ) => false,
        Action::Halt(_) | Action::Sleep(_) | Action::Output(_) | Action::Unsupported(_) => false,
        Action::Havoc(_, input) => !matches!(
            program.inputs[*input].kind,
            InputKind::Clock
                | InputKind::FineClock
                | InputKind::Seconds
                | InputKind::Fraction
                | InputKind::Leak
                | InputKind::UndefinedCall
                | InputKind::Approximation
        ),
        _ => true,
    };
    !is_compiled
        || action.operands().into_iter().any(|it| has_text(it, proc))
        || action
            .defined()
            .is_some_and(|var| proc.vars[var].ty == Type::Text)
}

fn is_users(program: &Program, proc: ProcId) -> bool {
    program.procs[proc].routine.is_some()
}

pub fn callee(action: &Action) -> Option<ProcId> {
    match action {
        Action::Call {
            callee: Callee::Direct(callee),
            ..
        } => Some(*callee),
        _ => None,
    }
}

struct Builder<'c, 'p> {
    code: &'c Code<'p>,
    nodes: Vec<Node>,
    known: HashMap<SmallVec<[Loc; 3]>, NodeId>,
}

impl Builder<'_, '_> {
    fn node(&mut self, frames: SmallVec<[Frame; 3]>) -> NodeId {
        let path = frames.iter().map(|frame| frame.loc).collect();
        *self.known.entry(path).or_insert_with(|| {
            self.nodes.push(Node {
                frames,
                step: Step::Exit,
                successors: SmallVec::new(),
                predecessors: 0,
                latches: SmallVec::new(),
                is_checkpoint: false,
                fuel: 0,
            });
            self.nodes.len() - 1
        })
    }

    fn moved(&mut self, frames: &[Frame], loc: Loc) -> NodeId {
        let mut frames = SmallVec::from_slice(frames);
        frames
            .last_mut()
            .into_iter()
            .for_each(|top: &mut Frame| top.loc = loc);
        self.node(frames)
    }

    fn inlines(&self, frames: &[Frame], callee: ProcId) -> bool {
        let program = self.code.image.program;
        let most = if is_users(program, callee) {
            MAX_INLINED
        } else {
            MAX_INLINED_OF_LIBRARY
        };
        program.procs[callee].locations.len() <= most
            && self.nodes.len() < MAX_NODES
            && frames.len() < MAX_DEPTH
            && frames.iter().all(|frame| frame.proc != callee)
    }

    fn expand(&mut self, id: NodeId, pending: &mut Vec<NodeId>) {
        let (program, top) = (self.code.image.program, self.nodes[id].top());
        let (frames, proc) = (self.nodes[id].frames.clone(), &program.procs[top.proc]);
        let edges = &proc.locations[top.loc].edges[..];
        let (step, successors): (_, SmallVec<[NodeId; 2]>) = match (edges, &frames[..]) {
            ([], [_]) => (Step::Edge, smallvec![]),
            ([], [callers @ .., _]) => {
                let call = callers[callers.len() - 1].edge(program);
                (
                    Step::Edge,
                    call.map(|it| self.moved(callers, it.target))
                        .into_iter()
                        .collect(),
                )
            }
            ([edge, ..], _) if needs_interpreter(program, proc, &edge.action) => {
                (Step::Exit, smallvec![])
            }
            // The site of a step in the library depends on the user's call.
            ([edge], _)
                if is_step(&edge.action) && !frames.iter().any(|it| is_users(program, it.proc)) =>
            {
                (Step::Exit, smallvec![])
            }
            ([edge], _)
                if let Some(callee) =
                    callee(&edge.action).filter(|&it| self.inlines(&frames, it)) =>
            {
                let frame = Frame {
                    proc: callee,
                    loc: program.procs[callee].entry,
                    base: top.end(program),
                };
                (
                    Step::Inline,
                    smallvec![self.node(frames.iter().copied().chain([frame]).collect())],
                )
            }
            _ => (
                Step::Edge,
                edges
                    .iter()
                    .map(|it| self.moved(&frames, it.target))
                    .collect(),
            ),
        };
        let is_hot =
            |edge: &Edge| edges.len() == 1 || self.code.profiles[top.proc].is_reached(edge.target);
        for (index, &next) in successors.iter().enumerate() {
            self.nodes[next].predecessors += 1;
            pending.extend(edges.get(index).is_none_or(is_hot).then_some(next));
        }
        // The interpreter hands back after what it alone can do, and after a call.
        for edge in edges
            .iter()
            .filter(|edge| edge.action.continues() && is_hot(edge))
        {
            let is_call = callee(&edge.action).is_some();
            if is_call && step == Step::Edge || frames.len() == 1 && (is_call || step == Step::Exit)
            {
                let next = self.moved(&frames, edge.target);
                self.nodes[next].is_checkpoint = true;
                pending.push(next);
            }
        }
        (self.nodes[id].step, self.nodes[id].successors) = (step, successors);
    }

    /// Makes a checkpoint of each loop's head, and works out the fuel of each node.
    fn measure(&mut self) {
        #[derive(Clone, Copy, PartialEq)]
        enum Visit {
            Unseen,
            Open,
            Closed,
        }
        let nodes = &mut self.nodes;
        let (mut visits, mut postorder) = (vec![Visit::Unseen; nodes.len()], Vec::new());
        for root in 0..nodes.len() {
            let mut path = Vec::from_iter((visits[root] == Visit::Unseen).then_some((root, 0)));
            while let Some((id, index)) = path.pop() {
                visits[id] = Visit::Open;
                let Some(&next) = nodes[id].successors.get(index) else {
                    visits[id] = Visit::Closed;
                    postorder.push(id);
                    continue;
                };
                path.push((id, index + 1));
                match visits[next] {
                    Visit::Unseen => path.push((next, 0)),
                    Visit::Open => {
                        nodes[next].is_checkpoint = true;
                        nodes[next].latches.push(id);
                    }
                    Visit::Closed => {}
                }
            }
        }
        for id in postorder {
            let beyond = nodes[id].successors.iter().map(|&next| &nodes[next]);
            let beyond = beyond
                .filter(|next| !next.is_checkpoint)
                .map(|next| next.fuel);
            nodes[id].fuel = 1 + beyond.max().unwrap_or(0);
        }
    }
}

/// The first node is the procedure's entry.
pub fn graph(code: &Code, proc: ProcId) -> Vec<Node> {
    let mut builder = Builder {
        code,
        nodes: Vec::new(),
        known: HashMap::default(),
    };
    let loc = code.image.program.procs[proc].entry;
    let mut pending = vec![builder.node(smallvec![Frame { proc, loc, base: 0 }])];
    builder.nodes[0].is_checkpoint = true;
    let mut is_expanded = foldhash::HashSet::default();
    while let Some(id) = pending.pop() {
        if is_expanded.insert(id) {
            builder.expand(id, &mut pending);
        }
    }
    builder.measure();
    builder.nodes
}
