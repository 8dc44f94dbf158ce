//! From EiffelStudio's project files to groups of classes.

use super::condition::{Build, Variables, regex};
use super::element::Element;
use super::target::{self, Target, with_options};
use super::{MAX_FOLDER_DEPTH, Project, collect_classes};
use crate::error::{Result, bail};
use crate::model::{BASE, ClassFile, Group, GroupId, Origin, Renaming, Settings, System, USERS};
use foldhash::HashMap;
use regex_lite::Regex;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// The libraries that the embedded one stands for.
const REPLACED_LIBRARIES: [&str; 4] = ["base", "time", "base_extension", "testing"];

/// Other implementations of the base library, whose files are of no use here.
const OTHER_KERNELS: [&str; 2] = ["elks", "free_elks"];

pub fn read(
    path: &Path,
    name: Option<&str>,
    system: &mut System,
    project: &mut Project,
) -> Result<()> {
    let (file, path) = target::open(path, &Build::default(), system)?;
    let target = Target::choose(&file, name, &Build::default(), system)?;
    if let Some(root) = target.root() {
        let class = root.get("class").unwrap_or_default();
        let name = root
            .get("feature")
            .map_or(class.into(), |it| format!("{class}.{it}"));
        project.root = Some((name, root.pos));
    }
    project.orders_reals = target.orders_reals();
    let mut reader = Reader::new(target.build(system.disk)?, system, project);
    reader.application = target.settings();
    reader.libraries.insert(path, USERS);
    reader.read_groups(&target, USERS, target.settings())?;
    reader.apply_overrides();
    Ok(())
}

/// Makes the files of the real EiffelBase known.
pub fn read_eiffel_base(path: &Path, system: &mut System, project: &mut Project) -> Result<()> {
    let build = Build {
        platform: "unix".into(),
        void_safety: "all".into(),
        ..Build::default()
    };
    Reader::new(build, system, project)
        .read_library(path, true, None)
        .map(drop)
}

struct Reader<'r, 'a> {
    system: &'r mut System<'a>,
    project: &'r mut Project,
    build: Build,
    application: Settings,
    /// By the path of their `.ecf`.
    libraries: HashMap<PathBuf, GroupId>,
    /// The libraries of the application, by name.
    named_libraries: Vec<(String, GroupId)>,
    /// The classes of its override clusters, each with the groups it is for; none stands for all.
    overrides: Vec<(String, Vec<String>)>,
}

struct FileRule {
    excluded: Vec<Regex>,
    included: Vec<Regex>,
}

/// What a cluster has from the one that encloses it, or from its target.
#[derive(Clone)]
struct Surroundings {
    group: GroupId,
    folder: PathBuf,
    rules: Vec<Rc<FileRule>>,
    settings: Settings,
}

fn renaming(group: &Element) -> Renaming {
    let pairs = group
        .all("renaming")
        .map(|it| (it.word("old_name"), it.word("new_name")));
    Renaming {
        prefix: group.word("prefix"),
        old_and_new: pairs.collect(),
    }
}

fn file_rules<'e>(
    rules: impl Iterator<Item = &'e Rc<Element>>,
    variables: &Variables,
) -> Result<Vec<Rc<FileRule>>> {
    let mut enabled = Vec::new();
    for rule in rules {
        let patterns = |name| {
            rule.all(name)
                .map(|it| regex(&it.text, it))
                .collect::<Result<_>>()
        };
        if variables.enables(rule)? {
            enabled.push(Rc::new(FileRule {
                excluded: patterns("exclude")?,
                included: patterns("include")?,
            }));
        }
    }
    Ok(enabled)
}

impl<'r, 'a> Reader<'r, 'a> {
    fn new(build: Build, system: &'r mut System<'a>, project: &'r mut Project) -> Self {
        Reader {
            system,
            project,
            build,
            application: Settings::default(),
            libraries: HashMap::default(),
            named_libraries: Vec::new(),
            overrides: Vec::new(),
        }
    }

    fn read_groups(&mut self, target: &Target, group: GroupId, settings: Settings) -> Result<()> {
        let build = self.build.clone();
        let variables = target.variables(&build, self.system.disk);
        if group != BASE {
            let mappings = target
                .all("mapping")
                .map(|it| (it.word("old_name"), it.word("new_name")));
            self.system.groups[group].mappings.extend(mappings);
        }
        let rules = file_rules(target.all("file_rule"), &variables)?;
        for element in target.groups() {
            if element.name != "library" {
                let (folder, rules, settings) =
                    (element.folder.clone(), rules.clone(), settings.clone());
                self.read_cluster(
                    element,
                    Surroundings {
                        group,
                        folder,
                        rules,
                        settings,
                    },
                    &variables,
                )?;
            } else if variables.enables(element)?
                && let Some(library) = self.library(element, &variables)?
            {
                self.system.groups[group]
                    .libraries
                    .push((library, renaming(element)));
                if group == USERS {
                    self.named_libraries.push((element.word("name"), library));
                }
            }
        }
        Ok(())
    }

