//! Parses SPIN's never claims: conditions, `if`, `do`, `goto`, labels and assertions.
//!
//! A condition takes one step of the run, and a jump after it takes none. A claim accepts a run
//! on which it passes an `accept` label again and again, reaches its end, or fails an assertion.

use super::formulas::{Logic, Parser};
use super::{ParseError, Parsed};
use crate::automaton::Edge;
use crate::formula::Id;
use crate::translate::Guards;
use crate::{Automaton, Names};
use std::{collections::HashMap, ops::Range};

/// An index into [`ClaimParser::points`].
type PointId = usize;

const START: PointId = 0;
/// From here every run is accepted.
const MATCHED: PointId = 1;

/// A place between statements.
#[derive(Default)]
struct Point {
    accepting: bool,
    /// Control that gets here goes on there at once.
    same_as: Option<PointId>,
    steps: Vec<(Id, PointId)>,
}

struct ClaimParser<'a> {
    parser: Parser<'a>,
    points: Vec<Point>,
    labels: HashMap<&'a str, PointId>,
    gotos: Vec<(PointId, &'a str, Range<usize>)>,
    /// Where `break` leads, for each enclosing `do`.
    loop_exits: Vec<PointId>,
}

pub fn parse_never_claim(text: &str, names: Names) -> Parsed<Automaton> {
    let mut claim = ClaimParser {
        parser: Parser::new(text, Logic::Conditions, names),
        points: vec![Point::default(), Point::default()],
        labels: HashMap::new(),
        gotos: Vec::new(),
        loop_exits: Vec::new(),
    };
    let always = claim.parser.formulas.constant(true);
    claim.points[MATCHED].accepting = true;
    claim.points[MATCHED].steps.push((always, MATCHED));
    claim.definitions()?;
    let keyword = claim.parser.scanner.range();
    claim.body()?;
    claim.resolve_jumps()?;
    claim.automaton(keyword)
}

impl<'a> ClaimParser<'a> {
    fn new_point(&mut self) -> PointId {
        self.points.push(Point::default());
        self.points.len() - 1
    }

    fn definitions(&mut self) -> Parsed<()> {
        while self.parser.scanner.eat(&["#"]) {
            self.parser.scanner.expect("define")?;
            let range = self.parser.scanner.range();
            let name = self.parser.scanner.name("a name")?;
            let meaning = self.parser.formula()?;
            if self.parser.definitions.insert(name, meaning).is_some() {
                let message = format!("`{name}` is defined twice");
                return Err(ParseError { range, message });
            }
        }
        Ok(())
    }

    fn body(&mut self) -> Parsed<()> {
        self.parser.scanner.expect("never")?;
        if self.parser.scanner.at_name() {
            self.parser.scanner.advance();
        }
        self.parser.scanner.expect("{")?;
        let first = self.statement(START)?;
        let end = self.rest_of_sequence(first)?;
        self.points[end].same_as = Some(MATCHED);
        self.parser.scanner.expect("}")?;
        match self.parser.scanner.peek() {
            "" => Ok(()),
            _ => self
                .parser
                .scanner
                .error("expected nothing after the claim"),
        }
    }

    /// Like the methods below, reads what starts at a point, and returns where it ends.
    fn rest_of_sequence(&mut self, mut at: PointId) -> Parsed<PointId> {
        loop {
            while self.parser.scanner.eat(&[";", "->"]) {}
            at = match self.parser.scanner.peek() {
                "}" | "::" | "fi" | "od" | "" => return Ok(at),
                "goto" | "break" => self.jump(at)?,
                _ => self.statement(at)?,
            };
        }
    }

    fn jump(&mut self, at: PointId) -> Parsed<PointId> {
        let scanner = &mut self.parser.scanner;
        if scanner.eat(&["goto"]) {
            let range = scanner.range();
            self.gotos.push((at, scanner.name("a label")?, range));
        } else if let Some(&exit) = self.loop_exits.last() {
            scanner.advance();
            self.points[at].same_as = Some(exit);
        } else {
            return scanner.error("`break` is outside any `do`");
        }
        Ok(self.new_point())
    }

