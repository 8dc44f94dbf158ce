//! Tells the command where Z3 is: beside it, or else where the build has found or installed it.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let Ok(folder) = env::var("DEP_SCOOPC_Z3_FOLDER") else {
        return;
    };
    // For `cargo xtask dist`.
    println!("cargo::rustc-env=SCOOPC_Z3_FOLDER={folder}");
    let beside = match env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("windows") => return,
        Ok("macos") => "@executable_path",
        _ => "$ORIGIN",
    };
    for path in [beside, &folder] {
        // Unlike `-Wl,`, this does not split a path at its commas.
        for argument in ["-Xlinker", "-rpath", "-Xlinker", path] {
            println!("cargo::rustc-link-arg={argument}");
        }
    }
}
