//! From rules as they are written to match plans and bodies.

mod body;
mod contexts;
mod guard;
mod modules;
mod plan;
mod reuse;
pub mod shapes;
mod side;

use crate::World;
use crate::rule::{Action, Body, NewMembrane, Op, Register, Rule, RuleLabel, needed};
use crate::rule_table::RulesId;
use foldhash::{HashMap, HashSet};
use guard::Types;
use plan::Planner;
use scoopc_ir::{Diagnostic, graph};
use side::{End, Kind, Side};

pub use modules::{Modules, link};

pub type Compiled<T> = Result<T, Box<Diagnostic>>;

/// Bounds the recursion of the matcher, and the time that planning takes.
const MAX_HEAD: usize = 1_000;

/// A rule that only finds its matches.
pub fn pattern(world: &mut World, written: &graph::Rule) -> Compiled<Rule> {
    let types = Types::of(written, &world.shapes);
    let (head, _) = plan(&mut world.symbols, &types, written, 0)?;
    let registers = head.side.registers;
    Ok(assemble(written, head.ops, registers, Body::default()))
}

pub fn rule(world: &mut World, written: &graph::Rule) -> Compiled<Rule> {
    compile(world, written, false)
}

fn compile(world: &mut World, written: &graph::Rule, is_start: bool) -> Compiled<Rule> {
    let types = Types::of(written, &world.shapes);
    world.rule_count += 1;
    let (mut head, hyperlinks) = plan(&mut world.symbols, &types, written, world.rule_count)?;
    let mut side = Side::new(head.side.registers);
    side.add(&written.body, 0, &types.typed)?;
    let closers = if is_start { closers(&side) } else { Vec::new() };
    close(&mut side, &closers);
    let kept = reuse::pair(&head, &mut side);
    let mut body = body::build(&mut head, &side, &kept)?;
    let cells = head.side.cells.iter();
    let rule_contexts: HashMap<&str, Register> = cells
        .flat_map(|cell| {
            cell.rule_contexts
                .iter()
                .map(|&(name, _)| (name, cell.register))
        })
        .collect();
    let ops = head.ops;
    body.hyperlinks = hyperlinks;
    body.membranes = membranes(world, &side, &kept, &rule_contexts)?;
    Ok(assemble(written, ops, side.registers, body))
}

fn assemble(written: &graph::Rule, plan: Vec<Op>, registers: usize, body: Body) -> Rule {
    Rule {
        label: RuleLabel {
            name: written.name.clone(),
            place: written.place,
        },
        needs: needed(&plan).fold(0, |all, functor| all | functor.bit()),
        has_uniq: matches!(plan.last(), Some(Op::Uniq { .. })),
        registers,
        plan,
        action: Action::Body(body.into()),
    }
}

type Hyperlinks = Vec<(Register, Option<Register>)>;

fn plan<'r, 's>(
    symbols: &'s mut crate::symbols::Symbols,
    types: &'s Types<'r>,
    written: &'r graph::Rule,
    number: i64,
) -> Compiled<(Planner<'r, 's>, Hyperlinks)> {
    let mut planner = Planner::new(symbols, types, &written.guard);
    let pieces = planner.side.add(&written.head, 0, &types.typed)?;
    check_head(&planner.side, written)?;
    let cells = 1..planner.side.cells.len();
    planner.structure(pieces.clone(), cells.clone())?;
    planner.free_links();
    planner.grounds(pieces.clone())?;
    planner.rests(pieces.clone(), cells.collect())?;
    for negation in &written.negations {
        planner.negation(negation, pieces.end)?;
    }
    let hyperlinks = planner.finish_guard(number)?;
    Ok((planner, hyperlinks))
}