    /// None if it is not on the disk: its classes are then unknown.
    fn library(&mut self, element: &Element, variables: &Variables) -> Result<Option<GroupId>> {
        let location = element.word("location");
        let file = location.rsplit(['/', '\\', ':']).next().unwrap_or_default();
        let stem = file.split(['.', '-']).next().unwrap_or_default();
        let is_among =
            |names: &[&str]| names.contains(&stem) || names.contains(&&*element.word("name"));
        if is_among(&OTHER_KERNELS) {
            return Ok(Some(BASE));
        }
        let is_replaced = REPLACED_LIBRARIES.contains(&stem) || is_among(&["base"]);
        let found = variables
            .path(element, "location", &element.folder)
            .ok()
            .and_then(|path| {
                // Releases since 16.05 have merged `base-safe.ecf` and its like into `base.ecf`.
                let merged = path.with_file_name(format!("{stem}.ecf"));
                [path, merged]
                    .into_iter()
                    .find(|path| self.system.disk.read(path).is_ok())
            });
        match found {
            Some(path) => self
                .read_library(&path, is_replaced, Some(element))
                .map(Some),
            None => Ok(is_replaced.then_some(BASE)),
        }
    }

    fn read_library(
        &mut self,
        path: &Path,
        is_replaced: bool,
        usage: Option<&Element>,
    ) -> Result<GroupId> {
        if let Some(&known) = self.libraries.get(path) {
            return Ok(known);
        }
        let first_file = self.system.files.len();
        let (file, own_path) = target::open(path, &self.build, self.system)?;
        let known = self.libraries.get(&own_path).copied();
        let group = known.or(is_replaced.then_some(BASE)).unwrap_or_else(|| {
            self.system.groups.push(Group::default());
            self.system.groups.len() - 1
        });
        if is_replaced {
            // Whether they are on the disk is no part of the user's sources.
            let files = self.system.files[first_file..].iter_mut();
            files.for_each(|file| file.origin = Origin::Base);
        }
        self.libraries
            .extend([(path.to_owned(), group), (own_path, group)]);
        if known.is_none() {
            let target =
                Target::choose(&file, file.get("library_target"), &self.build, self.system)?;
            let mut settings = target.settings();
            if let Some(usage) = usage {
                if usage.flag("use_application_options") == Some(true) {
                    settings.runs_debug = self.application.runs_debug;
                    settings.debug_keys.clone_from(&self.application.debug_keys);
                }
                settings = with_options(settings, usage.all("option"));
            }
            self.read_groups(&target, group, settings)?;
            for option in usage.iter().flat_map(|it| it.all("class_option")) {
                if let Some(file) = self.system.groups[group]
                    .unread
                    .get_mut(&option.word("class"))
                {
                    file.settings = with_options(file.settings.clone(), [option].into_iter());
                }
            }
        }
        Ok(group)
    }

    fn read_cluster(
        &mut self,
        cluster: &Element,
        mut around: Surroundings,
        variables: &Variables,
    ) -> Result<()> {
        let files = self.system.disk;
        if !variables.enables(cluster)? {
            return Ok(());
        }
        around.folder = variables.path(cluster, "location", &around.folder)?;
        if !files.is_folder(&around.folder) {
            if cluster.name == "tests" || around.group == BASE {
                return Ok(());
            }
            bail!(
                cluster.pos,
                "the cluster's folder {} does not exist",
                around.folder.display()
            );
        }
        if let Some(mapping) = cluster.all("mapping").next() {
            bail!(
                mapping.pos,
                "a mapping for one cluster is not supported: move it to the target"
            );
        }
        around
            .rules
            .extend(file_rules(cluster.all("file_rule"), variables)?);
        around.settings = with_options(around.settings, cluster.all("option"));
        let is_wanted = |path: &str| {
            let matches = |patterns: &[Regex]| patterns.iter().any(|it| it.is_match(path));
            !around.rules.iter().any(|rule| matches(&rule.excluded))
                || around.rules.iter().any(|rule| matches(&rule.included))
        };
        let is_recursive = cluster.flag("recursive") == Some(true);
        let (depth, mut paths) = (if is_recursive { MAX_FOLDER_DEPTH } else { 0 }, Vec::new());
        collect_classes(&around.folder, "", depth, files, &is_wanted, &mut paths)?;
        for path in paths {
            let mut file = ClassFile {
                path,
                overrides: cluster.name == "override",
                ..ClassFile::default()
            };
            let own_name = file.class_name();
            let options = cluster
                .all("class_option")
                .filter(|it| it.word("class") == own_name);
            file.settings = with_options(around.settings.clone(), options);
            file.renaming = renaming(cluster);
            self.add(file, cluster, around.group);
        }
        let is_cluster = |it: &&Rc<Element>| matches!(&*it.name, "cluster" | "override" | "tests");
        for inner in cluster.children.iter().filter(is_cluster) {
            self.read_cluster(inner, around.clone(), variables)?;
        }
        Ok(())
    }

    /// Tests, like the classes of libraries, are read only when something names them.
    fn add(&mut self, file: ClassFile, cluster: &Element, group: GroupId) {
        let (name, unread) = (file.class_name(), &mut self.system.groups[group].unread);
        if group == USERS && cluster.name != "tests" {
            if file.overrides {
                self.overrides.push((
                    name,
                    cluster
                        .all("overrides")
                        .map(|it| it.word("group"))
                        .collect(),
                ));
            }
            self.project.class_files.push(file);
        } else if file.overrides || !unread.contains_key(&name) {
            unread.insert(name, file);
        }
    }

    fn apply_overrides(self) {
        for (class, only) in self.overrides {
            for (id, group) in self.system.groups.iter_mut().enumerate().skip(BASE) {
                let is_named =
                    |(name, library): &(String, GroupId)| *library == id && only.contains(name);
                if only.is_empty() || self.named_libraries.iter().any(is_named) {
                    group.overridden.insert(class.clone());
                }
            }
        }
    }
}
