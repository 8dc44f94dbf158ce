//! Once routines, and the other objects that are made only once.

use super::{Job, Lowerer, body::*, cfg::*};
use crate::error::{Pos, Result, bail};
use crate::model::{Base, Decl, Ty};
use crate::syntax::ast;
use foldhash::HashMap;
use scoopc_ir::*;

const STATUS: Type = Type::int(8, false);
const STARTED: i64 = 1;
const FAILED: i64 = 2;

/// Where a once routine keeps a value.
#[derive(Clone, Copy)]
pub enum Slot {
    Region(GlobalId),
    Object(FieldId),
    /// A field of a cell in a passive region, which the global leads to.
    Process(GlobalId, FieldId),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Singleton<'a> {
    String(Pos),
    Type(Ty<'a>),
    /// Of a once class, by its creation procedure.
    Instance(&'a Decl<'a>),
}

#[derive(Default)]
pub struct Onces<'a> {
    /// The status and the result, by routine, result type and, for once per object, shape.
    slots: HashMap<(&'a Decl<'a>, Ty<'a>, Option<ClassId>), [Slot; 2]>,
    singletons: HashMap<Singleton<'a>, GlobalId>,
    cells: Vec<(GlobalId, ClassId)>,
    /// The routine that each cell serves.
    cell_owners: HashMap<ClassId, Pos>,
    /// The constants that `-D name=any` leaves open. The program reads them as it starts.
    open_constants: Vec<(&'a Decl<'a>, GlobalId, InputId)>,
}

impl<'a> Lowerer<'a> {
    fn global(&mut self, name: String, ty: Type, inherited: bool) -> GlobalId {
        self.program.globals.push(Global {
            name,
            ty,
            inherited,
        })
    }

    fn slots(
        &mut self,
        decl: &'a Decl<'a>,
        keys: &[&str],
        shape: ClassId,
        result: Ty<'a>,
    ) -> [Slot; 2] {
        let has_key = |wanted: &str| keys.iter().any(|key| key.eq_ignore_ascii_case(wanted));
        let key = (decl, result, has_key("object").then_some(shape));
        if let Some(&slots) = self.onces.slots.get(&key) {
            return slots;
        }
        let parts = [
            (format!("${decl}.status"), STATUS),
            (format!("${decl}"), result.representation()),
        ];
        let slots = if has_key("object") {
            parts.map(|(name, ty)| Slot::Object(self.new_field(shape, name, ty)))
        } else if has_key("process") {
            let class = self.new_class(format!("once {decl}"), None, false);
            let global = self.global(format!("${decl}"), Type::Ref, true);
            self.onces.cells.push((global, class));
            self.onces.cell_owners.insert(class, decl.name.name.pos);
            parts.map(|(name, ty)| Slot::Process(global, self.new_field(class, name, ty)))
        } else {
            parts.map(|(name, ty)| Slot::Region(self.global(name, ty, false)))
        };
        self.onces.slots.insert(key, slots);
        slots
    }

