//! `--hosts` and `--processes`. Every process runs the ordinary command, and only process 0 speaks.

use super::arguments::{Cli, Command, Engine, Input, Search};
use super::{Answer, Failure, terminal};
use clap::{Args, CommandFactory};
use scoopc::cluster::{self, Cluster, Meeting};
use scoopc::search::{Limit, Peers};
use scoopc::{CheckOptions, Limits, Sources, Verdict};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

/// The system picks the port.
const LOOPBACK: &str = "127.0.0.1:0";
const MAX_PROCESSES: u16 = 256;
/// The arguments in which processes may differ. The input is compared by its text.
const LOCAL_ARGUMENTS: [&str; 16] = [
    "witness",
    "html",
    "sarif",
    "paths",
    "includes",
    "psym",
    "json",
    "evidence",
    "jobs",
    "timeout",
    "max_memory",
    "hosts",
    "process",
    "processes",
    "earlier",
    "engine",
];

#[derive(Args)]
#[group(skip)]
#[command(next_help_heading = "For a cluster")]
pub struct Flags {
    /// Search with other machines: a file with a line `host:port` for each process
    #[arg(
        long,
        value_name = "FILE",
        requires = "process",
        conflicts_with = "processes"
    )]
    hosts: Option<PathBuf>,
    /// The line of this process in that file, from 0
    #[arg(long, value_name = "N", requires = "hosts")]
    process: Option<usize>,
    /// Search with so many processes on this machine
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_PROCESSES.into()))]
    processes: Option<u16>,
    /// `--processes` tells each process that it starts where those before it listen.
    #[arg(long, hide = true, requires = "processes", value_delimiter = ',')]
    earlier: Vec<String>,
}

/// With the time that it took to come together.
static JOINED: OnceLock<(Arc<Cluster>, Duration)> = OnceLock::new();

/// The cluster that this process is a part of.
pub fn joined() -> Option<&'static Cluster> {
    JOINED.get().map(|joined| &*joined.0)
}

/// Makes searches under these limits share their work with the cluster, if there is one.
pub fn share(limits: &mut Limits) {
    if let Some((cluster, spent)) = JOINED.get() {
        limits.peers = Some(cluster.clone());
        limits.backdate(*spent);
    }
}

pub fn is_silent() -> bool {
    joined().is_some_and(|cluster| cluster.index() != 0)
}

impl Command {
    fn search(&mut self) -> Option<(&Input, &mut Search)> {
        match self {
            Command::Check(command) => Some((&command.input, &mut command.search)),
            Command::Explore(command) => Some((&command.input, &mut command.search)),
            _ => None,
        }
    }

    /// Leaves it a search of states, or says why it cannot be one.
    fn restrict_to_states(&mut self) -> Result<(), &'static str> {
        match self {
            Command::Check(it) if it.ltl.is_some() || it.ctl.is_some() || it.nc.is_some() => {
                Err("a cluster cannot check temporal properties: check them in one process")
            }
            Command::Check(it)
                if !matches!(it.engine, Engine::Auto | Engine::Explicit)
                    || it.predicates.is_some()
                    || it.prs.compare_net =>
            {
                Err("a cluster has only `--engine explicit`")
            }
            Command::Check(it) => {
                it.engine = Engine::Explicit;
                Ok(())
            }
            Command::Explore(it) if it.graph.is_some() || it.html.is_some() => {
                Err("a cluster cannot write a graph: leave out `--graph` or `--html`")
            }
            _ => Ok(()),
        }
    }
}

/// Runs a command, as a part of a cluster if it asks for one.
pub fn around(
    mut command: Command,
    sources: &mut Sources,
    run: fn(Command, &mut Sources) -> Answer,
) -> Answer {
    let is_asked = |flags: &Flags| flags.hosts.is_some() || flags.processes.is_some();
    if !command
        .search()
        .is_some_and(|(_, search)| is_asked(&search.cluster))
    {
        return run(command, sources);
    }
    command.restrict_to_states().map_err(str::to_owned)?;
    let (input, search) = command.search().expect("it has a cluster's flags");
    if input.paths.iter().any(|path| path == Path::new("-")) {
        return Err("a cluster cannot read standard input".to_owned().into());
    }
    let (limits, meeting) = (search.budget.limits(), search.cluster.listen()?);
    input.read_all(sources)?;
    let (identity, is_first) = (
        cluster::identity(sources, &shared_options()),
        meeting.index() == 0,
    );
    *sources = Sources::new();
    let mut children = Children::default();
    let started = match search.cluster.processes {
        Some(count) if is_first => children.start(count, &meeting),
        _ => Ok(()),
    };
    let started =
        started.map_err(|cause| Limit::Gap(format!("a process did not start: {cause}").into()));
    let cluster = match started.and_then(|()| meeting.join(identity, &limits)) {
        Ok(cluster) => {
            &JOINED
                .get_or_init(|| (Arc::new(cluster), limits.elapsed()))
                .0
        }
        Err(limit) => {
            return terminal::show_report(&cluster::not_started(&limit, &limits), search.json);
        }
    };
    search.take_share_of(&limits);
    if let (Command::Check(check), false) = (&mut command, is_first) {
        check.drop_outputs();
    }
    let answer = run(command, sources);
    let status = cluster.finish(*answer.as_ref().unwrap_or(&super::BAD_INPUT));
    match (is_first, status) {
        (true, _) => answer,
        (false, Some(super::BAD_INPUT)) if answer.is_err() => Ok(super::BAD_INPUT),
        (false, status) => answer.map(|_| status.unwrap_or(Verdict::Unknown.exit_code())),
    }
}

