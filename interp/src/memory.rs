//! A job's buffers and images, and the views through which a shader sees them.

use spvhone_job::{AddressMap, Descriptor, Image, Job, Pipeline, Requirement, Resource, Sampler};

use crate::code::{self, Program};
use crate::race::Shadow;
use crate::texture::Texture;

pub struct Store {
    pub name: String,
    pub bytes: Vec<u8>,
    /// While a shader runs that may write it.
    pub shadow: Option<Shadow>,
    /// For each four bytes, whether a shader last stored an integer there. Empty until one has.
    pub integers: Vec<bool>,
}

impl Store {
    pub fn new(name: &str, bytes: Vec<u8>) -> Store {
        Store { name: name.into(), bytes, shadow: None, integers: Vec::new() }
    }
}

/// What one descriptor shows. The first view of every shader is its workgroup memory.
#[derive(Clone, Default)]
pub struct View {
    pub variable: u32,
    pub store: usize,
    pub base: u64,
    pub size: u64,
    /// Its index in its binding, and the descriptors from it to the binding's end.
    pub index: u32,
    pub following: u32,
    pub texture: Option<Texture>,
    pub sampler: Sampler,
}

/// Where an access lands.
#[derive(Clone, Copy)]
pub struct Spot {
    /// Nothing for a device address.
    pub view: Option<usize>,
    pub store: usize,
    pub at: u64,
}

#[derive(Default)]
pub struct Memory {
    /// Workgroup memory, push constants, the buffers, and then the images.
    pub stores: Vec<Store>,
    buffers: usize,
    pub addresses: AddressMap,
    /// Whether an access out of bounds is harmless, in a buffer and in an image.
    pub is_robust: [bool; 2],
    pub distrusts_robustness: bool,
}

pub const SHARED: usize = 0;
const PUSH: usize = 1;
pub const FIRST_BUFFER: usize = 2;

/// Whether a job asks or wishes for a feature whose name starts so.
pub fn has_feature(job: &Job, start: &str) -> bool {
    let mut all = job.requirements.iter().chain(&job.optional);
    all.any(|wanted| matches!(wanted, Requirement::Feature(name) if name.starts_with(start)))
}

fn initial_bytes(image: &Image) -> Vec<u8> {
    let (mut bytes, stride) = (image.data.clone(), image.format.element().stride);
    if image.samples > 1 {
        bytes.resize(stride, 0);
        return bytes.repeat(image.level_texels(0) as usize * image.samples as usize);
    }
    bytes.resize(image.byte_size() as usize, 0);
    bytes
}

impl Memory {
    pub fn new(job: &Job) -> Memory {
        let buffers = job.buffers.iter().map(|buffer| Store::new(&buffer.name, buffer.data.clone()));
        let images = job.images.iter().map(|image| Store::new(&image.name, initial_bytes(image)));
        let own = ["workgroup memory", "the push constants"].map(|name| Store::new(name, Vec::new()));
        Memory {
            stores: own.into_iter().chain(buffers).chain(images).collect(),
            buffers: job.buffers.len(),
            addresses: job.address_map(),
            is_robust: ["robustBufferAccess", "robustImageAccess"].map(|name| has_feature(job, name)),
            distrusts_robustness: false,
        }
    }

    pub fn index(&self, resource: Resource) -> usize {
        match resource {
            Resource::Buffer(index) => FIRST_BUFFER + index,
            Resource::Image(index) => FIRST_BUFFER + self.buffers + index,
        }
    }

    pub fn is_buffer(&self, store: usize) -> bool {
        store < FIRST_BUFFER + self.buffers
    }

    pub fn bytes(&mut self, resource: Resource) -> &mut Vec<u8> {
        let index = self.index(resource);
        &mut self.stores[index].bytes
    }

    /// As a job lays them out.
    pub fn read(&self, job: &Job, resource: Resource) -> Vec<u8> {
        let bytes = &self.stores[self.index(resource)].bytes;
        let Resource::Image(index) = resource else { return bytes.clone() };
        let texture = Texture::new(&job.images[index], 0);
        if texture.samples == 1 {
            return bytes.clone();
        }
        let (mut resolved, stride) = (vec![0; bytes.len() / texture.samples as usize], texture.codec.stride);
        for (texel, samples) in resolved.chunks_mut(stride).zip(bytes.chunks(stride * texture.samples as usize)) {
            texture.codec.write(texel, texture.resolve(samples), 0xf);
        }
        resolved
    }

