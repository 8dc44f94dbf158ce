//! The place/transition nets of the Model Checking Contest, beside a plain search and SMPT.

mod agreement;
mod times;

use crate::corpus::Surprises;
use crate::measure::Scoopc;
use anyhow::Result;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// A checkout of yanntm/pnmcc-models-2017, with archives such as Kanban-PT-0500.tgz
    #[arg(long, value_name = "FOLDER")]
    contest: Option<PathBuf>,
    /// The examinations to time, besides deadlock
    #[arg(long, value_name = "NAME", default_value = "ReachabilityCardinality")]
    examination: Vec<String>,
    /// Time only one in so many formulas
    #[arg(long, value_name = "N", default_value = "1")]
    one_formula_in: std::num::NonZeroUsize,
    /// A checkout of nicolasAmat/SMPT. It needs `z3` on the PATH.
    #[arg(long, value_name = "FOLDER", requires = "contest")]
    smpt: Option<PathBuf>,
}

struct Instance {
    name: String,
    folder: TempDir,
}

impl Instance {
    fn unpack(checkout: &Path, name: &str) -> Result<Instance> {
        let (name, folder) = (name.to_owned(), tempfile::tempdir()?);
        let archive = std::fs::File::open(checkout.join(format!("{name}.tgz")))?;
        tar::Archive::new(flate2::read::GzDecoder::new(archive)).unpack(&folder)?;
        Ok(Instance { name, folder })
    }

    fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(&self.name).join(name)
    }
}

/// The instances of each family, with the numbers in their names in ascending order.
fn families(checkout: &Path) -> Result<Vec<Vec<String>>> {
    let mut families = BTreeMap::<String, Vec<String>>::new();
    for entry in std::fs::read_dir(checkout)? {
        let file = entry?.file_name().to_string_lossy().into_owned();
        if let Some(name) = file.strip_suffix(".tgz")
            && let Some((family, _)) = name.split_once("-PT-")
        {
            (families.entry(family.to_owned()).or_default()).push(name.to_owned());
        }
    }
    let key = |name: &String| {
        let runs = (name.as_bytes()).chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        let runs = runs.map(|run| String::from_utf8_lossy(run).into_owned());
        Vec::from_iter(runs.map(|run| run.parse::<u64>().map_err(|_| run)))
    };
    families
        .values_mut()
        .for_each(|names| names.sort_by_key(key));
    Ok(families.into_values().collect())
}

impl Options {
    /// Checks the smallest instance of each family, if there is a checkout.
    pub fn check(&self, surprises: &mut Surprises) -> Result<()> {
        let Some(checkout) = &self.contest else {
            return Ok(());
        };
        let smallest = families(checkout)?.into_iter();
        agreement::check(
            smallest.map(|names| Instance::unpack(checkout, &names[0])),
            surprises,
        )
    }

    /// Times the middle instance of each family, if there is a checkout, and tells whether there is.
    pub fn compare_times(&self, scoopc: &Scoopc) -> Result<bool> {
        let Some(checkout) = &self.contest else {
            return Ok(false);
        };
        let middle = families(checkout)?.into_iter();
        let middle = middle.map(|names| Instance::unpack(checkout, &names[names.len() / 2]));
        times::compare(scoopc, self, middle).map(|()| true)
    }
}
