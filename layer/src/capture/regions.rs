//! Turns the ranges of buffers that a dispatch can reach into the buffers of a job. Ranges that overlap in memory become
//! one buffer if any of them can be written, whether or not they come through the same `VkBuffer`.

use std::sync::Arc;

use ash::vk::Handle;
use spvhone_job::ADDRESS_ALIGNMENT;

use super::resources::{Buffer, Memory};

pub struct Range {
    pub buffer: Arc<Buffer>,
    _memory: Option<Arc<Memory>>,
    pub offset: u64,
    pub size: u64,
    is_writable: bool,
    /// Of a buffer that is not bound, but that an address may reach.
    address: Option<u64>,
    /// Its memory, or a sparse buffer itself, and its first byte there.
    place: ((bool, u64), u64),
}

impl Range {
    /// `size` may reach past the end, as `VK_WHOLE_SIZE` does.
    pub fn new(
        buffer: Arc<Buffer>,
        offset: u64,
        size: u64,
        is_writable: bool,
        address: Option<u64>,
    ) -> Result<Range, String> {
        if !buffer.known.can_copy {
            return Err("it binds a buffer that cannot be copied from".into());
        }
        let size = size.min(buffer.known.size.saturating_sub(offset));
        let (memory, start) = buffer.known.place.get()?.unzip();
        let space = memory.as_ref().map_or((false, buffer.raw.as_raw()), |memory| (true, memory.raw.as_raw()));
        Ok(Range {
            place: (space, start.unwrap_or(0) + offset),
            buffer,
            _memory: memory,
            offset,
            size,
            is_writable,
            address,
        })
    }

    fn end(&self) -> u64 {
        self.place.1 + self.size
    }
}

/// One buffer of the job.
#[derive(Default)]
pub struct Region {
    /// The zeros before its contents, which give its addresses the alignment that they had.
    pub padding: u64,
    /// Its contents, one after the other: a range, and the offset in that range's buffer and the length of a part.
    pub parts: Vec<(usize, u64, u64)>,
    pub is_writable: bool,
    /// The address, the size and the offset here of each buffer that addresses reach.
    pub windows: Vec<(u64, u64, u64)>,
    pub is_bound: bool,
}

/// The regions, those with a bound range first, and for each range its region and its offset there.
pub fn merge(ranges: &[Range]) -> (Vec<Region>, Vec<(usize, u64)>) {
    let mut order: Vec<_> = (0..ranges.len()).collect();
    order.sort_by_key(|&index| (ranges[index].place, ranges[index].size));
    let (mut groups, mut reach) = (Vec::<Vec<usize>>::new(), None);
    for index in order {
        let Range { place: (space, start), .. } = ranges[index];
        match (groups.last_mut(), reach) {
            (Some(group), Some((other, end))) if other == space && start < end => group.push(index),
            _ => groups.push(vec![index]),
        }
        reach = reach.max(Some((space, ranges[index].end())));
    }
    // Apart, they need no offsets, which another device may not allow.
    let split = |group: Vec<usize>| match group.iter().any(|&index| ranges[index].is_writable) {
        true => vec![group],
        false => group
            .chunk_by(|&a, &b| (ranges[a].place, ranges[a].size) == (ranges[b].place, ranges[b].size))
            .map(Vec::from)
            .collect(),
    };
    let mut groups: Vec<_> = groups.into_iter().flat_map(split).collect();
    groups.sort_by_key(|group| group.iter().copied().min());

    let mut places = vec![(0, 0); ranges.len()];
    let region = |(number, group): (usize, Vec<usize>)| {
        let (start, mut region) = (ranges[group[0]].place.1, Region::default());
        let address =
            group.iter().find_map(|&index| Some(ranges[index].address?.wrapping_sub(ranges[index].place.1 - start)));
        region.padding = address.unwrap_or(0) % ADDRESS_ALIGNMENT;
        let mut covered = start;
        for index in group {
            let (range, offset) = (&ranges[index], region.padding + ranges[index].place.1 - start);
            places[index] = (number, offset);
            if range.end() > covered {
                region.parts.push((index, range.offset + covered - range.place.1, range.end() - covered));
                covered = range.end();
            }
            region.windows.extend(range.address.map(|address| (address, range.size, offset)));
            region.is_writable |= range.is_writable;
            region.is_bound |= range.address.is_none();
        }
        region
    };
    (groups.into_iter().enumerate().map(region).collect(), places)
}
