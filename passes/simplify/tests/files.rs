//! Simplifies each `files/NAME.ir`, and compares its procedures with those in `NAME.verdict` or
//! `NAME.everything`, whichever exist. `BLESS=1` rewrites these files.

use scoopc_simplify::{Keep, simplify};
use std::{fs, path::Path};

fn simplified(input: &Path, keep: Keep) -> String {
    let text = fs::read_to_string(input).unwrap();
    let program = scoopc_ir::parse("input.ir", text, &mut Default::default());
    let program = program.unwrap_or_else(|error| panic!("{input:?}: {}", error.message));
    let procs = simplify(&program, keep).procs.into_iter();
    procs.map(|(id, proc)| format!("{id} {proc:#}")).collect()
}

#[test]
fn each_file_simplifies_as_expected() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files");
    let mut compared = 0;
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let keep = match path.extension().and_then(|it| it.to_str()) {
            Some("verdict") => Keep::Verdict,
            Some("everything") => Keep::Everything,
            _ => continue,
        };
        let found = simplified(&path.with_extension("ir"), keep);
        if std::env::var_os("BLESS").is_some() {
            fs::write(&path, &found).unwrap();
        }
        let expected = fs::read_to_string(&path).unwrap().replace('\r', "");
        assert!(found == expected, "{path:?} differs from:\n{found}");
        compared += 1;
    }
    assert!(compared > 0);
}
