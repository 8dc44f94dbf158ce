//! Expands the abbreviations: nested terms, lists, tuples and hyperlinks.

use crate::Parsed;
use crate::lexer::Token;
use crate::syntax::{self, Form, Term};
use scoopc_ir::graph::{Atom, Context, Item, Membrane, Name, Negation, Place, Process, Rule};
use std::collections::BTreeSet;

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Head,
    Guard,
    Body,
}

/// Expands one rule.
struct Expander {
    part: Part,
    links: usize,
    hyperlinks: BTreeSet<String>,
    /// What the hyperlinks add to the guard.
    implied: Vec<Atom>,
}

pub fn rule(written: &syntax::Rule, place: Place) -> Parsed<Rule> {
    let mut expander = Expander {
        part: Part::Head,
        links: 0,
        hyperlinks: BTreeSet::new(),
        implied: Vec::new(),
    };
    let mut rule = Rule {
        name: written.name.clone(),
        head: expander.process(&written.head)?,
        place,
        ..Rule::default()
    };
    expander.guard(&written.guard, &mut rule)?;
    expander.part = Part::Body;
    rule.body = expander.process(&written.body)?;
    rule.guard.append(&mut expander.implied);
    Ok(rule)
}

/// Only an atom with one link can be a number or a text.
fn name(token: Token, text: &str, arity: usize, place: Place) -> Parsed<Name> {
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    let too_large = |_| place.error("integers have 64 bits");
    Ok(match token {
        Token::Path => Name::Qualified(text.to_owned()),
        _ if arity != 1 => Name::Symbol(text.to_owned()),
        Token::Text => Name::Text(text.to_owned()),
        _ if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) => {
            Name::Int(text.parse().map_err(too_large)?)
        }
        Token::Number if digits.starts_with("0x") => {
            Name::Int(i64::from_str_radix(&text.replace("0x", ""), 16).map_err(too_large)?)
        }
        _ => match text.parse() {
            Ok(number) if !digits.starts_with(char::is_alphabetic) => Name::Float(number),
            _ => Name::Symbol(text.to_owned()),
        },
    })
}

impl Expander {
    fn fresh(&mut self) -> String {
        self.links += 1;
        format!("~{}", self.links)
    }

    fn guard(&mut self, terms: &[Term], rule: &mut Rule) -> Parsed<()> {
        for term in terms {
            if let Form::Group(inner) = &term.form {
                self.guard(inner, rule)?;
            } else if let [equations] = term.operands_of("\\+") {
                self.part = Part::Head;
                rule.negations.push(self.negation(equations)?);
            } else {
                self.part = Part::Guard;
                for item in self.process(std::slice::from_ref(term))? {
                    let Item::Atom(atom) = item else {
                        return Err(term.place.error("a guard holds only atoms"));
                    };
                    rule.guard.push(atom);
                }
            }
        }
        Ok(())
    }

    fn negation(&mut self, equations: &Term) -> Parsed<Negation> {
        let all = match &equations.form {
            Form::Group(all) => all,
            _ => std::slice::from_ref(equations),
        };
        let equation = |term: &Term| {
            if let [left, right] = term.operands_of("=")
                && let [Item::Context(context)] = &self.process(std::slice::from_ref(left))?[..]
            {
                return Ok((context.clone(), self.process(std::slice::from_ref(right))?));
            }
            Err(term.place.error("`\\+` takes equations `$p = (pattern)`"))
        };
        all.iter().map(equation).collect()
    }

    fn process(&mut self, terms: &[Term]) -> Parsed<Process> {
        let mut out = Process::new();
        terms
            .iter()
            .try_for_each(|term| self.place(term, None, &mut out))?;
        Ok(out)
    }

    /// The link that stands for a term in an argument.
    fn argument(&mut self, term: &Term, out: &mut Process) -> Parsed<String> {
        match &term.form {
            Form::Link(name) => Ok(name.clone()),
            Form::Context(name, _) if self.part == Part::Guard => Ok(name.clone()),
            Form::Hyperlink(name, attribute) => {
                self.hyperlink(name, attribute.as_deref(), term.place);
                Ok(name.clone())
            }
            _ => {
                let link = self.fresh();
                self.place(term, Some(link.clone()), out).map(|()| link)
            }
        }
    }

