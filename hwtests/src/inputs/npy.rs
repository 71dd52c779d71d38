//! NumPy's `.npy` files, for arrays of plain numbers.

use spvhone_job::{Field, Numeric, Value};

use crate::layout::Layout;

const MAGIC: &[u8] = b"\x93NUMPY";

pub(super) fn is_npy(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

/// The numbers of a file, in C order.
pub(super) struct Array<'a> {
    field: Field,
    big_endian: bool,
    data: &'a [u8],
}

impl<'a> Array<'a> {
    pub fn decode(bytes: &'a [u8]) -> Result<Self, String> {
        let (length, rest) = match bytes.strip_prefix(MAGIC).ok_or("it is not a .npy file")? {
            [1, _, a, b, rest @ ..] => (u32::from_le_bytes([*a, *b, 0, 0]), rest),
            [2 | 3, _, a, b, c, d, rest @ ..] => (u32::from_le_bytes([*a, *b, *c, *d]), rest),
            _ => return Err("its header is cut off, or of an unknown version".into()),
        };
        let (header, data) = rest.split_at_checked(length as usize).ok_or("its header is cut off")?;
        let header = std::str::from_utf8(header).map_err(|_| "its header is not text")?;
        let entry = |key: &str| {
            let value = header.split_once(key).and_then(|(_, after)| after.split_once(':'));
            value.map(|(_, value)| value.trim_start()).ok_or(format!("its header has no {key}"))
        };

        let kind = entry("descr")?.strip_prefix(['\'', '"']).and_then(|text| text.split(['\'', '"']).next());
        let kind = kind.unwrap_or("a structure");
        let (numeric, bits) = match kind.trim_start_matches(['<', '>', '|', '=']).as_bytes() {
            [b'f', size @ (b'2' | b'4' | b'8')] => (Numeric::Float, size - b'0'),
            [b'i', size @ (b'1' | b'2' | b'4' | b'8')] => (Numeric::Sint, size - b'0'),
            [b'u' | b'b', size @ (b'1' | b'2' | b'4' | b'8')] => (Numeric::Uint, size - b'0'),
            _ => {
                return Err(format!("its type is {kind:.20}; save integers or floats, or the raw bytes with tofile()"));
            }
        };
        let shape = entry("shape")?.strip_prefix('(').and_then(|text| text.split_once(')'));
        let shape =
            shape.ok_or("its shape is not a tuple")?.0.split(',').map(str::trim).filter(|side| !side.is_empty());
        let shape: Vec<u64> =
            shape.map(str::parse).collect::<Result<_, _>>().map_err(|_| "its shape is not numbers")?;
        if entry("fortran_order")?.starts_with("True") && shape.iter().filter(|&&side| side > 1).count() > 1 {
            return Err("it is in Fortran order; save numpy.ascontiguousarray() of it".into());
        }
        let size = shape.iter().fold(u64::from(bits), |size, &side| size.saturating_mul(side));
        if size != data.len() as u64 {
            return Err(format!("its shape needs {size} bytes, and it has {}", data.len()));
        }
        let field = Field { bit_offset: 0, bits: u32::from(bits) * 8, numeric, channel: None };
        Ok(Self { field, big_endian: kind.starts_with('>'), data })
    }

    pub fn len(&self) -> u64 {
        self.data.len() as u64 * 8 / u64::from(self.field.bits)
    }

    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.data.chunks_exact(self.field.bits as usize / 8).map(|bytes| {
            let raw = self.field.raw(bytes);
            self.field.decode(if self.big_endian { raw.swap_bytes() >> (64 - self.field.bits) } else { raw })
        })
    }
}

/// A resource's numbers as a flat array without the padding, if they all have one type that NumPy has.
pub(crate) fn encode(layout: &Layout, bytes: &[u8]) -> Option<Vec<u8>> {
    let (mut kind, mut mixed, mut data) = (None, false, Vec::new());
    layout.for_each(bytes.len(), &mut |number| {
        let Field { bits, numeric, .. } = number.field;
        mixed |= *kind.get_or_insert((numeric, bits)) != (numeric, bits);
        data.extend(&number.field.raw(&bytes[number.offset as usize..]).to_le_bytes()[..bits as usize / 8]);
    });
    let (numeric, bits) = kind.filter(|(_, bits)| !mixed && matches!(bits, 8 | 16 | 32 | 64))?;
    let letter = match numeric {
        Numeric::Float => 'f',
        Numeric::Sint | Numeric::Snorm => 'i',
        _ => 'u',
    };
    let (size, count) = (bits / 8, data.len() * 8 / bits as usize);
    // The data starts at a multiple of 64 bytes.
    let header =
        format!("{:<117}\n", format!("{{'descr': '<{letter}{size}', 'fortran_order': False, 'shape': ({count},), }}"));
    Some([MAGIC, &[1, 0], &(header.len() as u16).to_le_bytes(), header.as_bytes(), &data].concat())
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn file(kind: &str, order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
        let header = format!("{{'descr': {kind}, 'fortran_order': {order}, 'shape': {shape}, }}\n");
        [MAGIC, &[1, 0, header.len() as u8, 0], header.as_bytes(), data].concat()
    }

    #[rstest]
    #[case("'<i2'", "(2,)", &[0xfe, 0xff, 1, 0], &[-2.0, 1.0])]
    #[case("'>i2'", "(1, 2)", &[0xff, 0xfe, 1, 0], &[-2.0, 256.0])]
    #[case("'<f4'", "()", &[0, 0, 0xc0, 0x3f], &[1.5])]
    #[case("'|b1'", "(2,)", &[1, 0], &[1.0, 0.0])]
    fn reads(#[case] kind: &str, #[case] shape: &str, #[case] data: &[u8], #[case] values: &[f64]) {
        let bytes = file(kind, "False", shape, data);
        assert_eq!(Array::decode(&bytes).unwrap().values().map(Value::as_f64).collect::<Vec<_>>(), values);
    }

    #[rstest]
    #[case("'<f4'", "False", "(4000000000, 4000000000, 9)", "and it has 4")]
    #[case("'<f4'", "False", "(-1,)", "not numbers")]
    #[case("'|u1'", "True", "(2, 2)", "Fortran")]
    #[case("'|O'", "False", "(1,)", "its type is |O")]
    #[case("[('a', '<f4')]", "False", "(1,)", "a structure")]
    fn refuses(#[case] kind: &str, #[case] order: &str, #[case] shape: &str, #[case] cause: &str) {
        let message = Array::decode(&file(kind, order, shape, &[0; 4])).err().unwrap();
        assert!(message.contains(cause), "{message}");
    }

    #[test]
    fn refuses_every_truncation() {
        let bytes = file("'<f4'", "False", "(2,)", &[0; 8]);
        assert!((0..bytes.len()).all(|length| Array::decode(&bytes[..length]).is_err()));
    }
}
