//! Seeded values, each computed from its place alone: a longer buffer starts with the shorter one's contents.

use std::fmt;

use spvhone_job::reflect::Scalar;
use spvhone_job::{Field, Numeric, Value};

use super::flags::Setting;
use crate::layout::field;

/// A stream of random numbers that can be read anywhere.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Noise(u64);

impl Noise {
    pub fn new(seed: u64) -> Self {
        Self(0).fork(seed)
    }

    /// Another stream, independent of this one.
    pub fn fork(self, key: u64) -> Self {
        Self(!self.bits(key))
    }

    /// SplitMix64's output number `index`.
    pub fn bits(self, index: u64) -> u64 {
        let z = self.0.wrapping_add(index.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ z >> 31
    }

    /// From 0 up to 1, in steps that a 32-bit float can hold.
    pub fn unit(self, index: u64) -> f64 {
        (self.bits(index) >> 40) as f64 / f64::from(1 << 24)
    }
}

/// The contents of one member.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Fill {
    /// These, over and over.
    Values(Vec<Value>),
    /// The same for floats of this width, of which some are given as their bits.
    Bits(u32, Vec<u64>),
    /// Random, from the first up to but without the second.
    Integers(i128, i128),
    Floats(f64, f64),
    /// 0, 1, 2 and so on.
    Iota,
}

/// The least value of an integer field, and the first past its greatest.
pub(super) fn integer_range(field: Field) -> (i128, i128) {
    let count = 1i128 << field.bits;
    if field.numeric == Numeric::Sint { (-count / 2, count / 2) } else { (0, count) }
}

/// A number as C writes it, or `true` or `false`.
fn number(text: &str) -> Result<Value, String> {
    let lower = text.trim().to_ascii_lowercase().replace('_', "");
    let integer = match lower.as_str() {
        "true" => Some(1),
        "false" => Some(0),
        _ => match lower.trim_end_matches('u').strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).ok().map(i128::from),
            None => lower.trim_end_matches('u').parse().ok(),
        },
    };
    let float = || lower.parse().or_else(|_| lower.trim_end_matches('f').parse()).ok().map(Value::Float);
    integer.map(Value::Int).or_else(float).ok_or_else(|| format!("\"{text}\" is not a number"))
}

/// A float that is written as all of its bits, as the optimizer takes it too.
fn float_bits(text: &str, field: Field) -> Option<u64> {
    let digits = text.trim().to_ascii_lowercase().strip_prefix("0x")?.to_owned();
    u64::from_str_radix(&digits, 16).ok().filter(|_| !field.is_integer() && digits.len() == field.bits as usize / 4)
}

/// The value as the field holds it, unless it would change by more than rounding.
pub(super) fn convert(value: Value, field: Field) -> Result<Value, String> {
    let real = value.as_f64();
    if !field.is_integer() {
        let overflows = real.is_finite() && field.decode(field.encode(value)).as_f64().is_infinite();
        return if overflows {
            Err(format!("{real:e} is too large for {} bits", field.bits))
        } else {
            Ok(Value::Float(real))
        };
    }
    let (low, high) = integer_range(field);
    let whole = match value {
        Value::Int(whole) => Some(whole),
        Value::Float(_) => (real.fract() == 0.0).then_some(real as i128),
    };
    let fitting = whole.filter(|whole| (low..high).contains(whole));
    fitting.map(Value::Int).ok_or_else(|| format!("{value} is not a whole number from {low} to {}", high - 1))
}

impl Fill {
    pub fn integer(value: u64) -> Self {
        Self::Values(vec![Value::Int(value.into())])
    }

