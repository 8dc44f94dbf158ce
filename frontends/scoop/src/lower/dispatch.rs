//! Dispatch tables, which pair each kind of qualified call with each live shape that conforms.

use super::{Job, Lowerer, body::Body};
use crate::error::Result;
use crate::model::{Class, Seed, Signature, Ty};
use foldhash::HashMap;
use scoopc_ir::{Action, ClassId, Method, MethodId, Place, Proc};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Selector {
    Feature(Seed),
    TupleItem(usize),
    TuplePut(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MethodKey<'a> {
    /// The static type of the target, which is not separate.
    pub target: Ty<'a>,
    pub selector: Selector,
    pub checked: bool,
}

#[derive(Default)]
pub struct Dispatch<'a> {
    methods: HashMap<MethodKey<'a>, MethodId>,
    /// By the class of the target.
    methods_on: HashMap<&'a Class<'a>, Vec<(MethodKey<'a>, MethodId)>>,
    live_descendants: HashMap<&'a Class<'a>, Vec<ClassId>>,
}

impl<'a> Lowerer<'a> {
    pub fn method(&mut self, key: MethodKey<'a>) -> Result<MethodId> {
        if let Some(&id) = self.dispatch.methods.get(&key) {
            return Ok(id);
        }
        let name = self.selector_name(key.target, key.selector)?;
        let id = self.program.methods.push(Method {
            name: format!("{}.{name}", key.target),
            targets: Vec::new(),
        });
        self.dispatch.methods.insert(key, id);
        if let Some(class) = key.target.class() {
            self.dispatch
                .methods_on
                .entry(class)
                .or_default()
                .push((key, id));
            for shape in self.live_descendants(class) {
                self.connect(shape, key, id)?;
            }
        }
        Ok(id)
    }

    pub fn live_descendants(&self, class: &'a Class<'a>) -> Vec<ClassId> {
        self.dispatch
            .live_descendants
            .get(class)
            .cloned()
            .unwrap_or_default()
    }

    /// Notes that the program makes objects of this shape.
    pub fn make_live(&mut self, id: ClassId) -> Result<()> {
        let Some(shape) = self.shapes.all.get_mut(&id).filter(|shape| !shape.is_live) else {
            return Ok(());
        };
        shape.is_live = true;
        for ancestor in self.checker.system.ancestry(shape.class)?.classes() {
            self.dispatch
                .live_descendants
                .entry(ancestor)
                .or_default()
                .push(id);
            for (key, method) in self
                .dispatch
                .methods_on
                .get(ancestor)
                .cloned()
                .unwrap_or_default()
            {
                self.connect(id, key, method)?;
            }
        }
        self.watch(id)
    }

    fn connect(&mut self, shape: ClassId, key: MethodKey<'a>, method: MethodId) -> Result<()> {
        let ty = self.shapes[shape].ty;
        let has_invariant = self.shapes[shape].has_invariant;
        if !self.system().conforms(ty, key.target)? {
            return Ok(());
        }
        let mut job = Job::Adapter(shape, key);
        if let Selector::Feature(seed) = key.selector {
            let feature = self.version(ty, seed)?;
            let seen = self.signature(key.target, key.selector)?;
            let own = self.signature(ty, key.selector)?;
            let checked =
                key.checked && !feature.decl.is_attribute() && !feature.decl.is_constant();
            let same_results = seen.result == own.result
                || seen.result.basic().is_none()
                    && own.result.basic().is_none()
                    && self.system().conforms(own.result, seen.result)?;
            if seen.args == own.args
                && same_results
                && ty.basic().is_none()
                && !(checked && has_invariant)
            {
                job = Job::Routine {
                    shape,
                    feature,
                    checked: key.checked,
                };
            }
        }
        let proc = self.request(job);
        self.program.methods[method].targets.push((shape, proc));
        Ok(())
    }

    pub fn selector_name(&mut self, target: Ty<'a>, selector: Selector) -> Result<String> {
        Ok(match selector {
            Selector::Feature(seed) => self.version(target, seed)?.name.into(),
            Selector::TupleItem(index) => format!("item_{}", index + 1),
            Selector::TuplePut(index) => format!("put_{}", index + 1),
        })
    }

    pub fn signature(&mut self, target: Ty<'a>, selector: Selector) -> Result<Signature<'a>> {
        match selector {
            Selector::Feature(seed) => {
                let feature = self.version(target, seed)?;
                self.system().signature(feature, target)
            }
            Selector::TupleItem(index) => Ok(Signature {
                args: Vec::new(),
                result: target.generics[index],
            }),
            Selector::TuplePut(index) => Ok(Signature {
                args: vec![target.generics[index]],
                result: Ty::NOTHING,
            }),
        }
    }

    pub(super) fn adapter(&mut self, shape: ClassId, key: MethodKey<'a>) -> Result<Proc> {
        let (ty, class) = (self.shapes[shape].ty, self.shapes[shape].class);
        let seen = self.signature(key.target, key.selector)?;
        let own = self.signature(ty, key.selector)?;
        let name = format!("{class}.{}", self.selector_name(ty, key.selector)?);
        let feature = match key.selector {
            Selector::Feature(seed) => Some(self.version(ty, seed)?),
            _ => None,
        };
        let pos = feature.map_or(class.ast.name.pos, |feature| feature.decl.name.name.pos);
        let mut body = Body::new(self, name, shape, key.checked, pos);
        let object = body.parameter(
            Some("Current"),
            if ty.basic().is_some() { key.target } else { ty },
        );
        let given: Vec<_> = seen
            .args
            .iter()
            .map(|&ty| body.parameter(None, ty))
            .collect();
        body.current = body.narrowed(object, ty)?;
        let args = given
            .into_iter()
            .zip(own.args)
            .map(|(arg, ty)| body.coerce(arg, ty));
        let mut args = args.collect::<Result<Vec<_>>>()?;
        let current = body.current.clone();
        let result = match (key.selector, feature) {
            (_, Some(feature)) => {
                let guarded = !feature.decl.is_attribute() && !feature.decl.is_constant();
                body.check_invariant_if(guarded);
                let result = body.call_known(shape, current, feature, args)?;
                body.check_invariant_if(guarded);
                result
            }
            (Selector::TupleItem(index) | Selector::TuplePut(index), _) => {
                let field = body.lower.shapes[shape].items[index];
                match args.pop() {
                    Some(value) => {
                        body.command(Action::Store(Place::Field(current.expr, field), value.expr))
                    }
                    None => body.load(&current.expr, field, own.result),
                }
            }
            (Selector::Feature(_), None) => body.nothing(),
        };
        body.give(result, seen.result)?;
        Ok(body.finish())
    }
}
