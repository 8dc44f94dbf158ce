//! The features of the base library that are declared `external "built_in"`.

use super::{basic::as_text, body::*, cfg::*, dispatch::Selector};
use crate::error::{Result, bail};
use crate::model::{Feature, Ty};
use scoopc_ir::{Action, ClassId, Expr, Input, InputKind, Kind, Op, Place, Type};

/// The clock's last millisecond: the end of the year 9999.
const END_OF_TIME: i64 = 253_402_300_799_999;

impl<'a> Body<'_, 'a> {
    pub fn built_in(
        &mut self,
        shape: ClassId,
        object: Val<'a>,
        feature: &Feature<'a>,
        args: Vec<Val<'a>>,
        result: Ty<'a>,
    ) -> Result<Val<'a>> {
        let (class, name) = (feature.decl.class, feature.decl.name.name.text);
        if class.basic.is_some() {
            return self.basic_feature(name, object, args, result);
        }
        let mut args = args.into_iter();
        let (first, second) = (args.next(), args.next());
        match (class.ast.name.text, name, first) {
            ("any", _, first) => self.universal_feature(shape, object, name, first, result),
            ("native_array", "count", _) => Ok(Val::new(
                self.cfg.load(Place::Length(object.expr), Type::I32),
                result,
            )),
            ("native_array", "item", Some(index)) => {
                let place = self.element(&object, index);
                Ok(Val::new(
                    self.cfg.load(place, result.representation()),
                    result,
                ))
            }
            ("native_array", "put", Some(item)) if let Some(index) = second => {
                let place = self.element(&object, index);
                Ok(self.command(Action::Store(place, item.expr)))
            }
            ("native_array", "clear", Some(index)) => {
                let place = self.element(&object, index);
                Ok(self.command(Action::Store(place, Val::zero(object.ty.generics[0]).expr)))
            }
            ("procedure" | "function", _, Some(operands)) => {
                self.invoke(shape, object, operands, result)
            }
            ("tuple", "count", _) => Ok(Val::new(
                int(Type::I32, object.ty.generics.len() as i64),
                result,
            )),
            ("tuple", _, Some(first)) => self.tuple_by_index(shape, object, first, second, result),
            ("type", "name", _) => {
                self.new_string(text(&object.ty.generics[0].to_string()), result)
            }
            ("type", "type_id", _) => Ok(Val::new(int(Type::I32, shape.as_u32().into()), result)),
            ("type", "is_expanded", _) => {
                Ok(self.boolean(Expr::bool(object.ty.generics[0].is_expanded())))
            }
            (_, "sleep", Some(nanoseconds)) => Ok(self.command(Action::Sleep(nanoseconds.expr))),
            (_, _, first) => self.primitive(name, first, result),
        }
    }

    fn universal_feature(
        &mut self,
        shape: ClassId,
        object: Val<'a>,
        name: &str,
        other: Option<Val<'a>>,
        result: Ty<'a>,
    ) -> Result<Val<'a>> {
        match (name, other) {
            ("print", Some(value)) => self.print(value).map(|()| self.nothing()),
            ("is_equal" | "standard_is_equal", Some(other)) => {
                self.require_attached(&other, name);
                self.if_alike(shape, other, |body, other| {
                    body.fields_are_same(shape, &object, &other)
                })
            }
            ("is_equal_object" | "is_equal_separate_object", Some(other)) => {
                self.if_alike(shape, other, |body, other| {
                    body.is_equal_alike(shape, object, other, name != "is_equal_object")
                })
            }
            ("same_type", Some(other)) => self.if_alike(shape, other, |_, _| Ok(Expr::bool(true))),
            ("copy" | "standard_copy", Some(other)) => self.standard_copy(shape, &object, &other),
            ("twin" | "standard_twin", _) => self.twin(shape, object, name == "standard_twin"),
            ("generator", _) => {
                self.new_string(text(&self.lower.shapes[shape].class.to_string()), result)
            }
            // All types have one type, or asking for the type of each would never end.
            ("generating_type", _) if object.ty.is("type") => {
                let any = self.lower.system().base_type("any", &[]);
                let ty = self.lower.system().base_type("type", &[any]);
                self.type_object(ty)
            }
            ("generating_type", _) => self.type_object(object.ty),
            _ => bail!(self.cfg.pos, "`{name}` is not built in"),
        }
    }

    fn print(&mut self, mut value: Val<'a>) -> Result<()> {
        if value.ty.basic().is_some() {
            self.cfg.emit(Action::Output(as_text(value)));
            return Ok(());
        }
        let done = self.cfg.location();
        if !value.attached {
            self.cfg.proceed_if(is_object(&value.expr), done);
            value.attached = true;
        }
        let system = self.lower.system();
        let out = system.base_feature("any", "out")?;
        let content = system.base_feature("readable_string_general", "text")?;
        if system.version(value.ty, content.seed)?.is_none() {
            value = self.call_on(value, Selector::Feature(out.seed), Vec::new())?;
        }
        let content = self.call_on(value, Selector::Feature(content.seed), Vec::new())?;
        self.cfg.emit(Action::Output(content.expr));
        self.cfg.join(done);
        Ok(())
    }

    fn element(&mut self, array: &Val<'a>, index: Val<'a>) -> Place {
        let index = self.cfg.share(index.expr, Type::I32);
        let length = self.cfg.load(Place::Length(array.expr.clone()), Type::I32);
        let above = Expr::apply(Op::Le, Type::I32, [int(Type::I32, 0), index.clone()]);
        let below = Expr::apply(Op::Lt, Type::I32, [index.clone(), length]);
        self.require(
            and(above, below),
            Kind::Contract,
            "the bounds of an array".into(),
        );
        Place::Element(
            array.expr.clone(),
            self.lower
                .array_class(array.ty.generics[0].representation()),
            index,
        )
    }

    /// `item (first)`, or `put (first, second)`.
    fn tuple_by_index(
        &mut self,
        shape: ClassId,
        tuple: Val<'a>,
        first: Val<'a>,
        second: Option<Val<'a>>,
        result: Ty<'a>,
    ) -> Result<Val<'a>> {
        let (index, new_item) = second.map_or((first.clone(), None), |index| (index, Some(first)));
        let (found, done) = (self.cfg.variable(None, Type::Ref), self.cfg.location());
        for (position, &ty) in tuple.ty.generics.iter().enumerate() {
            let field = self.lower.shapes[shape].items[position];
            let next = self.cfg.location();
            self.cfg.proceed_if(
                Expr::apply(
                    Op::Eq,
                    Type::I32,
                    [index.expr.clone(), int(Type::I32, position as i64 + 1)],
                ),
                next,
            );
            if let Some(item) = &new_item {
                let item = self.coerce(item.clone(), ty)?;
                self.store(&tuple.expr, field, item.expr);
            } else {
                let item = self.load(&tuple.expr, field, ty);
                let item = self.coerce(item, result)?;
                self.cfg.assign(found, item.expr);
            }
            self.cfg.jump(done);
            self.cfg.at = next;
        }
        self.require(
            Expr::bool(false),
            Kind::Contract,
            "precondition `valid_index` of TUPLE.item".into(),
        );
        self.cfg.join(done);
        Ok(Val::new(Expr::Var(found), result))
    }

    /// A feature of class PRIMITIVES.
    fn primitive(&mut self, name: &str, arg: Option<Val<'a>>, result: Ty<'a>) -> Result<Val<'a>> {
        let arguments = self.lower.arguments;
        let expr = match (name, arg) {
            ("output", Some(content)) => return Ok(self.command(Action::Output(content.expr))),
            ("halt", Some(status)) => {
                self.cfg.stop(Action::Halt(status.expr));
                Expr::NULL
            }
            ("raise", _) => {
                self.cfg.stop(Action::Raise);
                Expr::NULL
            }
            ("clock", _) => self.input(InputKind::Clock, result),
            ("next_character", _) => self.input(InputKind::Character, result),
            _ if name.starts_with("next_line") => self.input(InputKind::Line, result),
            ("argument_count", _) => int(Type::I32, arguments.len() as i64),
            ("argument", Some(index)) => {
                let found = self.cfg.keep(text("main"), Type::Text);
                let index = self.cfg.share(index.expr, Type::I32);
                for (position, argument) in (1..).zip(arguments) {
                    let is_wanted =
                        Expr::apply(Op::Eq, Type::I32, [index.clone(), int(Type::I32, position)]);
                    self.cfg
                        .assign(found, choose(is_wanted, text(argument), Expr::Var(found)));
                }
                Expr::Var(found)
            }
            _ => bail!(self.cfg.pos, "`{name}` is not built in"),
        };
        Ok(Val::new(expr, result))
    }

    fn input(&mut self, kind: InputKind, ty: Ty<'a>) -> Expr {
        let (lower, ty) = (&mut *self.lower, ty.representation());
        let known = lower
            .program
            .inputs
            .iter()
            .find(|(_, input)| (input.kind, input.ty) == (kind, ty));
        let input = known.map(|(id, _)| id).unwrap_or_else(|| {
            let is_clock = kind == InputKind::Clock;
            let description = if is_clock { "the clock" } else { "the console" }.into();
            lower.program.inputs.push(Input {
                description,
                kind,
                ty,
                range: is_clock.then_some(0..=END_OF_TIME),
            })
        });
        let var = self.cfg.variable(None, ty);
        self.cfg.emit(Action::Havoc(Some(var), input));
        Expr::Var(var)
    }
}
