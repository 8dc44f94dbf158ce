//! A target of an `.ecf`, with all that it inherits.

use super::condition::{Build, Variables};
use super::element::Element;
use super::normalized;
use crate::Files;
use crate::error::{Result, bail};
use crate::model::{Settings, System};
use foldhash::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// Of redirections, and of targets that extend each other.
const MAX_CHAIN: usize = 32;

/// The first versions of the format in which something is the default.
const VOID_SAFE_SCOOP_VERSION: u32 = 16;
const ORDERED_REALS_VERSION: u32 = 20;
const ITEM_ITERATION_VERSION: u32 = 22;

/// The element `system` of a file, after its redirections, with the file that holds it.
pub fn open(path: &Path, build: &Build, system: &mut System) -> Result<(Rc<Element>, PathBuf)> {
    let (mut path, mut redirections) = (normalized(path), 0);
    loop {
        let root = Element::read(&path, system)?;
        if root.name == "system" {
            return Ok((root, path));
        }
        let variables = Variables {
            declared: HashMap::default(),
            build,
            files: system.disk,
        };
        path = variables.path(&root, "location", &root.folder)?;
        redirections += 1;
        if redirections == MAX_CHAIN {
            bail!(root.pos, "this redirection leads back to itself");
        }
        if system.disk.read(&path).is_err() {
            bail!(
                root.pos,
                "this redirects to {}, which cannot be read",
                path.display()
            );
        }
    }
}

fn named(file: &Element, name: &str) -> Option<Rc<Element>> {
    file.all("target")
        .find(|it| it.word("name") == name.to_lowercase())
        .cloned()
}

pub struct Target {
    /// The targets that it extends, and then itself.
    chain: Vec<Rc<Element>>,
}

impl Target {
    /// Without a name, the first target that can be run, or whose faulty ancestry hides that.
    pub fn choose(
        file: &Rc<Element>,
        name: Option<&str>,
        build: &Build,
        system: &mut System,
    ) -> Result<Target> {
        if let Some(name) = name {
            let Some(target) = named(file, name) else {
                let names = Vec::from_iter(file.all("target").filter_map(|it| it.get("name")));
                bail!(
                    file.pos,
                    "there is no target `{name}`; the targets are: {}",
                    names.join(", ")
                );
            };
            return Target::resolve(file.clone(), target, build, system);
        }
        for element in file
            .all("target")
            .filter(|it| it.flag("abstract") != Some(true))
        {
            let target = Target::resolve(file.clone(), element.clone(), build, system)?;
            if target.root().is_some() {
                return Ok(target);
            }
        }
        match file.all("target").next() {
            Some(first) => Target::resolve(file.clone(), first.clone(), build, system),
            None => bail!(file.pos, "this file has no target"),
        }
    }

    fn resolve(
        mut file: Rc<Element>,
        element: Rc<Element>,
        build: &Build,
        system: &mut System,
    ) -> Result<Target> {
        let mut target = Target {
            chain: vec![element],
        };
        loop {
            let heir = target.chain[0].clone();
            let mut name = heir.get("extends").map(str::to_owned);
            if heir.get("extends_location").is_some() {
                let variables = target.variables(build, system.disk);
                let path = variables.path(&heir, "extends_location", &heir.folder)?;
                if system.disk.read(&path).is_err() {
                    bail!(
                        heir.pos,
                        "this extends a target of {}, which cannot be read",
                        path.display()
                    );
                }
                file = open(&path, build, system)?.0;
                name = name.or(Some(file.word("library_target")));
            }
            let Some(name) = name else {
                return Ok(target);
            };
            match named(&file, &name) {
                Some(parent) if target.chain.len() == MAX_CHAIN => {
                    bail!(parent.pos, "this target extends itself")
                }
                Some(parent) => target.chain.insert(0, parent),
                None => bail!(heir.pos, "there is no target `{name}` to extend"),
            }
        }
    }

    /// The inherited elements come first.
    pub fn all(&self, name: &'static str) -> impl DoubleEndedIterator<Item = &Rc<Element>> {
        self.chain.iter().flat_map(move |target| target.all(name))
    }

