//! Modules: who defines each, and which membranes load it.

use super::side::{End, Kind, Piece, Side};
use super::{Compiled, define};
use crate::rule::Rule;
use crate::rule_table::RulesId;
use crate::{World, natives};
use foldhash::{HashMap, HashSet};
use scoopc_ir::graph::{self, Atom, Item, Name, Program, module_of, walk};

/// SLIM's other modules. A program that needs one would quietly do less here.
const MISSING: [&str; 15] = [
    "array",
    "array2D",
    "atom",
    "deque",
    "float",
    "functional",
    "if",
    "map",
    "nd_conf",
    "queue",
    "seq",
    "str",
    "string",
    "time",
    "unit_test",
];

#[derive(Default)]
pub struct Modules {
    sets: HashMap<String, RulesId>,
    /// The program's own.
    own: HashSet<String>,
    /// The names and arities that the others have rules for.
    offered: HashSet<(String, usize)>,
}

/// What the atoms of a membrane say about its rules.
#[derive(Clone, Default)]
pub struct Directive {
    pub defines: Option<RulesId>,
    pub is_system: bool,
    pub loads: Vec<RulesId>,
}

/// Compiles a whole program, and gives the rule that makes its initial graph.
pub fn link(world: &mut World, program: &Program) -> Compiled<Rule> {
    world.modules = Modules::default();
    name_outer_atoms_first(world, program);
    // A native atom goes before all rules, so that calls do not pile up.
    for (module, name, arity, native) in natives::all() {
        let set = *world
            .modules
            .sets
            .entry(module.to_owned())
            .or_insert_with(|| world.rule_table.declare());
        let rule = natives::rule(&mut world.symbols, name, arity, native);
        world.rule_table.define(set, [rule]);
        world.modules.offered.insert((name.to_owned(), arity));
    }
    for (name, arity) in natives::RESULTS {
        world.symbols.functor(name, arity, false);
    }
    super::shapes::define(world, &program.types)?;
    let mut follows_module = false;
    walk(&program.start.body, &mut |item| {
        if let Item::Atom(atom) = item {
            let is_declaration = atom.symbol() == "module" && atom.links.len() == 1;
            if std::mem::replace(&mut follows_module, is_declaration) {
                let name = atom.symbol().to_owned();
                world
                    .modules
                    .sets
                    .insert(name.clone(), world.rule_table.declare());
                world.modules.own.insert(name);
            }
        }
    });
    let mut library: Vec<_> = program.modules.iter().collect();
    library.retain(|&(name, _)| !world.modules.own.contains(name));
    for (name, rules) in &library {
        world
            .modules
            .sets
            .insert(name.clone(), world.rule_table.declare());
        for rule in rules {
            walk(&rule.head, &mut |item| {
                if let Item::Atom(Atom {
                    name: Name::Qualified(name),
                    links,
                    ..
                }) = item
                {
                    world.modules.offered.insert((name.clone(), links.len()));
                }
            });
        }
    }
    refuse_unknown_modules(&world.modules, program)?;
    for (name, rules) in library {
        define(world, world.modules.sets[name], rules.iter())?;
    }
    if !program.system.is_empty() {
        world.system = world.rule_table.declare();
        define(world, world.system, program.system.iter())?;
    }
    super::compile(world, &program.start, true)
}

/// A call into a module that nobody defines would stay in the graph for ever. A program may still
/// use such names for itself, if some rule matches them.
fn refuse_unknown_modules(modules: &Modules, program: &Program) -> Compiled<()> {
    let mut uses = QualifiedAtoms::default();
    uses.add_rule(&program.start);
    let library = program.modules.iter().flat_map(|(_, rules)| rules);
    for rule in library.chain(&program.system) {
        uses.add_rule(rule);
    }
    for (module, atom) in uses.made {
        if !modules.sets.contains_key(module)
            && !uses.matched.contains(module)
            && !MISSING.contains(&module)
        {
            return Err(atom.place.error(format!("there is no module `{module}`")));
        }
    }
    Ok(())
}

