//! Every output that a program can have under `qoq`.
//!
//! The program is changed to append its output to one object in a passive region. The order of
//! writes is then a matter of decisions, and each output is a final state of its own.

use anyhow::{Result, anyhow, bail};
use scoopc::ir::*;
use scoopc::machine::{Console, Execution, Machine, ScheduleBuilder, Steps, System};
use scoopc::search::StateGraph;
use std::collections::{BTreeSet, HashMap, VecDeque};

const MAX_STATES: usize = 500_000;

/// Adds a procedure that takes these actions in order.
fn straight(
    program: &mut Program,
    span: Span,
    arity: usize,
    types: &[Type],
    actions: Vec<Action>,
) -> ProcId {
    let mut proc = Proc {
        arity,
        ..Proc::new("log".to_owned())
    };
    proc.vars
        .extend(types.iter().map(|&ty| Variable { name: None, ty }));
    let (mut loc, count) = (proc.entry, actions.len());
    for (index, action) in actions.into_iter().enumerate() {
        let target = if index + 1 == count {
            proc.exit
        } else {
            proc.locations.push(Location::default())
        };
        proc.locations[loc].edges.push(Edge {
            action,
            target,
            span,
        });
        loc = target;
    }
    program.procs.push(proc)
}

fn with_log(mut program: Program) -> Program {
    let span = Span {
        file: FileId::from_u32(0),
        line: 1,
        column: 1,
    };
    let [v0, v1, v2] = [0, 1, 2].map(Var::from_u32);
    let field = program.fields.next_key();
    let class = program.classes.push(Class {
        name: "LOG".to_owned(),
        fields: vec![field],
        element: None,
        expanded: false,
    });
    program.fields.push(Field {
        name: "text".to_owned(),
        ty: Type::Text,
        class,
        index: 0,
    });
    let global = Place::Global(program.globals.push(Global {
        name: "log".to_owned(),
        ty: Type::Ref,
        inherited: true,
    }));
    let call = |proc, args, kind| Action::Call {
        result: None,
        callee: Callee::Direct(proc),
        args,
        kind,
    };
    let originals: Vec<ProcId> = program.procs.keys().collect();

    let text = Place::Field(Expr::Var(v0), field);
    let longer = Expr::apply(Op::Add, Type::Text, [Expr::Var(v2), Expr::Var(v1)]);
    let actions = vec![
        Action::Load(v2, text.clone()),
        Action::Store(text, longer),
        Action::Output(Expr::Var(v1)),
    ];
    let append = straight(
        &mut program,
        span,
        2,
        &[Type::Ref, Type::Text, Type::Text],
        actions,
    );
    let send = call(
        append,
        vec![Expr::Var(v1), Expr::Var(v0)],
        CallKind::Command,
    );
    let actions = vec![
        Action::Load(v1, global.clone()),
        Action::Reserve(vec![Expr::Var(v1)]),
        send,
        Action::Release,
    ];
    let write = straight(&mut program, span, 1, &[Type::Text, Type::Ref], actions);
    for proc in originals {
        for edge in program.procs[proc]
            .locations
            .values_mut()
            .flat_map(|location| &mut location.edges)
        {
            if let Action::Output(text) = &edge.action {
                edge.action = call(write, vec![text.clone()], CallKind::Local);
            }
        }
    }

    let allocate = Action::Allocate {
        result: v0,
        class,
        length: None,
        placement: Placement::Passive,
    };
    let main = call(program.entry, Vec::new(), CallKind::Local);
    let actions = vec![
        allocate,
        Action::Release,
        Action::Store(global, Expr::Var(v0)),
        main,
    ];
    program.entry = straight(&mut program, span, 0, &[Type::Ref], actions);
    // An object that a probe counts is never collected.
    let test = straight(
        &mut program,
        span,
        1,
        &[Type::Ref, Type::Bool],
        vec![Action::Skip],
    );
    program.procs[test].result = Some(v1);
    program.probes.push(Probe::Objects(vec![(class, test)]));
    program
}

struct Transcript(String);

impl Console for Transcript {
    fn write(&mut self, bytes: &[u8]) {
        self.0 += &String::from_utf8_lossy(bytes);
    }
}

pub fn possible(program: Program) -> Result<BTreeSet<String>> {
    let program = with_log(scoopc::simplify(&program, scoopc::Keep::Everything));
    verify(&program).map_err(|fault| anyhow!("{fault}"))?;
    let machine = || Machine::new(&program, Runtime::Qoq, &[]);
    let system = System::new(machine(), Steps::FusedWithoutRetries);
    let mut graph = StateGraph::new(&system);
    let start = StateGraph::<System>::INITIAL;
    let mut parents = HashMap::new();
    let mut pending = VecDeque::from([start]);
    let mut ends = Vec::new();
    while let Some(state) = pending.pop_front() {
        let edges = graph.edges(state).to_vec();
        if edges.is_empty() {
            ends.push(state);
        }
        for edge in edges {
            let Some(target) = edge.target.filter(|_| graph.state_count() < MAX_STATES) else {
                bail!("the outputs cannot be listed")
            };
            // A halt leaves no log, so the state before it stands for it.
            if graph.bodies(target).next().is_none() {
                ends.push(state);
            } else if target != start && !parents.contains_key(&target) {
                parents.insert(target, (state, edge));
                pending.push_back(target);
            }
        }
    }
    let output_of = |end| {
        let mut path: Vec<_> = std::iter::successors(parents.get(&end).copied(), |hop| {
            parents.get(&hop.0).copied()
        })
        .collect();
        path.reverse();
        let mut schedule_builder = ScheduleBuilder::default();
        let mut transcript = Transcript(String::new());
        let machine = machine();
        schedule_builder.extend(&graph.run_along(&path));
        let mut execution = Execution::new(&machine, &mut transcript, false);
        execution.follow(&schedule_builder.schedule)?;
        execution.settle();
        Ok(transcript.0)
    };
    ends.into_iter().map(output_of).collect()
}
