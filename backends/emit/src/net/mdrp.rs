//! Thread transition systems, for bfc. The initial state is always its default, `0/0`.
//!
//! A net that is such a system already is written as it is. In any other, tokens become threads,
//! local state 0 is a pool of idle ones, and a transition becomes a chain of shared states that
//! takes and gives one token at a time.

use super::Refusal;
use super::builder::{declared_places, header, one_line};
use scoopc_ir::net::{Initial, Marking, Net, OMEGA, Place, Places, Transfer};
use std::collections::{HashMap, HashSet};
use std::fmt::Display;

/// Weights are written in unary, so there is a limit to their sum.
const MAX_TOKENS: u64 = 2_000_000;
const IDLE: usize = 0;

pub fn mdrp(net: &Net) -> Result<impl Display, Refusal> {
    if !net.is_monotone() {
        return Err("it has upper bounds, and thread transition systems are monotone".to_owned());
    }
    if let Some(text) = as_it_is(net) {
        return Ok(text);
    }
    let sides = net.transitions.iter().flat_map(|t| [&t.pre, &t.post]);
    let markings = sides.chain(net.targets.iter().map(|target| &target.at_least));
    let start = net.initial.most.iter().filter(|&(_, count)| count != OMEGA);
    let tokens = markings
        .map(Marking::total)
        .chain(start.map(|(_, n)| n.into()));
    if tokens.sum::<u64>() > MAX_TOKENS {
        Err(format!(
            "its weights add up to over {MAX_TOKENS}, and each token takes a line"
        ))
    } else {
        Ok(Encoder::new(net).encode())
    }
}

fn passive(transfers: &[Transfer], number: impl Fn(Place) -> usize) -> String {
    let mut text = String::new();
    for Transfer {
        source,
        destinations,
    } in transfers
    {
        let reset = destinations.is_empty().then_some(IDLE);
        for to in destinations.iter().map(|&to| number(to)).chain(reset) {
            text += &format!(" {} ~> {to}", number(*source));
        }
    }
    text
}

/// None also where bfc would refuse or misread the lines: a transfer of its own, a spawn or a
/// self-loop with transfers, and lines that differ in their transfers alone.
fn as_it_is(net: &Net) -> Option<String> {
    let Places::Threads { shared, local } = net.places else {
        return None;
    };
    let default = Initial {
        least: Marking::from_iter([(Place(0), 1)]),
        most: Marking::from_iter([(Place(0), 1), (Place(shared), OMEGA)]),
    };
    if net.initial != default || net.targets.len() > 1 {
        return None;
    }
    let number = |place| net.places.local_number(place);
    let mut text = format!("{shared} {local}\n");
    for target in net.targets.iter().map(|target| &target.at_least) {
        let state = net.shared_state(target).filter(|&s| target.get(s) == 1)?;
        let threads: Marking = target.iter().skip(1).collect();
        if !(1..MAX_TOKENS).contains(&threads.total()) || net.shared_state(&threads).is_some() {
            return None;
        }
        let locals: Vec<_> = units(&threads).map(|p| number(p).to_string()).collect();
        text += &format!("{}|{}\n", state.0, locals.join(","));
    }
    let mut known = HashMap::new();
    for t in &net.transitions {
        let line = net.thread_notation(t)?;
        let is_resetting = t.transfers.iter().any(|t| t.destinations.is_empty());
        let is_move = line.contains("->") && t.pre != t.post;
        if is_resetting || !t.transfers.is_empty() && !is_move {
            return None;
        }
        text += &format!("{line}{}\n", passive(&t.transfers, number));
        if known
            .insert(line, &t.transfers)
            .is_some_and(|other| *other != t.transfers)
        {
            return None;
        }
    }
    Some(text)
}

fn units(marking: &Marking) -> impl Iterator<Item = Place> {
    marking
        .iter()
        .flat_map(|(place, count)| std::iter::repeat_n(place, count as usize))
}

struct Encoder<'n> {
    net: &'n Net,
    /// The shared or local state of each place.
    numbers: HashMap<Place, usize>,
    /// Shared state 0 sets up the initial marking, and 1 stands for a covered target.
    shared_count: usize,
    local_count: usize,
    /// The states between the transitions of the net.
    resting: Vec<usize>,
    /// The chains of one line so far, without their transfers.
    single_lines: HashSet<[usize; 4]>,
    text: String,
}

