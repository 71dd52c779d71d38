//! The contents of one buffer or of the push constants, member by member.

use std::path::{Path, PathBuf};

use spvhone_job::reflect::{Binding, Type};

use super::fill::{Fill, Noise, convert};
use super::flags::{Description, Setting};
use super::leaf::{Leaf, Role};
use super::{binding_names, guess, npy, raw};
use crate::Error;
use crate::file::{MAX_RESOURCE_BYTES, read_input, too_large};
use crate::isolate::interrupted;
use crate::layout::{Cursor, Number, field, member_step};

/// The most members that a block may have, through all its structs.
const MAX_LEAVES: usize = 1 << 16;

/// Integers that nobody described start below this, so that they are in bounds as indices into most arrays.
pub(super) const SMALL_INTEGERS: i128 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Push,
    Uniform,
    Storage,
}

#[derive(Clone, Debug)]
pub(super) struct Block {
    pub variable: u32,
    pub kind: Kind,
    /// `None` for push constants, and for what an address reaches.
    pub binding: Option<Binding>,
    /// How many buffers it stands for.
    pub copies: u32,
    /// All that it answers to, the one for messages first.
    pub names: Vec<String>,
    pub ty: Type,
    pub leaves: Vec<Leaf>,
    /// The elements of its runtime array, once given or chosen.
    pub length: Option<u64>,
    /// Whether a flag names it.
    pub described: bool,
    /// A file's contents, which replace the fills from an offset on.
    file: Option<(PathBuf, u64, Vec<u8>)>,
    noise: Noise,
}

impl Block {
    /// `frame` is the size of the frame or of the images, if the job has any.
    pub fn new(
        variable: u32,
        kind: Kind,
        binding: Option<&Binding>,
        ty: &Type,
        noise: Noise,
        frame: Option<[u32; 2]>,
    ) -> Result<Self, Error> {
        let mut names = binding.map_or_else(|| vec!["push".to_owned()], binding_names);
        if let (Type::Struct(block), Some(binding)) = (ty, binding) {
            let alone = Some(&block.members).filter(|members| members.len() == 1).map(|members| &members[0]);
            let main = ty.runtime_array().map(|(member, _)| member).or(alone).map(|member| member.name.clone());
            if let Some(main) = main.filter(|name| name.starts_with(|c: char| c.is_alphabetic() || c == '_')) {
                // The source knows a block without an instance name by its member.
                names.insert(if alone.is_some() && binding.name == block.name { 0 } else { 1 }, main);
            }
            names.extend(Some(block.name.clone()).filter(|name| !name.is_empty()));
        }
        if ty.size() > MAX_RESOURCE_BYTES {
            return Err(too_large(&names[0], ty.size()));
        }
        let noise =
            noise.fork(binding.map_or(u64::MAX, |binding| u64::from(binding.set) << 32 | u64::from(binding.binding)));
        let (copies, binding, leaves) = (binding.map_or(1, super::copies), binding.cloned(), Vec::new());
        let mut block = Self {
            variable,
            kind,
            binding,
            copies,
            names,
            ty: ty.clone(),
            leaves,
            length: None,
            described: false,
            file: None,
            noise,
        };
        block.collect(ty, String::new(), 0, (Some(1), None), frame)?;
        block.leaves.sort_by_key(|leaf| leaf.column);
        Ok(block)
    }

    /// The block at `index` of the plan, which a member with these names points to.
    pub fn target(
        index: usize,
        names: Vec<String>,
        ty: &Type,
        copies: u32,
        noise: Noise,
        frame: Option<[u32; 2]>,
    ) -> Result<Self, Error> {
        if ty.size() > MAX_RESOURCE_BYTES {
            return Err(too_large(&names[0], ty.size()));
        }
        // No variable has such an id.
        let block = Self::new(u32::MAX - index as u32, Kind::Storage, None, ty, noise.fork(index as u64), frame)?;
        Ok(Self { names, copies, ..block })
    }

    /// Whether shaders reach it through an address.
    pub fn is_target(&self) -> bool {
        self.binding.is_none() && self.kind == Kind::Storage
    }

