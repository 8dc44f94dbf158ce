//! The layouts of objects.

use super::{Lowerer, agent::Closure};
use crate::error::{Error, Result};
use crate::model::{Class, Feature, Origin, Seed, Ty};
use foldhash::HashMap;
use scoopc_ir::{self as ir, ClassId, FieldId, Type};
use std::{ops::Index, rc::Rc};

pub struct Shape<'a> {
    pub ty: Ty<'a>,
    pub class: &'a Class<'a>,
    /// What copying and comparing look at: attributes, then `items`.
    pub contents: Vec<(FieldId, Ty<'a>)>,
    pub attributes: HashMap<&'a Feature<'a>, FieldId>,
    /// The items of a tuple, the value in a box, or the closed operands of an agent.
    pub items: Vec<FieldId>,
    pub closure: Option<Rc<Closure<'a>>>,
    pub has_invariant: bool,
    /// Tells probes that the creation procedure has finished.
    pub created_flag: Option<FieldId>,
    /// Does the program make such objects?
    pub is_live: bool,
}

#[derive(Default)]
pub struct Shapes<'a> {
    pub all: HashMap<ClassId, Shape<'a>>,
    by_type: HashMap<Ty<'a>, ClassId>,
    arrays: HashMap<Type, ClassId>,
}

impl<'a> Index<ClassId> for Shapes<'a> {
    type Output = Shape<'a>;

    fn index(&self, id: ClassId) -> &Shape<'a> {
        &self.all[&id]
    }
}

impl<'a> Lowerer<'a> {
    pub fn shape(&mut self, ty: Ty<'a>) -> Result<ClassId> {
        let ty = ty.local();
        if let Some(&id) = self.shapes.by_type.get(&ty) {
            return Ok(id);
        }
        let items = match ty.basic() {
            Some(_) => &[ty][..],
            None if ty.is("tuple") => ty.generics,
            None => &[],
        };
        let id = self.new_shape(ty, items, None)?;
        self.shapes.by_type.insert(ty, id);
        Ok(id)
    }

    pub fn new_shape(
        &mut self,
        ty: Ty<'a>,
        items: &[Ty<'a>],
        closure: Option<Rc<Closure<'a>>>,
    ) -> Result<ClassId> {
        let class = ty
            .class()
            .ok_or_else(|| Error::unlocated(format!("there are no objects of type {ty}")))?;
        let ancestry = self.system().ancestry(class)?;
        let id = self.new_class(ty.to_string(), None, ty.is_expanded());
        let mut shape = Shape {
            ty,
            class,
            contents: Vec::new(),
            attributes: HashMap::default(),
            items: Vec::new(),
            closure,
            has_invariant: class.origin != Origin::Base
                && ancestry
                    .classes()
                    .any(|class| !class.ast.invariant.is_empty()),
            created_flag: None,
            is_live: false,
        };
        for &feature in &self.system().features(class)?.all {
            if feature.decl.is_attribute() {
                let field_type = self.system().signature(feature, ty)?.result;
                // Reports hide the secrets of the library.
                let is_secret =
                    feature.decl.class.origin == Origin::Base && feature.clients.is_some();
                let name = format!(
                    "{}{}",
                    if is_secret { "$" } else { "" },
                    feature.name.trim_start_matches('$')
                );
                let field = self.new_field(id, name, field_type.representation());
                shape.attributes.insert(feature, field);
                shape.contents.push((field, field_type));
            }
        }
        for (index, &item) in items.iter().enumerate() {
            let field = self.new_field(id, format!("item_{}", index + 1), item.representation());
            shape.items.push(field);
            shape.contents.push((field, item));
        }
        if self
            .object_probes
            .iter()
            .any(|probe| ancestry.classes().any(|class| class == probe.class))
        {
            shape.created_flag = Some(self.new_field(id, "$created".into(), Type::Bool));
        }
        self.shapes.all.insert(id, shape);
        Ok(id)
    }

    pub fn new_class(&mut self, name: String, element: Option<Type>, expanded: bool) -> ClassId {
        self.program.classes.push(ir::Class {
            name,
            fields: Vec::new(),
            element,
            expanded,
        })
    }

    pub fn new_field(&mut self, class: ClassId, name: String, ty: Type) -> FieldId {
        let fields = &mut self.program.classes[class].fields;
        let field = self.program.fields.push(ir::Field {
            name,
            ty,
            class,
            index: fields.len() as u32,
        });
        fields.push(field);
        field
    }

    pub fn array_class(&mut self, element: Type) -> ClassId {
        if let Some(&class) = self.shapes.arrays.get(&element) {
            return class;
        }
        let class = self.new_class(format!("NATIVE_ARRAY [{element}]"), Some(element), false);
        self.shapes.arrays.insert(element, class);
        class
    }

    /// The version of a feature in a type that is known to have one.
    pub fn version(&mut self, ty: Ty<'a>, seed: Seed) -> Result<&'a Feature<'a>> {
        let lacking = || {
            Error::unlocated(format!(
                "{ty} stands for a type that it does not conform to"
            ))
        };
        self.system().version(ty, seed)?.ok_or_else(lacking)
    }

    /// The version in `ty` of a feature of the base library.
    pub fn base_version(
        &mut self,
        ty: Ty<'a>,
        class: &'static str,
        name: &str,
    ) -> Result<&'a Feature<'a>> {
        let seed = self.system().base_feature(class, name)?.seed;
        self.version(ty, seed)
    }
}
