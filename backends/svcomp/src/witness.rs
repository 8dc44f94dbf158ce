//! A violation as a witness in SV-COMP's YAML format, version 2.2.

use scoopc_ir::{Dialect, Program};
use scoopc_runner::{Landmark, Passage};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

const FORMAT_VERSION: &str = "2.2";

fn waypoint(
    Landmark {
        thread,
        position,
        passage,
    }: &Landmark,
) -> Value {
    let (kind, constraint) = match passage {
        Passage::Start => ("function_enter", None),
        Passage::Input(value) => (
            "function_return",
            Some((format!("\\result == {value}"), "ext_c_expression")),
        ),
        Passage::Switch => ("assumption", Some(("1".to_owned(), "c_expression"))),
        Passage::Fault => ("target", None),
    };
    let location =
        json!({"file_name": position.file, "line": position.line, "column": position.column});
    let mut waypoint =
        json!({"type": kind, "action": "follow", "thread_id": thread, "location": location});
    if let Some((value, format)) = constraint {
        waypoint["constraint"] = json!({"value": value, "format": format});
    }
    json!({"waypoint": waypoint})
}

/// The text of the witness. `inputs` are the program's files, each as its name and its bytes.
pub fn witness(
    program: &Program,
    landmarks: &[Landmark],
    specification: &str,
    inputs: &[(String, Vec<u8>)],
) -> String {
    // The two accesses of a race share the last segment.
    let segments =
        landmarks.chunk_by(|a, b| a.passage == Passage::Fault && b.passage == Passage::Fault);
    let content: Vec<Value> = segments
        .map(|segment| json!({"segment": Vec::from_iter(segment.iter().map(waypoint))}))
        .collect();
    let hash = |(name, bytes): &(String, Vec<u8>)| {
        (name.clone(), format!("{:x}", Sha256::digest(bytes)).into())
    };
    let hashes: serde_json::Map<_, _> = inputs.iter().map(hash).collect();
    let entry = json!({
        "entry_type": "violation_sequence",
        "metadata": {
            "format_version": FORMAT_VERSION,
            "uuid": uuid::Builder::from_random_bytes(fastrand::u128(..).to_le_bytes()).into_uuid().to_string(),
            "creation_time": humantime::format_rfc3339_seconds(std::time::SystemTime::now()).to_string(),
            "producer": {"name": "scoopc", "version": env!("CARGO_PKG_VERSION")},
            "task": {
                "input_files": Vec::from_iter(hashes.keys()),
                "input_file_hashes": hashes,
                "specification": specification,
                "data_model": if program.dialect == (Dialect::Threads { address_bytes: 4 }) { "ILP32" } else { "LP64" },
                "language": "C",
            },
        },
        "content": content,
    });
    // JSON is YAML, and leaves no doubt about what is a string.
    format!("{:#}\n", json!([entry]))
}
