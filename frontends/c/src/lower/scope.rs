//! Local names, the lives of local objects, and jumps that begin or end them.

use super::Compiler;
use super::body::{Body, NULL, int};
use super::names::Unit;
use super::place::Term;
use crate::error::Result;
use crate::types::Ty;
use foldhash::HashMap;
use scoopc_ir::*;
use std::ops::Range;

#[derive(Clone)]
pub enum Symbol<'a> {
    Typedef(Ty<'a>),
    /// A local variable or an enumerator.
    Term(Term<'a>),
    /// A declaration of something that lives outside functions.
    Linked(Ty<'a>),
}

#[derive(Default)]
pub struct Scope<'a> {
    pub symbols: HashMap<&'a str, Symbol<'a>>,
    pub tags: HashMap<&'a str, Ty<'a>>,
    /// For each `__label__`, a name that is unique in the function.
    pub labels: HashMap<&'a str, &'a str>,
    /// That of the first label within it so far.
    pub first_label: Option<Loc>,
}

/// The last local object that is alive, as an index of [`Body::lives`].
pub type Alive = Option<usize>;

#[derive(Clone)]
pub enum Life {
    /// A variable, and the input that stands for its value before any is assigned.
    Scalar(Var, InputId),
    /// A variable that holds the address of a stack block of this size.
    Block(Var, BlockId, Expr),
    /// The same, declared after these locations of its own scope. It outlives a jump back to them.
    Lasting(Var, BlockId, Expr, Range<Loc>),
    /// A `const` scalar at an address, its value, and the check that it still has that.
    Constant(Expr, Expr, CheckId),
    /// A function that is called with this address at the end.
    Cleanup(ProcId, Expr),
    /// A variable that holds the address of a call's result, which ends with its statement.
    Temporary(Var),
    Ended,
}

#[derive(Clone, Copy)]
pub struct Target {
    pub loc: Loc,
    pub alive: Alive,
}

impl<'a> Body<'a> {
    pub fn local(&self, name: &str) -> Option<&Symbol<'a>> {
        self.scopes
            .iter()
            .rev()
            .find_map(|scope| scope.symbols.get(name))
    }

    pub fn is_typedef(&self, name: &str, unit: &Unit) -> bool {
        match self.local(name) {
            Some(symbol) => matches!(symbol, Symbol::Typedef(_)),
            None => unit.outline.typedefs.contains(name),
        }
    }

    /// A new location, at which the same objects are alive as here.
    pub fn target(&mut self) -> Target {
        Target {
            loc: self.location(),
            alive: self.alive,
        }
    }

    /// The current location, to be jumped to or from.
    pub fn mark(&self) -> Target {
        Target {
            loc: self.here,
            alive: self.alive,
        }
    }

    /// Notes that an object is alive from here on.
    pub fn adopt(&mut self, life: Life) {
        self.lives.push((life, self.alive));
        self.alive = Some(self.lives.len() - 1);
    }

    pub fn begin(&mut self, life: Life) {
        match life {
            Life::Scalar(var, input) => self.emit(Action::Havoc(Some(var), input)),
            Life::Block(result, block, size) => self.memory(MemoryAction::New {
                result,
                block,
                size,
                zeroed: false,
            }),
            Life::Lasting(result, block, size, _) => {
                let exists = self.apply(Op::Ne, [Expr::Var(result), NULL]);
                self.unless(
                    exists,
                    Action::Memory(MemoryAction::New {
                        result,
                        block,
                        size,
                        zeroed: false,
                    }),
                );
            }
            // A jump has passed over its value.
            Life::Constant(address, Expr::Var(value), _) => {
                self.memory(MemoryAction::Read(value, address, Order::Plain))
            }
            Life::Constant(..) | Life::Cleanup(..) | Life::Temporary(_) | Life::Ended => {}
        }
    }

    /// Ends and begins lives, so that those of `alive` remain.
    pub fn pass_to(&mut self, alive: Alive) {
        self.pass_towards(alive, None);
    }

    fn pass_towards(&mut self, alive: Alive, destination: Option<Loc>) {
        let (mut from, mut to, mut entered) = (self.alive, alive, Vec::new());
        while let Some(last) = from.max(to).filter(|_| from != to) {
            let (life, before) = self.lives[last].clone();
            if from < to {
                entered.push(life);
                to = before;
                continue;
            }
            match life {
                Life::Scalar(..) | Life::Ended => {}
                Life::Block(var, ..) | Life::Temporary(var) => {
                    self.memory(MemoryAction::Leave(Expr::Var(var)))
                }
                Life::Lasting(.., within)
                    if destination.is_some_and(|loc| within.contains(&loc)) => {}
                Life::Lasting(var, ..) => {
                    self.end_all(&[var]);
                    self.emit(Action::Assign(var, NULL));
                }
                Life::Constant(address, value, check) => {
                    let found = self.read(self.type_of(&value), address, Order::Plain);
                    let is_same = self.apply(Op::Eq, [found, value]);
                    self.emit(Action::Check(is_same, check));
                }
                Life::Cleanup(proc, address) => self.call(proc, vec![address], None),
            }
            from = before;
        }
        entered.into_iter().rev().for_each(|life| self.begin(life));
    }

    /// The temporaries that were made after `before`, which the caller must end.
    pub fn take_temporaries(&mut self, before: Alive) -> Vec<Var> {
        let (mut next, mut taken) = (self.alive, Vec::new());
        while let Some(index) = next.filter(|_| next > before) {
            if let Life::Temporary(var) = self.lives[index].0 {
                taken.push(var);
                self.lives[index].0 = Life::Ended;
            }
            next = self.lives[index].1;
        }
        taken
    }

    /// Ends the stack blocks that the variables point to.
    pub fn end_all(&mut self, addresses: &[Var]) {
        for &var in addresses {
            self.memory(MemoryAction::Leave(Expr::Var(var)));
        }
    }

    /// At the function's end, for those that a jump has kept alive.
    pub fn end_lasting_blocks(&mut self) {
        let lasting = self.lives.iter().filter_map(|(life, _)| match life {
            Life::Lasting(var, ..) => Some(*var),
            _ => None,
        });
        self.end_all(&Vec::from_iter(lasting));
    }

    /// Jumps. What follows is not reached from here.
    pub fn go_to(&mut self, target: Target) {
        self.pass_towards(target.alive, Some(target.loc));
        let unreached = self.location();
        self.jump(target.loc, unreached);
    }
}

