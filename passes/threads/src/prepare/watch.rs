//! Turns the races that the analysis cannot exclude into checks, for engines that know no races.
//!
//! Once in a run, a thread may stop for good before a plain access, and post what it was about to
//! do. An access that conflicts with the posted one fails its check.

use crate::analysis::{Access, Analysis, Site, Touch};
use scoopc_ir::*;
use std::collections::BTreeMap;

/// An edge, and the position of one of its addresses.
type Operand = (Site, usize);

/// One operand of an edge that may race, with all that it may touch.
struct Watched<'a> {
    accesses: Vec<&'a Access>,
    address: Expr,
    /// What it posts, unless it is always in an atomic region.
    number: Option<i64>,
}

impl Watched<'_> {
    fn overlapping<'s>(&'s self, other: &'s Watched) -> impl Iterator<Item = [&'s Access; 2]> {
        let pairs = self
            .accesses
            .iter()
            .flat_map(|&own| other.accesses.iter().map(move |&it| [own, it]));
        pairs.filter(|[a, b]| [a.touch, b.touch].contains(&Touch::Write) && a.overlaps(b))
    }

    fn is_like(&self, other: &Watched) -> bool {
        let outline = |it: &&Access| (it.touch, it.target, it.size);
        self.address.constant() == other.address.constant()
            && self
                .accesses
                .iter()
                .map(outline)
                .eq(other.accesses.iter().map(outline))
    }
}

/// Builds a chain of edges that a replay knows nothing of.
struct Chain<'p> {
    proc: &'p mut Proc,
    here: Loc,
    span: Span,
}

impl Chain<'_> {
    fn fresh(&mut self) -> Loc {
        self.proc.locations.push(Location {
            origin: Some(Origin::GHOST),
            ..Location::default()
        })
    }

    fn lead(&mut self, action: Action, target: Loc) {
        self.proc.locations[self.here].edges.push(Edge {
            action,
            target,
            span: self.span,
        });
    }

    fn then(&mut self, action: Action) {
        let next = self.fresh();
        self.lead(action, next);
        self.here = next;
    }

    fn compute(&mut self, ty: Type, action: impl FnOnce(Var) -> Action) -> Expr {
        let var = self.proc.vars.push(Variable { name: None, ty });
        self.then(action(var));
        Expr::Var(var)
    }

    /// If the condition holds, the thread takes the actions and ends. The first stands for the
    /// access at `origin`.
    fn end_if(
        &mut self,
        condition: Expr,
        origin: Origin,
        actions: impl IntoIterator<Item = Action>,
    ) {
        let [yes, no] = [self.fresh(), self.fresh()];
        self.lead(Action::Assume(condition.clone()), yes);
        self.lead(Action::Assume(condition.negated()), no);
        (self.here, self.proc.locations[yes].origin) = (yes, Some(origin));
        actions.into_iter().for_each(|action| self.then(action));
        self.lead(Action::Halt(Expr::zero(Type::I32)), self.proc.exit);
        self.here = no;
    }
}

fn watched<'a>(
    program: &Program,
    analysis: &'a Analysis,
) -> (BTreeMap<Operand, Watched<'a>>, Vec<Operand>) {
    let mut all = BTreeMap::<Operand, Watched>::new();
    let is_data = |it: &&Access| matches!(it.touch, Touch::Read | Touch::Write);
    for access in analysis
        .accesses()
        .filter(|it| analysis.may_race(it.site))
        .filter(is_data)
    {
        let action = &program.procs[access.site.0].locations[access.site.1].edges[0].action;
        let address = action.operands()[access.operand].clone();
        let new = Watched {
            accesses: Vec::new(),
            address,
            number: None,
        };
        all.entry((access.site, access.operand))
            .or_insert(new)
            .accesses
            .push(access);
    }
    // Accesses that are alike post the same number, which keeps proofs small.
    let mut posters = Vec::new();
    for key in Vec::from_iter(all.keys().copied().filter(|key| !analysis.is_atomic(key.0))) {
        let known = posters.iter().position(|it| all[it].is_like(&all[&key]));
        posters.extend(known.is_none().then_some(key));
        let number = known.map_or(posters.len(), |index| index + 1);
        all.entry(key)
            .and_modify(|it| it.number = Some(number as i64));
    }
    (all, posters)
}

pub fn watch_races(original: &Program, analysis: &Analysis) -> Program {
    let mut program = original.clone();
    let (all, posters) = watched(original, analysis);
    let [posted, posted_address] = [
        ("the posted access", Type::I32),
        ("the posted address", Type::Addr),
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
    for (&(site @ (id, loc), _), own) in &all {
        let origin = original.origin(id, loc);
        // An edge with two addresses is watched twice.
        let (proc, here) = (
            &mut program.procs[id],
            moved.get(&site).copied().unwrap_or(loc),
        );
        let ghost = Location {
            origin: Some(Origin::GHOST),
            ..Location::default()
        };
        let access = Location {
            origin: Some(origin),
            ..std::mem::replace(&mut proc.locations[here], ghost)
        };
        let span = access.edges[0].span;
        let rest = *moved
            .entry(site)
            .insert_entry(proc.locations.push(access))
            .get();
        let check = program.checks.push(Check {
            kind: Kind::DataRace,
            description: "a data race".to_owned(),
            span,
        });
        let mut chain = Chain { proc, here, span };
        let read = |address: &Expr| {
            let address = address.clone();
            |var| Action::Memory(MemoryAction::Read(var, address))
        };
        chain.then(Action::Thread(ThreadAction::Begin));
        let number = chain.compute(Type::I32, read(&posted));
        let is_posted =
            |wanted: i64| Expr::apply(Op::Eq, Type::I32, [number.clone(), number_of(wanted)]);
        let both = |a: Expr, b: Expr| Expr::apply(Op::And, Type::Bool, [a, b]);
        for (other, wanted) in posters
            .iter()
            .map(|key| &all[key])
            .zip(1..)
            .filter(|it| own.overlapping(it.0).next().is_some())
        {
            let mut conflicts = is_posted(wanted);
            if own.address.constant().is_none() || other.address.constant().is_none() {
                let address = match other.address.constant() {
                    Some(_) => other.address.clone(),
                    None => chain.compute(Type::Addr, read(&posted_address)),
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
            let waits = chain.compute(Type::Bool, |var| Action::Havoc(Some(var), input));
            let post = MemoryAction::Write(posted.clone(), Type::I32, number_of(own_number));
            let place =
                MemoryAction::Write(posted_address.clone(), Type::Addr, own.address.clone());
            let posts = [
                Some(post),
                own.address.constant().is_none().then_some(place),
            ];
            let actions = posts
                .into_iter()
                .flatten()
                .map(Action::Memory)
                .chain([Action::Thread(ThreadAction::End)]);
            chain.end_if(both(waits, is_posted(0)), origin, actions);
        }
        chain.lead(Action::Thread(ThreadAction::End), rest);
    }
    let all = program.procs.keys();
    super::clean_all(&mut program, all);
    crate::debug_verify(&program, "watching races");
    program
}
