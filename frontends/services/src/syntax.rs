//! The syntax tree.

use scoopc_ir::{Diagnostic, Label, Span};

/// A token, and where it is.
#[derive(Clone, Copy)]
pub struct Word<'t> {
    pub text: &'t str,
    pub span: Span,
    /// The file among the sources, and the first byte in it.
    pub source: usize,
    pub offset: usize,
}

impl Word<'_> {
    fn range(self) -> std::ops::Range<usize> {
        self.offset..self.offset + self.text.len()
    }

    pub fn error(self, message: impl std::fmt::Display) -> Diagnostic {
        let label = Label::primary(self.source, self.range());
        Diagnostic::error().with_message(message).with_label(label)
    }

    pub fn remark(self, message: &str) -> Label {
        Label::secondary(self.source, self.range()).with_message(message)
    }
}

pub struct Service<'t> {
    pub name: Word<'t>,
    pub requires: Vec<Word<'t>>,
    pub procedures: Vec<Procedure<'t>>,
}

pub struct Procedure<'t> {
    pub name: Word<'t>,
    pub is_async: bool,
    pub body: Vec<Statement<'t>>,
}

pub struct Statement<'t> {
    pub label: Option<Word<'t>>,
    pub span: Span,
    pub form: Form<'t>,
}

pub enum Form<'t> {
    Skip,
    Call(Word<'t>),
    Sync(Word<'t>),
    Return,
    If(Vec<Statement<'t>>, Vec<Statement<'t>>),
    While(Vec<Statement<'t>>),
}

/// Visits statements and those inside them, in the order of the text.
pub fn walk<'t>(block: &[Statement<'t>], visit: &mut impl FnMut(&Statement<'t>)) {
    for statement in block {
        visit(statement);
        match &statement.form {
            Form::If(first, second) => [first, second].iter().for_each(|arm| walk(arm, visit)),
            Form::While(body) => walk(body, visit),
            Form::Skip | Form::Call(_) | Form::Sync(_) | Form::Return => {}
        }
    }
}