impl<'a> Compiler<'a> {
    pub(super) fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let alive = self.body.alive;
        self.body.scopes.push(Scope::default());
        let result = work(self);
        self.body.scopes.pop();
        self.body.pass_to(alive);
        self.body.alive = alive;
        result
    }

    pub(super) fn place_for_result(&mut self, ty: Ty<'a>) -> Result<Expr> {
        let address = self.stack_object("a result", ty)?;
        if let (Some((life, _)), Expr::Var(var)) = (self.body.lives.last_mut(), &address) {
            *life = Life::Temporary(*var);
        }
        Ok(address)
    }

    /// Makes an object that lives to the end of the scope, and gives its address.
    pub(super) fn stack_object(&mut self, name: &str, ty: Ty<'a>) -> Result<Expr> {
        self.object_after(name, ty, None)
    }

    /// The same, for a variable that comes after a label of its scope.
    pub(super) fn object_after(
        &mut self,
        name: &str,
        ty: Ty<'a>,
        label: Option<Loc>,
    ) -> Result<Expr> {
        let size = self.size(ty)?;
        if size.constant().is_none() {
            let is_positive = self.body.apply(Op::Lt, [int(Type::I64, 0), size.clone()]);
            self.check(
                is_positive,
                Kind::Memory,
                format!("a length of `{name}` that is not positive"),
            );
        }
        let (name, shape) = (name.to_owned(), self.layouts.shape(ty));
        let block = self.program.blocks.push(Block {
            name,
            storage: Storage::Stack,
            shape,
            alignment: self.layouts.alignment(ty),
        });
        let var = self.body.temporary(Type::Addr);
        let life = match label.filter(|_| size.constant().is_some()) {
            Some(label) => {
                Life::Lasting(var, block, size, label..self.body.proc.locations.next_key())
            }
            None => Life::Block(var, block, size),
        };
        self.body.begin(life.clone());
        self.body.adopt(life);
        Ok(Expr::Var(var))
    }
}
