//! From text to trees of tokens, by way of tree-sitter.

pub mod assembly;
mod c23;
mod lexer;
pub mod literal;
pub mod old_style;
pub mod outline;
mod skeleton;
mod source;
pub mod token;

pub use lexer::tokenize;
pub use skeleton::Fragment;
pub use source::SourceText;

use crate::error::{Fault, Result};
use bumpalo::Bump;
use scoopc_ir::Span;
use skeleton::Skeleton;
use token::{Token, Tokens};

/// Long chains of `else if`, or of one operator, nest too.
const MAX_NESTING: usize = 25_000;

#[derive(Clone, Copy)]
pub struct Node<'a> {
    /// As tree-sitter-c names it, like `field`.
    pub kind: &'a str,
    pub field: &'a str,
    /// The tokens from the node's first to the end of its fragment. There is at least one.
    pub rest: Tokens<'a>,
    pub length: usize,
    /// The named children, and the operator.
    pub children: &'a [Node<'a>],
}

impl<'a> Node<'a> {
    pub fn tokens(&self) -> Tokens<'a> {
        &self.rest[..self.length]
    }

    pub fn first(&self) -> &'a Token<'a> {
        &self.rest[0]
    }

    pub fn span(&self) -> Span {
        self.first().span
    }

    pub fn all(&self, field: &str) -> impl Iterator<Item = &'a Node<'a>> {
        self.children
            .iter()
            .filter(move |child| child.field == field)
    }

    pub fn get(&self, field: &str) -> Option<&'a Node<'a>> {
        self.all(field).next()
    }

    /// A child that the grammar requires.
    pub fn child(&self, field: &str) -> Result<&'a Node<'a>> {
        self.get(field).ok_or_else(|| self.unexpected())
    }

    pub fn unexpected(&self) -> Fault {
        Fault::error(
            self.span(),
            format!("`{}` is not expected here", self.first().text),
        )
    }

    pub fn without_parentheses(&'a self) -> &'a Node<'a> {
        match (self.kind, self.children) {
            ("parenthesized_expression", [inner]) if inner.kind != "compound_statement" => {
                inner.without_parentheses()
            }
            _ => self,
        }
    }

    /// The name, if the node is just one.
    pub fn name(&'a self) -> Option<&'a str> {
        let node = self.without_parentheses();
        (node.length == 1 && node.first().class == token::Class::Name).then(|| node.first().text)
    }
}

pub struct Parser<'a> {
    arena: &'a Bump,
    parser: tree_sitter::Parser,
    kinds: Vec<&'a str>,
    fields: Vec<&'a str>,
    max_nesting: usize,
}

