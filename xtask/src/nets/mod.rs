//! Coverability on a public corpus, beside bfc and MIST.

mod corpus;
mod times;
mod tools;
mod verdicts;

use crate::measure::Scoopc;
use anyhow::Result;
use std::path::PathBuf;

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// A table of nets, with the tab-separated columns file, init, target, verdict and set
    #[arg(long, value_name = "FILE", requires = "nets")]
    net_table: Option<PathBuf>,
    /// The folder of the files in the table
    #[arg(long, value_name = "FOLDER", requires = "net_table")]
    nets: Option<PathBuf>,
    /// bfc's binary
    #[arg(long, value_name = "PATH", requires = "nets")]
    bfc: Option<PathBuf>,
    /// MIST's binary
    #[arg(long, value_name = "PATH", requires = "nets")]
    mist: Option<PathBuf>,
    /// The CPU time that bfc and MIST get for each net
    #[arg(long, value_name = "SECONDS", default_value = "5")]
    peer_seconds: u32,
}

impl Options {
    fn rows(&self) -> Result<Option<Vec<corpus::Row>>> {
        let given = self.net_table.as_ref().zip(self.nets.as_ref());
        given
            .map(|(table, folder)| corpus::read(table, folder))
            .transpose()
    }

    /// Checks verdicts, evidence and exports, if there is a corpus. Gives the number of surprises.
    pub fn check(&self, scoopc: &Scoopc) -> Result<usize> {
        let Some(rows) = self.rows()? else {
            return Ok(0);
        };
        Ok(verdicts::own(scoopc, &rows)? + verdicts::exports(scoopc, self, &rows)?)
    }

    /// Compares times, if there is a corpus, and tells whether there is.
    pub fn compare_times(&self, scoopc: &Scoopc) -> Result<bool> {
        let rows = self.rows()?;
        rows.iter()
            .try_for_each(|rows| times::compare(scoopc, self, rows))?;
        Ok(rows.is_some())
    }
}
