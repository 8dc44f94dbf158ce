//! Statements.

use super::body::{Switch, int};
use super::convert::VOID;
use super::place::{At, Term};
use super::scope::Target;
use super::{Compiler, Operand};
use crate::error::Result;
use crate::syntax::token::{Class, OPEN_MP};
use crate::syntax::{Fragment, Node};
use crate::types::Ty;
use scoopc_ir::*;
use std::mem::replace;

impl<'a> Compiler<'a> {
    /// A statement that uses something unsupported stops the runs that reach it.
    pub(super) fn statement(&mut self, node: &'a Node<'a>) -> Result<()> {
        let (start, alive) = (self.body.here, self.body.alive);
        self.body.span = node.span();
        let hides_cases = || {
            node.first().text != "switch"
                && node
                    .tokens()
                    .iter()
                    .any(|it| matches!(it.text, "case" | "default"))
        };
        match self.plain_statement(node) {
            Err(fault) if !(fault.is_error || self.body.switch.is_some() && hides_cases()) => {
                self.body.proc.locations[start].edges.clear();
                (self.body.here, self.body.span, self.body.has_holes) = (start, fault.span, true);
                self.body.emit(Action::Unsupported(fault.message));
                Ok(())
            }
            result => result.map(|()| {
                let temporaries = self.body.take_temporaries(alive);
                self.body.end_all(&temporaries)
            }),
        }
    }

    pub(super) fn statements(
        &mut self,
        nodes: impl IntoIterator<Item = &'a Node<'a>>,
    ) -> Result<()> {
        nodes.into_iter().try_for_each(|node| self.statement(node))
    }

    fn plain_statement(&mut self, node: &'a Node<'a>) -> Result<()> {
        let keyword = node.first().text;
        match node.kind {
            "while_statement" if keyword == "switch" => self.scoped(|this| this.switch(node)),
            "labeled_statement" if matches!(keyword, "case" | "default") => self.case(node),
            "labeled_statement" if keyword == OPEN_MP => {
                self.body.emit(Action::Unsupported(format!("`{OPEN_MP}`")));
                self.statements(&node.children[1..])
            }
            "return_statement" if keyword == "goto" => self.computed_goto(node),
            "declaration" | "primitive_type" | "function_definition" => self.declaration(node),
            "expression_statement" => node.children.iter().try_for_each(|it| self.effect(it)),
            "compound_statement" => self.scoped(|this| {
                this.statements(node.children)?;
                this.body.span = node.tokens().last().unwrap_or(node.first()).span;
                Ok(())
            }),
            "if_statement" => self.scoped(|this| this.selection(node)),
            "while_statement" | "do_statement" | "for_statement" => {
                self.scoped(|this| this.repetition(node))
            }
            "return_statement" => self.give_back(node.children.first()),
            "break_statement" | "continue_statement" => {
                let target = if node.kind == "break_statement" {
                    self.body.on_break
                } else {
                    self.body.on_continue
                };
                target
                    .map(|target| self.body.go_to(target))
                    .ok_or_else(|| node.unexpected())
            }
            "goto_statement" => {
                let label = self.body.label_named(node.child("label")?.first().text);
                self.body.go_to_label(label);
                Ok(())
            }
            "labeled_statement" => {
                self.define_label(keyword)?;
                if self.options.observers.is_none() {
                    return self.statements(&node.children[1..]);
                }
                let start = self.body.proc.locations.len() as u32;
                self.body.emit(Action::Skip);
                self.statements(&node.children[1..])?;
                let end = self.body.proc.locations.len() as u32;
                self.body.labelled.push((node.first().text, start..end));
                self.body.emit(Action::Skip);
                Ok(())
            }
            _ => Err(node.unexpected()),
        }
    }

    fn selection(&mut self, node: &'a Node<'a>) -> Result<()> {
        let [yes, no, end] = [(); 3].map(|()| self.body.location());
        self.test(node.child("condition")?, yes, no)?;
        self.scoped(|this| this.statements(node.get("consequence")))?;
        self.body.jump(end, no);
        self.scoped(|this| {
            this.statements(node.all("alternative").flat_map(|clause| clause.children))
        })?;
        self.body.flow_into(end);
        Ok(())
    }

    /// Branches on a whole condition, whose temporaries end either way.
    fn test(&mut self, condition: &'a Node<'a>, yes: Loc, no: Loc) -> Result<()> {
        let (alive, ways) = (self.body.alive, [(); 2].map(|()| self.body.location()));
        self.branch(condition, ways[1], ways[0])?;
        let temporaries = self.body.take_temporaries(alive);
        for (way, target) in ways.into_iter().zip([no, yes]) {
            self.body.here = way;
            self.body.end_all(&temporaries);
            self.body.flow_into(target);
        }
        Ok(())
    }

    fn label(&mut self) -> Target {
        self.body.emit(Action::Skip);
        self.body.mark()
    }

    fn define_label(&mut self, name: &'a str) -> Result<()> {
        let (name, target) = (self.body.label_named(name), self.label());
        for scope in &mut self.body.scopes {
            scope.first_label.get_or_insert(target.loc);
        }
        match self.body.labels.insert(name, target) {
            Some(_) => self.error("this label is defined twice"),
            None => Ok(()),
        }
    }

