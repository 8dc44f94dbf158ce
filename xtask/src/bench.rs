//! Times the release binary as a whole process, and prints Markdown tables.

use crate::groove::{self, Groove};
use crate::measure::{Scoopc, defines, measure, project, table};
use anyhow::{Context, Result};
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(clap::Args)]
pub struct Options {
    /// A command that, given a program and its sizes, prints SPIN's `states=`, `cpu_s=` and `peak_mb=`
    #[arg(long, value_name = "PATH")]
    spin_baseline: Option<PathBuf>,
    /// The command that starts GROOVE's `Generator`
    #[arg(long, value_name = "COMMAND")]
    groove: Option<Groove>,
    /// With a corpus of nets, only those are timed.
    #[command(flatten)]
    nets: crate::nets::Options,
    #[command(flatten)]
    contest: crate::contest::Options,
    #[command(flatten)]
    services: crate::prs::Options,
    #[command(flatten)]
    sv_comp: crate::sv_comp::Options,
    #[command(flatten)]
    sanitizer: crate::sanitizer::Options,
    #[command(flatten)]
    genmc: crate::genmc::Options,
    /// Time only the readers, emitters and engines, on generated inputs of three sizes
    #[arg(long)]
    sweep: bool,
    #[command(flatten)]
    lmntal: crate::lmntal::Options,
    #[command(flatten)]
    cluster: crate::cluster::Options,
}

/// The configurations of Table 1 in "Towards Practical Graph-Based Verification for an
/// Object-Oriented Concurrency Model": name, program and sizes.
pub const TABLE_1: [(&str, &str, &str); 10] = [
    ("DPE (2)", "philosophers", "seats=2"),
    ("DPE (5)", "philosophers", "seats=5"),
    ("DPB (2)", "philosophers", "seats=2 one_fork_at_a_time=True"),
    ("DPB (5)", "philosophers", "seats=5 one_fork_at_a_time=True"),
    ("PC (5)", "buffer", "items=5"),
    ("PC (20)", "buffer", "items=20"),
    ("DS (2,2,2)", "savages", "pot_size=2 diners=2 hunger=2"),
    ("DS (2,3,2)", "savages", "pot_size=2 diners=3 hunger=2"),
    ("DS (2,4,1)", "savages", "pot_size=2 diners=4 hunger=1"),
    ("CS", "smokers", ""),
];

const LEDGER: (&str, &str) = ("ledger", "clerks=6 entries=6 modulus=101");

const BESIDE_SPIN: [(&str, &str); 4] = [
    LEDGER,
    ("philosophers", "seats=10 meals=2 one_fork_at_a_time=False"),
    ("savages", "pot_size=3 diners=11 hunger=3"),
    ("buffer", "pairs=3 items=14"),
];

const LARGE: [(&str, &str); 3] = [
    ("philosophers", "seats=100 meals=2"),
    ("savages", "pot_size=3 diners=50 hunger=3"),
    ("philosophers", "seats=100 meals=2 one_fork_at_a_time=True"),
];

pub fn example(name: &str) -> PathBuf {
    project().join("examples").join(name)
}

