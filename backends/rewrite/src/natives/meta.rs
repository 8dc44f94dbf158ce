//! Gives programs the rewriter's own steps, and those of other systems.
//!
//! After Tsunekawa, Tomioka and Ueda, "Implementation of LMNtal Model Checkers: a Metaprogramming
//! Approach" (META 2016).

use super::values::Value;
use super::{Call, Native};
use crate::graph::NodeId;
use crate::matcher::{Flow, Matcher, Rules};
use crate::scratch::Scratch;
use crate::symbols::{Datum, Functor};

/// A transition system whose states are numbered from 0, the initial one, as they are first seen.
/// An error says why there is no answer.
pub trait Source {
    fn successors(&mut self, state: u32) -> Result<Vec<u32>, String>;

    fn holds(&mut self, state: u32, proposition: &str) -> Result<bool, String>;
}

/// Which steps of a graph are wanted.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    /// The first by the given rules, at its top level.
    One,
    /// All of those.
    Top,
    /// Those by the graph's own rules too, at any depth. Each result comes once.
    Whole,
}

pub const ALL: &[(&str, usize, Native)] = &[
    ("state_space.react_nd_set", 4, |call| {
        react_all(call, Scope::Top)
    }),
    ("rule.react_nd_set", 4, |call| react_all(call, Scope::Top)),
    ("rule.react_nd_set", 3, |call| react_all(call, Scope::Top)),
    ("rule.react_nd", 4, |call| react_all(call, Scope::Top)),
    ("state_space.react_all", 4, |call| {
        react_all(call, Scope::Whole)
    }),
    ("react_rule.react", 4, react_once),
    ("input.successors", 2, |call| {
        call.int(0).and_then(|_| ask(call))
    }),
    ("input.holds", 3, |call| {
        call.int(0).and(call.unary(1)).and_then(|_| ask(call))
    }),
    ("input.program", 1, |call| {
        let Some(bag) = call.matcher.world.model else {
            call.matcher
                .world
                .give_up("`input.program` needs an LMNtal program after `--model`");
            return None;
        };
        let membrane = call.restore(Value::Membrane(bag));
        call.give(0, membrane);
        Some(())
    }),
];

/// The bags that the steps lead to.
fn results(call: &mut Call, scope: Scope) -> Option<Vec<u32>> {
    let (holder, graph) = (call.membrane(0)?, call.bag(1)?);
    let matcher = &mut *call.matcher;
    // Rules that are only being held need no turn of their own.
    let woken = matcher.registers.woken.len();
    matcher.open(holder);
    matcher.registers.woken.truncate(woken);
    let own = matcher
        .world
        .rule_table
        .list(matcher.graph.membrane(holder).header.rules);
    let data: Rules = matcher.first_class(holder);
    let given = own.iter().map(|(rule, _)| rule).chain(&data);

    let (world, mut bags) = (&mut *matcher.world, Vec::new());
    world.graphs_around += 1;
    let mut scratch: Scratch = world.spare.pop().unwrap_or_default();
    scratch.load((&world.store, &world.symbols), world.store.bags.get(graph));
    let (mut inner, layout) = scratch.parts(world);
    inner.registers.wants_every_match = scope == Scope::Top;
    let mut collect = |matcher: &mut Matcher, rule: &_| match matcher.outcome(rule, layout) {
        false => Flow::Missed,
        true => {
            bags.push(
                matcher
                    .world
                    .store
                    .bags
                    .intern(&matcher.world.freezer.bytes),
            );
            if scope == Scope::One {
                Flow::Stop
            } else {
                Flow::Counted
            }
        }
    };
    if scope == Scope::Whole {
        inner.steps(true, &mut |matcher, rule| collect(matcher, rule));
    } else {
        inner.find_active();
    }
    let given = given.map(|rule| (rule, None));
    inner.try_rules(given, NodeId::ROOT, &mut |matcher, rule| {
        collect(matcher, rule)
    });
    world.spare.push(scratch);
    world.graphs_around -= 1;
    if scope == Scope::Whole {
        bags.sort_unstable();
        bags.dedup();
    }
    Some(bags)
}

/// With three links, the rules are dropped.
fn react_all(call: &mut Call, scope: Scope) -> Option<()> {
    let rules = call.membrane(0)?;
    let graph = call.membrane(1)?;
    let bags = results(call, scope)?;
    call.matcher.graph.discard(graph);
    call.give_list(call.arity() - 1, bags, |call, bag| {
        call.restore(Value::Membrane(bag))
    });
    match call.arity() {
        4 => call.pass(0, 2),
        _ => call.matcher.graph.discard(rules),
    }
    Some(())
}

/// `success(Result)`, or `fail(Graph)`.
fn react_once(call: &mut Call) -> Option<()> {
    let graph = call.membrane(1)?;
    if let [bag] = results(call, Scope::One)?[..] {
        call.matcher.graph.discard(graph);
        let result = call.restore(Value::Membrane(bag));
        call.give_term(3, "success", Some(result));
    } else {
        call.give_term(3, "fail", Some(call.far(1)));
    }
    call.pass(0, 2);
    Some(())
}

fn ask(call: &mut Call) -> Option<()> {
    call.outside_search("`input`")?;
    (call.matcher.world.question, call.stays) = (Some(call.atom), true);
    Some(())
}

/// Finishes a call of `input.successors` or `input.holds`.
pub fn answer(
    matcher: &mut Matcher,
    atom: NodeId,
    source: Option<&mut dyn Source>,
) -> Result<(), String> {
    let source = source.ok_or("`input` needs a model: give one with `--model`")?;
    let mut result = Ok(());
    let mut finish = |call: &mut Call| -> Result<(), String> {
        let state = call
            .int(0)
            .and_then(|state| state.try_into().ok())
            .unwrap_or(u32::MAX);
        if let Some(name) = call.unary(1).filter(|_| call.arity() == 3) {
            let symbols = &call.matcher.world.symbols;
            let name = match name.functor {
                Functor::TEXT => name.value as u32,
                functor => symbols.signature(functor).name,
            };
            let holds = source.holds(state, symbols.text(name))?;
            call.give_term(2, if holds { "true" } else { "false" }, None);
            call.consume(1);
        } else {
            let mut targets = source.successors(state)?;
            targets.sort_unstable();
            targets.dedup();
            call.give_list(1, targets, |call, target| call.make(Datum::int(target)));
        }
        call.consume(0);
        Ok(())
    };
    matcher.call(
        |call| finish(call).map_err(|cause| result = Err(cause)).ok(),
        atom,
    );
    result
}
