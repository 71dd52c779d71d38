//! Scalars of every width, each held in the low bits of a `u64`.

use half::f16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Bool,
    Uint,
    Sint,
    Float,
}

/// A scalar type, with the float controls of its entry point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Num {
    pub class: Class,
    pub bits: u8,
    pub rounds_to_zero: bool,
    pub flushes: bool,
}

impl Num {
    pub const BOOL: Num = Num::new(Class::Bool, 1);
    pub const U32: Num = Num::new(Class::Uint, 32);
    pub const U64: Num = Num::new(Class::Uint, 64);
    pub const F16: Num = Num::new(Class::Float, 16);
    pub const F32: Num = Num::new(Class::Float, 32);

    pub const fn new(class: Class, bits: u8) -> Num {
        Num { class, bits, rounds_to_zero: false, flushes: false }
    }

    pub fn is_float(self) -> bool {
        self.class == Class::Float
    }

    /// In memory. Only workgroup memory holds booleans.
    pub fn bytes(self) -> u64 {
        if self.class == Class::Bool { 4 } else { u64::from(self.bits / 8) }
    }

    #[inline]
    pub fn wrap(self, raw: u64) -> u64 {
        raw & u64::MAX >> (64 - self.bits)
    }

    #[inline]
    pub fn signed(self, raw: u64) -> i64 {
        (raw << (64 - self.bits)) as i64 >> (64 - self.bits)
    }

    /// The value of a float.
    #[inline]
    pub fn real(self, raw: u64) -> f64 {
        let raw = if self.flushes { self.flush(raw) } else { raw };
        match self.bits {
            32 => f32::from_bits(raw as u32).into(),
            64 => f64::from_bits(raw),
            _ => f16::from_bits(raw as u16).into(),
        }
    }

    /// The float for a value. A double has over twice the digits of the others, so their sums, products, quotients and
    /// roots come out as if rounded once.
    #[inline]
    pub fn raw(self, value: f64) -> u64 {
        let nearest = match self.bits {
            32 => (value as f32).to_bits().into(),
            64 => value.to_bits(),
            _ => f16::from_f32(round_to_odd(value)).to_bits().into(),
        };
        if self.rounds_to_zero || self.flushes { self.controlled(nearest, value) } else { nearest }
    }

    #[cold]
    fn controlled(self, nearest: u64, value: f64) -> u64 {
        let is_past = self.rounds_to_zero && Num::new(Class::Float, self.bits).real(nearest).abs() > value.abs();
        let raw = nearest - u64::from(is_past);
        if self.flushes { self.flush(raw) } else { raw }
    }

    fn flush(self, raw: u64) -> u64 {
        let (sign, mantissa) = (raw & 1 << (self.bits - 1), [10, 23, 52][usize::from(self.bits / 32)]);
        if (raw ^ sign) >> mantissa == 0 { sign } else { raw }
    }

    /// Any scalar as a number.
    pub fn value(self, raw: u64) -> f64 {
        match self.class {
            Class::Float => self.real(raw),
            Class::Sint => self.signed(raw) as f64,
            _ => raw as f64,
        }
    }

    /// The inverse of [`value`](Self::value). Integers wrap.
    pub fn encode(self, value: f64) -> u64 {
        if self.is_float() { self.raw(value) } else { self.wrap(value as i128 as u64) }
    }
}

/// A single that rounds to the same half as the double does.
fn round_to_odd(value: f64) -> f32 {
    let near = value as f32;
    if !near.is_finite() || f64::from(near) == value {
        return near;
    }
    f32::from_bits((near.to_bits() - u32::from(f64::from(near).abs() > value.abs())) | 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halves_are_rounded_once() {
        let tie = 1.0 + 2f64.powi(-11);
        assert_eq!([tie, tie + 1e-12, -tie - 1e-12].map(|value| Num::F16.raw(value)), [0x3c00, 0x3c01, 0xbc01]);
    }

    #[test]
    fn float_controls_hold() {
        let (down, flushed) = (Num { rounds_to_zero: true, ..Num::F16 }, Num { flushes: true, ..Num::F32 });
        assert_eq!([1.0009, -1e9, 1.0].map(|value| down.raw(value)), [0x3c00, 0xfbff, 0x3c00]);
        assert_eq!((flushed.raw(-1e-40), flushed.real(1), Num::F32.raw(1e-45)), (0x8000_0000, 0.0, 1));
    }
}
