//! The output of SLIM's module `io`. Each call takes the port first, and gives it back last.

use super::{Call, Native};
use crate::print;
use scoopc_ir::graph::Name;

pub const ALL: &[(&str, usize, Native)] = &[
    ("io.stdout", 1, |call| call.create_port()),
    ("io.print", 3, |call| print_atom(call, "")),
    ("io.print_line", 3, |call| print_atom(call, "\n")),
    ("io.print_char", 3, |call| print_atom(call, "")),
    ("io.print_unary", 3, |call| print_atom(call, "")),
    ("io.print_newline", 2, |call| {
        call.port().and_then(|()| write(call, b"\n"))
    }),
    ("io.print_byte", 3, |call| {
        let byte = call.port().and_then(|()| call.int(1))? as u8;
        call.consume(1);
        write(call, &[byte])
    }),
    ("io.print_mem", 3, |call| {
        call.port().and_then(|()| call.bag(1))?;
        let membrane = call.membrane(1)?;
        call.consume(1);
        let text = format!("{{{}}}", print::show(call.matcher, membrane));
        call.matcher.graph.discard(membrane);
        write(call, text.as_bytes())
    }),
    ("io.close_port", 2, |call| {
        call.port().and_then(|()| call.hand_on())
    }),
    ("io.free_port", 1, |call| {
        call.port().and_then(|()| call.free(0))
    }),
];

fn print_atom(call: &mut Call, ending: &str) -> Option<()> {
    let datum = call.port().and_then(|()| call.unary(1))?;
    let text = match call.matcher.world.symbols.name_of(datum) {
        Name::Symbol(text) | Name::Qualified(text) | Name::Text(text) => text,
        number => print::spell(&number),
    };
    call.consume(1);
    write(call, (text + ending).as_bytes())
}

fn write(call: &mut Call, bytes: &[u8]) -> Option<()> {
    call.matcher.world.output.extend_from_slice(bytes);
    call.hand_on()
}
