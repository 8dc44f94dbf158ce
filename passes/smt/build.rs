//! Installs the Z3 library from its makers' wheel into a folder of the user's, where it outlives
//! the build. Nothing links to it: the solver loads it on first use.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const VERSION: &str = "5.4.1.0";
/// The SHA-256 of each wheel that may be installed.
const WHEELS: &[&str] = &[
    // Linux, x86-64
    "e680ce083683abca5d07c3e55c2f620ff9a29cb91c548eeeea27ae29e8060522",
];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=SCOOPC_Z3");
    let library = match env::var_os("SCOOPC_Z3") {
        Some(path) => Ok(PathBuf::from(path)),
        None => installed_library(),
    };
    match library {
        Ok(path) => println!("cargo::rustc-env=SCOOPC_BUILT_Z3={}", path.display()),
        Err(cause) => println!(
            "cargo::warning=Z3 was not installed ({cause}). Proofs that need it will give \
             `unknown` until SCOOPC_Z3 names the library of Z3 5.3 or later."
        ),
    }
}

fn installed_library() -> Result<PathBuf, String> {
    let name = match env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("macos") => "libz3.dylib",
        _ => "libz3.so",
    };
    let scratch = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo set no OUT_DIR")?);
    let home = env::home_dir().map(|home| home.join(".local/share"));
    let data = env::var_os("XDG_DATA_HOME").map(PathBuf::from);
    let folder = (data.filter(|data| data.is_absolute()).or(home))
        .map(|data| data.join(format!("scoopc/z3-{VERSION}")))
        .filter(|folder| fs::create_dir_all(folder).is_ok())
        .unwrap_or(scratch.clone());
    let library = folder.join(name);
    println!("cargo::rerun-if-changed={}", library.display());
    if !library.exists() {
        let wheel = scratch.join("wheel");
        unpack_wheel(&scratch, &wheel)?;
        // Another build may be doing the same, so the file appears whole or not at all.
        let draft = folder.join(format!("{name}.{}", std::process::id()));
        fs::copy(wheel.join("z3/lib").join(name), &draft)
            .and_then(|_| fs::rename(&draft, &library))
            .and_then(|()| fs::remove_dir_all(&wheel))
            .and_then(|()| backdate(&library))
            .map_err(|cause| cause.to_string())?;
    }
    Ok(library)
}

/// A watched file that is newer than the start of this script would make cargo run it again.
fn backdate(path: &Path) -> std::io::Result<()> {
    let yesterday = std::time::SystemTime::now() - std::time::Duration::from_secs(86_400);
    fs::File::open(path)?.set_modified(yesterday)
}

fn unpack_wheel(scratch: &Path, target: &Path) -> Result<(), String> {
    let requirements = scratch.join("requirements.txt");
    let hashes = WHEELS.iter().map(|hash| format!(" --hash=sha256:{hash}"));
    let line = format!("z3-solver=={VERSION}{}\n", hashes.collect::<String>());
    fs::write(&requirements, line).map_err(|cause| cause.to_string())?;
    let output = Command::new("python3")
        .args(["-m", "pip", "install", "--quiet", "--upgrade", "--no-deps"])
        .args(["--no-compile", "--only-binary=:all:", "--require-hashes"])
        .args(["--disable-pip-version-check", "--requirement"])
        .arg(requirements)
        .arg("--target")
        .arg(target)
        .output()
        .map_err(|cause| format!("python3: {cause}"))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    match output.status.success() {
        true => Ok(()),
        false => Err(errors.trim().lines().last().unwrap_or("pip").to_owned()),
    }
}
