//! Thread transition systems, as bfc reads them: `.tts` and `.mdrp`.

use crate::scanner::Scanner;
use crate::{MAX_PLACES, Result};
use scoopc_ir::net::{Initial, Marking, Net, OMEGA, Place, Places, Target, Transfer, Transition};

#[derive(Clone, Copy)]
struct Sizes {
    shared: u32,
    local: u32,
}

impl Sizes {
    fn of(places: &Places) -> Sizes {
        let shared = places.shared_count() as u32;
        let local = places.len() as u32 - shared;
        Sizes { shared, local }
    }

    #[inline]
    fn shared(self, scanner: &mut Scanner) -> Result<Place> {
        number_below(scanner, self.shared, "shared").map(Place)
    }

    #[inline]
    fn local(self, scanner: &mut Scanner) -> Result<Place> {
        number_below(scanner, self.local, "local").map(|number| Place(self.shared + number))
    }

    /// A list such as `1,1,4`, which may be empty.
    fn locals(self, scanner: &mut Scanner) -> Result<Vec<Place>> {
        let mut locals = Vec::new();
        let mut has_more = scanner.at_digit();
        while has_more {
            locals.push(self.local(scanner)?);
            has_more = scanner.eat(",");
        }
        Ok(locals)
    }

    fn target(self, scanner: &mut Scanner) -> Result<Target> {
        let shared = self.shared(scanner)?;
        if !eat_bar(scanner) {
            return Err(scanner.expected("`|`, as in the target `1|2,2`"));
        }
        let places = self.locals(scanner)?.into_iter().chain([shared]);
        scanner.expect_end()?;
        Ok(Marking::from_iter(places.map(|place| (place, 1))).into())
    }

    fn transition(self, scanner: &mut Scanner) -> Result<Transition> {
        let line = scanner.line;
        let (shared, local) = (self.shared(scanner)?, self.local(scanner)?);
        let Some(arrow) = ["->", "+>", "~>"].into_iter().find(|a| scanner.eat(a)) else {
            return Err(scanner.expected("`->`, `+>` or `~>`"));
        };
        let (next_shared, next_local) = (self.shared(scanner)?, self.local(scanner)?);
        let marking = |places: &[Place]| places.iter().map(|&place| (place, 1)).collect();
        let mut routes = Vec::new();
        let (pre, post) = match arrow {
            "->" => (
                marking(&[shared, local]),
                marking(&[next_shared, next_local]),
            ),
            "+>" => (
                marking(&[shared, local]),
                marking(&[next_shared, local, next_local]),
            ),
            _ => {
                scanner.expect_end()?;
                routes.push((local, next_local));
                (marking(&[shared]), marking(&[next_shared]))
            }
        };
        while !scanner.at_line_end() {
            let source = self.local(scanner)?;
            scanner.expect("~>")?;
            routes.push((source, self.local(scanner)?));
        }
        Ok(Transition {
            transfers: transfers(routes),
            line,
            ..Transition::plain(pre, post)
        })
    }
}

#[inline]
fn number_below(scanner: &mut Scanner, count: u32, what: &str) -> Result<u32> {
    let start = scanner.position();
    match scanner.number()? {
        number if number < count => Ok(number),
        number => Err(scanner.error_since(
            start,
            format!(
                "there is no {what} state {number}: the last is {}",
                count - 1
            ),
        )),
    }
}

fn eat_bar(scanner: &mut Scanner) -> bool {
    scanner.eat("|") || scanner.eat("B")
}

fn transfers(mut routes: Vec<(Place, Place)>) -> Vec<Transfer> {
    // A thread that may stay does so unless a run says otherwise.
    routes.sort_unstable_by_key(|&(from, to)| (from, from != to, to));
    routes.dedup();
    let groups = routes.chunk_by(|a, b| a.0 == b.0).map(|group| Transfer {
        source: group[0].0,
        destinations: group.iter().map(|&(_, to)| to).collect(),
    });
    groups.collect()
}

/// The initial state is `0/0`. Lines between the header and the first transition are targets.
pub fn read(text: &str) -> Result<Net> {
    let scanner = &mut Scanner::new(text, true);
    scanner.next_line();
    if !scanner.at_digit() {
        return Err(scanner.expected("the numbers of shared and of local states"));
    }
    let start = scanner.position();
    let (shared, local) = (scanner.number()?, scanner.number()?);
    if shared == 0 || local == 0 || shared + local > MAX_PLACES {
        let message =
            format!("there must be states of both kinds, and at most {MAX_PLACES} in all");
        return Err(scanner.error_since(start, message));
    }
    scanner.expect_end()?;
    let sizes = Sizes { shared, local };
    let places = Places::Threads { shared, local };
    let mut net = Net {
        initial: initial("unbounded", &places)?,
        transitions: Vec::with_capacity(text.len() / 16),
        places,
        targets: Vec::new(),
        notes: Default::default(),
    };
    let is_target = |mut ahead: Scanner| ahead.number().is_ok() && eat_bar(&mut ahead);
    while scanner.next_line() && is_target(scanner.clone()) {
        net.targets.push(sizes.target(scanner)?);
    }
    while scanner.next_line() {
        net.transitions.push(sizes.transition(scanner)?);
    }
    Ok(net)
}

/// Targets such as `1|2,2`, one to a line.
pub fn targets(text: &str, places: &Places) -> Result<Vec<Target>> {
    let (scanner, mut targets) = (&mut Scanner::new(text, true), Vec::new());
    while scanner.next_line() || targets.is_empty() {
        targets.push(Sizes::of(places).target(scanner)?);
    }
    Ok(targets)
}

/// A state such as `1|0,0/2`: the shared state, single threads, and local states with any number.
pub fn initial(text: &str, places: &Places) -> Result<Initial> {
    let text = match text.trim() {
        "single" | "bounded" => "0|0",
        "unbounded" => "0/0",
        _ => text,
    };
    let (scanner, sizes) = (&mut Scanner::new(text, false), Sizes::of(places));
    let mut least = Marking::from_iter([(sizes.shared(scanner)?, 1)]);
    let has_single_threads = eat_bar(scanner);
    if has_single_threads {
        for place in sizes.locals(scanner)? {
            least.add(place, 1);
        }
    }
    let mut most = least.clone();
    if scanner.eat("/") || scanner.eat("U") {
        for place in sizes.locals(scanner)? {
            most.set(place, OMEGA);
        }
    } else if !has_single_threads {
        return Err(scanner.expected("`|` or `/`, as in the state `0|1/2`"));
    }
    scanner.expect_end()?;
    Ok(Initial { least, most })
}
