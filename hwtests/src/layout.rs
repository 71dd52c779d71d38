//! Where the numbers of a buffer or an image lie, and what they are called.

use spvhone_job::reflect::{BindingKind, Interface, Scalar, Struct, Type};
use spvhone_job::{Descriptor, Element, Field, Image, Job, Numeric, Resource};

/// How a scalar is stored. A bfloat16 or an address counts as its bits.
pub(crate) fn field(scalar: Scalar) -> Field {
    let numeric = match scalar {
        Scalar::Float(_) => Numeric::Float,
        Scalar::Int(_) => Numeric::Sint,
        _ => Numeric::Uint,
    };
    Field { bit_offset: 0, bits: scalar.size() * 8, numeric, channel: None }
}

/// A member's step in a path: a dot and its name, or its number in a stripped module. The one member of a front
/// end's own wrapper has none.
pub(crate) fn member_step(block: &Struct, index: usize) -> String {
    match (block.members[index].name.as_str(), block.members.len()) {
        ("" | "@data", 1) => String::new(),
        ("", _) => format!(".{index}"),
        (name, _) => format!(".{name}"),
    }
}

/// One number in memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Number {
    /// The byte that `field` counts from.
    pub offset: u64,
    pub field: Field,
    /// The same for all numbers of one member, through every array: the offset of the first of them.
    pub column: u64,
    /// Its place in its vector, its matrix or its texel.
    pub lane: u32,
    /// Its place among the numbers of its column.
    pub ordinal: u64,
}

#[derive(Clone, Copy, Debug)]
enum Shape<'a> {
    Whole(&'a Type),
    /// A vector, or a column of a matrix: so many scalars, so many bytes apart.
    Lanes(Scalar, u32, u32),
    One(Scalar),
}

/// A part of a block.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cursor<'a> {
    shape: Shape<'a>,
    pub offset: u64,
    column: u64,
    lane: u32,
    ordinal: u64,
}

impl<'a> Cursor<'a> {
    pub fn new(ty: &'a Type) -> Self {
        Self { shape: Self::shape(ty), offset: 0, column: 0, lane: 0, ordinal: 0 }
    }

