//! Between the cluster's events and those who read them: observer, log and history.

use itertools::Itertools;
use locksim_cluster::{EventKind, History, Text};
use locksim_locks::{Finding, FindingKind, Mark, Observer, Scope, WakeUp};
use locksim_report::{Source, Timeline};

use crate::clock::Alarm;
use crate::{Entry, Since, World};

impl World {
    #[must_use]
    pub fn observing(mut self, scopes: Vec<Scope>) -> Self {
        scopes.into_iter().for_each(|scope| self.observer.set_scope(scope, &self.cluster));
        self
    }

    pub fn observer(&self) -> &Observer {
        &self.observer
    }

    pub fn history(&self) -> &History {
        &self.history
    }

    pub(crate) fn drain_events(&mut self) {
        let mut has_news = false;
        while let Some(event) = self.cluster.next_event() {
            _ = self.contain("observed locks", |it| it.observer.observe(&event, &it.cluster));
            if event.kind.is_notable() {
                self.outbox.log.push(event.clone());
            }
            self.history.push(event);
            has_news = true;
        }
        if has_news && !self.awaited.is_empty() {
            self.answer_awaiters();
        }
    }

    /// Findings wait until all has settled, because a `WAIT` in the same pipeline can void one.
    pub(crate) fn announce_findings(&mut self) -> bool {
        let has_news = self.observer.findings().has_news();
        if has_news {
            for news in self.observer.findings_mut().take_news() {
                self.cluster.record(EventKind::Finding(news));
            }
        }
        has_news
    }

    /// Adds to the history something that happened outside the cluster.
    pub fn note(&mut self, text: String) {
        self.cluster.record(EventKind::Simulated(text));
        self.drain_events();
    }

    pub(crate) fn report_now(&mut self, kind: FindingKind, message: String) {
        let finding = Finding::new(kind, self.now(), message);
        self.observer.findings_mut().push(finding);
    }

    pub fn findings(&self) -> Vec<Finding> {
        self.observer.findings().all().to_vec()
    }

    /// The findings so far, and those of the checks for the end of a test.
    pub fn verify(&self) -> Vec<Finding> {
        let unfired = self.rules.unfired(self.now());
        self.findings()
            .into_iter()
            .chain(unfired)
            .chain(self.observer.final_checks(&self.cluster))
            .collect()
    }

    /// The history as an HTML page that needs no other file.
    pub fn timeline(&self, title: &str, findings: &[Finding]) -> String {
        Timeline::new(self.timeline_source(findings)).page(title)
    }

    /// The page that `REPORT` gives.
    pub fn verified_timeline(&self) -> String {
        self.timeline("Lock timeline", &self.verify())
    }

    /// The latest `count` events, with the findings so far.
    pub fn recent_timeline(&self, count: u64) -> Timeline {
        Timeline::latest(self.timeline_source(self.observer.findings().all()), count)
    }

    fn timeline_source<'a>(&'a self, findings: &'a [Finding]) -> Source<'a> {
        Source {
            cluster: &self.cluster,
            history: &self.history,
            observer: &self.observer,
            findings,
        }
    }

    /// Each command is followed by what it meant for locks.
    pub fn history_since(&self, since: Since) -> Vec<Entry> {
        let is_recent = |seq, at| match since {
            Since::Event(last) => seq > last,
            Since::Time(time) => at >= time,
            Since::Ago(span) => at >= self.now() - span,
        };
        let layout = self.cluster.layout();
        let events = self.history.since(is_recent);
        let trail = self.observer.trail();
        let marks = trail.range(trail.partition_point(|mark| !is_recent(mark.seq, mark.at))..);
        let marks = marks.map(|mark: &Mark| {
            Entry::of_mark(mark, &self.observer.name_of(&mark.owner, &self.cluster), layout)
        });
        events
            .map(|event| Entry::new(&event, layout))
            .merge_by(marks, |a, b| a.seq <= b.seq)
            .collect()
    }

    /// A waiter sleeps out a time to live in real time, so a jump of the clock must wake it.
    pub(crate) fn prepare_wake_ups(&mut self, in_step: bool) {
        for at in self.observer.foresee_jump(in_step).into_iter().sorted().dedup() {
            self.set_alarm(at - self.now(), Alarm::WakeUp);
        }
    }

    pub(crate) fn wake_sleepers(&mut self) {
        self.drain_events();
        for WakeUp { node, client, publication, lock, owner } in
            self.observer.take_wake_ups(&self.cluster)
        {
            let (owner, lock) = (self.observer.name_of(&owner, &self.cluster), Text(&lock));
            let text = format!("woke {owner}, whose timer for {lock} has run out in virtual time");
            self.cluster.record(EventKind::Simulated(text));
            self.cluster.with_node(node, |node, env| node.deliver_to(env, client, &publication));
            // It stands for a timer in the client, which no rule on messages could stop.
            let rules = std::mem::take(&mut self.rules);
            self.drain_cluster();
            self.rules = rules;
        }
    }
}
