//! The numbers in one element of a buffer or one texel of an image.

use std::fmt;

use half::f16;
use serde::{Deserialize, Serialize};

use crate::integer;

/// How bits stand for a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Numeric {
    /// An unsigned integer.
    Uint,
    /// A two's complement integer.
    Sint,
    /// An unsigned integer that stands for 0 to 1. sRGB channels count as this, undecoded.
    Unorm,
    /// A signed integer that stands for -1 to 1.
    Snorm,
    /// A float of 16, 32 or 64 bits, or an unsigned one of 10 or 11.
    Float,
}

/// A stored number. Normalized fields give their integer; see [`Field::real`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    /// Any integer of up to 64 bits.
    Int(i128),
    /// Any float.
    Float(f64),
}

impl Value {
    /// The nearest double.
    pub fn as_f64(self) -> f64 {
        match self {
            Value::Int(value) => value as f64,
            Value::Float(value) => value,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Value::Int(value) => write!(f, "{value}"),
            Value::Float(value) if f64::from(value as f32) == value => write!(f, "{:?}", value as f32),
            Value::Float(value) => write!(f, "{value:?}"),
        }
    }
}

/// One number of an element, little-endian.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Field {
    /// Its lowest bit, from the start of the element.
    pub bit_offset: u32,
    /// Its width, 1 to 64.
    pub bits: u32,
    /// What the bits mean.
    pub numeric: Numeric,
    /// `R`, `G`, `B`, `A`, `D` (depth) or `S` (stencil) in a texel.
    pub channel: Option<char>,
}

impl Field {
    /// Whether shaders read it as an integer. A normalized field is read as a float.
    pub fn is_integer(&self) -> bool {
        matches!(self.numeric, Numeric::Uint | Numeric::Sint)
    }

    fn bytes(&self) -> std::ops::Range<usize> {
        (self.bit_offset / 8) as usize..(self.bit_offset + self.bits).div_ceil(8) as usize
    }

    fn mask(&self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    fn window(&self, element: &[u8]) -> u128 {
        element[self.bytes()].iter().rev().fold(0, |window, &byte| window << 8 | u128::from(byte))
    }

    /// The field's bits in `element`, which starts at the element's first byte.
    pub fn raw(&self, element: &[u8]) -> u64 {
        (self.window(element) >> (self.bit_offset % 8)) as u64 & self.mask()
    }

    /// Stores the low bits of `raw`.
    pub fn set_raw(&self, element: &mut [u8], raw: u64) {
        let shift = self.bit_offset % 8;
        let window =
            self.window(element) & !(u128::from(self.mask()) << shift) | u128::from(raw & self.mask()) << shift;
        let bytes = self.bytes();
        element[bytes.clone()].copy_from_slice(&window.to_le_bytes()[..bytes.len()]);
    }

    /// The number that `raw` stands for.
    pub fn decode(&self, raw: u64) -> Value {
        match (self.numeric, self.bits) {
            (Numeric::Uint | Numeric::Unorm, _) => Value::Int((raw & self.mask()).into()),
            (Numeric::Sint | Numeric::Snorm, _) => Value::Int(integer::signed(raw, self.bits).into()),
            (Numeric::Float, 64) => Value::Float(f64::from_bits(raw)),
            (Numeric::Float, 32) => Value::Float(f32::from_bits(raw as u32).into()),
            // The unsigned floats are halves without the sign and the low bits of the mantissa.
            (Numeric::Float, bits) => Value::Float(f16::from_bits((raw << 15u32.saturating_sub(bits)) as u16).into()),
        }
    }

    /// The bits that stand for `value`. Integers wrap, and floats lose their fraction in an integer field.
    pub fn encode(&self, value: Value) -> u64 {
        let raw = match (self.numeric, self.bits, value) {
            (Numeric::Float, 64, _) => value.as_f64().to_bits(),
            (Numeric::Float, 32, _) => (value.as_f64() as f32).to_bits().into(),
            (Numeric::Float, 16, _) => f16::from_f64(value.as_f64()).to_bits().into(),
            (Numeric::Float, bits, _) => {
                u64::from(f16::from_f64(value.as_f64().max(0.0)).to_bits()) >> 15u32.saturating_sub(bits)
            }
            (_, _, Value::Int(value)) => value as u64,
            (_, _, Value::Float(value)) => value as i128 as u64,
        };
        raw & self.mask()
    }

    /// The stored number.
    pub fn get(&self, element: &[u8]) -> Value {
        self.decode(self.raw(element))
    }

    /// What a shader would read: as [`get`](Self::get), but normalized fields are scaled to their range.
    pub fn real(&self, element: &[u8]) -> f64 {
        let value = self.get(element).as_f64();
        match self.numeric {
            Numeric::Unorm => value / self.mask() as f64,
            Numeric::Snorm => (value / (self.mask() >> 1) as f64).max(-1.0),
            _ => value,
        }
    }

    /// The inverse of [`real`](Self::real).
    pub fn set_real(&self, element: &mut [u8], value: f64) {
        let value = match self.numeric {
            Numeric::Unorm => (value.clamp(0.0, 1.0) * self.mask() as f64).round(),
            Numeric::Snorm => (value.clamp(-1.0, 1.0) * (self.mask() >> 1) as f64).round(),
            _ => value,
        };
        self.set_raw(element, self.encode(Value::Float(value)));
    }
}

/// What repeats through a buffer or an image. Bits outside its fields are padding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Element {
    /// Bytes from one element to the next.
    pub stride: usize,
    /// Its numbers.
    pub fields: Vec<Field>,
}
