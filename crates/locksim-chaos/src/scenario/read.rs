//! From a file to a scenario that is known to make sense.

use std::path::Path;

use itertools::Itertools;
use locksim_world::{Action, Finding, FindingKind, ParseError, Text, Topology, Words, choose};
use strum::VariantArray;
use toml_edit::Document;

use super::actor::MAX_ACTORS;
use super::section::{Field, File, Read, Section, read_text};
use super::{Actor, Client, ClusterSettings, Deed, Fault, Scenario, ScenarioError, Seeds};
use crate::nemesis::FaultKind;

/// The newest format that this release reads. A file that names none is in the first.
const FORMAT: u64 = 1;
const MAX_STEPS: u64 = 1_000_000;
const KEYS: [&str; 9] =
    ["name", "format", "seed", "seeds", "cluster", "actors", "faults", "chaos", "expect"];

impl Scenario {
    pub fn load(path: &Path) -> Result<Self, ScenarioError> {
        let text = read_text(path).map_err(|cause| File { path, text: "" }.error(None, cause))?;
        Self::parse(&text, path)
    }

    /// `path` names the file in errors, and is where its scripts are looked for.
    pub fn parse(text: &str, path: &Path) -> Result<Self, ScenarioError> {
        let file = File { path, text };
        let document = Document::parse(text)
            .map_err(|error| file.error(error.span(), syntax_cause(&error, text)))?;
        if let Some(format) =
            document.get("format").filter(|item| item.as_integer() != Some(FORMAT as i64))
        {
            return Err(
                file.error(format.span(), format_args!("this locksim reads format {FORMAT} only"))
            );
        }
        let top = Field::new(file, "the file", None, document.as_item()).section(&KEYS)?;
        let actors = read_actors(&top)?;
        let cluster = read_cluster(&top, &actors)?;
        let read_fault = |field: Field| read_fault(&field, &actors, &cluster);
        let faults = top.get("faults", |field| field.each(read_fault))?.into_iter().flatten();
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self {
            name: top.get("name", Field::word)?.unwrap_or(stem),
            seeds: read_seeds(&top)?.or(cluster.seed.map(Seeds::one)).unwrap_or(Seeds::one(0)),
            faults: faults.sorted_by_key(|fault| fault.at).collect(),
            chaos: top.get("chaos", read_chaos)?,
            expected: top.get("expect", read_expected)?.unwrap_or_default(),
            source: text.to_owned(),
            cluster,
            actors,
        })
    }
}

/// Names the characters that a word processor or an input method puts in.
fn syntax_cause(error: &toml_edit::TomlError, text: &str) -> String {
    let at = error.span().map_or(0, |span| text.floor_char_boundary(span.start));
    let line =
        text[text[..at].rfind('\n').map_or(0, |end| end + 1)..].lines().next().unwrap_or_default();
    let stray =
        line.chars().find(|&c| "“”‘’＝，［］".contains(c) || (c.is_whitespace() && !c.is_ascii()));
    let hint = stray.map(|c| {
        format!("; the line has '{c}' (U+{:04X}), where TOML wants its plain ASCII form", c as u32)
    });
    let cause = error.message().lines().join("; ");
    format!("not valid TOML: {}{}", Text(cause.as_bytes()), hint.unwrap_or_default())
}

fn read_seeds(top: &Section) -> Read<Option<Seeds>> {
    let seed = top.get("seed", |field| field.number(0, Seeds::LAST).map(Seeds::one))?;
    let seeds = top.get("seeds", |field| match seed {
        Some(_) => Err(field.error("give seed or seeds, not both")),
        None => field.word()?.parse().map_err(|cause| field.error(cause)),
    })?;
    Ok(seed.or(seeds))
}

fn read_actors(top: &Section) -> Read<Vec<Actor>> {
    let (mut actors, mut names, mut steps) = (Vec::new(), Vec::new(), 0);
    for field in top.get("actors", Field::entries)?.into_iter().flatten() {
        let actor = Actor::read(&field)?;
        steps += actor.copies * actor.repeat * (actor.steps.len() as u64).max(1);
        if let Some(twin) = actor.names().find(|name| names.contains(name)) {
            return Err(field.error(format_args!("two actors are named {twin}")));
        }
        names.extend(actor.names());
        if names.len() as u64 > MAX_ACTORS || steps > MAX_STEPS {
            let limits = format!("{MAX_ACTORS} actors and {MAX_STEPS} steps");
            return Err(
                field.error(format_args!("the limit is {limits}, copies and repeats included"))
            );
        }
        actors.push(actor);
    }
    Ok(actors)
}

