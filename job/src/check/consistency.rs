//! A job against itself: every index exists, and every range lies in its resource.

use std::collections::HashSet;

use crate::ensure::ensure;
use crate::job::*;

/// The most commands that one run executes, with repeats unrolled.
const MAX_STEPS: u64 = 100_000;
const MAX_REPEAT_DEPTH: u32 = 16;
const MAX_IMAGE_BYTES: u64 = 1 << 30;

type Checked<T = ()> = Result<T, String>;

fn get<'a, T>(all: &'a [T], index: usize, what: &str) -> Checked<&'a T> {
    all.get(index).ok_or_else(|| format!("the job has no {what} {index}"))
}

/// All but the pipelines and the single commands.
pub(super) fn check(job: &Job) -> Checked {
    for each in &job.images {
        image(each).map_err(|why| format!("image {}: {why}", each.name))?;
    }
    job.samplers.iter().try_for_each(sampler)?;
    for Buffer { name, data, address, pointers: offsets, .. } in &job.buffers {
        let is_sound = |at: u64| at > 0 && at.is_multiple_of(ADDRESS_ALIGNMENT) && at <= !(data.len() as u64);
        ensure!(
            address.is_none_or(is_sound),
            "the address of {name} is not a positive multiple of {ADDRESS_ALIGNMENT}"
        );
        pointers(data, offsets).map_err(|why| format!("{name}: {why}"))?;
    }
    if let Some((a, b)) = job.address_map().overlap() {
        return Err(format!("the addresses of {} and {} overlap", job.buffers[a].name, job.buffers[b].name));
    }
    steps(count_steps(&job.commands, 0)?)
}

fn pointers(data: &[u8], offsets: &[u64]) -> Checked {
    let mut sorted = offsets.to_vec();
    sorted.sort_unstable();
    ensure!(
        sorted.last().is_none_or(|last| last.saturating_add(8) <= data.len() as u64),
        "a pointer lies past the end"
    );
    ensure!(sorted.windows(2).all(|pair| pair[1] - pair[0] >= 8), "two pointers overlap");
    Ok(())
}

pub(crate) fn steps(steps: u64) -> Checked {
    ensure!(steps <= MAX_STEPS, "a run may have at most {MAX_STEPS} commands, with its repeats unrolled");
    Ok(())
}

fn count_steps(commands: &[Command], depth: u32) -> Checked<u64> {
    ensure!(depth <= MAX_REPEAT_DEPTH, "repeats are nested more than {MAX_REPEAT_DEPTH} deep");
    commands.iter().try_fold(0u64, |total, command| {
        Ok(total.saturating_add(match command {
            Command::Repeat { count, commands } => {
                count_steps(commands, depth + 1)?.max(1).saturating_mul((*count).into())
            }
            _ => 1,
        }))
    })
}

pub(crate) fn image(image: &Image) -> Checked {
    let Image { size: [width, height, depth], layers, levels, samples, kind, .. } = *image;
    let fits_kind = match kind {
        ImageKind::D1 => [height, depth, layers] == [1; 3],
        ImageKind::D1Array => [height, depth] == [1; 2],
        ImageKind::D2 => [depth, layers] == [1; 2],
        ImageKind::D2Array => depth == 1,
        ImageKind::D3 => layers == 1,
        ImageKind::Cube => width == height && depth == 1 && layers == 6,
        ImageKind::CubeArray => width == height && depth == 1 && layers.is_multiple_of(6),
    };
    ensure!(
        fits_kind && ![width, height, depth, layers].contains(&0),
        "a {kind:?} image cannot be {width}x{height}x{depth} with {layers} layers"
    );
    let most = width.max(height).max(depth).ilog2() + 1;
    ensure!((1..=most).contains(&levels), "it has {levels} mip levels, but its size allows 1 to {most}");
    ensure!(samples.is_power_of_two() && samples <= 64, "{samples} samples is not a power of two up to 64");
    ensure!(
        samples == 1 || levels == 1 && matches!(kind, ImageKind::D2 | ImageKind::D2Array),
        "a multisampled image has two dimensions and one mip level"
    );
    let bytes = image.byte_size().saturating_mul(samples.into());
    ensure!(bytes <= MAX_IMAGE_BYTES, "it takes {bytes} bytes; the limit is {MAX_IMAGE_BYTES}");
    ensure!(image.data.len() as u64 <= bytes, "it has {} bytes of data but room for {bytes}", image.data.len());
    Ok(())
}