    /// Its clusters and libraries. One replaces an inherited one of the same name.
    pub fn groups(&self) -> Vec<&Element> {
        let mut groups: Vec<&Element> = Vec::new();
        for target in &self.chain {
            let own = target.children.iter().map(Rc::as_ref);
            let own =
                own.filter(|it| matches!(&*it.name, "cluster" | "override" | "tests" | "library"));
            let is_replaced = |old: &Element| {
                own.clone()
                    .any(|new| new.get("name").is_some() && new.word("name") == old.word("name"))
            };
            groups.retain(|old| !is_replaced(old));
            groups.extend(own);
        }
        groups
    }

    pub fn root(&self) -> Option<&Rc<Element>> {
        self.all("root")
            .next_back()
            .filter(|root| root.get("class").is_some())
    }

    fn version(&self) -> u32 {
        self.chain.last().map_or(0, |target| target.version)
    }

    fn setting(&self, name: &str) -> Option<&Rc<Element>> {
        self.all("setting")
            .rfind(|setting| setting.word("name") == name)
    }

    fn is_set(&self, name: &str) -> Option<bool> {
        self.setting(name)?.flag("value")
    }

    fn capability(&self, name: &'static str) -> Option<String> {
        let each = || self.all("capability").flat_map(|it| it.all(name)).rev();
        let used = each().find_map(|it| it.get("use"));
        used.or_else(|| each().find_map(|it| it.get("support")))
            .map(str::to_lowercase)
    }

    fn void_safety(&self) -> String {
        let option = self
            .all("option")
            .rev()
            .find_map(|it| it.get("void_safety"));
        let default = if self.version() >= VOID_SAFE_SCOOP_VERSION {
            "all"
        } else {
            "none"
        };
        self.capability("void_safety")
            .unwrap_or(option.unwrap_or(default).to_owned())
    }

    /// Is NaN equal to itself, and less than all other reals?
    pub fn orders_reals(&self) -> bool {
        self.is_set("total_order_on_reals")
            .unwrap_or(self.version() >= ORDERED_REALS_VERSION)
    }

    pub fn variables<'f>(&self, build: &'f Build, files: &'f dyn Files) -> Variables<'f> {
        let mut variables = Variables {
            declared: HashMap::default(),
            build,
            files,
        };
        for variable in self.all("variable") {
            let value = variable.get("value").unwrap_or_default();
            let value = variables.expand(value).unwrap_or_else(|_| value.into());
            variables.declared.insert(variable.word("name"), value);
        }
        variables
    }

    /// What it decides as an application.
    pub fn build(&self, files: &dyn Files) -> Result<Build> {
        for name in [
            "msil_generation",
            "old_feature_replication",
            "old_verbatim_strings",
        ] {
            if let Some(setting) = self
                .setting(name)
                .filter(|it| it.flag("value") == Some(true))
            {
                bail!(setting.pos, "the setting `{name}` is not supported");
            }
        }
        Ok(Build {
            platform: self
                .setting("platform")
                .map_or("unix".into(), |it| it.word("value")),
            void_safety: self.void_safety(),
            variables: self.variables(&Build::default(), files).declared,
        })
    }

    pub fn settings(&self) -> Settings {
        let concurrency = self.capability("concurrency");
        let concurrency = concurrency.or(self.setting("concurrency").map(|it| it.word("value")));
        let defaults = Settings {
            iterates_items: self.version() >= ITEM_ITERATION_VERSION,
            is_void_safe: matches!(
                &*self.void_safety(),
                "all" | "transitional" | "initialization"
            ),
            is_scoop: concurrency.map_or(self.version() >= VOID_SAFE_SCOOP_VERSION, |it| {
                it == "scoop"
            }),
            ignores_vape: self.is_set("check_vape") == Some(false),
            ..Settings::default()
        };
        with_options(defaults, self.all("option"))
    }
}

/// Later options win.
pub fn with_options<'e>(
    mut settings: Settings,
    options: impl Iterator<Item = &'e Rc<Element>>,
) -> Settings {
    for option in options {
        if let Some(is_obsolete) = option.flag("is_obsolete_iteration") {
            settings.iterates_items = !is_obsolete;
        }
        settings.is_void_safe &= option.flag("is_attached_by_default") != Some(false)
            && option.get("void_safety") != Some("none");
        settings.runs_debug = option.flag("debug").unwrap_or(settings.runs_debug);
        for debug in option.all("debug") {
            let key = debug.word("name").replace("__unnamed_debug__", "");
            settings.debug_keys.retain(|known| *known != key);
            settings
                .debug_keys
                .extend((debug.flag("enabled") == Some(true)).then_some(key));
        }
    }
    settings
}
