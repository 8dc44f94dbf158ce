//! Compiles a program to a graph grammar for GROOVE.
//!
//! The program becomes the start graph. The rules, in `rules/`, are an interpreter for such graphs
//! and are the same for every program. The vocabulary follows "Towards Practical Graph-Based
//! Verification for an Object-Oriented Concurrency Model".

mod flatten;
mod gxl;
mod notation;
mod refusal;
mod rule;
mod start;
mod types;

pub use refusal::Refusal;

use gxl::Gxl;
use scoopc_ir::{Program, Runtime};
use std::io::{self, Write};

const PROPERTIES: &str = include_str!("../rules/system.properties");

/// A file and a line in it, which tell these grammars from any other. GROOVE keeps the line.
pub const MARK: (&str, &str) = ("system.properties", "remark=Written by scoopc");

/// A program that the rules can run exactly.
pub struct Grammar<'p> {
    program: &'p Program,
    methods: flatten::Methods,
}

/// Writes the contents of one file.
pub type Contents<'g> = Box<dyn Fn(&mut dyn Write) -> io::Result<()> + 'g>;

impl<'p> Grammar<'p> {
    /// Takes a verified program, best a sliced one: a text that is only printed is refused too.
    pub fn new(program: &'p Program) -> Result<Grammar<'p>, Refusal> {
        let methods = flatten::flatten(program)?;
        Ok(Grammar { program, methods })
    }

    pub fn write_start_graph(&self, out: &mut dyn Write) -> io::Result<()> {
        start::write(self.program, &self.methods, out)
    }

    /// The files of the `.gps` folder, by name.
    pub fn files(&self, runtime: Runtime) -> Vec<(String, Contents<'_>)> {
        let mut files: Vec<(String, Contents)> = vec![
            (
                MARK.0.to_owned(),
                Box::new(|out| writeln!(out, "{PROPERTIES}{}", MARK.1)),
            ),
            (format!("{}.gty", types::NAME), Box::new(types::write)),
            (
                format!("{}.gst", start::NAME),
                Box::new(|out| self.write_start_graph(out)),
            ),
            ("observer.gst".to_owned(), Box::new(write_observer)),
        ];
        for rule in notation::rules(runtime) {
            let name = format!("{}.gpr", rule.name);
            files.push((name, Box::new(move |out| rule.write(out))));
        }
        files
    }
}

/// A second start graph, which switches on the rules that look for endless waits.
fn write_observer(out: &mut dyn Write) -> io::Result<()> {
    let mut gxl = Gxl::begin(out, "observer", "graph")?;
    gxl.node("observer", "type:Observer")?;
    gxl.end()
}
