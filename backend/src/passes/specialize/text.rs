//! Values as users type them.

use crate::ir::{Id, Lanes, Module, Scalar};
use crate::rules::eval::encode;

/// The constant of a scalar or vector type that a text spells.
pub fn parse(m: &mut Module, ty: Id, text: &str) -> Result<Id, String> {
    let shape = m
        .shape(ty)
        .filter(|_| !m.is_storage_only(ty))
        .ok_or("it is not a scalar or a vector that can be computed with")?;
    let lanes: Option<Lanes> =
        text.split(',').map(|lane| parse_lane(shape.scalar, &lane.trim().to_lowercase())).collect();
    let Some(lanes) = lanes.filter(|lanes| lanes.len() == shape.lanes) else {
        let kind = match shape.scalar {
            Scalar::Bool => "true or false".into(),
            Scalar::Int(width) => format!("a {width}-bit integer"),
            Scalar::Float(width) => format!("a {width}-bit float"),
        };
        let times = if shape.lanes > 1 { format!(" for each of {} lanes", shape.lanes) } else { String::new() };
        return Err(format!("\"{text}\" is not {kind}{times}"));
    };
    Ok(m.constant_lanes(ty, &lanes))
}

fn parse_lane(scalar: Scalar, text: &str) -> Option<u64> {
    match (scalar, text) {
        (Scalar::Bool, "true" | "1") => Some(1),
        (Scalar::Bool, "false" | "0") => Some(0),
        (Scalar::Bool, _) => None,
        (Scalar::Float(_), _) => encode(scalar, text.parse().ok()?),
        (Scalar::Int(_), _) => {
            let number: i128 =
                text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| i128::from_str_radix(digits, 16)).ok()?;
            (-1 << (scalar.width() - 1)..=scalar.mask().into()).contains(&number).then_some(number as u64)
        }
    }
}
