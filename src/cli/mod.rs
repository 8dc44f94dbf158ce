//! The commands: they join the library to files and the terminal.

mod allocator;
mod arguments;
mod bfc;
mod check;
mod cluster;
mod compile;
mod console;
mod files;
mod log;
mod reporter;
mod requests;
mod run;
mod session;
mod terminal;
mod watchdog;

use arguments::{Cli, Command, Task};
use clap::{CommandFactory, Parser};
use scoopc::Sources;
use scoopc::ir::Caps;
use session::{BAD_INPUT, Session};

pub fn main() -> u8 {
    allocator::spare_address_space();
    if let Some(words) = bfc::arguments() {
        return bfc::main(words);
    }
    let Cli { task, verbose } = Cli::parse();
    let command = match task {
        Task::OnInput(command) => command,
        Task::Bfc => return bfc::main(vec!["bfc".into()]),
        Task::Completions { shell } => return print_completions(shell),
    };
    if verbose {
        log::start();
    }
    let caps = Caps::default();
    let mut session = Session::start(&command, caps.clone());
    let mut children = cluster::Children::default();
    let answer = caps.collect(|| match &*command {
        Command::Check(command) => check::check(command, &mut session, &mut children),
        Command::Explore(command) => check::explore(command, &mut session, &mut children),
        Command::Run(command) => run::run(command, &mut session),
        Command::Validate(command) => run::validate(command, &mut session),
        Command::Compile(command) => compile::compile(command, &mut session),
    });
    cluster::leave(&session, session.conclude(answer))
}

fn print_completions(shell: clap_complete::Shell) -> u8 {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "scoopc", &mut script);
    let printed = terminal::print(|out| out.write_all(&script));
    printed
        .inspect_err(|failure| terminal::show_failure(failure, &Sources::new()))
        .map_or(BAD_INPUT, |()| 0)
}
