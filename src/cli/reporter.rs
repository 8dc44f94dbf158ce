//! Where a command's report goes, also when the command is cut short.

use super::files::{Inputs, Output};
use super::terminal;
use scoopc::ir::Caps;
use scoopc::{Failure, Reason, Report};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Text,
    /// With SV-COMP's result word after it.
    Competition,
    Json,
    /// As text on standard error, since standard output has the command's product.
    Aside,
    /// Another process of the cluster speaks.
    Silent,
}

impl Form {
    pub fn json_or(self, is_json: bool) -> Form {
        if is_json { Form::Json } else { self }
    }
}

/// What follows a report in text.
#[derive(Default)]
pub struct Epilogue {
    pub hint: String,
    pub result_word: Option<String>,
}

/// The violation that a check has found so far, which no limit may cost it.
#[derive(Clone, Default)]
pub struct Found(Arc<Mutex<Option<Report>>>);

impl Found {
    pub fn set(&self, report: &Report) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(report.clone());
    }

    pub fn take(&self) -> Option<Report> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

#[derive(Clone)]
pub struct Reporter {
    pub form: Form,
    pub html: Option<PathBuf>,
    pub sarif: Option<PathBuf>,
    pub inputs: Inputs,
    /// Those that the command has reached so far.
    pub caps: Caps,
    pub found: Found,
}

impl Reporter {
    /// Prints the report, and writes it in the other forms that are asked for.
    pub fn show(&self, report: &Report, epilogue: &Epilogue) -> Result<u8, Failure> {
        terminal::begin_answer();
        match self.form {
            Form::Aside => terminal::note(report),
            _ => terminal::print(|out| self.write(report, epilogue, out))?,
        }
        self.write_files(report, |_| true)?;
        Ok(report.verdict.exit_code())
    }

    pub fn write(
        &self,
        report: &Report,
        epilogue: &Epilogue,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let hint = &epilogue.hint;
        let result_word = epilogue.result_word.as_deref().unwrap_or("unknown");
        match self.form {
            Form::Text | Form::Aside => write!(out, "{report}{hint}"),
            Form::Competition => writeln!(out, "{report}{hint}\nresult: {result_word}"),
            Form::Json => terminal::write_json(report, out),
            Form::Silent => Ok(()),
        }
    }

    /// Turns the reports of earlier runs into `unknown`, so that no `safe` outlives its program,
    /// however this run ends. Other files wait for the answer: they may yet turn out to be sources.
    pub fn supersede_earlier_reports(&self, reason: Reason) -> Result<(), Failure> {
        let is_report = |path: &PathBuf| {
            path.is_file()
                && scoopc::read_text(path).is_ok_and(|text| scoopc::report::is_report(&text))
        };
        self.write_files(&Report::unknown(reason), is_report)
    }

    pub fn write_files(
        &self,
        report: &Report,
        is_wanted: impl Fn(&PathBuf) -> bool,
    ) -> Result<(), Failure> {
        if let Some(path) = self.html.as_ref().filter(|path| is_wanted(path)) {
            Output::new(path).replace(&self.inputs, |out| report.write_html(out))?;
        }
        if let Some(path) = self.sarif.as_ref().filter(|path| is_wanted(path)) {
            let log = report.to_sarif();
            Output::new(path).replace(&self.inputs, |out| terminal::write_json(&log, out))?;
        }
        Ok(())
    }
}
