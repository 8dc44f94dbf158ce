//! What the readers of XML share.

use crate::{Error, Result};
use roxmltree::{Document, Node, ParsingOptions};

/// The XML parser recurses, so deeper nesting is refused before it starts.
pub const MAX_DEPTH: usize = 200;

/// A DOCTYPE is skipped, and no file that it names is read.
pub fn parse(text: &str) -> Result<Document<'_>> {
    check_tags(text)?;
    let options = ParsingOptions {
        allow_dtd: true,
        ..ParsingOptions::default()
    };
    Document::parse_with_options(text, options).map_err(|cause| {
        let offset = offset_of(text, cause.pos());
        Error::new(
            offset..offset,
            format!("this is not well-formed XML: {cause}"),
        )
    })
}

fn check_tags(text: &str) -> Result<()> {
    let (mut depth, mut has_doctype) = (0usize, false);
    for (offset, _) in text.match_indices('<') {
        let tag = text[offset + 1..].split(['<', '>']).next().unwrap_or("");
        if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !tag.starts_with(['!', '?']) && !tag.ends_with('/') {
            depth += 1;
        }
        has_doctype |= tag.starts_with("!DOCTYPE");
        let message = if depth > MAX_DEPTH {
            format!("elements may nest at most {MAX_DEPTH} deep")
        } else if has_doctype && (tag.starts_with("!ENTITY") || tag.starts_with("!ATTLIST")) {
            // These add markup or default values that the text does not show.
            "a DOCTYPE may not declare entities or attributes".to_owned()
        } else {
            continue;
        };
        return Err(Error::new(offset..offset + 1, message));
    }
    Ok(())
}

fn offset_of(text: &str, position: roxmltree::TextPos) -> usize {
    let lines = text.split_inclusive('\n').take(position.row as usize - 1);
    let start: usize = lines.map(str::len).sum();
    let column = text[start..].char_indices().nth(position.col as usize - 1);
    column.map_or(text.len(), |(offset, _)| start + offset)
}

pub fn fault(node: Node, message: impl Into<String>) -> Error {
    let start = node.range().start;
    Error::new(start..start + 1, message)
}

pub fn child<'d>(node: Node<'d, 'd>, name: &str) -> Option<Node<'d, 'd>> {
    node.children().find(|child| child.has_tag_name(name))
}

/// The text that stands directly in an element, without the blanks around it.
pub fn text_of(node: Node) -> String {
    let texts = node.children().filter(Node::is_text);
    let text: String = texts.filter_map(|node| node.text()).collect();
    text.trim().to_owned()
}
