//! The armed rules, and which of them a request or a message sets off.

use std::collections::{BTreeSet, VecDeque};

use locksim_cluster::{EventKind, Text};
use locksim_locks::{Finding, FindingKind};
use locksim_node::{ClientId, Millis, NodeId, command_of, glob_matches};
use locksim_resp::Argv;

use crate::{ActionError, ClientRef, Effect, Rule, Timing, Trigger, World};

const MAX_RULES: usize = 1000;

/// A rule's effect, about to be applied.
pub(crate) struct Fired {
    pub effect: Effect,
    pub timing: Timing,
    /// The rule, as it would be typed.
    pub rule: String,
}

struct Armed {
    rule: Rule,
    node: Option<NodeId>,
    matches: u64,
}

impl Armed {
    fn is_unfired(&self) -> bool {
        self.matches < self.rule.nth
    }
}

#[derive(Default)]
pub(crate) struct Rules {
    armed: Vec<Armed>,
    /// The rules that `HEAL` removed before they fired.
    lapsed: Vec<Finding>,
    /// Those, and the rules whose action was refused, as they would be typed.
    idle: BTreeSet<String>,
}

impl Rules {
    pub fn is_empty(&self) -> bool {
        self.armed.is_empty()
    }

    pub fn disarm(&mut self, now: Millis) {
        self.lapsed = self.unfired(now).take(MAX_RULES).collect();
        for armed in std::mem::take(&mut self.armed).iter().filter(|it| it.is_unfired()) {
            self.note_idle(armed.rule.to_string());
        }
    }

    pub fn note_idle(&mut self, rule: String) {
        if self.idle.len() < MAX_RULES {
            self.idle.insert(rule);
        }
    }

    pub fn unfired(&self, now: Millis) -> impl Iterator<Item = Finding> {
        let unfired = self.armed.iter().filter(|armed| armed.is_unfired());
        self.lapsed.iter().cloned().chain(unfired.map(move |Armed { rule, matches, .. }| {
            let message = format!(
                "The rule {rule} never fired (matches: {matches}), so the test did not meet that \
                 fault. Check its event, key and client."
            );
            Finding::new(FindingKind::UnfiredRule, now, message)
        }))
    }

    fn concern_locks(&self) -> bool {
        self.armed.iter().any(|Armed { rule, .. }| {
            matches!(rule.trigger, Trigger::Lock(_))
                || matches!(rule.client, Some(ClientRef::Owner(_)))
        })
    }
}

/// Something that rules may match.
pub(crate) struct Occasion<'a> {
    pub trigger: Trigger,
    pub keys: Vec<&'a [u8]>,
    pub owners: Vec<&'a [u8]>,
}

impl World {
    pub(crate) fn arm(&mut self, rule: Rule) -> Result<(), ActionError> {
        rule.check()?;
        if self.rules.armed.len() == MAX_RULES {
            return Err(ActionError::TooManyRules(MAX_RULES));
        }
        let node = rule.node.as_ref().map(|node| node.resolve(&self.cluster)).transpose()?;
        if let Effect::Act(action) = &rule.effect {
            // A typing mistake is refused now; `master:<key>` is whoever it is at the time.
            action.node_names().try_for_each(|name| self.cluster.node_named(name).map(drop))?;
        }
        self.rules.armed.push(Armed { rule, node, matches: 0 });
        Ok(())
    }

    /// Whether a rule was armed and has had no effect.
    pub fn has_not_fired(&self, rule: &Rule) -> bool {
        let Rules { armed, idle, .. } = &self.rules;
        idle.contains(&rule.to_string())
            || armed.iter().any(|it| it.rule == *rule && it.is_unfired())
    }

