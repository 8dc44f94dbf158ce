//! Checking calls.

use super::export::needs_object;
use super::routine::{Context, Role, unsupported};
use super::tree::*;
use crate::error::{Pos, Result, bail};
use crate::model::{Base, Feature, Ty};
use crate::syntax::ast::{self, Args, Name};

impl<'a> Context<'_, 'a> {
    pub fn unqualified_call(&mut self, name: Name<'a>, args: Args<'a>) -> Result<Node<'a>> {
        let value = match self.entity(name.text) {
            Some(entity) if matches!(entity.role, Role::Iteration { .. }) => {
                self.item_of(entity, name.pos)?
            }
            Some(entity) => entity.read(name.pos),
            None => {
                let args = self.expressions(args)?;
                return self.call_on_type(Target::Current, self.scope.current, name, args);
            }
        };
        let args = self.expressions(args)?;
        self.parenthesis_call(value, args)
    }

    /// `x (a)` for an `x` that takes no arguments.
    fn parenthesis_call(&mut self, value: Node<'a>, args: Vec<Node<'a>>) -> Result<Node<'a>> {
        let pos = value.pos;
        if args.is_empty() {
            return Ok(value);
        }
        self.call_alias(value, Name { text: "()", pos }, args)
    }

    pub fn qualified_call(
        &mut self,
        target: &'a ast::Node<'a>,
        name: Name<'a>,
        args: Args<'a>,
    ) -> Result<Node<'a>> {
        if let Some(copy) = self.copy_between_areas(target, name, args)? {
            return Ok(copy);
        }
        let target = self.target(target, name)?;
        let args = self.expressions(args)?;
        self.call_named(target, name, args)
    }

    /// `a.base_address.memory_copy (b.base_address, n)`, the usual way to copy an area from
    /// another region at once. Addresses by themselves have no meaning here.
    fn copy_between_areas(
        &mut self,
        target: &ast::Node<'a>,
        name: Name<'a>,
        args: Args<'a>,
    ) -> Result<Option<Node<'a>>> {
        let area = |address: &ast::Node<'a>| match address.kind {
            ast::NodeKind::Call(
                area,
                Name {
                    text: "base_address",
                    ..
                },
                [],
            ) => area,
            _ => None,
        };
        let ("memory_copy", Some(to), &[from, bytes]) = (name.text, area(target), args) else {
            return Ok(None);
        };
        let Some(from) = area(from) else {
            return Ok(None);
        };
        let (to, from) = (self.expression(to)?, self.expression(from)?);
        if !to.ty.is("special") || to.ty != from.ty.local() {
            return Ok(None);
        }
        self.check_target(&from, name.pos)?;
        let (ty, args) = (to.ty, vec![from, self.expression(bytes)?]);
        let copy = self.checker.system.base_feature("special", "copy_bytes")?;
        self.finish_call(Target::Object(Box::new(to)), ty, copy, args, name.pos)
            .map(Some)
    }

    pub fn static_call(
        &mut self,
        written: &'a ast::Type<'a>,
        name: Name<'a>,
        args: Args<'a>,
    ) -> Result<Node<'a>> {
        let ty = self.resolve(written)?;
        let creators = ty
            .class()
            .filter(|it| it.has_mark(ast::ClassMark::Once))
            .and_then(|it| it.ast.creators);
        if creators
            .unwrap_or_default()
            .iter()
            .any(|it| it.name.text == name.text)
        {
            let creation = ast::Creation {
                region: None,
                ty: Some(written),
                target: None,
                call: Some((name, args)),
            };
            return self.creation(self.checker.system.arena.alloc(creation), name.pos);
        }
        let args = self.expressions(args)?;
        self.checker.system.refuse_ambiguity(ty, name, None)?;
        if let Some(feature) = self.checker.system.feature_named(ty, name.text)? {
            if feature.decl.is_attribute() {
                bail!(
                    name.pos,
                    VUNO,
                    "the attribute `{}` cannot be used without an object",
                    name.text
                );
            }
            if self.is_users() && needs_object(feature) {
                bail!(
                    name.pos,
                    VUNO,
                    "`{}` needs an object, since it lacks the postcondition `class`",
                    name.text
                );
            }
            if self.is_users() && !feature.decl.class.is_embedded {
                self.check_export(feature, ty, name.pos)?;
            }
        }
        self.call_on_type(Target::Type(written), ty.local(), name, args)
    }

    fn call_on_type(
        &mut self,
        target: Target<'a>,
        ty: Ty<'a>,
        name: Name<'a>,
        args: Vec<Node<'a>>,
    ) -> Result<Node<'a>> {
        match self.checker.system.feature_named(ty, name.text)? {
            Some(feature) => {
                if matches!(target, Target::Current) {
                    self.check_instance_free(Some(feature), name.pos)?;
                }
                self.finish_call(target, ty, feature, args, name.pos)
            }
            None => self.absent(ty, name),
        }
    }

    pub fn absent(&mut self, ty: Ty<'a>, name: Name<'a>) -> Result<Node<'a>> {
        let missing = self.checker.system.absent_feature(ty, name)?;
        if self.scope.class.is_embedded {
            bail!(name.pos, "{ty} has no feature `{}`", name.text);
        }
        Ok(unsupported(missing, name.pos))
    }

    pub fn call_named(
        &mut self,
        target: Node<'a>,
        name: Name<'a>,
        args: Vec<Node<'a>>,
    ) -> Result<Node<'a>> {
        self.checker
            .system
            .refuse_ambiguity(target.ty, name, None)?;
        if let Some((tuple, index)) = self.checker.system.label(target.ty, name.text)? {
            self.check_target(&target, name.pos)?;
            let item = self.seen_by_client(&target, tuple.generics[index], name.pos)?;
            return self.parenthesis_call(
                Node {
                    kind: Kind::TupleItem(Box::new(target), index),
                    ..item
                },
                args,
            );
        }
        match self.checker.system.feature_named(target.ty, name.text)? {
            Some(feature) => self.call_feature(target, feature, args, name.pos),
            None => self.absent(target.ty, name),
        }
    }

    pub fn bracket(
        &mut self,
        target: &'a ast::Node<'a>,
        alias: Name<'a>,
        args: Args<'a>,
    ) -> Result<Node<'a>> {
        let target = self.expression(target)?;
        let args = self.expressions(args)?;
        self.call_alias(target, alias, args)
    }

    pub fn call_alias(
        &mut self,
        target: Node<'a>,
        alias: Name<'a>,
        args: Vec<Node<'a>>,
    ) -> Result<Node<'a>> {
        self.checker
            .system
            .refuse_ambiguity(target.ty, alias, Some(args.len()))?;
        let arity = (!matches!(alias.text, "[]" | "()")).then_some(args.len());
        match self
            .checker
            .system
            .feature_aliased(target.ty, alias.text, arity)?
        {
            Some(feature) => self.call_feature(target, feature, args, alias.pos),
            None if target.ty.basic().is_some() && alias.text.is_ascii() => {
                bail!(
                    alias.pos,
                    VWOE,
                    "{} has no operator `{}`",
                    target.ty,
                    alias.text
                )
            }
            None => self.absent(target.ty, alias),
        }
    }

    pub fn call_feature(
        &mut self,
        target: Node<'a>,
        feature: &'a Feature<'a>,
        args: Vec<Node<'a>>,
        pos: Pos,
    ) -> Result<Node<'a>> {
        self.check_target(&target, pos)?;
        self.check_export(feature, target.ty, pos)?;
        let ty = target.ty;
        self.finish_call(Target::Object(Box::new(target)), ty, feature, args, pos)
    }

    pub fn check_target(&mut self, target: &Node<'a>, pos: Pos) -> Result<()> {
        if !target.controlled && !self.is_library() && self.checker.system.is_separate(target.ty)? {
            bail!(
                pos,
                VUTA,
                "the separate target of this call is not controlled: make it an argument of the routine, or use `separate ... as ... do ... end`"
            );
        }
        self.called_args.extend(self.head_argument(target));
        Ok(())
    }

    /// The argument at the head of a chain of calls.
    pub fn head_argument(&self, node: &Node<'a>) -> Option<usize> {
        match &node.kind {
            &Kind::Read(Variable::Numbered(number)) if number < self.scope.args.len() => {
                Some(number)
            }
            Kind::Read(Variable::Numbered(number)) => self
                .local_origins
                .iter()
                .find(|&&(local, _)| local == *number)
                .map(|&(_, origin)| origin),
            Kind::Call(Target::Object(target), ..) | Kind::TupleItem(target, _) => {
                self.head_argument(target)
            }
            _ => None,
        }
    }

    /// A node without a kind yet, for the result of a query on `target`.
    fn seen_by_client(&mut self, target: &Node<'a>, result: Ty<'a>, pos: Pos) -> Result<Node<'a>> {
        if target.ty.separate {
            self.check_crossing(result, true, pos)?;
        }
        Ok(Node {
            controlled: !result.separate && target.ty.separate,
            ..Node::new(Kind::Void, result.separate_if(target.ty.separate), pos)
        })
    }

    fn finish_call(
        &mut self,
        target: Target<'a>,
        ty: Ty<'a>,
        feature: &'a Feature<'a>,
        mut args: Vec<Node<'a>>,
        pos: Pos,
    ) -> Result<Node<'a>> {
        self.check_availability(feature.name, feature.clients, feature.decl.class, pos)?;
        let signature = self.checker.system.signature(feature, ty)?;
        let takes_parentheses = signature.args.is_empty()
            && !args.is_empty()
            && self
                .checker
                .system
                .feature_aliased(signature.result, "()", None)?
                .is_some();
        let later_args = if takes_parentheses {
            std::mem::take(&mut args)
        } else {
            Vec::new()
        };
        let args = self.arguments(feature, &signature.args, args, ty.separate, pos)?;
        let result = match &target {
            Target::Object(target) => self.seen_by_client(target, signature.result, pos)?,
            _ => Node::new(Kind::Void, signature.result, pos),
        };
        self.parenthesis_call(
            Node {
                kind: Kind::Call(target, feature.seed, args),
                ..result
            },
            later_args,
        )
    }

    /// Fits actual arguments to formal ones; `crosses` tells that the target is separate.
    pub fn arguments(
        &mut self,
        feature: &Feature<'a>,
        formals: &[Ty<'a>],
        mut args: Vec<Node<'a>>,
        crosses: bool,
        pos: Pos,
    ) -> Result<Vec<Node<'a>>> {
        if let Some((&last, leading)) = formals.split_last()
            && last.is("tuple")
            && args.len() >= leading.len()
            && (args.len() != formals.len() || !self.fits(&args[leading.len()], last)?)
        {
            let items = args.split_off(leading.len());
            args.push(self.tuple_of(items, pos));
        }
        if args.len() != formals.len() {
            bail!(
                pos,
                VUAR,
                "`{}` takes {} argument(s), not {}",
                feature.name,
                formals.len(),
                args.len()
            );
        }
        let fitted = args
            .into_iter()
            .zip(formals)
            .map(|(arg, &formal)| self.argument(arg, formal, crosses));
        fitted.collect()
    }

    pub fn argument(&mut self, arg: Node<'a>, formal: Ty<'a>, crosses: bool) -> Result<Node<'a>> {
        if crosses {
            self.check_crossing(arg.ty, false, arg.pos)?;
        }
        if !crosses || formal.separate || formal.is_expanded() {
            return self.fit_as("VUAR", arg, formal);
        }
        // Whether a generic argument, or a separate one of the base library's, is in the target's
        // region shows at run time.
        let may_be_foreign = (matches!(arg.ty.base, Base::Class(_))
            || arg.ty == Ty::NONE && self.is_users())
            && !arg.ty.is_expanded()
            && !(arg.ty.separate && self.is_library());
        if may_be_foreign && matches!(formal.base, Base::Class(_)) {
            bail!(
                arg.pos,
                VUAR,
                "the target of this call is separate, so the formal argument of type {formal} must be separate too"
            );
        }
        self.fit_as("VUAR", arg, formal.separate_if(true))
    }

    pub fn precursor(
        &mut self,
        parent: Option<Name<'a>>,
        args: Args<'a>,
        pos: Pos,
    ) -> Result<Node<'a>> {
        let precursors = self.decl.map_or(&[][..], |decl| decl.precursors);
        let parent = parent.map(|name| {
            self.checker
                .system
                .find_class(name.text, self.scope.class.group)
        });
        let mut candidates = precursors.iter().filter(|(class, feature)| {
            !feature.deferred && parent.is_none_or(|parent| parent == Some(class))
        });
        let Some(&(_, feature)) = candidates.next() else {
            let ancestry = self.checker.system.ancestry(self.scope.class)?;
            if precursors.is_empty()
                && self
                    .decl
                    .is_some_and(|decl| ancestry.may_lack(decl.name.name.text))
            {
                return Ok(unsupported(
                    self.checker
                        .system
                        .missing("a precursor that the base library does not have".into()),
                    pos,
                ));
            }
            bail!(pos, VDPR, "this routine has no effective precursor");
        };
        if candidates.any(|(_, other)| other.decl != feature.decl) {
            bail!(
                pos,
                VDPR,
                "this routine has several precursors: name a parent, as in `Precursor {{PARENT}}`"
            );
        }
        let signature = self.checker.system.signature(feature, self.scope.current)?;
        let args = self.expressions(args)?;
        let args = self.arguments(feature, &signature.args, args, false, pos)?;
        Ok(Node::new(
            Kind::Precursor(feature, args),
            signature.result,
            pos,
        ))
    }

    /// `target.query (args) := value`
    pub fn assigner_call(
        &mut self,
        target: Node<'a>,
        query: &Feature<'a>,
        mut args: Vec<Node<'a>>,
        value: Node<'a>,
        pos: Pos,
    ) -> Result<Node<'a>> {
        let declared = query
            .versions
            .iter()
            .rev()
            .find_map(|decl| Some((decl.class, decl.ast.assigner?)));
        let Some((class, name)) = declared else {
            bail!(
                pos,
                VBAC,
                "`{}` has no assigner, so only its own object can assign to it",
                query.name
            );
        };
        let system = &mut self.checker.system;
        let Some(original) = system.feature_named(system.own_type(class), name.text)? else {
            bail!(name.pos, "{class} has no feature `{}`", name.text);
        };
        let assigner = system
            .version(target.ty, original.seed)?
            .unwrap_or(original);
        args.insert(0, value);
        self.check_target(&target, pos)?;
        let ty = target.ty;
        self.finish_call(Target::Object(Box::new(target)), ty, assigner, args, pos)
    }
}
