//! The attachments of a draw: the depth test, blending and resolving.

use spvhone_job::{Attachment, BlendEquation, BlendFactor, BlendOp, Graphics, Job, Numeric, Resource};

use crate::memory::Memory;
use crate::sampling::compare;
use crate::texture::{Texel, Texture};

struct Target {
    store: usize,
    texture: Texture,
}

impl Target {
    fn new(job: &Job, memory: &Memory, Attachment { image, level }: Attachment) -> Target {
        Target { store: memory.index(Resource::Image(image)), texture: Texture::new(&job.images[image], level) }
    }

    fn texel<'a>(&self, memory: &'a mut Memory, [x, y]: [u32; 2], sample: u32) -> &'a mut [u8] {
        let at =
            self.texture.offset(0, [x.into(), y.into(), 0], 0, sample.into()).expect("the frame fits its attachments");
        &mut memory.stores[self.store].bytes[at..]
    }
}

pub struct Targets<'a> {
    state: &'a Graphics,
    colors: Vec<Option<Target>>,
    depth: Option<Target>,
    pub samples: u32,
}

fn blend(equation: BlendEquation, channel: usize, [source, second]: [Texel; 2], old: Texel) -> f64 {
    use BlendFactor::*;
    let factor = |factor| {
        let plain = match factor {
            SrcColor | OneMinusSrcColor => source[channel],
            DstColor | OneMinusDstColor => old[channel],
            SrcAlpha | OneMinusSrcAlpha => source[3],
            DstAlpha | OneMinusDstAlpha => old[3],
            Src1Color | OneMinusSrc1Color => second[channel],
            Src1Alpha | OneMinusSrc1Alpha => second[3],
            SrcAlphaSaturate => return if channel == 3 { 1.0 } else { source[3].min(1.0 - old[3]) },
            _ => 0.0,
        };
        // Each factor is followed by one minus itself, in the two runs before and after the one that saturates.
        if (factor as u8 % 2 == 1) == (factor < SrcAlphaSaturate) { 1.0 - plain } else { plain }
    };
    let (new, kept) = (source[channel] * factor(equation.source), old[channel] * factor(equation.destination));
    match equation.op {
        BlendOp::Subtract => new - kept,
        BlendOp::ReverseSubtract => kept - new,
        BlendOp::Min => source[channel].min(old[channel]),
        BlendOp::Max => source[channel].max(old[channel]),
        _ => new + kept,
    }
}

impl<'a> Targets<'a> {
    pub fn new(job: &Job, state: &'a Graphics, memory: &Memory) -> Self {
        let target =
            |attachment: &Option<Attachment>| attachment.map(|attachment| Target::new(job, memory, attachment));
        let samples = state.attachments().map(|target| job.images[target.image].samples).max().unwrap_or(1);
        let depth = state.depth_stencil.filter(|own| state.depth.test && job.images[own.image].format.has_depth());
        Targets { state, colors: state.colors.iter().map(target).collect(), depth: target(&depth), samples }
    }

    pub fn locations(&self) -> usize {
        self.colors.len()
    }

    pub fn has(&self, location: u32, channel: u32) -> bool {
        self.colors
            .get(location as usize)
            .into_iter()
            .flatten()
            .any(|target| target.texture.codec.has(channel as usize))
    }

    /// Returns whether the sample passes.
    pub fn test_depth(&self, memory: &mut Memory, pixel: [u32; 2], sample: u32, depth: f64) -> bool {
        let Some(target) = &self.depth else { return true };
        let (codec, old, mut new) = (&target.texture.codec, target.texel(memory, pixel, sample), [0; 8]);
        codec.write(&mut new, [depth; 4], 1);
        let passes = compare(self.state.depth.compare, codec.read(&new)[0], codec.read(old)[0]);
        if passes && self.state.depth.write {
            codec.write(old, [depth; 4], 1);
        }
        passes
    }

    /// With both sources of a blend. Only the channels whose bits are set.
    pub fn write(
        &self,
        memory: &mut Memory,
        location: usize,
        pixel: [u32; 2],
        sample: u32,
        (sources, channels): ([Texel; 2], u8),
    ) {
        let Some(target) = &self.colors[location] else { return };
        let (codec, bytes) = (&target.texture.codec, target.texel(memory, pixel, sample));
        let Some(equations) = self.state.blend.filter(|_| !codec.is_integer()) else {
            return codec.write(bytes, sources[0], channels);
        };
        let sources = match codec.numeric() {
            Numeric::Float => sources,
            numeric => sources
                .map(|source| source.map(|value| value.clamp(if numeric == Numeric::Snorm { -1.0 } else { 0.0 }, 1.0))),
        };
        let old = codec.read(bytes);
        codec.write(
            bytes,
            [0, 1, 2, 3].map(|at| blend(if at < 3 { equations.color } else { equations.alpha }, at, sources, old)),
            channels,
        );
    }

    pub fn resolve(&self, job: &Job, memory: &mut Memory) {
        let [width, height] = self.state.size;
        for (from, to) in self.colors.iter().zip(&self.state.resolves).filter_map(|(from, to)| from.as_ref().zip(*to)) {
            let to = Target::new(job, memory, to);
            for pixel in (0..height).flat_map(|y| (0..width).map(move |x| [x, y])) {
                let texel = from.texture.resolve(from.texel(memory, pixel, 0));
                to.texture.codec.write(to.texel(memory, pixel, 0), texel, 0xf);
            }
        }
    }
}
