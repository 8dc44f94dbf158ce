//! The commands that search: `check` and `explore`.

use super::arguments::{Check, Explore};
use super::cluster::{self, Children};
use super::files::Output;
use super::reporter::{Epilogue, Form};
use super::session::{Answer, Session};
use super::terminal;
use scoopc::engine::Extent;
use scoopc::report::{GraphFormat, escape_line, write_graph};
use scoopc::{Failure, Problem, Reason, Report, Request, Verdict};
use std::path::Path;

pub fn check(command: &Check, session: &mut Session, children: &mut Children) -> Answer {
    let speaks = session.reporter.form != Form::Silent;
    let outputs = [
        &command.html,
        &command.sarif,
        &command.evidence,
        &command.witness,
    ];
    let outputs = Vec::from_iter(
        outputs
            .into_iter()
            .flatten()
            .map(|path| &**path)
            .filter(|_| speaks),
    );
    session
        .reporter
        .supersede_earlier_reports(Reason::Unfinished)?;
    session.probe_outputs(&outputs)?;
    let mut problem = cluster::load(
        &command.input,
        &command.search,
        command.request()?,
        session,
        children,
    )?;
    session.probe_outputs(&outputs)?;
    problem.query.leaks = true;
    let found = session.reporter.found.clone();
    problem.on_finding = Some(Box::new(move |report| found.set(report)));
    if problem.competition.is_none() && session.reporter.form == Form::Competition {
        session.reporter.form = Form::Text;
    }
    let report = session.complete(problem.check(&session.limits)?);
    let competition = problem.competition.as_ref();
    let epilogue = Epilogue {
        hint: replay_hint(command, &report),
        result_word: competition.map(|competition| competition.property.result(&report)),
    };
    let status = session.reporter.show(&report, &epilogue)?;
    if speaks {
        save_evidence(command, &problem, &report, session)?;
        save_witness(command, &problem, &report, session)?;
    }
    Ok(status)
}

fn replay_hint(command: &Check, report: &Report) -> String {
    if report.verdict != Verdict::Violated || report.claims.is_empty() {
        return String::new();
    }
    let (preface, path) = match &command.evidence {
        Some(path) => ("Replay it with", path.as_path()),
        None => (
            "To replay it, check again with `--evidence trace.json`, then",
            Path::new("trace.json"),
        ),
    };
    format!(
        "\n{preface}:\n  {}\n",
        escape_line(&command.input.replay_command(path))
    )
}

fn save_evidence(
    command: &Check,
    problem: &Problem,
    report: &Report,
    session: &Session,
) -> Result<(), Failure> {
    let Some(path) = &command.evidence else {
        return Ok(());
    };
    match problem.evidence(report) {
        Some(evidence) => Output::new(path).write(&session.reporter.inputs, |out| {
            terminal::write_json(&evidence, out)
        })?,
        None => terminal::note("There is no trace or certificate, so no evidence was written.\n"),
    }
    Ok(())
}

fn save_witness(
    command: &Check,
    problem: &Problem,
    report: &Report,
    session: &Session,
) -> Result<(), Failure> {
    let Some(path) = &command.witness else {
        return Ok(());
    };
    match problem.witness(report, &session.limits) {
        Some(Ok(text)) => Output::new(path).write(&session.reporter.inputs, |out| {
            out.write_all(text.as_bytes())
        })?,
        Some(Err(cause)) => terminal::note(format_args!("No witness was written: {cause}.\n")),
        None => {}
    }
    Ok(())
}

pub fn explore(command: &Explore, session: &mut Session, children: &mut Children) -> Answer {
    let path = command.html.as_deref().or(command.graph.as_deref());
    if command
        .html
        .as_ref()
        .is_some_and(|path| GraphFormat::of_name(path) != GraphFormat::Html)
    {
        return Err(Failure::refused(
            "the name after `--html` must end in .html",
        ));
    } else if path.is_some() && cluster::is_asked(&command.search) {
        return Err(Failure::refused(
            "a cluster cannot write a graph: leave out `--graph` or `--html`",
        ));
    }
    let request = Request {
        runtimes: Vec::from_iter(command.runtime),
        ..command.search.request(&command.input)
    };
    let problem = cluster::load(&command.input, &command.search, request, session, children)?;
    session.probe_outputs(path.as_slice())?;
    let extent = path.map_or(Extent::Counts, |path| GraphFormat::of_name(path).extent());
    let (report, graph) = problem.explore(extent, &session.limits)?;
    if let Some((path, graph)) = path.zip(graph) {
        let format = GraphFormat::of_name(path);
        Output::new(path).write(&session.reporter.inputs, |out| {
            write_graph(&graph, &report, format, out)
        })?;
    }
    session.show(&session.complete(report))
}
