//! Reading EiffelStudio's project files.

use super::condition::{Variables, children};
use super::{MAX_FOLDER_DEPTH, Project, collect_classes, normalized};
use crate::Files;
use crate::error::{Error, Pos, Result, bail};
use crate::model::{Origin, System};
use regex_lite::Regex;
use roxmltree::{Document, Node};
use std::path::{Path, PathBuf};

/// The libraries that the embedded one stands for.
const REPLACED_LIBRARIES: [&str; 5] = ["base", "elks", "free_elks", "time", "base_extension"];

/// The first version of the format in which `across ... as` names the item.
const ITEM_ITERATION_VERSION: u32 = 22;

/// The XML parser recurses on elements.
const MAX_NESTING: usize = 64;

pub fn read(
    path: &Path,
    target: Option<&str>,
    files: &dyn Files,
    system: &mut System,
    project: &mut Project,
) -> Result<()> {
    let mut libraries = Vec::new();
    Ecf::open(path, system, files, |ecf, document| {
        ecf.read_system(document, target, project, &mut libraries)
    })?;
    let mut seen = vec![normalized(path)];
    while let Some(library) = libraries.pop() {
        if !seen.contains(&library) {
            Ecf::open(&library, system, files, |ecf, document| {
                let target = ecf.target(document, document.attribute("library_target"))?;
                ecf.read_groups(
                    &ecf.ancestry(document, target)?,
                    &mut project.library_files,
                    &mut libraries,
                )
            })?;
            seen.push(library);
        }
    }
    Ok(())
}

struct Ecf<'e> {
    folder: &'e Path,
    file: u32,
    files: &'e dyn Files,
}

struct FileRule {
    excluded: Vec<Regex>,
    included: Vec<Regex>,
}

