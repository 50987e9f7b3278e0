//! Unions, intersections and differences of sorted sets, and of sets, whose scores are all 1.

use either::Either;

use super::listing;
use crate::commands::data::float::parse_double;
use crate::commands::data::prelude::*;
use crate::commands::data::sets::Operation::{self, Difference, Intersection, Union};
use crate::commands::data::sets::is_worth_pooling;
use crate::commands::data::store_collection;
use crate::errors::WRONG_TYPE;
use crate::value::{Set, SortedSet, Value};
use crate::{StableMap, StableSet};

pub(crate) fn commands() -> Vec<Command> {
    let reader = |name, handler| command(name, -3, READ, Keys::NONE.counted_at(1, 1), handler);
    let writer = |name, handler| command(name, -4, GROW, Keys::ONE.counted_at(2, 1), handler);
    vec![
        reader("zunion", |cx, args| list(cx, args, Union)),
        reader("zinter", |cx, args| list(cx, args, Intersection)),
        reader("zdiff", |cx, args| list(cx, args, Difference)),
        reader("zintercard", count),
        writer("zunionstore", |cx, args| store(cx, args, Union)),
        writer("zinterstore", |cx, args| store(cx, args, Intersection)),
        writer("zdiffstore", |cx, args| store(cx, args, Difference)),
    ]
}

struct Source<'a> {
    members: Option<Either<&'a Set, &'a SortedSet>>,
    weight: f64,
}

impl<'a> Source<'a> {
    fn at(cx: &'a Context, key: &[u8]) -> Result<Self> {
        let members = match cx.value(key) {
            None => None,
            Some(Value::Set(set)) => Some(Either::Left(&**set)),
            Some(Value::SortedSet(set)) => Some(Either::Right(&**set)),
            Some(_) => return Err(WRONG_TYPE),
        };
        Ok(Self { members, weight: 1.0 })
    }

    fn len(&self) -> usize {
        self.members.map_or(0, |members| members.either(Set::len, SortedSet::len))
    }

    fn score(&self, member: &[u8]) -> Option<f64> {
        self.members?.either(|set| set.contains(member).then_some(1.0), |set| set.score(member))
    }