pub(crate) fn sampler(sampler: &Sampler) -> Checked {
    ensure!(sampler.min_lod <= sampler.max_lod, "a sampler's least level of detail is above its greatest");
    let clamps = |mode: &AddressMode| matches!(mode, AddressMode::ClampToEdge | AddressMode::ClampToBorder);
    let plain = sampler.min_filter == sampler.mag_filter && sampler.max_lod == 0.0 && sampler.compare.is_none();
    ensure!(
        !sampler.unnormalized_coordinates || plain && sampler.address_modes[..2].iter().all(clamps),
        "a sampler with unnormalized coordinates needs clamping address modes, equal filters and no comparison"
    );
    Ok(())
}

pub(super) fn check_pipeline(job: &Job, pipeline: &Pipeline) -> Checked {
    let mut kinds = HashSet::new();
    for stage in &pipeline.stages {
        get(&job.shaders, stage.shader, "shader")?;
        ensure!(kinds.insert(stage.kind), "it has two {:?} shaders", stage.kind);
        let mut ids = HashSet::new();
        for (id, value) in &stage.specialization {
            ensure!(ids.insert(id), "spec constant {id} is given twice");
            ensure!(matches!(value.len(), 1 | 2 | 4 | 8), "spec constant {id} has {} bytes", value.len());
        }
        ensure!(!stage.full_subgroups || stage.kind == StageKind::Compute, "only compute shaders have full subgroups");
        ensure!(!stage.varying_subgroup_size || stage.subgroup_size.is_none(), "a required subgroup size cannot vary");
        if let Some(SubgroupSize::Exactly(size)) = stage.subgroup_size {
            ensure!(size.is_power_of_two(), "the subgroup size {size} is not a power of two");
        }
    }
    match &pipeline.graphics {
        None => ensure!(kinds == HashSet::from([StageKind::Compute]), "it needs exactly one shader, for compute"),
        Some(state) => check_graphics(job, state, &kinds)?,
    }
    pointers(&pipeline.push_constants, &pipeline.push_pointers).map_err(|why| format!("push constants: {why}"))?;
    let mut places = HashSet::new();
    for Binding { set, binding, kind, descriptors } in &pipeline.bindings {
        ensure!(places.insert((set, binding)), "set {set} binding {binding} is bound twice");
        ensure!(!descriptors.is_empty(), "set {set} binding {binding} is empty");
        // Drivers allocate for every number up to the greatest.
        ensure!(*binding < 1 << 16, "binding {binding} is past the limit of 65535");
        for descriptor in descriptors {
            check_descriptor(job, *kind, descriptor).map_err(|why| format!("set {set} binding {binding}: {why}"))?;
        }
    }
    Ok(())
}

