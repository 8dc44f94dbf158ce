//! Control-flow graphs for Graphviz.

use scoopc_ir::{Action, Callee, Edge, Place, Proc, ProcId, Program};
use std::fmt::{self, Display, Write as _};
use std::io;

/// Graphviz refuses a quoted string of 16 KiB, but joins shorter ones with `+`.
const CHARS_PER_PIECE: usize = 2000;

/// Displays as a quoted DOT string that shows exactly `text` when it is a label.
pub fn dot_string(text: &str) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_char('"')?;
        for (index, character) in text.chars().enumerate() {
            if index > 0 && index % CHARS_PER_PIECE == 0 {
                f.write_str("\" + \"")?;
            }
            match character {
                '"' | '\\' => write!(f, "\\{character}"),
                '\n' => f.write_str("\\n"),
                // Labels expand HTML entities.
                '&' => f.write_str("&amp;"),
                _ if character.is_control() => write!(f, "\\\\u{{{:x}}}", character as u32),
                _ => f.write_char(character),
            }?;
        }
        f.write_char('"')
    })
}

/// Writes one graph, with a cluster for each procedure. Exceptions follow the dashed edges.
pub fn dot(program: &Program, out: &mut dyn io::Write) -> io::Result<()> {
    writeln!(out, "digraph program {{")?;
    writeln!(out, "  node [shape=circle, fontsize=10];")?;
    writeln!(out, "  edge [fontsize=10];")?;
    for (id, proc) in &program.procs {
        cluster(program, id, proc, out)?;
    }
    writeln!(out, "}}")
}

fn cluster(program: &Program, id: ProcId, proc: &Proc, out: &mut dyn io::Write) -> io::Result<()> {
    let mut title = format!("{id} {}", proc.name);
    for (var, variable) in &proc.vars {
        if let Some(name) = &variable.name {
            title += &format!("\n{var}: {name}");
        }
    }
    writeln!(out, "  subgraph cluster_{id} {{")?;
    writeln!(out, "    label={};", dot_string(&title))?;
    for (loc, location) in &proc.locations {
        let node = format!("{id}_{loc}");
        if loc == proc.exit {
            writeln!(out, "    {node} [label={loc}, shape=doublecircle];")?;
        } else if loc == proc.entry {
            writeln!(out, "    {node} [label={loc}, style=bold];")?;
        } else if !location.edges.is_empty() {
            writeln!(out, "    {node} [label={loc}];")?;
        }
        for edge in &location.edges {
            let target = if edge.action.continues() {
                format!("{id}_{}", edge.target)
            } else {
                writeln!(out, "    {node}_end [shape=point];")?;
                format!("{node}_end")
            };
            let label = label(program, edge);
            writeln!(
                out,
                "    {node} -> {target} [label={}];",
                dot_string(&label)
            )?;
            if let Some(handler) = location.handler.filter(|_| edge.action.may_raise()) {
                writeln!(out, "    {node} -> {id}_{} [style=dashed];", handler.target)?;
            }
        }
    }
    writeln!(out, "  }}")
}

/// The action in the text form, and below it the name of what it refers to.
fn label(program: &Program, Edge { action, .. }: &Edge) -> String {
    let name = match action {
        Action::Call { callee, .. } => match *callee {
            Callee::Direct(proc) => &program.procs[proc].name,
            Callee::Method(method) => &program.methods[method].name,
        },
        Action::Load(_, place) | Action::Store(place, _) => match place {
            Place::Field(_, field) => &program.fields[*field].name,
            Place::Global(global) => &program.globals[*global].name,
            Place::Element(..) | Place::Length(_) => return action.to_string(),
        },
        Action::Allocate { class, .. } => &program.classes[*class].name,
        Action::Check(_, check) | Action::Wait(_, check) => &program.checks[*check].description,
        Action::Havoc(_, input) => &program.inputs[*input].description,
        _ => return action.to_string(),
    };
    format!("{action}\n{name}")
}
