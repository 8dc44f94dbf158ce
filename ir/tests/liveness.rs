use scoopc_ir::{Liveness, Sources, parse};
use std::collections::BTreeSet;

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

/// The twin follows paths from each location, until the variable is read or assigned.
#[test]
fn a_variable_is_live_where_a_path_leads_to_a_read() {
    for seed in 0..60 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut text = "scoopc-ir 1\nproc0 () {\n".to_owned();
        text.extend((0..200).map(|var| format!("var v{var}: i32\n")));
        for loc in (0..20).filter(|&loc| loc != 1) {
            let [a, b, c] = [(); 3].map(|()| 31 * rng.u32(..7));
            let [next, other] = [(); 2].map(|()| rng.u32(..20));
            text += &match rng.bool() {
                true => format!("l{loc}: v{a} = add(v{b}, v{c}) -> l{next}\n"),
                false => format!("l{loc}: if lt(v{a}, v{b}) -> l{next} else -> l{other}\n"),
            };
        }
        let program = parse("test.ir", text + "}", &mut Sources::new()).unwrap();
        let proc = &program.procs[program.entry];
        let liveness = Liveness::of(proc);
        for start in proc.locations.keys() {
            let is_read = |&var: &scoopc_ir::Var| {
                let (mut pending, mut seen) = (vec![start], BTreeSet::from([proc.exit]));
                while let Some(loc) = pending.pop() {
                    if !seen.insert(loc) {
                        continue;
                    }
                    let action = proc.action(loc);
                    if action.operands()[0].uses_any(|used| used == var) {
                        return true;
                    }
                    pending.extend(
                        proc.successors(loc)
                            .filter(|_| action.defined() != Some(var)),
                    );
                }
                false
            };
            let expected = Vec::from_iter(proc.vars.keys().step_by(31).filter(is_read));
            assert_eq!(liveness.live_at(start), expected, "seed {seed}");
        }
    }
}
