//! Times every reader, emitter and engine on a small input, a usual one, and one ten times that.

use crate::measure::{Scoopc, measure, table};
use anyhow::{Result, ensure};
use std::path::Path;

const SIZES: [usize; 3] = [2, 100, 1000];

/// What is timed, the verb, the input, and the flags. `%` stands for the folder of the inputs.
const JOBS: &[(&str, &str, &str, &str)] = &[
    ("Eiffel to IR", "compile", "eiffel", "--to ir"),
    ("C to IR", "compile", "main.c", "--to ir"),
    ("Services to IR", "compile", "ring.svc", "--to ir"),
    ("IR to DOT", "compile", "eiffel.ir", "--to dot"),
    ("Eiffel to GXL", "compile", "eiffel", "--to gxl"),
    (
        "Eiffel to a grammar",
        "compile",
        "eiffel",
        "--to groove -o %/out.gps",
    ),
    ("C to PRS", "compile", "main.c", "--to prs"),
    ("PRS to Tina", "compile", "ring.prs", "--to tina"),
    ("Tina to PNML", "compile", "ring.net", "--to pnml"),
    (
        "PNML to MIST",
        "compile",
        "ring.pnml",
        "--to mist --target p0>=2",
    ),
    ("MIST to MDRP", "compile", "ring.spec", "--to mdrp"),
    ("MDRP to Tina", "compile", "ring.tts", "--to tina"),
    ("`explicit`, Eiffel", "check", "eiffel", ""),
    ("`explicit`, C", "check", "main.c", "--engine explicit"),
    (
        "`explicit`, a net",
        "explore",
        "ring.net",
        "--graph %/out.aut",
    ),
    ("`explicit`, LMNtal", "explore", "ring.lmn", ""),
    ("`modular`", "check", "main.c", "--property data-race"),
    ("`cover`, a net", "check", "ring.spec", ""),
    (
        "`cover`, C",
        "check",
        "main.c",
        "--engine cover --property assertion",
    ),
    (
        "`tar`",
        "check",
        "main.c",
        "--engine tar --property assertion",
    ),
    ("`prs`", "check", "ring.svc", ""),
    ("`run`, C", "run", "main.c", ""),
    (
        "HTML and SARIF",
        "check",
        "main.c",
        "-D LIMIT=0 --html %/out.html --sarif %/out.sarif",
    ),
];

/// Two threads, each of which calls `size` functions of ten lines.
fn c_program(size: usize) -> String {
    let mut text =
        "#include <assert.h>\n#include <pthread.h>\n#ifndef LIMIT\n#define LIMIT 2\n#endif\n\
        pthread_mutex_t lock;\nint done;\nunsigned sums[8];\n"
            .to_owned();
    text.extend((0..size).map(|index| format!(
        "static void part_{index}(unsigned *sum) {{\n  unsigned next = *sum;\n  if (next % 2)\n    next = 3 * next + {index};\n  else\n    \
         next /= 2;\n  sums[{index} % 8] += next;\n  *sum = next;\n}}\n\n"
    )));
    let calls: String = (0..size)
        .map(|index| format!("  part_{index}(&sum);\n"))
        .collect();
    text + &format!(
        "void *work(void *unused) {{\n  unsigned sum = 7;\n  pthread_mutex_lock(&lock);\n{calls}  assert(++done <= LIMIT);\n  \
         pthread_mutex_unlock(&lock);\n  return 0;\n}}\nint main(void) {{\n  pthread_t a, b;\n  pthread_create(&a, 0, work, 0);\n  \
         pthread_create(&b, 0, work, 0);\n  pthread_join(a, 0);\n  pthread_join(b, 0);\n}}\n"
    )
}

fn write_inputs(scoopc: &Scoopc, folder: &Path, size: usize) -> Result<()> {
    std::fs::create_dir(folder.join("eiffel"))?;
    for index in 0..size {
        std::fs::write(
            folder.join(format!("eiffel/part_{index}.e")),
            crate::bench::generated_class(index, size)?,
        )?;
    }
    // A token goes round a ring.
    let ring = |line: fn(usize, usize) -> String| {
        String::from_iter((0..10 * size).map(|at| line(at, (at + 1) % (10 * size))))
    };
    let texts = [
        ("main.c", c_program(size)),
        ("ring.svc", crate::prs::ring(10 * size, false)?),
        (
            "ring.net",
            "net ring\npl p0 (1)\n".to_owned()
                + &ring(|at, next| format!("tr t{at} p{at} -> p{next}\n")),
        ),
        (
            "ring.lmn",
            "p0.\n".to_owned() + &ring(|at, next| format!("p{at} :- p{next}.\n")),
        ),
    ];
    texts
        .iter()
        .try_for_each(|(name, text)| std::fs::write(folder.join(name), text))?;
    for (from, to, flags) in [
        ("eiffel", "eiffel.ir", "--to ir"),
        ("ring.svc", "ring.prs", "--to prs"),
        ("ring.net", "ring.pnml", "--to pnml"),
        ("ring.net", "ring.spec", "--to mist --target p0>=2"),
        ("ring.spec", "ring.tts", "--to mdrp"),
    ] {
        let run = measure(
            scoopc
                .command("compile", folder.join(from), flags)
                .arg("-o")
                .arg(folder.join(to)),
            "",
        )?;
        ensure!(run.status == Some(0), "cannot make {to}");
    }
    Ok(())
}

pub fn run(scoopc: &Scoopc) -> Result<()> {
    let folders = [
        tempfile::tempdir()?,
        tempfile::tempdir()?,
        tempfile::tempdir()?,
    ];
    folders
        .iter()
        .zip(SIZES)
        .try_for_each(|(folder, size)| write_inputs(scoopc, folder.path(), size))?;
    table(
        "Every reader, emitter and engine",
        "Job | Small, CPU ms | Usual | Ten times that | Growth",
    );
    for (job, verb, input, flags) in JOBS {
        let limit = if *verb == "check" {
            "--jobs 1 --timeout 20"
        } else {
            ""
        };
        let mut times = [0.0; 3];
        for (time, folder) in times.iter_mut().zip(&folders) {
            let flags = format!(
                "{} {limit}",
                flags.replace('%', &folder.path().to_string_lossy())
            );
            let run = scoopc.median(verb, folder.path().join(input), &flags)?;
            *time = if matches!(run.status, Some(0 | 1)) {
                1e3 * run.cpu_seconds
            } else {
                f64::NAN
            };
        }
        println!(
            "| {job} | {:.0} | {:.0} | {:.0} | {:.1} |",
            times[0],
            times[1],
            times[2],
            times[2] / times[1]
        );
    }
    Ok(())
}
