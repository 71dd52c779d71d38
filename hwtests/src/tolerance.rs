//! How far two outputs may be apart, and where they are.

use std::collections::HashMap;
use std::fmt;

use serde::Serialize;
use spvhone_job::{Field, Numeric};

use crate::layout::{Layout, Number};

/// How far floats may differ. Integers must be equal, and all NaNs count as one value.
///
/// By default a float may be off by a share of its own magnitude plus the same share of the median magnitude of its
/// member's lane: 1e-4 for 32 bits, 1e-9 for 64 and 4e-3 for 16. A normalized value may be off by one step. Setting any field
/// replaces that default, and a value then passes if any of the given bounds holds.
#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Tolerance", about = None, long_about = None)]
#[non_exhaustive]
pub struct Tolerance {
    /// Demand equal bits (any NaN equals any other)
    #[arg(long, conflicts_with_all = ["ulp", "rtol", "atol", "nmse"])]
    pub exact: bool,
    /// Allow floats to be this many units in the last place apart
    #[arg(long, value_name = "N")]
    pub ulp: Option<u64>,
    /// Allow an error of ATOL + RTOL * |original|
    #[arg(long, value_parser = bound)]
    pub rtol: Option<f64>,
    /// See --rtol
    #[arg(long, value_parser = bound)]
    pub atol: Option<f64>,
    /// Allow each buffer or image this normalized mean squared error
    #[arg(long, value_name = "LIMIT", value_parser = bound)]
    pub nmse: Option<f64>,
}

fn bound(text: &str) -> Result<f64, String> {
    let number = text.trim().parse::<f64>().ok().filter(|number| number.is_finite() && *number >= 0.0);
    number.ok_or_else(|| "expected a number that is not negative, such as 1e-5".into())
}

impl Tolerance {
    /// Equal bits.
    pub fn exact() -> Self {
        Self { exact: true, ..Self::default() }
    }

    /// Itself if any field is set, so that it takes the place of a workload's own.
    ///
    /// Not part of the API: it is public only for spvhone's own crates.
    #[doc(hidden)]
    pub fn given(&self) -> Option<Self> {
        (*self != Self::default()).then(|| self.clone())
    }

    /// The flags that give it, each after a space.
    pub(crate) fn flags(&self) -> String {
        let mut text = String::from_iter(self.exact.then_some(" --exact"));
        text.extend(self.ulp.map(|ulp| format!(" --ulp {ulp}")));
        for (flag, bound) in [("rtol", self.rtol), ("atol", self.atol), ("nmse", self.nmse)] {
            text.extend(bound.map(|bound| format!(" --{flag} {bound:?}")));
        }
        text
    }
}

/// One number that differs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The buffer or image.
    pub resource: String,
    /// The member with its indices, or the texel with its channel.
    pub place: String,
    /// The original's value.
    pub original: String,
    /// The other side's value.
    pub other: String,
    /// The distance between them; `None` if one is not finite.
    pub error: Option<f64>,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { resource, place, original, other, .. } = self;
        match place.split(['.', '[', '(']).next() {
            Some(first) if first == resource => write!(f, "{place}")?,
            Some("") => write!(f, "{resource}{place}")?,
            _ => write!(f, "{resource}.{place}")?,
        }
        write!(f, ", where {original} became {other}")
    }
}

/// The mismatches of one buffer or image.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Spread {
    /// The one with the largest error.
    pub largest: Difference,
    /// The places of the first and of the last.
    pub ends: [String; 2],
    /// In how many runs of neighbouring values they lie.
    pub runs: u64,
    /// The values from the start of one run to the next, if that is always the same.
    pub period: Option<u64>,
}

impl fmt::Display for Spread {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { largest, ends: [first, last], runs, period } = self;
        write!(
            f,
            "the largest is in {largest}; they lie from {first} to {last}, in {runs} run{}",
            if *runs == 1 { "" } else { "s" }
        )?;
        period.map_or(Ok(()), |period| write!(f, ", one every {period} values"))
    }
}

/// The mismatches so far, by their places among all values.
struct Runs {
    first: Pair,
    last: (u64, Pair),
    largest: Pair,
    count: u64,
    /// Where the last run starts, and the least and the greatest distance between two starts.
    start: u64,
    gaps: [u64; 2],
}

impl Runs {
    fn add(runs: &mut Option<Self>, index: u64, pair: Pair) {
        let runs = runs.get_or_insert(Self {
            first: pair,
            last: (index, pair),
            largest: pair,
            count: 1,
            start: index,
            gaps: [u64::MAX, 0],
        });
        if index > runs.last.0 + 1 {
            let gap = index - std::mem::replace(&mut runs.start, index);
            (runs.count, runs.gaps) = (runs.count + 1, [runs.gaps[0].min(gap), runs.gaps[1].max(gap)]);
        }
        // A NaN counts as the largest error.
        runs.largest = if pair.error().total_cmp(&runs.largest.error()).is_gt() { pair } else { runs.largest };
        runs.last = (index, pair);
    }
}

