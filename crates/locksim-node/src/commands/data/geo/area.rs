//! The area of a search. Its cells are those that Redis visits, in the same order, because that is
//! the order of an unsorted reply.

use std::f64::consts::PI;
use std::ops::Range;

use super::grid::{Cell, EARTH_RADIUS, FINEST, Point};
use crate::value::{Collection, SortedSet};

/// Steps east and north.
const AROUND: [(i32, i32); 9] =
    [(0, 0), (0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1)];

/// In metres.
#[derive(Clone, Copy)]
pub(super) enum Shape {
    Circle { radius: f64 },
    Box { half_width: f64, half_height: f64 },
}

#[derive(Clone, Copy)]
pub(super) struct Area {
    pub centre: Point,
    pub shape: Shape,
}

pub(super) struct Hit<'a> {
    pub member: &'a [u8],
    pub score: f64,
    pub metres: f64,
}

impl Area {
    pub fn search(self, set: &SortedSet) -> impl Iterator<Item = Hit<'_>> {
        let rank = |least: f64| set.count_leading(|_, score| score < least);
        let spans = self.cells().into_iter().map(Cell::scores);
        let candidates = spans.flat_map(move |span| {
            set.range(rank(span.start)..set.len()).take_while(move |&(_, score)| score < span.end)
        });
        candidates.filter_map(move |(member, score)| {
            Some(Hit { member, score, metres: self.distance_if_inside(Point::from_score(score))? })
        })
    }

    fn distance_if_inside(self, point: Point) -> Option<f64> {
        let (centre, metres) = (self.centre, self.centre.distance(point));
        let inside = match self.shape {
            Shape::Circle { radius } => metres <= radius,
            Shape::Box { half_width, half_height } => {
                let corner = Point { longitude: centre.longitude, ..point };
                corner.distance(centre) <= half_height && point.distance(corner) <= half_width
            }
        };
        inside.then_some(metres)
    }

    /// The longitudes and latitudes that enclose it.
    fn bounds(self) -> (Range<f64>, Range<f64>) {
        let (width, height) = match self.shape {
            Shape::Circle { radius } => (radius, radius),
            Shape::Box { half_width, half_height } => (half_width, half_height),
        };
        let (Point { longitude, latitude }, degree) = (self.centre, PI / 180.0);
        let along = height / EARTH_RADIUS / degree;
        let polar_edge = if latitude < 0.0 { latitude - along } else { latitude + along };
        let across = width / EARTH_RADIUS / polar_edge.to_radians().cos() / degree;
        (longitude - across..longitude + across, latitude - along..latitude + along)
    }

    /// A level whose cells are about as large as the area.
    fn level(self) -> u32 {
        const HALF_EQUATOR: f64 = 20_037_726.37;
        let reach = match self.shape {
            Shape::Circle { radius } => radius,
            Shape::Box { half_width, half_height } => half_width.hypot(half_height),
        };
        let doublings =
            (0..2 * FINEST).take_while(|&n| reach * ((1_u64 << n) as f64) < HALF_EQUATOR);
        let narrowing = [66.0, 80.0].into_iter().filter(|&band| self.centre.latitude.abs() > band);
        doublings.count().saturating_sub(1 + narrowing.count()).clamp(1, FINEST as usize) as u32
    }

    fn cells(self) -> Vec<Cell> {
        let ((longitudes, latitudes), level) = (self.bounds(), self.level());
        let first_try = self.centre.cell(level);
        let falls_short = first_try.neighbour(0, 1).latitudes().end < latitudes.end
            || first_try.neighbour(0, -1).latitudes().start > latitudes.start
            || first_try.neighbour(1, 0).longitudes().end < longitudes.end
            || first_try.neighbour(-1, 0).longitudes().start > longitudes.start;
        let level = (level - u32::from(falls_short)).max(1);
        let (middle, mut cells) = (self.centre.cell(level), Vec::new());
        for (east, north) in AROUND {
            let needed = spills(&longitudes, middle.longitudes(), east)
                && spills(&latitudes, middle.latitudes(), north);
            if (needed || level == 1) && !cells.contains(&middle.neighbour(east, north)) {
                cells.push(middle.neighbour(east, north));
            }
        }
        cells
    }
}

/// Whether `wanted` may go beyond a cell's span in a direction.
fn spills(wanted: &Range<f64>, cell: Range<f64>, direction: i32) -> bool {
    let stays =
        (direction < 0 && cell.start < wanted.start) || (direction > 0 && cell.end > wanted.end);
    !stays
}
