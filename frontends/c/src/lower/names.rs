//! Names at file scope, which are declared when first used.

use super::Compiler;
use super::scope::Symbol;
use super::specifiers::has_attribute;
use super::units::Role;
use crate::error::{Fault, Result};
use crate::syntax::outline::Outline;
use crate::syntax::token::{Tokens, attributes, inside, outermost, split, text_at};
use crate::syntax::{Fragment, Node};
use crate::types::{Length, Ty};
use foldhash::{HashMap, HashSet};
use scoopc_ir::{FileId, Span};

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

pub struct Unit<'a> {
    pub outline: Outline<'a>,
    pub file: FileId,
    pub role: Role,
    /// Signed arithmetic wraps.
    pub wraps: bool,
    pub scope: super::scope::Scope<'a>,
    /// A thread that exits or is cancelled calls the `cleanup` functions of its variables.
    pub unwinds: bool,
    /// The symbols of the names that have an `asm` label, an `alias` or a `weakref`.
    pub symbols: HashMap<&'a str, &'a str>,
    /// The names that an `alias` defines.
    pub aliases: HashSet<&'a str>,
    /// The names in `#pragma weak`.
    pub weak_names: HashSet<&'a str>,
    weak_references: HashSet<&'a str>,
    declared: HashMap<&'a str, Declared<'a>>,
    visited: HashSet<usize>,
    depth: usize,
}

impl<'a> Unit<'a> {
    pub fn new(outline: Outline<'a>, file: FileId, source: &crate::Unit) -> Unit<'a> {
        Unit {
            outline,
            file,
            role: Role::Candidate,
            wraps: source.wraps,
            unwinds: source.unwinds,
            aliases: HashSet::default(),
            weak_names: HashSet::default(),
            weak_references: HashSet::default(),
            scope: Default::default(),
            symbols: HashMap::default(),
            declared: HashMap::default(),
            visited: HashSet::default(),
            depth: 0,
        }
    }

    /// False if it plainly has only declarations of the name. That spares parsing those of every
    /// header in every unit.
    pub fn may_define(&self, name: &str) -> bool {
        if self.aliases.contains(name) {
            return true;
        }
        let Some(items) = self.outline.names.get(name) else {
            return self.declared.contains_key(name);
        };
        items
            .iter()
            .map(|&item| &self.outline.items[item])
            .any(|item| {
                let only_declares = |index: usize| {
                    let (word, next) = (item.tokens[index].text, text_at(item.tokens, index + 1));
                    word == "extern" || word == name && next == "("
                };
                item.has_code
                    || !outermost(item.tokens).any(only_declares)
                    || has_attribute(item.tokens, "alias")
            })
    }

    /// Notes the other symbol that the declarator of this name asks for.
    fn note_symbol(&mut self, name: &'a str, declaration: Tokens<'a>) {
        let is_own = |part: &Tokens| outermost(part).any(|index| part[index].text == name);
        let Some(part) = split(declaration, ",").into_iter().find(is_own) else {
            return;
        };
        let label = outermost(part).find(|&index| part[index].text == "asm");
        let target = attributes(part).find(|it| matches!(it, ("alias" | "weakref", [_, ..])));
        let strings = target
            .map(|it| it.1)
            .or(label.map(|it| inside(part, it + 1)));
        let symbol = strings.and_then(|it| it.last());
        self.symbols
            .extend(symbol.map(|it| (name, it.text.trim_matches('"'))));
        if has_attribute(part, "weakref") {
            self.weak_references.insert(name);
        } else if target.is_some() {
            self.aliases.insert(name);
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
        if let Some((name, items)) = self.units[unit].outline.names.remove_entry(name) {
            for item in items {
                let state = &mut self.units[unit];
                state.note_symbol(name, state.outline.items[item].tokens);
                self.visit(unit, item)?;
            }
        }
        Ok(self.units[unit].scope.symbols.get(name).cloned())
    }

    pub(super) fn symbol(&mut self, name: &'a str) -> Result<Option<Symbol<'a>>> {
        if let Some(symbol) = self.body.local(name) {
            return Ok(Some(symbol.clone()));
        }
        let is_in_code = self.units[self.body.unit].depth == 0;
        if is_in_code && let Some(function) = crate::library::function_like(name) {
            self.note_use(function);
        }
        self.file_symbol(self.body.unit, name)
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

    /// Whether the current unit declares the name with the attribute `weak`.
    pub(super) fn is_weak(&mut self, name: &str) -> Result<bool> {
        Ok(self
            .declared(self.body.unit, name)?
            .is_some_and(|it| it.is_weak))
    }

    pub(super) fn declared(&mut self, unit: usize, name: &str) -> Result<Option<Declared<'a>>> {
        self.file_symbol(unit, name)?;
        let state = &self.units[unit];
        let is_reference = state.weak_references.contains(name);
        Ok(state.declared.get(name).map(|&declared| Declared {
            is_static: declared.is_static && !is_reference,
            is_defined: declared.is_defined && !is_reference,
            is_weak: declared.is_weak || is_reference || state.weak_names.contains(name),
            ..declared
        }))
    }
}