    fn collect(
        &mut self,
        ty: &Type,
        path: String,
        column: u64,
        (copies, pointer): (Option<u64>, Option<u32>),
        frame: Option<[u32; 2]>,
    ) -> Result<(), Error> {
        let (scalar, lanes) = match *ty {
            Type::Scalar(scalar) => (scalar, 1),
            Type::Vector(scalar, count) => (scalar, count),
            Type::Matrix { scalar, columns, rows, .. } => (scalar, columns * rows),
            Type::Array { ref element, length, .. } => {
                let copies = copies.zip(length).map(|(copies, length)| copies.saturating_mul(length.into()));
                return self.collect(element, path, column, (copies, pointer), frame);
            }
            Type::Struct(ref block) => {
                return block.members.iter().enumerate().try_for_each(|(index, member)| {
                    let path = path.clone() + member_step(block, index).as_str();
                    self.collect(&member.ty, path, column + u64::from(member.offset), (copies, member.pointer), frame)
                });
            }
            _ => return Ok(()),
        };
        let path = path.strip_prefix('.').unwrap_or("0").to_owned();
        if self.leaves.len() == MAX_LEAVES {
            return Err(Error::Input(format!("{} has more than {MAX_LEAVES} members", self.names[0])));
        }
        let field = field(scalar);
        let pointer =
            pointer.filter(|_| field.is_integer() && field.bits >= 32 && (field.bits * lanes).is_multiple_of(64));
        let (fill, role) = match copies {
            _ if pointer.is_some() => (Fill::integer(0), Role::Given),
            Some(1) if lanes <= 4 => guess::parameter(&path, field, lanes, self.noise.fork(column), frame),
            _ if field.is_integer() => (Fill::Integers(0, SMALL_INTEGERS), Role::Data),
            // Positive, and away from zero, until it is known that the shader takes no root or logarithm of them.
            _ => (Fill::Floats(0.05, 1.0), Role::Data),
        };
        let count = copies.map(|copies| copies.saturating_mul(lanes.into()));
        self.leaves.push(Leaf { path, field, fill, role, pointer, points: None, column, count });
        Ok(())
    }

    /// The offset and the stride of its runtime array.
    pub fn runtime_array(&self) -> Option<(u64, u64)> {
        self.ty.runtime_array().map(|(member, stride)| (member.offset.into(), stride.max(1).into()))
    }

    /// Its size with so many elements in its runtime array.
    pub fn size_with(&self, length: u64) -> u64 {
        let size = self.runtime_array().map(|(offset, stride)| length.saturating_mul(stride).saturating_add(offset));
        // Uniform blocks are read 16 bytes at a time.
        size.unwrap_or(self.ty.size().next_multiple_of(if self.kind == Kind::Uniform { 16 } else { 4 }).max(4))
    }

    /// What a member answers to: its path, after any of the block's names, and each tail of its path.
    pub fn leaf_names(&self, leaf: &Leaf) -> Vec<String> {
        let qualified = self.names.iter().map(|name| format!("{name}.{}", leaf.path));
        let tails = leaf.path.match_indices('.').map(|(at, _)| leaf.path[at + 1..].to_owned());
        let mut names: Vec<_> = qualified.chain([leaf.path.clone()]).chain(tails).collect();
        if self.kind == Kind::Push || leaf.path.split('.').next() == Some(&self.names[0]) {
            names.insert(0, leaf.path.clone());
        }
        // WGSL's `var<uniform> count: u32` is a block around a member that has no name.
        if self.leaves.len() == 1 && leaf.path == "0" {
            names.insert(0, self.names[0].clone());
        }
        names
    }

    pub fn assign(&mut self, leaf: usize, setting: &Setting) -> Result<(), Error> {
        let leaf = &mut self.leaves[leaf];
        let wrong = |cause| Error::Input(format!("{}: {cause}", leaf.path));
        if leaf.pointer.is_some() {
            return Err(wrong("it is a device address; --buffer describes what it reaches, by the same name".into()));
        }
        let fill = Fill::parse(setting, leaf.field).map_err(wrong)?;
        if let Some((listed, count)) = fill.listed().zip(leaf.count)
            && !count.is_multiple_of(listed as u64)
        {
            return Err(wrong(format!("{listed} values were given for {count}")));
        }
        (leaf.fill, leaf.role) = (fill, Role::Given);
        Ok(())
    }