pub fn run(options: &Options) -> Result<()> {
    let scoopc = Scoopc::build()?;
    if options.sweep {
        return crate::sweep::run(&scoopc);
    } else if options.sv_comp.time(&scoopc)?
        || options.sanitizer.compare_times(&scoopc)?
        || options.genmc.compare_times(&scoopc)?
        || options.nets.compare_times(&scoopc)?
        || options.contest.compare_times(&scoopc)?
        || options.services.time(&scoopc)?
        || options.lmntal.compare_times(&scoopc)?
        || options.cluster.time(&scoopc)?
    {
        return Ok(());
    }
    let check = |program: &str, sizes: &str, flags: &str| {
        scoopc.median(
            "check",
            example(program),
            &format!("--json {flags}{}", defines(sizes)),
        )
    };
    table(
        "Small programs, default flags",
        "Configuration | Verdict | ms",
    );
    for (name, program, sizes) in TABLE_1 {
        let run = check(program, sizes, "")?;
        println!("| {name} | {} | {:.1} |", run.verdict(), run.seconds * 1e3);
    }
    if let Some(peer) = &options.groove {
        groove::compare_times(peer, &scoopc)?;
    }
    table(
        "One job, beside SPIN",
        "Program | SPIN states | SPIN s | SPIN MB | `rq` states | `rq` s | `rq` MB | Ratio | `qoq` s",
    );
    for (program, sizes) in BESIDE_SPIN {
        let [rq, qoq] = ["rq", "qoq"].map(|model| {
            check(
                program,
                sizes,
                &format!("--engine explicit --jobs 1 --runtime {model}"),
            )
        });
        let (rq, qoq) = (rq?, qoq?);
        anyhow::ensure!(
            rq.verdict() == "safe" && qoq.verdict() == "safe",
            "{program} is not safe"
        );
        let peer = options
            .spin_baseline
            .as_deref()
            .map(|script| spin(script, program, sizes))
            .transpose()?;
        let [states, seconds, megabytes] = peer.unwrap_or([f64::NAN; 3]);
        print!(
            "| {program} {sizes} | {states} | {seconds:.2} | {megabytes} | {} ",
            rq.json()["states"]
        );
        println!(
            "| {:.3} | {:.0} | {:.0} | {:.3} |",
            rq.seconds,
            rq.peak_mb,
            seconds / rq.seconds,
            qoq.seconds
        );
    }
    table("The ledger under `rq`", "Jobs | Verdict | s | MB");
    for jobs in [1, 2] {
        let run = check(LEDGER.0, LEDGER.1, &format!("--runtime rq --jobs {jobs}"))?;
        println!(
            "| {jobs} | {} | {:.2} | {:.0} |",
            run.verdict(),
            run.seconds,
            run.peak_mb
        );
    }
    table("Large programs, one job", "Program | Model | Verdict | s");
    for ((program, sizes), model) in LARGE
        .into_iter()
        .flat_map(|large| [(large, "rq"), (large, "qoq")])
    {
        let run = check(
            program,
            sizes,
            &format!("--jobs 1 --timeout 10 --runtime {model}"),
        )?;
        println!(
            "| {program} {sizes} | `{model}` | {} | {:.2} |",
            run.verdict(),
            run.seconds
        );
    }
    crate::sweep::run(&scoopc)
}

fn spin(script: &Path, program: &str, sizes: &str) -> Result<[f64; 3]> {
    let line = measure(
        Command::new(script)
            .arg(program)
            .args(sizes.split_whitespace()),
        "",
    )?
    .stdout;
    let field = |name: &str| {
        line.split_whitespace()
            .find_map(|field| field.strip_prefix(name)?.parse().ok())
    };
    let fields = || Some([field("states=")?, field("cpu_s=")?, field("peak_mb=")?]);
    fields().with_context(|| format!("cannot read SPIN's figures in {line:?}"))
}

/// A class of about a hundred lines, which creates its children in a binary tree of classes.
pub fn generated_class(index: usize, classes: usize) -> Result<String> {
    let mut text =
        format!("class PART_{index}\ncreate\n\tmake\nfeature\n\ttotal: INTEGER\n\tmake\n\t\tdo\n");
    for child in (2 * index + 1..classes).take(2) {
        writeln!(
            text,
            "\t\t\ttotal := (total + (create {{PART_{child}}}.make).total) \\\\ 1000"
        )?;
    }
    writeln!(
        text,
        "\t\t\tstep_0 (3)\n\t\tend\n\tstep_5 (n: INTEGER) do end"
    )?;
    for step in 0..5 {
        writeln!(
            text,
            "\tstep_{step} (n: INTEGER)\n\t\trequire\n\t\t\tpositive: n > 0\n\t\tlocal\n\t\t\ti: INTEGER\n\t\tdo"
        )?;
        writeln!(
            text,
            "\t\t\tfrom i := 1 until i > n loop\n\t\t\t\tif i \\\\ 2 = 0 then\n\t\t\t\t\ttotal := total + i\n\t\t\t\telse"
        )?;
        writeln!(
            text,
            "\t\t\t\t\tprint (\"step \" + i.out)\n\t\t\t\tend\n\t\t\t\ti := i + 1\n\t\t\tend\n\t\t\tstep_{} (n)",
            step + 1
        )?;
        writeln!(text, "\t\tensure\n\t\t\tgrown: total >= old total\n\t\tend")?;
    }
    Ok(text + "invariant\n\tnatural: total >= 0\nend\n")
}
