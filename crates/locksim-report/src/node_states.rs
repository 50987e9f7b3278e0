//! Each node's role and health over time.

use std::ops::Range;

use locksim_cluster::{Event, EventKind, Layout, Process, Promotion};
use locksim_node::NodeId;

use crate::bar::{Bar, BarKind, Point};
use crate::names::Names;

#[derive(Clone, Copy)]
struct State {
    role: BarKind,
    master: Option<NodeId>,
    process: Process,
}

impl State {
    fn first(node: NodeId, layout: Layout) -> Self {
        let master = Some(layout.founder(node)).filter(|&founder| founder != node);
        let role = match master {
            Some(_) => BarKind::Replica,
            None if layout.holds_data(node) => BarKind::Master,
            None => BarKind::Sentinel,
        };
        Self { role, master, process: Process::Running }
    }

    fn after(self, event: &EventKind, me: NodeId) -> Self {
        match *event {
            EventKind::Promoted(Promotion { replaced, .. })
                if replaced == me && self.role == BarKind::Master =>
            {
                Self { role: BarKind::Deposed, ..self }
            }
            _ if event.node() != Some(me) => self,
            EventKind::Promoted(_) => Self { role: BarKind::Master, master: None, ..self },
            EventKind::Process { process, .. } => Self { process, ..self },
            EventKind::Follows { master, .. } | EventKind::Link { master, up: true, .. } => {
                Self { role: BarKind::Replica, master: Some(master), ..self }
            }
            EventKind::Link { .. } if self.master.is_some() => {
                Self { role: BarKind::Unlinked, ..self }
            }
            _ => self,
        }
    }

    fn look(self) -> (BarKind, Option<NodeId>) {
        match self.process {
            Process::Running => (self.role, self.master),
            Process::Hung => (BarKind::Hung, None),
            Process::Dead => (BarKind::Dead, None),
        }
    }
}

/// `events` are all the notable ones, those before `window` included.
pub(crate) fn node_bars(
    events: &[&Event],
    window: &Range<Point>,
    layout: Layout,
    names: &mut Names,
) -> Vec<Bar> {
    let mut bars = Vec::new();
    for node in layout.nodes() {
        let (mut state, mut from) = (State::first(node, layout), window.start);
        let mut close = |state: State, to: Point| {
            if to > from {
                let (kind, master) = state.look();
                let subject = master.map(|master| names.text(&layout.name(master)));
                bars.push(Bar { lane: Names::node_lane(node), kind, subject, from, to });
                from = to;
            }
        };
        for event in events {
            let next = state.after(&event.kind, node);
            if next.look() != state.look() {
                close(state, Point(event.at, event.seq));
            }
            state = next;
        }
        close(state, window.end);
    }
    bars
}
