//! `setjmp` and `longjmp`.
//!
//! A function that calls `setjmp` gets a *frame*: a stack block that holds its thread's name, and
//! whose address stands for this call of the function. `longjmp` puts that address in a variable of
//! the thread, and returns. After each call that can reach it, a test of the variable leads either
//! back to the `setjmp` or out of the caller.

use super::body::{Body, NULL, int};
use super::builtins::number;
use super::convert::VOID;
use super::intrinsic::Arguments;
use super::scope::{Life, Target};
use super::{Compiler, Operand};
use crate::error::Result;
use crate::types::*;
use cranelift_entity::EntitySet;
use foldhash::{HashMap, HashSet};
use scoopc_ir::*;
use std::sync::Arc;

/// The parts of a `jmp_buf`, by their offsets and types.
const FRAME: (u64, Type) = (0, Type::Addr);
const SITE: (u64, Type) = (8, Type::I32);
const HAS_MASK: (u64, Type) = (12, Type::I32);

/// The jump in progress. Without one, the frame is null.
#[derive(Clone, Copy)]
struct Progress {
    frame: GlobalId,
    site: GlobalId,
    value: GlobalId,
}

#[derive(Default)]
pub struct Jumps {
    progress: Option<Progress>,
    /// The procedures that start a jump.
    sources: Vec<String>,
    epilogues: HashMap<ProcId, Loc>,
    /// For each call in a function with `setjmp`, where a jump goes that comes out of it.
    landings: HashMap<(ProcId, Loc), Loc>,
    /// The same for a jump out of a signal's handler, which may come anywhere in the function.
    interruptions: HashMap<ProcId, Loc>,
}

/// The calls of `setjmp` in one function.
pub struct Setjmps {
    frame: Var,
    sites: Vec<Site>,
}

struct Site {
    /// The location before the first return.
    open: Loc,
    returns: Target,
    result: Var,
    span: Span,
}

impl Body<'_> {
    fn load_global(&mut self, ty: Type, global: GlobalId) -> Expr {
        self.compute(ty, |var| Action::Load(var, Place::Global(global)))
    }

    /// Leads to `yes` if the two are equal, and goes on from where they are not.
    fn divert(&mut self, operands: [Expr; 2], yes: Loc) {
        let (are_equal, no) = (self.apply(Op::Eq, operands), self.location());
        self.branch(are_equal, yes, no);
        self.here = no;
    }

    /// Makes the only edge of a location lead to code that is emitted next. Gives its old target.
    fn intercept(&mut self, loc: Loc) -> Loc {
        self.here = self.location();
        let edge = &mut self.proc.locations[loc].edges[0];
        self.span = edge.span;
        std::mem::replace(&mut edge.target, self.here)
    }

    /// Ends every block that is not alive at the target, and takes the others to be alive still.
    fn go_to_from_anywhere(&mut self, target: Target) {
        let kept: HashSet<usize> =
            std::iter::successors(target.alive, |&it| self.lives[it].1).collect();
        for index in (0..self.lives.len()).filter(|it| !kept.contains(it)) {
            if let Life::Block(address, ..) = self.lives[index].0 {
                self.end_all(&[address]);
            }
        }
        self.flow_into(target.loc);
    }

    /// Ends all the procedure's stack blocks, but for those that its epilogue needs.
    fn leave_blocks(&mut self, program: &Program) {
        let is_own =
            |block: &Block| block.storage == Storage::Stack && block.name != super::alloca::LINK;
        let made = self.proc.edges().filter_map(|(_, edge)| match edge.action {
            Action::Memory(MemoryAction::New { result, block, .. })
                if is_own(&program.blocks[block]) =>
            {
                Some(result)
            }
            _ => None,
        });
        let mut addresses: Vec<Var> = made.collect();
        addresses.sort();
        addresses.dedup();
        self.end_all(&addresses);
    }
}

