//! Things that happened at one moment.

use itertools::Itertools;
use locksim_cluster::{Event, EventKind, Narrator, Text};
use locksim_locks::Mark;
use locksim_node::{Calls, Change, Millis};
use serde::Serialize;

use crate::names::{NOTES_LANE, Names};

const SHOWN_CALLS: usize = 20;

/// Numbers stand for texts.
#[derive(Debug, Serialize)]
pub(crate) struct Dot {
    pub seq: u64,
    at: Millis,
    lane: usize,
    kind: usize,
    text: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    lock: Option<usize>,
    /// What a script or a transaction ran.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    calls: Vec<usize>,
}

impl Dot {
    pub fn of_mark(mark: &Mark, names: &mut Names) -> Self {
        let lane = names.owner_lane(&mark.owner);
        let text = format!("{} {} {}", names.owner_in(lane), mark.step.phrase(), Text(&mark.lock));
        Self {
            seq: mark.seq,
            at: mark.at,
            lane,
            kind: names.text(mark.step.into()),
            text: names.text(&text),
            lock: Some(names.lock(&mark.lock)),
            calls: Vec::new(),
        }
    }

    pub fn of_event(event: &Event, narrator: Narrator, names: &mut Names) -> Self {
        let text = Text(narrator.tell(&event.kind).as_bytes()).to_string();
        let lane = match (&event.kind, event.kind.node()) {
            (_, Some(node)) if node != narrator.0.control() => Names::node_lane(node),
            (EventKind::Simulated(_), _) => names.lane_of_note(&text),
            _ => NOTES_LANE,
        };
        let nested = match &event.kind {
            EventKind::Data { change: Change::Executed(execution), .. } => execution.parts().1,
            _ => Calls::default(),
        };
        let mut calls = nested.clone().take(SHOWN_CALLS).map(Narrator::tell_call).collect_vec();
        if nested.len() > SHOWN_CALLS {
            calls.push(format!("… and {} more", nested.len() - SHOWN_CALLS));
        }
        Self {
            seq: event.seq,
            at: event.at,
            lane,
            kind: names.text(event.kind.name()),
            text: names.text(&text),
            lock: None,
            calls: calls.iter().map(|call| names.text(call)).collect(),
        }
    }
}
