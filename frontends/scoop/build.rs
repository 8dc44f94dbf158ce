//! Generates the parser, and the table of the base library's files.

use std::{env, error::Error, fmt::Write, fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    lalrpop::Configuration::new()
        .emit_rerun_directives(true)
        .set_in_dir("src")
        .process()?;

    println!("cargo:rerun-if-changed=library");
    let mut files = Vec::new();
    for folder in fs::read_dir(Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("library"))? {
        let folder = folder?;
        for file in fs::read_dir(folder.path())? {
            let path = file?.path();
            let stem = path.file_stem().unwrap_or_default();
            files.push((
                stem.to_string_lossy().into_owned(),
                folder.file_name(),
                path,
            ));
        }
    }
    files.sort();
    let mut table = String::from("&[\n");
    for (class, folder, path) in files {
        writeln!(table, "({class:?}, {folder:?}, include_str!({path:?})),")?;
    }
    let output = Path::new(&env::var("OUT_DIR")?).join("library_files.rs");
    Ok(fs::write(output, table + "]")?)
}