    /// Where the contents that `--buffer` describes start: at the runtime array, if there is one.
    fn start(&self) -> u64 {
        self.runtime_array().map_or(0, |(offset, _)| offset)
    }

    pub fn describe(&mut self, description: &Description) -> Result<(), Error> {
        let name = self.names[0].clone();
        let wrong = |cause: &str| Error::Input(format!("buffer {name}: {cause}"));
        self.described = true;
        if description.size.is_some() || description.format.is_some() {
            return Err(wrong("only images have a size and a format; a buffer has len"));
        }
        if let Some(setting) = &description.setting {
            self.file = None;
            let start = self.leaves.partition_point(|leaf| leaf.column < self.start());
            let has_floats = self.leaves[start..].iter().any(|leaf| !leaf.field.is_integer());
            for leaf in start..self.leaves.len() {
                // Among floats, an integer member that cannot take their range is left open.
                let optional =
                    has_floats && self.leaves[leaf].field.is_integer() || self.leaves[leaf].pointer.is_some();
                self.assign(leaf, setting).or_else(|error| if optional { Ok(()) } else { Err(error) })?;
            }
        }
        if let Some(path) = &description.file {
            self.load(path).map_err(|cause| wrong(&format!("{}: {cause}", path.display())))?;
        }
        match description.length {
            Some(_) if self.runtime_array().is_none() => {
                Err(wrong("its size is fixed by the shader, so it takes no len"))
            }
            Some(length) if self.file.is_some() && self.length != Some(length) => {
                Err(wrong(&format!("len is {length}, but its file has {} elements", self.length.unwrap_or(0))))
            }
            Some(length) if self.size_with(length) > MAX_RESOURCE_BYTES => {
                Err(too_large(&name, self.size_with(length)))
            }
            length => {
                self.length = length.or(self.length);
                Ok(())
            }
        }
    }