impl Search {
    /// Divides the defaults among a machine's processes.
    fn take_share_of(&mut self, limits: &Limits) {
        if let Some(count) = self.cluster.processes {
            let jobs = CheckOptions::default().jobs as u16 / count;
            self.jobs.get_or_insert(jobs.max(1));
            (self.budget.max_memory)
                .get_or_insert(bytesize::ByteSize(limits.memory / u64::from(count)));
        }
    }
}

impl Input {
    /// Leaves every text that the input consists of in `sources`.
    fn read_all(&self, sources: &mut Sources) -> Result<(), Failure> {
        if self.is_lmntal() {
            self.load_lmntal(&self.lmntal_options()?, sources).map(drop)
        } else if self.is_net() {
            self.load_net(sources).map(drop)
        } else if self.is_prs() {
            self.load_prs(sources).map(drop)
        } else {
            // The texts of C lack the headers, and name paths. The compiled program stands for them.
            let mut program = self.load(Vec::new(), sources)?.program;
            program
                .files
                .values_mut()
                .for_each(|file| file.name.clear());
            *sources = Sources::new();
            sources.add(String::new(), program.to_string().into());
            Ok(())
        }
    }
}

/// The command and its options as they were given, whatever their order.
fn shared_options() -> Vec<String> {
    let mut grammar = Cli::command();
    let matches = grammar.get_matches_mut();
    let (name, given) = matches.subcommand().expect("it has been parsed before");
    let arguments = grammar
        .find_subcommand(name)
        .into_iter()
        .flat_map(|it| it.get_arguments());
    let ids = arguments
        .map(|it| it.get_id().as_str())
        .filter(|id| !LOCAL_ARGUMENTS.contains(id));
    let values = |id| {
        Some(format!(
            "{id} {:?}",
            Vec::from_iter(given.try_get_raw(id).ok()??)
        ))
    };
    ids.filter_map(values).chain([name.to_owned()]).collect()
}

impl Flags {
    /// The files, by name alone, that no output may replace.
    pub fn inputs(&self) -> Sources {
        let mut sources = Sources::new();
        for path in self.hosts.iter() {
            sources.add(path.display().to_string(), Default::default());
        }
        sources
    }

    fn listen(&self) -> Result<Meeting, Failure> {
        let open = |earlier, own, count| {
            Meeting::open(earlier, own, count)
                .map_err(|cause| format!("cannot listen at {own}: {cause}"))
        };
        let (Some(path), Some(index)) = (&self.hosts, self.process) else {
            let meeting = open(&self.earlier, LOOPBACK, self.processes.unwrap_or(1).into())?;
            if meeting.index() > 0 {
                terminal::print(|out| writeln!(out, "{}", meeting.address()?))?;
            }
            return Ok(meeting);
        };
        let hosts = read_hosts(path)?;
        let beyond = || {
            format!(
                "`--process {index}` needs {} addresses in {}",
                index.saturating_add(1),
                path.display()
            )
        };
        let own = hosts.get(index).ok_or_else(beyond)?;
        Ok(open(&hosts[..index], own, hosts.len())?)
    }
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
        return Err(format!("{}:{number}: {fault}", path.display()).into());
    }
    Ok(hosts)
}

/// The processes that `--processes` has started. None outlives this.
#[derive(Default)]
struct Children(Vec<Child>);

impl Children {
    fn start(&mut self, count: u16, meeting: &Meeting) -> io::Result<()> {
        let mut earlier = meeting.address()?.to_string();
        for _ in 1..count {
            let mut words = std::env::args_os().skip(1);
            let mut command = std::process::Command::new(std::env::current_exe()?);
            command
                .args(words.next())
                .args(["--earlier", &earlier])
                .args(words);
            let mut child = command
                .stdin(Stdio::null())
                .stdout(Stdio::piped())
                .spawn()?;
            let output = child.stdout.take();
            self.0.push(child);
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