    /// One that the head lacks is new.
    fn hyperlink(&mut self, name: &str, attribute: Option<&str>, place: Place) {
        if self.hyperlinks.insert(name.to_owned()) {
            let mut links = vec![name.to_owned()];
            if let Some(attribute) = attribute {
                links.push(self.fresh());
                self.implied
                    .push(Atom::new(attribute, links[1..].to_vec(), place));
            }
            let test = if self.part == Part::Body {
                "new"
            } else {
                "hlink"
            };
            self.implied.push(Atom::new(test, links, place));
        }
    }

    /// Adds an atom before those of its arguments.
    fn atom(&mut self, mut atom: Atom, arguments: &[Term], out: &mut Process) -> Parsed<()> {
        let (index, last) = (out.len(), std::mem::take(&mut atom.links));
        out.push(Item::Atom(atom.clone()));
        for argument in arguments {
            atom.links.push(self.argument(argument, out)?);
        }
        atom.links.extend(last);
        out[index] = Item::Atom(atom);
        Ok(())
    }

    /// A chain of binary cells, as for a list or a tuple.
    fn chain(&mut self, cell: Atom, terms: &[Term], tail: &Term, out: &mut Process) -> Parsed<()> {
        let mut cell = cell;
        for element in terms {
            let rest = self.fresh();
            cell.links.insert(0, rest.clone());
            self.atom(cell.clone(), std::slice::from_ref(element), out)?;
            cell.links = vec![rest];
        }
        let join = Atom::new("=", cell.links, tail.place);
        self.atom(join, std::slice::from_ref(tail), out)
    }

    /// `last` is the link to the atom that the term is an argument of.
    fn place(&mut self, term: &Term, last: Option<String>, out: &mut Process) -> Parsed<()> {
        let (place, last) = (term.place, Vec::from_iter(last));
        match (&term.form, last.is_empty()) {
            (Form::Atom(token, text, arguments), _) => {
                let name = name(*token, text, arguments.len() + last.len(), place)?;
                let links = last;
                self.atom(Atom { name, links, place }, arguments, out)?;
            }
            (Form::List(elements, tail), _) => {
                self.chain(Atom::new(".", last, place), elements, tail, out)?;
            }
            (Form::Group(terms), true) => out.extend(self.process(terms)?),
            (Form::Group(terms), false) => match terms.split_last() {
                Some((tail, terms)) => self.chain(Atom::new(",", last, place), terms, tail, out)?,
                None => out.push(Item::Atom(Atom::new("()", last, place))),
            },
            (
                Form::Membrane {
                    name,
                    is_stable,
                    contents,
                },
                _,
            ) => {
                let mut process = self.process(contents)?;
                if !last.is_empty() {
                    process.push(Item::Atom(Atom::new("+", last, place)));
                }
                out.push(Item::Membrane(Membrane {
                    name: name.clone(),
                    is_stable: *is_stable,
                    process,
                    place,
                }));
            }
            (Form::Context(name, brackets), is_alone) => {
                let implied = (Vec::new(), is_alone.then(|| name.clone()));
                let (links, bundle) = brackets.clone().unwrap_or(implied);
                out.push(Item::Context(Context {
                    name: name.clone(),
                    links: [links, last].concat(),
                    bundle,
                    place,
                }));
            }
            (Form::RuleContext(name), true) => out.push(Item::RuleContext(name.clone(), place)),
            (Form::Rule(written), true) => out.push(Item::Rule(rule(written, place)?)),
            (Form::Link(_) | Form::Hyperlink(..), _) => {
                return Err(place.error("a link must be an argument of an atom"));
            }
            (Form::RuleContext(_) | Form::Rule(_), false) => {
                return Err(place.error("a rule can be an argument only inside a membrane"));
            }
        }
        Ok(())
    }
}
