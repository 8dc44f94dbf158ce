//! The table of nets and their known verdicts.

use anyhow::{Context, Result, bail};
use std::path::{Path, PathBuf};

pub struct Row {
    pub name: String,
    pub path: PathBuf,
    /// The initial state and the target, for a thread transition system.
    pub states: Option<[String; 2]>,
    pub is_safe: bool,
    pub set: String,
}

impl Row {
    /// Both scoopc and bfc take these.
    pub fn flags(&self) -> Vec<&str> {
        let states = self.states.iter();
        states
            .flat_map(|[init, target]| ["--init", init, "--target", target])
            .collect()
    }

    /// The same for all encodings of one question.
    pub fn instance(&self) -> (&str, &str) {
        let stem = self.name.trim_end_matches(".tts").trim_end_matches(".spec");
        (stem, self.states.as_ref().map_or("0/0", |[init, _]| init))
    }
}

pub fn read(table: &Path, folder: &Path) -> Result<Vec<Row>> {
    let text = std::fs::read_to_string(table).with_context(|| table.display().to_string())?;
    let rows = text.lines().skip(1).filter(|line| !line.trim().is_empty());
    rows.map(|line| {
        let fields: Vec<_> = line.split('\t').collect();
        let [name, init, target, verdict @ ("safe" | "violated"), set, ..] = fields[..] else {
            bail!("cannot read the row {line:?}");
        };
        Ok(Row {
            name: name.to_owned(),
            path: folder.join(name),
            states: (init != "-").then(|| [init, target].map(str::to_owned)),
            is_safe: verdict == "safe",
            set: set.to_owned(),
        })
    })
    .collect()
}
