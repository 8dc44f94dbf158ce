//! Types as numbers, and fields by position.

use super::{Lowerer, body::*, cfg::*, equality::has_shape};
use crate::error::Result;
use crate::model::{Origin, Ty};
use scoopc_ir::{
    Action, CallKind, Callee, ClassId, Expr, FieldId, Kind, Op, Placement, Proc, Type,
};

/// A procedure of one argument that can be written only when the whole program is known.
#[derive(Clone, Copy, PartialEq)]
pub enum LateProc {
    DynamicType,
    NewInstance,
    FileAtStart,
}

fn is_number(number: &Expr, value: i64) -> Expr {
    Expr::apply(Op::Eq, Type::I32, [number.clone(), int(Type::I32, value)])
}

impl Lowerer<'_> {
    pub(super) fn write_late_procs(&mut self) {
        let any = self.system().base_class("any");
        let mut shapes = self.live_descendants(any);
        // Agents of one type have a shape each.
        shapes.retain(|&shape| self.shapes[shape].closure.is_none());
        for (what, id, pos) in std::mem::take(&mut self.late_procs) {
            let mut cfg = Cfg::new("reflection".into(), pos);
            match what {
                LateProc::FileAtStart => self.write_files_at_start(&mut cfg),
                LateProc::DynamicType => write_dynamic_type(&mut cfg, &shapes),
                LateProc::NewInstance => {
                    let is_users =
                        |&shape: &ClassId| self.shapes[shape].class.origin != Origin::Base;
                    write_new_instance(&mut cfg, shapes.iter().copied().filter(is_users));
                }
            }
            self.program.procs[id] = cfg.finish();
        }
    }
}

fn write_dynamic_type(cfg: &mut Cfg, shapes: &[ClassId]) {
    let object = Expr::Var(cfg.parameter(None, Type::Ref));
    let (number, done) = (cfg.variable(None, Type::I32), cfg.location());
    for &shape in shapes {
        cfg.assign(number, int(Type::I32, shape.as_u32().into()));
        cfg.proceed_if(not(has_shape(&object, shape)), done);
    }
    cfg.stop(Action::Unsupported(
        "the type of an agent as a number".into(),
    ));
    cfg.at = done;
    cfg.proc.result = Some(number);
}

fn write_new_instance(cfg: &mut Cfg, shapes: impl Iterator<Item = ClassId>) {
    let number = Expr::Var(cfg.parameter(None, Type::I32));
    let (object, done) = (cfg.variable(None, Type::Ref), cfg.location());
    for shape in shapes {
        let next = cfg.location();
        cfg.proceed_if(is_number(&number, shape.as_u32().into()), next);
        let made = cfg.allocate(shape, None, Placement::Here);
        cfg.assign(object, made);
        cfg.jump(done);
        cfg.at = next;
    }
    let what = "`new_instance_of` for a type of the library, or one that nothing else creates";
    cfg.stop(Action::Unsupported(what.into()));
    cfg.at = done;
    cfg.proc.result = Some(object);
}

impl<'a> Body<'_, 'a> {
    pub fn call_late(&mut self, what: LateProc, argument: Expr, result: Ty<'a>) -> Val<'a> {
        let lower = &mut *self.lower;
        let known = lower
            .late_procs
            .iter()
            .find(|it| it.0 == what)
            .map(|it| it.1);
        let proc = known.unwrap_or_else(|| {
            let proc = lower.program.procs.push(Proc::new(String::new()));
            lower.late_procs.push((what, proc, self.cfg.pos));
            proc
        });
        let ty = Some(result.representation());
        Val::new(
            self.cfg
                .call(Callee::Direct(proc), vec![argument], CallKind::Local, ty),
            result,
        )
    }

    /// Reads the field at the position `first`, counted from 1, or writes `first` at `second`.
    pub fn field_by_position(
        &mut self,
        fields: &[(FieldId, Ty<'a>)],
        object: &Expr,
        (first, second): (Val<'a>, Option<Val<'a>>),
        result: Ty<'a>,
    ) -> Result<Val<'a>> {
        let (index, new_item) = second.map_or((first.clone(), None), |index| (index, Some(first)));
        let (found, done) = (self.cfg.variable(None, Type::Ref), self.cfg.location());
        for (position, &(field, ty)) in (1..).zip(fields) {
            let next = self.cfg.location();
            self.cfg.proceed_if(is_number(&index.expr, position), next);
            if let Some(item) = &new_item {
                let item = self.coerce(item.clone(), ty)?;
                self.store(object, field, item.expr);
            } else {
                let item = self.load(object, field, ty);
                let item = self.coerce(item, result)?;
                self.cfg.assign(found, item.expr);
            }
            self.cfg.jump(done);
            self.cfg.at = next;
        }
        let description = "precondition `valid_index` of TUPLE.item".into();
        self.require(Expr::bool(false), Kind::Contract, description);
        self.cfg.join(done);
        Ok(Val::new(Expr::Var(found), result))
    }

    /// The fields of a shape that hold basic values, and those that hold references.
    pub fn fields_by_kind(&self, shape: ClassId) -> [Vec<(FieldId, Ty<'a>)>; 2] {
        let contents = self.lower.shapes[shape].contents.iter();
        let known = contents.filter(|(_, ty)| ty.class().is_some() && !ty.is("native_array"));
        known
            .partition::<Vec<_>, _>(|(_, ty)| ty.basic().is_some())
            .into()
    }
}
