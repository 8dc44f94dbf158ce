//! Compares, copies and drops membranes, and copies terms.

use super::{Call, Native};
use crate::symbols::{Datum, Functor};

/// The most copies that one step makes.
const MAX_RANGE: i64 = 1 << 24;

pub const ALL: &[(&str, usize, Native)] = &[
    ("membrane.eq", 5, |call| {
        let are_equal = call.bag(0)? == call.bag(1)?;
        call.give_term(4, if are_equal { "true" } else { "false" }, None);
        for index in 0..2 {
            call.pass(index, index + 2);
        }
        Some(())
    }),
    ("membrane.hash", 3, |call| {
        let bag = call.bag(0)?;
        call.outside_search("`membrane.hash`")?;
        call.give_datum(2, Datum::int(bag));
        call.pass(0, 1);
        Some(())
    }),
    ("nlmem.copy", 2, |call| copy(call, "copied")),
    ("nlmem.copy", 3, |call| tagged(call, copy)),
    ("nlmem.kill", 1, |call| kill(call, "killed")),
    ("nlmem.kill", 2, |call| tagged(call, kill)),
    ("integer.set", 3, range),
    ("integer.abs", 2, |call| {
        call.give_datum(1, Datum::int(call.int(0)?.wrapping_abs()));
        call.consume(0);
        Some(())
    }),
];

/// The second argument names the atoms that go on the free links.
fn tagged(call: &mut Call, operation: fn(&mut Call, &str) -> Option<()>) -> Option<()> {
    let symbols = &call.matcher.world.symbols;
    let tag = symbols
        .text(symbols.signature(call.unary(1)?.functor).name)
        .to_owned();
    operation(call, &tag).map(|()| call.consume(1))
}

/// Each free link gets an atom `tag(Original, Copy, Outside)`.
fn copy(call: &mut Call, tag: &str) -> Option<()> {
    let membrane = call.membrane(0)?;
    let tag = call.matcher.world.symbols.functor(tag, 3, false);
    let result = call.atom.port(call.arity() - 1);
    let graph = &mut *call.matcher.graph;
    let all = graph.closure(&[membrane]);
    let (boundary, copies) = (graph.boundary(&all), graph.copy(&all, call.home));
    for port in boundary {
        let twin = copies[graph.position(port.node, &all)?].port(port.index);
        let is_argument = graph.far(port) == call.atom.port(0);
        let outside = graph.far(if is_argument { result } else { port });
        let atom = graph.add(call.home, tag.into(), 3);
        for (index, end) in (0..).zip([port, twin, outside]) {
            graph.connect(atom.port(index), end);
        }
    }
    Some(())
}

/// Each other free link gets an atom `tag`.
fn kill(call: &mut Call, tag: &str) -> Option<()> {
    let membrane = call.membrane(0)?;
    let tag = call.matcher.world.symbols.functor(tag, 1, false);
    let all = call.matcher.graph.closure(&[membrane]);
    for port in call.matcher.graph.boundary(&all) {
        let outside = call.matcher.graph.far(port);
        if outside.node != call.atom {
            let atom = call.make(tag.into());
            call.matcher.graph.connect(atom, outside);
        }
    }
    call.matcher.graph.discard(membrane);
    Some(())
}

/// A copy of what the result leads to, for each integer from the first to the last.
fn range(call: &mut Call) -> Option<()> {
    let first = call.int(0)?;
    let last = call.int(1)?;
    let term = call.term(2)?;
    if last.saturating_sub(first).saturating_mul(term.len() as i64) > MAX_RANGE {
        let reason = format!("`integer.set` is limited to {MAX_RANGE} atoms");
        call.matcher.world.give_up(reason);
        return None;
    }
    let (end, graph) = (call.far(2), &mut *call.matcher.graph);
    let all = graph.closure(&term);
    let at = graph.position(end.node, &all)?;
    for value in first..=last {
        let copies = graph.copy(&all, call.home);
        let number = graph.add(call.home, Datum::new(Functor::INT, value), 1);
        graph.connect(number.port(0), copies[at].port(end.index));
    }
    for node in term {
        graph.discard(node);
    }
    for index in 0..2 {
        call.consume(index);
    }
    Some(())
}
