//! An archive of the release binary, with the Z3 library beside it.

use crate::measure::{Scoopc, in_folder, measure, project};
use anyhow::{Context, Result, bail};
use flate2::Compression;
use flate2::write::GzEncoder;
use std::env::consts::{ARCH, OS};
use std::path::{Path, PathBuf};

const NOTICE: &str = "The library libz3 is Z3, Copyright (c) Microsoft Corporation. It is under the MIT licence,\n\
    with the same permission notice and terms as those in LICENSE.\n";

/// The library that the binary is linked to, under the name that the loader looks for.
fn installed_z3() -> Result<PathBuf> {
    let built = measure(
        &mut in_folder(
            env!("CARGO"),
            "build --release --quiet --package scoopc --message-format json",
        ),
        "",
    )?;
    let messages = built
        .stdout
        .lines()
        .filter_map(|line| serde_json::from_str::<serde_json::Value>(line).ok());
    let mut variables =
        messages.flat_map(|message| message["env"].as_array().cloned().unwrap_or_default());
    let folder = variables
        .find(|variable| variable[0] == "SCOOPC_Z3_FOLDER")
        .and_then(|variable| variable[1].as_str().map(PathBuf::from))
        .context("the build has no Z3")?;
    for entry in std::fs::read_dir(&folder)? {
        let entry = entry?;
        if is_loader_name(&entry.file_name().to_string_lossy()) {
            return Ok(entry.path());
        }
    }
    bail!("{} has no shared library of Z3", folder.display())
}

/// On Linux, Z3's soname has the major and the minor version.
fn is_loader_name(name: &str) -> bool {
    match name.strip_prefix("libz3.so.") {
        Some(version) => version.split('.').count() == 2,
        None => name == "libz3.dylib" || name == "libz3.dll",
    }
}

pub fn run() -> Result<()> {
    let scoopc = Scoopc::build()?;
    let z3 = installed_z3()?;
    let name = format!("scoopc-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION"));
    let folder = scoopc
        .path()
        .parent()
        .context("the binary is in no folder")?;
    let draft = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    let mut archive = tar::Builder::new(GzEncoder::new(draft, Compression::default()));
    archive.mode(tar::HeaderMode::Deterministic);
    let own = ["README.md", "LICENSE"].map(|file| project().join(file));
    for file in [scoopc.path(), &z3]
        .into_iter()
        .chain(own.iter().map(|path| path.as_path()))
    {
        let inside = Path::new(&name).join(file.file_name().unwrap_or_default());
        archive
            .append_path_with_name(file, inside)
            .with_context(|| format!("cannot pack {}", file.display()))?;
    }
    let notice = tempfile::NamedTempFile::new()?;
    std::fs::write(&notice, NOTICE)?;
    archive.append_path_with_name(&notice, Path::new(&name).join("NOTICE"))?;
    for part in ["docs", "examples"] {
        archive.append_dir_all(Path::new(&name).join(part), project().join(part))?;
    }
    let path = folder.join(format!("{name}.tar.gz"));
    archive.into_inner()?.finish()?.persist(&path)?;
    println!("{}", path.display());
    Ok(())
}
