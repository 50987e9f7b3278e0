//! A connection as `CLIENT LIST` shows it.

use crate::client::Client;
use crate::tracking::TrackingMode;
use crate::{ClientId, Environment, Node};

/// A node holds no buffers, but clients' parsers require these fields.
const BUFFERS: &str =
    "qbuf=0 qbuf-free=0 argv-mem=0 multi-mem=0 rbs=0 rbp=0 obl=0 oll=0 omem=0 tot-mem=0 events=r";

impl Node {
    pub(crate) fn describe_client(&self, env: &dyn Environment, id: ClientId) -> String {
        let (client, now) = (&self.clients[&id], env.now());
        let session = &client.session;
        let [channels, patterns, shards] = client.subscriptions.each_ref().map(|names| names.len());
        let queued = session.transaction.as_ref().map_or(-1, |open| open.queue.len() as i64);
        format!(
            "id={id} addr={} laddr={} fd={id} name={} age={} idle={} flags={} db={} sub={channels} \
             psub={patterns} ssub={shards} multi={queued} watch={} {BUFFERS} cmd={} user={} \
             redir={} resp={} lib-name={} lib-ver={} io-thread=0",
            client.peer,
            env.identity(env.me()).address,
            session.name,
            (now - client.connected_at) / 1000,
            (now - client.active_at) / 1000,
            flags(client),
            session.database,
            // Redis stops watching at the first change.
            if client.watched_key_changed { 0 } else { client.watched.len() },
            client.last_command.map_or("NULL", |command| command.name),
            String::from_utf8_lossy(&client.user.name),
            session.redirect(),
            session.protocol as u8,
            client.library_name,
            client.library_version,
        )
    }
}

fn flags(client: &Client) -> String {
    let (session, tracking) = (&client.session, client.session.tracking.as_deref());
    let letters = [
        ('O', session.monitoring),
        ('P', client.is_subscriber()),
        ('x', session.transaction.is_some()),
        ('b', client.blocked.is_some()),
        ('t', tracking.is_some()),
        ('R', tracking.is_some_and(|it| it.redirect_is_broken)),
        ('B', tracking.is_some_and(|it| it.mode == TrackingMode::Broadcast)),
        ('d', client.watched_key_changed),
        ('r', session.reads_from_replica),
        ('e', session.no_evict),
        ('T', session.no_touch),
    ];
    let set: String = letters.iter().filter(|(_, set)| *set).map(|(letter, _)| letter).collect();
    if set.is_empty() { "N".to_owned() } else { set }
}
