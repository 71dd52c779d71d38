//! One lane's use of an image.

use spvhone_job::{ImageKind as Shape, Numeric};

use super::Machine;
use super::faults::Detail;
use crate::code::{ImageKind, ImageStep, VIEW_SHIFT};
use crate::memory::{Place, Spot};
use crate::module::Site;
use crate::number::{Class, Num};
use crate::race::Use;
use crate::registers::{Flaw, Lane, Mark, Slot};
use crate::sampling::Lookup;
use crate::texture::{Texel, Texture};

/// The operands of a step in one lane.
struct Operands {
    coordinates: [f64; 4],
    gradients: [[f64; 4]; 2],
    offsets: [f64; 8],
    reference: Option<f64>,
    bias: Option<f64>,
    level: Option<f64>,
    least_level: Option<f64>,
    choice: i64,
    mark: Mark,
}

impl Operands {
    /// The byte of the texel at integer coordinates.
    fn texel(&self, texture: &Texture) -> Option<usize> {
        let count = texture.dimensions();
        let at =
            std::array::from_fn(
                |axis| if axis < count { (self.coordinates[axis] + self.offsets[axis]) as i64 } else { 0 },
            );
        let layer = if texture.is_layered() { self.coordinates[count] as i64 } else { 0 };
        texture.offset(self.level.unwrap_or(0.0) as i64, at, layer, self.choice)
    }
}

fn size(texture: &Texture, level: f64) -> Option<Texel> {
    let mut size = [0.0; 4];
    size[..3].copy_from_slice(&texture.levels.get(level as isize as usize)?.0.map(f64::from));
    size[texture.dimensions()] = (texture.layers / if texture.kind == Shape::CubeArray { 6 } else { 1 }).into();
    Some(size)
}

