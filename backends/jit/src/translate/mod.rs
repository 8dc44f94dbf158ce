//! Turns a procedure into a function of Cranelift's.
//!
//! Variables live in their frames. Only the last few that were assigned wait in registers, until
//! control flows together or leaves, so the code can be entered and left almost anywhere.

mod actions;
mod expressions;
mod graph;
mod loops;

use crate::calls::Context;
use crate::{Code, Frame, Operation};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I32, I64};
use cranelift_codegen::ir::{
    self as clif, AbiParam, Block, InstBuilder, JumpTableData, MemFlagsData, Value,
};
use cranelift_codegen::isa::TargetFrontendConfig;
use cranelift_entity::SecondaryMap;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use graph::{Node, NodeId, Step};
use loops::Loop;
use scoopc_ir::{Expr, Loc, Op, ProcId, Type, Var};
use smallvec::SmallVec;
use std::mem::offset_of;

const MAX_UNSTORED: usize = 4;

/// The base of a frame, an operator with its operands there, and its value.
type ExactResult = (usize, Op, Box<[Expr]>, Value);
const TRUSTED: MemFlagsData = MemFlagsData::trusted();

/// A place where the code stops.
pub struct Exit {
    /// With bases that count from the compiled procedure's.
    pub frames: SmallVec<[Frame; 3]>,
    /// Whether the last frame has made its call, and the callee has an exit of its own.
    pub is_in_call: bool,
    /// Those that have been taken, and not yet taken from the fuel.
    pub edges: u32,
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub number: u32,
    pub fuel: u32,
}

/// What goes with a function's code.
#[derive(Default)]
#[expect(clippy::vec_box, reason = "the code points to them")]
pub struct Translation {
    pub entries: SecondaryMap<Loc, Option<Entry>>,
    /// How many it uses, from its frame's base on.
    pub slots: usize,
    /// The procedure and those inlined, and the sum of their profiles' news.
    pub procs: Vec<ProcId>,
    pub news: u64,
    exits: Vec<Box<Exit>>,
    operations: Vec<Box<Operation>>,
}

/// What the code has put off, on its way to some point.
#[derive(Clone, Default)]
struct Deferred {
    /// Slots, with the values that belong there.
    stores: SmallVec<[(usize, Value); MAX_UNSTORED + 1]>,
    edges: u32,
    /// The last few results that are known to fit their type: the frame's base, the operator, its
    /// operands, and the value.
    exact: SmallVec<[ExactResult; 2]>,
}

/// A block that is written after those that run often.
enum Cold {
    Exit(Deferred, NodeId, bool),
    /// Asks the machine about an access, and goes on at one of the two blocks.
    Admit {
        address: Value,
        access: u64,
        written: Option<Value>,
        admitted: Block,
        refused: Block,
    },
}

struct Translator<'t, 'p> {
    code: &'t Code<'p>,
    nodes: &'t [Node],
    builder: FunctionBuilder<'t>,
    config: TargetFrontendConfig,
    context: Value,
    frame: Value,
    loops: &'t [Loop],
    /// For each access that is invariant in a loop: where its bytes are, or null until it is checked.
    places: foldhash::HashMap<NodeId, clif::StackSlot>,
    /// The blocks of the nodes where control flows together.
    joins: Vec<Option<Block>>,
    pending: Vec<(Block, NodeId, Deferred)>,
    cold: Vec<(Block, Cold)>,
    /// The node that is being translated, and the block that stops before it.
    at: NodeId,
    exit: Option<Block>,
    /// Whether the blocks that are being made seldom run.
    is_cold: bool,
    /// The result of the last operator that was tested for overflow.
    last_exact: Option<Value>,
    deferred: Deferred,
    translation: Translation,
}

fn signature(
    config: TargetFrontendConfig,
    params: &[clif::Type],
    result: clif::Type,
) -> clif::Signature {
    let mut signature = clif::Signature::new(config.default_call_conv);
    signature
        .params
        .extend(params.iter().map(|&ty| AbiParam::new(ty)));
    signature.returns.push(AbiParam::new(result));
    signature
}

