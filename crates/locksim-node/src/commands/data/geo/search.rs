//! `GEOSEARCH`, and the `GEORADIUS` family that came before it.

use super::area::{Area, Hit, Shape};
use super::grid::Point;
use super::{coordinates, length, locate, read_point, read_unit};
use crate::commands::data::float::parse_double;
use crate::commands::data::prelude::*;
use crate::errors::{NO_GEO_CENTRE, NO_GEO_SHAPE};
use crate::value::SortedSet;

/// How a command gives its area: in options, or as a centre and a radius that come first.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Options,
    Point,
    Member,
}

#[derive(Default)]
struct Query<'a> {
    /// Whether the centre is a member or a point, once it is given.
    from_member: Option<bool>,
    centre: Option<Point>,
    shape: Option<Shape>,
    unit: f64,
    descending: Option<bool>,
    count: Option<usize>,
    any: bool,
    with_distance: bool,
    with_hash: bool,
    with_coordinates: bool,
    target: Option<&'a [u8]>,
    stores_distance: bool,
}

fn read_size(args: &mut Args, name: &str) -> Result<f64> {
    parse_double(args.word()?).map_err(|_| format!("ERR need numeric {name}").into())
}

impl<'a> Query<'a> {
    fn read_centre(&mut self, args: &mut Args, set: Option<&SortedSet>, named: bool) -> Result<()> {
        if self.from_member.replace(named) == Some(!named) {
            return Err(SYNTAX);
        }
        self.centre = if named { locate(set, args.word()?) } else { Some(read_point(args)?) };
        if self.centre.is_none() && set.is_some() {
            return Err(Error::new("ERR could not decode requested zset member"));
        }
        Ok(())
    }

    fn read_circle(&mut self, args: &mut Args) -> Result<()> {
        let radius = read_size(args, "radius")?;
        if radius < 0.0 {
            return Err(Error::new("ERR radius cannot be negative"));
        }
        self.unit = read_unit(args)?;
        self.shape = Some(Shape::Circle { radius: radius * self.unit });
        Ok(())
    }

    fn read_box(&mut self, args: &mut Args) -> Result<()> {
        let (width, height) = (read_size(args, "width")?, read_size(args, "height")?);
        if width < 0.0 || height < 0.0 {
            return Err(Error::new("ERR height or width cannot be negative"));
        }
        self.unit = read_unit(args)?;
        let [half_width, half_height] = [width, height].map(|size| size * self.unit / 2.0);
        self.shape = Some(Shape::Box { half_width, half_height });
        Ok(())
    }

    fn read_area_option(
        &mut self,
        name: &[u8],
        args: &mut Args,
        set: Option<&SortedSet>,
    ) -> Result<()> {
        match (name, args.len(), self.shape) {
            (b"frommember", 1.., _) => self.read_centre(args, set, true),
            (b"fromlonlat", 2.., _) => self.read_centre(args, set, false),
            (b"byradius", 2.., None | Some(Shape::Circle { .. })) => self.read_circle(args),
            (b"bybox", 3.., None | Some(Shape::Box { .. })) => self.read_box(args),
            _ => Err(SYNTAX),
        }
    }

    fn read_options(
        &mut self,
        mut args: Args<'a>,
        set: Option<&SortedSet>,
        form: Form,
        writes: bool,
    ) -> Result<()> {
        while let Some(option) = args.keyword() {
            match option.folded() {
                b"withdist" => self.with_distance = true,
                b"withhash" => self.with_hash = true,
                b"withcoord" => self.with_coordinates = true,
                b"any" => self.any = true,
                name @ (b"asc" | b"desc") => self.descending = Some(name == b"desc"),
                b"count" => match args.int()? {
                    ..=0 => return Err(Error::new("ERR COUNT must be > 0")),
                    count => self.count = Some(count as usize),
                },
                name @ (b"store" | b"storedist") if writes && form != Form::Options => {
                    (self.target, self.stores_distance) = (Some(args.word()?), name != b"store");
                }
                b"storedist" if writes => self.stores_distance = true,
                name if form == Form::Options => self.read_area_option(name, &mut args, set)?,
                _ => return Err(SYNTAX),
            }
        }
        self.check(form)
    }

    fn has_details(&self) -> bool {
        self.with_distance || self.with_hash || self.with_coordinates
    }

    fn check(&self, form: Form) -> Result<()> {
        if self.target.is_some() && self.has_details() {
            let subject =
                if form == Form::Options { "GEOSEARCHSTORE" } else { "STORE option in GEORADIUS" };
            let details = "WITHDIST, WITHHASH and WITHCOORD options";
            Err(format!("ERR {subject} is not compatible with {details}").into())
        } else if form == Form::Options && self.from_member.is_none() {
            Err(NO_GEO_CENTRE)
        } else if form == Form::Options && self.shape.is_none() {
            Err(NO_GEO_SHAPE)
        } else if self.any && self.count.is_none() {
            Err(Error::new("ERR the ANY argument requires COUNT argument"))
        } else {
            Ok(())
        }
    }

    fn run<'s>(&self, set: &'s SortedSet) -> Option<Vec<Hit<'s>>> {
        let area = Area { centre: self.centre?, shape: self.shape? };
        let count = self.count.unwrap_or(usize::MAX);
        let mut hits: Vec<_> =
            area.search(set).take(if self.any { count } else { usize::MAX }).collect();
        // A count without `ANY` asks for the nearest.
        match self.descending.or((self.count.is_some() && !self.any).then_some(false)) {
            Some(false) => hits.sort_by(|a, b| a.metres.total_cmp(&b.metres)),
            Some(true) => hits.sort_by(|a, b| b.metres.total_cmp(&a.metres)),
            None => {}
        }
        hits.truncate(count);
        Some(hits)
    }

    fn describe(&self, hit: &Hit) -> Reply {
        if !self.has_details() {
            return Reply::bulk(hit.member);
        }
        let parts = [
            Some(Reply::bulk(hit.member)),
            self.with_distance.then(|| length(hit.metres / self.unit)),
            self.with_hash.then_some(Reply::Int(hit.score as i64)),
            self.with_coordinates.then(|| coordinates(Point::from_score(hit.score))),
        ];
        Reply::Array(parts.into_iter().flatten().collect())
    }
}

pub(super) fn search(cx: &mut Context, mut args: Args, form: Form) -> Result<Reply> {
    let (mut query, writes) = (Query::default(), cx.command.flags.contains(WRITE));
    query.target = (writes && form == Form::Options).then(|| args.word()).transpose()?;
    let set = cx.read::<SortedSet>(args.word()?)?;
    if form == Form::Member && set.is_none() {
        // Redis does not even read the radius then.
        args.take(3);
    } else if form != Form::Options {
        query.read_centre(&mut args, set, form == Form::Member)?;
        query.read_circle(&mut args)?;
    }
    query.read_options(args, set, form, writes)?;
    let hits = set.and_then(|set| query.run(set)).unwrap_or_default();
    let Some(target) = query.target else {
        return Ok(Reply::Array(hits.iter().map(|hit| query.describe(hit)).collect()));
    };
    let score = |hit: &Hit| if query.stores_distance { hit.metres / query.unit } else { hit.score };
    let found =
        SortedSet::of(hits.iter().map(|hit| (hit.member, score(hit))), cx.limits().sorted_set);
    let (len, event) =
        (found.len(), if form == Form::Options { "geosearchstore" } else { "georadiusstore" });
    cx.store(target, found.into_value(), None, event);
    Ok(Reply::count(len))
}