    pub fn parse(setting: &Setting, field: Field) -> Result<Self, String> {
        let (low, high) = match setting {
            Setting::Iota => return Ok(Self::Iota),
            Setting::Values(texts) if texts.iter().any(|text| float_bits(text, field).is_some()) => {
                let bits = |text: &String| {
                    float_bits(text, field).map_or_else(|| Ok(field.encode(convert(number(text)?, field)?)), Ok)
                };
                return texts.iter().map(bits).collect::<Result<_, _>>().map(|bits| Self::Bits(field.bits, bits));
            }
            Setting::Values(texts) => {
                return texts
                    .iter()
                    .map(|text| convert(number(text)?, field))
                    .collect::<Result<_, _>>()
                    .map(Self::Values);
            }
            Setting::Range(low, high) => (number(low)?, number(high)?),
        };
        let range = format!("{low}..{high}");
        if !field.is_integer() {
            let (low, high) = (convert(low, field)?.as_f64(), convert(high, field)?.as_f64());
            let sound = low < high && (high - low).is_finite();
            return if sound { Ok(Self::Floats(low, high)) } else { Err(format!("{range} is empty or not finite")) };
        }
        let ceiling = |value| match value {
            Value::Int(whole) => whole,
            Value::Float(real) => real.ceil() as i128,
        };
        let ((low, high), (least, limit)) = ((ceiling(low), ceiling(high)), integer_range(field));
        if low >= high || low < least || high > limit {
            return Err(format!("{range} is empty or not within {least}..{limit}; a range leaves out its end"));
        }
        Ok(Self::Integers(low, high))
    }

    /// How many values it lists.
    pub fn listed(&self) -> Option<usize> {
        match self {
            Self::Values(values) => Some(values.len()),
            Self::Bits(_, bits) => Some(bits.len()),
            _ => None,
        }
    }

    /// Its first value, or the least of its range.
    pub fn first(&self) -> f64 {
        match *self {
            Self::Integers(low, _) => low as f64,
            Self::Floats(low, _) => low,
            _ => self.value(Noise::new(0), 0).as_f64(),
        }
    }

    pub fn may_give(&self, value: f64) -> bool {
        match *self {
            Self::Integers(low, high) => (low as f64..high as f64).contains(&value),
            Self::Floats(low, high) => (low..=high).contains(&value),
            Self::Values(ref values) => values.iter().any(|own| own.as_f64() as f32 == value as f32),
            _ => true,
        }
    }

    /// The bits of a member's number `ordinal`.
    pub fn bits(&self, field: Field, noise: Noise, ordinal: u64) -> u64 {
        match self {
            Self::Bits(_, bits) => bits[(ordinal % bits.len() as u64) as usize],
            _ => field.encode(self.value(noise, ordinal)),
        }
    }

    /// Its value.
    pub fn value(&self, noise: Noise, ordinal: u64) -> Value {
        match *self {
            Self::Bits(width, ref bits) => {
                field(Scalar::Float(width)).decode(bits[(ordinal % bits.len() as u64) as usize])
            }
            Self::Values(ref values) => values[(ordinal % values.len() as u64) as usize],
            Self::Integers(low, high) => {
                Value::Int(low + ((u128::from(noise.bits(ordinal)) * (high - low) as u128) >> 64) as i128)
            }
            Self::Floats(low, high) => Value::Float(low + (high - low) * noise.unit(ordinal)),
            Self::Iota => Value::Int(ordinal.into()),
        }
    }

    /// As a key and value of `--buffer`.
    pub fn as_key(&self) -> String {
        match self {
            Self::Values(_) | Self::Bits(..) => format!("const={self}"),
            Self::Iota => self.to_string(),
            _ => format!("range={self}"),
        }
    }
}

impl fmt::Display for Fill {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Values(values) => write!(f, "{}", values.iter().map(Value::to_string).collect::<Vec<_>>().join(",")),
            Self::Bits(width, all) => {
                let texts: Vec<_> =
                    all.iter().map(|bits| format!("0x{bits:0digits$x}", digits = *width as usize / 4)).collect();
                write!(f, "{}", texts.join(","))
            }
            Self::Integers(low, high) => write!(f, "{low}..{high}"),
            Self::Floats(low, high) => write!(f, "{low}..{high}"),
            Self::Iota => write!(f, "iota"),
        }
    }
}
