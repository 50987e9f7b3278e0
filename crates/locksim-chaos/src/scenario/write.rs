//! A scenario that was cut down, as a file that stands by itself.

use locksim_world::Span;
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table, TableLike, value};

use super::section::spelling;
use super::{Actor, Fault, Scenario};

fn put(table: &mut dyn TableLike, key: &str, item: Option<Item>) {
    let key = spelling(table, key);
    match item {
        Some(item) => _ = table.insert(&key, item),
        None => _ = table.remove(&key),
    }
}

fn child<'a>(table: &'a mut dyn TableLike, key: &str) -> Option<&'a mut dyn TableLike> {
    table.get_mut(&spelling(table, key))?.as_table_like_mut()
}

impl Scenario {
    /// The original file with this scenario's seed, actors and faults. The other settings stay as
    /// they were written, except the password.
    pub(crate) fn to_toml(&self) -> String {
        let mut document: DocumentMut = self.source.parse().expect("it parsed before");
        let top = document.as_table_mut();
        put(top, "name", Some(value(&self.name)));
        put(top, "seeds", None);
        put(top, "seed", Some(value(self.seeds.first as i64)));
        if let Some(cluster) = child(top, "cluster") {
            put(cluster, "password", None);
        }
        if let Some(actors) = child(top, "actors") {
            for name in actors.iter().map(|(name, _)| name.to_owned()).collect::<Vec<_>>() {
                match self.actors.iter().find(|actor| actor.name == name) {
                    Some(actor) => actors
                        .get_mut(&name)
                        .and_then(Item::as_table_like_mut)
                        .into_iter()
                        .for_each(|table| actor.write(table)),
                    None => _ = actors.remove(&name),
                }
            }
        }
        put(top, "faults", None);
        put(
            top,
            "faults",
            Some(self.faults.iter().map(Fault::to_table).collect::<ArrayOfTables>().into()),
        );
        put(
            top,
            "chaos",
            self.chaos.as_ref().map(|_| Table::from_iter([("faults", Array::new())]).into()),
        );
        document.to_string()
    }
}

impl Actor {
    fn write(&self, table: &mut dyn TableLike) {
        put(
            table,
            "steps",
            Some(value(self.steps.iter().map(ToString::to_string).collect::<Array>())),
        );
        put(table, "copies", (self.copies > 1).then(|| value(self.copies as i64)));
        put(table, "repeat", (self.repeat > 1).then(|| value(self.repeat as i64)));
        if let Some(scripts) = &self.scripts {
            put(table, "acquire", Some(value(format!("{}\n", scripts.acquire.trim_end()))));
            put(table, "release", Some(value(format!("{}\n", scripts.release.trim_end()))));
            put(
                table,
                "renew",
                scripts.renew.as_ref().map(|lua| value(format!("{}\n", lua.trim_end()))),
            );
        }
    }
}

impl Fault {
    fn to_table(&self) -> Table {
        Table::from_iter([("at", Span(self.at).to_string()), ("do", self.deed.to_string())])
    }
}
