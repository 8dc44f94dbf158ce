//! `--hosts` and `--processes`. Every process runs the ordinary command, and only process 0 speaks.

use super::arguments::{self, Cli, ClusterFlags, MAX_PROCESSES, Search};
use super::reporter::Form;
use super::session::Session;
use clap::CommandFactory;
use scoopc::cluster::{Identity, Key, Meeting};
use scoopc::search::Limit;
use scoopc::{EngineChoice, Failure, Problem, Reason, Request, Sources, Verdict};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

/// The system picks the port.
const LOOPBACK: &str = "127.0.0.1:0";
const MAX_SECRET_BYTES: u64 = 4096;
/// The arguments in which processes may differ. Files that are read are compared by their text.
const LOCAL_ARGUMENTS: &[&str] = &[
    "paths",
    "includes",
    "psym",
    "property_file",
    "json",
    "verbose",
    "evidence",
    "witness",
    "html",
    "sarif",
    "jobs",
    "timeout",
    "max_memory",
    "hosts",
    "key_file",
    "process",
    "processes",
    "earlier",
    "engine",
];

pub fn is_asked(search: &Search) -> bool {
    search.cluster.hosts.is_some() || search.cluster.processes.is_some()
}

/// Loads the input, and joins a cluster if the flags ask for one.
pub fn load(
    input: &arguments::Input,
    search: &Search,
    mut request: Request,
    session: &mut Session,
    children: &mut Children,
) -> Result<Problem, Failure> {
    if !is_asked(search) {
        return session.load(&input.paths, &request);
    }
    let flags = &search.cluster;
    restrict_to_states(input, &mut request).map_err(Failure::refused)?;
    let meeting = listen(flags)?;
    let secret = secret(flags)?;
    let too_short = || {
        Failure::refused(format!(
            "a key has at least {} bytes",
            Key::MIN_SECRET_BYTES
        ))
    };
    let key = Key::from_secret(&secret).ok_or_else(too_short)?;
    let mut problem = session.load(&input.paths, &request)?;
    if let (Some(count), None) = (flags.processes, request.jobs) {
        problem.query.jobs = (problem.query.jobs / usize::from(count)).max(1);
    }
    let stopped = |clause| Failure::Stopped(Reason::Cluster(clause));
    if let (Some(count), 0) = (flags.processes, meeting.index()) {
        let started = children.start(count, &meeting, &secret);
        started.map_err(|cause| stopped(format!("a process did not start: {cause}")))?;
    }
    let joined = meeting.join(identity(&problem, &session.sources), &key, &session.limits);
    let cluster = Arc::new(joined.map_err(|limit| {
        // With `--hosts`, each machine has a user who wants to know.
        if flags.hosts.is_some() && session.reporter.form == Form::Silent {
            session.reporter.form = Form::Text.json_or(search.json);
        }
        match limit {
            Limit::Unsupported(clause) => stopped(clause.to_string()),
            limit => Failure::Stopped(session.limits.reason(&limit)),
        }
    })?);
    session.limits.peers = Some(session.cluster.get_or_init(|| cluster).clone());
    Ok(problem)
}

/// The exit status of the whole cluster, given that of this process.
pub fn leave(session: &Session, status: u8) -> u8 {
    match session.cluster.get() {
        Some(cluster) => cluster
            .finish(status)
            .unwrap_or(Verdict::Unknown.exit_code()),
        None => status,
    }
}

fn restrict_to_states(input: &arguments::Input, request: &mut Request) -> Result<(), &'static str> {
    let asks_other_engine = !matches!(request.engine, EngineChoice::Auto | EngineChoice::Explicit);
    if input.paths.iter().any(|path| path == Path::new("-")) {
        return Err("a cluster cannot read standard input");
    } else if request.has_formula() {
        return Err("a cluster cannot check temporal properties: check them in one process");
    } else if asks_other_engine || request.predicates.is_some() || request.compare_net {
        return Err("a cluster has only `--engine explicit`");
    }
    request.engine = EngineChoice::Explicit;
    Ok(())
}

/// What the processes compare. The names of files may differ between machines, so they do not count.
fn identity(problem: &Problem, sources: &Sources) -> Identity {
    let input = match problem.input.program().cloned() {
        // The texts of C lack the headers. The compiled program stands for them.
        Some(mut program) => {
            program
                .files
                .values_mut()
                .for_each(|file| file.name.clear());
            vec![program.to_string()]
        }
        None => (0..)
            .map_while(|id| Some(sources.get(id).ok()?.source().to_string()))
            .collect(),
    };
    let mut options = shared_options();
    // A property file or a task chooses the kinds.
    options.push(format!(
        "{:?} {}",
        problem.query.kinds,
        problem.competition.is_some()
    ));
    Identity::new(&input, &options)
}

