//! The blocks from `alloca`, which end with their function.

use super::Compiler;
use super::body::{NULL, int};
use scoopc_ir::*;
use std::sync::Arc;

/// The name of a block that holds two addresses: of an earlier block from `alloca`, and of the
/// link before.
pub const LINK: &str = "the list of `alloca`";

/// One call of `alloca` in the source.
pub struct Alloca {
    /// Holds the address of its last block.
    last: Var,
    /// Holds that of the last link, if the call has run more than once.
    link: Var,
}

impl Compiler<'_> {
    /// Comes before `last` gets a new block.
    pub(super) fn prepare_alloca(&mut self, last: Var) {
        let word = self.layouts.model.address_bytes();
        let block = self.program.blocks.push(Block {
            name: LINK.to_owned(),
            storage: Storage::Stack,
            shape: Arc::new(Shape::Plain),
            alignment: word.into(),
        });
        let body = &mut self.body;
        let [link, result] = [(); 2].map(|()| body.temporary(Type::Addr));
        let (again, end) = (body.location(), body.location());
        let has_run = body.apply(Op::Ne, [Expr::Var(last), NULL]);
        body.branch(has_run, again, end);
        body.memory(MemoryAction::New {
            result,
            block,
            size: int(Type::I64, 2 * i64::from(word)),
            zeroed: false,
        });
        for (offset, var) in [(0, last), (word, link)] {
            let address = body.offset(Expr::Var(result), offset.into());
            body.memory(MemoryAction::Write(
                address,
                Type::Addr,
                Expr::Var(var),
                Order::Plain,
            ));
        }
        body.emit(Action::Assign(link, Expr::Var(result)));
        body.flow_into(end);
        body.allocas.push(Alloca { last, link });
    }

    pub(super) fn end_allocas(&mut self) {
        let (word, body) = (self.layouts.model.address_bytes(), &mut self.body);
        for Alloca { last, link } in std::mem::take(&mut body.allocas) {
            body.end_all(&[last]);
            let [test, more, end] = [(); 3].map(|()| body.location());
            body.flow_into(test);
            let has_more = body.apply(Op::Ne, [Expr::Var(link), NULL]);
            body.branch(has_more, more, end);
            let [block, before] = [0, word].map(|offset| {
                let address = body.offset(Expr::Var(link), offset.into());
                body.read(Type::Addr, address, Order::Plain)
            });
            body.memory(MemoryAction::Leave(block));
            body.end_all(&[link]);
            body.emit(Action::Assign(link, before));
            body.jump(test, end);
        }
    }
}
