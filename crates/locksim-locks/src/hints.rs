//! What only a client knows, as its harness tells it.

use locksim_node::{Key, Millis};

use crate::kinds::split_thread;
use crate::ledger::{Scene, Told};
use crate::operation::Mode;
use crate::table::Table;
use crate::waiting::Waiter;

const MAX_OWNERS: usize = 200_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fact {
    /// What findings call the owner.
    Name(String),
    /// The line of source that its next operation comes from.
    At(String),
    /// It waits for a lock for this long, or for ever.
    Waits(Vec<u8>, Option<Millis>),
    Stops,
    /// Its hold on a lock, present or next, has a watchdog.
    Renews(Vec<u8>),
    /// It is gone. The name may be what several owners have before their last colon.
    Died,
}

impl Table {
    pub fn learn(&mut self, owner: &[u8], fact: Fact, scene: &mut Scene) {
        if fact == Fact::Died {
            return self.bury(owner);
        }
        if scene.ledger.owners.len() >= MAX_OWNERS && !scene.ledger.owners.contains_key(owner) {
            return scene.ledger.findings.reach_limit("it keeps what it is told of 200,000 owners");
        }
        let now = scene.now();
        let told = told(owner, scene);
        match fact {
            Fact::Name(name) => told.name = Some(name),
            Fact::At(source) => told.source = Some(source.into()),
            Fact::Stops => (told.reports_waits, told.wait) = (true, None),
            Fact::Waits(lock, limit) => {
                let until = limit.map(|limit| now.saturating_add(limit));
                (told.reports_waits, told.wait) = (true, Some((lock[..].into(), until)));
                self.enlist(owner, &lock, scene);
            }
            Fact::Renews(lock) => {
                let mut is_held = false;
                for index in self.named(&lock).collect::<Vec<_>>() {
                    let holds = self.locks[index].holds.iter_mut();
                    for hold in holds.filter(|hold| hold.owner() == owner && hold.is_on_server()) {
                        (hold.has_watchdog, is_held) = (true, true);
                    }
                }
                told.renews = (!is_held).then(|| lock.into());
            }
            Fact::Died => {}
        }
        self.check_for_deadlock(owner, scene);
    }

    fn enlist(&mut self, owner: &[u8], name: &[u8], scene: &mut Scene) {
        let Some(index) = self.named(name).next() else { return };
        let lock = &mut self.locks[index];
        // Until it has been refused, a waiter is taken to want no more than a reader does.
        lock.crowd().waiters.entry(owner.into()).or_insert_with(|| Waiter::new(Mode::Read, scene));
        scene.ledger.owners[owner].awaits = Some(lock.id.clone());
    }

    fn bury(&mut self, dead: &[u8]) {
        let is_dead =
            |owner: &[u8]| owner == dead || split_thread(owner).is_some_and(|(p, _)| p == dead);
        for lock in self.locks.values_mut() {
            lock.holds.retain(|hold| {
                if is_dead(hold.owner()) {
                    (hold.known, hold.has_watchdog, hold.renewed_at) = (0, false, None);
                    hold.last_grant = 0;
                }
                hold.is_on_server() || !is_dead(hold.owner())
            });
            lock.crowd
                .iter_mut()
                .for_each(|crowd| crowd.waiters.retain(|owner, _| !is_dead(owner)));
        }
    }
}

fn told<'a>(owner: &[u8], scene: &'a mut Scene) -> &'a mut Told {
    scene.ledger.owners.entry(Key::from(owner)).or_default().told.get_or_insert_default()
}
