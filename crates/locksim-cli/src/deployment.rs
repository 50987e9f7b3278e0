//! The flags that describe a deployment.

use std::net::{IpAddr, Ipv4Addr};
use std::str::FromStr;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use locksim::{Builder, ClockMode, ParseError, Scope, Sim, Topology};
use strum::VariantNames;

pub const CONTROL_PORT: u16 = 30000;
const CLUSTER_PORT: u16 = 30001;
const REDIS_PORT: u16 = 6379;

#[derive(clap::Args)]
pub struct Deployment {
    /// What to simulate
    #[arg(long, default_value_t, value_parser = one_of::<Topology>(), ignore_case = true)]
    pub topology: Topology,
    /// Masters [default: 3 for cluster, 5 for redlock, otherwise 1]
    #[arg(long, value_name = "N")]
    masters: Option<usize>,
    /// Replicas of each master [default: 1 for cluster, 2 for sentinel, otherwise 0]
    #[arg(long, value_name = "N")]
    replicas: Option<usize>,
    /// The first node's port; 0 picks free ports for everything [default: 30001; 6379 for
    /// standalone]
    #[arg(long, value_name = "P")]
    port: Option<u16>,
    /// The port for SIM actions [default: 30000]
    #[arg(long, value_name = "P")]
    control_port: Option<u16>,
    /// The address to listen on; any but loopback needs --password or --allow-unprotected
    #[arg(long, value_name = "IP", default_value_t = Ipv4Addr::LOCALHOST.into())]
    pub bind: IpAddr,
    /// The host that redirections and topology replies name
    #[arg(long, value_name = "HOST", value_parser = host)]
    pub announce: Option<String>,
    /// Guards every node, the control port and the dashboard
    #[arg(long, value_name = "S", env = "LOCKSIM_PASSWORD", hide_env_values = true)]
    pub password: Option<String>,
    /// Listen beyond loopback without a password
    #[arg(long)]
    allow_unprotected: bool,
    /// Whether time passes by itself
    #[arg(long, default_value_t, value_parser = one_of::<ClockMode>(), ignore_case = true)]
    clock: ClockMode,
    /// Fixes node ids, election delays and random replies
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// How long a node may be silent before the others suspect it
    #[arg(long, value_name = "DURATION", default_value = "15s", value_parser = duration)]
    node_timeout: Duration,
    /// Treat keys that match as locks, even if excluded
    #[arg(long, value_name = "GLOB")]
    include: Vec<String>,
    /// Never treat keys that match as locks
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Do not watch locks at all
    #[arg(long)]
    no_observer: bool,
}

impl Deployment {
    pub fn builder(&self) -> Builder {
        let usual = if self.topology == Topology::Standalone { REDIS_PORT } else { CLUSTER_PORT };
        let port = self.port.unwrap_or(usual);
        let builder = Sim::builder()
            .topology(self.topology)
            .masters(self.masters)
            .replicas(self.replicas)
            .port(port)
            .control_port(self.control_port.unwrap_or(if port == 0 { 0 } else { CONTROL_PORT }))
            .bind(self.bind)
            .password(self.password.clone().unwrap_or_default())
            .allow_unprotected(self.allow_unprotected)
            .clock(self.clock)
            .seed(self.seed)
            .node_timeout(self.node_timeout);
        let included = self.include.iter().map(|glob| Scope::Include(glob.clone().into()));
        let excluded = self.exclude.iter().map(|glob| Scope::Exclude(glob.clone().into()));
        let scopes = included.chain(excluded).chain(self.no_observer.then_some(Scope::Off));
        self.announce.iter().fold(scopes.fold(builder, Builder::observe), Builder::announce)
    }
}

fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse())
}

fn duration(text: &str) -> Result<Duration, ParseError> {
    locksim_world::parse_span(text.as_bytes())
        .map(|span| Duration::from_millis(span.unsigned_abs()))
}

/// It goes into `CLUSTER NODES` and `MOVED`, which blanks and commas would break.
fn host(text: &str) -> Result<String, &'static str> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_.:".contains(c);
    let is_valid = !text.is_empty() && text.chars().all(is_allowed);
    is_valid.then(|| text.to_owned()).ok_or("it is neither a host name nor an IP address")
}
