//! The translation units of C: those that the user names, and those that the compiler asks for.

use crate::c_flags::{self, Flags};
use crate::c_project::Project;
use crate::failure::Failure;
use crate::language::{c_files, ends_in, is_standard_input};
use crate::loader::Loader;
use crate::preprocess::{self, Preprocessor, Source};
use crate::reader::{decode, decode_c, read_text};
use crate::request::Request;
use scoopc_c::{DataModel, Search, Toolchain, Unit};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

/// A file that the user has named.
struct Input {
    path: PathBuf,
    name: String,
    text: String,
    /// As reports quote it, with one character for each byte that is not UTF-8.
    quoted: String,
    flags: Flags,
    /// The preprocessor cannot read a pipe again, nor UTF-16 at all.
    is_read_in_place: bool,
}

pub struct Units<'a> {
    inputs: Vec<Input>,
    project: Project,
    /// Those of the command line.
    flags: Flags,
    pub data_model: DataModel,
    preprocessor: Preprocessor<'a>,
    jobs: usize,
    /// The members of the project that the compiler has been given.
    given: Mutex<HashSet<usize>>,
    /// Those that idle jobs have preprocessed, since their neighbours were needed.
    ahead: Mutex<HashMap<usize, Result<Unit, Failure>>>,
    /// Why the compiler has not got what it asked for.
    pub failure: Mutex<Option<Failure>>,
}

fn flags_of(request: &Request) -> Result<Flags, String> {
    let mut flags = Flags::default();
    for folder in &request.includes {
        flags.add_path("-I", folder);
    }
    for line in &request.cflags {
        flags.add(&c_flags::split(line)?, Path::new(""))?;
    }
    for (name, value) in &request.defines {
        flags.add_macro("-D", &format!("{name}={value}"))?;
    }
    Ok(flags)
}

/// Keeps the order. It is on the caller's thread too, and on no other if none can be started.
fn map_in_parallel<T: Sync, R: Send>(
    items: &[T],
    jobs: usize,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let (queue, results) = (Mutex::new(items.iter().enumerate()), Mutex::new(Vec::new()));
    let next = || queue.lock().ok()?.next();
    let job = || {
        while let Some((position, item)) = next() {
            let result = work(item);
            results
                .lock()
                .expect("no holder panics")
                .push((position, result));
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..jobs.min(items.len()) {
            std::thread::Builder::new().spawn_scoped(scope, job).ok();
        }
        job();
    });
    let mut results = results.into_inner().expect("no holder panics");
    results.sort_by_key(|(position, _)| *position);
    results.into_iter().map(|(_, result)| result).collect()
}

impl Input {
    fn read(path: PathBuf, flags: Flags, loader: &mut Loader) -> Result<Input, Failure> {
        let name = match is_standard_input(&path) {
            true => "<stdin>".to_owned(),
            false => path.display().to_string(),
        };
        let bytes = loader.reader.bytes(&path)?;
        let quoted = decode(&bytes);
        loader.sources.add(name.clone(), quoted.clone().into());
        let mut text = decode_c(&bytes);
        if ends_in(&path, "i") && loader.request.property_file.is_some() {
            text = scoopc_svcomp::without_line_markers(&text);
        }
        let is_utf_16 =
            encoding_rs::Encoding::for_bom(&bytes).is_some_and(|(it, _)| it != encoding_rs::UTF_8);
        let is_read_in_place =
            path.is_file() && !is_standard_input(&path) && !path.starts_with("/dev") && !is_utf_16;
        Ok(Input {
            path,
            name,
            text,
            quoted,
            flags,
            is_read_in_place,
        })
    }

    fn unit(&self, appendix: &str, preprocessor: &Preprocessor) -> Result<Unit, Failure> {
        let Input {
            path, name, flags, ..
        } = self;
        let mut text = self.text.clone() + appendix;
        if !ends_in(path, "i") && preprocess::is_needed(&text, flags) {
            let source = match self.is_read_in_place {
                true => Source::File(path, appendix),
                false => Source::Text(
                    preprocess::named(name) + &text,
                    path.parent().unwrap_or(path),
                ),
            };
            text = preprocessor.run(name, &source, flags)?;
        }
        Ok(Unit {
            name: name.clone(),
            text,
            wraps: flags.wraps,
            unwinds: flags.unwinds,
        })
    }
}

