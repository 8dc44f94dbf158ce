//! `scoopc compile`.

use super::arguments::{Compile, Target};
use super::{Answer, Failure, files, terminal};
use scoopc::{Keep, Runtime, Sources};
use scoopc_groove::Grammar;
use std::io::{self, Write};
use std::path::Path;

pub fn compile(command: Compile, sources: &mut Sources) -> Answer {
    let output = command.output.as_deref();
    if command.runtime.is_some() && !matches!(command.to, Target::Gxl | Target::Groove) {
        return Err("`--runtime` is for GROOVE's grammars".to_owned().into());
    }
    let mut program = command.input.load(Vec::new(), sources)?.program;
    if program.address_bytes.is_some() {
        if matches!(command.to, Target::Gxl | Target::Groove) {
            return Err("GROOVE's grammars are for SCOOP".to_owned().into());
        } else if command.sliced {
            program = scoopc::threads::Specialised::of(&program)
                .sliced_for_search(&scoopc::threads::KINDS)
                .program;
        }
    } else if command.sliced || matches!(command.to, Target::Gxl | Target::Groove) {
        program = scoopc::simplify(&program, Keep::Verdict);
    }
    let grammar = || Grammar::new(&program).map_err(|refusal| vec![refusal.diagnostic(sources)]);
    match command.to {
        Target::Ir => write(output, sources, |out| write!(out, "{program}"))?,
        Target::Dot => write(output, sources, |out| scoopc_emit::dot(&program, out))?,
        Target::Prs | Target::Mdrp | Target::Mist | Target::Tina | Target::Pnml => {
            super::prs::export_program(&program, &command, sources)?;
        }
        Target::Gxl => {
            let grammar = grammar()?;
            write(output, sources, |out| grammar.write_start_graph(out))?;
        }
        Target::Groove => {
            let folder = output
                .filter(|path| path.extension().is_some_and(|ending| ending == "gps"))
                .ok_or("a grammar is a folder: name it with `-o NAME.gps`".to_owned())?;
            let runtime = command.runtime.unwrap_or(Runtime::Qoq);
            write_grammar(&grammar()?, runtime, folder, sources)?;
        }
    }
    Ok(0)
}

pub fn write(
    output: Option<&Path>,
    sources: &Sources,
    contents: impl Fn(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Failure> {
    let Some(path) = output else {
        return terminal::print(contents);
    };
    files::Draft::save(path, sources, contents)
}

fn write_grammar(
    grammar: &Grammar,
    runtime: Runtime,
    path: &Path,
    sources: &Sources,
) -> Result<(), Failure> {
    let (marked, mark) = scoopc_groove::MARK;
    let is_ours = std::fs::read_to_string(path.join(marked)).is_ok_and(|text| text.contains(mark));
    let all = Runtime::ALL.iter().flat_map(|&model| grammar.files(model));
    let replaceable: Vec<String> = all.map(|file| file.0).filter(|_| is_ours).collect();
    let folder = files::DraftFolder::new(path, &replaceable, sources)?;
    for (name, contents) in grammar.files(runtime) {
        folder.write(&name, contents)?;
    }
    folder.publish()
}
