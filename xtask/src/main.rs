//! `cargo xtask`: the project's gate, its benchmarks and its runs on public inputs.

mod bench;
mod corpus;
mod groove;
mod lmntal;
mod measure;
mod nets;
mod prs;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Formatting, lints and tests
    Ci,
    /// Time scoopc, beside the peers that are given
    Bench(bench::Options),
    /// Run scoopc on checkouts of public inputs
    Corpus(corpus::Options),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Ci => measure::in_project(measure::project().join(".ci/run"), ""),
        Task::Bench(options) => bench::run(&options),
        Task::Corpus(options) => corpus::run(&options),
    }
}