/// How the outputs of two runs differ.
#[derive(Debug, Default)]
pub(crate) struct Differences {
    /// The numbers compared in the resources that have a mismatch.
    pub compared: u64,
    pub mismatches: u64,
    pub first_mismatch: Option<Difference>,
    /// Of the first resource with several.
    pub spread: Option<Spread>,
    /// The largest difference that is within tolerance.
    pub largest: Option<Difference>,
}

/// A number on both sides.
#[derive(Clone, Copy)]
struct Pair {
    number: Number,
    raw: [u64; 2],
    real: [f64; 2],
}

impl Pair {
    fn error(&self) -> f64 {
        (self.real[0] - self.real[1]).abs()
    }
}

fn for_each_pair(layout: &Layout, sides: [&[u8]; 2], mut visit: impl FnMut(Pair)) {
    layout.for_each(sides[0].len().min(sides[1].len()), &mut |number| {
        let bytes = sides.map(|side| &side[number.offset as usize..]);
        let (raw, real) = (bytes.map(|at| number.field.raw(at)), bytes.map(|at| number.field.real(at)));
        visit(Pair { number, raw, real });
    });
}

impl Differences {
    /// Compares one more resource. `integers` tells the words that hold one, whatever the layout says.
    pub fn add(&mut self, name: &str, layout: &Layout, sides: [&[u8]; 2], tolerance: &Tolerance, integers: &[bool]) {
        if sides[0] == sides[1] {
            return;
        }
        let scales = if *tolerance == Tolerance::default() { median_magnitudes(layout, sides[0]) } else { [].into() };
        let small_on_the_whole = tolerance.nmse.is_some_and(|limit| nmse(layout, sides) <= limit);
        let (mut compared, mut mismatches, mut runs, mut largest) = (0, 0, None, None::<Pair>);
        for_each_pair(layout, sides, |pair| {
            compared += 1;
            let word = (pair.number.offset + u64::from(pair.number.field.bit_offset / 8)) as usize / 4;
            let is_integer = pair.number.field.is_integer() || integers.get(word) == Some(&true);
            if pair.raw[0] == pair.raw[1] || !is_integer && pair.real.iter().all(|value| value.is_nan()) {
                return;
            }
            let scale = scales.get(&(pair.number.column, pair.number.lane)).copied().unwrap_or(0.0);
            if !is_integer && pair.error().is_finite() && (small_on_the_whole || tolerance.allows(&pair, scale)) {
                largest = largest.filter(|largest| largest.error() >= pair.error()).or(Some(pair));
            } else {
                mismatches += 1;
                Runs::add(&mut runs, compared, pair);
            }
        });
        let describe = |pair: Pair| {
            let [original, other] = pair.raw.map(|raw| pair.number.field.decode(raw).to_string());
            let error = Some(pair.error()).filter(|error| error.is_finite());
            Difference { resource: name.to_owned(), place: layout.place(pair.number), original, other, error }
        };
        if let Some(Runs { first, last, largest, count, gaps, .. }) = runs {
            self.compared += compared;
            self.mismatches += mismatches;
            self.first_mismatch.get_or_insert_with(|| describe(first));
            let (ends, period) = (
                [first, last.1].map(|pair| layout.place(pair.number)),
                (count > 2 && gaps[0] == gaps[1]).then_some(gaps[0]),
            );
            self.spread = self.spread.take().or((mismatches > 1).then(|| Spread {
                largest: describe(largest),
                ends,
                runs: count,
                period,
            }));
        }
        if let Some(pair) = largest
            && self.largest.as_ref().is_none_or(|known| known.error < Some(pair.error()))
        {
            self.largest = Some(describe(pair));
        }
    }
}

impl Tolerance {
    /// Whether two finite values are close enough. `scale` is their member's median magnitude.
    fn allows(&self, pair: &Pair, scale: f64) -> bool {
        let (field, magnitude) = (pair.number.field, pair.real[0].abs());
        let steps = rank(field, pair.raw[0]).abs_diff(rank(field, pair.raw[1]));
        if *self == Self::default() {
            return match (field.numeric, field.bits) {
                (Numeric::Float, 64) => pair.error() <= 1e-9 * (magnitude + scale),
                (Numeric::Float, 32) => pair.error() <= 1e-4 * (magnitude + scale),
                (Numeric::Float, 16) => pair.error() <= 4e-3 * (magnitude + scale),
                // 24 bits of depth are finer than the float that they are made from.
                (_, 24..) => pair.error() <= 1e-4,
                _ => steps <= 1,
            };
        }
        let by_size = (self.atol.is_some() || self.rtol.is_some())
            && pair.error() <= self.atol.unwrap_or(0.0) + self.rtol.unwrap_or(0.0) * magnitude;
        !self.exact && (by_size || self.ulp.is_some_and(|ulp| steps <= ulp.into()))
    }
}

