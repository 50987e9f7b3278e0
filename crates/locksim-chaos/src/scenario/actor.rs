//! An `[actors.NAME]` table.

use locksim_world::{Millis, Text};
use strum::VariantArray;

use super::section::{Field, Read, Section, read_text};
use super::{LockType, Step};

pub(super) const MAX_ACTORS: u64 = 1000;
const COMMON_KEYS: [&str; 10] = [
    "client",
    "steps",
    "start",
    "copies",
    "repeat",
    "lock-watchdog-timeout",
    "timeout",
    "retry-attempts",
    "retry-interval",
    "scan-interval",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Client {
    Redisson,
    Setnx,
    Redlock,
    Custom,
}

#[derive(Clone, Debug)]
pub(crate) struct Actor {
    pub name: String,
    pub client: Client,
    pub steps: Vec<Step>,
    pub start: Millis,
    pub copies: u64,
    pub repeat: u64,
    pub kind: LockType,
    pub tuning: Tuning,
    /// A custom client's.
    pub scripts: Option<Scripts>,
}

#[derive(Clone, Debug)]
pub(crate) struct Scripts {
    pub acquire: String,
    pub renew: Option<String>,
    pub release: String,
}

/// A client's settings. The defaults are Redisson 3.52's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tuning {
    /// The lease of a lock that is given none. It is renewed every third of this.
    pub watchdog: Millis,
    pub timeout: Millis,
    pub retry_attempts: u64,
    pub retry_interval: Millis,
    pub scan_interval: Millis,
    pub checks_sync: bool,
    pub sync_timeout: Millis,
    /// How many replicas a token lock waits for.
    pub wait_replicas: u64,
}

impl Client {
    fn own_keys(self) -> &'static [&'static str] {
        match self {
            Self::Redisson => &["lock", "check-lock-synced-slaves", "slaves-sync-timeout"],
            Self::Setnx => &["wait-replicas"],
            Self::Redlock => &[],
            Self::Custom => &["acquire", "renew", "release", "wait-replicas"],
        }
    }
}

impl Actor {
    pub(super) fn read(field: &Field) -> Read<Self> {
        let name = field.key.to_owned();
        if name.is_empty()
            || name.len() > 100
            || name.contains(|c: char| c.is_whitespace() || c.is_control() || ":\"'".contains(c))
        {
            return Err(
                field.error("an actor's name has 1 to 100 bytes and no blank, colon or quote")
            );
        }
        let own_keys = Client::VARIANTS.iter().flat_map(|client| client.own_keys());
        let all_keys: Vec<&str> =
            itertools::Itertools::dedup(COMMON_KEYS.iter().chain(own_keys).copied()).collect();
        let client = field
            .section(&all_keys)?
            .get("client", |field| field.choice("client", Client::VARIANTS))?;
        let client = client.unwrap_or(Client::Redisson);
        let section = field.section(&[&COMMON_KEYS, client.own_keys()].concat())?;
        let steps = section.need("steps")?.each(|field| read_step(&field, client))?;
        let is_fenced = steps.iter().any(|step| matches!(step, Step::Write { fenced: true, .. }));
        let kind = section.get("lock", |field| field.choice("type of lock", LockType::VARIANTS))?;
        let actor = Self {
            name,
            client,
            steps,
            start: section.get("start", Field::span)?.unwrap_or(0),
            copies: section.get("copies", |field| field.number(1, MAX_ACTORS))?.unwrap_or(1),
            repeat: section.get("repeat", |field| field.number(1, 1_000_000))?.unwrap_or(1),
            kind: kind.unwrap_or(if is_fenced { LockType::Fenced } else { LockType::Plain }),
            tuning: Tuning::read(&section)?,
            scripts: (client == Client::Custom).then(|| Scripts::read(&section)).transpose()?,
        };
        let gives_token = |step: &Step| {
            step.lock().is_some_and(|spec| spec.kind.unwrap_or(actor.kind) == LockType::Fenced)
        };
        if is_fenced && !actor.steps.iter().any(gives_token) {
            return Err(field.error(
                "a fenced write needs the token of a fenced lock, and this actor takes none",
            ));
        }
        Ok(actor)
    }

    /// `alice`, or `alice-1` and so on where there are copies.
    pub fn names(&self) -> impl Iterator<Item = String> {
        (1..=self.copies).map(|copy| {
            if self.copies == 1 { self.name.clone() } else { format!("{}-{copy}", self.name) }
        })
    }

    /// How long its steps take if it never waits.
    pub fn busy_time(&self) -> Millis {
        let span =
            |step: &Step| if let Step::Work(span) | Step::Pause(span) = step { *span } else { 0 };
        self.steps
            .iter()
            .map(span)
            .fold(0, Millis::saturating_add)
            .saturating_mul(self.repeat as Millis)
    }
}

fn read_step(field: &Field, client: Client) -> Read<Step> {
    let step = field.parse(Step::parse)?;
    match step.lock().and_then(|spec| spec.kind) {
        Some(kind @ (LockType::Fair | LockType::Read | LockType::Write))
            if client != Client::Redisson =>
        {
            Err(field.error(format_args!("only the redisson client has {kind} locks")))
        }
        _ => Ok(step),
    }
}

impl Tuning {
    fn read(section: &Section) -> Read<Self> {
        let span = |key, usual| {
            let positive = |field: &Field| {
                Some(field.span()?)
                    .filter(|&span| span > 0)
                    .ok_or_else(|| field.error(format_args!("{key} must be at least 1ms")))
            };
            Ok(section.get(key, positive)?.unwrap_or(usual))
        };
        let count =
            |key, usual| Ok(section.get(key, |field| field.number(0, 100))?.unwrap_or(usual));
        Ok(Self {
            watchdog: span("lock-watchdog-timeout", 30_000)?,
            timeout: span("timeout", 3000)?,
            retry_attempts: count("retry-attempts", 4)?,
            retry_interval: span("retry-interval", 1500)?,
            scan_interval: span("scan-interval", 5000)?,
            checks_sync: section.get("check-lock-synced-slaves", Field::flag)?.unwrap_or(true),
            sync_timeout: span("slaves-sync-timeout", 1000)?,
            wait_replicas: count("wait-replicas", 0)?,
        })
    }
}

impl Scripts {
    fn read(section: &Section) -> Read<Self> {
        let (acquire, release) =
            (script(section.need("acquire")?)?, script(section.need("release")?)?);
        Ok(Self { acquire, renew: section.get("renew", script)?, release })
    }
}

/// A path from the scenario's folder, or the Lua itself.
fn script(field: &Field) -> Read<String> {
    let text = field.text()?;
    let is_lua =
        (text.contains(['(', '\n']) || text.starts_with("return ")) && !text.ends_with(".lua");
    let name = if is_lua {
        format!("the {} script", field.key)
    } else {
        Text(text.as_bytes()).to_string()
    };
    let path = field.file.path.with_file_name("").join(text.replace('\\', "/"));
    let lua = if is_lua { Ok(text.to_owned()) } else { read_text(&path) };
    let lua = lua.map_err(|cause| field.error(format_args!("{name} {cause}")))?;
    locksim_node::check_script(lua.as_bytes()).map_err(|error| {
        field.error(format_args!("{name} does not compile: {}", Text(error.as_bytes())))
    })?;
    Ok(lua)
}
