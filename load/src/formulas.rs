//! Temporal properties, and the definitions of the names in them.

use crate::failure::Failure;
use crate::reader::Reader;
use crate::request::Request;
use scoopc_engine::{Evidence, TextFile};
use scoopc_ir::graph::Place;
use scoopc_ir::{Diagnostic, Label, ProbeRequest, Sources};
use scoopc_temporal::{Atom, Names, Property, PropertyText};

/// The formulas of a request or of stored evidence, as text.
#[derive(Default)]
pub struct Formulas {
    pub texts: Vec<PropertyText>,
    pub fair: bool,
    pub propositions: Option<TextFile>,
    /// Those of the evidence, which may be more than its own formula needs.
    pub probes: Vec<ProbeRequest>,
}

impl Formulas {
    pub fn of_request(request: &Request, reader: &Reader) -> Result<Formulas, Failure> {
        let mut texts = Vec::from_iter(request.ltl.clone().map(PropertyText::Ltl));
        if let Some(path) = &request.never_claim {
            let TextFile { file, text } = reader.file(path)?;
            texts.push(PropertyText::NeverClaim { file, text });
        }
        texts.extend(request.ctl.clone().map(PropertyText::Ctl));
        Ok(Formulas {
            texts,
            fair: request.fair,
            propositions: request
                .propositions
                .as_ref()
                .map(|path| reader.file(path))
                .transpose()?,
            probes: Vec::new(),
        })
    }

    pub fn of_evidence(evidence: &Evidence) -> Formulas {
        let claimed = evidence
            .claims
            .iter()
            .find_map(|claim| claim.property.as_ref());
        Formulas {
            texts: Vec::from_iter(claimed.map(|claimed| claimed.text.clone())),
            fair: claimed.is_some_and(|claimed| claimed.fair),
            propositions: evidence.propositions.clone(),
            probes: evidence.probes.clone(),
        }
    }

    pub fn parse(&self, names: Names, sources: &mut Sources) -> Result<Vec<Property>, Failure> {
        let parse = |text: &PropertyText| {
            let (name, source) = text.source();
            let file = sources.add(name.to_owned(), source.to_owned().into());
            Property::parse(text.clone(), names).map_err(|fault| {
                let label = Label::primary(file, fault.range);
                Diagnostic::error()
                    .with_message(fault.message)
                    .with_label(label)
                    .into()
            })
        };
        self.texts.iter().map(parse).collect()
    }

    /// Reads the lines `name = meaning`. `parse` gets the whole text, and the place of a meaning.
    pub fn propositions<T>(
        &self,
        sources: &mut Sources,
        parse: impl Fn(&str, Place) -> Result<T, Box<Diagnostic>>,
    ) -> Result<(Vec<String>, Vec<T>), Failure> {
        let (mut names, mut meanings) = (Vec::<String>::new(), Vec::new());
        let Some(TextFile { file, text }) = &self.propositions else {
            return Ok((names, meanings));
        };
        let mut place = Place {
            end: 0,
            ..scoopc_lmntal::register(file, text, sources)
        };
        for line in text.split_inclusive('\n') {
            (place.start, place.end) = (place.end, place.end + line.len());
            let content = line.trim();
            if content.is_empty()
                || ["%", "#", "//"]
                    .iter()
                    .any(|comment| content.starts_with(comment))
            {
                continue;
            }
            let (before, _) = line.split_once('=').unwrap_or_default();
            let (name, start) = (before.trim(), place.start + before.len() + 1);
            if name.is_empty()
                || !name
                    .chars()
                    .all(|letter| letter.is_alphanumeric() || letter == '_')
            {
                return Err(place.error("expected `name = meaning`").into());
            } else if names.iter().any(|known| known == name) {
                return Err(place.error(format!("`{name}` is defined twice")).into());
            }
            meanings.push(parse(text, Place { start, ..place })?);
            names.push(name.to_owned());
        }
        Ok((names, meanings))
    }
}

/// The texts between braces.
pub fn expressions(properties: &[Property]) -> impl Iterator<Item = &String> {
    properties
        .iter()
        .flat_map(Property::atoms)
        .filter_map(|atom| match atom {
            Atom::Expression(text) => Some(text),
            _ => None,
        })
}

pub fn refuse_expressions(properties: &[Property]) -> Result<(), Failure> {
    match expressions(properties).next() {
        Some(text) => Err(Failure::refused(format!(
            "`{{{text}}}` is no atom here: braces are for C and nets"
        ))),
        None => Ok(()),
    }
}
