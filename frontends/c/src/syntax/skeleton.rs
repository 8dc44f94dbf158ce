//! Rewrites tokens into text that tree-sitter can read in one way only.
//!
//! Its grammar knows no typedef names, so it guesses whether `(a)-b` is a cast, and it lacks
//! several extensions. In the skeleton, all the specifiers of a declaration are one `int`, and a
//! name that must not be taken for a type is a `0`. Each word remembers the tokens behind it.
//!
//! The grammar's `switch` needs braces, so a `switch` is written as a `while`, and a `case` as a
//! label. A computed `goto` is written as a `return`.

use super::outline::{declared_names, specifiers};
use super::token::{Class, OPEN_MP, Tokens, after, outermost, text_at};
use std::ops::Range;

/// What a run of tokens is read as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fragment {
    Item,
    Members,
    Expression,
    TypeName,
}

#[derive(Default)]
pub struct Skeleton {
    pub text: String,
    /// Where each word starts in the text, and its tokens.
    pub words: Vec<(usize, Range<usize>)>,
}

struct Writer<'a, 't> {
    tokens: Tokens<'a>,
    fragment: Fragment,
    is_outer_typedef: &'t dyn Fn(&str) -> bool,
    /// Names that the tokens redeclare: whether as a type, and the end of their scope.
    redeclared: Vec<(&'a str, bool, usize)>,
    /// The ends of the open braces.
    blocks: Vec<usize>,
    /// The last word.
    previous: &'a str,
    /// Only stars and opening parentheses have followed the last specifiers.
    in_declarator: bool,
    /// The end of the last typedef.
    typedef_end: usize,
    /// The end of the last cast's parentheses.
    cast_end: usize,
    skeleton: Skeleton,
}

pub fn skeleton(tokens: Tokens, fragment: Fragment, is_typedef: &dyn Fn(&str) -> bool) -> Skeleton {
    let (opening, closing) = match fragment {
        Fragment::Item => ("", ""),
        Fragment::Members => ("struct s { ", "};"),
        Fragment::Expression => ("int i = ( ", ");"),
        Fragment::TypeName => ("int i = ( ", ") 0;"),
    };
    let mut writer = Writer {
        tokens,
        fragment,
        is_outer_typedef: is_typedef,
        redeclared: Vec::new(),
        blocks: Vec::new(),
        previous: if opening.ends_with("( ") { "(" } else { ";" },
        in_declarator: false,
        typedef_end: 0,
        cast_end: 0,
        skeleton: Skeleton {
            text: opening.to_owned(),
            words: Vec::new(),
        },
    };
    let mut index = 0;
    while index < tokens.len() {
        index = writer.step(index);
    }
    writer.skeleton.text.push_str(closing);
    writer.skeleton
}

fn is_assignment(mark: &str) -> bool {
    mark.ends_with('=') && !matches!(mark, "==" | "!=" | "<=" | ">=")
}

/// The tokens start with `case`. How many stand before its colon?
fn case_length(tokens: Tokens) -> usize {
    let mut open_choices = 0;
    let colon = outermost(tokens).find(|&index| {
        open_choices += i32::from(tokens[index].text == "?") - i32::from(tokens[index].text == ":");
        open_choices < 0 || tokens[index].text == ";"
    });
    colon.unwrap_or(1)
}

impl<'a> Writer<'a, '_> {
    fn is_typedef(&self, name: &str) -> bool {
        let inner = self.redeclared.iter().rfind(|it| it.0 == name);
        inner.map_or_else(|| (self.is_outer_typedef)(name), |it| it.1)
    }

    fn redeclare(&mut self, name: &'a str, is_type: bool) {
        let end = self.blocks.last().copied().unwrap_or(usize::MAX);
        self.redeclared.push((name, is_type, end));
    }

    fn write(&mut self, word: &'a str, tokens: Range<usize>) -> usize {
        let Skeleton { text, words } = &mut self.skeleton;
        words.push((text.len(), tokens.clone()));
        text.push_str(word);
        text.push(' ');
        self.in_declarator = word == "int" || self.in_declarator && matches!(word, "*" | "(");
        self.previous = word;
        tokens.end
    }

