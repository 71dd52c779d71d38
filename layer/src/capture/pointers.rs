//! Finds the device addresses in a captured job, and keeps only the memory that they reach.
//!
//! A shader may take an address from any two words, so each pair that points into a buffer of the application counts as
//! one. Addresses are given new values that say nothing of the device.

use spvhone_job::capture::Dispatch;
use spvhone_job::{AddressMap, Descriptor, Resource};

use super::regions::Region;

struct Scanner {
    found: AddressMap,
    /// For each window, its region and its offset there.
    windows: Vec<(usize, u64)>,
    /// The regions in the order in which they were reached.
    reached: Vec<usize>,
    /// For each region, whether it is among those, and whether an address points into it.
    marks: Vec<(bool, bool)>,
}

fn new_address(region: usize) -> u64 {
    (region as u64 + 1) << 40
}

impl Scanner {
    /// Rewrites the addresses in some bytes, and returns their offsets.
    fn scan(&mut self, bytes: &mut [u8]) -> Vec<u64> {
        let (mut offsets, mut at) = (Vec::new(), 0);
        while let Some(pair) = bytes.get_mut(at..).and_then(<[u8]>::first_chunk_mut) {
            if let Some((window, offset)) = self.found.find(u64::from_le_bytes(*pair)) {
                let (region, start) = self.windows[window];
                *pair = (new_address(region) + start + offset).to_le_bytes();
                self.reached.extend((!self.marks[region].0).then_some(region));
                self.marks[region] = (true, true);
                offsets.push(at as u64);
                at += 4;
            }
            at += 4;
        }
        offsets
    }
}

/// The job's first buffers are the regions.
pub fn follow(dispatch: &mut Dispatch, regions: &[Region]) {
    let windows = || {
        regions.iter().enumerate().flat_map(|(index, region)| region.windows.iter().map(move |window| (index, window)))
    };
    if windows().next().is_none() {
        return;
    }
    let Dispatch { job, outputs, .. } = dispatch;
    let marks: Vec<_> =
        (0..job.buffers.len()).map(|index| (regions.get(index).is_none_or(|region| region.is_bound), false)).collect();
    let mut scanner = Scanner {
        found: AddressMap::new(windows().map(|(_, &(address, size, _))| (Some(address), size))),
        windows: windows().map(|(region, &(.., offset))| (region, offset)).collect(),
        reached: (0..marks.len()).filter(|&index| marks[index].0).collect(),
        marks,
    };
    let pipeline = &mut job.pipelines[0];
    pipeline.push_pointers = scanner.scan(&mut pipeline.push_constants);
    let mut next = 0..;
    while let Some(&index) = next.next().and_then(|place| scanner.reached.get(place)) {
        let buffer = &mut job.buffers[index];
        buffer.pointers = scanner.scan(&mut buffer.data);
        buffer
            .pointers
            .extend(outputs.get_mut(&Resource::Buffer(index)).map(|after| scanner.scan(after)).unwrap_or_default());
        buffer.pointers.sort_unstable();
        buffer.pointers.dedup_by(|later, earlier| *later < *earlier + 8);
    }

    let numbers: Vec<_> = scanner
        .marks
        .iter()
        .scan(0, |count, mark| Some(std::mem::replace(count, *count + usize::from(mark.0))))
        .collect();
    for descriptor in pipeline.bindings.iter_mut().flat_map(|binding| &mut binding.descriptors) {
        if let Descriptor::Buffer { buffer, .. } | Descriptor::TexelRange { buffer, .. } = descriptor {
            *buffer = numbers[*buffer];
        }
    }
    let renumber = |(resource, after)| match resource {
        Resource::Buffer(index) => scanner.marks[index].0.then(|| (Resource::Buffer(numbers[index]), after)),
        image => Some((image, after)),
    };
    *outputs = std::mem::take(outputs).into_iter().filter_map(renumber).collect();
    let mut marks = scanner.marks.iter().enumerate();
    job.buffers.retain_mut(|buffer| {
        let Some((index, &(is_reached, is_addressed))) = marks.next() else { return false };
        buffer.address = is_addressed.then(|| new_address(index));
        is_reached
    });
}
