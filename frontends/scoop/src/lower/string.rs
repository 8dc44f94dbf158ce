//! Between strings and the texts of the IR. An embedded string holds its text in a field, and a
//! real one is copied character by character.

use super::{body::*, dispatch::Selector};
use crate::error::Result;
use crate::model::Ty;
use scoopc_ir::Expr;

impl<'a> Body<'_, 'a> {
    pub fn new_string(&mut self, content: Expr, ty: Ty<'a>) -> Result<Val<'a>> {
        if let Some(class) = ty.class().filter(|class| !class.is_embedded) {
            let content = Val::new(
                content,
                self.lower.system().base_type("primitive_text", &[]),
            );
            let maker = class.ast.name.text;
            let string =
                self.unchecked(|body| body.call_library("text_conversions", maker, vec![content]))?;
            return Ok(Val::attached(string.expr, ty));
        }
        let shape = self.lower.shape(ty)?;
        let text = self
            .lower
            .base_version(ty, "readable_string_general", "text")?;
        let object = self.allocate(shape)?;
        self.store(&object, self.lower.shapes[shape].attributes[text], content);
        Ok(Val::attached(object, ty))
    }

    pub fn text_of(&mut self, string: Val<'a>) -> Result<Val<'a>> {
        let system = self.lower.system();
        if !system.base_class("readable_string_general").is_embedded {
            self.require_attached(&string, "out");
            return self
                .unchecked(|body| body.call_library("text_conversions", "text", vec![string]));
        }
        let text = system.base_feature("readable_string_general", "text")?;
        self.call_on(string, Selector::Feature(text.seed), Vec::new())
    }
}
