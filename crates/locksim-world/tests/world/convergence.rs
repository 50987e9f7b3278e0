//! Random faults and commands, on every topology.

use locksim_world::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::rig::Rig;

const FAULTS: &[&str] = &[
    "kill A",
    "restart A",
    "restart A empty",
    "hang A",
    "partition A",
    "partition A B",
    "lag A hold",
    "lag A 700ms",
    "unlink A",
    "skew A +9s",
    "skew A -9s",
    "failover A",
    "failover A force",
    "failover master:K force",
    "migrate key:K A",
    "migrate key:K A begin",
    "migrate key:K A keys",
    "advance 1s",
    "advance 16s",
    "advance 17s",
    "advance 70s",
    "cut all",
    "on acquire do kill A",
    "on set do delay-request 3s",
    "on before del do failover master:K force",
    "heal",
];
const COMMANDS: &[&str] = &[
    "set K A px 20000",
    "set K B nx px 5000",
    "incr K",
    "del K",
    "rpush K A",
    "blpop K 3",
    "wait 1 500",
    "hset K A B",
    "spop K",
    "sadd K A B",
    "pexpire K 900",
    "publish K A",
    "cluster failover",
    "cluster failover takeover",
    "sentinel failover mymaster",
];

type Move = (u8, usize, usize, usize, usize);

fn layouts() -> impl Strategy<Value = Layout> {
    let shapes = [
        (Topology::Cluster, 3, 1),
        (Topology::Cluster, 3, 2),
        (Topology::Cluster, 2, 1),
        (Topology::Standalone, 1, 2),
        (Topology::Sentinel, 1, 2),
        (Topology::Redlock, 3, 1),
    ];
    let layout = |(topology, masters, replicas)| {
        Layout::new(topology, Some(masters), Some(replicas)).unwrap()
    };
    prop::sample::select(shapes.map(layout).to_vec())
}

fn play(layout: Layout, seed: u64, moves: &[Move]) -> Rig {
    let mut rig = Rig::new(layout, seed);
    for (turn, &(kind, choice, a, b, key)) in moves.iter().enumerate() {
        let [a, b] = [a, b].map(|node| NodeId(node % layout.nodes().len()));
        let key = format!("k{}", key % 4);
        let fill = |line: &str| {
            line.replace('A', &layout.name(a)).replace('B', &layout.name(b)).replace('K', &key)
        };
        let node = rig
            .world
            .cluster()
            .master_of_key(key.as_bytes())
            .ok()
            .filter(|_| kind % 3 > 0)
            .unwrap_or(a);
        match kind % 5 {
            0 | 1 => _ = rig.try_act(&fill(FAULTS[choice % FAULTS.len()])),
            2 => _ = rig.lock_on(&format!("c{}:1", choice % 3), node, &key),
            _ => {
                _ = rig.run_on(
                    &format!("u{}", turn % 3),
                    node,
                    &fill(COMMANDS[choice % COMMANDS.len()]),
                )
            }
        }
    }
    rig.act("heal");
    rig.act("advance 1s");
    rig
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(2), ..Default::default() })]

    #[test]
    fn after_healing_every_slot_has_one_master_and_replicas_equal_it(
        layout in layouts(), seed: u64, moves in prop::collection::vec(any::<Move>(), 0..80),
    ) {
        let mut rig = play(layout, seed, &moves);
        let (status, slots) = (rig.world.cluster().status(), rig.world.cluster().slots());
        for node in layout.nodes().filter(|&node| layout.holds_data(node)) {
            let (own, cluster) = (&status[node.0], rig.world.cluster());
            prop_assert_eq!(own.role == Role::Master, slots.serves_any(node), "{:?}", status);
            if let Some(master) = &own.master {
                let master = cluster.node_named(master).unwrap();
                prop_assert!(own.linked == Some(true) && slots.serves_any(master), "{:?}", status);
                prop_assert_eq!(cluster.node(node).keyspace(), cluster.node(master).keyspace());
            }
        }
        if layout.topology == Topology::Cluster {
            let first = rig.run_on("checker", NodeId(0), "cluster slots");
            for node in layout.nodes() {
                prop_assert_eq!(&rig.run_on("checker", node, "cluster slots"), &first);
                prop_assert!(rig.run_on("checker", node, "cluster info").contains("cluster_state:ok"));
                prop_assert!(!rig.run_on("checker", node, "cluster nodes").contains('['));
            }
        }
        prop_assert!(!rig.verdict().contains(&"internal-error".to_owned()));
    }

    #[test]
    fn two_runs_of_one_seed_give_one_history(
        layout in layouts(), seed: u64, moves in prop::collection::vec(any::<Move>(), 0..60),
    ) {
        let history = || play(layout, seed, &moves).world.history_since(Since::START);
        prop_assert_eq!(history(), history());
    }
}
