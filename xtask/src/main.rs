//! `cargo xtask`: the project's gate, its benchmarks and its runs on public inputs.

mod bench;
mod cluster;
mod contest;
mod corpus;
mod dist;
mod genmc;
mod groove;
mod lmntal;
mod measure;
mod nets;
mod prs;
mod sanitizer;
mod sv_comp;
mod sweep;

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
    /// Pack the release binary and Z3 into an archive, and print its path
    Dist,
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Ci => measure::in_project(measure::project().join(".ci/run"), ""),
        Task::Bench(options) => bench::run(&options),
        Task::Dist => dist::run(),
        Task::Corpus(options) => corpus::run(&options),
    }
}