    fn shape(ty: &'a Type) -> Shape<'a> {
        match *ty {
            Type::Scalar(scalar) => Shape::One(scalar),
            Type::Vector(scalar, count) => Shape::Lanes(scalar, count, scalar.size()),
            _ => Shape::Whole(ty),
        }
    }

    pub fn number(&self) -> Option<Number> {
        let Shape::One(scalar) = self.shape else { return None };
        Some(Number {
            offset: self.offset,
            field: field(scalar),
            column: self.column,
            lane: self.lane,
            ordinal: self.ordinal,
        })
    }

    /// How many parts it has, or `None` for a runtime array.
    pub fn parts(&self) -> Option<u64> {
        Some(match self.shape {
            Shape::Whole(Type::Array { length, .. }) => (*length)?.into(),
            Shape::Whole(Type::Struct(block)) => block.members.len() as u64,
            Shape::Whole(&Type::Matrix { columns: count, .. }) | Shape::Lanes(_, count, _) => count.into(),
            _ => 0,
        })
    }

    /// A member, element, column or component. Only a member's index is checked.
    pub fn part(&self, index: u64) -> Option<Self> {
        let (shape, step) = match self.shape {
            Shape::Whole(Type::Struct(block)) => {
                let member = block.members.get(index as usize)?;
                let (offset, column) = (self.offset + u64::from(member.offset), self.column + u64::from(member.offset));
                return Some(Self { shape: Self::shape(&member.ty), offset, column, ..*self });
            }
            Shape::Whole(Type::Array { element, stride, .. }) => (Self::shape(element), *stride),
            Shape::Whole(&Type::Matrix { scalar, rows, stride, row_major, .. }) => match row_major {
                true => (Shape::Lanes(scalar, rows, stride), scalar.size()),
                false => (Shape::Lanes(scalar, rows, scalar.size()), stride),
            },
            Shape::Lanes(scalar, _, step) => (Shape::One(scalar), step),
            _ => return None,
        };
        let ordinal = self.ordinal * self.parts().unwrap_or(1) + index;
        let lane =
            if matches!(self.shape, Shape::Whole(Type::Array { .. })) { 0 } else { 4 * self.lane + index as u32 };
        Some(Self { shape, offset: self.offset + index * u64::from(step), lane, ordinal, ..*self })
    }

    /// How many parts start within `size` bytes.
    fn parts_within(&self, size: u64) -> u64 {
        match self.shape {
            Shape::Whole(&Type::Array { length, stride, .. }) => {
                let fitting = size.saturating_sub(self.offset).div_ceil(stride.max(1).into());
                length.map_or(fitting, |length| fitting.min(length.into()))
            }
            _ => self.parts().unwrap_or(0),
        }
    }

    /// Visits each number that lies within `size` bytes.
    pub fn for_each(&self, size: u64, visit: &mut impl FnMut(Number)) {
        match self.number() {
            Some(number) if number.offset + u64::from(number.field.bits / 8) <= size => visit(number),
            Some(_) => {}
            None => {
                (0..self.parts_within(size)).filter_map(|i| self.part(i)).for_each(|part| part.for_each(size, visit))
            }
        }
    }

    /// The number that starts at a byte.
    pub fn number_at(&self, offset: u64) -> Option<Number> {
        match self.number() {
            Some(number) => (number.offset == offset).then_some(number),
            None => self.parts_near(offset)?.find_map(|index| self.part(index)?.number_at(offset)),
        }
    }

    /// The parts that may hold a byte.
    fn parts_near(&self, offset: u64) -> Option<std::ops::Range<u64>> {
        let Shape::Whole(&Type::Array { stride, .. }) = self.shape else { return Some(0..self.parts()?) };
        let index = offset.checked_sub(self.offset)? / u64::from(stride.max(1));
        Some(index..self.parts().unwrap_or(u64::MAX).min(index + 1))
    }

    /// The path from here to the number at `offset`, such as `.lights[3].color.y`.
    fn path_to(&self, offset: u64) -> Option<String> {
        if let Some(number) = self.number() {
            return (number.offset == offset).then(String::new);
        }
        self.parts_near(offset)?.find_map(|i| {
            let rest = self.part(i)?.path_to(offset)?;
            Some(match self.shape {
                Shape::Whole(Type::Struct(block)) => member_step(block, i as usize) + rest.as_str(),
                Shape::Lanes(_, ..=4, _) => format!(".{}", ['x', 'y', 'z', 'w'][i as usize]),
                _ => format!("[{i}]{rest}"),
            })
        })
    }
}

/// The numbers of a resource. All other bytes are padding.
#[derive(Clone, Debug)]
pub(crate) enum Layout {
    /// The blocks through which a shader sees it. Where several have a number, the first counts.
    Views(Vec<Type>),
    Elements(Element),
    /// With the image's description, but not its data.
    Texels(Element, Image),
}

fn same(a: Option<Scalar>, b: Option<Scalar>) -> Option<Scalar> {
    a.filter(|_| a == b)
}

/// The scalar that a type is made of, if there is only one.
fn only_scalar(ty: &Type) -> Option<Scalar> {
    match ty {
        Type::Scalar(scalar) | Type::Vector(scalar, _) | Type::Matrix { scalar, .. } => Some(*scalar),
        Type::Array { element, .. } => only_scalar(element),
        Type::Struct(block) => block.members.iter().map(|member| only_scalar(&member.ty)).reduce(same)?,
        _ => None,
    }
}

impl Layout {
    /// What the job itself says of a resource. A buffer that it gives no type is compared as words, or as bytes.
    pub fn of(job: &Job, resource: Resource) -> Self {
        match resource {
            Resource::Image(index) => {
                Self::Texels(job.images[index].format.element(), job.images[index].without_data())
            }
            Resource::Buffer(index) => Self::Elements(job.element(resource).unwrap_or_else(|| {
                let scalar = Scalar::Uint(if job.buffers[index].data.len().is_multiple_of(4) { 32 } else { 8 });
                Element { stride: scalar.size() as usize, fields: vec![field(scalar)] }
            })),
        }
    }

