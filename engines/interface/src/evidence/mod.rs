//! Evidence files: one envelope for the runs and certificates of all languages and engines.

mod version_1;

use crate::RunEnd;
use scoopc_ir::ProbeRequest;
use scoopc_search::Rejection;
use scoopc_temporal::PropertyText;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

const FORMAT_VERSION: u32 = 2;
/// What names the compiler's own locations is stored with this, since another release has others.
pub const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// A run or a certificate, in the form that is stored.
pub trait Content: Serialize + DeserializeOwned {
    /// What files call it.
    const TYPE: &'static str;
}

/// The envelope does not look into its content.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Claim {
    #[serde(rename = "type")]
    pub content_type: String,
    /// For a run that shows something about a temporal property.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub property: Option<PropertyClaim>,
    content: Box<RawValue>,
    /// That of the file that its content was first written to.
    #[serde(default = "current_version", skip_serializing_if = "is_current")]
    pub format_version: u32,
}

fn is_current(version: &u32) -> bool {
    *version == FORMAT_VERSION
}

fn current_version() -> u32 {
    FORMAT_VERSION
}

impl Claim {
    pub fn new<C: Content>(content: &C) -> Claim {
        Claim {
            content_type: C::TYPE.to_owned(),
            property: None,
            content: to_raw_value(content).expect("content is plain data"),
            format_version: FORMAT_VERSION,
        }
    }

    pub fn read<C: Content>(&self) -> Result<C, Rejection> {
        if self.content_type != C::TYPE {
            let (found, wanted) = (&self.content_type, C::TYPE);
            return Err(Rejection::Malformed(format!(
                "it holds `{found}`, and not `{wanted}`"
            )));
        }
        serde_json::from_str(self.content.get())
            .map_err(|cause| Rejection::Malformed(format!("{cause} of its `{}`", C::TYPE)))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PropertyClaim {
    pub text: PropertyText,
    pub fair: bool,
    /// The run is a witness, and no counterexample.
    pub holds: bool,
}

impl PropertyClaim {
    /// How the replay of its run ends.
    pub fn run_end(&self) -> RunEnd {
        if self.holds {
            RunEnd::Exit(0)
        } else {
            RunEnd::Violation(self.text.kind())
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TextFile {
    pub file: String,
    pub text: String,
}

/// Claims, with what it takes to load the input as it was checked.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Evidence {
    /// That of the file that it was read from. It is always written in the latest.
    #[serde(serialize_with = "write_current_version")]
    pub format_version: u32,
    /// Of the input, if the claims mean nothing for any other.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    /// What the program is compiled to count.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub probes: Vec<ProbeRequest>,
    /// The definitions of the names in formulas.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub propositions: Option<TextFile>,
    /// LMNtal's arithmetic reduces outside guards too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub arithmetic: bool,
    pub claims: Vec<Claim>,
}

fn write_current_version<S: serde::Serializer>(_: &u32, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u32(FORMAT_VERSION)
}

impl Evidence {
    pub fn new(claims: Vec<Claim>) -> Evidence {
        Evidence {
            format_version: FORMAT_VERSION,
            digest: None,
            probes: Vec::new(),
            propositions: None,
            arithmetic: false,
            claims,
        }
    }

    /// Reads a file of any version. Fails with a clause.
    pub fn parse(text: &str) -> Result<Evidence, String> {
        #[derive(Deserialize)]
        struct Header {
            format_version: u32,
        }
        let header: Header = serde_json::from_str(text).map_err(|cause| cause.to_string())?;
        let evidence = match header.format_version {
            1 => version_1::migrate(text),
            FORMAT_VERSION => serde_json::from_str(text),
            other => {
                return Err(format!(
                    "its format version is {other}, and this scoopc reads 1 to {FORMAT_VERSION}"
                ));
            }
        };
        let evidence: Evidence = evidence.map_err(|cause| cause.to_string())?;
        match evidence.claims[..] {
            [] => Err("it claims nothing".to_owned()),
            _ => Ok(evidence),
        }
    }
}
