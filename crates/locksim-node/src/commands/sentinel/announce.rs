//! The messages that a sentinel publishes as its view changes.

use super::{MASTER_NAME, kind_and_name, master, quorum, replicas};
use crate::{ClusterView, Environment, Health, Node, NodeId, Publication, Scope};

pub(crate) fn announce_changes(
    sentinel: &Node,
    env: &mut dyn Environment,
    old: &ClusterView,
    new: &ClusterView,
) {
    let mut news = Vec::new();
    for node in new.nodes() {
        let (was, is) = (old.member(node).health, new.member(node).health);
        if (was == Health::Ok) != (is == Health::Ok) {
            news.push((
                if was == Health::Ok { "+sdown" } else { "-sdown" },
                instance(env, old, node),
            ));
        }
        if node == master(old) && was != is && is == Health::Failed {
            let quorum = quorum(env);
            news.push((
                "+odown",
                format!("{} #quorum {quorum}/{quorum}", instance(env, old, node)),
            ));
        } else if node == master(old) && was != is && was == Health::Failed {
            news.push(("-odown", instance(env, old, node)));
        }
    }
    if master(old) != master(new) {
        let (from, to) = (place(env, master(old)), place(env, master(new)));
        news.push(("+switch-master", format!("{MASTER_NAME} {from} {to}")));
        news.extend(replicas(env).map(|replica| ("+slave", instance(env, new, replica))));
    }
    for (channel, text) in news {
        let (channel, message) = (channel.as_bytes().into(), text.as_bytes().into());
        sentinel.deliver(env, &Publication { scope: Scope::Channel, channel, message });
    }
}

fn place(env: &dyn Environment, node: NodeId) -> String {
    let address = &env.identity(node).address;
    format!("{} {}", address.host, address.port)
}

fn instance(env: &dyn Environment, view: &ClusterView, node: NodeId) -> String {
    let (kind, name) = kind_and_name(env, view, node);
    let own = format!("{kind} {name} {}", place(env, node));
    if node == master(view) {
        return own;
    }
    format!("{own} @ {MASTER_NAME} {}", place(env, master(view)))
}