    /// Writes what starts at `index`, and returns the index after it.
    fn step(&mut self, index: usize) -> usize {
        let (tokens, token) = (self.tokens, self.tokens[index]);
        let (one, next) = (index..index + 1, text_at(tokens, index + 1));
        match token.class {
            Class::Type | Class::Qualifier => self.specifiers(index),
            Class::Name => self.name(index),
            Class::Number | Class::Character => self.write("0", one),
            Class::Text => {
                let count = tokens[index..]
                    .iter()
                    .take_while(|it| it.class == Class::Text)
                    .count();
                self.write("0", index..index + count)
            }
            Class::Special if token.text == "__label__" => {
                let count = tokens[index..]
                    .iter()
                    .take_while(|it| it.text != ";")
                    .count();
                self.write("0", index..index + count)
            }
            Class::Special if token.text == "_Alignof" && next != "(" => self.write("sizeof", one),
            Class::Special => {
                let operands = tokens[index..]
                    .iter()
                    .position(|it| it.class == Class::Mark);
                let end = operands.map_or(tokens.len(), |it| after(tokens, index + it));
                let names_symbol = self.blocks.is_empty() || matches!(self.previous, "i" | "]");
                if token.text == "asm" && names_symbol {
                    end
                } else {
                    self.write("0", index..end)
                }
            }
            _ => match token.text {
                "__extension__" => index + 1,
                "sizeof" if next == "(" && self.is_type_operand(index + 1) => {
                    self.write("0", index..after(tokens, index + 1))
                }
                "switch" => self.write("while", one),
                "case" => self.write("i", index..index + case_length(&tokens[index..])),
                "default" => self.write("i", one),
                OPEN_MP => {
                    self.write("i", one);
                    self.write(":", index + 1..index + 1)
                }
                "goto" if next == "*" => self.write("return", index..index + 2),
                "&&" if self.expects_operand(index) && !next.is_empty() => {
                    self.write("0", index..index + 2)
                }
                "(" => {
                    if self.is_type_operand(index) {
                        self.cast_end = self.cast_end.max(after(tokens, index));
                    }
                    self.write("(", one)
                }
                // A range of cases or of indices.
                "..." if next != ")" => self.write("||", one),
                ":" if self.fragment == Fragment::Members
                    && matches!(self.previous, "int" | ",") =>
                {
                    self.write("i", index..index);
                    self.write(":", one)
                }
                ";" if self.fragment == Fragment::Members && self.previous == ";" => index + 1,
                "{" => {
                    self.blocks.push(after(tokens, index));
                    self.write("{", one)
                }
                "}" => {
                    // A label may end a block.
                    if self.previous == ":" {
                        self.write(";", index..index);
                    }
                    self.blocks.pop();
                    self.redeclared.retain(|it| it.2 > index + 1);
                    self.write("}", one)
                }
                mark => self.write(mark, one),
            },
        }
    }

    fn expects_operand(&self, index: usize) -> bool {
        index == self.cast_end
            || !matches!(self.previous, "i" | "0" | ")" | "]" | "}" | "++" | "--")
    }

    fn is_type_operand(&self, parenthesis: usize) -> bool {
        specifiers(&self.tokens[parenthesis + 1..], &|name| {
            self.is_typedef(name)
        })
        .0 > 0
            && text_at(self.tokens, after(self.tokens, parenthesis)) != "{"
    }

    fn specifiers(&mut self, index: usize) -> usize {
        let (rest, may_start) = (&self.tokens[index..], !matches!(self.previous, "*" | "["));
        let (length, has_type) = specifiers(rest, &|name| may_start && self.is_typedef(name));
        let has = |keyword| outermost(&rest[..length]).any(|at| rest[at].text == keyword);
        if has("typedef") {
            let rest = &rest[length..];
            let end = outermost(rest)
                .find(|&at| rest[at].text == ";")
                .unwrap_or(rest.len());
            declared_names(&rest[..end]).for_each(|name| self.redeclare(name, true));
            self.typedef_end = index + length + end;
        }
        let implies_int = may_start
            && [
                "static", "extern", "const", "volatile", "register", "auto", "typedef", "inline",
            ]
            .into_iter()
            .any(has);
        if has_type || implies_int {
            self.write("int", index..index + length)
        } else {
            index + length
        }
    }

    fn name(&mut self, index: usize) -> usize {
        let (name, next) = (self.tokens[index].text, text_at(self.tokens, index + 1));
        let is_label = next == ":"
            && self.fragment != Fragment::Members
            && matches!(self.previous, ";" | "{" | "}" | ":" | "else" | "do");
        if !is_label && !matches!(self.previous, "." | "->" | "goto") && self.is_typedef(name) {
            if matches!(self.previous, "(" | "," | ";" | "{" | "}" | ":") {
                return self.specifiers(index);
            }
            if self.fragment != Fragment::Members && index >= self.typedef_end {
                self.redeclare(name, false);
            }
        }
        if index == 0
            && self.fragment == Fragment::Item
            && matches!(next, "(" | "[" | "=" | "," | ";")
        {
            self.write("int", 0..0);
        }
        let could_start_type = matches!(
            self.previous,
            "(" | ";" | "{" | "}" | ")" | ":" | "else" | "do"
        );
        let is_unknown_type = self
            .tokens
            .get(index + 1)
            .is_some_and(|it| it.class == Class::Name);
        let needs_name = self.in_declarator
            || next == ":"
            || is_assignment(next)
            || is_unknown_type
            || index == 0 && self.previous == ";";
        self.write(
            if could_start_type && !needs_name {
                "0"
            } else {
                "i"
            },
            index..index + 1,
        )
    }
}