    fn repetition(&mut self, node: &'a Node<'a>) -> Result<()> {
        match node.get("initializer") {
            Some(first) if first.kind == "declaration" => self.declaration(first)?,
            first => first.map_or(Ok(()), |it| self.effect(it))?,
        }
        let [test, body, next, end] = [(); 4].map(|()| self.body.target());
        self.body.jump(
            if node.kind == "do_statement" {
                body.loc
            } else {
                test.loc
            },
            test.loc,
        );
        match node.get("condition") {
            Some(condition) => {
                let outer = replace(&mut self.body.is_in_loop_test, true);
                let result = self.test(condition, body.loc, end.loc);
                self.body.is_in_loop_test = outer;
                result?
            }
            None => self.body.flow_into(body.loc),
        }
        let outer = (
            self.body.on_break.replace(end),
            self.body.on_continue.replace(next),
        );
        let result = self.scoped(|this| this.statements(node.get("body")));
        (self.body.on_break, self.body.on_continue) = outer;
        result?;
        self.body.flow_into(next.loc);
        node.get("update").map_or(Ok(()), |it| self.effect(it))?;
        self.body.jump(test.loc, end.loc);
        Ok(())
    }

    fn switch(&mut self, node: &'a Node<'a>) -> Result<()> {
        let subject = self.value(node.child("condition")?)?;
        let (ty, span) = (subject.ty.promoted(), self.body.span);
        if let Ty::Int128 { .. } = ty {
            return self.unsupported("a `switch` on a 128-bit integer");
        } else if !ty.is_integer() {
            return self.error("a `switch` needs an integer");
        }
        let subject = self.exact_as(subject, ty)?;
        let (head, end) = (self.body.here, self.body.target());
        self.body.here = self.body.location();
        let outer = (
            self.body.on_break.replace(end),
            self.body.switch.replace(Switch {
                ty,
                cases: Vec::new(),
                default: None,
            }),
        );
        let result = self.statements(node.get("body"));
        self.body.on_break = outer.0;
        let switch = replace(&mut self.body.switch, outer.1).expect("it was set above");
        result?;
        self.body.jump(end.loc, head);
        self.body.span = span;
        for (low, high, target) in switch.cases {
            let fits = if low == high {
                self.body.apply(Op::Eq, [subject.clone(), low])
            } else {
                self.body.between(low, subject.clone(), high)
            };
            let (yes, no) = (self.body.location(), self.body.location());
            self.body.branch(fits, yes, no);
            self.body.go_to(target);
            self.body.here = no;
        }
        self.body.go_to(switch.default.unwrap_or(end));
        self.body.here = end.loc;
        Ok(())
    }

    fn case(&mut self, node: &'a Node<'a>) -> Result<()> {
        let range = match node.child("label")?.tokens() {
            [keyword] if keyword.text == "default" => None,
            tokens => {
                let value =
                    self.parse(tokens.get(1..).unwrap_or_default(), Fragment::Expression)?;
                Some(self.range(value)?)
            }
        };
        let target = self.label();
        let switch = self.body.switch.as_mut().ok_or_else(|| node.unexpected())?;
        let ty = switch.ty.scalar().unwrap_or(Type::I32);
        match range {
            Some((low, high)) => switch.cases.push((int(ty, low), int(ty, high), target)),
            None => switch.default = Some(target),
        }
        self.statements(&node.children[1..])
    }

    fn give_back(&mut self, value: Option<&'a Node<'a>>) -> Result<()> {
        let (ty, span) = (self.body.result, self.body.span);
        match value {
            Some(value) if ty == Ty::Void => self.effect(value)?,
            Some(value) => {
                let value = self.value(value)?;
                let at = self
                    .body
                    .proc
                    .result
                    .map_or(At::Memory(Expr::Var(Var::from_u32(0))), At::Var);
                self.store(&Term { at, ty }, value)?;
            }
            None => self.leave_result_open(),
        }
        self.body.span = span;
        self.leave_function();
        Ok(())
    }

    pub(super) fn statement_expression(&mut self, block: &'a Node<'a>) -> Result<Operand<'a>> {
        let Some((last, others)) = block.children.split_last() else {
            return Ok(VOID);
        };
        let around = self.body.alive;
        let mut kept = None;
        let value = self.scoped(|this| {
            this.statements(others)?;
            let mut last = last;
            while last.kind == "labeled_statement" && last.first().class == Class::Name {
                this.define_label(last.first().text)?;
                last = last.children.last().ok_or_else(|| last.unexpected())?;
            }
            let value = match (last.kind, last.children) {
                ("expression_statement", [value]) => this.value(value)?,
                _ => this.statement(last).map(|()| VOID)?,
            };
            // A record is its address, so its object outlives the braces.
            if value.ty.is_indirect() {
                kept = replace(&mut this.body.alive, around);
            }
            Ok(value)
        })?;
        self.body.alive = kept.or(around);
        Ok(value)
    }
}
