//! What is outside the program: external routines, and the files that are there at its start.

use super::{Lowerer, body::*, cfg::*};
use crate::model::{Decl, Ty};
use scoopc_ir::{Action, Expr, Input, InputKind, Op, Type};
use std::io::ErrorKind;
use std::path::{Component, Path};

/// A larger file is not compiled into the program.
const MAX_FILE_BYTES: usize = 1 << 20;

impl<'a> Body<'_, 'a> {
    /// Stops the run, unless the user has made the routine a stub.
    pub fn external(&mut self, decl: &'a Decl<'a>, result: Ty<'a>) -> Val<'a> {
        let (full_name, program) = (decl.to_string(), &mut self.lower.program);
        let names = ["all", decl.name.name.text, &full_name];
        let mut stubs = self.lower.options.stubs.iter();
        if !stubs.any(|stub| names.iter().any(|name| name.eq_ignore_ascii_case(stub))) {
            return self.unsupported(&format!("the external routine {decl}"), result);
        }
        if !program.stubs.contains(&full_name) {
            program.stubs.push(full_name);
        }
        let ty = match result.basic() {
            Some(ty) => ty,
            None if result == Ty::NOTHING => return self.nothing(),
            None => {
                return self
                    .unsupported(&format!("the object that the stub {decl} returns"), result);
            }
        };
        let description = format!("the result of {decl}");
        let input = program.inputs.push(Input {
            description,
            kind: InputKind::Arbitrary,
            ty,
            range: None,
        });
        let var = self.cfg.variable(None, ty);
        self.cfg.emit(Action::Havoc(Some(var), input));
        Val::new(Expr::Var(var), result)
    }
}

impl Lowerer<'_> {
    /// See `PRIMITIVES.file_at_start`. The paths that are looked at are the program's arguments,
    /// and those of its manifest strings that lead below the working folder.
    pub(super) fn write_files_at_start(&mut self, cfg: &mut Cfg) {
        let path = Expr::Var(cfg.parameter(None, Type::Text));
        let found = cfg.keep(text(""), Type::Text);
        let is_below = |name: &&str| {
            let mut parts = Path::new(name).components();
            parts.all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        };
        let arguments = self.options.arguments.iter().map(String::as_str);
        let mut names = Vec::from_iter(
            self.literals
                .iter()
                .copied()
                .filter(is_below)
                .chain(arguments),
        );
        names.sort_unstable();
        names.dedup();
        let (disk, mut present) = (self.checker.system.disk, Vec::new());
        for name in names {
            let folder = Path::new(name)
                .parent()
                .filter(|it| !it.as_os_str().is_empty());
            let state = match disk.read(Path::new(name)) {
                Ok(content) if content.is_ascii() && content.len() <= MAX_FILE_BYTES => {
                    present.push(format!("`{name}`"));
                    format!("+{content}")
                }
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    let can_be_made = folder.is_none_or(|folder| disk.is_folder(folder));
                    if can_be_made { "-" } else { "!" }.to_owned()
                }
                _ => continue,
            };
            let is_wanted = Expr::apply(Op::Eq, Type::Text, [path.clone(), text(name)]);
            cfg.assign(found, choose(is_wanted, text(&state), Expr::Var(found)));
        }
        cfg.give(Expr::Var(found), Type::Text);
        self.program.assumptions.push(match present[..] {
            [] => "No file that the program names exists at its start.".to_owned(),
            _ => format!("Of the files that the program names, only these exist at its start, as they are now: {}.", present.join(", ")),
        });
    }
}
