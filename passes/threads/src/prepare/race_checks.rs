//! Turns the races that the analysis cannot exclude into checks, for engines that know no races.
//!
//! Once in a run, one thread may pause for good before a plain access, and record which access that
//! is. Another thread that then makes a conflicting access fails its check.

use super::chain::Chain;
use crate::analysis::{Access, AccessKind, Analysis};
use scoopc_ir::*;
use std::collections::BTreeMap;

/// An edge, and the position of one of its addresses.
type Operand = (Site, usize);

/// One operand of an edge that may race, with all that it may touch.
struct RacyOperand<'a> {
    accesses: Vec<&'a Access>,
    address: Expr,
    /// What it records, unless it is always in an atomic region.
    number: Option<i64>,
}

impl RacyOperand<'_> {
    fn overlapping<'s>(&'s self, other: &'s RacyOperand) -> impl Iterator<Item = [&'s Access; 2]> {
        let pairs = self
            .accesses
            .iter()
            .flat_map(|&own| other.accesses.iter().map(move |&it| [own, it]));
        pairs.filter(|[a, b]| a.kind.races_with(b.kind) && a.overlaps(b))
    }

    fn is_like(&self, other: &RacyOperand) -> bool {
        let outline = |it: &&Access| (it.kind, it.target, it.size);
        self.address.constant() == other.address.constant()
            && self
                .accesses
                .iter()
                .map(outline)
                .eq(other.accesses.iter().map(outline))
    }
}

fn racy_operands<'a>(
    program: &Program,
    analysis: &'a Analysis,
) -> (BTreeMap<Operand, RacyOperand<'a>>, Vec<Operand>) {
    let mut all = BTreeMap::<Operand, RacyOperand>::new();
    let is_data = |it: &&Access| it.kind.races_with(AccessKind::Write);
    for access in analysis
        .accesses()
        .filter(|it| analysis.may_race(it.site))
        .filter(is_data)
    {
        let address = access.address(program).clone();
        let new = RacyOperand {
            accesses: Vec::new(),
            address,
            number: None,
        };
        all.entry((access.site, access.operand))
            .or_insert(new)
            .accesses
            .push(access);
    }
    // Accesses that are alike record the same number, which keeps proofs small.
    let mut recorders = Vec::new();
    for key in Vec::from_iter(all.keys().copied().filter(|key| !analysis.is_atomic(key.0))) {
        let known = recorders.iter().position(|it| all[it].is_like(&all[&key]));
        recorders.extend(known.is_none().then_some(key));
        let number = known.map_or(recorders.len(), |index| index + 1);
        all.entry(key)
            .and_modify(|it| it.number = Some(number as i64));
    }
    (all, recorders)
}

/// Lets each attempt to take a lock fail, even if the lock is free. A failure orders nothing, and
/// so a race that lies across one also shows as two accesses side by side (Boehm and Adve,
/// "Foundations of the C++ concurrency memory model", PLDI 2008).
fn fail_spuriously(program: &mut Program) {
    let input = program.inputs.push(Input {
        description: "whether a free lock is found busy".to_owned(),
        kind: InputKind::Spurious,
        ty: Type::Bool,
        range: None,
    });
    for proc in program.procs.values_mut() {
        for loc in proc.locations.keys() {
            let Some(&Edge {
                action: Action::Thread(ThreadAction::TryLock(is_taken, ..)),
                target,
                span,
            }) = proc.locations[loc].edges.first()
            else {
                continue;
            };
            let attempt = move_aside(proc, loc);
            let mut chain = Chain::at(proc, loc, span);
            let fails = chain.compute(Type::Bool, |var| Action::Havoc(Some(var), input));
            chain.leave_if(fails, Action::Assign(is_taken, Expr::bool(false)), target);
            chain.lead(Action::Skip, attempt);
        }
    }
}

/// Moves what a location does to a new one, and leaves a ghost without edges.
fn move_aside(proc: &mut Proc, loc: Loc) -> Loc {
    let ghost = Location {
        origin: Some(Origin::GHOST),
        ..Location::default()
    };
    let moved = std::mem::replace(&mut proc.locations[loc], ghost);
    proc.locations.push(moved)
}