    pub(crate) fn fire_on_request(&mut self, id: ClientId, argv: &Argv) -> VecDeque<Fired> {
        let words = argv.words();
        let Some(command) = command_of(&words) else { return VecDeque::new() };
        let node = self.connections[&id].node;
        let trial =
            self.rules.concern_locks().then(|| self.cluster.rehearse(node, id, argv)).flatten();
        let glimpses = trial.iter().flat_map(|trial| self.observer.glimpse(trial, &self.cluster));
        let (keys, owners) = (command.keys_in(&words).to_vec(), Vec::new());
        let mut occasions = vec![Occasion { trigger: Trigger::Command(command), keys, owners }];
        for glimpse in glimpses {
            occasions[0].owners.extend(glimpse.owner);
            let (keys, owners) = (vec![glimpse.lock], Vec::from_iter(glimpse.owner));
            occasions.extend(glimpse.phase.map(|phase| Occasion {
                trigger: Trigger::Lock(phase),
                keys,
                owners,
            }));
        }
        self.fire(id, &occasions)
    }

    /// Counts a match for each rule that an occasion fits, and returns the effects now due.
    pub(crate) fn fire(&mut self, id: ClientId, occasions: &[Occasion]) -> VecDeque<Fired> {
        let (mut fired, mut armed) = (VecDeque::new(), std::mem::take(&mut self.rules.armed));
        armed.retain_mut(|armed| {
            let Some(occasion) = occasions.iter().find(|o| self.fits(armed, id, o)) else {
                return true;
            };
            armed.matches += 1;
            let Some(earlier) = armed.matches.checked_sub(armed.rule.nth) else { return true };
            let Rule { effect, timing, times, .. } = &armed.rule;
            fired.push_back(Fired {
                effect: effect.clone(),
                timing: timing.unwrap_or(Timing::After),
                rule: armed.rule.to_string(),
            });
            self.record_firing(&armed.rule, id, occasion);
            times.is_none_or(|times| earlier + 1 < times)
        });
        self.rules.armed = armed;
        fired
    }

    fn fits(&self, armed: &Armed, id: ClientId, occasion: &Occasion) -> bool {
        let Rule { trigger, key, client, .. } = &armed.rule;
        let has_key = |glob: &Vec<u8>| occasion.keys.iter().any(|key| glob_matches(glob, key));
        let is_triggered = match (trigger, occasion.trigger) {
            (Trigger::Command(wanted), Trigger::Command(seen)) => {
                extends(seen.name.as_bytes(), wanted.name.as_bytes(), b'|')
            }
            (wanted, seen) => *wanted == seen,
        };
        is_triggered
            && armed.node.is_none_or(|node| node == self.connections[&id].node)
            && key.as_ref().is_none_or(has_key)
            && client.as_ref().is_none_or(|client| match client {
                ClientRef::Owner(wanted) => {
                    occasion.owners.iter().any(|owner| extends(owner, wanted, b':'))
                }
                client => self.is_client(client, id),
            })
    }

    pub(crate) fn is_client(&self, client: &ClientRef, id: ClientId) -> bool {
        let node = self.connections[&id].node;
        !self.is_control(node)
            && match client {
                ClientRef::Named(name) => {
                    self.cluster.node(node).client_name(id).as_bytes() == name
                }
                ClientRef::Id(wanted) => *wanted == id,
                ClientRef::Owner(_) => false,
                ClientRef::All => true,
            }
    }

    fn record_firing(&mut self, rule: &Rule, id: ClientId, occasion: &Occasion) {
        let node = self.cluster.layout().name(self.connections[&id].node);
        let key = occasion.keys.first().map(|key| format!(" {}", Text(key))).unwrap_or_default();
        let text = format!("{rule} fired on {}{key} of client {id} on {node}", occasion.trigger);
        self.cluster.record(EventKind::Rule(text));
    }
}

/// Whether a name is `stem`, or begins with it and the separator.
fn extends(name: &[u8], stem: &[u8], separator: u8) -> bool {
    name.strip_prefix(stem).is_some_and(|rest| rest.first().is_none_or(|&next| next == separator))
}