impl Ecf<'_> {
    fn open(
        path: &Path,
        system: &mut System,
        files: &dyn Files,
        read: impl for<'x> FnOnce(&Ecf, Node<'x, 'x>) -> Result<()>,
    ) -> Result<()> {
        let (text, file) = system.read_file(path, Origin::User)?;
        if nesting(text) > MAX_NESTING {
            bail!(
                Pos {
                    file,
                    ..Pos::default()
                },
                "elements nest over {MAX_NESTING} deep"
            );
        }
        let document = Document::parse(text).map_err(|error| {
            let lines = text
                .split_inclusive('\n')
                .take(error.pos().row as usize - 1);
            let start: usize = lines.map(str::len).sum();
            let column = text[start..]
                .char_indices()
                .nth(error.pos().col as usize - 1);
            let offset = (start + column.map_or(0, |(index, _)| index)) as u32;
            Error::at(
                Pos {
                    file,
                    offset,
                    ..Pos::default()
                },
                format!("malformed XML: {error}"),
            )
        })?;
        let folder = path.parent().unwrap_or(Path::new(""));
        read(
            &Ecf {
                folder,
                file,
                files,
            },
            document.root_element(),
        )
    }

    fn pos(&self, node: Node) -> Pos {
        Pos {
            file: self.file,
            offset: node.range().start as u32,
            ..Pos::default()
        }
    }

    fn read_system<'x>(
        &self,
        system: Node<'x, 'x>,
        name: Option<&str>,
        project: &mut Project,
        libraries: &mut Vec<PathBuf>,
    ) -> Result<()> {
        let targets = self.ancestry(system, self.target(system, name)?)?;
        let last = |name| {
            Vec::from_iter(
                targets
                    .iter()
                    .rev()
                    .flat_map(move |&target| children(target, name)),
            )
        };
        if let Some(root) = last("root").first()
            && let Some(class) = root.attribute("class")
        {
            let name = root
                .attribute("feature")
                .map_or(class.into(), |feature| format!("{class}.{feature}"));
            project.root = Some((name, self.pos(*root)));
        }
        let version = system
            .tag_name()
            .namespace()
            .and_then(|name| name.rsplit('-').nth(1)?.parse::<u32>().ok());
        let is_obsolete = last("option")
            .iter()
            .find_map(|option| option.attribute("is_obsolete_iteration"));
        project.iterates_items = is_obsolete
            .map_or(version >= Some(ITEM_ITERATION_VERSION), |value| {
                value == "false"
            });
        self.read_groups(&targets, &mut project.class_files, libraries)
    }

    /// Without a name, the first target that can be run, or whose faulty ancestry hides that.
    fn target<'x>(&self, system: Node<'x, 'x>, name: Option<&str>) -> Result<Node<'x, 'x>> {
        let targets: Vec<Node> = children(system, "target").collect();
        let has_root = |&target: &Node<'x, 'x>| {
            children(target, "root").any(|root| root.has_attribute("class"))
        };
        let is_runnable = |target: &&Node<'x, 'x>| {
            target.attribute("abstract") != Some("true")
                && self
                    .ancestry(system, **target)
                    .map_or(true, |all| all.iter().any(has_root))
        };
        let found = match name {
            Some(name) => named(system, name),
            None => targets
                .iter()
                .find(is_runnable)
                .or(targets.first())
                .copied(),
        };
        match (found, name) {
            (Some(target), _) => Ok(target),
            (None, None) => bail!(self.pos(system), "this file has no target"),
            (None, Some(name)) => {
                let names: Vec<&str> = targets
                    .iter()
                    .filter_map(|target| target.attribute("name"))
                    .collect();
                bail!(
                    self.pos(system),
                    "there is no target `{name}`; the targets are: {}",
                    names.join(", ")
                )
            }
        }
    }

    /// A target with those that it extends, which come first.
    fn ancestry<'x>(
        &self,
        system: Node<'x, 'x>,
        target: Node<'x, 'x>,
    ) -> Result<Vec<Node<'x, 'x>>> {
        let mut targets = vec![target];
        while let Some(name) = targets[0].attribute("extends") {
            match named(system, name) {
                _ if targets[0].has_attribute("extends_location") => {
                    bail!(
                        self.pos(targets[0]),
                        "extending a target of another file is not supported"
                    )
                }
                Some(parent) if targets.contains(&parent) => {
                    bail!(self.pos(parent), "this target extends itself")
                }
                Some(parent) => targets.insert(0, parent),
                None => bail!(
                    self.pos(targets[0]),
                    "there is no target `{name}` to extend"
                ),
            }
        }
        Ok(targets)
    }

    fn read_groups(
        &self,
        targets: &[Node],
        classes: &mut Vec<PathBuf>,
        libraries: &mut Vec<PathBuf>,
    ) -> Result<()> {
        let mut variables = Variables {
            declared: Default::default(),
            files: self.files,
        };
        let own_folder = ("ecf_config_path".into(), ".".into());
        variables.declared.extend([own_folder]);
        for variable in targets
            .iter()
            .flat_map(|&target| children(target, "variable"))
        {
            if let (Some(name), Some(value)) =
                (variable.attribute("name"), variable.attribute("value"))
            {
                let value = variables.expand(value).unwrap_or_else(|_| value.into());
                variables.declared.insert(name.to_lowercase(), value);
            }
        }
        let mut rules = Vec::new();
        for &target in targets {
            self.refuse_new_names(target)?;
            rules.extend(self.file_rules(target, &variables)?);
        }
        let rules: Vec<&FileRule> = rules.iter().collect();
        for group in targets
            .iter()
            .flat_map(Node::children)
            .filter(|&group| variables.enables(group))
        {
            match group.tag_name().name() {
                "cluster" | "override" => {
                    self.read_cluster(group, self.folder, &rules, &variables, classes)?
                }
                "library" => {
                    if let Some(path) = self.source_library(group, &variables) {
                        self.refuse_new_names(group)?;
                        libraries.push(path);
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Without its renamings, a name could silently stand for another class.
    fn refuse_new_names(&self, group: Node) -> Result<()> {
        if group
            .attribute("prefix")
            .is_some_and(|prefix| !prefix.is_empty())
        {
            bail!(self.pos(group), "a prefix for class names is not supported");
        }
        for kind in ["renaming", "mapping"] {
            if let Some(node) = children(group, kind).next() {
                bail!(
                    self.pos(node),
                    "the {kind} of a class name is not supported"
                );
            }
        }
        Ok(())
    }

    /// `$|` stands for `parent`, the folder of the enclosing cluster.
    fn location(
        &self,
        group: Node,
        parent: &Path,
        variables: &Variables,
    ) -> std::result::Result<PathBuf, String> {
        let written = group.attribute("location").unwrap_or(".");
        let (base, rest) = written
            .strip_prefix("$|")
            .map_or((self.folder, written), |rest| (parent, rest));
        Ok(normalized(
            &base.join(variables.expand(rest)?.replace('\\', "/")),
        ))
    }

    fn source_library(&self, library: Node, variables: &Variables) -> Option<PathBuf> {
        let path = self.location(library, self.folder, variables).ok()?;
        let folder = path.parent()?.file_name().and_then(|name| name.to_str());
        let is_replaced = [library.attribute("name"), folder]
            .iter()
            .flatten()
            .any(|name| REPLACED_LIBRARIES.contains(name));
        (!is_replaced && self.files.read(&path).is_ok()).then_some(path)
    }

    fn read_cluster(
        &self,
        cluster: Node,
        parent: &Path,
        outer: &[&FileRule],
        variables: &Variables,
        classes: &mut Vec<PathBuf>,
    ) -> Result<()> {
        let folder = match self.location(cluster, parent, variables) {
            Ok(folder) if self.files.is_folder(&folder) => folder,
            Ok(folder) => bail!(
                self.pos(cluster),
                "the cluster's folder {} does not exist",
                folder.display()
            ),
            Err(name) => bail!(self.pos(cluster), "the variable `{name}` has no value"),
        };
        self.refuse_new_names(cluster)?;
        let own = self.file_rules(cluster, variables)?;
        let rules: Vec<&FileRule> = outer.iter().copied().chain(&own).collect();
        let is_wanted = |path: &str| {
            let matches =
                |patterns: &[Regex]| patterns.iter().any(|pattern| pattern.is_match(path));
            !rules.iter().any(|rule| matches(&rule.excluded))
                || rules.iter().any(|rule| matches(&rule.included))
        };
        let depth = if cluster.attribute("recursive") == Some("true") {
            MAX_FOLDER_DEPTH
        } else {
            0
        };
        collect_classes(&folder, "", depth, self.files, &is_wanted, classes)?;
        for inner in children(cluster, "cluster").filter(|&inner| variables.enables(inner)) {
            self.read_cluster(inner, &folder, &rules, variables, classes)?;
        }
        Ok(())
    }

    fn file_rules(&self, parent: Node, variables: &Variables) -> Result<Vec<FileRule>> {
        let patterns = |rule, name| {
            let compile = |pattern: Node| {
                let invalid = |error| {
                    Error::at(
                        self.pos(pattern),
                        format!("invalid regular expression: {error}"),
                    )
                };
                Regex::new(pattern.text().unwrap_or_default().trim()).map_err(invalid)
            };
            children(rule, name)
                .map(compile)
                .collect::<Result<Vec<Regex>>>()
        };
        let rules = children(parent, "file_rule").filter(|&rule| variables.enables(rule));
        rules
            .map(|rule| {
                Ok(FileRule {
                    excluded: patterns(rule, "exclude")?,
                    included: patterns(rule, "include")?,
                })
            })
            .collect()
    }
}

fn named<'x>(system: Node<'x, 'x>, name: &str) -> Option<Node<'x, 'x>> {
    children(system, "target").find(|target| {
        target
            .attribute("name")
            .is_some_and(|own| own.eq_ignore_ascii_case(name))
    })
}

/// How deeply the elements of a text nest, judging by its tags alone.
fn nesting(text: &str) -> usize {
    let (mut depth, mut deepest) = (0_usize, 0);
    for tag in text
        .split('<')
        .skip(1)
        .map(|rest| rest.split('>').next().unwrap_or(rest))
    {
        if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !tag.starts_with(['!', '?']) && !tag.ends_with('/') {
            depth += 1;
        }
        deepest = deepest.max(depth);
    }
    deepest
}
