//! The embedded base library.

use scoopc_ir::Type;
use std::borrow::Cow;

/// Each class with its folder and text, sorted by name.
const FILES: &[(&str, &str, &str)] = include!(concat!(env!("OUT_DIR"), "/library_files.rs"));

/// May the EiffelBase class of this name have a feature that ours lacks? The missing features of
/// the usual parents are listed, so that a misspelt name in their heirs is an error.
pub fn may_lack(class: &str, feature: &str) -> bool {
    let missing = match class {
        "any" | "comparable" | "part_comparable" | "hashable" | "numeric" | "debug_output" => "",
        "iterable" | "iteration_cursor" | "repeatable" | "cell" | "math_const" => "",
        "table_iterable" | "table_iteration_cursor" | "refactoring_helper" => "",
        "shared_execution_environment" | "double_math" | "readable_indexable" => "",
        "arguments" | "arguments_32" => return feature.contains("option"),
        "execution_environment" => {
            "available_cpu_count change_working_directory change_working_path \
             current_working_directory current_working_path default_shell get home_directory_name \
             home_directory_path item launch put return_code root_directory_name \
             starting_environment starting_environment_variables system temporary_directory_path \
             user_directory_name user_directory_path"
        }
        _ => return true,
    };
    missing.split(' ').any(|name| name == feature)
}

/// The class that serves for another. Beside the real EiffelBase, only the short names do.
pub fn unaliased(name: &str, uses_eiffel_base: bool) -> &str {
    match name {
        "integer" => "integer_32",
        "natural" => "natural_32",
        "real" => "real_32",
        "double" => "real_64",
        "character" => "character_8",
        "wide_character" => "character_32",
        "string" => "string_8",
        "readable_string" => "readable_string_8",
        "immutable_string" => "immutable_string_8",
        "io_medium" => "file",
        "console" => "std_files",
        "internal" => "reflector",
        _ if uses_eiffel_base => name,

        "linear" | "bilinear" | "sequence" | "chain" | "dynamic_chain" | "dynamic_list" => "list",
        "finite" | "traversable" => "container",
        "linked_list_iteration_cursor" | "two_way_list_iteration_cursor" => "cell_iteration_cursor",
        "arrayed_list_iteration_cursor" | "array_iteration_cursor" => "area_iteration_cursor",
        "arrayed_list_cursor" => "cursor",
        _ => name,
    }
}

/// Is the real class of this name used where it is on the disk? The kernel, and what reaches the
/// operating system, are always the embedded ones.
pub fn gives_way(name: &str) -> bool {
    template(name).is_none_or(|(folder, _)| {
        matches!(
            folder,
            "structures" | "cursors" | "text" | "format" | "time"
        )
    })
}

/// See [`super::Class::is_model`].
pub fn is_model(name: &str) -> bool {
    let is_exact = matches!(name, "cell" | "linkable" | "readable_indexable" | "numeral");
    !is_exact
        && template(name)
            .is_some_and(|(folder, _)| matches!(folder, "structures" | "text" | "files"))
}

pub fn basic_type(name: &str) -> Option<Type> {
    Some(match name.split_once('_') {
        None if name == "boolean" => Type::Bool,
        None if name == "pointer" => Type::int(64, false),
        Some(("primitive", "text")) => Type::Text,
        Some(("real", "32")) => Type::F32,
        Some(("real", "64")) => Type::F64,
        Some(("character", bits @ ("8" | "32"))) => Type::int(bits.parse().ok()?, false),
        Some((family @ ("integer" | "natural"), bits @ ("8" | "16" | "32" | "64"))) => {
            Type::int(bits.parse().ok()?, family == "integer")
        }
        _ => return None,
    })
}

fn file(name: &str) -> Option<(&'static str, &'static str)> {
    let index = FILES.binary_search_by_key(&name, |file| file.0).ok()?;
    Some((FILES[index].1, FILES[index].2))
}

/// The folder and the file of a class. The sized variants of a class share one, `NAME_n.e`.
fn template(name: &str) -> Option<(&'static str, &'static str)> {
    file(name).filter(|_| !name.ends_with("_n")).or_else(|| {
        let (family, bits) = name.rsplit_once('_')?;
        let is_string = family.ends_with("string") && matches!(bits, "8" | "32");
        (is_string || basic_type(name).is_some()).then_some(())?;
        file(&format!("{}_n", family.replace("natural", "integer")))
    })
}

/// The text of a class. In a template, `SIZED` stands for the class and `_N` for its size.
pub fn text(name: &str) -> Option<Cow<'static, str>> {
    let (_, text) = template(name)?;
    Some(
        match name.rsplit_once('_').filter(|_| file(name).is_none()) {
            Some((_, bits)) => {
                let sized = text.replace("_N", &format!("_{bits}"));
                sized.replace("SIZED", &name.to_uppercase()).into()
            }
            None => text.into(),
        },
    )
}

#[cfg(test)]
mod tests {
    use crate::{Files, check::Checker, model::BASE, model::System};
    use std::{io, path::Path, path::PathBuf};

    struct NoFiles;

    impl Files for NoFiles {
        fn read(&self, _: &Path) -> io::Result<String> {
            Err(io::ErrorKind::NotFound.into())
        }

        fn list(&self, _: &Path) -> io::Result<Vec<PathBuf>> {
            Err(io::ErrorKind::NotFound.into())
        }

        fn is_folder(&self, _: &Path) -> bool {
            false
        }

        fn variable(&self, _: &str) -> Option<String> {
            None
        }
    }

    #[test]
    fn every_class_is_valid() {
        let arena = bumpalo::Bump::new();
        let mut checker = Checker::new(System::new(&arena, &NoFiles));
        for (file, ..) in super::FILES {
            let sized = ["8", "16", "32", "64"]
                .map(|bits| format!("{}_{bits}", file.trim_end_matches("_n")));
            let naturals = sized.clone().map(|name| name.replace("integer", "natural"));
            let names = sized
                .iter()
                .chain(&naturals)
                .map(|name| &*arena.alloc_str(name))
                .chain([*file]);
            let classes: Vec<_> = names
                .filter_map(|name| checker.system.find_class(name, BASE))
                .collect();
            assert!(!classes.is_empty(), "{file}: {:?}", checker.system.errors);
            for class in classes {
                let outcome = checker.check_class(class);
                checker.system.report(outcome);
            }
        }
        let errors = checker.system.errors.iter().map(|error| {
            let pos = error.pos.unwrap_or_default();
            format!(
                "{}:{}: {}",
                checker.system.files[pos.file as usize].name, pos.line, error.message
            )
        });
        assert_eq!(errors.collect::<Vec<_>>().join("\n"), "");
    }
}