impl<'a> Compiler<'a> {
    pub(super) fn jump_builtin(
        &mut self,
        name: &str,
        arguments: Arguments<'a>,
    ) -> Result<Option<Operand<'a>>> {
        Ok(Some(match (name, arguments) {
            ("setjmp" | "_setjmp" | "__builtin_setjmp", [_]) => {
                let [buffer] = self.arguments(arguments, [POINTER])?;
                self.setjmp(buffer, Expr::bool(false))?
            }
            ("sigsetjmp" | "__sigsetjmp", [_, _]) => {
                let [buffer, saves_mask] = self.arguments(arguments, [POINTER, Ty::Bool])?;
                self.setjmp(buffer, saves_mask)?
            }
            ("__scoopc_jump", _) => {
                let [buffer, value] = self.arguments(arguments, [POINTER, INT])?;
                self.longjmp(buffer, value).map(|()| VOID)?
            }
            _ => return Ok(None),
        }))
    }

    fn progress(&mut self) -> Progress {
        *self.jumps.progress.get_or_insert_with(|| {
            let parts = [
                ("frame", Type::Addr),
                ("site", Type::I32),
                ("value", Type::I32),
            ];
            let [frame, site, value] = parts.map(|(name, ty)| {
                self.program.globals.push(Global {
                    name: format!("the {name} of a jump"),
                    ty,
                    inherited: false,
                })
            });
            Progress { frame, site, value }
        })
    }

    /// Calls the library's function on the buffer, if there is one and the condition holds.
    fn on_signal_mask(&mut self, function: &'a str, buffer: Expr, condition: Expr) -> Result<()> {
        let span = self.body.span;
        if condition.truth() != Some(false) && self.link(function)?.is_some() {
            self.body.span = span;
            let (yes, end) = (self.body.location(), self.body.location());
            self.body.branch(condition, yes, end);
            self.call_library(
                function,
                vec![Operand {
                    expr: buffer,
                    ty: POINTER,
                }],
            )?;
            self.body.flow_into(end);
        }
        Ok(())
    }

    fn make_frame(&mut self, frame: Var) {
        let block = self.program.blocks.push(Block {
            name: format!("the call of {} that ran setjmp", self.body.proc.name),
            storage: Storage::Stack,
            shape: Arc::new(Shape::Plain),
            alignment: 4,
        });
        let (body, size) = (&mut self.body, int(Type::I64, 4));
        let (first, end) = (body.location(), body.location());
        body.divert([Expr::Var(frame), NULL], first);
        body.jump(end, first);
        body.memory(MemoryAction::New {
            result: frame,
            block,
            size,
            zeroed: false,
        });
        let thread = body.compute(Type::U32, |var| Action::Thread(ThreadAction::Current(var)));
        body.memory(MemoryAction::Write(
            Expr::Var(frame),
            Type::U32,
            thread,
            Order::Plain,
        ));
        body.flow_into(end);
    }

    fn setjmp(&mut self, buffer: Expr, saves_mask: Expr) -> Result<Operand<'a>> {
        self.on_signal_mask(
            "__scoopc_save_signal_mask",
            buffer.clone(),
            saves_mask.clone(),
        )?;
        let mut setjmps = self.body.setjmps.take().unwrap_or_else(|| Setjmps {
            frame: self.body.temporary(Type::Addr),
            sites: Vec::new(),
        });
        self.make_frame(setjmps.frame);
        let body = &mut self.body;
        let parts = [
            (FRAME, Expr::Var(setjmps.frame)),
            (SITE, number(setjmps.sites.len() as i64).expr),
            (HAS_MASK, body.to(Type::I32, saves_mask)),
        ];
        for ((offset, ty), value) in parts {
            let address = body.offset(buffer.clone(), offset);
            body.memory(MemoryAction::Write(address, ty, value, Order::Plain));
        }
        let result = body.temporary(Type::I32);
        body.emit(Action::Assign(result, number(0).expr));
        let (open, returns) = (body.here, body.target());
        body.flow_into(returns.loc);
        setjmps.sites.push(Site {
            open,
            returns,
            result,
            span: body.span,
        });
        body.setjmps = Some(setjmps);
        Ok(Operand {
            expr: Expr::Var(result),
            ty: INT,
        })
    }

    /// The library's function returns right after this.
    fn longjmp(&mut self, buffer: Expr, value: Expr) -> Result<()> {
        let [frame, site, has_mask] = [FRAME, SITE, HAS_MASK].map(|(offset, ty)| {
            let address = self.body.offset(buffer.clone(), offset);
            self.body.read(ty, address, Order::Plain)
        });
        let is_unset = self.body.apply(Op::SameBlock, [frame.clone(), NULL]);
        self.check(
            is_unset.negated(),
            Kind::Memory,
            "a `longjmp` to a buffer that `setjmp` has not filled",
        );
        let threads = [
            self.body.read(Type::U32, frame.clone(), Order::Plain),
            self.body
                .compute(Type::U32, |var| Action::Thread(ThreadAction::Current(var))),
        ];
        let is_own = self.body.apply(Op::Eq, threads);
        self.check(is_own, Kind::Memory, "a `longjmp` into another thread");
        let has_mask = self.coerce(has_mask, Type::Bool);
        self.on_signal_mask("__scoopc_restore_signal_mask", buffer, has_mask)?;
        let is_given = self.coerce(value.clone(), Type::Bool);
        let value = self.body.apply(Op::If, [is_given, value, number(1).expr]);
        let progress = self.progress();
        for (global, part) in [
            (progress.frame, frame),
            (progress.site, site),
            (progress.value, value),
        ] {
            self.body.emit(Action::Store(Place::Global(global), part));
        }
        self.jumps.sources.push(self.body.proc.name.clone());
        Ok(())
    }

    /// Comes once a function's statements are translated. Nothing leads to the code that it adds
    /// for jumps until [`Compiler::add_unwinding`].
    pub(super) fn prepare_for_jumps(&mut self, proc: ProcId) {
        self.jumps.epilogues.insert(proc, self.body.epilogue);
        if self.jumps.interruptions.contains_key(&proc) {
            self.jumps.landings.retain(|&(of, _), _| of != proc);
        }
        let Some(Setjmps { frame, sites }) = self.body.setjmps.take() else {
            return;
        };
        let span = self.body.span;
        // A jump calls no cleanup functions.
        for (life, _) in &mut self.body.lives {
            if let Life::Cleanup(..) = life {
                *life = Life::Ended;
            }
        }
        let changes: Vec<_> = sites
            .iter()
            .map(|site| self.changed_after(site, &sites))
            .collect();
        let targets: Vec<Target> = sites
            .iter()
            .zip(changes)
            .map(|(site, changes)| self.second_return(site, changes))
            .collect();
        let [way_out, epilogue] = [(); 2].map(|()| self.body.location());
        self.body.here = way_out;
        self.body.leave_blocks(&self.program);
        self.body.flow_into(epilogue);
        let mut landings = HashMap::default();
        for (call, alive) in std::mem::take(&mut self.body.calls) {
            let landing = *landings.entry(alive).or_insert_with(|| {
                self.body.alive = alive;
                self.landing(frame, &targets, way_out, Body::go_to)
            });
            self.jumps.landings.insert((proc, call), landing);
        }
        let interruption = self.landing(frame, &targets, way_out, Body::go_to_from_anywhere);
        self.jumps.interruptions.insert(proc, interruption);
        (self.body.here, self.body.span) = (self.body.epilogue, span);
        if self.body.proc.name != "main" || self.is_native() {
            self.body.end_all(&[frame]);
        }
        self.body.flow_into(epilogue);
        self.body.epilogue = epilogue;
    }

    fn landing(
        &mut self,
        frame: Var,
        targets: &[Target],
        way_out: Loc,
        go_to: fn(&mut Body<'a>, Target),
    ) -> Loc {
        let (progress, body) = (self.progress(), &mut self.body);
        let (start, is_here) = (body.location(), body.location());
        body.here = start;
        let wanted = body.load_global(Type::Addr, progress.frame);
        body.divert([wanted, Expr::Var(frame)], is_here);
        body.jump(way_out, is_here);
        let site = body.load_global(Type::I32, progress.site);
        for (index, &target) in (0..).zip(targets) {
            let is_it = body.location();
            body.divert([site.clone(), number(index).expr], is_it);
            let is_not = std::mem::replace(&mut body.here, is_it);
            go_to(body, target);
            body.here = is_not;
        }
        body.flow_into(way_out);
        start
    }

    /// The variables, other than volatile ones, that may change after the `setjmp`. Each comes with
    /// the input for its indeterminate value, and the locations that assign it.
    fn changed_after(&self, site: &Site, all: &[Site]) -> Vec<(Var, InputId, Vec<Loc>)> {
        let body = &self.body;
        let (mut reached, mut pending) = (
            HashSet::default(),
            Vec::from_iter(all.iter().map(|it| it.returns.loc)),
        );
        while let Some(loc) = pending.pop() {
            if reached.insert(loc) {
                pending.extend(body.proc.successors(loc));
            }
        }
        let lives = std::iter::successors(site.returns.alive, |&it| body.lives[it].1);
        let changes = lives.filter_map(|life| match body.lives[life].0 {
            Life::Scalar(var, input) if !body.volatiles.contains(&var) => {
                let edges = body.proc.edges().filter(|(loc, edge)| {
                    edge.action.defined() == Some(var) && reached.contains(loc)
                });
                Some((var, input, edges.map(|it| it.0).collect::<Vec<_>>()))
            }
            _ => None,
        });
        changes.filter(|it| !it.2.is_empty()).collect()
    }

    /// Code that ends the jump and returns from the `setjmp` again.
    fn second_return(&mut self, site: &Site, changes: Vec<(Var, InputId, Vec<Loc>)>) -> Target {
        let (progress, start) = (self.progress(), self.body.location());
        (self.body.here, self.body.span) = (start, site.span);
        self.body
            .emit(Action::Load(site.result, Place::Global(progress.value)));
        self.body
            .emit(Action::Store(Place::Global(progress.frame), NULL));
        for (var, input, assignments) in changes {
            let (has_changed, here) = (self.body.temporary(Type::Bool), self.body.here);
            for loc in assignments.into_iter().chain([site.open]) {
                if !self.body.proc.locations[loc].edges.is_empty() {
                    let next = self.body.intercept(loc);
                    self.body
                        .emit(Action::Assign(has_changed, Expr::bool(loc != site.open)));
                    self.body.flow_into(next);
                }
            }
            (self.body.here, self.body.span) = (here, site.span);
            let [changed, lost, end] = [(); 3].map(|()| self.body.location());
            self.body.branch(Expr::Var(has_changed), changed, end);
            let name = self.body.proc.vars[var].name.clone().unwrap_or_default();
            let is_lost = self.havoc(
                Type::Bool,
                format!("whether `longjmp` loses `{name}`, which is not volatile"),
            );
            self.body.branch(is_lost, lost, end);
            self.body.emit(Action::Havoc(Some(var), input));
            self.body.flow_into(end);
        }
        self.body.flow_into(site.returns.loc);
        Target {
            loc: start,
            ..site.returns
        }
    }

    /// Leads to the target if a `longjmp` is under way, and goes on from where none is.
    pub(super) fn divert_while_jumping(&self, body: &mut Body, target: Loc) {
        if let Some(progress) = self.jumps.progress {
            let (wanted, calm) = (
                body.load_global(Type::Addr, progress.frame),
                body.location(),
            );
            body.divert([wanted, NULL], calm);
            body.jump(target, calm);
        }
    }

    /// The procedures that a jump can come out of.
    fn jumping_procs(&self) -> EntitySet<ProcId> {
        let sources = self
            .program
            .procs
            .iter()
            .filter(|(_, proc)| self.jumps.sources.contains(&proc.name));
        CallGraph::filtered(&self.program, |call| !call.is_spawn)
            .with_callers(sources.map(|(id, _)| id))
    }

    /// Comes once all procedures are complete.
    pub(super) fn add_unwinding(&mut self) {
        if self.jumps.sources.is_empty() {
            return;
        }
        let (progress, jumping) = (self.progress(), self.jumping_procs());
        for id in self.program.procs.keys().filter(|&id| jumping.contains(id)) {
            let mut body = Body::new("", 0, self.body.span);
            std::mem::swap(&mut body.proc, &mut self.program.procs[id]);
            let calls = body
                .proc
                .edges()
                .filter(|it| callee(it.1).is_some_and(|it| jumping.contains(it)));
            let calls: Vec<Loc> = calls.map(|it| it.0).collect();
            let way_out = body.location();
            for call in calls {
                let next = body.intercept(call);
                let wanted = body.load_global(Type::Addr, progress.frame);
                body.divert([wanted, NULL], next);
                body.flow_into(
                    self.jumps
                        .landings
                        .get(&(id, call))
                        .or(self.jumps.interruptions.get(&id))
                        .copied()
                        .unwrap_or(way_out),
                );
            }
            body.here = way_out;
            // The frame of `main` outlasts its call.
            if id == self.program.entry {
                let refuse = |this: &mut Self| {
                    this.check(
                        Expr::bool(false),
                        Kind::Memory,
                        "a `longjmp` into a function that has returned",
                    )
                };
                body = self.within(body, refuse).1;
            }
            body.leave_blocks(&self.program);
            body.flow_into(
                self.jumps
                    .epilogues
                    .get(&id)
                    .copied()
                    .unwrap_or(body.proc.exit),
            );
            self.program.procs[id] = body.proc;
        }
    }
}

fn callee(edge: &Edge) -> Option<ProcId> {
    match edge.action {
        Action::Call {
            callee: Callee::Direct(proc),
            ..
        } => Some(proc),
        _ => None,
    }
}