    /// What the shader of a job's one pipeline writes to a buffer, if it is of one type, or of one kind of scalar.
    pub fn as_written(job: &Job, interface: &Interface, buffer: usize) -> Option<Self> {
        let mut views = Vec::new();
        for view in interface.bindings.iter().filter(|view| view.writable) {
            let bound =
                job.pipelines[0].bindings.iter().filter(|bound| (bound.set, bound.binding) == (view.set, view.binding));
            let own = |descriptor: &&Descriptor| descriptor.resource() == Some(Resource::Buffer(buffer));
            views.extend(
                bound.flat_map(|bound| &bound.descriptors).filter(own).map(|descriptor| (&view.kind, *descriptor)),
            );
        }
        let addressed = interface.pointees.values().filter(|_| job.buffers[buffer].address.is_some());
        match (&views[..], addressed.clone().next()) {
            ([(BindingKind::StorageBuffer(block), Descriptor::Buffer { offset: 0, .. })], None) => {
                return Some(Self::Views(vec![block.clone()]));
            }
            ([(_, Descriptor::TexelRange { format, offset: 0, .. })], None) => {
                return Some(Self::Elements(format.element()));
            }
            _ => {}
        }
        let blocks = views
            .iter()
            .map(|(kind, _)| if let BindingKind::StorageBuffer(block) = kind { only_scalar(block) } else { None });
        let scalar = blocks.chain(addressed.map(|pointee| only_scalar(&pointee.ty))).reduce(same)??;
        let stride = scalar.size() as usize;
        (stride > 0 && job.buffers[buffer].data.len().is_multiple_of(stride))
            .then(|| Self::Elements(Element { stride, fields: vec![field(scalar)] }))
    }

    pub fn for_each(&self, size: usize, visit: &mut impl FnMut(Number)) {
        match self {
            Self::Views(views) if let [only] = &views[..] => Cursor::new(only).for_each(size as u64, visit),
            Self::Views(views) => {
                let mut is_taken = vec![false; size];
                for view in views {
                    Cursor::new(view).for_each(size as u64, &mut |number| {
                        let bytes = &mut is_taken[number.offset as usize..][..number.field.bits as usize / 8];
                        if bytes.contains(&false) {
                            bytes.fill(true);
                            visit(number);
                        }
                    });
                }
            }
            Self::Elements(element) | Self::Texels(element, _) => {
                for offset in (0..size as u64).step_by(element.stride.max(1)) {
                    let ordinal = offset / element.stride.max(1) as u64;
                    for &field in &element.fields {
                        if offset + u64::from((field.bit_offset + field.bits).div_ceil(8)) <= size as u64 {
                            visit(Number { offset, field, column: 0, lane: field.bit_offset, ordinal });
                        }
                    }
                }
            }
        }
    }

    /// Names a number: its member and indices, or its texel and channel.
    pub fn place(&self, number: Number) -> String {
        match self {
            Self::Views(views) => {
                let is_its = |view: &Cursor| view.number_at(number.offset).is_some_and(|own| own.field == number.field);
                let path = views.iter().map(Cursor::new).find(is_its).and_then(|view| view.path_to(number.offset));
                path.unwrap_or_default().trim_start_matches('.').to_owned()
            }
            Self::Elements(element) => match element.fields.iter().position(|field| *field == number.field) {
                Some(component) if element.fields.len() > 1 => format!("[{}][{component}]", number.ordinal),
                _ => format!("[{}]", number.ordinal),
            },
            Self::Texels(_, image) => {
                let (mut texel, mut level) = (number.ordinal, 0);
                while texel >= image.level_texels(level) && level + 1 < image.levels {
                    texel -= image.level_texels(level);
                    level += 1;
                }
                let [width, height, _] = image.level_size(level).map(u64::from);
                let mut place = format!("({}, {}", texel % width, texel / width % height);
                if image.size[2] > 1 || image.layers > 1 {
                    place += &format!(", {}", texel / width / height);
                }
                let channel = number.field.channel.unwrap_or('?').to_ascii_lowercase();
                let level = if image.levels > 1 { format!(" of level {level}") } else { String::new() };
                format!("{place}).{channel}{level}")
            }
        }
    }
}
