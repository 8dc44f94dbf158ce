//! Why a command has no report of its own.

use scoopc_engine::Reason;
use scoopc_ir::Diagnostic;

#[derive(Debug)]
pub enum Failure {
    /// Bad input or usage.
    Refused(Vec<Diagnostic>),
    /// A limit was reached before there was anything to report. The verdict is `unknown`.
    Stopped(Reason),
}

impl Failure {
    pub fn refused(message: impl std::fmt::Display) -> Failure {
        Diagnostic::error().with_message(message).into()
    }
}

impl From<Vec<Diagnostic>> for Failure {
    fn from(diagnostics: Vec<Diagnostic>) -> Failure {
        Failure::Refused(diagnostics)
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Failure {
        Failure::Refused(vec![diagnostic])
    }
}

impl From<Box<Diagnostic>> for Failure {
    fn from(diagnostic: Box<Diagnostic>) -> Failure {
        (*diagnostic).into()
    }
}
