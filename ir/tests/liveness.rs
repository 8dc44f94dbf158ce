use scoopc_ir::{Liveness, Sources, parse};

#[test]
fn loops_handlers_and_the_result_keep_variables_live() {
    let text = "scoopc-ir 1
        proc0 () -> v0 {
          var v0: i32
          var v1: i32
          var v2: i32
          l0: v1 = 1
          l2: v2 = call proc0() catch l5
          l3: if lt(v2, v1) -> l2 else
          l4: v0 = v2 -> l1
          l5: halt v2
        }";
    let program = parse("test.ir", text.into(), &mut Sources::new()).unwrap();
    let proc = &program.procs[program.entry];
    let liveness = Liveness::of(proc);
    let live = |loc| {
        let vars = proc.vars.keys().filter(|&var| liveness.is_live(loc, var));
        vars.map(|var| var.to_string()).collect::<String>()
    };
    let found: Vec<String> = proc.locations.keys().map(live).collect();
    assert_eq!(found, ["v2", "v0", "v1v2", "v1v2", "v2", "v2"]);
}