fn check_descriptor(job: &Job, kind: DescriptorKind, descriptor: &Descriptor) -> Checked {
    use DescriptorKind as K;
    match (kind, *descriptor) {
        (
            K::UniformBuffer | K::StorageBuffer | K::UniformBufferDynamic | K::StorageBufferDynamic,
            Descriptor::Buffer { buffer, offset, range, dynamic_offset },
        ) => {
            let Buffer { name, data, .. } = get(&job.buffers, buffer, "buffer")?;
            let end = offset.saturating_add(dynamic_offset.into()).saturating_add(range.unwrap_or(1));
            ensure!(range != Some(0) && !data.is_empty(), "no byte of {name} is bound");
            ensure!(end <= data.len() as u64, "it reaches byte {end} of {name}, which has {}", data.len());
            ensure!(dynamic_offset == 0 || kind.is_dynamic(), "only a dynamic buffer has a dynamic offset");
        }
        (K::UniformTexelBuffer | K::StorageTexelBuffer, Descriptor::Texels { buffer, format }) => {
            let Buffer { name, data, .. } = get(&job.buffers, buffer, "buffer")?;
            ensure!(data.len() >= format.element().stride, "{name} holds no texel");
        }
        (K::UniformTexelBuffer | K::StorageTexelBuffer, Descriptor::TexelRange { buffer, format, offset, range }) => {
            let (Buffer { name, data, .. }, end) = (get(&job.buffers, buffer, "buffer")?, offset.saturating_add(range));
            let is_whole = range > 0 && range.is_multiple_of(format.element().stride as u64);
            ensure!(is_whole, "{range} bytes of {name} are not whole texels of {format}");
            ensure!(end <= data.len() as u64, "it reaches byte {end} of {name}, which has {}", data.len());
        }
        (
            K::SampledImage | K::StorageImage | K::CombinedImageSampler,
            Descriptor::Image { image, base_level, sampler },
        ) => {
            let image = get(&job.images, image, "image")?;
            ensure!(base_level < image.levels, "{} has no mip level {base_level}", image.name);
            ensure!(sampler.is_some() == (kind == K::CombinedImageSampler), "only a combined image has a sampler");
            sampler.map(|sampler| get(&job.samplers, sampler, "sampler")).transpose()?;
        }
        (K::Sampler, Descriptor::Sampler(sampler)) => _ = get(&job.samplers, sampler, "sampler")?,
        _ => return Err(format!("a {kind:?} cannot be {descriptor:?}")),
    }
    Ok(())
}

fn check_graphics(job: &Job, state: &Graphics, stages: &HashSet<StageKind>) -> Checked {
    ensure!(stages.contains(&StageKind::Vertex), "it has no vertex shader");
    ensure!(!stages.contains(&StageKind::Compute), "a graphics pipeline cannot have a compute shader");
    let patches = state.topology == Topology::PatchList;
    ensure!(
        [StageKind::TessellationControl, StageKind::TessellationEvaluation]
            .iter()
            .all(|s| stages.contains(s) == patches),
        "a patch list and the two tessellation shaders go together"
    );
    ensure!(!patches || state.patch_control_points > 0, "a patch needs control points");

    let [width, height] = state.size;
    ensure!(width > 0 && height > 0, "the framebuffer is empty");
    let mut targets = HashSet::new();
    for target in state.attachments() {
        let image = get(&job.images, target.image, "image")?;
        let (name, [w, h, _]) = (&image.name, image.level_size(target.level));
        ensure!(targets.insert((target.image, target.level)), "{name} is attached twice");
        ensure!(target.level < image.levels, "{name} has no mip level {}", target.level);
        ensure!(!matches!(image.kind, ImageKind::D1 | ImageKind::D1Array | ImageKind::D3), "{name} is not 2D");
        ensure!(w >= width && h >= height, "{name} is {w}x{h}, smaller than the framebuffer of {width}x{height}");
        let is_depth = state.depth_stencil == Some(*target);
        ensure!(image.format.is_color() != is_depth, "{name} has the wrong kind of format, {}", image.format);
    }
    let image = |target: &Attachment| &job.images[target.image];
    let samples: HashSet<_> =
        state.colors.iter().chain([&state.depth_stencil]).flatten().map(|t| image(t).samples).collect();
    ensure!(samples.len() <= 1, "its attachments differ in their number of samples");
    for (location, target) in state.resolves.iter().enumerate() {
        let Some(target) = target.as_ref().map(image) else { continue };
        let source = state.colors.get(location).and_then(Option::as_ref).map(image);
        ensure!(
            target.samples == 1 && source.is_some_and(|source| source.samples > 1 && source.format == target.format),
            "{} must have one sample, and resolve a multisampled attachment of its format",
            target.name
        );
    }
    let mut locations = HashSet::new();
    for Attribute { location, .. } in &state.attributes {
        ensure!(locations.insert(location), "vertex location {location} is given twice");
    }
    if let Some(Viewport { origin, size, depth_range }) = state.viewport {
        let finite = [origin, size, depth_range].as_flattened().iter().all(|value| value.is_finite());
        ensure!(finite && size[0] > 0.0, "the viewport needs finite numbers and a positive width");
    }
    Ok(())
}