impl<'a> Parser<'a> {
    pub fn new(arena: &'a Bump, stack_bytes: usize) -> Parser<'a> {
        let language: tree_sitter::Language = tree_sitter_c::LANGUAGE.into();
        let mut parser = tree_sitter::Parser::new();
        parser
            .set_language(&language)
            .expect("the grammar suits the library");
        let keep = |name: Option<&str>| &*arena.alloc_str(name.unwrap_or_default());
        Parser {
            arena,
            parser,
            max_nesting: stack_bytes / (crate::STACK_BYTES / MAX_NESTING),
            kinds: (0..language.node_kind_count() as u16)
                .map(|id| keep(language.node_kind_for_id(id)))
                .collect(),
            fields: (0..=language.field_count() as u16)
                .map(|id| keep(language.field_name_for_id(id)))
                .collect(),
        }
    }

    /// Parses tokens, of which there is at least one.
    pub fn parse(
        &mut self,
        tokens: Tokens<'a>,
        fragment: Fragment,
        is_typedef: &dyn Fn(&str) -> bool,
    ) -> Result<&'a Node<'a>> {
        let tokens = match fragment {
            Fragment::Item if let Some(old) = old_style::old_style(tokens, is_typedef) => self
                .arena
                .alloc_slice_copy(&old.as_prototype(tokens, is_typedef)),
            _ => tokens,
        };
        let skeleton = skeleton::skeleton(tokens, fragment, is_typedef);
        let tree = self
            .parser
            .parse(&skeleton.text, None)
            .expect("nothing cancels it");
        let mut builder = Builder {
            parser: self,
            tokens,
            skeleton,
            pending: Vec::new(),
        };
        if tree.root_node().has_error() {
            return Err(builder.syntax_error(tree.root_node()));
        }
        let root = builder.node(&mut tree.walk(), 0)?;
        let [item] = root.children else {
            return Err(root.children.get(1).unwrap_or(&root).unexpected());
        };
        let value = || item.child("declarator")?.child("value");
        match fragment {
            Fragment::Item => Ok(item),
            Fragment::Members => item.child("body"),
            Fragment::Expression => value(),
            Fragment::TypeName => value()?.child("type"),
        }
    }
}

struct Builder<'a, 'p> {
    parser: &'p Parser<'a>,
    tokens: Tokens<'a>,
    skeleton: Skeleton,
    /// The finished children of the nodes that are being built.
    pending: Vec<Node<'a>>,
}

impl<'a> Builder<'a, '_> {
    /// A node for these bytes of the skeleton, without kind or children.
    fn leaf(&self, bytes: std::ops::Range<usize>) -> Node<'a> {
        let words = &self.skeleton.words;
        let [first, end] =
            [bytes.start, bytes.end].map(|at| words.partition_point(|word| word.0 < at));
        let start = words
            .get(first)
            .map_or(usize::MAX, |word| word.1.start)
            .min(self.tokens.len() - 1);
        let length = words[..end]
            .last()
            .map_or(0, |word| word.1.end.saturating_sub(start));
        Node {
            kind: "",
            field: "",
            rest: &self.tokens[start..],
            length,
            children: &[],
        }
    }

    fn syntax_error(&self, mut node: tree_sitter::Node) -> Fault {
        while let Some(child) = node.children(&mut node.walk()).find(|it| it.has_error()) {
            node = child;
        }
        if node.is_missing() {
            let before = self.leaf(node.start_byte().saturating_sub(1)..node.end_byte());
            let index = (self.tokens.len() - before.rest.len()).saturating_sub(1);
            let what = if node.is_named() {
                "a name or a value".to_owned()
            } else {
                format!("`{}`", node.kind())
            };
            return Fault::error(
                self.tokens[index].span,
                format!("expected {what} after this"),
            );
        }
        let leaf = self.leaf(node.byte_range());
        Fault::error(
            leaf.span(),
            format!("the syntax is wrong near `{}`", leaf.first().text),
        )
    }

    fn node(&mut self, cursor: &mut tree_sitter::TreeCursor, depth: usize) -> Result<Node<'a>> {
        let source = cursor.node();
        let mut node = self.leaf(source.byte_range());
        let max_nesting = self.parser.max_nesting;
        if depth > max_nesting {
            return Err(Fault::error(
                node.span(),
                format!("constructs nest at most {max_nesting} deep"),
            ));
        }
        node.kind = self.parser.kinds[usize::from(source.kind_id())];
        node.field = cursor
            .field_id()
            .map_or("", |id| self.parser.fields[usize::from(id.get())]);
        let first_child = self.pending.len();
        if cursor.goto_first_child() {
            loop {
                if cursor.node().is_named() || cursor.field_id().is_some() {
                    let child = self.node(cursor, depth + 1)?;
                    self.pending.push(child);
                }
                if !cursor.goto_next_sibling() {
                    break;
                }
            }
            cursor.goto_parent();
        }
        node.children = self
            .parser
            .arena
            .alloc_slice_copy(&self.pending[first_child..]);
        self.pending.truncate(first_child);
        Ok(self.with_postfix_innermost(node))
    }

    /// The grammar can read `-x++` as `(-x)++`.
    fn with_postfix_innermost(&self, node: Node<'a>) -> Node<'a> {
        let is_postfix = matches!(
            node.kind,
            "update_expression" | "field_expression" | "subscript_expression" | "call_expression"
        );
        let [
            prefix @ Node {
                kind: "unary_expression",
                children: [operator, operand],
                ..
            },
            rest @ ..,
        ] = node.children
        else {
            return node;
        };
        if !is_postfix {
            return node;
        }
        let arena = self.parser.arena;
        let children = arena.alloc_slice_copy(
            &[
                &[Node {
                    field: prefix.field,
                    ..*operand
                }],
                rest,
            ]
            .concat(),
        );
        let inner = Node {
            field: operand.field,
            rest: operand.rest,
            length: node.length - 1,
            children,
            ..node
        };
        let children = arena.alloc([*operator, self.with_postfix_innermost(inner)]);
        Node {
            kind: prefix.kind,
            children,
            ..node
        }
    }
}
