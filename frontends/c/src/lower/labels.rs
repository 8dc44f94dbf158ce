//! GCC's local labels, and labels as values.

use super::body::{Body, int};
use super::scope::Target;
use super::{Compiler, Operand};
use crate::error::Result;
use crate::syntax::Node;
use crate::syntax::token::{Class, Tokens};
use crate::types::*;
use indexmap::IndexSet;
use scoopc_ir::*;

/// What a function's computed `goto`s need.
#[derive(Default)]
pub struct Computed<'a> {
    /// The address of a label is in this empty block, at its index. So labels have differences.
    block: Option<BlockId>,
    labels: IndexSet<&'a str>,
    /// Each jump, with the address that it goes to.
    jumps: Vec<(Target, Expr, Span)>,
}

impl<'a> Body<'a> {
    /// The name that a label has in the whole function.
    pub fn label_named(&self, name: &'a str) -> &'a str {
        let local = self
            .scopes
            .iter()
            .rev()
            .find_map(|scope| scope.labels.get(name));
        local.copied().unwrap_or(name)
    }

    pub fn go_to_label(&mut self, label: &'a str) {
        let from = self.target();
        self.gotos.push((label, from, self.span));
        self.go_to(from);
    }
}

impl<'a> Compiler<'a> {
    pub(super) fn declare_labels(&mut self, list: Tokens<'a>) {
        let unique = self.body.location();
        for token in list.iter().filter(|it| it.class == Class::Name) {
            let own = self.arena.alloc_str(&format!("{} ({unique})", token.text));
            self.innermost_scope().labels.insert(token.text, own);
        }
    }

    /// The tokens are `&&` and a name.
    pub(super) fn label_address(&mut self, tokens: Tokens<'a>) -> Result<Operand<'a>> {
        let (Some(name), false) = (tokens.get(1), self.body.scopes.is_empty()) else {
            return self.error("only a function has labels");
        };
        let block = self.body.computed.block.unwrap_or_else(|| {
            let name = format!("the labels of {}", self.body.proc.name);
            self.static_block(name, 0, true, Vec::new(), Ty::Void)
        });
        self.body.computed.block = Some(block);
        let label = self.body.label_named(name.text);
        let index = self.body.computed.labels.insert_full(label).0;
        Ok(Operand {
            expr: Expr::Const(Type::Addr, block.address(index as i64)),
            ty: POINTER,
        })
    }

    pub(super) fn computed_goto(&mut self, node: &'a Node<'a>) -> Result<()> {
        let address = node.children.first().ok_or_else(|| node.unexpected())?;
        let address = self.value_as(address, POINTER)?;
        let from = self.body.target();
        self.body.computed.jumps.push((from, address, node.span()));
        self.body.go_to(from);
        Ok(())
    }

    /// Turns each into a choice among plain `goto`s.
    pub(super) fn resolve_computed_gotos(&mut self) {
        let Computed {
            block,
            labels,
            jumps,
        } = std::mem::take(&mut self.body.computed);
        let labels = Vec::from_iter((0..).zip(labels));
        for (from, address, span) in jumps {
            (self.body.here, self.body.alive, self.body.span) = (from.loc, from.alive, span);
            let invalid = self.body.location();
            match block {
                Some(block) => self.choose_label(&address, block, &labels, invalid),
                None => self.body.flow_into(invalid),
            }
            self.body.here = invalid;
            self.check(
                Expr::bool(false),
                Kind::Memory,
                "a `goto` to an address that is no label of its function",
            );
            self.body.emit(Action::Halt(int(Type::I32, super::ABORTED)));
        }
    }

    /// By halving, since an interpreter has hundreds of labels.
    fn choose_label(
        &mut self,
        address: &Expr,
        block: BlockId,
        labels: &[(i64, &'a str)],
        invalid: Loc,
    ) {
        let (lower, upper) = labels.split_at(labels.len() / 2);
        let operands = [
            address.clone(),
            Expr::Const(Type::Addr, block.address(upper[0].0)),
        ];
        let (yes, no) = (self.body.location(), self.body.location());
        if lower.is_empty() {
            let is_it = self.body.apply(Op::Eq, operands);
            self.body.branch(is_it, yes, invalid);
            return self.body.go_to_label(upper[0].1);
        }
        let is_lower = self.body.apply(Op::Lt, operands);
        self.body.branch(is_lower, yes, no);
        self.choose_label(address, block, lower, invalid);
        self.body.here = no;
        self.choose_label(address, block, upper, invalid);
    }
}
