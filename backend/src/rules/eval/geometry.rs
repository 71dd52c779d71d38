//! Operations on whole float vectors, by the formulas that define their precision.

use smallvec::SmallVec;

use super::Value;
use super::float::{decode, encode, round};
use crate::grammar::Op;
use crate::ir::{Lanes, Scalar};

type Vector = SmallVec<[f64; 4]>;

pub fn evaluate(op: Op, operands: &[Value]) -> Option<Lanes> {
    let ty = operands[0].scalar;
    if !matches!(ty, Scalar::Float(_)) {
        return None;
    }
    let vectors = operands.iter().map(|operand| operand.lanes.iter().map(|&bits| decode(ty, bits)).collect());
    let vectors: SmallVec<[Vector; 3]> = vectors.collect::<Option<_>>()?;
    let r = |x| round(ty, x);
    let dot = |a: &Vector, b: &Vector| a.iter().zip(b).map(|(a, b)| r(a * b)).reduce(|sum, x| r(sum + x));
    let length = |a: &Vector| dot(a, a).map(|square| r(square.sqrt()));
    let scaled = |a: &Vector, by: f64| a.iter().map(|a| r(a * by)).collect::<Vector>();
    let minus = |a: &Vector, b: &Vector| a.iter().zip(b).map(|(a, b)| r(a - b)).collect::<Vector>();
    let result: Vector = match (op, &vectors[..]) {
        (Op::Dot, [a, b]) => dot(a, b).into_iter().collect(),
        (Op::Length, [a]) => length(a).into_iter().collect(),
        (Op::Distance, [a, b]) => length(&minus(a, b)).into_iter().collect(),
        (Op::Normalize, [a]) => length(a).map(|length| a.iter().map(|a| a / length).collect())?,
        (Op::Cross, [a, b]) if a.len() == 3 && b.len() == 3 => {
            [(1, 2), (2, 0), (0, 1)].into_iter().map(|(j, k)| r(a[j] * b[k]) - r(b[j] * a[k])).collect()
        }
        (Op::FaceForward, [normal, incident, reference]) => {
            let facing = dot(reference, incident).filter(|facing| !facing.is_nan())?;
            scaled(normal, if facing < 0.0 { 1.0 } else { -1.0 })
        }
        (Op::Reflect, [incident, normal]) => minus(incident, &scaled(normal, r(2.0 * dot(normal, incident)?))),
        (Op::Refract, [incident, normal, ratio]) if operands[2].scalar == ty => {
            let (cosine, ratio) = (dot(normal, incident)?, ratio[0]);
            match r(1.0 - r(r(ratio * ratio) * r(1.0 - r(cosine * cosine)))) {
                k if k < 0.0 => Vector::from_elem(0.0, incident.len()),
                k => minus(&scaled(incident, ratio), &scaled(normal, r(r(ratio * cosine) + r(k.sqrt())))),
            }
        }
        _ => return None,
    };
    result.into_iter().map(|x| encode(ty, x).filter(|_| x.is_finite())).collect()
}
