//! Values as callers give them: typed by a user, or as the bytes that Vulkan takes.

use crate::ir::{Id, Lanes, Module, Scalar, Ty};
use crate::rules::eval::nearest;

#[derive(Clone, Copy)]
pub enum Given<'a> {
    Text(&'a str),
    Bytes(&'a [u8]),
}

impl Given<'_> {
    pub fn constant(self, m: &mut Module, ty: Ty) -> Result<Id, String> {
        match self {
            Given::Text(text) => parse(m, ty, text),
            Given::Bytes(bytes) => from_bytes(m, ty, bytes),
        }
    }
}

/// The scalar constant with these little-endian bytes. A boolean takes four.
fn from_bytes(m: &mut Module, ty: Ty, bytes: &[u8]) -> Result<Id, String> {
    let scalar =
        m.scalar(ty).filter(|_| !m.is_storage_only(ty)).ok_or("it is not a scalar that can be computed with")?;
    let size = if scalar == Scalar::Bool { 4 } else { scalar.width() as usize / 8 };
    if bytes.len() != size {
        return Err(format!("it takes {size} bytes, not {}", bytes.len()));
    }
    let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
    Ok(m.constant(ty, if scalar == Scalar::Bool { u64::from(bits != 0) } else { bits }))
}

/// The constant of a scalar or vector type that a text spells.
fn parse(m: &mut Module, ty: Ty, text: &str) -> Result<Id, String> {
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
            Scalar::Float(width) => {
                format!("a {width}-bit float (a decimal number, or its bits as 0x and {} digits)", width / 4)
            }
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
        // Only a full set of digits, so that `0x10` is not taken for a denormal where 16 was meant.
        (Scalar::Float(width), _) if let Some(digits) = text.strip_prefix("0x") => {
            let is_whole = digits.len() == width as usize / 4 && !digits.starts_with('+');
            u64::from_str_radix(digits, 16).ok().filter(|_| is_whole)
        }
        // Going through a double would round twice.
        (Scalar::Float(32), _) => Some(text.parse::<f32>().ok()?.to_bits().into()),
        (Scalar::Float(_), _) => Some(nearest(scalar, text.parse().ok()?)),
        (Scalar::Int(_), _) => {
            let number: i128 =
                text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| i128::from_str_radix(digits, 16)).ok()?;
            (-1 << (scalar.width() - 1)..=scalar.mask().into()).contains(&number).then_some(number as u64)
        }
    }
}
