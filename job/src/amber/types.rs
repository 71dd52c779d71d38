//! The types of buffers, laid out by the rules of std140 and std430.

use super::lexer::{Parsed, quote};
use crate::ensure::ensure;
use crate::{Element, Field, Format, Numeric, Value};

const MAX_FIELDS: usize = 1 << 16;
const MAX_STRIDE: u64 = 1 << 24;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    Std140,
    Std430,
}

/// A type in one layout.
#[derive(Clone)]
pub struct DataType {
    /// The numbers that a script writes for one element. A packed format is one integer.
    pub element: Element,
    /// The format of such texels or vertices.
    pub format: Option<Format>,
    /// Bytes without the padding at the end, which the next member of a struct may use.
    size: u64,
    alignment: u64,
    /// The length of a sized array. `element` is one item of it.
    length: Option<u32>,
    /// The numbers of a matrix's column.
    rows: Option<usize>,
}

/// What a `STRUCT` says of a member's place.
#[derive(Clone, Copy, Default)]
pub struct Placement {
    pub offset: Option<u32>,
    pub array_stride: Option<u32>,
    pub matrix_stride: Option<u32>,
}

fn scalar(name: &str) -> Option<(Numeric, u32)> {
    let sized = |prefix| name.strip_prefix(prefix)?.parse().ok().filter(|bits| matches!(bits, 8 | 16 | 32 | 64));
    match name {
        "float16" => Some((Numeric::Float, 16)),
        "float" => Some((Numeric::Float, 32)),
        "double" => Some((Numeric::Float, 64)),
        _ => sized("int").map(|bits| (Numeric::Sint, bits)).or(sized("uint").map(|bits| (Numeric::Uint, bits))),
    }
}

