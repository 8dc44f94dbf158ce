//! Finds the Z3 library to link to: the one that `SCOOPC_Z3` names, or else that of its makers'
//! wheel, installed into a folder of the user's, where it outlives the build.
//!
//! With a library it sets the cfg `has_z3`, and tells dependents its folder as
//! `DEP_SCOOPC_Z3_FOLDER`. Without one the build goes on, and nothing links to Z3.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};
use std::{env, fs, io};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const VERSION: &str = "5.4.1.0";

struct Wheel {
    /// The start and the end of the target triples that it serves.
    target: (&'static str, &'static str),
    platform: &'static str,
    sha256: &'static str,
}

const WHEELS: &[Wheel] = &[
    Wheel {
        target: ("x86_64", "linux-gnu"),
        platform: "manylinux_2_27_x86_64",
        sha256: "e680ce083683abca5d07c3e55c2f620ff9a29cb91c548eeeea27ae29e8060522",
    },
    Wheel {
        target: ("aarch64", "linux-gnu"),
        platform: "manylinux_2_38_aarch64",
        sha256: "f056cb9714bb7c56ad7d25d86786b5a42c8a3c80e68b11f39af5f469b5366395",
    },
    Wheel {
        target: ("riscv64", "linux-gnu"),
        platform: "manylinux_2_38_riscv64",
        sha256: "cfa234d71f3166840790143aae77bb9ffeabff6791e3fb2a0aeeb25ae5b97cf4",
    },
    Wheel {
        target: ("x86_64", "darwin"),
        platform: "macosx_13_0_x86_64",
        sha256: "c9f20b69171ea0cf0d693b91bf6a13ec595a3aed107dd9d8c55e8e08b7125ebc",
    },
    Wheel {
        target: ("aarch64", "darwin"),
        platform: "macosx_13_0_arm64",
        sha256: "9518a4cb03f49a38d4b1895b80910a12e0b0d144300472b95562426657396e01",
    },
    // These have no import library, which only the GNU and LLVM linkers can do without.
    Wheel {
        target: ("i686", "windows-gnu"),
        platform: "win32",
        sha256: "87cdfa6a6c3605431720c533985a60c6914c973f52efcaa590ceed089550d624",
    },
    Wheel {
        target: ("x86_64", "windows-gnu"),
        platform: "win_amd64",
        sha256: "4e32027ebc2077d1bb518113e370a1798746c1e7e2719144712ddd39c4e87ea6",
    },
    Wheel {
        target: ("aarch64", "windows-gnullvm"),
        platform: "win_arm64",
        sha256: "e7598a770d67f416c8d69de4c2e2f2898e849a2252c99fc8117598eb7370efff",
    },
];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=SCOOPC_Z3");
    println!("cargo::rustc-check-cfg=cfg(has_z3)");
    if env::var_os("CARGO_FEATURE_Z3").is_none() {
        return;
    }
    if let Err(cause) = link_z3() {
        println!(
            "cargo::warning=scoopc is built without Z3 ({cause}), so proofs that need it will give \
             `unknown`. To use a Z3 of your own, 5.3 or later, build with SCOOPC_Z3 naming its library."
        );
    }
}

fn link_z3() -> Result<()> {
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo set no OUT_DIR")?);
    let library = match env::var_os("SCOOPC_Z3") {
        Some(path) => fs::canonicalize(path).map_err(|cause| format!("SCOOPC_Z3: {cause}"))?,
        None => installed_library(&out_dir)?,
    };
    let folder = library.parent().ok_or("the library is in no folder")?;

    // `cargo run` and `cargo test` find shared libraries only inside the target folder.
    let links = out_dir.join("links");
    if links.exists() {
        fs::remove_dir_all(&links)?;
    }
    fs::create_dir(&links)?;
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name();
        if name.to_string_lossy().starts_with("libz3.") {
            link(&folder.join(&name), &links.join(&name))?;
        }
    }
    let linker_name = links.join(library_names()?[0]);
    if !linker_name.exists() {
        link(&library, &linker_name)?;
    }
    println!("cargo::rustc-link-search=native={}", links.display());
    println!("cargo::rustc-cfg=has_z3");
    println!("cargo::metadata=folder={}", folder.display());
    Ok(())
}