/// A value's place among all the values of its field. Both zeros have place 0.
fn rank(field: Field, raw: u64) -> i128 {
    let sign = 1 << (field.bits - 1);
    match field.numeric {
        Numeric::Float if field.bits >= 16 && raw & sign != 0 => -i128::from(raw ^ sign),
        Numeric::Snorm => field.decode(raw).as_f64() as i128,
        _ => raw.into(),
    }
}

/// For each lane of each member, of its finite floats other than zero. A median, because one sentinel such as 3e38 would swamp a mean.
fn median_magnitudes(layout: &Layout, bytes: &[u8]) -> HashMap<(u64, u32), f64> {
    let mut columns: HashMap<_, Vec<f64>> = HashMap::new();
    layout.for_each(bytes.len(), &mut |number| {
        let value = number.field.real(&bytes[number.offset as usize..]).abs();
        if number.field.numeric == Numeric::Float && value.is_finite() && value > 0.0 {
            columns.entry((number.column, number.lane)).or_default().push(value);
        }
    });
    let median = |mut values: Vec<f64>| {
        let middle = (values.len() - 1) / 2;
        *values.select_nth_unstable_by(middle, f64::total_cmp).1
    };
    columns.into_iter().map(|(column, values)| (column, median(values))).collect()
}

/// The sum of the squared errors over the sum of the original's squares.
fn nmse(layout: &Layout, sides: [&[u8]; 2]) -> f64 {
    let (mut errors, mut squares) = (0.0, 0.0);
    for_each_pair(layout, sides, |pair| {
        if !pair.number.field.is_integer() && pair.error().is_finite() {
            errors += pair.error().powi(2);
            squares += pair.real[0].powi(2);
        }
    });
    if errors == 0.0 { 0.0 } else { errors / squares }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use spvhone_job::Element;
    use spvhone_job::reflect::Scalar;

    use super::*;
    use crate::layout::field;

    fn differences(scalar: Scalar, stride: usize, sides: [&[f32]; 2], tolerance: &Tolerance) -> Differences {
        let mut found = Differences::default();
        let layout = Layout::Elements(Element { stride, fields: vec![field(scalar)] });
        found.add("out", &layout, sides.map(bytemuck::cast_slice), tolerance, &[]);
        found
    }

    fn given(ulp: Option<u64>, rtol: Option<f64>, atol: Option<f64>, nmse: Option<f64>) -> Tolerance {
        Tolerance { exact: false, ulp, rtol, atol, nmse }
    }

    #[rstest]
    #[case::last_bit(1.0, 1.0f32.next_up(), Tolerance::default(), true)]
    #[case::a_thousandth(1.0, 1.001, Tolerance::default(), false)]
    #[case::cancellation(0.0, 5e-5, Tolerance::default(), true)]
    #[case::nan(1.0, f32::NAN, Tolerance::default(), false)]
    #[case::infinity(f32::MAX, f32::INFINITY, given(Some(9), None, None, Some(1.0)), false)]
    #[case::two_nans(f32::NAN, -f32::NAN, Tolerance::exact(), true)]
    #[case::zeros(0.0, -0.0, Tolerance::exact(), false)]
    #[case::ulp_across_zero(1e-45, -1e-45, given(Some(2), None, None, None), true)]
    #[case::ulp_exceeded(1e-45, -1e-45, given(Some(1), None, None, None), false)]
    #[case::rtol(100.0, 101.0, given(None, Some(0.011), None, None), true)]
    #[case::rtol_replaces_the_default(0.0, 5e-5, given(None, Some(0.011), None, None), false)]
    #[case::atol(100.0, 101.0, given(None, None, Some(0.9), None), false)]
    #[case::nmse(1.0, 1.1, given(None, None, None, Some(0.004)), true)]
    #[case::nmse_exceeded(1.0, 1.1, given(None, None, None, Some(0.003)), false)]
    fn floats(#[case] original: f32, #[case] other: f32, #[case] tolerance: Tolerance, #[case] agrees: bool) {
        let found = differences(Scalar::Float(32), 4, [&[1.0, original, 1.0], &[1.0, other, 1.0]], &tolerance);
        assert_eq!(found.first_mismatch.map(|first| first.place), (!agrees).then(|| "[1]".to_owned()));
    }

    #[test]
    fn a_sentinel_does_not_widen_the_default() {
        let found = differences(Scalar::Float(32), 4, [&[3e38, 1.0, 2.0], &[3e38, 1.0, 2.1]], &Tolerance::default());
        assert_eq!((found.mismatches, found.compared), (1, 3));
    }

    #[test]
    fn integers_get_no_tolerance_and_padding_is_not_compared() {
        let loose = given(Some(9), Some(1.0), None, Some(1.0));
        let found = differences(Scalar::Uint(32), 8, [&[1.0, 5.0], &[1.0f32.next_up(), 6.0]], &loose);
        assert_eq!((found.mismatches, found.compared), (1, 1));
    }
}