    fn load(&mut self, path: &Path) -> Result<(), String> {
        let bytes = read_input(path)?;
        let is_npy = npy::is_npy(&bytes) || path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("npy"));
        let (start, contents) = match is_npy {
            true => (self.start(), self.lay_out(&npy::Array::decode(&bytes)?)?),
            false => raw::check(path, &bytes).map(|()| (0, bytes))?,
        };
        let size = contents.len() as u64;
        self.length = match self.runtime_array() {
            Some((offset, stride)) if size > offset && (size - offset).is_multiple_of(stride) => {
                Some((size - offset) / stride)
            }
            Some((offset, stride)) => {
                return Err(format!("its {size} bytes are not {offset} bytes and then whole elements of {stride}"));
            }
            None if (self.ty.size()..=self.size_with(0)).contains(&size) => None,
            None => return Err(format!("it has {size} bytes, and the buffer {}", self.ty.size())),
        };
        self.leaves.iter_mut().filter(|leaf| leaf.column >= start).for_each(|leaf| leaf.role = Role::Given);
        self.file = Some((path.to_owned(), start, contents));
        Ok(())
    }

    /// The whole buffer, with an array's numbers in order from [`start`](Self::start) on and padding between them.
    fn lay_out(&self, array: &npy::Array) -> Result<Vec<u8>, String> {
        let (start, mut each) = (self.start(), 0);
        Cursor::new(&self.ty).for_each(self.size_with(1), &mut |number| each += u64::from(number.offset >= start));
        let length = array.len().checked_div(each).unwrap_or(0);
        if length == 0 || length * each != array.len() || (self.runtime_array().is_none() && length != 1) {
            let unit = if self.runtime_array().is_some() { "each element of the buffer" } else { "the buffer" };
            return Err(format!("it has {} numbers, and {unit} has {each}", array.len()));
        }
        let size = self.size_with(length);
        if size > MAX_RESOURCE_BYTES {
            return Err(too_large("the buffer", size).to_string());
        }
        let (mut bytes, mut values, mut problem) = (vec![0; size as usize], array.values().enumerate(), None);
        Cursor::new(&self.ty).for_each(size, &mut |number| {
            let Some((index, value)) = (number.offset >= start && problem.is_none()).then(|| values.next()).flatten()
            else {
                return;
            };
            match convert(value, number.field) {
                Ok(value) => number.field.set_raw(&mut bytes[number.offset as usize..], number.field.encode(value)),
                Err(cause) => problem = Some(format!("number {index}: {cause}")),
            }
        });
        problem.map_or(Ok(bytes), Err)
    }

    /// The bits of one number, in descriptor `copy` of its binding.
    pub fn raw(&self, copy: u32, number: Number) -> u64 {
        let leaf = self.leaf(number);
        if let Some(bits) = leaf.and_then(|leaf| leaf.address_bits(copy, number.ordinal)) {
            return bits;
        }
        if let Some((_, start, bytes)) = &self.file
            && number.offset >= *start
        {
            let at = bytes.get(number.offset as usize..).filter(|at| at.len() * 8 >= number.field.bits as usize);
            return at.map_or(0, |at| number.field.raw(at));
        }
        let noise = self.noise.fork(number.column | u64::from(copy) << 40);
        leaf.map_or(0, |leaf| leaf.fill.bits(number.field, noise, number.ordinal))
    }

    fn leaf(&self, number: Number) -> Option<&Leaf> {
        self.leaves.binary_search_by_key(&number.column, |leaf| leaf.column).ok().map(|index| &self.leaves[index])
    }

    fn has_pointers(&self) -> bool {
        self.leaves.iter().any(|leaf| leaf.points.is_some())
    }

    /// The offsets of the device addresses within `size` bytes.
    pub fn pointers(&self, size: u64) -> Vec<u64> {
        let mut offsets = Vec::new();
        Cursor::new(&self.ty).for_each(if self.has_pointers() { size } else { 0 }, &mut |number| {
            let starts =
                |leaf: &Leaf| leaf.points.is_some() && number.ordinal.is_multiple_of(leaf.numbers_per_address());
            offsets
                .extend((self.leaf(number).is_some_and(starts) && number.offset + 8 <= size).then_some(number.offset));
        });
        offsets
    }

    /// The contents of descriptor `copy`, in `size` bytes.
    pub fn bytes(&self, copy: u32, size: u64) -> Vec<u8> {
        let (mut bytes, generated) = match &self.file {
            Some((_, start, bytes)) => (bytes.clone(), if self.has_pointers() { size } else { *start }),
            None => (Vec::new(), size),
        };
        bytes.resize(size as usize, 0);
        Cursor::new(&self.ty).for_each(generated, &mut |number| {
            if interrupted() {
                return;
            }
            let (at, width) = (number.offset as usize, number.field.bits as usize / 8);
            bytes[at..at + width].copy_from_slice(&self.raw(copy, number).to_le_bytes()[..width]);
        });
        bytes
    }

    /// The flags that would give these contents.
    pub fn flags(&self) -> Vec<String> {
        let (head, main) = self.leaves.split_at(self.leaves.partition_point(|leaf| leaf.column < self.start()));
        let mut keys: Vec<_> = self.length.iter().map(|length| format!("len={length}")).collect();
        let members = match (&self.file, main.first()) {
            (Some((path, start, _)), _) => {
                keys.push(format!("file={}", path.display()));
                if *start == 0 { &[] } else { head }
            }
            (_, Some(first))
                if self.kind == Kind::Storage
                    && main.iter().all(|leaf| leaf.pointer.is_none() && leaf.has_plain_fill(&first.fill)) =>
            {
                keys.push(first.fill.as_key());
                head
            }
            _ => &self.leaves[..],
        };
        let members: Vec<_> = members
            .iter()
            .filter(|leaf| leaf.pointer.is_none())
            .map(|leaf| format!("{}={}", self.leaf_names(leaf)[0], leaf.fill))
            .collect();
        let flag = ["--push", "--uniform", "--member"][self.kind as usize];
        let buffer = (!keys.is_empty()).then(|| format!("--buffer {}:{}", self.names[0], keys.join(",")));
        buffer.into_iter().chain(members.chunks(6).map(|line| format!("{flag} {}", line.join(",")))).collect()
    }
}
