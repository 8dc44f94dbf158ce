//! Places in source files, and diagnostics about them.

use crate::FileId;
use codespan_reporting::files::SimpleFiles;

/// The texts that were read, for diagnostics to quote. A [`File`] has the same name there.
pub type Sources = SimpleFiles<String, std::borrow::Cow<'static, str>>;

/// A message whose labels point into [`Sources`].
pub type Diagnostic = codespan_reporting::diagnostic::Diagnostic<usize>;
pub type Label = codespan_reporting::diagnostic::Label<usize>;

#[derive(Clone, Debug, PartialEq)]
pub struct File {
    pub name: String,
    /// Shipped with the compiler. Reports blame the user's code that called it.
    pub library: bool,
}

/// Where a construct starts. Lines and columns count from 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub line: u32,
    pub column: u32,
}