/// Reals of both widths are `f64`s in registers, and all else is an `i64`.
fn register_type(ty: Type) -> clif::Type {
    if matches!(ty, Type::F32 | Type::F64) {
        F64
    } else {
        I64
    }
}

pub fn translate(
    code: &Code,
    proc: ProcId,
    function: &mut clif::Function,
    config: TargetFrontendConfig,
) -> Translation {
    let (nodes, mut scratch) = (graph::graph(code, proc), FunctionBuilderContext::new());
    function.signature = signature(config, &[I64; 3], I64);
    let mut builder = FunctionBuilder::new(function, &mut scratch);
    let start = builder.create_block();
    builder.append_block_params_for_function_params(start);
    builder.switch_to_block(start);
    let &[context, frame, entry] = builder.block_params(start) else {
        unreachable!("the signature has three parameters");
    };
    let is_join = |node: &Node| node.is_checkpoint || node.predecessors > 1;
    let joins = nodes
        .iter()
        .map(|node| is_join(node).then(|| builder.create_block()));
    let loops = loops::loops(&nodes, code.image.program);
    let mut translator = Translator {
        loops: &loops,
        places: Default::default(),
        code,
        nodes: &nodes,
        joins: joins.collect(),
        builder,
        config,
        context,
        frame,
        pending: Vec::new(),
        cold: Vec::new(),
        at: 0,
        exit: None,
        is_cold: false,
        last_exact: None,
        deferred: Deferred::default(),
        translation: Translation::default(),
    };
    translator.prologue(entry);
    for id in 0..nodes.len() {
        translator
            .pending
            .extend(translator.joins[id].map(|block| (block, id, Deferred::default())));
        while let Some((block, id, deferred)) = translator.pending.pop() {
            translator.builder.switch_to_block(block);
            translator.deferred = deferred;
            translator.stretch(id);
        }
    }
    translator.write_cold_blocks();
    translator.builder.seal_all_blocks();
    translator.builder.finalize(config);
    translator.translation
}

impl Translator<'_, '_> {
    /// Checks for room, and goes to the entry with that number.
    fn prologue(&mut self, number: Value) {
        let (program, translation) = (self.code.image.program, &mut self.translation);
        let mut targets = Vec::new();
        for (node, &block) in self.nodes.iter().zip(&self.joins) {
            let (top, end) = (node.top(), node.top().end(program));
            let callee = top
                .edge(program)
                .and_then(|edge| graph::callee(&edge.action));
            let reach = callee.map_or(end, |proc| {
                Frame {
                    proc,
                    base: end,
                    ..top
                }
                .end(program)
            });
            translation.slots = translation.slots.max(reach);
            translation.procs.push(top.proc);
            if node.is_entry() {
                let number = targets.len() as u32;
                let entry = Entry {
                    number,
                    fuel: node.fuel,
                };
                translation.entries[top.loc] = (node.step != Step::Exit).then_some(entry);
                targets.extend(block.map(|block| self.builder.func.dfg.block_call(block, &[])));
            }
        }
        translation.procs.sort_unstable();
        translation.procs.dedup();
        let end = self
            .builder
            .ins()
            .iadd_imm_s(self.frame, 8 * self.translation.slots as i64);
        let limit = self.load_context(I64, offset_of!(Context, slots_end));
        let has_room = self
            .builder
            .ins()
            .icmp(IntCC::UnsignedLessThanOrEqual, end, limit);
        self.exit_unless(has_room);
        for &access in self.loops.iter().flat_map(|it| &it.invariant_accesses) {
            let slot = clif::StackSlotData::new(clif::StackSlotKind::ExplicitSlot, 8, 3);
            self.places
                .insert(access, self.builder.create_sized_stack_slot(slot));
        }
        self.forget_places(|entered| entered.nodes.contains(&0));
        let (resumes, first) = (
            self.builder.create_block(),
            self.joins[0].expect("the entry is a checkpoint"),
        );
        self.builder.ins().brif(number, resumes, &[], first, &[]);
        self.builder.set_cold_block(resumes);
        self.builder.switch_to_block(resumes);
        self.forget_places(|_| true);
        let table = self
            .builder
            .create_jump_table(JumpTableData::new(targets[0], &targets));
        let number = self.builder.ins().ireduce(I32, number);
        self.builder.ins().br_table(number, table);
    }

