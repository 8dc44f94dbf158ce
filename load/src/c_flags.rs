//! The flags of a C compiler that shape the program. All others are dropped, so none can make the
//! preprocessor write a file or run a plug-in.

use crate::reader::read_text;
use scoopc_c::DataModel;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// Each takes a path, joined to it or as the next word.
const WITH_PATH: [&str; 7] = [
    "-I",
    "-isystem",
    "-iquote",
    "-idirafter",
    "-include",
    "-imacros",
    "--sysroot=",
];
/// They only set macros, or choose the dialect.
const PLAIN: [&str; 10] = [
    "-ansi",
    "-nostdinc",
    "-trigraphs",
    "-fopenmp",
    "-ffreestanding",
    "-fgnu89-inline",
    "-fPIC",
    "-fpic",
    "-fPIE",
    "-fpie",
];
const PLAIN_PREFIXES: [&str; 10] = [
    "-std=", "-O", "-march=", "-mcx16", "-msse", "-mssse", "-mavx", "-mbmi", "-mpopcnt", "-mno-",
];
/// They change types in ways that are not modelled.
const REFUSED: [&str; 6] = [
    "-funsigned-char",
    "-fshort-enums",
    "-fshort-wchar",
    "-fpack-struct",
    "-funsigned-bitfields",
    "-mms-bitfields",
];

#[derive(Clone, Debug, Default)]
pub struct Flags {
    /// For the preprocessor, with paths from the working folder.
    pub arguments: Vec<OsString>,
    pub wraps: bool,
    pub unwinds: bool,
    pub data_model: Option<DataModel>,
}

/// A path that a command cannot take for an option, or for a file of options.
pub fn as_argument(path: &Path) -> PathBuf {
    match path.as_os_str().as_encoded_bytes().first() {
        None | Some(b'-' | b'@' | b'=' | b'$') => Path::new(".").join(path),
        Some(_) => path.to_owned(),
    }
}

/// The path from the working folder, if it is below that.
pub fn shortened(path: &Path) -> PathBuf {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(folder).unwrap_or(&path).to_owned()
}

/// An identifier, perhaps with parameters.
fn is_macro_name(name: &str) -> bool {
    let identifier = name.split_once('(').map_or(name, |it| it.0);
    identifier.starts_with(|it: char| !it.is_ascii_digit())
        && identifier
            .chars()
            .all(|it| it.is_alphanumeric() || "_$".contains(it))
}

pub fn split(line: &str) -> Result<Vec<String>, String> {
    shell_words::split(line).map_err(|_| format!("a quote is never closed in `{line}`"))
}

impl Flags {
    /// What the last `-D` of this name sets.
    pub fn value_of_macro(&self, name: &str) -> Option<&str> {
        let mut words = self.arguments.iter().rev().filter_map(|word| word.to_str());
        words.find_map(|word| match word.strip_prefix("-D")?.strip_prefix(name)? {
            "" => Some("1"),
            rest => rest.strip_prefix('='),
        })
    }
    /// Adds those among the words of a command that runs in `folder`. Fails with a clause.
    pub fn add(&mut self, words: &[String], folder: &Path) -> Result<(), String> {
        let mut expanded = Vec::new();
        for word in words {
            if let Some(file) = word.strip_prefix('@') {
                let text = read_text(&folder.join(file))
                    .map_err(|_| format!("cannot read the flags in {file}"))?;
                expanded.extend(split(&text)?);
            } else if let Some(list) = word.strip_prefix("-Wp,") {
                expanded.extend(list.split(',').map(str::to_owned));
            } else {
                expanded.push(word.clone());
            }
        }
        let mut words = expanded.iter().map(String::as_str);
        while let Some(word) = words.next() {
            let mut value_after = |flag: &str| match &word[flag.len()..] {
                "" => words.next().ok_or(format!("`{flag}` needs a value")),
                joined => Ok(joined),
            };
            match word {
                "-m32" => self.data_model = Some(DataModel::Ilp32),
                "-m64" => self.data_model = Some(DataModel::Lp64),
                "-fwrapv" | "-fno-strict-overflow" => self.wraps = true,
                "-fexceptions" | "-fno-exceptions" => self.unwinds = word == "-fexceptions",
                "-Xclang" | "-Xlinker" | "-Xassembler" | "-mllvm" | "-include-pch" => {
                    _ = words.next()
                }
                _ if REFUSED.iter().any(|it| word.starts_with(it)) => {
                    return Err(format!(
                        "`{word}` changes the types of C, which is not supported"
                    ));
                }
                _ if let Some(flag @ ("-D" | "-U")) = word.get(..2) => {
                    self.add_macro(flag, value_after(flag)?)?
                }
                _ if let Some(flag) = WITH_PATH.iter().find(|&it| word.starts_with(it)) => {
                    let (given, is_file) = (
                        Path::new(value_after(flag)?),
                        matches!(*flag, "-include" | "-imacros"),
                    );
                    let path = folder.join(given);
                    // A file that is not in the folder is looked for among the headers.
                    self.add_path(
                        flag,
                        &if is_file && !path.exists() {
                            given.to_owned()
                        } else {
                            shortened(&path)
                        },
                    );
                }
                _ if PLAIN.contains(&word)
                    || PLAIN_PREFIXES.iter().any(|it| word.starts_with(it)) =>
                {
                    self.arguments.push(word.into())
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// `flag` is `-D` or `-U`.
    pub fn add_macro(&mut self, flag: &str, definition: &str) -> Result<(), String> {
        let name = definition.split_once('=').map_or(definition, |it| it.0);
        if !is_macro_name(name) {
            return Err(format!(
                "`{name}` after `{flag}` is not the name of a macro"
            ));
        }
        self.arguments.push(format!("{flag}{definition}").into());
        Ok(())
    }

    pub fn add_path(&mut self, flag: &str, path: &Path) {
        self.arguments
            .extend([flag.trim_end_matches('=').into(), as_argument(path).into()]);
    }

    /// Only the folders that headers are looked for in.
    pub fn search_paths(&self) -> Flags {
        let pairs = self.arguments.windows(2);
        let pairs = pairs.filter(|pair| WITH_PATH[..4].iter().any(|flag| pair[0] == *flag));
        Flags {
            arguments: pairs.flatten().cloned().collect(),
            ..Flags::default()
        }
    }

    /// These, and then the others.
    pub fn before(&self, others: &Flags) -> Flags {
        Flags {
            arguments: [&self.arguments[..], &others.arguments].concat(),
            wraps: self.wraps || others.wraps,
            unwinds: self.unwinds || others.unwinds,
            data_model: others.data_model.or(self.data_model),
        }
    }
}
