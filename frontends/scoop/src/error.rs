//! Places in the source, and errors at them.

use codespan_reporting::diagnostic::Label;
use scoopc_ir::{Diagnostic, FileId, Sources, Span};

/// Where a token starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Pos {
    pub file: u32,
    pub offset: u32,
    pub line: u32,
    pub column: u32,
}

impl Pos {
    pub fn span(self) -> Span {
        Span {
            file: FileId::from_u32(self.file),
            line: self.line,
            column: self.column,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Error {
    /// None for a fault of the command line or of a whole file.
    pub pos: Option<Pos>,
    pub message: String,
    /// The validity rule that is broken, by its name in ECMA-367 or in EiffelStudio.
    pub code: Option<&'static str>,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn at(pos: Pos, message: impl Into<String>) -> Error {
        Error {
            pos: Some(pos),
            message: message.into(),
            code: None,
        }
    }

    pub fn unlocated(message: impl Into<String>) -> Error {
        Error {
            pos: None,
            message: message.into(),
            code: None,
        }
    }

    pub fn breaking(self, rule: &'static str) -> Error {
        Error {
            code: Some(rule),
            ..self
        }
    }

    /// `first_file` is the index in `sources` of the file that positions number 0.
    pub fn into_diagnostic(self, sources: &Sources, first_file: usize) -> Diagnostic {
        let label = self.pos.and_then(|pos| {
            let (file, start) = (first_file + pos.file as usize, pos.offset as usize);
            let rest = sources.get(file).ok()?.source().get(start..)?;
            let length = match rest.find(|c: char| !c.is_alphanumeric() && c != '_') {
                Some(0) => rest.chars().next().map_or(0, char::len_utf8),
                word => word.unwrap_or(rest.len()),
            };
            Some(Label::primary(file, start..start + length))
        });
        Diagnostic {
            code: self.code.map(str::to_owned),
            ..Diagnostic::error()
                .with_message(self.message)
                .with_labels_iter(label)
        }
    }
}

/// Returns an error at a position, with the rule that is broken, if any, and a formatted message.
macro_rules! bail {
    ($pos:expr, $rule:ident, $($message:tt)*) => {
        return Err($crate::error::Error::at($pos, format!($($message)*)).breaking(stringify!($rule)))
    };
    ($pos:expr, $($message:tt)*) => {
        return Err($crate::error::Error::at($pos, format!($($message)*)))
    };
}
pub(crate) use bail;