const START: usize = 0;
const COVERED: usize = 1;

impl<'n> Encoder<'n> {
    fn new(net: &'n Net) -> Encoder<'n> {
        let (mut shared_count, mut local_count) = (COVERED + 1, IDLE + 1);
        let (mut numbers, mut text) = (HashMap::new(), header(net));
        for place in declared_places(net) {
            let (kind, count) = if net.places.is_shared(place) {
                ("shared", &mut shared_count)
            } else {
                ("local", &mut local_count)
            };
            let name = net.places.name(place);
            let remark = net.notes.places.get(&place).map_or(&*name, String::as_str);
            text += &format!("# {kind} {count}: {}\n", one_line(remark));
            numbers.insert(place, *count);
            *count += 1;
        }
        shared_count = shared_count.max(COVERED + 2);
        Encoder {
            net,
            numbers,
            shared_count,
            local_count,
            resting: (COVERED + 1..shared_count).collect(),
            single_lines: HashSet::new(),
            text,
        }
    }

    fn state(&self, marking: &Marking) -> usize {
        self.net
            .shared_state(marking)
            .map_or(self.resting[0], |place| self.numbers[&place])
    }

    fn threads(&self, marking: &Marking) -> Vec<usize> {
        let locals = units(marking).filter(|&place| !self.net.places.is_shared(place));
        locals.map(|place| self.numbers[&place]).collect()
    }

    fn encode(mut self) -> String {
        let (net, mut start) = (self.net, self.net.initial.most.clone());
        for (place, _) in net.initial.most.iter().filter(|&(_, count)| count == OMEGA) {
            start.set(place, 0);
            self.chain([START, START], &[], &[self.numbers[&place]], "");
        }
        self.chain([START, self.state(&start)], &[], &self.threads(&start), "");
        for t in &net.transitions {
            if let Some(name) = t.name.as_ref().filter(|_| !net.notes.header.is_empty()) {
                self.text += &format!("# {}\n", one_line(name));
            }
            let ends = [self.state(&t.pre), self.state(&t.post)];
            let transfers = passive(&t.transfers, |place| self.numbers[&place]);
            self.chain(
                ends,
                &self.threads(&t.pre),
                &self.threads(&t.post),
                &transfers,
            );
        }
        for target in net.targets.iter().map(|target| &target.at_least) {
            let threads = self.threads(target);
            let states = match target.total() - threads.len() as u64 {
                0 => self.resting.clone(),
                1 => vec![self.state(target)],
                _ => Vec::new(),
            };
            for state in states {
                self.chain([state, COVERED], &threads, &[], "");
            }
        }
        let target = if net.targets.is_empty() {
            String::new()
        } else {
            format!("{COVERED}|{IDLE}\n")
        };
        format!(
            "{} {}\n{target}{}",
            self.shared_count, self.local_count, self.text
        )
    }

    /// The step in the middle takes the last token, makes the transfers and gives the first.
    fn chain(&mut self, [from, to]: [usize; 2], taken: &[usize], given: &[usize], transfers: &str) {
        let (&last, taken) = taken.split_last().unwrap_or((&IDLE, &[]));
        let (&first, given) = given.split_first().unwrap_or((&IDLE, &[]));
        let mut steps: Vec<_> = taken.iter().map(|&local| (local, IDLE, "")).collect();
        steps.push((last, first, transfers));
        steps.extend(given.iter().map(|&local| (IDLE, local, "")));
        // bfc refuses a self-loop with transfers, and merges lines that differ in those alone.
        let is_loop = (from, last) == (to, first) && !transfers.is_empty();
        if steps.len() == 1 && (is_loop || !self.single_lines.insert([from, last, to, first])) {
            steps.push((IDLE, IDLE, ""));
        }
        let mut state = from;
        for (index, (before, after, transfers)) in steps.iter().enumerate() {
            let is_last = index + 1 == steps.len();
            let next = if is_last { to } else { self.shared_count };
            self.shared_count += usize::from(!is_last);
            self.text += &format!("{state} {before} -> {next} {after}{transfers}\n");
            state = next;
        }
    }
}
