//! `scoopc compile`.

use super::arguments::{Compile, Target};
use super::files::{DraftFolder, Output};
use super::session::{Answer, Session};
use super::terminal;
use scoopc::engine::{PrsInput, ThreadsInput};
use scoopc::ir::net::Net;
use scoopc::ir::prs::Prs;
use scoopc::symbolic::ExportOptions;
use scoopc::{Failure, Input, Keep, Kind, Problem, Program, Request, Runtime};
use scoopc_derive::{derive, is_simulated_by_its_net, to_net};
use scoopc_emit::net as emit;
use scoopc_groove::Grammar;
use std::fmt::Display;
use std::io::{self, Write};
use std::time::Duration;

const REFINEMENT_TIME: Duration = Duration::from_secs(10);

pub fn compile(command: &Compile, session: &mut Session) -> Answer {
    let export = &command.export;
    let request = Request {
        kinds: export.kinds.clone(),
        predicates: export.predicates.clone(),
        runtimes: Vec::from_iter(command.runtime),
        ..command.input.request()
    };
    let mut problem = session.load(&command.input.paths, &request)?;
    let is_program = problem.input.program().is_some();
    let abstracts = is_program && command.to.is_net();
    let is_grammar = matches!(command.to, Target::Gxl | Target::Groove);
    if !abstracts && (!export.kinds.is_empty() || export.predicates.is_some() || export.unpruned) {
        let message =
            "`--property`, `--predicates` and `--unpruned` are for programs, written as a net";
        return Err(Failure::refused(message));
    } else if command.sliced && (abstracts || !is_program) {
        return Err(Failure::refused(
            "`--sliced` is for programs, and a net takes none",
        ));
    } else if command.runtime.is_some() && !abstracts && !is_grammar {
        return Err(Failure::refused(
            "`--runtime` is for GROOVE's grammars, and for nets",
        ));
    }
    let writer = Writer { command, session };
    match &problem.input {
        _ if abstracts => writer.abstraction(&mut problem),
        Input::Regions(program) if is_grammar => {
            writer.grammar(&scoopc::simplify(program, Keep::Verdict))
        }
        Input::Regions(program) if command.sliced => {
            writer.program(&scoopc::simplify(program, Keep::Verdict))
        }
        Input::Regions(program) => writer.program(program),
        Input::Threads(threads) if command.sliced => writer.program(
            &threads
                .specialised()
                .sliced_for_search(ThreadsInput::KINDS)
                .program,
        ),
        Input::Threads(threads) => writer.program(threads.program()),
        Input::Net(input) if input.condition.is_some() => Err(Failure::refused(
            "the formats of nets have only targets that bound single places",
        )),
        Input::Net(input) => writer.net(&input.net, &input.file),
        Input::Prs(PrsInput {
            program: Some(program),
            ..
        }) if matches!(command.to, Target::Ir | Target::Dot) => writer.program(program),
        Input::Prs(input) => writer.system(&input.prs),
        Input::Graph(_) => Err(Failure::refused(
            "an LMNtal program can be run, explored or checked",
        )),
    }?;
    Ok(0)
}

struct Writer<'a> {
    command: &'a Compile,
    session: &'a Session,
}

