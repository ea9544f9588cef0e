//! The services that `serve` starts: one for each slot, kept from trial to trial.

use std::cell::RefCell;
use std::collections::HashMap;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, TcpListener};
use std::time::Duration;

use tokio::net::TcpStream;
use tokio::time::{Instant, sleep};
use url::{Host, Url};

use crate::input::Diagnostic;
use crate::record::adapter::placeholders::PlaceholderValues;
use crate::record::adapter::process::{Launcher, Running, Streams};
use crate::record::trial::Trial;
use crate::record::{Halt, Stop};
use crate::suite::targets::HttpApi;
use crate::transcript::Ending;

/// How long a service may take to open its port, if the suite gives no `timeout_seconds`.
const START_SECONDS: u32 = 60;
const POLL: Duration = Duration::from_millis(20);

pub struct Services {
    launcher: Launcher,
    /// What the host in `url` stands for.
    hosts: Vec<IpAddr>,
    /// `None` if each service gets a free one.
    fixed_port: Option<u16>,
    start_timeout: Duration,
    /// The services that wait for their next trial, by slot.
    idle: RefCell<HashMap<usize, Service>>,
}

pub struct Service {
    running: Running,
    pub port: u16,
    /// What it was told of its proxy.
    variables: Vec<(String, String)>,
}

impl Services {
    pub fn new(launcher: Launcher, api: &HttpApi, url: &Url) -> Self {
        let hosts = match url.host() {
            Some(Host::Ipv4(address)) => vec![address.into()],
            Some(Host::Ipv6(address)) => vec![address.into()],
            _ => vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()],
        };
        let fixed_port = if api.has_free_port() { None } else { url.port_or_known_default() };
        let start_timeout = Duration::from_secs(api.timeout_seconds.map_or(START_SECONDS, Into::into).into());
        Self { launcher, hosts, fixed_port, start_timeout, idle: RefCell::default() }
    }

    /// The service of the trial's slot, with its port open.
    pub async fn take(&self, trial: Trial<'_>) -> Result<Service, Stop> {
        let idle = self.idle.borrow_mut().remove(&trial.slot);
        if let Some(mut service) = idle {
            if service.variables == trial.proxy_variables()
                && self.is_open(service.port).await
                && !service.running.has_exited()
            {
                return Ok(service);
            }
            service.running.end(trial.secrets).await;
        }
        self.start(trial).await
    }

    /// After a fault the service is ended: it may still be at work, and that must not reach the next trial.
    pub async fn give_back(
        &self,
        mut service: Service,
        trial: Trial<'_>,
        ended: Result<(), Stop>,
    ) -> Result<(), Stop> {
        match ended {
            // Only the service itself has died. The next trial starts another.
            Err(Stop::Trial(Ending::Crashed(why)) | Stop::Run(Halt::Unreachable(why))) => {
                // A connection breaks a moment before its process is gone.
                tokio::time::timeout(5 * POLL, service.running.child.wait()).await.ok();
                Err(Stop::crashed(why + &service.running.end(trial.secrets).await))
            }
            Err(Stop::Trial(Ending::CutShort(_)) | Stop::Differs(_) | Stop::Run(_)) => {
                service.running.end(trial.secrets).await;
                ended
            }
            Ok(()) | Err(Stop::Trial(_)) => {
                self.idle.borrow_mut().insert(trial.slot, service);
                ended
            }
        }
    }

    async fn start(&self, trial: Trial<'_>) -> Result<Service, Stop> {
        let port = self.unused_port().await?;
        let values = PlaceholderValues { port: Some(port), ..PlaceholderValues::new(trial, false) };
        let arguments = values.fill_arguments(self.launcher.arguments())?;
        let mut running = self.launcher.start(&arguments, Streams::Service(port), trial)?;
        let deadline = Instant::now() + self.start_timeout;
        let why = loop {
            if running.has_exited() {
                break "ended before it opened its port".to_owned();
            } else if self.is_open(port).await {
                return Ok(Service { running, port, variables: trial.proxy_variables().to_vec() });
            } else if Instant::now() >= deadline {
                break format!(
                    "did not open its port within {} s (`timeout_seconds`)",
                    self.start_timeout.as_secs()
                );
            }
            sleep(POLL).await;
        };
        let problem = Diagnostic::bad_input(format!("the service {why}{}", running.end(trial.secrets).await));
        let help =
            "it must stay in the foreground, and listen on the port that it gets as `{{port}}` and in `PORT`";
        Err(problem.at(self.launcher.place()).help(help).into())
    }

    async fn unused_port(&self) -> Result<u16, Diagnostic> {
        match self.fixed_port {
            // The port must be free, or the trials would go to whatever listens there.
            Some(port) if self.is_open(port).await => {
                let problem =
                    Diagnostic::bad_input(format!("another program already listens on port {port}"));
                Err(problem
                    .at(self.launcher.place())
                    .help("end it, or put `{{port}}` in `url` for a free port"))
            }
            Some(port) => Ok(port),
            None => TcpListener::bind((self.hosts[0], 0))
                .and_then(|listener| listener.local_addr())
                .map(|address| address.port())
                .map_err(|error| Diagnostic::environment(format!("cannot find a free port: {error}"))),
        }
    }

    async fn is_open(&self, port: u16) -> bool {
        for host in &self.hosts {
            if let Ok(Ok(_)) =
                tokio::time::timeout(Duration::from_secs(1), TcpStream::connect((*host, port))).await
            {
                return true;
            }
        }
        false
    }
}
