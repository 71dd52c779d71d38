//! What a parameter's name says of its value.

use spvhone_job::{Field, Value};

use super::fill::{Fill, Noise, convert};
use super::leaf::Role;

/// A first guess at a scalar or vector, from the words in its name.
pub(super) fn parameter(path: &str, field: Field, lanes: u32, noise: Noise, frame: Option<[u32; 2]>) -> (Fill, Role) {
    let name = path.rsplit('.').next().unwrap_or(path);
    let mut spaced = String::new();
    for (before, c) in std::iter::once(' ').chain(name.chars()).zip(name.chars()) {
        spaced.extend((c.is_uppercase() && !before.is_uppercase()).then_some(' '));
        spaced.push(if c.is_alphabetic() { c.to_ascii_lowercase() } else { ' ' });
    }
    let says = |words: &[&str]| spaced.split(' ').any(|word| words.contains(&word));
    let fixed = |values: Vec<f64>| {
        let values = values.into_iter().map(|value| convert(Value::Float(value), field).unwrap_or(Value::Int(1)));
        (Fill::Values(values.collect()), Role::Parameter)
    };
    if let Some([width, height]) = frame.map(|size| size.map(f64::from)) {
        let inverse = !field.is_integer() && says(&["inv", "inverse", "rcp", "texel"]);
        let sides = [width, height].map(|side| if inverse { side.recip() } else { side });
        match lanes {
            1 if says(&["width"]) => return fixed(vec![sides[0]]),
            1 if says(&["height"]) => return fixed(vec![sides[1]]),
            2 if says(&["size", "resolution", "extent", "dims", "dimensions", "viewport"]) => {
                return fixed(sides.into());
            }
            _ => {}
        }
    }
    match field.is_integer() {
        true if says(&["offset", "offsets", "base", "first", "start", "pad", "padding"]) => fixed(vec![0.0]),
        true => (Fill::integer(1), Role::Size),
        false if says(&["min", "lo", "low", "near"]) => fixed(vec![0.1]),
        false if says(&["max", "hi", "high", "far"]) => fixed(vec![1.0]),
        false => fixed((0..lanes).map(|lane| (20.0 + 70.0 * noise.unit(lane.into())).round() / 100.0).collect()),
    }
}
