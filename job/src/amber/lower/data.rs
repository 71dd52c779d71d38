//! Where a script's buffers live in the job, and what refers to them: copies and expectations.

use std::collections::BTreeSet;

use super::Lowering;
use crate::amber::ast::{Action, Address, Data, Statement};
use crate::amber::expect::{self, Distance, Expectation, Subject, Test};
use crate::amber::lexer::Parsed;
use crate::check;
use crate::ensure::ensure;
use crate::job::{Buffer, Command, Image, Resource};
use crate::{Element, Numeric};

/// A script may bind one buffer as an image and as a buffer. It then lives in both, and each write is mirrored.
#[derive(Clone, Copy, Default)]
pub struct Home {
    buffer: Option<usize>,
    image: Option<usize>,
    pub is_written: bool,
}

impl Home {
    pub fn buffer(self) -> usize {
        self.buffer.expect("data that is used as a buffer has one")
    }

    pub fn image(self) -> usize {
        self.image.expect("data that is used as an image has one")
    }

    fn either(self) -> Resource {
        self.buffer.map_or_else(|| Resource::Image(self.image()), Resource::Buffer)
    }

    /// The copy that follows a write to the image or to the buffer.
    pub fn mirror(self, from_image: bool) -> Option<Command> {
        let (buffer, image) = (Resource::Buffer(self.buffer?), Resource::Image(self.image?));
        let (from, to) = if from_image { (image, buffer) } else { (buffer, image) };
        Some(Command::Copy { from, to })
    }
}

#[derive(Clone, Copy, Default)]
struct Uses {
    as_buffer: bool,
    as_image: bool,
    written: bool,
}

impl Lowering {
    fn uses(&self, statements: &[Statement]) -> Vec<Uses> {
        let mut uses = vec![Uses::default(); self.ast.data.len()];
        for pipeline in &self.ast.pipelines {
            for (data, as_image, writes) in
                pipeline.uses().chain(pipeline.push_constants.map(|data| (data, false, false)))
            {
                let uses = &mut uses[data];
                *if as_image { &mut uses.as_image } else { &mut uses.as_buffer } = true;
                uses.written |= writes;
            }
        }
        for &Address { target, holder, .. } in &self.ast.addresses {
            (uses[target].as_buffer, uses[target].written, uses[holder].as_buffer) = (true, true, true);
        }
        let nested = statements.iter().flat_map(|statement| match &statement.action {
            Action::Repeat(_, body) => &body[..],
            _ => std::slice::from_ref(statement),
        });
        for statement in nested {
            if let Action::Copy { from, to } = statement.action {
                let same_format = self.ast.data[from].ty.format == self.ast.data[to].ty.format;
                uses[to].as_image |= uses[from].as_image && !uses[to].as_buffer && same_format;
                uses[to].written = true;
            }
        }
        uses
    }

    pub(super) fn place_data(&mut self, statements: &[Statement]) -> Parsed {
        for (uses, data) in self.uses(statements).into_iter().zip(&mut self.ast.data) {
            self.line = data.line;
            let mut home = Home { is_written: uses.written, ..Home::default() };
            let as_buffer = uses.as_buffer || !uses.as_image;
            if uses.as_image {
                let image = image(data, as_buffer)?;
                let bytes = image.byte_size().saturating_mul(image.samples.into());
                self.ast.budget.spend(bytes.saturating_sub(if as_buffer { 0 } else { data.byte_size() }))?;
                check::image(&image)?;
                home.image = Some(self.job.images.len());
                self.job.images.push(image);
            }
            if as_buffer {
                let mut buffer = Buffer::new(&data.name, std::mem::take(&mut data.bytes));
                buffer.data.resize(data.byte_size() as usize, 0);
                // Whoever compares packed texels wants their channels.
                let channels =
                    data.ty.format.map(|format| format.element()).filter(|_| data.ty.element.fields.len() == 1);
                let fields = channels.map_or_else(|| data.ty.element.fields.clone(), |element| element.fields);
                buffer.element = Some(Element { stride: data.ty.element.stride, fields });
                home.buffer = Some(self.job.buffers.len());
                self.job.buffers.push(buffer);
            }
            self.homes.push(home);
        }
        self.place_addresses()
    }

    fn place_addresses(&mut self) -> Parsed {
        let mut taken = BTreeSet::new();
        for &Address { line, target, offset, holder, at } in &self.ast.addresses {
            self.line = line;
            let (home, offset, at) = (self.homes[target], u64::from(offset), u64::from(at));
            // No buffer is as large as the gap.
            let (address, target) = ((home.buffer() as u64 + 1) << 40, &mut self.job.buffers[home.buffer()]);
            ensure!(home.image.is_none(), "{} is used as an image, which has no address", target.name);
            ensure!(offset <= target.data.len() as u64, "{} has only {} bytes", target.name, target.data.len());
            target.address = Some(address);
            let is_free = taken.range((holder, at.saturating_sub(7))..(holder, at + 8)).next().is_none();
            taken.insert((holder, at));
            let Buffer { name, data, pointers, .. } = &mut self.job.buffers[self.homes[holder].buffer()];
            ensure!(is_free, "{name} already has an address at or near byte {at}");
            let place = data.get_mut(at as usize..at as usize + 8);
            let place = place.ok_or_else(|| format!("{name} has no room for an address of 8 bytes at byte {at}"))?;
            place.copy_from_slice(&(address + offset).to_le_bytes());
            pointers.push(at);
        }
        Ok(())
    }