impl Machine<'_> {
    fn operands(&self, step: &ImageStep, lane: Lane) -> Operands {
        let mut mark = 0;
        let mut value = |(slot, num): (Slot, Num)| {
            let (bits, own) = self.registers.get(slot, lane);
            mark = own.max(mark);
            if num.is_float() { num.real(bits) } else { num.signed(bits) as f64 }
        };
        let mut list =
            |slots: &[(Slot, Num)]| std::array::from_fn(|index| slots.get(index).map_or(0.0, |&slot| value(slot)));
        let (coordinates, gradients) = (list(&step.coordinates), [list(&step.gradients[0]), list(&step.gradients[1])]);
        let offsets = std::array::from_fn(|index| step.offsets.get(index).map_or(0.0, |&slot| value(slot)));
        let [reference, bias, level, least_level, choice] =
            [step.reference, step.bias, step.level, step.least_level, step.choice].map(|slot| slot.map(&mut value));
        Operands {
            coordinates,
            gradients,
            offsets,
            reference,
            bias,
            level,
            least_level,
            choice: choice.unwrap_or(0.0) as i64,
            mark,
        }
    }

    pub(super) fn image(&mut self, site: Site, step: &ImageStep, lane: Lane) {
        let operands = self.operands(step, lane);
        let [image, sampler] = [step.image, step.sampler]
            .map(|slot| self.pointer(site, slot, lane).map(|own| (own >> VIEW_SHIFT) as usize));
        let views = image
            .zip(sampler)
            .filter(|&(image, sampler)| image.max(sampler) < self.views.len() && self.views[image].texture.is_some());
        let (texel, mark) = match (step.kind, views) {
            (ImageKind::Write, Some((view, _))) => return self.write_texel(site, step, lane, view, &operands),
            (ImageKind::Write, None) => return,
            (ImageKind::Pointer, _) => {
                return self.texel_pointer(site, step, lane, views.map(|views| views.0), &operands);
            }
            (_, None) => ([0.0; 4], 0),
            (ImageKind::Sample | ImageKind::Gather | ImageKind::Fetch, _) if self.cx.world.is_some() => {
                self.has_guessed = true;
                ([if step.num.is_float() { 0.5 } else { 1.0 }; 4], 0)
            }
            (ImageKind::Fetch, Some((view, _))) => self.fetch(site, lane, view, &operands),
            (_, Some((view, sampler))) => self
                .look_up(step, view, sampler, &operands)
                .map_or(([0.0; 4], Flaw::Undefined.at(site)), |texel| (texel, 0)),
        };
        for (&slot, value) in step.values.iter().zip(texel) {
            self.registers.set(slot, lane, (step.num.encode(value), mark.max(operands.mark)));
        }
        // A double does not hold every integer of 64 bits.
        if let Some((view, _)) =
            views.filter(|_| step.kind == ImageKind::Fetch && step.num.bits == 64 && self.cx.world.is_none())
            && let Some((spot, 8)) = self.spot(view, &operands)
            && let Some(&bytes) = self.cx.memory.stores[spot.store].bytes[spot.at as usize..].first_chunk()
        {
            self.registers.set(step.values[0], lane, (u64::from_le_bytes(bytes), operands.mark));
        }
    }

    fn texture(&self, view: usize) -> &Texture {
        self.views[view].texture.as_ref().expect("it was checked")
    }

    fn spot(&self, view: usize, operands: &Operands) -> Option<(Spot, usize)> {
        let (own, texture) = (&self.views[view], self.texture(view));
        Some((
            Spot { view: Some(view), store: own.store, at: own.base + operands.texel(texture)? as u64 },
            texture.codec.stride,
        ))
    }

    fn look_up(&self, step: &ImageStep, view: usize, sampler: usize, operands: &Operands) -> Option<Texel> {
        let (texture, &Operands { coordinates, reference, offsets, .. }) = (self.texture(view), operands);
        let (bytes, sampler) = (&self.cx.memory.stores[self.views[view].store].bytes, &self.views[sampler].sampler);
        let lookup = Lookup {
            texture,
            sampler,
            bytes,
            coordinates,
            reference,
            offset: [0, 1, 2].map(|axis| offsets[axis] as i64),
        };
        let level =
            || operands.level.unwrap_or_else(|| lookup.level(operands.gradients)) + operands.bias.unwrap_or(0.0);
        Some(match step.kind {
            ImageKind::Size => size(texture, operands.level.unwrap_or(0.0))?,
            ImageKind::Levels => [texture.levels.len() as f64; 4],
            ImageKind::Samples => [texture.samples.into(); 4],
            ImageKind::Lod => [lookup.clamped(level()), level(), 0.0, 0.0],
            ImageKind::Gather => std::array::from_fn(|corner| {
                let own = Lookup { offset: [offsets[2 * corner] as i64, offsets[2 * corner + 1] as i64, 0], ..lookup };
                (if step.offsets.len() == 8 { own.corner(3) } else { lookup.corner(corner) })
                    [operands.choice as usize % 4]
            }),
            _ => lookup.sample(operands.least_level.map_or(level(), |least| level().max(least))),
        })
    }

    fn fetch(&mut self, site: Site, lane: Lane, view: usize, operands: &Operands) -> (Texel, Mark) {
        let Some((spot, stride)) = self.spot(view, operands) else {
            let (zero, is_buffer) =
                (self.texture(view).codec.complete([0.0; 4]), self.cx.memory.is_buffer(self.views[view].store));
            self.details.insert((site, lane), Detail::Texel(view, operands.coordinates.map(|along| along as i64)));
            let is_robust = self.cx.memory.is_robust[usize::from(!is_buffer)];
            let flaw = if is_robust { Flaw::Domain } else { Flaw::Undefined };
            return (zero, if is_robust && !self.cx.memory.distrusts_robustness { 0 } else { flaw.at(site) });
        };
        self.note(site, lane, spot, stride as u64, Use::Read, false);
        (self.texture(view).codec.read(&self.cx.memory.stores[spot.store].bytes[spot.at as usize..]), 0)
    }

    /// A write outside the image does nothing, which shaders count on.
    fn write_texel(&mut self, site: Site, step: &ImageStep, lane: Lane, view: usize, operands: &Operands) {
        if operands.mark != 0 {
            self.bad_pointer(site, lane, operands.mark);
        }
        let Some((spot, stride)) = self.spot(view, operands).filter(|_| !self.is_helper(lane)) else { return };
        let (codec, mut texel, mut mark) = (&self.texture(view).codec, [0.0, 0.0, 0.0, 1.0], 0);
        let class = if codec.numeric() == Numeric::Sint { Class::Sint } else { Class::Uint };
        let num = if step.num.is_float() { step.num } else { Num { class, ..step.num } };
        for (channel, &slot) in step.values.iter().enumerate().filter(|&(channel, _)| codec.has(channel)) {
            let (bits, own) = self.registers.get(slot, lane);
            (texel[channel], mark) = (num.value(bits), own.max(mark));
        }
        let mut bytes = [0; 32];
        codec.write(&mut bytes, texel, 0xf);
        if num.bits == 64 {
            bytes[..8].copy_from_slice(&self.registers.get(step.values[0], lane).0.to_le_bytes());
        }
        if mark != 0 {
            self.undefined_output(site, lane, mark, spot);
        }
        if let Some(world) = &mut self.cx.world {
            let place = Place::Bound(self.views[view].variable, self.views[view].index, spot.at);
            world.access(place, 8, Some((texel[0].to_bits(), true)), false);
            return;
        }
        let place = spot.at as usize..spot.at as usize + stride;
        let old = &mut self.cx.memory.stores[spot.store].bytes[place];
        let what = if *old == bytes[..stride] { Use::Rewrite } else { Use::Write };
        old.copy_from_slice(&bytes[..stride]);
        self.note(site, lane, spot, stride as u64, what, false);
    }

    fn texel_pointer(&mut self, site: Site, step: &ImageStep, lane: Lane, view: Option<usize>, operands: &Operands) {
        let offset =
            view.and_then(|view| Some((view as u64) << VIEW_SHIFT | operands.texel(self.texture(view))? as u64));
        self.details.extend(
            view.filter(|_| offset.is_none())
                .map(|view| ((site, lane), Detail::Texel(view, operands.coordinates.map(|along| along as i64)))),
        );
        self.registers.set(
            step.values[0],
            lane,
            offset.map_or((0, Flaw::Stray.at(site)), |pointer| (pointer, operands.mark)),
        );
    }
}