    /// Translates from the node on, up to a branch or a join.
    fn stretch(&mut self, first: NodeId) {
        let mut next = Some(first);
        while let Some(id) = next {
            (self.at, self.exit) = (id, None);
            let node = &self.nodes[id];
            if node.is_checkpoint && node.step != Step::Exit {
                let fuel = self.load_context(I64, offset_of!(Context, fuel));
                let suffices = self.builder.ins().icmp_imm_s(
                    IntCC::SignedGreaterThanOrEqual,
                    fuel,
                    i64::from(node.fuel),
                );
                self.exit_unless(suffices);
            }
            next = self.step().and_then(|next| self.flow_to(next));
        }
    }

    /// Counts the edge that leads to the node. Jumps there if it is a join, and else gives it.
    fn flow_to(&mut self, id: NodeId) -> Option<NodeId> {
        self.deferred.edges += 1;
        self.drop_dead(self.nodes[id].top());
        let Some(block) = self.joins[id] else {
            return Some(id);
        };
        let from = self.at;
        self.forget_places(|entered| entered.nodes.contains(&id) && !entered.nodes.contains(&from));
        self.catch_up();
        self.builder.ins().jump(block, &[]);
        None
    }

    /// Has the invariant accesses of some loops checked again.
    fn forget_places(&mut self, is_entered: impl Fn(&Loop) -> bool) {
        for access in self
            .loops
            .iter()
            .filter(|it| is_entered(it))
            .flat_map(|it| &it.invariant_accesses)
        {
            let null = self.builder.ins().iconst(I64, 0);
            self.builder
                .ins()
                .stack_store(I64, null, self.places[access], 0);
        }
    }

    /// Leads to the first node if the condition is not 0, and else to the second.
    fn branch(&mut self, condition: Value, targets: [NodeId; 2]) {
        let blocks = targets.map(|_| self.builder.create_block());
        self.builder
            .ins()
            .brif(condition, blocks[0], &[], blocks[1], &[]);
        let deferred = std::mem::take(&mut self.deferred);
        for (block, id) in blocks.into_iter().zip(targets).rev() {
            self.deferred = deferred.clone();
            if self.nodes[id].step == Step::Exit {
                self.builder.set_cold_block(block);
            }
            if self.joins[id].is_some() {
                self.builder.switch_to_block(block);
            }
            if self.flow_to(id).is_some() {
                self.pending
                    .push((block, id, std::mem::take(&mut self.deferred)));
            }
        }
    }

    fn drop_dead(&mut self, top: Frame) {
        let live = self.code.image.liveness(top.proc).live_at(top.loc);
        self.deferred.stores.retain(|&mut (slot, _)| {
            slot < top.base || live.iter().any(|&var| top.slot(var) == slot)
        });
        while self.deferred.stores.len() > MAX_UNSTORED {
            let (slot, value) = self.deferred.stores.remove(0);
            self.store_slot(slot, value);
        }
    }

    /// Does all that has been put off.
    fn catch_up(&mut self) {
        let Deferred { stores, edges, .. } = std::mem::take(&mut self.deferred);
        for (slot, value) in stores {
            self.store_slot(slot, value);
        }
        let fuel = self.load_context(I64, offset_of!(Context, fuel));
        let left = self.builder.ins().iadd_imm_s(fuel, -i64::from(edges));
        self.builder.ins().store(
            TRUSTED,
            left,
            self.context,
            offset_of!(Context, fuel) as i32,
        );
    }

    fn load_context(&mut self, ty: clif::Type, offset: usize) -> Value {
        self.builder
            .ins()
            .load(ty, TRUSTED, self.context, offset as i32)
    }

    fn store_slot(&mut self, slot: usize, value: Value) {
        self.builder
            .ins()
            .store(TRUSTED, value, self.frame, 8 * slot as i32);
    }

    fn get(&mut self, frame: Frame, var: Var) -> Value {
        let slot = frame.slot(var);
        if let Some(&(_, value)) = self.deferred.stores.iter().find(|it| it.0 == slot) {
            return value;
        }
        let ty = register_type(self.code.image.program.procs[frame.proc].vars[var].ty);
        self.builder
            .ins()
            .load(ty, TRUSTED, self.frame, 8 * slot as i32)
    }

