//! Checks all but the bodies of procedures.

use super::{Checked, Item, check_span, check_type, lookup, require};
use crate::*;
use cranelift_entity::{EntityRef, PrimaryMap};

pub(super) fn check(program: &Program) -> Result<(), (Item, String)> {
    // Procedures come first, since the checks below read their signatures.
    each(&program.procs, Item::Proc, |_, it| {
        check_header(program, it)
    })?;
    each(&program.classes, Item::Class, |id, _| {
        check_class(program, id)
    })?;
    each(&program.fields, Item::Field, |id, _| {
        check_field(program, id)
    })?;
    each(&program.methods, Item::Method, |_, it| {
        check_method(program, it)
    })?;
    each(&program.globals, Item::Global, |_, it| check_type(it.ty))?;
    require(
        matches!(
            program.dialect,
            Dialect::Regions
                | Dialect::Threads {
                    address_bytes: 4 | 8
                }
        ),
        "an address has 4 or 8 bytes",
    )
    .map_err(|message| (Item::Entry, message))?;
    each(&program.blocks, Item::Block, |_, it| {
        super::shared::check_block(program, it)
    })?;
    each(&program.routines, Item::Routine, |_, it| {
        check_span(program, it.span)
    })?;
    each(&program.checks, Item::Check, |_, it| {
        check_span(program, it.span)
    })?;
    each(&program.inputs, Item::Input, |_, it| check_input(it))?;
    each(&program.probes, Item::Probe, |_, it| {
        check_probe(program, it)
    })?;
    (program
        .caveats
        .iter()
        .try_for_each(|it| check_span(program, it.1)))
    .and_then(|()| lookup(&program.procs, program.entry))
    .and_then(|entry| require(entry.arity == 0, "it has parameters"))
    .map_err(|message| (Item::Entry, message))
}

fn each<K: EntityRef, V>(
    declarations: &PrimaryMap<K, V>,
    item: fn(K) -> Item,
    check: impl Fn(K, &V) -> Checked,
) -> Result<(), (Item, String)> {
    let mut all = declarations.iter();
    all.try_for_each(|(id, it)| check(id, it).map_err(|message| (item(id), message)))
}

fn check_header(program: &Program, proc: &Proc) -> Checked {
    require(
        proc.arity <= proc.vars.len(),
        "it has more parameters than variables",
    )?;
    proc.vars.values().try_for_each(|var| check_type(var.ty))?;
    if let Some(result) = proc.result {
        lookup(&proc.vars, result)?;
    }
    if let Some(routine) = proc.routine {
        lookup(&program.routines, routine)?;
    }
    lookup(&proc.locations, proc.entry)?;
    lookup(&proc.locations, proc.exit).map(drop)
}

fn check_class(program: &Program, id: ClassId) -> Checked {
    let class = &program.classes[id];
    for (index, &field) in class.fields.iter().enumerate() {
        let declared = lookup(&program.fields, field)?;
        if (declared.class, declared.index as usize) != (id, index) {
            return Err(format!(
                "{field} is not declared at index {index} of this class"
            ));
        }
    }
    class.element.map_or(Ok(()), check_type)
}

fn check_field(program: &Program, id: FieldId) -> Checked {
    let field = &program.fields[id];
    let listed = lookup(&program.classes, field.class)?
        .fields
        .get(field.index as usize);
    require(
        listed == Some(&id),
        "its class does not list it at its index",
    )?;
    check_type(field.ty)
}

/// The types of the parameters and of the result.
fn signature(proc: &Proc) -> (Vec<Type>, Option<Type>) {
    let ty = |var: Var| proc.vars[var].ty;
    (proc.params().map(ty).collect(), proc.result.map(ty))
}

fn check_method(program: &Program, method: &Method) -> Checked {
    let sorted = method.targets.is_sorted_by(|a, b| a.0 < b.0);
    require(sorted, "its classes are not in strictly ascending order")?;
    let mut shared = None;
    for &(class, proc) in &method.targets {
        lookup(&program.classes, class)?;
        let own = signature(lookup(&program.procs, proc)?);
        if own.0.first() != Some(&Type::Ref) {
            return Err(format!("the first parameter of {proc} is no `ref`"));
        }
        if *shared.get_or_insert_with(|| own.clone()) != own {
            return Err(format!("{proc} differs in signature from the first target"));
        }
    }
    Ok(())
}

fn check_input(input: &Input) -> Checked {
    check_type(input.ty)?;
    let suits_kind = match input.kind {
        InputKind::Clock | InputKind::FineClock => input.ty == Type::I64,
        InputKind::Spurious => input.ty == Type::Bool,
        InputKind::Character
        | InputKind::AnyLayout
        | InputKind::SoleRun
        | InputKind::Reuse
        | InputKind::StandIn
        | InputKind::Approximation
        | InputKind::UndefinedCall
        | InputKind::Leak
        | InputKind::Seconds
        | InputKind::Fraction => {
            matches!(input.ty, Type::Int(_))
        }
        InputKind::Line | InputKind::Arbitrary => input.ty != Type::Ref,
    };
    require(suits_kind, "an input of this kind cannot have this type")?;
    match (&input.range, input.ty) {
        (None, _) => Ok(()),
        (Some(range), Type::Int(int)) => {
            let bounds = [
                int.min(),
                (*range.start()).into(),
                (*range.end()).into(),
                int.max(),
            ];
            require(bounds.is_sorted(), "its range is empty or exceeds its type")
        }
        (Some(_), _) => Err("only an integer input has a range".into()),
    }
}

fn check_probe(program: &Program, probe: &Probe) -> Checked {
    match probe {
        Probe::Inside(procs) => procs
            .iter()
            .try_for_each(|&proc| lookup(&program.procs, proc).map(drop)),
        Probe::At(checks) => checks
            .iter()
            .try_for_each(|&check| lookup(&program.checks, check).map(drop)),
        Probe::Objects(tests) => tests.iter().try_for_each(|&(class, test)| {
            lookup(&program.classes, class)?;
            let found = signature(lookup(&program.procs, test)?);
            let suits = found == (vec![Type::Ref], Some(Type::Bool));
            require(suits, "its procedures must take a `ref` and give a `bool`")
        }),
    }
}