impl<'a> Units<'a> {
    /// `data_model` is the task's.
    pub fn read(
        loader: &mut Loader<'a>,
        paths: &[PathBuf],
        data_model: Option<DataModel>,
    ) -> Result<Units<'a>, Failure> {
        let (request, mut inputs) = (loader.request, Vec::new());
        let flags = flags_of(request).map_err(Failure::refused)?;
        let project = request
            .compile_commands
            .as_ref()
            .map(|path| Project::read(path, &loader.reader));
        let project = project.transpose()?.unwrap_or_default();
        for path in paths.iter().flat_map(|path| c_files(path)) {
            let own = project
                .flags_of(&path)
                .map_err(|cause| Failure::refused(format!("{}: {cause}", path.display())))?;
            inputs.push(Input::read(path, own.before(&flags), loader)?);
        }
        let of_flags = inputs.iter().find_map(|input| input.flags.data_model);
        let data_model = request
            .data_model
            .or(data_model)
            .or(of_flags)
            .unwrap_or_default();
        project
            .members
            .iter()
            .for_each(|member| loader.reader.protect(&member.path));
        Ok(Units {
            inputs,
            project,
            flags,
            data_model,
            preprocessor: Preprocessor::new(data_model, loader.limits)?,
            jobs: request
                .jobs
                .unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from)),
            given: Mutex::default(),
            ahead: Mutex::default(),
            failure: Mutex::default(),
        })
    }

    pub fn is_input(&self, name: &str) -> bool {
        self.inputs.iter().any(|input| input.name == name)
    }

    pub fn first_flags(&self) -> &Flags {
        self.inputs
            .first()
            .map_or(&self.flags, |input| &input.flags)
    }

    /// The inputs, with `appendix` at the end of the first. It starts a compilation.
    pub fn of_inputs(&mut self, appendix: &str) -> Result<Vec<Unit>, Failure> {
        let named = self
            .inputs
            .iter()
            .filter_map(|input| self.project.position(&input.path));
        self.given = Mutex::new(named.collect());
        let appendices = std::iter::once(appendix).chain(std::iter::repeat(""));
        let inputs = Vec::from_iter(self.inputs.iter().zip(appendices));
        let unit = |(input, appendix): &(&Input, &str)| input.unit(appendix, &self.preprocessor);
        map_in_parallel(&inputs, self.jobs, unit)
            .into_iter()
            .collect()
    }

    fn of_member(&self, position: usize) -> Result<Unit, Failure> {
        let member = &self.project.members[position];
        let name = member.path.display().to_string();
        let flags = member
            .flags
            .as_ref()
            .map_err(|cause| Failure::refused(format!("{name}: {cause}")))?;
        let flags = flags.before(&self.flags);
        let text = self
            .preprocessor
            .run(&name, &Source::File(&member.path, ""), &flags)?;
        Ok(Unit {
            name,
            text,
            wraps: flags.wraps,
            unwinds: flags.unwinds,
        })
    }

    fn of_members(&self, wanted: &[usize]) -> Vec<Result<Unit, Failure>> {
        let mut ahead = self.ahead.lock().expect("no holder panics");
        let mut due = Vec::from_iter(wanted.iter().copied().filter(|it| !ahead.contains_key(it)));
        if let Some(&first) = due.first() {
            let given = self.given.lock().expect("no holder panics");
            let neighbours = self
                .project
                .neighbours(first)
                .filter(|it| !given.contains(it) && !ahead.contains_key(it));
            due.extend(neighbours.take(self.jobs.saturating_sub(due.len())));
        }
        let units = map_in_parallel(&due, self.jobs, |&member| self.of_member(member));
        ahead.extend(due.into_iter().zip(units));
        wanted
            .iter()
            .filter_map(|member| ahead.remove(member))
            .collect()
    }

    /// Keeps the failure, which takes the place of the compiler's error.
    fn fail(&self, failure: Failure) -> String {
        *self.failure.lock().expect("no holder panics") = Some(failure);
        "the preprocessor stopped".to_owned()
    }
}

/// The text of a header, or of a file that a line marker names. A marker can name any file, and
/// only those of C may end up in a report.
pub fn quotable(name: &str) -> Option<String> {
    let path = Path::new(name);
    let is_c = path.is_file() && (ends_in(path, "c") || ends_in(path, "h"));
    is_c.then(|| read_text(path).ok())?
}

impl Toolchain for Units<'_> {
    fn source(&self, name: &str) -> Option<String> {
        match self.inputs.iter().find(|input| input.name == name) {
            Some(input) => (!ends_in(&input.path, "i")).then(|| input.quoted.clone()),
            None => quotable(name),
        }
    }
    fn preprocess(&self, source: &str) -> Result<String, String> {
        let source = Source::Text(source.to_owned(), Path::new(""));
        let text = self
            .preprocessor
            .run("the library", &source, &Flags::default());
        text.map_err(|failure| self.fail(failure))
    }

    /// An exhaustive search passes over what cannot be preprocessed, such as a unit of another program
    /// whose headers have not been generated.
    fn candidates(&self, symbol: &str, search: Search) -> Result<Vec<Unit>, String> {
        let mut members = self.project.candidates(symbol, search);
        members.retain(|&member| self.given.lock().expect("no holder panics").insert(member));
        let mut units = self.of_members(&members);
        units.retain(|unit| search == Search::Likely || !matches!(unit, Err(Failure::Refused(_))));
        let units: Result<_, _> = units.into_iter().collect();
        units.map_err(|failure| self.fail(failure))
    }
}