    pub(super) fn accessor(&mut self, field: FieldId, stores: bool) -> Proc {
        let Field {
            name, ty, class, ..
        } = self.program.fields[field].clone();
        let mut cfg = Cfg::new(name, self.onces.cell_owners[&class]);
        let place = Place::Field(Expr::Var(cfg.parameter(None, Type::Ref)), field);
        if stores {
            let value = cfg.parameter(None, ty);
            cfg.emit(Action::Store(place, Expr::Var(value)));
        } else {
            let value = cfg.load(place, ty);
            cfg.give(value, ty);
        }
        cfg.finish()
    }
}

impl<'a> Body<'_, 'a> {
    pub fn open_constant(&mut self, decl: &'a Decl<'a>, ty: Ty<'a>) -> Result<Val<'a>> {
        let (lower, held) = (&mut *self.lower, ty.representation());
        let range = match held {
            Type::Bool => None,
            Type::Int(int) => Some(0..=int.max() as i64).filter(|_| int.signed),
            _ => bail!(
                decl.name.name.pos,
                "only an integer or a Boolean can be `any`"
            ),
        };
        let known = lower
            .onces
            .open_constants
            .iter()
            .find(|&&(open, ..)| open == decl);
        let global = known.map(|&(_, global, _)| global).unwrap_or_else(|| {
            let global = lower.global(decl.to_string(), held, true);
            let input = lower.program.inputs.push(Input {
                description: format!("the constant {decl}"),
                kind: InputKind::Arbitrary,
                ty: held,
                range,
            });
            lower.onces.open_constants.push((decl, global, input));
            global
        });
        Ok(Val::new(self.cfg.load(Place::Global(global), held), ty))
    }

    pub fn make_process_cells(&mut self) {
        for (_, global, input) in self.lower.onces.open_constants.clone() {
            let value = self.cfg.variable(None, self.lower.program.inputs[input].ty);
            self.cfg.emit(Action::Havoc(Some(value), input));
            self.cfg
                .emit(Action::Store(Place::Global(global), Expr::Var(value)));
        }
        for (global, class) in self.lower.onces.cells.clone() {
            let cell = self.cfg.allocate(class, None, Placement::Passive);
            self.cfg.release();
            self.cfg.emit(Action::Store(Place::Global(global), cell));
        }
    }

    fn read_slot(&mut self, slot: Slot, ty: Type) -> Expr {
        match slot {
            Slot::Region(global) => self.cfg.load(Place::Global(global), ty),
            Slot::Object(field) => self
                .cfg
                .load(Place::Field(self.current.expr.clone(), field), ty),
            Slot::Process(global, field) => {
                let cell = self.cfg.load(Place::Global(global), Type::Ref);
                let get = self.lower.request(Job::Get(field));
                self.cfg
                    .call(Callee::Direct(get), vec![cell], CallKind::Query, Some(ty))
            }
        }
    }

    pub fn write_slot(&mut self, slot: Slot, value: Expr) {
        match slot {
            Slot::Region(global) => self.cfg.emit(Action::Store(Place::Global(global), value)),
            Slot::Object(field) => self.store(&self.current.expr.clone(), field, value),
            Slot::Process(global, field) => {
                let cell = self.cfg.load(Place::Global(global), Type::Ref);
                let set = self.lower.request(Job::Set(field));
                self.cfg.call(
                    Callee::Direct(set),
                    vec![cell, value],
                    CallKind::Command,
                    None,
                );
            }
        }
    }

    /// Runs the body on the first call. Later calls get its result, or its exception.
    pub fn once(
        &mut self,
        decl: &'a Decl<'a>,
        keys: &[&str],
        run: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let [status, result] = self.lower.slots(decl, keys, self.shape, self.result.ty);
        if let Slot::Process(global, _) = status {
            let cell = self.cfg.load(Place::Global(global), Type::Ref);
            self.cfg.reserve(vec![cell]);
        }
        let state = self.read_slot(status, STATUS);
        let state_is = |value| Expr::apply(Op::Eq, STATUS, [state.clone(), int(STATUS, value)]);
        let [again, failure, raise, done] = [(); 4].map(|()| self.cfg.location());

        self.cfg.proceed_if(state_is(0), again);
        self.write_slot(status, int(STATUS, STARTED));
        self.result_slot = self.cfg.proc.result.map(|_| result);
        self.cfg.handler = Some(Handler {
            target: failure,
            reservations: self.cfg.reservations,
        });
        run(self)?;
        self.cfg.handler = None;
        if self.result.ty.is_copied() {
            self.write_slot(result, self.result.expr.clone());
        }
        self.cfg.jump(done);

        self.cfg.at = failure;
        self.write_slot(status, int(STATUS, FAILED));
        self.cfg.join(raise);
        self.cfg.stop(Action::Raise);

        self.cfg.at = again;
        self.cfg.proceed_if(state_is(STARTED), raise);
        if let Some(var) = self.cfg.proc.result {
            let value = self.read_slot(result, self.result.ty.representation());
            self.cfg.assign(var, value);
            let ty = self.result.ty;
            if matches!(result, Slot::Process(..)) && !ty.separate && !ty.is_expanded() {
                let (object, current) = (&self.result.expr, &self.current.expr);
                self.cfg.proceed_if(
                    and(is_object(object), not(same_region(object, current))),
                    done,
                );
                self.unsupported(
                    &format!("the use of the non-separate result of {decl} by a second region"),
                    ty,
                );
            }
        }
        self.cfg.join(done);
        if let Slot::Process(..) = status {
            self.cfg.release();
        }
        Ok(())
    }

    fn singleton(
        &mut self,
        key: Singleton<'a>,
        ty: Ty<'a>,
        make: impl FnOnce(&mut Self) -> Result<Expr>,
        fill: impl FnOnce(&mut Self, Expr),
    ) -> Result<Val<'a>> {
        let global = match self.lower.onces.singletons.get(&key) {
            Some(&global) => global,
            None => self.lower.global(format!("${ty}"), Type::Ref, false),
        };
        self.lower.onces.singletons.insert(key, global);
        let known = self.cfg.load(Place::Global(global), Type::Ref);
        let done = self.cfg.location();
        self.cfg.proceed_if(is_null(&known), done);
        let object = make(self)?;
        self.cfg
            .emit(Action::Store(Place::Global(global), object.clone()));
        fill(self, object);
        self.cfg.join(done);
        Ok(Val::attached(
            self.cfg.load(Place::Global(global), Type::Ref),
            ty,
        ))
    }

    /// The one object that a region has for the string constant at `pos`.
    pub fn once_string(&mut self, content: &'a str, ty: Ty<'a>, pos: Pos) -> Result<Val<'a>> {
        self.lower.literals.push(content);
        let make = |body: &mut Self| Ok(body.new_string(text(content), ty)?.expr);
        self.singleton(Singleton::String(pos), ty, make, |_, _| ())
    }

    /// The one object that a region has for a creation procedure of a once class.
    pub fn once_instance(
        &mut self,
        ty: Ty<'a>,
        procedure: &'a Decl<'a>,
        creator: Option<Callee>,
        mut operands: Vec<Expr>,
    ) -> Result<Val<'a>> {
        let is_per_region = matches!(procedure.body(), Some(ast::Body::Once(keys, _))
            if keys.iter().all(|key| key.eq_ignore_ascii_case("thread")));
        if ty.separate || !is_per_region {
            return Ok(self.unsupported(
                &format!("an object of the once class {ty} that regions share"),
                ty,
            ));
        }
        let shape = self.lower.shape(ty)?;
        self.singleton(
            Singleton::Instance(procedure),
            ty,
            |body| body.allocate(shape),
            |body, object| {
                operands[0] = object;
                if let Some(creator) = creator {
                    body.cfg.call(creator, operands, CallKind::Local, None);
                }
            },
        )
    }

    pub fn type_object(&mut self, subject: Ty<'a>) -> Result<Val<'a>> {
        let ty = self.lower.system().base_type("type", &[subject]);
        if let Base::Missing(reason) = ty.base {
            return Ok(self.unsupported(reason, ty));
        }
        let shape = self.lower.shape(ty)?;
        self.singleton(
            Singleton::Type(subject),
            ty,
            |body| body.allocate(shape),
            |_, _| (),
        )
    }
}
