//! Places, kept in sorted sets.

mod area;
mod grid;
mod search;

use grid::{MAX_LATITUDE, MAX_LONGITUDE, Point};
use search::{Form, search};

use super::float::parse_double;
use super::prelude::*;
use super::sorted_sets;
use crate::table::Marked;
use crate::value::SortedSet;

pub(super) fn commands() -> Vec<Command> {
    let row = |name, arity, flags, handler| command(name, arity, flags, Keys::ONE, handler);
    let storing = Keys::ONE.marked(Marked::GeoTarget);
    vec![
        row("geoadd", -5, GROW, add),
        row("geopos", -2, READ, |cx, args| describe(cx, args, Reply::NullArray, coordinates)),
        row("geohash", -2, READ, |cx, args| {
            describe(cx, args, Reply::Null, |point| Reply::Bulk(point.geohash()))
        }),
        row("geodist", -4, READ, distance),
        row("geosearch", -7, READ, |cx, args| search(cx, args, Form::Options)),
        command("geosearchstore", -8, GROW, TWO_KEYS, |cx, args| search(cx, args, Form::Options)),
        command("georadius", -6, GROW, storing, |cx, args| search(cx, args, Form::Point)),
        row("georadius_ro", -6, READ, |cx, args| search(cx, args, Form::Point)),
        command("georadiusbymember", -5, GROW, storing, |cx, args| search(cx, args, Form::Member)),
        row("georadiusbymember_ro", -5, READ, |cx, args| search(cx, args, Form::Member)),
    ]
}

fn read_point(args: &mut Args) -> Result<Point> {
    let (longitude, latitude) = (parse_double(args.word()?)?, parse_double(args.word()?)?);
    if longitude.abs() > MAX_LONGITUDE || latitude.abs() > MAX_LATITUDE {
        let pair = format!("{longitude:.6},{latitude:.6}");
        return Err(format!("ERR invalid longitude,latitude pair {pair}").into());
    }
    Ok(Point { longitude, latitude })
}

/// The metres in a unit.
fn read_unit(args: &mut Args) -> Result<f64> {
    let unit = args.choice(&[("m", 1.0), ("km", 1000.0), ("ft", 0.3048), ("mi", 1609.34)]);
    unit.map_err(|_| Error::new("ERR unsupported unit provided. please use M, KM, FT, MI"))
}

fn locate(set: Option<&SortedSet>, member: &[u8]) -> Option<Point> {
    set?.score(member).map(Point::from_score)
}

fn coordinates(point: Point) -> Reply {
    Reply::Array(vec![Reply::Double(point.longitude), Reply::Double(point.latitude)])
}

/// With four decimals. Redis rounds the scaled number too, which is far quicker than exact digits.
fn length(distance: f64) -> Reply {
    let scaled = (distance * 10_000.0).round_ties_even() as u64;
    Reply::Bulk(format!("{}.{:04}", scaled / 10_000, scaled % 10_000).into())
}

/// Becomes a `ZADD`.
fn add(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let is_any = |word: &[u8], names: &[&[u8]]| names.iter().any(|n| word.eq_ignore_ascii_case(n));
    let options = args.rest()[1..].iter().take_while(|word| is_any(word, &[b"nx", b"xx", b"ch"]));
    let mut words = args.take(1 + options.count()).ok_or(SYNTAX)?.to_vec();
    let given = |name| words[1..].iter().any(|word| is_any(word, &[name]));
    let (places, []) = args.rest().as_chunks::<3>() else { return Err(SYNTAX) };
    if given(b"nx") && given(b"xx") {
        return Err(SYNTAX);
    }
    let scores =
        places.iter().map(|place| Ok(read_point(&mut Args::new(place))?.score().to_string()));
    let scores = scores.collect::<Result<Vec<_>>>()?;
    words.extend(scores.iter().zip(places).flat_map(|(score, place)| [score.as_bytes(), place[2]]));
    sorted_sets::add::add(cx, Args::new(&words), false)
}

fn describe(
    cx: &Context,
    mut args: Args,
    absent: Reply,
    show: fn(Point) -> Reply,
) -> Result<Reply> {
    let set = cx.read(args.word()?)?;
    let answers = args.rest().iter().map(|member| locate(set, member).map_or(absent.clone(), show));
    Ok(Reply::Array(answers.collect()))
}

fn distance(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (key, from, to) = (args.word()?, args.word()?, args.word()?);
    let unit = if args.len() == 1 { read_unit(&mut args)? } else { 1.0 };
    args.finish()?;
    let set = cx.read(key)?;
    let ends = locate(set, from).zip(locate(set, to));
    Ok(ends.map_or(Reply::Null, |(from, to)| length(from.distance(to) / unit)))
}
