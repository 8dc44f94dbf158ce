//! The features of the base library that are declared `external "built_in"`.

use super::{basic::as_text, body::*, cfg::*, dispatch::Selector, reflection::LateProc};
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
            ("any", "reference_at" | "set_reference_at", Some(first)) => {
                let [_, references] = self.fields_by_kind(shape);
                self.field_by_position(&references, &object.expr, (first, second), result)
            }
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
            ("routine", "open_count", _) => {
                let count = object.ty.generics[0].generics.len();
                Ok(Val::new(int(Type::I32, count as i64), result))
            }
            ("tuple", "count", _) => Ok(Val::new(
                int(Type::I32, object.ty.generics.len() as i64),
                result,
            )),
            ("tuple", _, Some(first)) => {
                let items = self.lower.shapes[shape].contents.clone();
                self.field_by_position(&items, &object.expr, (first, second), result)
            }
            ("type", "name", _) => {
                self.new_string(text(&object.ty.generics[0].to_string()), result)
            }
            ("type", "type_id", _) => {
                let subject = object.ty.generics[0];
                let shape = if subject.class().is_some() {
                    self.lower.shape(subject)?
                } else {
                    shape
                };
                Ok(Val::new(int(Type::I32, shape.as_u32().into()), result))
            }
            ("type", "has_default", _) => {
                let (subject, system) = (object.ty.generics[0], self.lower.system());
                let is_attached = subject
                    .class()
                    .is_some_and(|it| system.attached_parameters.contains(it));
                Ok(if is_attached && !subject.is_expanded() {
                    self.unsupported(
                        &format!("the default value of {subject}, which may be an attached type"),
                        result,
                    )
                } else {
                    self.boolean(Expr::bool(true))
                })
            }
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
                    let fields = body.lower.shapes[shape].contents.clone();
                    body.fields_are_same(&fields, &object, &other)
                })
            }
            ("is_equal_object" | "is_equal_separate_object", Some(other)) => {
                self.if_alike(shape, other, |body, other| {
                    body.is_equal_alike(shape, object, other, name != "is_equal_object")
                })
            }
            ("admits", Some(other)) => {
                let conforms = self.is_attached_to(&other, object.ty)?;
                Ok(self.boolean(conforms))
            }
            ("reference_count", _) => {
                let [_, references] = self.fields_by_kind(shape);
                Ok(Val::new(int(Type::I32, references.len() as i64), result))
            }
            ("has_same_values", _) if self.lower.shapes[shape].class.is_model() => {
                let reason = format!(
                    "a deep comparison of {}, which depends on how it works inside",
                    object.ty
                );
                let gap = self.lower.system().gap(reason);
                self.coerce(Val::zero(gap), result)
            }
            ("has_same_values", Some(other)) => self.if_alike(shape, other, |body, other| {
                let [values, _] = body.fields_by_kind(shape);
                body.fields_are_same(&values, &object, &other)
            }),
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
        let string = system.base_class("readable_string_general");
        let is_plain = value.ty.class().is_some_and(|class| class.is_embedded);
        if !is_plain || system.as_ancestor(value.ty, string)?.is_none() {
            value = self.call_on(value, Selector::Feature(out.seed), Vec::new())?;
        }
        let content = self.text_of(value)?;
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

    /// A feature of class PRIMITIVES.
    fn primitive(&mut self, name: &str, arg: Option<Val<'a>>, result: Ty<'a>) -> Result<Val<'a>> {
        let arguments = &self.lower.options.arguments;
        let expr = match (name, arg) {
            ("output", Some(content)) => return Ok(self.command(Action::Output(content.expr))),
            ("text_of", Some(string)) => return self.text_of(string),
            ("string_of" | "string_32_of", Some(content)) => {
                return self.new_string(content.expr, result);
            }
            ("tracks_exceptions", _) => Expr::bool(self.lower.plan.tracks_exceptions),
            ("need_exceptions", _) => {
                self.lower.needs.tracks_exceptions = true;
                Expr::NULL
            }
            ("dynamic_type", Some(object)) => {
                self.require_attached(&object, name);
                return Ok(self.call_late(LateProc::DynamicType, object.expr, result));
            }
            ("new_instance_of", Some(id)) => {
                return Ok(self.call_late(LateProc::NewInstance, id.expr, result));
            }
            ("file_at_start", Some(path)) => {
                return Ok(self.call_late(LateProc::FileAtStart, path.expr, result));
            }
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
