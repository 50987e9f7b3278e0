//! Each structure, driven beside the plainest model of it.

use std::collections::{BTreeMap, BTreeSet};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::ranked::Ranked;
use super::stream::{Entries, Group, Id, Threshold};
use super::*;

const SMALL: Packing = Packing { entries: 8, bytes: 300 };

fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

/// What to do, to which member, with which number.
fn steps() -> impl Strategy<Value = Vec<(u8, Vec<u8>, u8)>> {
    let member = prop_oneof![
        20 => (0..12_u8).prop_map(|number| number.to_string().into_bytes()),
        8 => vec(b'a'..b'd', 0..3),
        1 => Just(vec![b'x'; 256]),
    ];
    vec((0..5_u8, member, 0..6_u8), 0..60)
}

fn id(millis: u64) -> Id {
    Id { millis, sequence: 0 }
}

/// A cursor counts down, so a member that rose could be missed by a scan.
fn removal_raises_nobody<T: Collection>(collection: &mut T, remove: impl FnOnce(&mut T)) {
    let names = |all: &T| all.entries().map(|entry| entry.0.to_vec()).collect::<Vec<_>>();
    let before = names(collection);
    remove(collection);
    let after = names(collection);
    assert!(after.iter().enumerate().all(|(at, name)| before[at..].contains(name)));
}

/// A value survives its encoding, and no damage to that makes reading it panic.
fn check_encoding(value: Value) {
    let bytes = postcard::to_allocvec(&value).unwrap();
    assert_eq!(postcard::from_bytes(&bytes), Ok(value));
    for at in 0..bytes.len().min(64) {
        let mut damaged = bytes.clone();
        damaged[at] ^= 0x81;
        if let Ok(other) = postcard::from_bytes::<Value>(&damaged) {
            assert_eq!(postcard::from_bytes(&postcard::to_allocvec(&other).unwrap()), Ok(other));
        }
    }
}