    fn entries(&self) -> impl Iterator<Item = (&'a [u8], f64)> + use<'a> {
        self.members.into_iter().flat_map(|members| {
            members.map_either(
                |set| set.members().map(|member| (member, 1.0)),
                |set| set.range(0..set.len()),
            )
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Aggregate {
    Sum,
    Min,
    Max,
    Count,
}

impl Aggregate {
    const NAMES: [(&str, Self); 4] =
        [("sum", Self::Sum), ("min", Self::Min), ("max", Self::Max), ("count", Self::Count)];

    fn term(self, source: &Source, score: f64) -> f64 {
        if self == Self::Count { source.weight } else { source.weight * score }
    }

    fn fold(self, total: f64, term: f64) -> f64 {
        match self {
            Self::Sum | Self::Count => zero_if_nan(total + term),
            Self::Min if term < total => term,
            Self::Max if term > total => term,
            Self::Min | Self::Max => total,
        }
    }
}

fn zero_if_nan(score: f64) -> f64 {
    if score.is_nan() { 0.0 } else { score }
}

#[derive(Clone, Copy, PartialEq)]
enum Output {
    List,
    Store,
    Count,
}

struct Query<'a> {
    operation: Operation,
    sources: Vec<Source<'a>>,
    aggregate: Aggregate,
    with_scores: bool,
    limit: usize,
}

impl<'a> Query<'a> {
    fn read(cx: &'a Context, mut args: Args, operation: Operation, output: Output) -> Result<Self> {
        let sources = read_sources(cx, &mut args)?;
        let mut query =
            Self { operation, sources, aggregate: Aggregate::Sum, with_scores: false, limit: 0 };
        let scores = operation != Difference && output != Output::Count;
        while let Some(option) = args.keyword() {
            match option.folded() {
                b"weights" if scores => query.read_weights(&mut args)?,
                b"aggregate" if scores => query.aggregate = args.choice(&Aggregate::NAMES)?,
                b"withscores" if output == Output::List => query.with_scores = true,
                b"limit" if output == Output::Count => {
                    query.limit = args.at_least(0, "ERR LIMIT can't be negative")?;
                }
                _ => return Err(SYNTAX),
            }
        }
        // Sums depend on their order, and Redis adds the smallest source first.
        if operation != Difference {
            query.sources.sort_by_key(Source::len);
        }
        Ok(query)
    }

    fn read_weights(&mut self, args: &mut Args) -> Result<()> {
        let weights = args.take(self.sources.len()).ok_or(SYNTAX)?;
        for (source, weight) in self.sources.iter_mut().zip(weights) {
            source.weight =
                parse_double(weight).map_err(|_| Error::new("ERR weight value is not a float"))?;
        }
        Ok(())
    }

    fn intersection(&self) -> impl Iterator<Item = (&'a [u8], f64)> {
        let (first, how) = (&self.sources[0], self.aggregate);
        first.entries().filter_map(move |(member, score)| {
            let add = |total, other: &Source| {
                Some(how.fold(total, how.term(other, other.score(member)?)))
            };
            let start = zero_if_nan(how.term(first, score));
            Some((member, self.sources[1..].iter().try_fold(start, add)?))
        })
    }

    fn union(&self) -> StableMap<&'a [u8], f64> {
        let (mut totals, how) = (StableMap::default(), self.aggregate);
        for source in &self.sources {
            for (member, score) in source.entries() {
                let term = zero_if_nan(how.term(source, score));
                totals.entry(member).and_modify(|sum| *sum = how.fold(*sum, term)).or_insert(term);
            }
        }
        totals
    }

    fn difference(&self) -> Vec<(&'a [u8], f64)> {
        let (first, others) = (&self.sources[0], self.sources[1..].iter());
        let (small, large): (Vec<_>, Vec<_>) =
            others.partition(|other| is_worth_pooling(other.len(), first.len()));
        let pool: StableSet<_> = small.into_iter().flat_map(Source::entries).map(|e| e.0).collect();
        let is_unique = |member| large.iter().all(|other| other.score(member).is_none());
        first.entries().filter(|entry| !pool.contains(entry.0) && is_unique(entry.0)).collect()
    }

    /// In a sorted set's order.
    fn result(&self) -> Vec<(&'a [u8], f64)> {
        let mut entries: Vec<_> = match self.operation {
            Union => self.union().into_iter().collect(),
            Intersection => self.intersection().collect(),
            Difference => self.difference(),
        };
        entries.sort_by(|a, b| (a.1 + 0.0).total_cmp(&(b.1 + 0.0)).then_with(|| a.0.cmp(b.0)));
        entries
    }
}

fn read_sources<'a>(cx: &'a Context, args: &mut Args) -> Result<Vec<Source<'a>>> {
    let Ok(count @ 1..) = usize::try_from(args.int()?) else {
        let name = cx.command.name;
        return Err(format!("ERR at least 1 input key is needed for '{name}' command").into());
    };
    args.take(count).ok_or(SYNTAX)?.iter().map(|key| Source::at(cx, key)).collect()
}

fn list(cx: &Context, args: Args, operation: Operation) -> Result<Reply> {
    let query = Query::read(cx, args, operation, Output::List)?;
    Ok(listing(query.result().into_iter(), query.with_scores))
}

fn store(cx: &mut Context, mut args: Args, operation: Operation) -> Result<Reply> {
    let target = args.word()?;
    let entries = Query::read(cx, args, operation, Output::Store)?.result();
    let set = SortedSet::of(entries, cx.limits().sorted_set);
    Ok(store_collection(cx, target, set))
}

fn count(cx: &mut Context, args: Args) -> Result<Reply> {
    let query = Query::read(cx, args, Intersection, Output::Count)?;
    Ok(Reply::count(query.intersection().take(or_unlimited(query.limit)).count()))
}