pub fn add_race_checks(original: &Program, analysis: &Analysis) -> Program {
    let _span = tracing::info_span!("add race checks").entered();
    let mut program = original.clone();
    let (all, recorders) = racy_operands(original, analysis);
    let [recorded, recorded_address] = [
        ("the recorded access", Type::I32),
        ("the recorded address", Type::Addr),
    ]
    .map(|(name, ty)| {
        let storage = Storage::Static {
            size: original.size_of(ty),
            read_only: false,
            initial: Vec::new(),
        };
        let block = program.blocks.push(Block {
            name: name.to_owned(),
            storage,
            shape: Shape::Plain.into(),
            alignment: 1,
        });
        Expr::Const(Type::Addr, block.address(0))
    });
    let description = "whether an access waits".to_owned();
    let input = program.inputs.push(Input {
        description,
        kind: InputKind::Arbitrary,
        ty: Type::Bool,
        range: None,
    });
    let number_of = |number: i64| Expr::Const(Type::I32, Value::Bits(number));
    let mut moved = BTreeMap::new();
    for (&(site @ Site { proc: id, loc }, _), own) in &all {
        let origin = original.origin(id, loc);
        // An edge with two addresses is checked twice.
        let proc = &mut program.procs[id];
        let here = moved.get(&site).copied().unwrap_or(loc);
        let span = proc.locations[here].edges[0].span;
        let rest = move_aside(proc, here);
        proc.locations[rest].origin = Some(origin);
        moved.insert(site, rest);
        let check = program.checks.push(Check {
            kind: Kind::DataRace,
            description: "a data race".to_owned(),
            span,
        });
        let mut chain = Chain::at(proc, here, span);
        let read = |address: &Expr| {
            let address = address.clone();
            |var| Action::Memory(MemoryAction::Read(var, address, Order::Plain))
        };
        chain.then(Action::Thread(ThreadAction::Begin));
        let number = chain.compute(Type::I32, read(&recorded));
        let is_recorded =
            |wanted: i64| Expr::apply(Op::Eq, Type::I32, [number.clone(), number_of(wanted)]);
        let both = |a: Expr, b: Expr| Expr::apply(Op::And, Type::Bool, [a, b]);
        for (other, wanted) in recorders
            .iter()
            .map(|key| &all[key])
            .zip(1..)
            .filter(|it| own.overlapping(it.0).next().is_some())
        {
            let mut conflicts = is_recorded(wanted);
            if own.address.constant().is_none() || other.address.constant().is_none() {
                let address = match other.address.constant() {
                    Some(_) => other.address.clone(),
                    None => chain.compute(Type::Addr, read(&recorded_address)),
                };
                let is_aligned = own
                    .overlapping(other)
                    .all(|[a, b]| a.target.is_aligned_with(a.size, &b.target, b.size));
                let meets = Expr::apply(
                    if is_aligned { Op::Eq } else { Op::SameBlock },
                    Type::Addr,
                    [address, own.address.clone()],
                );
                conflicts = both(conflicts, meets);
            }
            chain.end_if(conflicts, origin, [Action::Check(Expr::bool(false), check)]);
        }
        if let Some(own_number) = own.number {
            let pauses = chain.compute(Type::Bool, |var| Action::Havoc(Some(var), input));
            let record = MemoryAction::Write(
                recorded.clone(),
                Type::I32,
                number_of(own_number),
                Order::Plain,
            );
            let place = MemoryAction::Write(
                recorded_address.clone(),
                Type::Addr,
                own.address.clone(),
                Order::Plain,
            );
            let records = [
                Some(record),
                own.address.constant().is_none().then_some(place),
            ];
            let actions = records
                .into_iter()
                .flatten()
                .map(Action::Memory)
                .chain([Action::Thread(ThreadAction::End)]);
            chain.end_if(both(pauses, is_recorded(0)), origin, actions);
        }
        chain.lead(Action::Thread(ThreadAction::End), rest);
    }
    fail_spuriously(&mut program);
    let all = program.procs.keys();
    super::clean_all(&mut program, all);
    tracing::info!(
        checks = program.checks.len() - original.checks.len(),
        locations = program.location_count()
    );
    crate::debug_verify(&program, "adding checks for races");
    program
}
