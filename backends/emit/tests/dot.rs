use scoopc_emit::{dot, dot_string};

#[test]
fn a_users_text_stays_text() {
    let quoted = dot_string("a\"]; \\N &lt; é\n\u{0}\\").to_string();
    assert_eq!(quoted, r#""a\"]; \\N &amp;lt; é\n\\u{0}\\""#);
}

#[test]
fn a_long_text_is_written_in_pieces() {
    let quoted = dot_string(&"\\".repeat(5000)).to_string();
    let lengths: Vec<usize> = quoted.split(" + ").map(str::len).collect();
    assert_eq!(lengths, [4002, 4002, 2002]);
}

#[test]
fn each_procedure_is_a_cluster() {
    let text = r#"scoopc-ir 1
        proc0 "main" () {
          call proc1() -> l1 catch l2
          l2: halt 1
        }
        proc1 "say \"hi\"" () {
          output "hi"
        }"#;
    let program = scoopc_ir::parse("test.ir", text.into(), &mut Default::default()).unwrap();
    let mut out = Vec::new();
    dot(&program, &mut out).unwrap();
    let out = String::from_utf8(out).unwrap();
    assert_eq!(out.matches("subgraph cluster_").count(), 2);
    assert!(out.contains(r#"proc0_l0 -> proc0_l1 [label="call proc1()\nsay \"hi\""];"#));
    assert!(out.contains("proc0_l0 -> proc0_l2 [style=dashed];"));
    assert!(out.contains(r#"proc0_l2 -> proc0_l2_end [label="halt 1"];"#));
}