/// The command and its options as they were given, whatever their order.
fn shared_options() -> Vec<String> {
    let mut grammar = Cli::command();
    let matches = grammar.get_matches_mut();
    let (name, given) = matches.subcommand().expect("it has been parsed before");
    let arguments = grammar
        .find_subcommand(name)
        .into_iter()
        .flat_map(|subcommand| subcommand.get_arguments());
    let ids = arguments
        .map(|argument| argument.get_id().as_str())
        .filter(|id| !LOCAL_ARGUMENTS.contains(id));
    let values = |id| {
        Some(format!(
            "{id} {:?}",
            Vec::from_iter(given.try_get_raw(id).ok()??)
        ))
    };
    ids.filter_map(values).chain([name.to_owned()]).collect()
}

/// `--processes` makes its own, and hands it to each process on its standard input.
fn secret(flags: &ClusterFlags) -> Result<Vec<u8>, Failure> {
    let read = |source: &mut dyn Read| {
        let mut secret = Vec::new();
        source
            .take(MAX_SECRET_BYTES)
            .read_to_end(&mut secret)
            .map(|_| secret)
    };
    let secret = match (&flags.key_file, &flags.hosts) {
        (Some(path), _) => {
            let secret = std::fs::File::open(path).and_then(|mut file| read(&mut file));
            return secret.map_err(|cause| {
                Failure::refused(format!("cannot read {}: {cause}", path.display()))
            });
        }
        (None, Some(_)) => {
            let message = "`--hosts` needs `--key-file FILE`: make one with \
                `head -c 32 /dev/urandom > cluster.key`, and copy it to each machine";
            return Err(Failure::refused(message));
        }
        (None, None) if flags.earlier.is_empty() => Key::random_secret(),
        (None, None) => read(&mut io::stdin()),
    };
    secret.map_err(|cause| Failure::refused(format!("cannot get a key: {cause}")))
}

fn listen(flags: &ClusterFlags) -> Result<Meeting, Failure> {
    let open = |earlier, own, count| {
        Meeting::open(earlier, own, count)
            .map_err(|cause| Failure::refused(format!("cannot listen at {own}: {cause}")))
    };
    let (Some(path), Some(index)) = (&flags.hosts, flags.process) else {
        let meeting = open(
            &flags.earlier,
            LOOPBACK,
            flags.processes.unwrap_or(1).into(),
        )?;
        if meeting.index() > 0 {
            let told = meeting
                .address()
                .and_then(|address| writeln!(io::stdout(), "{address}"));
            told.map_err(|cause| Failure::refused(format!("cannot tell the address: {cause}")))?;
        }
        return Ok(meeting);
    };
    let hosts = read_hosts(path)?;
    let Some(own) = hosts.get(index) else {
        let (count, path) = (index.saturating_add(1), path.display());
        return Err(Failure::refused(format!(
            "`--process {index}` needs {count} addresses in {path}"
        )));
    };
    open(&hosts[..index], own, hosts.len())
}

fn read_hosts(path: &Path) -> Result<Vec<String>, Failure> {
    let mut hosts = Vec::new();
    for (number, line) in (1..).zip(scoopc::read_text(path)?.lines()) {
        let address = line.split('#').next().unwrap_or_default().trim().to_owned();
        let (host, port) = address.rsplit_once(':').unwrap_or_default();
        let has_port = port.parse::<u16>().is_ok_and(|port| port > 0);
        let fault = if address.is_empty() {
            continue;
        } else if host.is_empty() || host.contains(char::is_whitespace) || !has_port {
            "expected `host:port`".to_owned()
        } else if hosts.contains(&address) {
            "this address is listed twice".to_owned()
        } else if hosts.len() == usize::from(MAX_PROCESSES) {
            format!("a cluster has at most {MAX_PROCESSES} processes")
        } else {
            hosts.push(address);
            continue;
        };
        return Err(Failure::refused(format!(
            "{}:{number}: {fault}",
            path.display()
        )));
    }
    Ok(hosts)
}

/// The processes that `--processes` has started. None outlives this.
#[derive(Default)]
pub struct Children(Vec<Child>);

impl Children {
    fn start(&mut self, count: u16, meeting: &Meeting, secret: &[u8]) -> io::Result<()> {
        let mut earlier = meeting.address()?.to_string();
        for _ in 1..count {
            // Only `--verbose` can come before the name of the command.
            let mut words = Vec::from_iter(std::env::args_os().skip(1));
            let name = words
                .iter()
                .position(|word| !word.as_encoded_bytes().starts_with(b"-"));
            let after_name = name.map_or(0, |index| index + 1);
            words.splice(
                after_name..after_name,
                ["--earlier".into(), (&earlier).into()],
            );
            let mut command = Command::new(std::env::current_exe()?);
            command.args(words);
            let mut child = command
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()?;
            let (input, output) = (child.stdin.take(), child.stdout.take());
            self.0.push(child);
            input.ok_or(io::ErrorKind::BrokenPipe)?.write_all(secret)?;
            let address = output.and_then(|output| BufReader::new(output).lines().next());
            earlier = format!(
                "{earlier},{}",
                address.ok_or(io::ErrorKind::UnexpectedEof)??
            );
        }
        Ok(())
    }
}

impl Drop for Children {
    fn drop(&mut self) {
        for child in &mut self.0 {
            child.kill().and_then(|()| child.wait()).ok();
        }
    }
}
