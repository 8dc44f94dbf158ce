//! Finds a file's declarations and their names without parsing them, so that only those that
//! the program uses cost time, or can fail.

use super::old_style::old_style;
use super::token::{Class, Tokens, after, inside, outermost, split, text_at};
use foldhash::{HashMap, HashSet};

/// A declaration or a function definition at file scope.
pub struct Item<'a> {
    pub tokens: Tokens<'a>,
    /// It defines a function, or gives an initial value.
    pub has_code: bool,
}

#[derive(Default)]
pub struct Outline<'a> {
    pub items: Vec<Item<'a>>,
    /// The items that declare each ordinary name.
    pub names: HashMap<&'a str, Vec<usize>>,
    /// The item that defines each tag.
    pub tags: HashMap<&'a str, usize>,
    pub typedefs: HashSet<&'a str>,
}

/// A `struct`, `union` or `enum` specifier, by the indices of its tokens.
pub struct Tagged {
    pub tag: Option<usize>,
    pub body: Option<usize>,
    pub end: usize,
}

fn past_attributes(tokens: Tokens, mut index: usize) -> usize {
    while text_at(tokens, index) == "__attribute__" {
        index = after(tokens, index + 1);
    }
    index
}

pub fn tagged(tokens: Tokens, keyword: usize) -> Tagged {
    let next = past_attributes(tokens, keyword + 1);
    let tag = Some(next).filter(|&at| tokens.get(at).is_some_and(|it| it.class == Class::Name));
    let next = next + usize::from(tag.is_some());
    let body = Some(next).filter(|&at| text_at(tokens, at) == "{");
    Tagged {
        tag,
        body,
        end: body.map_or(next, |body| after(tokens, body)),
    }
}

/// The index after the specifier at `index`, with its operands.
pub fn past_specifier(tokens: Tokens, index: usize) -> usize {
    match tokens[index].text {
        "struct" | "union" | "enum" => tagged(tokens, index).end,
        "typeof" | "_Atomic" | "_Alignas" | "__attribute__"
            if text_at(tokens, index + 1) == "(" =>
        {
            after(tokens, index + 1)
        }
        _ => index + 1,
    }
}

/// The length of the specifiers that the tokens start with, and whether they name a type.
pub fn specifiers(tokens: Tokens, is_typedef: &dyn Fn(&str) -> bool) -> (usize, bool) {
    let (mut index, mut has_type) = (0, false);
    while let Some(token) = tokens.get(index) {
        match token.class {
            Class::Type => has_type = true,
            Class::Qualifier => {
                has_type |= token.text == "_Atomic" && text_at(tokens, index + 1) == "("
            }
            Class::Name if !has_type && is_typedef(token.text) => has_type = true,
            _ if index > 0 && token.text == "__extension__" => {}
            _ => break,
        }
        index = past_specifier(tokens, index);
    }
    (index, has_type)
}

/// The names that a list of declarators declares. After a name that should have been a type,
/// the next one counts too, so that the fault is found when it is used.
pub fn declared_names<'a>(declarators: Tokens<'a>) -> impl Iterator<Item = &'a str> {
    split(declarators, ",").into_iter().flat_map(|tokens| {
        let (mut index, mut names) = (0, Vec::new());
        while let Some(token) = tokens.get(index) {
            match token.class {
                Class::Name => names.push(token.text),
                Class::Qualifier => {}
                _ if token.text == "*" || token.text == "(" && names.is_empty() => {}
                _ => break,
            }
            index = past_specifier(tokens, index);
        }
        names
    })
}

impl<'a> Outline<'a> {
    pub fn of(mut tokens: Tokens<'a>) -> Outline<'a> {
        let mut outline = Outline::default();
        while let Some(first) = tokens.first() {
            let length = match first.text {
                ";" | "__extension__" => 1,
                _ => outline.add(tokens),
            };
            tokens = &tokens[length..];
        }
        outline
    }

    /// Adds the item that the tokens start with, and returns its length.
    fn add(&mut self, tokens: Tokens<'a>) -> usize {
        let start = specifiers(tokens, &|name| self.typedefs.contains(name)).0;
        let rest = &tokens[start..];
        let mut has_value = false;
        let last = outermost(rest).find(|&index| {
            has_value |= rest[index].text == "=";
            rest[index].text == ";" || rest[index].text == "{" && !has_value
        });
        let old = old_style(tokens, &|name| self.typedefs.contains(name));
        let last = old.as_ref().map(|it| it.body - start).or(last);
        let (head, end) = last.map_or((rest.len(), rest.len()), |last| (last, after(rest, last)));
        let item = self.items.len();
        let is_typedef = outermost(&tokens[..start]).any(|index| tokens[index].text == "typedef");
        let count = if old.is_some() { 1 } else { usize::MAX };
        for name in declared_names(&rest[..head]).take(count) {
            self.names.entry(name).or_default().push(item);
            if is_typedef {
                self.typedefs.insert(name);
            }
        }
        self.add_tags(&tokens[..start], item);
        let has_code = has_value || text_at(rest, head) == "{";
        self.items.push(Item {
            tokens: &tokens[..start + end],
            has_code,
        });
        start + end
    }

    fn add_tags(&mut self, tokens: Tokens<'a>, item: usize) {
        for (index, token) in tokens.iter().enumerate() {
            if token.class == Class::Type
                && matches!(token.text, "struct" | "union" | "enum")
                && let Tagged {
                    tag,
                    body: Some(body),
                    ..
                } = tagged(tokens, index)
            {
                self.tags.extend(tag.map(|tag| (tokens[tag].text, item)));
                if token.text == "enum" {
                    for enumerator in split(inside(tokens, body), ",") {
                        self.names
                            .entry(text_at(enumerator, 0))
                            .or_default()
                            .push(item);
                    }
                }
            }
        }
    }
}
