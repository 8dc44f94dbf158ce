//! Why a construct has no translation.

use scoopc_ir::Span;

#[derive(Clone, Debug)]
pub struct Fault {
    pub span: Span,
    pub message: String,
    /// The program is wrong. Otherwise it uses something without semantics here, which matters
    /// only to runs that get there.
    pub is_error: bool,
}

pub type Result<T> = std::result::Result<T, Fault>;

impl Fault {
    pub fn error(span: Span, message: impl Into<String>) -> Fault {
        Fault {
            span,
            message: message.into(),
            is_error: true,
        }
    }

    /// `what` is a noun phrase.
    pub fn unsupported(span: Span, what: impl Into<String>) -> Fault {
        Fault {
            span,
            message: what.into(),
            is_error: false,
        }
    }
}