impl Writer<'_> {
    fn write(
        &self,
        contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Failure> {
        let language = self.command.to.language();
        match &self.command.output {
            Some(path) => Output { path, language }.write(&self.session.reporter.inputs, contents),
            None => terminal::print(contents),
        }
    }

    fn program(&self, program: &Program) -> Result<(), Failure> {
        match self.command.to {
            Target::Ir => self.write(|out| write!(out, "{program}")),
            Target::Dot => self.write(|out| scoopc_emit::dot(program, out)),
            Target::Gxl | Target::Groove => {
                Err(Failure::refused("GROOVE's grammars are for SCOOP"))
            }
            _ => self.system(&derive(program, &[])),
        }
    }

    fn system(&self, system: &Prs) -> Result<(), Failure> {
        let mut targets =
            scoopc::prs::points(system, &self.command.input.targets).map_err(Failure::refused)?;
        match self.command.to {
            Target::Prs => return self.write(|out| scoopc_emit::prs(system, out)),
            // These formats ask a question.
            Target::Mdrp | Target::Mist if targets.is_empty() => targets.clone_from(&system.finals),
            Target::Mdrp | Target::Mist | Target::Tina | Target::Pnml => {}
            _ => {
                return Err(Failure::refused(
                    "this can be written as prs, mdrp, mist, tina or pnml",
                ));
            }
        }
        if !is_simulated_by_its_net(system) {
            let message = "the system has both sequences and rules that end in the empty term, so \
                its net would miss some of its runs";
            return Err(Failure::refused(message));
        }
        self.net(&to_net(system, &targets), "the system")
    }

    /// Errors call the net `name`.
    fn net(&self, net: &Net, name: &str) -> Result<(), Failure> {
        fn boxed<'t>(text: impl Display + 't) -> Box<dyn Display + 't> {
            Box::new(text)
        }
        let text = match self.command.to {
            Target::Mdrp => emit::mdrp(net).map(boxed),
            Target::Mist => emit::mist(net).map(boxed),
            Target::Tina => emit::tina(net).map(boxed),
            Target::Pnml => emit::pnml(net).map(boxed),
            _ => Err("a net can be written as mdrp, mist, tina or pnml".to_owned()),
        };
        let text =
            text.map_err(|cause| Failure::refused(format!("cannot convert {name}: {cause}")))?;
        self.write(|out| write!(out, "{text}"))
    }

    fn abstraction(&self, problem: &mut Problem) -> Result<(), Failure> {
        let Compile {
            export, budget, to, ..
        } = self.command;
        if let Some(kind) = export
            .kinds
            .iter()
            .find(|kind| !problem.input.kinds().contains(kind))
        {
            return Err(Failure::refused(format!(
                "`--property {kind}` does not apply to this program's abstraction"
            )));
        } else if export.kinds.is_empty() {
            problem.query.kinds = match problem.input {
                Input::Threads(_) => vec![Kind::Assertion],
                _ => vec![Kind::Contract, Kind::VoidCall, Kind::Exception],
            };
        }
        let how = ExportOptions {
            time: budget.timeout.unwrap_or(REFINEMENT_TIME),
            has_transfers: matches!(to, Target::Mdrp | Target::Mist),
            prunes: !export.unpruned,
        };
        let net = problem.abstraction(how, &self.session.limits)?;
        self.net(&net, "the abstraction")?;
        if let Some(status) = net.notes.header.last() {
            terminal::note(format_args!("{status}\n"));
        }
        Ok(())
    }

    fn grammar(&self, program: &Program) -> Result<(), Failure> {
        let grammar =
            Grammar::new(program).map_err(|refusal| refusal.diagnostic(&self.session.sources));
        if self.command.to == Target::Gxl {
            let grammar = grammar?;
            return self.write(|out| grammar.write_start_graph(out));
        }
        let path = self
            .command
            .output
            .as_deref()
            .filter(|path| path.extension().is_some_and(|ending| ending == "gps"));
        let path = path
            .ok_or_else(|| Failure::refused("a grammar is a folder: name it with `-o NAME.gps`"))?;
        let (grammar, (marked, mark)) = (grammar?, scoopc_groove::MARK);
        let is_ours =
            std::fs::read_to_string(path.join(marked)).is_ok_and(|text| text.contains(mark));
        let all = Runtime::ALL.iter().flat_map(|&model| grammar.files(model));
        let replaceable: Vec<String> = all.map(|(name, _)| name).filter(|_| is_ours).collect();
        let folder = DraftFolder::new(path, &replaceable, &self.session.reporter.inputs)?;
        for (name, contents) in grammar.files(self.command.runtime.unwrap_or(Runtime::Qoq)) {
            folder.write(&name, contents)?;
        }
        folder.publish()
    }
}
