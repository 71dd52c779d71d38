//! The meaning of each form of `EXPECT`. Tolerances are Amber's.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::ensure::ensure;
use crate::job::Resource;
use crate::{Element, Field, Format, Numeric, Value};

/// For floats without a `TOLERANCE`.
const VALUE_TOLERANCE: Tolerance = Tolerance::Percent(1e-6);
/// For channels from 0 to 1: just over half a step of 8 bits.
const PIXEL_TOLERANCE: Tolerance = Tolerance::Absolute(0.002);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Tolerance {
    Absolute(f64),
    Percent(f64),
}

impl Tolerance {
    /// One tolerance serves all components; of several, each serves one.
    fn of(given: &[Tolerance], component: usize, default: Tolerance) -> Tolerance {
        given.get(component).or(given.first()).copied().unwrap_or(default)
    }

    fn allows(self, value: f64, reference: f64) -> bool {
        let allowed = match self {
            Tolerance::Absolute(allowed) => allowed,
            Tolerance::Percent(percent) => percent / 100.0 * reference.abs(),
        };
        let difference = (value - reference).abs();
        value == reference || value.is_nan() && reference.is_nan() || difference.is_finite() && difference <= allowed
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Comparator {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Distance {
    Equal,
    RootMeanSquare(f64),
    EarthMovers(f64),
}

/// One form of `EXPECT`. `T` is how it refers to a second buffer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Test<T> {
    /// The numbers from a byte offset on, each as the bits of its field.
    Values {
        offset: u32,
        comparator: Comparator,
        tolerances: Vec<Tolerance>,
        values: Vec<u64>,
    },
    /// A rectangle of one colour: three or four channels, each from 0 to 255.
    Pixels {
        origin: [u32; 2],
        size: [u32; 2],
        color: Vec<u8>,
        tolerances: Vec<Tolerance>,
    },
    Against(T, Distance),
}

/// A buffer or the first level of an image, as the script typed it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    pub name: String,
    pub resource: Resource,
    pub element: Element,
    pub count: usize,
    /// The format and the width, if it has pixels.
    pub picture: Option<(Format, u32)>,
}

/// An `EXPECT` whose ranges lie in its subject, and whose subjects match.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Expectation {
    pub line: usize,
    pub subject: Subject,
    pub test: Test<Subject>,
}

impl Expectation {
    pub fn resources(&self) -> impl Iterator<Item = Resource> {
        let other = if let Test::Against(other, _) = &self.test { Some(other.resource) } else { None };
        other.into_iter().chain([self.subject.resource])
    }

    pub fn check(&self, contents: &HashMap<Resource, Vec<u8>>) -> Result<(), String> {
        let bytes = |subject: &Subject| {
            let whole = contents[&subject.resource].get(..subject.count * subject.element.stride);
            whole.ok_or_else(|| format!("{} is smaller than the script declared", subject.name))
        };
        let subject = &self.subject;
        match &self.test {
            Test::Values { offset, comparator, tolerances, values } => {
                check_values(subject, bytes(subject)?, *offset as usize, *comparator, tolerances, values)
            }
            Test::Pixels { origin, size, color, tolerances } => {
                check_pixels(subject, bytes(subject)?, *origin, *size, color, tolerances)
            }
            Test::Against(other, distance) => {
                check_distance(&subject.element, bytes(subject)?, bytes(other)?, *distance)
                    .map_err(|why| format!("{} differs from {}: {why}", subject.name, other.name))
            }
        }
    }
}

/// Each number from an element's start on: the offset of its element, its component, and its field.
fn numbers(element: &Element, start: usize, end: usize) -> impl Iterator<Item = (usize, usize, &Field)> {
    (start..end)
        .step_by(element.stride)
        .flat_map(|at| element.fields.iter().enumerate().map(move |(i, field)| (at, i, field)))
}

fn check_values(
    subject: &Subject,
    bytes: &[u8],
    offset: usize,
    comparator: Comparator,
    tolerances: &[Tolerance],
    values: &[u64],
) -> Result<(), String> {
    let mut wrong =
        numbers(&subject.element, offset, bytes.len()).zip(values).filter_map(|((at, component, field), &raw)| {
            let (actual, expected) = (field.get(&bytes[at..]), field.decode(raw));
            let (equal, order) = match (actual, expected) {
                (Value::Int(a), Value::Int(b)) if tolerances.is_empty() => (a == b, Some(a.cmp(&b))),
                _ => {
                    let (a, b) = (actual.as_f64(), expected.as_f64());
                    (Tolerance::of(tolerances, component, VALUE_TOLERANCE).allows(a, b), a.partial_cmp(&b))
                }
            };
            let (holds, relation) = match comparator {
                Comparator::Eq => (equal, ""),
                Comparator::Ne => (!equal, "other than "),
                Comparator::Lt => (order.is_some_and(|order| order.is_lt()), "less than "),
                Comparator::Le => (order.is_some_and(|order| order.is_le()), "at most "),
                Comparator::Gt => (order.is_some_and(|order| order.is_gt()), "more than "),
                Comparator::Ge => (order.is_some_and(|order| order.is_ge()), "at least "),
            };
            (!holds).then_some((at + field.bit_offset as usize / 8, actual, relation, expected))
        });
    let Some((byte, actual, relation, expected)) = wrong.next() else { return Ok(()) };
    let (name, count) = (&subject.name, 1 + wrong.count());
    Err(format!(
        "{name} has {actual} at byte {byte}, expected {relation}{expected} ({count} of {} wrong)",
        values.len()
    ))
}