    /// The views of a program's resources, in their order. With `checks`, what it may write gets a shadow.
    pub fn bind(&mut self, job: &Job, pipeline: &Pipeline, program: &Program, checks: bool) -> Vec<View> {
        self.stores.iter_mut().for_each(|store| store.shadow = None);
        self.stores[PUSH].bytes.clone_from(&pipeline.push_constants);
        let (mut views, mut written) = (Vec::new(), Vec::new());
        for &code::Resource { variable, binding, .. } in &program.resources {
            let Some(bound) = pipeline.bindings.iter().find(|bound| Some((bound.set, bound.binding)) == binding) else {
                let size = if binding.is_none() { pipeline.push_constants.len() as u64 } else { 0 };
                views.push(View { variable, store: PUSH, size, following: 1, ..View::default() });
                continue;
            };
            for (index, descriptor) in (0..).zip(&bound.descriptors) {
                let following = bound.descriptors.len() as u32 - index;
                let view = View { variable, index, following, ..self.view(job, descriptor) };
                if bound.kind.is_storage() && [variable, 0].iter().any(|root| program.written.contains(root)) {
                    written.push((view.store, view.texture.as_ref().map(|texture| texture.codec.stride as u64)));
                }
                views.push(view);
            }
        }
        let addressed = (FIRST_BUFFER..).zip(&job.buffers).filter(|(_, buffer)| buffer.address.is_some());
        written.extend(addressed.filter(|_| program.written.contains(&0)).map(|(store, _)| (store, None)));
        // The finest grain of a store comes last.
        written.sort_by_key(|&(_, stride)| std::cmp::Reverse(stride.map(u64::trailing_zeros)));
        for (index, stride) in written.into_iter().filter(|_| checks && !program.interlocks) {
            let (memory, grain) = match stride {
                Some(stride) if !self.is_buffer(index) => (code::Memory::Image, stride),
                Some(stride) => (code::Memory::Image, stride | program.grains[1]),
                None => (code::Memory::Buffer, program.grains[1]),
            };
            let store = &mut self.stores[index];
            store.shadow = Some(Shadow::new(memory, store.bytes.len(), grain));
        }
        views
    }

    fn view(&self, job: &Job, descriptor: &Descriptor) -> View {
        let store = descriptor.resource().map_or(PUSH, |resource| self.index(resource));
        let whole = View { store, size: self.stores[store].bytes.len() as u64, ..View::default() };
        match *descriptor {
            Descriptor::Buffer { offset, range, dynamic_offset, .. } => {
                let base = offset + u64::from(dynamic_offset);
                View { base, size: range.unwrap_or(whole.size - base), ..whole }
            }
            Descriptor::Texels { format, .. } => {
                View { texture: Some(Texture::of_buffer(format, whole.size)), ..whole }
            }
            Descriptor::TexelRange { format, offset, range, .. } => {
                View { base: offset, size: range, texture: Some(Texture::of_buffer(format, range)), ..whole }
            }
            Descriptor::Image { image, base_level, sampler } => View {
                texture: Some(Texture::new(&job.images[image], base_level)),
                sampler: sampler.map(|sampler| job.samplers[sampler].clone()).unwrap_or_default(),
                ..whole
            },
            Descriptor::Sampler(sampler) => View { sampler: job.samplers[sampler].clone(), ..whole },
            _ => whole,
        }
    }
}

/// Memory that someone else holds, in place of a job's. Variables go by their ids.
pub trait World {
    /// How many descriptors a variable has.
    fn descriptors(&self, variable: u32) -> u32;
    /// The bytes that a buffer's accesses may reach, and those from which its runtime array's length is computed.
    fn sizes(&self, variable: u32) -> [u64; 2];
    /// An image, of which only the shape counts.
    fn image(&self, variable: u32) -> Option<&Image>;
    /// Reads a scalar, or else writes these bits, which may be a float's. `None` if there is none.
    fn access(&mut self, place: Place, bytes: u64, stored: Option<(u64, bool)>, is_atomic: bool) -> Option<u64>;
}

/// A byte of a [`World`].
#[derive(Clone, Copy, Debug)]
pub enum Place {
    /// The variable, the descriptor and the offset.
    Bound(u32, u32, u64),
    /// A device address.
    Far(u64),
}
