use serde_json::Value;

use crate::rig::Rig;

/// The data in a world's page.
struct Drawn(Value);

impl Drawn {
    fn of(rig: &Rig) -> Self {
        let page = rig.world.verified_timeline();
        let json = page.split_once("id=\"report\">").unwrap().1.split_once('<').unwrap().0;
        Self(serde_json::from_str::<Value>(json).unwrap()[1].take())
    }

    fn seconds(&self, point: &Value) -> i64 {
        (point[0].as_i64().unwrap() - self.0["origin"].as_i64().unwrap()) / 1000
    }

    fn bars(&self, name: &str) -> Vec<String> {
        let list = |field: &str| self.0[field].as_array().unwrap().iter();
        let lane = 1 + list("nodes").chain(list("owners")).position(|lane| lane == name).unwrap();
        let brief = |bar: &Value| {
            let (from, to) = (self.seconds(&bar["from"]), self.seconds(&bar["to"]));
            format!("{} {from}-{to}", bar["kind"].as_str().unwrap())
        };
        list("bars").filter(|bar| bar["lane"] == lane).map(brief).collect()
    }

    fn overlap(&self) -> [i64; 2] {
        let mut findings = self.0["findings"].as_array().unwrap().iter();
        let overlap = &findings.find(|found| found["kind"] == "two-holders").unwrap()["overlap"];
        [0, 1].map(|end| self.seconds(&overlap[end]))
    }
}

#[test]
fn a_lost_hold_goes_on_as_a_belief_until_its_late_release() {
    let mut rig = Rig::cluster();
    rig.lock("a:1", "x");
    rig.act("advance 10s");
    rig.wait_for("b:1", "x");
    rig.act("advance 20s");
    rig.lock("b:1", "x");
    rig.act("advance 5s");
    rig.unlock("a:1", "x");
    rig.act("advance 5s");
    let drawn = Drawn::of(&rig);
    assert_eq!(drawn.bars("a:1"), ["hold 0-30", "belief 30-35"]);
    assert_eq!(drawn.bars("b:1"), ["wait 10-30", "hold 30-40"]);
    assert_eq!(drawn.overlap(), [30, 35]);
}

#[test]
fn an_owner_that_hears_nothing_of_a_failover_believes_to_the_end_of_its_lease() {
    let mut rig = Rig::cluster();
    rig.act("unlink n4");
    rig.lock("a:1", "b");
    rig.act("advance 2s");
    rig.act("failover n1 force");
    rig.act("advance 3s");
    rig.lock("b:1", "b");
    rig.act("kill n2");
    rig.act("advance 28s");
    let drawn = Drawn::of(&rig);
    assert_eq!(drawn.bars("a:1"), ["hold 0-2", "belief 2-30"]);
    assert_eq!(drawn.overlap(), [5, 30]);
    assert_eq!(drawn.bars("n2"), ["master 0-5", "dead 5-33"]);
    assert_eq!(drawn.bars("n4")[1..], ["unlinked 0-2", "master 2-33"]);
}

#[test]
fn a_lease_left_to_expire_is_no_belief_and_a_single_try_is_no_wait() {
    let mut rig = Rig::cluster();
    rig.lock("a:1", "x");
    rig.lock("b:1", "x");
    rig.act("advance 10m");
    rig.lock("b:1", "x");
    rig.act("advance 1s");
    let drawn = Drawn::of(&rig);
    assert_eq!(drawn.bars("a:1"), ["hold 0-30"]);
    assert_eq!(drawn.bars("b:1"), ["hold 600-601"]);
}

#[test]
fn no_name_can_end_the_element_that_holds_it() {
    let mut rig = Rig::cluster();
    rig.act("observe include *");
    let key = b"</script><!--\x1b\xff";
    let master = rig.world.cluster().master_of_key(key).unwrap();
    rig.send("a", master, &[&b"set"[..], key, b"</SCRIPT>\n", b"nx", b"px", b"9000"]);
    let texts = Drawn::of(&rig).0["texts"].take();
    let told = r"</SCRIPT>\n acquired </script><!--\u{1b}\xff";
    assert!(texts.as_array().unwrap().contains(&told.into()), "{texts}");
}
