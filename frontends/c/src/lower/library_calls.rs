//! What the arguments of a call tell of the parts of the library that the program needs.

use super::intrinsic::Arguments;
use super::units::Role;
use super::{Compiler, Operand};
use crate::error::Result;
use crate::types::{POINTER, Ty};
use scoopc_ir::Value;

/// `SIGHUP`, `SIGINT`, `SIGQUIT`, `SIGUSR1`, `SIGUSR2`, `SIGTERM` and `SIGWINCH`.
const SIGNALS_OF_USERS: [i64; 7] = [1, 2, 3, 10, 12, 15, 28];

/// The number that the argument is known to be. The address of an object is none.
fn number(argument: &Operand) -> Option<i64> {
    let constant = argument.expr.constant();
    constant.filter(|it| it.object().is_none()).map(Value::bits)
}

impl<'a> Compiler<'a> {
    /// Printing can fail once standard output or standard error is closed.
    pub(super) fn note_closing(
        &mut self,
        function: &str,
        arguments: Arguments<'a>,
        values: &[Operand<'a>],
    ) -> Result<()> {
        let closes_console = match (function, arguments, values) {
            ("fclose", [stream], _) => self.is_standard_stream(stream)?,
            ("close", _, [descriptor]) => matches!(number(descriptor), Some(1 | 2)),
            _ => false,
        };
        if closes_console {
            self.call_library("__scoopc_watch_console", Vec::new())?;
        }
        Ok(())
    }

    pub(super) fn prepare_library_call(
        &mut self,
        function: &'a str,
        arguments: &mut [Operand<'a>],
    ) -> Result<()> {
        if self.units[self.body.unit].role == Role::Library {
            return Ok(());
        }
        match (function, arguments) {
            ("signal" | "sigaction", [signal, action, ..])
                if number(action).is_none()
                    && number(signal).is_none_or(|it| SIGNALS_OF_USERS.contains(&it)) =>
            {
                self.note_use("__scoopc_handles_outside_signals")
            }
            ("setvbuf" | "setbuf" | "setbuffer", [_, buffer, ..]) if number(buffer).is_none() => {
                self.note_use("__scoopc_lends_buffers")
            }
            // These look at no name in an array of threads.
            ("free" | "realloc" | "memset", [block, ..])
                if matches!(block.ty, Ty::Pointer(to) if to.plain().is_thread_name())
                    && self.users_definition(function)?.is_none() =>
            {
                block.ty = POINTER
            }
            // Each argument fills a register, so a plain 0 is a null pointer.
            ("syscall", arguments) => {
                let word = self.layouts.model.word(true);
                for argument in arguments {
                    if argument.ty.is_integer()
                        && self.measure(argument.ty)? < self.measure(word)?
                    {
                        *argument = self.convert(argument.clone(), word)?;
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }
}
