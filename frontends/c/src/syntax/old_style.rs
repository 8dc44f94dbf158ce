//! Definitions in the style of K&R, which are rewritten as prototypes.

use super::outline::{declared_names, specifiers};
use super::token::{Class, Token, Tokens, after, inside, outermost, split, text_at};

/// Stands among the specifiers of each parameter, since its argument arrives promoted.
pub const PROMOTED: &str = "a promoted parameter";

/// The indices of the parenthesis before the parameters' names, of their first declaration, and
/// of the body.
pub struct OldStyle {
    names: usize,
    declarations: usize,
    pub body: usize,
}

/// The parts of the definition that the tokens start with, if it is in the old style.
pub fn old_style(tokens: Tokens, is_typedef: &dyn Fn(&str) -> bool) -> Option<OldStyle> {
    let start = specifiers(tokens, is_typedef).0;
    let mut declarator =
        (start..tokens.len()).take_while(|&at| !matches!(tokens[at].text, ";" | "{" | "=" | ","));
    let names = declarator
        .find(|&at| tokens[at].class == Class::Name && text_at(tokens, at + 1) == "(")?
        + 1;
    let is_name =
        |it: &Tokens| matches!(it, [only] if only.class == Class::Name && !is_typedef(only.text));
    let list = split(inside(tokens, names), ",");
    if list.is_empty() || !list.iter().all(is_name) {
        return None;
    }
    let mut declarations = after(tokens, names);
    while matches!(text_at(tokens, declarations), ")" | "(" | "[") {
        declarations = after(tokens, declarations);
    }
    let mut body = declarations;
    while text_at(tokens, body) != "{" {
        let rest = &tokens[body..];
        if specifiers(rest, is_typedef).0 == 0 || rest[0].text == "__attribute__" {
            return None;
        }
        body += outermost(rest).find(|&at| rest[at].text == ";")? + 1;
    }
    Some(OldStyle {
        names,
        declarations,
        body,
    })
}

impl OldStyle {
    /// The definition, with each parameter's declaration in the place of its name.
    pub fn as_prototype<'a>(
        &self,
        tokens: Tokens<'a>,
        is_typedef: &dyn Fn(&str) -> bool,
    ) -> Vec<Token<'a>> {
        let mut declared = Vec::new();
        for declaration in split(&tokens[self.declarations..self.body], ";") {
            let (base, rest) = declaration.split_at(specifiers(declaration, is_typedef).0);
            for declarator in split(rest, ",") {
                declared.push((declared_names(declarator).next(), base, declarator));
            }
        }
        let mut result = tokens[..=self.names].to_vec();
        for token in inside(tokens, self.names) {
            if token.class != Class::Name {
                result.push(*token);
                continue;
            }
            result.push(Token {
                text: PROMOTED,
                class: Class::Qualifier,
                ..*token
            });
            match declared.iter().find(|it| it.0 == Some(token.text)) {
                Some(&(_, base, declarator)) => result.extend(base.iter().chain(declarator)),
                None => result.extend([
                    Token {
                        text: "int",
                        class: Class::Type,
                        ..*token
                    },
                    *token,
                ]),
            }
        }
        let names_end = after(tokens, self.names);
        result.push(tokens[names_end - 1]);
        let growth = (result.len() - names_end) as u32;
        for index in (0..=self.names).filter(|&index| after(tokens, index) >= names_end) {
            result[index].extent += growth;
        }
        result.extend(&tokens[names_end..self.declarations]);
        result.extend(&tokens[self.body..]);
        result
    }
}
