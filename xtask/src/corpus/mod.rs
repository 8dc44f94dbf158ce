//! Runs scoopc on checkouts of public inputs, and prints Markdown tables.

mod eiffel_base;
mod gobo;
mod outputs;
mod programs;
mod validity;

use crate::groove::{self, Groove};
use crate::measure::Scoopc;
use anyhow::{Result, ensure};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(arg_required_else_help = true)]
pub struct Options {
    /// A checkout of EiffelSoftware/es-libraries
    #[arg(long, value_name = "FOLDER")]
    es_libraries: Option<PathBuf>,
    /// A checkout of scottgw/concbench
    #[arg(long, value_name = "FOLDER")]
    concbench: Option<PathBuf>,
    /// A checkout of gobo-eiffel/gobo
    #[arg(long, value_name = "FOLDER")]
    gobo: Option<PathBuf>,
    /// The command that starts GROOVE's `Generator`
    #[arg(long, value_name = "COMMAND")]
    groove: Option<Groove>,
    #[command(flatten)]
    eiffel_base: eiffel_base::Options,
    #[command(flatten)]
    nets: crate::nets::Options,
    #[command(flatten)]
    contest: crate::contest::Options,
    #[command(flatten)]
    sv_comp: crate::sv_comp::Options,
    #[command(flatten)]
    lmntal: crate::lmntal::Options,
}

/// Counts the results that are not as expected.
#[derive(Default)]
pub struct Surprises(usize);

impl Surprises {
    /// `result`, marked unless it is as expected.
    pub fn unless(&mut self, is_expected: bool, result: impl std::fmt::Display) -> String {
        self.0 += usize::from(!is_expected);
        format!("{result}{}", if is_expected { "" } else { " (UNEXPECTED)" })
    }
}

pub fn run(options: &Options) -> Result<()> {
    let (scoopc, mut surprises) = (Scoopc::build()?, Surprises::default());
    if let Some(checkout) = &options.es_libraries {
        programs::eiffel_studio(
            &scoopc,
            &checkout.join("Src/examples/scoop"),
            &mut surprises,
        )?;
    }
    if let Some(checkout) = &options.concbench {
        programs::concbench(&scoopc, &checkout.join("scoop"), &mut surprises)?;
    }
    if let Some(checkout) = &options.gobo {
        validity::run(
            &scoopc,
            &checkout.join("tool/gecop/validation"),
            &mut surprises,
        )?;
        gobo::run(
            &scoopc,
            &checkout.join("tool/gecop/validation/semantics"),
            &mut surprises,
        )?;
    }
    options.eiffel_base.check(&scoopc, &mut surprises)?;
    if let Some(peer) = &options.groove {
        groove::compare_verdicts(peer, &scoopc, |agrees, found| {
            surprises.unless(agrees, found)
        })?;
    }
    surprises.0 += options.nets.check(&scoopc)? + options.sv_comp.check(&scoopc)?;
    options.contest.check(&mut surprises)?;
    options.lmntal.check(&scoopc, &mut surprises)?;
    ensure!(
        surprises.0 == 0,
        "{} results are not as expected",
        surprises.0
    );
    Ok(())
}
