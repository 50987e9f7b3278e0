//! Points on the globe, and the grid whose cells number them as scores.

use std::ops::Range;

pub(super) const EARTH_RADIUS: f64 = 6_372_797.560_856;
pub(super) const MAX_LONGITUDE: f64 = 180.0;
/// Where the Web Mercator map ends.
pub(super) const MAX_LATITUDE: f64 = 85.051_128_78;
/// The number of times that the finest grid halves each axis.
pub(super) const FINEST: u32 = 26;

#[derive(Clone, Copy)]
pub(super) struct Point {
    pub longitude: f64,
    pub latitude: f64,
}

impl Point {
    pub fn from_score(score: f64) -> Self {
        // A score that is no place's is read as x86-64 converts it for Redis.
        let bits = match score {
            ..0.0 => (score as i64).cast_unsigned(),
            _ => u64::try_from(score as u128).unwrap_or(0),
        };
        let cell = Cell { column: gather(bits >> 1), row: gather(bits), level: FINEST };
        let middle = |span: Range<f64>, most: f64| span.start.midpoint(span.end).clamp(-most, most);
        Self {
            longitude: middle(cell.longitudes(), MAX_LONGITUDE),
            latitude: middle(cell.latitudes(), MAX_LATITUDE),
        }
    }

    pub fn score(self) -> u64 {
        self.cell(FINEST).number()
    }

    pub fn cell(self, level: u32) -> Cell {
        self.cell_within(MAX_LATITUDE, level)
    }

    fn cell_within(self, max_latitude: f64, level: u32) -> Cell {
        let index =
            |at: f64, most: f64| ((at + most) / (2.0 * most) * f64::from(1 << level)) as u32;
        let (column, row) =
            (index(self.longitude, MAX_LONGITUDE), index(self.latitude, max_latitude));
        Cell { column, row, level }
    }

    /// The standard geohash, whose grid reaches the poles. Its last digit is always zero.
    pub fn geohash(self) -> Vec<u8> {
        const DIGITS: &[u8] = b"0123456789bcdefghjkmnpqrstuvwxyz";
        let number = self.cell_within(90.0, FINEST).number();
        let digits =
            (1..=10).map(|place| DIGITS[(number >> (2 * FINEST - 5 * place)) as usize % 32]);
        digits.chain([b'0']).collect()
    }

    /// In metres, by the haversine formula.
    pub fn distance(self, other: Self) -> f64 {
        let (here, there) = (self.latitude.to_radians(), other.latitude.to_radians());
        let across = ((other.longitude.to_radians() - self.longitude.to_radians()) / 2.0).sin();
        if across == 0.0 {
            return EARTH_RADIUS * (there - here).abs();
        }
        let along = ((there - here) / 2.0).sin();
        let haversine = along * along + here.cos() * there.cos() * across * across;
        2.0 * EARTH_RADIUS * haversine.sqrt().min(1.0).asin()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Cell {
    column: u32,
    row: u32,
    level: u32,
}

impl Cell {
    fn number(self) -> u64 {
        spread(self.column) << 1 | spread(self.row)
    }

    pub fn scores(self) -> Range<f64> {
        let score = |number: u64| (number << (2 * (FINEST - self.level))) as f64;
        score(self.number())..score(self.number() + 1)
    }

    pub fn longitudes(self) -> Range<f64> {
        self.span(self.column, MAX_LONGITUDE)
    }

    pub fn latitudes(self) -> Range<f64> {
        self.span(self.row, MAX_LATITUDE)
    }

    fn span(self, index: u32, most: f64) -> Range<f64> {
        let edge = |index: f64| -most + index / f64::from(1 << self.level) * (2.0 * most);
        edge(index.into())..edge(f64::from(index) + 1.0)
    }

    /// The grid wraps around on both axes.
    pub fn neighbour(self, east: i32, north: i32) -> Self {
        let step = |index: u32, by: i32| match by {
            0 => index,
            _ => index.wrapping_add_signed(by) % (1 << self.level),
        };
        Self { column: step(self.column, east), row: step(self.row, north), ..self }
    }
}

/// The masks of a Morton code's stages, from single bits to a whole half.
const STAGES: [u64; 6] = [
    0x5555_5555_5555_5555,
    0x3333_3333_3333_3333,
    0x0f0f_0f0f_0f0f_0f0f,
    0x00ff_00ff_00ff_00ff,
    0x0000_ffff_0000_ffff,
    0x0000_0000_ffff_ffff,
];

/// Moves each bit to twice its position.
fn spread(index: u32) -> u64 {
    (0..5).rfold(index.into(), |bits: u64, stage| (bits | bits << (1 << stage)) & STAGES[stage])
}

fn gather(bits: u64) -> u32 {
    (0..5).fold(bits & STAGES[0], |bits, stage| (bits | bits >> (1 << stage)) & STAGES[stage + 1])
        as u32
}