fn read_cluster(top: &Section, actors: &[Actor]) -> Read<ClusterSettings> {
    let has_redlock = actors.iter().any(|actor| actor.client == Client::Redlock);
    let usual = if has_redlock { Topology::Redlock } else { Topology::Cluster };
    let cluster = top.get("cluster", |field| ClusterSettings::read(field, usual))?;
    let cluster = cluster.unwrap_or_else(|| ClusterSettings::usual(usual));
    let topology = cluster.layout.topology;
    let fields = top.get("actors", Field::entries)?.into_iter().flatten();
    for (Actor { client, .. }, field) in actors.iter().zip(fields) {
        if *client != Client::Custom
            && (*client == Client::Redlock) != (topology == Topology::Redlock)
        {
            let cause = "the redlock client and the redlock topology go together";
            return Err(field.error(format_args!(
                "a {client} client cannot use the {topology} topology; {cause}"
            )));
        }
    }
    Ok(cluster)
}

fn read_fault(field: &Field, actors: &[Actor], cluster: &ClusterSettings) -> Read<Fault> {
    let section = field.section(&["at", "do"])?;
    let deed = section.need("do")?.parse(|line| parse_deed(line, actors, cluster))?;
    Ok(Fault { at: section.need("at")?.span()?, deed })
}

fn parse_deed(
    line: &[u8],
    actors: &[Actor],
    cluster: &ClusterSettings,
) -> Result<Deed, ParseError> {
    let words = &mut Words::split(line)?;
    let actions =
        Action::usages().filter_map(|usage| usage.split(' ').next().map(str::to_lowercase));
    let verbs: Vec<String> =
        ["pause", "crash"].map(str::to_owned).into_iter().chain(actions).collect();
    let actor = |words: &mut Words| {
        let names =
            actors.iter().flat_map(|actor| [actor.name.clone()].into_iter().chain(actor.names()));
        let (names, word) = (names.dedup().collect::<Vec<_>>(), words.word("actor")?);
        let exact = names.iter().find(|name| name.as_bytes() == word).cloned();
        exact.map_or_else(|| choose(&word, "actor", &names), Ok)
    };
    let deed = match words.choice("action", &verbs)?.as_str() {
        "pause" => Deed::Pause(actor(words)?, words.span()?),
        "crash" => Deed::Crash(actor(words)?),
        _ => return parse_action(line, cluster).map(Deed::Act),
    };
    words.finish().map(|()| deed)
}

fn parse_action(line: &[u8], cluster: &ClusterSettings) -> Result<Action, ParseError> {
    let action = Action::from_words(vec![line.to_vec()])?;
    if action.is_query() {
        return Err(ParseError(format!("{} only asks, so it is no fault", Text(line))));
    }
    let nodes: Vec<String> = cluster.layout.nodes().map(|node| cluster.layout.name(node)).collect();
    action.node_names().try_for_each(|name| choose(name.as_bytes(), "node", &nodes).map(drop))?;
    Ok(action)
}

fn read_chaos(field: &Field) -> Read<Vec<FaultKind>> {
    let kinds = |field: &Field| field.each(|kind| kind.choice("fault", FaultKind::VARIANTS));
    Ok(field
        .section(&["faults"])?
        .get("faults", kinds)?
        .unwrap_or_else(|| FaultKind::USUAL.to_vec()))
}

fn read_expected(field: &Field) -> Read<Vec<FindingKind>> {
    let kind = |field: Field| match field.choice("finding", FindingKind::VARIANTS)? {
        kind if Finding::new(kind, 0, String::new()).is_error() => Ok(kind),
        kind => {
            Err(field.error(format_args!("{kind} is a warning, and only errors can be expected")))
        }
    };
    let kinds = field.section(&["findings"])?.get("findings", |field| field.each(kind))?;
    Ok(kinds.into_iter().flatten().sorted().dedup().collect())
}
