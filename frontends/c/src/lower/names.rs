//! Names at file scope, which are declared when first used, and their linkage.

use super::place::{At, Term};
use super::scope::Symbol;
use super::{Compiler, Pending};
use crate::error::{Fault, Result};
use crate::syntax::outline::Outline;
use crate::syntax::{Fragment, Node};
use crate::types::{Length, Ty};
use foldhash::{HashMap, HashSet};
use scoopc_ir::{Proc, Span};

/// Declarations that need one another nest at most this deep.
const MAX_DEPENDENCIES: usize = 2_000;

/// All that a unit says of a function or a variable.
#[derive(Clone, Copy)]
pub struct Declared<'a> {
    pub ty: Ty<'a>,
    pub span: Span,
    pub is_static: bool,
    pub is_thread_local: bool,
    pub is_defined: bool,
    /// Another unit may define it as well.
    pub is_weak: bool,
    /// The function's definition, or the initial value.
    pub code: Option<&'a Node<'a>>,
}

/// What a name with linkage stands for, unless nothing defines it.
pub type Entity<'a> = Option<Term<'a>>;

pub struct Unit<'a> {
    pub outline: Outline<'a>,
    pub scope: super::scope::Scope<'a>,
    declared: HashMap<&'a str, Declared<'a>>,
    visited: HashSet<usize>,
    depth: usize,
}

impl<'a> Unit<'a> {
    pub fn new(outline: Outline<'a>) -> Unit<'a> {
        Unit {
            outline,
            scope: Default::default(),
            declared: HashMap::default(),
            visited: HashSet::default(),
            depth: 0,
        }
    }
}

impl<'a> Compiler<'a> {
    pub(super) fn innermost_scope(&mut self) -> &mut super::scope::Scope<'a> {
        self.body
            .scopes
            .last_mut()
            .unwrap_or(&mut self.units[self.body.unit].scope)
    }

    pub(super) fn declare(&mut self, name: &'a str, symbol: Symbol<'a>) {
        self.innermost_scope().symbols.insert(name, symbol);
    }

    pub(super) fn visit(&mut self, unit: usize, item: usize) -> Result<()> {
        let state = &mut self.units[unit];
        if !state.visited.insert(item) {
            return Ok(());
        }
        state.depth += 1;
        if state.depth > MAX_DEPENDENCIES {
            return self.error(format!(
                "declarations depend on one another at most {MAX_DEPENDENCIES} deep"
            ));
        }
        let tokens = state.outline.items[item].tokens;
        let result = self.at_file_scope(unit, |this| {
            let node = this.parse(tokens, Fragment::Item)?;
            this.declaration(node)
        });
        self.units[unit].depth -= 1;
        result
    }

    fn file_symbol(&mut self, unit: usize, name: &str) -> Result<Option<Symbol<'a>>> {
        let state = &mut self.units[unit];
        for item in state.outline.names.remove(name).unwrap_or_default() {
            self.visit(unit, item)?;
        }
        Ok(self.units[unit].scope.symbols.get(name).cloned())
    }

    pub(super) fn symbol(&mut self, name: &str) -> Result<Option<Symbol<'a>>> {
        match self.body.local(name) {
            Some(symbol) => Ok(Some(symbol.clone())),
            None => self.file_symbol(self.body.unit, name),
        }
    }

    /// Merges a declaration at file scope with the earlier ones.
    pub(super) fn declare_linked(&mut self, name: &'a str, mut new: Declared<'a>) -> Result<()> {
        if let Some(old) = self.units[self.body.unit].declared.get(name) {
            if old.code.is_some() && new.code.is_some() && !old.is_weak {
                return Err(Fault::error(new.span, format!("`{name}` is defined twice")));
            }
            let says_less = match new.ty {
                Ty::Array(_, length) => length == Length::Unknown,
                Ty::Function(signature) => {
                    new.code.is_none() && (old.code.is_some() || signature.params.is_empty())
                }
                _ => false,
            };
            new = Declared {
                ty: if says_less { old.ty } else { new.ty },
                span: if old.code.is_some() {
                    old.span
                } else {
                    new.span
                },
                is_static: old.is_static || new.is_static,
                is_thread_local: old.is_thread_local || new.is_thread_local,
                is_defined: old.is_defined || new.is_defined,
                is_weak: old.is_weak || new.is_weak,
                code: new.code.or(old.code),
            };
        }
        self.units[self.body.unit].declared.insert(name, new);
        self.declare(name, Symbol::Linked(new.ty));
        Ok(())
    }

    fn declared(&mut self, unit: usize, name: &str) -> Result<Option<Declared<'a>>> {
        self.file_symbol(unit, name)?;
        Ok(self.units[unit].declared.get(name).copied())
    }

    /// The definition that the name has for the current unit, among the user's files.
    pub(super) fn users_definition(&mut self, name: &str) -> Result<Option<(usize, Declared<'a>)>> {
        let own = self.body.unit;
        if let Some(declared) = self.declared(own, name)?.filter(|it| it.is_static) {
            return Ok(declared.is_defined.then_some((own, declared)));
        }
        let strength = |it: &Declared| (it.code.is_some(), !it.is_weak);
        let mut best: Option<(usize, Declared)> = None;
        for unit in 0..self.units.len() - 1 {
            let Some(found) = self
                .declared(unit, name)?
                .filter(|it| it.is_defined && !it.is_static)
            else {
                continue;
            };
            match best.map(|best| strength(&best.1)) {
                Some((true, true)) if strength(&found) == (true, true) => {
                    return Err(Fault::error(
                        found.span,
                        format!("`{name}` is defined in two files"),
                    ));
                }
                Some(old) if old >= strength(&found) => {}
                _ => best = Some((unit, found)),
            }
        }
        Ok(best)
    }

    /// What a name with linkage stands for, with the type of its definition.
    pub(super) fn link(&mut self, name: &'a str) -> Result<Entity<'a>> {
        let own = self.body.unit;
        let key = (
            self.declared(own, name)?
                .filter(|it| it.is_static)
                .map(|_| own),
            name,
        );
        if let Some(entity) = self.entities.get(&key) {
            return Ok(entity.clone());
        }
        let library = self.units.len() - 1;
        let definition = match self.users_definition(name)? {
            None => self
                .declared(library, name)?
                .filter(|it| it.is_defined && !it.is_static)
                .map(|it| (library, it)),
            found => found,
        };
        let Some((unit, declared)) = definition else {
            self.entities.insert(key, None);
            return Ok(None);
        };
        let term = match (declared.ty, declared.code) {
            (Ty::Function(signature), Some(code)) => {
                let proc = self.program.procs.push(Proc::new(name.to_owned()));
                self.signatures.insert(proc, signature);
                self.pending.push(Pending::Function(proc, unit, code));
                Term {
                    at: At::Function(proc),
                    ty: declared.ty,
                }
            }
            _ => self.at_file_scope(unit, |this| {
                this.body.span = declared.span;
                this.static_object(name, declared, &mut |this, term| {
                    drop(this.entities.insert(key, Some(term)))
                })
            })?,
        };
        self.entities.insert(key, Some(term.clone()));
        Ok(Some(term))
    }

    /// Does code of the user's, whether used or not, hold this name?
    pub(super) fn mentions(&self, name: &str) -> bool {
        let users = self.units[..self.units.len() - 1].iter();
        users
            .flat_map(|unit| unit.outline.code())
            .flatten()
            .any(|token| token.text == name)
    }
}