/// The columns, rows and scalar of `float`, `vec3<float>` or `mat2x3<float>`.
fn shape(name: &str) -> Option<(u32, u32, (Numeric, u32))> {
    let Some((shape, inner)) = name.strip_suffix('>').and_then(|name| name.split_once('<')) else {
        return Some((1, 1, scalar(name)?));
    };
    let (columns, rows) = match *shape.as_bytes() {
        [b'v', b'e', b'c', rows @ b'2'..=b'4'] => (b'1', rows),
        [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4'] => (columns, rows),
        _ => return None,
    };
    Some(((columns - b'0').into(), (rows - b'0').into(), scalar(inner)?))
}

impl DataType {
    /// Any type but a struct.
    pub fn named(name: &str, layout: Layout) -> Parsed<DataType> {
        if let Ok(format) = name.parse() {
            return Ok(DataType::of_format(format));
        }
        let unknown =
            || format!("{} is not a type, such as uint32, vec4<float>, a STRUCT or R8G8B8A8_UNORM", quote(name));
        let (item, array) = match name.strip_suffix(']').and_then(|name| name.split_once('[')) {
            Some((item, "")) => (item, Some(None)),
            Some((item, length)) => (item, Some(Some(length.parse().ok().filter(|&n| n > 0).ok_or_else(unknown)?))),
            None => (name, None),
        };
        let (columns, rows, (numeric, bits)) = shape(item).ok_or_else(unknown)?;
        let in_array = columns > 1 || array.is_some();
        let least = if in_array && layout == Layout::Std140 { 16 } else { 1 };
        let column = (rows.next_power_of_two() * bits / 8).max(least);
        let field = |i| Field { bit_offset: i / rows * column * 8 + i % rows * bits, bits, numeric, channel: None };
        let stride = columns * column;

        let channels: String = "RGBA".chars().take(rows as usize).map(|channel| format!("{channel}{bits}")).collect();
        let suffix = match numeric {
            Numeric::Float => "SFLOAT",
            Numeric::Sint => "SINT",
            _ => "UINT",
        };
        Ok(DataType {
            element: Element { stride: stride as usize, fields: (0..columns * rows).map(field).collect() },
            format: format!("{channels}_{suffix}").parse().ok().filter(|_| columns == 1),
            size: if in_array { stride } else { rows * bits / 8 }.into(),
            alignment: column.into(),
            length: array.flatten(),
            rows: (columns > 1).then_some(rows as usize),
        })
    }

    /// As in Amber, three channels take the room of four.
    pub fn of_format(format: Format) -> DataType {
        let mut element = format.element();
        let size = element.stride as u64;
        if format.is_packed() {
            element.fields =
                vec![Field { bit_offset: 0, bits: size as u32 * 8, numeric: Numeric::Uint, channel: None }];
        } else if element.fields.len() == 3 {
            element.stride += element.stride / 3;
        }
        DataType { alignment: element.stride as u64, element, format: Some(format), size, length: None, rows: None }
    }

    /// A struct without members.
    pub fn structure(layout: Layout) -> DataType {
        let alignment = if layout == Layout::Std140 { 16 } else { 1 };
        let element = Element { stride: 0, fields: Vec::new() };
        DataType { element, format: None, size: 0, alignment, length: None, rows: None }
    }

    pub fn add_member(&mut self, member: &DataType, placement: Placement) -> Parsed {
        let offset = placement.offset.map_or(self.size.next_multiple_of(member.alignment), u64::from);
        ensure!(offset >= self.size, "OFFSET {offset} lies within the member before, which ends at {}", self.size);

        let (mut item, mut size) = (member.element.fields.clone(), member.size);
        if let Some(stride) = placement.matrix_stride {
            let rows = member.rows.ok_or("only a matrix has a MATRIX_STRIDE")? as u32;
            let bits = item[0].bits;
            ensure!(
                (rows * bits / 8..=MAX_STRIDE as u32).contains(&stride),
                "MATRIX_STRIDE {stride} does not fit a column"
            );
            item.iter_mut().zip(0..).for_each(|(field, i)| field.bit_offset = i / rows * stride * 8 + i % rows * bits);
            size = item.len() as u64 / u64::from(rows) * u64::from(stride);
        }
        let stride = placement.array_stride.map_or(size, u64::from);
        ensure!(stride >= size, "ARRAY_STRIDE {stride} is less than an item's {size} bytes");

        let length = member.length.unwrap_or(1);
        self.size = offset.saturating_add(stride * u64::from(length));
        ensure!(self.size <= MAX_STRIDE, "a struct may have at most {MAX_STRIDE} bytes");
        let count = self.element.fields.len() + item.len() * length as usize;
        ensure!(count <= MAX_FIELDS, "a struct may hold at most {MAX_FIELDS} numbers");
        for index in 0..u64::from(length) {
            let shift = (offset + index * stride) as u32 * 8;
            self.element
                .fields
                .extend(item.iter().map(|field| Field { bit_offset: field.bit_offset + shift, ..*field }));
        }
        self.alignment = self.alignment.max(member.alignment);
        Ok(())
    }

    /// Ends a struct.
    pub fn finish(&mut self, stride: Option<u32>) -> Parsed {
        ensure!(!self.element.fields.is_empty(), "a struct needs a member");
        let stride = stride.map_or(self.size.next_multiple_of(self.alignment), u64::from);
        ensure!((self.size..=MAX_STRIDE).contains(&stride), "STRIDE must be from {} to {MAX_STRIDE}", self.size);
        (self.size, self.element.stride) = (stride, stride as usize);
        Ok(())
    }

    /// The bytes that a copy of this takes.
    pub fn cost(&self) -> u64 {
        size_of_val(&self.element.fields[..]) as u64
    }
}

/// The bits of a script's number in a field. An integer may be written as signed or as unsigned.
pub fn encode(field: &Field, value: Value) -> Parsed<u64> {
    if field.numeric != Numeric::Float {
        let whole = match value {
            Value::Int(value) => Some(value),
            Value::Float(value) => (value.fract() == 0.0).then_some(value as i128),
        };
        let range = -(1i128 << (field.bits - 1))..1 << field.bits;
        ensure!(whole.is_some_and(|whole| range.contains(&whole)), "{value} is not an integer of {} bits", field.bits);
    }
    let raw = field.encode(value);
    // Amber rounds half floats towards zero, and scripts expect the results of that.
    let rounded_away = field.bits == 16 && field.decode(raw).as_f64().abs() > (value.as_f64() as f32).abs().into();
    Ok(raw - u64::from(field.numeric == Numeric::Float && rounded_away))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn places(ty: &DataType) -> (Vec<u32>, usize) {
        (ty.element.fields.iter().map(|field| field.bit_offset / 8).collect(), ty.element.stride)
    }

    #[test]
    fn vectors_matrices_and_arrays_follow_their_layout() {
        let of = |name, layout| places(&DataType::named(name, layout).unwrap());
        assert_eq!(of("vec3<float>", Layout::Std430), (vec![0, 4, 8], 16));
        assert_eq!(of("mat2x2<float>", Layout::Std430), (vec![0, 4, 8, 12], 16));
        assert_eq!(of("mat2x2<float>", Layout::Std140), (vec![0, 4, 16, 20], 32));
        assert_eq!(of("mat2x3<double>", Layout::Std430), (vec![0, 8, 16, 32, 40, 48], 64));
        assert_eq!(of("float", Layout::Std140), (vec![0], 4));
        assert_eq!(of("int16[]", Layout::Std140), (vec![0], 16));
        assert_eq!(of("R8G8B8_SNORM", Layout::Std430), (vec![0, 1, 2], 4));
    }

    #[test]
    fn half_floats_round_towards_zero() {
        let field = DataType::named("float16", Layout::Std430).unwrap().element.fields[0];
        let halves = [0.3, -0.3, 0.5, 0.0, f64::INFINITY].map(|value| encode(&field, Value::Float(value)).unwrap());
        assert_eq!(halves, [0x34cc, 0xb4cc, 0x3800, 0, 0x7c00]);
    }

    #[test]
    fn a_scalar_fills_the_gap_after_a_vec3() {
        for (layout, expected) in
            [(Layout::Std430, (vec![0, 4, 8, 12, 16, 20], 32)), (Layout::Std140, (vec![0, 4, 8, 12, 16, 32], 48))]
        {
            let mut ty = DataType::structure(layout);
            for member in ["vec3<float>", "int32", "float[2]"] {
                ty.add_member(&DataType::named(member, layout).unwrap(), Placement::default()).unwrap();
            }
            ty.finish(None).unwrap();
            assert_eq!(places(&ty), expected);
        }
    }
}
