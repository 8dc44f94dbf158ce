//! The validity rules of SCOOP, besides those on targets and arguments of calls.

use super::routine::{Context, Role};
use super::tree::*;
use crate::error::{Pos, Result, bail};
use crate::model::{Base, Ty};
use crate::syntax::ast::{self, Name};

impl<'a> Context<'_, 'a> {
    pub fn separate(
        &mut self,
        arguments: &[(&'a ast::Node<'a>, Name<'a>)],
        body: &'a ast::Node<'a>,
        pos: Pos,
    ) -> Result<Node<'a>> {
        let values: Vec<Node> = arguments
            .iter()
            .map(|(value, _)| self.expression(value))
            .collect::<Result<_>>()?;
        let mut bindings = Vec::new();
        for (value, &(_, name)) in values.into_iter().zip(arguments) {
            self.refuse_feature_name(name, "V1SE")?;
            if self.is_users() && self.entity(name.text).is_some() {
                bail!(name.pos, V1SE, "`{}` is declared twice", name.text);
            }
            if self.is_users()
                && !value.ty.separate
                && matches!(value.ty.base, Base::Class(_) | Base::None)
            {
                bail!(value.pos, V1SE, "{} is not a separate type", value.ty);
            }
            let number = self.new_local(Some(name.text), None);
            self.introduce(name, number, value.ty, true, Role::ReadOnly)?;
            bindings.push((number, value));
        }
        let body = Box::new(self.instruction(body)?);
        Ok(Node::instruction(Kind::Separate(bindings, body), pos))
    }

    /// Is the type expanded, with a reference in it that would claim to be local in any region?
    fn holds_local_reference(&mut self, ty: Ty<'a>) -> Result<bool> {
        let system = &mut self.checker.system;
        let (mut pending, mut seen) = (vec![ty], Vec::new());
        while let Some(part) = pending.pop() {
            match part.class() {
                Some(class) if part.is_copied() && !seen.contains(&class) => {
                    seen.push(class);
                    for feature in &system.features(class)?.all {
                        if feature.decl.is_attribute() {
                            pending.push(system.signature(feature, part)?.result);
                        }
                    }
                }
                Some(_) if !seen.is_empty() && !part.is_expanded() && !part.separate => {
                    return Ok(true);
                }
                _ => {}
            }
        }
        Ok(false)
    }

    /// For an argument or the result of a separate call.
    pub fn check_crossing(&mut self, ty: Ty<'a>, is_result: bool, pos: Pos) -> Result<()> {
        match is_result {
            _ if !self.is_users() || !self.holds_local_reference(ty)? => Ok(()),
            true => bail!(
                pos,
                VUER,
                "{ty} holds a non-separate reference, so a separate call cannot return it"
            ),
            false => bail!(
                pos,
                VUAR,
                "{ty} holds a non-separate reference, so a separate call cannot take it"
            ),
        }
    }

    /// All regions get the result of a `once ("PROCESS")` function.
    pub fn check_shared_result(&mut self, keys: &[&str], pos: Pos) -> Result<()> {
        let ty = self.result;
        let is_local = ty.class().is_some() && !ty.is_expanded() && !ty.separate;
        if self.is_users()
            && self.checker.system.settings(self.scope.class).is_scoop
            && keys.iter().any(|key| key.eq_ignore_ascii_case("process"))
            && (is_local || self.holds_local_reference(ty)?)
        {
            bail!(
                pos,
                VFFD,
                "all regions share this result, so the references in {ty} must be separate"
            );
        }
        Ok(())
    }
}