/// By the name of their module.
#[derive(Default)]
struct QualifiedAtoms<'p> {
    made: Vec<(&'p str, &'p Atom)>,
    matched: HashSet<&'p str>,
}

impl<'p> QualifiedAtoms<'p> {
    fn add_rule(&mut self, rule: &'p graph::Rule) {
        self.add_pattern(&rule.head);
        self.add_body(&rule.body);
    }

    fn add_pattern(&mut self, pattern: &'p [Item]) {
        walk(pattern, &mut |item| {
            if let Item::Atom(atom) = item {
                self.matched.extend(module_of(atom));
            }
        });
    }

    fn add_body(&mut self, body: &'p [Item]) {
        let has_first_class_rule = body
            .iter()
            .any(|item| matches!(item, Item::Atom(atom) if atom.symbol() == ":-"));
        for item in body {
            match item {
                Item::Atom(atom) => self
                    .made
                    .extend(module_of(atom).map(|module| (module, atom))),
                Item::Membrane(membrane) if has_first_class_rule => {
                    self.add_pattern(&membrane.process)
                }
                Item::Membrane(membrane) => self.add_body(&membrane.process),
                Item::Rule(rule) => self.add_rule(rule),
                _ => {}
            }
        }
    }
}

/// Of two atoms that could each be printed inside the other, the one named first is outside. So
/// those that the text writes as arguments come last.
fn name_outer_atoms_first(world: &mut World, program: &Program) {
    let (mut open_links, mut arguments) = (HashSet::default(), Vec::new());
    walk(&program.start.body, &mut |item| {
        if let Item::Atom(atom) = item {
            let mut is_argument = false;
            for link in atom.links.iter().filter(|link| link.starts_with('~')) {
                is_argument = open_links.remove(link);
                if !is_argument {
                    open_links.insert(link.clone());
                }
            }
            if is_argument {
                arguments.push(atom.symbol().to_owned());
            } else {
                world.symbols.name(atom.symbol());
            }
        }
    });
    for name in arguments {
        world.symbols.name(&name);
    }
}

/// The name of the atom that is a piece's only argument.
fn argument<'r>(side: &Side<'r>, piece: &Piece) -> Option<&'r str> {
    match piece.ends[..] {
        [End::Piece(other, _)] if let Kind::Atom(atom) = side.pieces[other].kind => {
            Some(atom.symbol())
        }
        _ => None,
    }
}

/// One for each cell of a body.
pub fn directives(world: &World, side: &Side) -> Compiled<Vec<Directive>> {
    let modules = &world.modules;
    let mut all = vec![Directive::default(); side.cells.len()];
    for piece in &side.pieces {
        let (Kind::Atom(atom), directive) = (piece.kind, &mut all[piece.cell]) else {
            continue;
        };
        let named = argument(side, piece);
        let wanted = match atom.symbol() {
            "use" => named,
            _ => module_of(atom).filter(|&name| name != side.cells[piece.cell].name),
        };
        if atom.symbol() == "module" {
            let own = named.filter(|&name| modules.own.contains(name));
            directive.defines = own.map(|name| modules.sets[name]);
        }
        directive.is_system |= atom.symbol() == "system_ruleset" && atom.links.is_empty();
        if let Some(set) = wanted
            .map(|name| modules.find(name, atom))
            .transpose()?
            .flatten()
            && !directive.loads.contains(&set)
        {
            directive.loads.push(set);
        }
    }
    Ok(all)
}

impl Modules {
    /// None if the name only looks like a module's.
    fn find(&self, module: &str, atom: &graph::Atom) -> Compiled<Option<RulesId>> {
        let set = self.sets.get(module).copied();
        let is_library = set.is_some() && !self.own.contains(module);
        let message = match (&atom.name, atom.links.len()) {
            _ if set.is_none() && MISSING.contains(&module) => {
                format!("scoopc does not have SLIM's module `{module}`")
            }
            (Name::Qualified(name), arity @ 1..)
                if is_library && !self.offered.contains(&(name.clone(), arity)) =>
            {
                format!("the module `{module}` has no `{name}` with {arity} links")
            }
            _ => return Ok(set),
        };
        Err(atom.place.error(message))
    }
}
