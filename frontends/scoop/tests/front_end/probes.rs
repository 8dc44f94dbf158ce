use crate::*;
use scoopc_ir::{Probe, ProbeRequest};

const PROGRAM: &str = "
class APP create make feature
    make local a: ANIMAL do create a; a.eat; create {CAT} a; a.eat end
end
class ANIMAL feature
    eat require hungry: is_hungry do meals := meals + 1 end
    is_hungry: BOOLEAN do Result := meals < 3 end
    sleep do end
feature {NONE}
    meals: INTEGER
end
class CAT inherit ANIMAL redefine eat end feature eat do end end";

fn probe(request: ProbeRequest) -> Result<Program, String> {
    compile(
        &[("app/a.e", PROGRAM)],
        &Options {
            probes: vec![request],
            ..Options::default()
        },
    )
}

/// The names of what the probe observes.
fn observed(request: ProbeRequest) -> Vec<String> {
    let program = probe(request).unwrap();
    match program.probes.values().next().unwrap() {
        Probe::Inside(procs) => procs
            .iter()
            .map(|&proc| program.procs[proc].name.clone())
            .collect(),
        Probe::At(checks) => checks
            .iter()
            .map(|&check| program.checks[check].description.clone())
            .collect(),
        Probe::Objects(tests) => tests
            .iter()
            .map(|&(class, _)| program.classes[class].name.clone())
            .collect(),
    }
}

fn objects(class: &str, condition: &str) -> ProbeRequest {
    ProbeRequest::Objects {
        class: class.into(),
        condition: condition.into(),
        holds: true,
    }
}

#[test]
fn probes_cover_descendants() {
    let inside = |name: &str| observed(ProbeRequest::Inside(name.into()));
    assert_eq!(inside("ANIMAL.eat"), ["ANIMAL.eat", "CAT.eat"]);
    assert_eq!(inside("CAT.eat"), ["CAT.eat"]);
    assert_eq!(inside("sleep"), [""; 0]);
    for label in ["hungry", "ANIMAL.hungry", "ANIMAL.eat.hungry"] {
        assert_eq!(
            observed(ProbeRequest::At(label.into())),
            ["precondition `hungry` of ANIMAL.eat"]
        );
    }
    assert_eq!(observed(objects("ANIMAL", "meals > 0")), ["ANIMAL", "CAT"]);
}

#[test]
fn a_misspelt_atom_is_an_error() {
    assert_refused(
        probe(ProbeRequest::Inside("ANIMAL.eet".into())),
        "no routine",
    );
    assert_refused(probe(ProbeRequest::At("CAT.hungry".into())), "no assertion");
    assert_refused(probe(objects("DOG", "True")), "no class DOG");
    assert_refused(probe(objects("CAT", "meels > 0")), "no feature `meels`");
    assert_refused(probe(objects("CAT", "meals")), "expected BOOLEAN");
}
