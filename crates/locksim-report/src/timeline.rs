//! Everything that a timeline shows.

use itertools::Itertools;
use locksim_cluster::{Cluster, Event, EventKind, History, Narrator};
use locksim_locks::{Finding, Observer};
use locksim_node::Millis;
use serde::Serialize;

use crate::bar::{Bar, Point};
use crate::dots::Dot;
use crate::names::Names;
use crate::node_states::node_bars;
use crate::tenures::Tenures;
use crate::verdicts::Verdict;

/// Locks held now that get a bar even if their grants are too old to show.
const MAX_CURRENT_LOCKS: usize = 100_000;

/// What a timeline is drawn from.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub cluster: &'a Cluster,
    pub history: &'a History,
    pub observer: &'a Observer,
    pub findings: &'a [Finding],
}

/// It serialises to the `Data` of `assets/types.d.ts`.
#[derive(Debug, Serialize)]
pub struct Timeline {
    topology: String,
    /// As text, because a JavaScript number cannot hold every seed.
    seed: String,
    origin: Millis,
    start: Millis,
    end: Millis,
    nodes: Vec<String>,
    owners: Vec<String>,
    texts: Vec<String>,
    bars: Vec<Bar>,
    dots: Vec<Dot>,
    findings: Vec<Verdict>,
}

impl Timeline {
    /// Shows all that the history and the observer still keep.
    pub fn new(source: Source) -> Self {
        Self::latest(source, u64::MAX)
    }

    /// Shows the latest `count` events.
    pub fn latest(source: Source, count: u64) -> Self {
        let Source { cluster, history, observer, findings } = source;
        let (layout, trail) = (cluster.layout(), observer.trail());
        let skipped = cluster.last_event().saturating_sub(count);
        let marks = trail.range(trail.partition_point(|mark| mark.seq <= skipped)..);
        let is_shown = |event: &Event| !matches!(event.kind, EventKind::Finding(_));
        let events = history.since(|seq, _| seq > skipped).filter(is_shown).collect_vec();
        let start = match events.first() {
            Some(first) if skipped > 0 => first.at,
            _ => observer.origin(),
        };
        let window = Point::before(start)..Point::after(cluster.now());

        let (mut names, mut tenures) = (Names::new(source), Tenures::new(window.clone()));
        marks.clone().for_each(|mark| tenures.follow(mark, &mut names));
        let mut current = observer.locks(cluster);
        current.truncate(count.min(MAX_CURRENT_LOCKS as u64) as usize);
        let mut bars = tenures.finish(&current, &mut names);
        let findings =
            findings.iter().map(|found| Verdict::new(found, &bars, &mut names)).collect();
        bars.extend(node_bars(&history.notable().collect_vec(), &window, layout, &mut names));

        let steps = marks.map(|mark| Dot::of_mark(mark, &mut names)).collect_vec();
        let others = events.iter().map(|event| Dot::of_event(event, Narrator(layout), &mut names));
        Self {
            dots: others.merge_by(steps, |event, step| event.seq <= step.seq).collect(),
            topology: layout.topology.to_string(),
            seed: cluster.setup().seed.to_string(),
            origin: observer.origin(),
            start,
            end: cluster.now(),
            nodes: layout.nodes().map(|node| layout.name(node)).collect(),
            owners: names.owners.into_iter().collect(),
            texts: names.texts.into_iter().collect(),
            bars,
            findings,
        }
    }
}