fn check_head(head: &Side, written: &graph::Rule) -> Compiled<()> {
    let mut size = head.pieces.len() + head.cells.len();
    let negated = written.negations.iter().flatten();
    for equation in negated {
        graph::walk(&equation.1, &mut |_| size += 1);
    }
    if size > MAX_HEAD || !written.head.is_empty() && written.guard.len() > MAX_HEAD {
        let message = format!("a head or a guard is limited to {MAX_HEAD} atoms");
        return Err(written.place.error(message));
    }
    let is_untyped = |piece: &&side::Piece| matches!(piece.kind, Kind::Untyped(_));
    let mut names = HashSet::default();
    let mut rule_contexts = head.cells.iter().enumerate().flat_map(|(index, cell)| {
        let is_misplaced = index == 0 || cell.rule_contexts.len() > 1;
        cell.rule_contexts
            .iter()
            .map(move |named| (named, is_misplaced))
    });
    let faults = [
        head.wires
            .first()
            .map(|&(_, place)| (place, "in a head, `=` cannot join two free links")),
        head.pieces_in(0).find(is_untyped).map(|piece| {
            (
                piece.place,
                "a context outside membranes needs a type in the guard",
            )
        }),
        head.cells
            .iter()
            .find_map(|cell| cell.rules.first())
            .map(|rule| (rule.place, "a head cannot hold a rule")),
        rule_contexts
            .find(|(named, is_misplaced)| *is_misplaced || !names.insert(named.0))
            .map(|(named, _)| {
                (
                    named.1,
                    "a rule context of a head needs a membrane and a name of its own",
                )
            }),
    ];
    match faults.into_iter().flatten().next() {
        Some((place, message)) => Err(place.error(message)),
        None => Ok(()),
    }
}

/// As in SLIM, a link of the initial graph that has only one end gets an atom of its own name.
fn closers(side: &Side) -> Vec<(usize, u32, graph::Atom)> {
    let ends = side.pieces.iter().enumerate().flat_map(|(index, piece)| {
        (0..)
            .zip(&piece.ends)
            .filter_map(move |(port, end)| match end {
                End::Free(name) => Some((
                    index,
                    port,
                    graph::Atom::new(name, vec![String::new()], piece.place),
                )),
                End::Piece(..) => None,
            })
    });
    ends.collect()
}

fn close<'r>(side: &mut Side<'r>, closers: &'r [(usize, u32, graph::Atom)]) {
    for (index, port, atom) in closers {
        let ends = vec![End::Piece(*index, *port)];
        let closer = side.push(0, Kind::Atom(atom), ends, atom.place);
        side.pieces[*index].ends[*port as usize] = End::Piece(closer, 0);
    }
}

fn membranes(
    world: &mut World,
    side: &Side,
    kept: &HashSet<Register>,
    rule_contexts: &HashMap<&str, Register>,
) -> Compiled<Vec<NewMembrane>> {
    let directives = modules::directives(world, side)?;
    let mut all = Vec::new();
    for (cell, directive) in side.cells.iter().zip(directives) {
        let inherited = cell.rule_contexts.iter().map(|&(name, place)| {
            let unknown = || place.error(format!("the head has no context `@{name}`"));
            rule_contexts.get(name).copied().ok_or_else(unknown)
        });
        let mut own_rules = RulesId::default();
        if !cell.rules.is_empty() {
            own_rules = directive
                .defines
                .unwrap_or_else(|| world.rule_table.declare());
            define(world, own_rules, cell.rules.iter().copied())?;
        }
        if directive.is_system {
            world.system = world.rule_table.union(world.system, own_rules);
        }
        all.push(NewMembrane {
            register: cell.register,
            is_kept: kept.contains(&cell.register),
            parent: side.cells[cell.parent].register,
            name: world.symbols.name(cell.name),
            own_rules,
            inherits: inherited.collect::<Compiled<_>>()?,
            modules: directive.loads,
        });
    }
    Ok(all)
}

fn define<'r>(
    world: &mut World,
    set: RulesId,
    written: impl Iterator<Item = &'r graph::Rule>,
) -> Compiled<()> {
    let rules: Vec<Rule> = written.map(|r| rule(world, r)).collect::<Compiled<_>>()?;
    world.rule_table.define(set, rules);
    Ok(())
}
