use locksim_world::*;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use xxhash_rust::xxh3::xxh3_64;

use crate::rig::Rig;

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/data/version-1.locksim");
const CHECKSUM_BYTES: usize = 8;

struct Nowhere;

impl Store for Nowhere {
    fn begin(&mut self, _: Vec<u8>) {}

    fn is_busy(&self) -> bool {
        false
    }

    fn finish(&mut self) -> Result<(), String> {
        Ok(())
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_file_with_any_contents_and_a_right_checksum_is_refused_or_served(
        edits in prop::collection::vec((any::<Index>(), 0..3_usize, prop::collection::vec(any::<u8>(), 0..3)), 1..3),
    ) {
        let mut bytes = std::fs::read(SAMPLE).unwrap();
        bytes.truncate(bytes.len() - CHECKSUM_BYTES);
        for (place, removed, added) in edits {
            let start = place.index(bytes.len() - removed);
            bytes.splice(start..start + removed, added);
        }
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        let layout = Layout::new(Topology::Standalone, None, Some(1)).unwrap();
        if let Ok(snapshot) = Snapshot::decode(&bytes, layout) {
            let mut rig = Rig::new(layout, 0);
            rig.world.keep_in(Box::new(Nowhere), Some(snapshot));
            for line in ["xinfo stream stream full", "hgetall hash", "zrange zset 0 -1", "pfcount visitors"] {
                rig.run("a", line);
            }
            rig.act("advance 3h");
            rig.world.save().unwrap();
            rig.assert_silent();
        }
    }
}
