//! From terms to text.

use super::{BIT_OPS, name_length};
use crate::{Node, Operator, Symbol, Term, Terms};

/// How tightly a text binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Choice,
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Primary,
}

impl Terms {
    /// A text that [`Terms::parse`] reads as an equivalent term. Its length grows with
    /// [`Terms::size`], since shared parts are repeated.
    pub fn show(&self, term: Term) -> String {
        self.text(term).1
    }

    pub fn show_symbol(&self, symbol: Symbol) -> String {
        match (self.original(symbol), &*self.name(symbol)) {
            (Some((original, 1)), _) => format!("{}'", self.show_symbol(original)),
            (Some((original, number)), _) => format!("{}@{number}", self.show_symbol(original)),
            (None, name @ ("true" | "false" | "")) => format!("`{name}`"),
            (None, name) if name_length(name) < name.len() => format!("`{name}`"),
            (None, name) => name.to_owned(),
        }
    }

    fn at(&self, level: Level, term: Term) -> String {
        match self.text(term) {
            (own, text) if own < level => format!("({text})"),
            (_, text) => text,
        }
    }

    fn text(&self, term: Term) -> (Level, String) {
        let (operator, operands) = match self.node(term) {
            Node::Bool(truth) => return (Level::Primary, truth.to_string()),
            Node::Int(number) => return (Level::Primary, number.to_string()),
            Node::Var(symbol) => return (Level::Primary, self.show_symbol(symbol)),
            Node::Sum(summands, constant) => return (Level::Sum, self.series(&summands, constant)),
            Node::Apply(operator, operands) => (operator, operands),
        };
        let joined = |level, sign: &str| {
            let texts = operands.iter().map(|&operand| self.at(level, operand));
            texts.collect::<Vec<_>>().join(sign)
        };
        let primary = |text| (Level::Primary, text);
        let call = |name: &str| primary(format!("{name}({})", joined(Level::Choice, ", ")));
        match operator {
            Operator::Not => self
                .comparison(operands[0], false)
                .unwrap_or_else(|| primary(format!("!{}", joined(Level::Primary, "")))),
            Operator::AtMost | Operator::Equals => {
                self.comparison(term, true).expect("it is a comparison")
            }
            Operator::And => (Level::And, joined(Level::Comparison, " && ")),
            Operator::Or => (Level::Or, joined(Level::And, " || ")),
            Operator::Same => (Level::Comparison, joined(Level::Sum, " == ")),
            Operator::If => {
                let [test, a, b] = [0, 1, 2].map(|index| self.at(Level::Or, operands[index]));
                (Level::Choice, format!("{test} ? {a} : {b}"))
            }
            Operator::Add => (Level::Sum, joined(Level::Product, " + ")),
            Operator::Mul => (Level::Product, joined(Level::Primary, " * ")),
            Operator::Div => call("div"),
            Operator::Mod => call("mod"),
            Operator::Bits(op, width) => {
                let named = BIT_OPS.iter().find(|&&(_, named)| named == op);
                call(&format!("{}{width}", named.map_or("", |&(name, _)| name)))
            }
            Operator::Select => {
                let array = self.at(Level::Primary, operands[0]);
                primary(format!("{array}[{}]", self.show(operands[1])))
            }
            Operator::Store => call("store"),
            Operator::Fill => call("fill"),
        }
    }

    /// Puts each summand on the side where it is positive.
    fn comparison(&self, atom: Term, holds: bool) -> Option<(Level, String)> {
        let Node::Apply(relation @ (Operator::AtMost | Operator::Equals), sides) = self.node(atom)
        else {
            return None;
        };
        let (left, mut right): (Vec<_>, Vec<_>) = self
            .linear(sides[0])
            .summands
            .into_iter()
            .partition(|&(_, factor)| factor > 0);
        for summand in right.iter_mut() {
            summand.1 *= -1;
        }
        let (sign, constant) = match (relation, holds, self.as_int(sides[1])?) {
            (Operator::Equals, true, constant) => ("==", constant),
            (Operator::Equals, false, constant) => ("!=", constant),
            (_, true, -1) => ("<", 0),
            (_, false, -1) => (">=", 0),
            (_, true, constant) => ("<=", constant),
            (_, false, constant) => (">", constant),
        };
        let (left, right) = (self.series(&left, 0), self.series(&right, constant));
        Some((Level::Comparison, format!("{left} {sign} {right}")))
    }

    fn series(&self, summands: &[(Term, i128)], constant: i128) -> String {
        let mut text = String::new();
        let mut append = |factor: i128, part: String| {
            text += match (text.is_empty(), factor < 0) {
                (true, true) => "-",
                (true, false) => "",
                (false, true) => " - ",
                (false, false) => " + ",
            };
            text += &part;
        };
        for &(term, factor) in summands {
            let part = match factor.abs() {
                1 => self.at(Level::Product, term),
                size => format!("{size} * {}", self.at(Level::Primary, term)),
            };
            append(factor, part);
        }
        if constant != 0 || summands.is_empty() {
            append(constant, constant.abs().to_string());
        }
        text
    }
}