#[test]
fn a_deep_ranked_tree_is_a_sorted_vector() {
    let (mut tree, mut model, mut random) =
        (Ranked::default(), vec![], fastrand::Rng::with_seed(1));
    // It grows to three levels, and then drains.
    for step in 0..40_000 {
        if model.is_empty() || random.u8(..10) < if step < 15_000 { 8 } else { 2 } {
            let item = random.u16(..);
            let rank = model.partition_point(|&other| other < item);
            assert_eq!(tree.partition_point(&|&other| other < item), rank);
            tree.insert(rank, item);
            model.insert(rank, item);
        } else {
            let rank = random.usize(..model.len());
            assert_eq!(tree.remove(rank), model.remove(rank));
        }
        let start = random.usize(..=model.len());
        let ranks = start..model.len().min(start + random.usize(..80));
        assert!(tree.range(ranks.clone()).eq(&model[ranks.clone()]));
        assert!(tree.range(ranks.clone()).rev().eq(model[ranks].iter().rev()));
    }
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn a_sorted_set_orders_by_score_and_name(steps in steps()) {
        let (mut set, mut model) = (SortedSet::default(), BTreeMap::new());
        for (action, member, score) in steps {
            if action < 3 {
                set.insert(&member, score.into(), SMALL);
                model.insert(member, f64::from(score));
            } else {
                let known = model.remove(&member).is_some();
                removal_raises_nobody(&mut set, |set| assert_eq!(set.remove(&member), known));
            }
        }
        let mut expected: Vec<_> = model.iter().map(|(name, &score)| (&name[..], score)).collect();
        expected.sort_by(|a, b| a.1.total_cmp(&b.1));
        prop_assert_eq!(set.range(0..set.len()).collect::<Vec<_>>(), &expected[..]);
        prop_assert!(expected.iter().enumerate().all(|(at, entry)| set.rank(entry.0) == Some(at)));
        check_encoding(set.into_value());
    }

    #[test]
    fn a_set_holds_each_member_once_in_every_encoding(steps in steps()) {
        let limits = Limits { set: SMALL, set_integers: 6, ..Limits::DEFAULT };
        let (mut set, mut model) = (Set::default(), BTreeSet::new());
        for (action, member, _) in steps {
            if action < 3 {
                prop_assert_eq!(set.insert(&member, &limits), model.insert(member));
            } else {
                let known = model.remove(&member);
                removal_raises_nobody(&mut set, |set| assert_eq!(set.remove(&member), known));
            }
            let numbers = set.members().map(locksim_resp::number::parse_int);
            prop_assert!(!set.is_numeric() || numbers.is_sorted());
        }
        prop_assert_eq!(set.members().map(<[u8]>::to_vec).collect::<BTreeSet<_>>(), model);
        check_encoding(set.into_value());
    }

    #[test]
    fn a_hash_keeps_values_and_deadlines_in_every_encoding(steps in steps()) {
        let (mut hash, mut model) = (Hash::default(), BTreeMap::<_, (u8, Option<Millis>)>::new());
        for (action, field, number) in steps {
            match (action, model.get_mut(&field)) {
                (0 | 1, known) => {
                    prop_assert_eq!(hash.insert(&field, &[number], SMALL), known.is_none());
                    model.entry(field).or_default().0 = number;
                }
                (2, Some((_, deadline))) => hash.set_deadline(&field, *deadline.insert(number.into())),
                (3, Some((_, at))) => prop_assert_eq!(hash.persist(&field), at.take().is_some()),
                _ => {
                    let known = model.remove(&field).is_some();
                    removal_raises_nobody(&mut hash, |hash| assert_eq!(hash.remove(&field), known));
                }
            }
        }
        let held = hash.entries().map(|(field, v)| (field.to_vec(), (v[0], hash.deadline(field))));
        prop_assert_eq!(&held.collect::<BTreeMap<_, _>>(), &model);
        let value = hash.into_value();
        prop_assert_eq!(value.next_field_deadline(), model.values().filter_map(|row| row.1).min());
        check_encoding(value);
    }

    #[test]
    fn blocks_do_not_show_in_ranges_or_exact_trims(steps in vec((0..8_u8, 0..60_u64, 0..60_u64), 0..60)) {
        let (mut entries, mut model) = (Entries::default(), BTreeSet::new());
        for (next, (action, a, b)) in (1..).zip(steps) {
            if action < 5 {
                entries.push(id(next), &["field", "value"], Packing { entries: 3, bytes: 0 });
                model.insert(next);
            } else if action < 7 {
                prop_assert_eq!(entries.remove(id(a)), model.remove(&a));
            } else {
                entries.trim(Threshold::MaxLength(a as usize / 4), (usize::MAX, false), |_| true);
                model = model.into_iter().rev().take(a as usize / 4).collect();
            }
            let expected = model.iter().copied().filter(|millis| (a..=b).contains(millis));
            prop_assert!(entries.range(id(a), id(b)).map(|entry| entry.0.millis).eq(expected));
            prop_assert_eq!((entries.len(), entries.get(id(a)).is_some()), (model.len(), model.contains(&a)));
        }
        check_encoding(Stream { entries, ..Stream::default() }.into_value());
    }

    #[test]
    fn a_group_lists_each_pending_entry_by_owner_and_by_age(steps in steps()) {
        let mut group = Group::default();
        for (now, (action, consumer, number)) in (0..).zip(steps) {
            group.greet(&consumer, now);
            match action {
                0 => _ = group.acknowledge(id(number.into())),
                1 => _ = group.dismiss(&consumer),
                _ => group.assign(id(number.into()), (action > 2).then_some(&consumer), now % 7, 1),
            }
        }
        for (name, consumer) in group.consumers() {
            let owned = group.pending().iter().filter(|(_, it)| it.owner.as_ref() == Some(name));
            prop_assert!(owned.map(|(id, _)| id).eq(consumer.pending()));
        }
        prop_assert!(group.oldest().is_sorted_by_key(|(_, pending)| pending.delivered_at));
        prop_assert_eq!(group.oldest().count(), group.pending().len());
        let groups = [(b"g"[..].into(), group)].into();
        check_encoding(Stream { groups, ..Stream::default() }.into_value());
    }
}