    fn statement(&mut self, at: PointId) -> Parsed<PointId> {
        let scanner = &mut self.parser.scanner;
        while scanner.at_name() && scanner.peek_second() == ":" {
            let label = scanner.peek();
            if self.labels.insert(label, at).is_some() {
                return scanner.error(format!("the label `{label}` is defined twice"));
            }
            self.points[at].accepting |= label.starts_with("accept");
            scanner.advance();
            scanner.advance();
        }
        match scanner.peek() {
            "if" => self.choice(at, "fi"),
            "do" => self.choice(at, "od"),
            "goto" | "break" => scanner.error("a jump must follow a condition, and have no label"),
            _ => self.step(at),
        }
    }

    fn choice(&mut self, at: PointId, close: &str) -> Parsed<PointId> {
        self.parser.enter()?;
        self.parser.scanner.advance();
        let exit = self.new_point();
        let (repeats, outer_loops) = (close == "od", self.loop_exits.len());
        if repeats {
            self.loop_exits.push(exit);
        }
        let mut otherwise = Vec::new();
        self.parser.scanner.expect("::")?;
        loop {
            let first = if self.parser.scanner.eat(&["else"]) {
                *otherwise.push_mut(self.new_point())
            } else {
                self.step(at)?
            };
            let end = self.rest_of_sequence(first)?;
            self.points[end].same_as = Some(if repeats { at } else { exit });
            if !self.parser.scanner.eat(&["::"]) {
                break;
            }
        }
        self.parser.scanner.expect(close)?;
        let steps = &mut self.points[at].steps;
        let guards: Vec<Id> = steps.iter().map(|&(guard, _)| guard).collect();
        for target in otherwise {
            steps.push((self.parser.formulas.none(&guards), target));
        }
        self.loop_exits.truncate(outer_loops);
        self.parser.leave();
        Ok(exit)
    }

    /// Reads a statement that takes one step. A jump that starts an option takes one too.
    fn step(&mut self, at: PointId) -> Parsed<PointId> {
        let parser = &mut self.parser;
        let always = parser.formulas.constant(true);
        let (guard, asserted) = if parser.scanner.eat(&["atomic"]) {
            parser.scanner.expect("{")?;
            let guard = parser.formula()?;
            parser.scanner.eat(&["->", ";"]);
            parser.scanner.expect("assert")?;
            let asserted = parser.formula()?;
            parser.scanner.eat(&[";"]);
            parser.scanner.expect("}")?;
            (guard, asserted)
        } else if parser.scanner.eat(&["assert"]) {
            (always, parser.formula()?)
        } else if parser.scanner.eat(&["skip"]) || matches!(parser.scanner.peek(), "goto" | "break")
        {
            (always, always)
        } else {
            (parser.formula()?, always)
        };
        let failed = parser.formulas.not(asserted);
        let [fails, passes] =
            [failed, asserted].map(|outcome| parser.formulas.all(&[guard, outcome]));
        let next = self.new_point();
        self.points[at]
            .steps
            .extend([(fails, MATCHED), (passes, next)]);
        Ok(next)
    }

    fn resolve_jumps(&mut self) -> Parsed<()> {
        for (at, label, range) in std::mem::take(&mut self.gotos) {
            let Some(&target) = self.labels.get(label) else {
                let message = format!("there is no label `{label}`");
                return Err(ParseError { range, message });
            };
            self.points[at].same_as = Some(target);
        }
        Ok(())
    }

    /// Jumps lead outwards or to a statement that takes a step, so this ends.
    fn destination(&self, mut point: PointId) -> u32 {
        while let Some(onward) = self.points[point].same_as {
            point = onward;
        }
        point as u32
    }

    fn automaton(self, range: Range<usize>) -> Parsed<Automaton> {
        let mut guards = Guards::new(&self.parser.formulas);
        let mut states = Vec::new();
        for point in &self.points {
            let edges: &mut Vec<Edge> = states.push_mut(Vec::new());
            for &(condition, target) in &point.steps {
                let cubes = guards.cubes(condition).map_err(|_| ParseError {
                    range: range.clone(),
                    message: "the conditions of this claim are too large".to_owned(),
                })?;
                edges.extend(cubes.into_iter().map(|guard| Edge {
                    target: self.destination(target),
                    promises: (!point.accepting).into(),
                    guard,
                }));
            }
        }
        let automaton = Automaton {
            atoms: self.parser.formulas.atoms,
            states,
            kept_when: Vec::new(),
            is_free_of_next: false,
        };
        Ok(automaton.trimmed())
    }
}