/// The name that the linker looks for, then the one that the loader does, if that is another.
fn library_names() -> Result<&'static [&'static str]> {
    Ok(match env::var("CARGO_CFG_TARGET_OS")?.as_str() {
        "macos" => &["libz3.dylib"],
        "windows" => &["libz3.dll"],
        _ => &["libz3.so", "libz3.so.5.4"],
    })
}

fn installed_library(out_dir: &Path) -> Result<PathBuf> {
    let target = env::var("TARGET")?;
    let wheel = WHEELS
        .iter()
        .find(|wheel| target.starts_with(wheel.target.0) && target.ends_with(wheel.target.1))
        .ok_or(format!("Z3 has no wheel for {target}"))?;
    let is_native = env::var("HOST")? == target;
    let folder = match data_folder() {
        Some(folder) if is_native && fs::create_dir_all(&folder).is_ok() => folder,
        _ => out_dir.to_owned(),
    };
    let names = library_names()?;
    let library = folder.join(names[0]);
    for name in names {
        println!("cargo::rerun-if-changed={}", folder.join(name).display());
    }
    if !library.exists() {
        let unpacked = out_dir.join("wheel");
        unpack(wheel, is_native, out_dir, &unpacked)?;
        // Another build may be doing the same, so the file appears whole or not at all.
        let draft = folder.join(format!("draft.{}", std::process::id()));
        fs::copy(unpacked.join("z3/lib").join(names[0]), &draft)?;
        backdate(&draft)?;
        fs::rename(&draft, &library)?;
        fs::remove_dir_all(&unpacked)?;
    }
    for name in &names[1..] {
        match fs::hard_link(&library, folder.join(name)) {
            Err(cause) if cause.kind() != io::ErrorKind::AlreadyExists => return Err(cause.into()),
            _ => {}
        }
    }
    Ok(library)
}

fn data_folder() -> Option<PathBuf> {
    let data = match env::var_os("XDG_DATA_HOME").map(PathBuf::from) {
        Some(data) if data.is_absolute() => data,
        _ => env::home_dir()?.join(".local/share"),
    };
    Some(data.join(format!("scoopc/z3-{VERSION}")))
}

/// A watched file that is newer than the start of this script would make cargo run it again.
fn backdate(path: &Path) -> io::Result<()> {
    let yesterday = SystemTime::now() - Duration::from_secs(86_400);
    let file = fs::File::options().write(true).open(path)?;
    file.set_modified(yesterday)
}

#[cfg(unix)]
fn link(original: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(original, link)
}

#[cfg(not(unix))]
fn link(original: &Path, link: &Path) -> io::Result<()> {
    fs::copy(original, link).map(drop)
}

fn unpack(wheel: &Wheel, is_native: bool, out_dir: &Path, destination: &Path) -> Result<()> {
    let requirements = out_dir.join("requirements.txt");
    let pin = format!("z3-solver=={VERSION} --hash=sha256:{}\n", wheel.sha256);
    fs::write(&requirements, pin)?;
    let mut pip = Command::new(if cfg!(windows) { "python" } else { "python3" });
    pip.args(["-m", "pip", "install", "--quiet", "--upgrade", "--no-deps"])
        .args(["--no-compile", "--only-binary=:all:", "--require-hashes"])
        .args(["--disable-pip-version-check", "--requirement"])
        .arg(requirements)
        .arg("--target")
        .arg(destination);
    // Left to itself, pip refuses a wheel for which this system is too old.
    if !is_native {
        pip.args(["--platform", wheel.platform]);
    }
    let output = pip.output().map_err(|cause| format!("python: {cause}"))?;
    if !output.status.success() {
        let errors = String::from_utf8_lossy(&output.stderr);
        return Err(errors.trim().lines().last().unwrap_or("pip failed").into());
    }
    Ok(())
}