pub(crate) fn command(job: &Job, command: &Command) -> Checked {
    match *command {
        Command::Dispatch { pipeline, .. } | Command::Step(Step { pipeline, .. }) => {
            let pipeline = get(&job.pipelines, pipeline, "pipeline")?;
            ensure!(pipeline.graphics.is_none(), "{} is not a compute pipeline", pipeline.name);
            if let Some(Groups::Indirect { buffer, offset }) = command.groups() {
                let Buffer { name, data, .. } = get(&job.buffers, buffer, "buffer")?;
                let fits = offset.is_multiple_of(4) && offset.saturating_add(12) <= data.len() as u64;
                ensure!(fits, "{name} has no three aligned words at byte {offset} for an indirect dispatch");
            }
        }
        Command::Draw(ref draw) => {
            let pipeline = get(&job.pipelines, draw.pipeline, "pipeline")?;
            check_draw(job, pipeline, draw).map_err(|why| format!("a draw with {}: {why}", pipeline.name))?;
        }
        Command::Clear { image, level, .. } => {
            let image = get(&job.images, image, "image")?;
            ensure!(level < image.levels, "{} has no mip level {level}", image.name);
        }
        Command::Copy { from, to } => check_copy(job, from, to)?,
        Command::Repeat { .. } | Command::Checkpoint(_) => {}
    }
    Ok(())
}

fn check_draw(job: &Job, pipeline: &Pipeline, draw: &Draw) -> Checked {
    let state = pipeline.graphics.as_ref().ok_or("it is not a graphics pipeline")?;
    ensure!(draw.vertex_buffers.len() == state.attributes.len(), "each vertex attribute needs one buffer");
    let end = u64::from(draw.first) + u64::from(draw.count);
    if let Some((buffer, width)) = draw.indices {
        let Buffer { name, data, .. } = get(&job.buffers, buffer, "buffer")?;
        ensure!(matches!(width, 1 | 2 | 4), "an index cannot have {width} bytes");
        ensure!(end * u64::from(width) <= data.len() as u64, "it reads {end} indices, past the end of {name}");
    }
    for (&buffer, attribute) in draw.vertex_buffers.iter().zip(&state.attributes) {
        let Buffer { name, data, .. } = get(&job.buffers, buffer, "buffer")?;
        let count = match (attribute.per_instance, draw.indices) {
            (true, _) => u64::from(draw.first_instance) + u64::from(draw.instances),
            (false, None) => end,
            // The indices decide, and a shader may write them.
            (false, Some(_)) => 1,
        };
        let last = count.saturating_sub(1).saturating_mul(attribute.stride.into());
        let reach = last.saturating_add(u64::from(attribute.offset) + attribute.format.element().stride as u64);
        ensure!(reach <= data.len() as u64, "it reads {count} values, past the end of {name}");
    }
    Ok(())
}

fn check_copy(job: &Job, from: Resource, to: Resource) -> Checked {
    let bytes = |resource| match resource {
        Resource::Buffer(buffer) => Ok(get(&job.buffers, buffer, "buffer")?.data.len() as u64),
        Resource::Image(image) => {
            get(&job.images, image, "image").map(|image| image.level_texels(0) * image.format.element().stride as u64)
        }
    };
    let (source, room) = (bytes(from)?, bytes(to)?);
    let fits = match (from, to) {
        (Resource::Image(from), Resource::Image(to)) => {
            let shape = |image: &Image| (image.kind, image.size, image.layers, image.samples, image.format);
            shape(&job.images[from]) == shape(&job.images[to])
        }
        (Resource::Image(image), _) | (_, Resource::Image(image)) => {
            let Image { name, format, samples, .. } = &job.images[image];
            ensure!(
                *samples == 1 && !(format.has_depth() && format.has_stencil()),
                "{name} has several samples, or both depth and stencil, so it cannot be copied to or from a buffer"
            );
            if from == Resource::Image(image) { source <= room } else { source >= room }
        }
        _ => source <= room,
    };
    ensure!(from != to, "{} is copied to itself", job.name(from));
    ensure!(fits, "{} cannot be copied to {}: their sizes or formats differ", job.name(from), job.name(to));
    Ok(())
}