fn check_pixels(
    subject: &Subject,
    bytes: &[u8],
    [left, top]: [u32; 2],
    [width, height]: [u32; 2],
    color: &[u8],
    tolerances: &[Tolerance],
) -> Result<(), String> {
    let (format, row) = subject.picture.ok_or("it has no pixels")?;
    let fields = format.element().fields;
    let channels: Vec<(usize, &Field)> = ("RGBA".chars().take(color.len()).enumerate())
        .filter_map(|(i, channel)| Some((i, fields.iter().find(|field| field.channel == Some(channel))?)))
        .collect();
    let stride = subject.element.stride;
    let texel = |x: u32, y: u32| &bytes[(y as usize * row as usize + x as usize) * stride..][..stride];
    let mut last_right = None;
    let mut wrong = (top..top + height).flat_map(|y| (left..left + width).map(move |x| (x, y))).filter(|&(x, y)| {
        let texel = texel(x, y);
        let right = last_right == Some(texel)
            || channels.iter().all(|&(i, field)| {
                Tolerance::of(tolerances, i, PIXEL_TOLERANCE)
                    .allows(f64::from(color[i]) / 255.0, format.linear(field, texel))
            });
        last_right = if right { Some(texel) } else { last_right };
        !right
    });
    let Some((x, y)) = wrong.next() else { return Ok(()) };
    let scaled = |field| (format.linear(field, texel(x, y)) * 2550.0).round() / 10.0;
    let actual: Vec<_> = channels.iter().map(|(_, field)| scaled(field).to_string()).collect();
    let expected: Vec<_> = channels.iter().map(|&(i, _)| color[i].to_string()).collect();
    Err(format!(
        "{} has {} at pixel ({x}, {y}), expected {} ({} of {} wrong)",
        subject.name,
        actual.join(" "),
        expected.join(" "),
        1 + wrong.count(),
        u64::from(width) * u64::from(height)
    ))
}

fn check_distance(element: &Element, left: &[u8], right: &[u8], distance: Distance) -> Result<(), String> {
    if left == right {
        return Ok(());
    }
    let total = left.len() / element.stride * element.fields.len();
    let pairs = numbers(element, 0, left.len())
        .map(|(at, _, field)| (at, field, field.raw(&left[at..]), field.raw(&right[at..])));
    match distance {
        Distance::Equal => {
            let mut different = pairs.filter(|(_, _, a, b)| a != b);
            let Some((at, field, a, b)) = different.next() else { return Ok(()) };
            let (byte, count) = (at + field.bit_offset as usize / 8, 1 + different.count());
            Err(format!("{} against {} at byte {byte} ({count} of {total} values)", field.decode(a), field.decode(b)))
        }
        Distance::RootMeanSquare(tolerance) => {
            let squares = pairs
                .filter(|(_, _, a, b)| a != b)
                .map(|(_, f, a, b)| (f.decode(a).as_f64() - f.decode(b).as_f64()).powi(2));
            let error = (squares.sum::<f64>() / total as f64).sqrt();
            ensure!(error <= tolerance, "the root mean square error is {error:.6}, above {tolerance}");
            Ok(())
        }
        Distance::EarthMovers(tolerance) => {
            let distance =
                element.fields.iter().map(|field| earth_movers(element.stride, field, left, right)).fold(0.0, f64::max);
            ensure!(distance <= tolerance, "the distance between their histograms is {distance:.6}, above {tolerance}");
            Ok(())
        }
    }
}

/// Whether [`Distance::EarthMovers`] is defined on such elements.
pub fn has_histogram(element: &Element) -> bool {
    element.fields.iter().all(|field| field.bits == 8 && matches!(field.numeric, Numeric::Unorm | Numeric::Uint))
}

/// The work to turn one channel's histogram into the other's, from 0 to 1: the mean gap between their running sums.
fn earth_movers(stride: usize, field: &Field, left: &[u8], right: &[u8]) -> f64 {
    let mut surplus = [0i64; 256];
    for (a, b) in left.chunks_exact(stride).zip(right.chunks_exact(stride)) {
        surplus[field.raw(a) as usize] += 1;
        surplus[field.raw(b) as usize] -= 1;
    }
    let (_, moved) =
        surplus.iter().fold((0, 0), |(carried, moved), bin| (carried + bin, moved + (carried + bin).abs()));
    moved as f64 / 256.0 / (left.len() / stride) as f64
}