    fn set(&mut self, frame: Frame, var: Var, value: Value) {
        let slot = frame.slot(var);
        let is_stale = |base: usize, operands: &[Expr]| {
            base != frame.base || operands.iter().any(|it| it.uses_any(|it| it == var))
        };
        self.deferred.exact.retain(|it| !is_stale(it.0, &it.2));
        self.deferred.stores.retain(|it| it.0 != slot);
        self.deferred.stores.push((slot, value));
    }

    fn cold_block(&mut self, content: Cold) -> Block {
        let block = self.builder.create_block();
        self.builder.set_cold_block(block);
        self.cold.push((block, content));
        block
    }

    /// The block that leaves the current node's edge to the interpreter. It must be asked for
    /// before the edge assigns.
    fn exit(&mut self) -> Block {
        let known = self.exit;
        let block = known
            .unwrap_or_else(|| self.cold_block(Cold::Exit(self.deferred.clone(), self.at, false)));
        *self.exit.insert(block)
    }

    /// Goes on in a new block if the condition is not 0, or is 0 as `goes_on_if` says.
    fn go_on_if(&mut self, condition: Value, goes_on_if: bool, otherwise: Block) {
        let next = self.builder.create_block();
        let [yes, no] = if goes_on_if {
            [next, otherwise]
        } else {
            [otherwise, next]
        };
        self.builder.ins().brif(condition, yes, &[], no, &[]);
        self.continue_in(next);
    }

    fn continue_in(&mut self, block: Block) {
        if self.is_cold {
            self.builder.set_cold_block(block);
        }
        self.builder.switch_to_block(block);
    }

    fn exit_unless(&mut self, condition: Value) {
        let exit = self.exit();
        self.go_on_if(condition, true, exit);
    }

    fn call(&mut self, function: Value, arguments: &[Value], result: clif::Type) -> Value {
        let types = arguments
            .iter()
            .map(|&it| self.builder.func.dfg.value_type(it));
        let signature = signature(self.config, &Vec::from_iter(types), result);
        let signature = self.builder.import_signature(signature);
        let call = self
            .builder
            .ins()
            .call_indirect(signature, function, arguments);
        self.builder.inst_results(call)[0]
    }

    fn pointer<T>(&mut self, target: *const T) -> Value {
        self.builder
            .ins()
            .iconst(I64, target.expose_provenance() as i64)
    }

    fn write_cold_blocks(&mut self) {
        let epilogue = self.builder.create_block();
        let exit = self.builder.append_block_param(epilogue, I64);
        for (block, content) in std::mem::take(&mut self.cold) {
            self.builder.switch_to_block(block);
            match content {
                Cold::Exit(Deferred { stores, edges, .. }, id, is_in_call) => {
                    stores
                        .into_iter()
                        .for_each(|(slot, value)| self.store_slot(slot, value));
                    let frames = self.nodes[id].frames.clone();
                    let exit = self.translation.exits.push_mut(Box::new(Exit {
                        frames,
                        is_in_call,
                        edges,
                    }));
                    let exit = &raw const **exit;
                    let exit = self.pointer(exit);
                    self.builder.ins().jump(epilogue, &[exit.into()]);
                }
                Cold::Admit {
                    address,
                    access,
                    written,
                    admitted,
                    refused,
                } => {
                    if let Some(value) = written {
                        let offset = offset_of!(Context, result) as i32;
                        self.builder
                            .ins()
                            .store(TRUSTED, value, self.context, offset);
                    }
                    let admit = self.load_context(I64, offset_of!(Context, admit));
                    let access = self.builder.ins().iconst(I64, access as i64);
                    let place = self.call(admit, &[self.context, address, access], I64);
                    self.builder
                        .ins()
                        .brif(place, admitted, &[place.into()], refused, &[]);
                }
            }
        }
        self.builder.set_cold_block(epilogue);
        self.builder.switch_to_block(epilogue);
        self.store_slot(0, exit);
        self.builder.ins().return_(&[exit]);
    }
}