    pub(super) fn copy(&self, from: usize, to: usize) -> impl Iterator<Item = Command> {
        let (source, target) = (self.homes[from], self.homes[to]);
        let (from, to) = match (source.image, target.image, target.buffer) {
            (Some(from), Some(to), None) if source.buffer.is_none() => (Resource::Image(from), Resource::Image(to)),
            _ => (source.either(), target.either()),
        };
        [Command::Copy { from, to }].into_iter().chain(target.mirror(false))
    }

    fn subject(&mut self, index: usize) -> Parsed<Subject> {
        let (data, resource) = (&self.ast.data[index], self.homes[index].either());
        let name = data.name.clone();
        ensure!(data.count > 0, "{name} is empty: no SIZE, DATA or pipeline gives it a size");
        if let Resource::Image(image) = resource {
            ensure!(self.job.images[image].is_readable(), "{name} is multisampled depth, which cannot be read");
        }
        self.ast.budget.spend(data.ty.cost() + 512)?;
        let picture = data.ty.format.zip(data.size.map(|size| size[0]));
        Ok(Subject { name, resource, element: data.ty.element.clone(), count: data.count as usize, picture })
    }

    pub(super) fn expectation(&mut self, data: usize, test: &Test<usize>) -> Parsed<Expectation> {
        let subject = self.subject(data)?;
        let Subject { name, element: Element { stride, fields }, count, .. } = &subject;
        let test = match test.clone() {
            Test::Values { offset, comparator, tolerances, values } => {
                let start = offset as usize;
                ensure!(
                    start.is_multiple_of(*stride),
                    "IDX counts bytes, and {start} is not a multiple of the element size, {stride}"
                );
                let end = start / stride + values.len().div_ceil(fields.len());
                ensure!(
                    end <= *count,
                    "the values reach byte {} of {name}, which has {}",
                    end * stride,
                    count * stride
                );
                Test::Values { offset, comparator, tolerances, values }
            }
            Test::Pixels { origin, size, color, tolerances } => {
                let picture =
                    subject.picture.zip(self.ast.data[data].size).filter(|((format, _), _)| format.is_color());
                let (_, [width, height, _]) = picture.ok_or_else(|| format!("{name} is not a colour image"))?;
                let [right, bottom] = [0, 1].map(|axis| u64::from(origin[axis]) + u64::from(size[axis]));
                ensure!(
                    right <= width.into() && bottom <= height.into(),
                    "the rectangle ends at ({right}, {bottom}), outside {name}, which is {width}x{height}"
                );
                Test::Pixels { origin, size, color, tolerances }
            }
            Test::Against(other, distance) => {
                let other = self.subject(other)?;
                let places = |element: &Element| -> Vec<_> {
                    element
                        .fields
                        .iter()
                        .map(|field| (field.bit_offset, field.bits, field.numeric == Numeric::Float))
                        .collect()
                };
                let same_type = *stride == other.element.stride && places(&subject.element) == places(&other.element);
                ensure!(same_type, "{name} and {} have different types", other.name);
                ensure!(*count == other.count, "{name} has {count} elements, but {} has {}", other.name, other.count);
                let defined = !matches!(distance, Distance::EarthMovers(_)) || expect::has_histogram(&subject.element);
                ensure!(defined, "histograms need unsigned channels of 8 bits");
                Test::Against(other, distance)
            }
        };
        Ok(Expectation { line: self.line, subject, test })
    }
}

/// The data as an image. An image has no padding, so `data` loses its own.
fn image(data: &mut Data, keep_bytes: bool) -> Parsed<Image> {
    let format = data.format()?;
    ensure!(data.count > 0, "{} is used as an image, but nothing gives it a size", data.name);
    let size = *data.size.get_or_insert([data.count.try_into().unwrap_or(u32::MAX), 1, 1]);
    let (padded, texel) = (data.ty.element.stride, format.element().stride);
    if padded != texel {
        ensure!(!keep_bytes, "{} has padding, so it cannot be both a buffer and an image", data.name);
        data.bytes = data.bytes.chunks_exact(padded).flat_map(|element| &element[..texel]).copied().collect();
        data.ty.element.stride = texel;
    }
    data.bytes.truncate(data.byte_size() as usize);
    let bytes = if keep_bytes { data.bytes.clone() } else { std::mem::take(&mut data.bytes) };
    let (kind, levels, samples) = (data.kind, data.levels, data.samples);
    Ok(Image { kind, size, levels, samples, data: bytes, ..Image::new(&data.name, format, 1, 1) })
}
