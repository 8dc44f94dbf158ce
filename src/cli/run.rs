//! The commands that follow a single run or a certificate: `run` and `validate`.

use super::arguments::{self, Run, Validate};
use super::console::Terminal;
use super::reporter::Form;
use super::session::{Answer, Session};
use super::terminal;
use scoopc::engine::{Rejection, RunEnd};
use scoopc::report::escape_line;
use scoopc::{Evidence, Failure, Input, Problem, Purpose, Report, Request, Verdict};
use std::path::Path;

pub fn run(command: &Run, session: &mut Session) -> Answer {
    let mut console = Terminal::new(session.limits.clone(), command.json);
    let (has_console, report, exit_status) = if let Some(path) = &command.replay {
        let (problem, evidence) = load_with_evidence(&command.input, path, session)?;
        let replayed = problem.replay(&evidence, &session.limits, &mut console);
        let report = replayed.map_err(|rejection| failure(rejection, path, session))?;
        (problem.input.program().is_some(), report, 0)
    } else {
        let (problem, model) = load_with_model(command, session)?;
        let run = problem.run(command.seed, model.as_ref(), &session.limits, &mut console)?;
        let exit_status = match run.end {
            RunEnd::Exit(status) => status,
            RunEnd::Violation(_) | RunEnd::Stopped(_) => 0,
        };
        (
            !matches!(problem.input, Input::Prs(_)),
            problem.report_of(run),
            exit_status,
        )
    };
    terminal::begin_answer();
    if !has_console {
        session.reporter.form = Form::Text.json_or(command.json);
        return session.show(&report);
    }
    show_run(command, &report, exit_status, console)
}

fn show_run(command: &Run, report: &Report, exit_status: i64, mut console: Terminal) -> Answer {
    console.flush();
    if let Some(output) = console.kept {
        let mut object = serde_json::json!(report);
        object["output"] = String::from_utf8_lossy(&output).into();
        object["exit_status"] = exit_status.into();
        terminal::print(|out| terminal::write_json(&object, out))?;
    } else if !console.is_closed
        && (report.verdict != Verdict::Complete || command.replay.is_some())
    {
        terminal::note(report);
    } else if exit_status != 0 {
        terminal::note(format_args!(
            "the program ended itself with status {exit_status}\n"
        ));
    }
    let verdict = if exit_status == 0 {
        report.verdict
    } else {
        Verdict::Violated
    };
    Ok(verdict.exit_code())
}

/// With `--model`, the options are about the model.
fn load_with_model(
    command: &Run,
    session: &mut Session,
) -> Result<(Problem, Option<Problem>), Failure> {
    let mut request = Request {
        runtimes: Vec::from_iter(command.runtime),
        ..command.input.request()
    };
    if command.model.is_empty() {
        return Ok((session.load(&command.input.paths, &request)?, None));
    }
    let own = Request {
        language: request.language.take(),
        arithmetic: request.arithmetic,
        ..Request::default()
    };
    let problem = session.load(&command.input.paths, &own)?;
    if !matches!(problem.input, Input::Graph(_)) {
        return Err(Failure::refused("`--model` is for LMNtal"));
    }
    let model = scoopc::load_for(
        Purpose::Model,
        &command.model,
        &request,
        &session.limits,
        &mut session.sources,
    )?;
    Ok((problem, Some(model)))
}

fn load_with_evidence(
    input: &arguments::Input,
    path: &Path,
    session: &mut Session,
) -> Result<(Problem, Evidence), Failure> {
    let (evidence, request) = (scoopc::read_evidence(path)?, input.request());
    let problem = scoopc::load_for(
        Purpose::Evidence(&evidence),
        &input.paths,
        &request,
        &session.limits,
        &mut session.sources,
    )?;
    Ok((problem, evidence))
}

fn does_not_stand(path: &Path, cause: &str) -> String {
    format!("the evidence in {} does not stand: {cause}", path.display())
}

fn failure(rejection: Rejection, path: &Path, session: &Session) -> Failure {
    match rejection {
        Rejection::Malformed(cause) => {
            Failure::refused(format!("{} does not fit: {cause}", path.display()))
        }
        Rejection::Wrong(cause) => Failure::refused(does_not_stand(path, &cause)),
        Rejection::Unfinished(limit) => Failure::Stopped(session.limits.reason(&limit)),
    }
}

pub fn validate(command: &Validate, session: &mut Session) -> Answer {
    let path = &command.evidence;
    let (problem, evidence) = load_with_evidence(&command.input, path, session)?;
    let (message, verdict) = match problem.validate(&evidence, &session.limits) {
        Ok(shown) => (format!("the evidence stands: {shown}"), Verdict::Complete),
        Err(Rejection::Wrong(cause)) => (does_not_stand(path, &cause), Verdict::Violated),
        Err(other) => return Err(failure(other, path, session)),
    };
    terminal::print(|out| writeln!(out, "{}", escape_line(&message)))?;
    Ok(verdict.exit_code())
}
