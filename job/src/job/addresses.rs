//! Device addresses, from one placing of the buffers to another.

/// Where buffers lie.
#[derive(Clone, Debug, Default)]
pub struct AddressMap {
    /// By buffer.
    addresses: Vec<Option<u64>>,
    /// The address, the size and the index of those that have an address, in that order.
    sorted: Vec<(u64, u64, usize)>,
}

impl AddressMap {
    /// From each buffer's address and size.
    pub fn new(buffers: impl Iterator<Item = (Option<u64>, u64)>) -> Self {
        let mut map = AddressMap::default();
        for (index, (address, size)) in buffers.enumerate() {
            map.addresses.push(address);
            map.sorted.extend(address.map(|address| (address, size, index)));
        }
        map.sorted.sort_unstable();
        map
    }

    /// The buffer that an address points into, or else to the end of, and the offset in it.
    pub fn find(&self, address: u64) -> Option<(usize, u64)> {
        let &(start, size, buffer) = self.sorted[..self.sorted.partition_point(|placed| placed.0 <= address)].last()?;
        (address - start <= size).then_some((buffer, address - start))
    }

    /// The buffer that starts nearest to an address, if within 4 GiB, and the distance from there.
    pub fn nearest(&self, address: u64) -> Option<(usize, i64)> {
        let all = self.sorted.iter().map(|&(start, _, buffer)| (buffer, address.wrapping_sub(start) as i64));
        let within = self.find(address).map(|(buffer, offset)| (buffer, offset as i64));
        within.or_else(|| all.min_by_key(|near| near.1.unsigned_abs()).filter(|near| near.1.unsigned_abs() >> 32 == 0))
    }

    /// Two buffers that share an address.
    pub fn overlap(&self) -> Option<(usize, usize)> {
        let pair = self.sorted.windows(2).find(|pair| pair[1].0 - pair[0].0 < pair[0].1.max(1))?;
        Some((pair[0].2, pair[1].2))
    }

    /// Makes the pointers at these offsets, which must lie in `bytes`, point to the same places of `other`.
    pub fn translate(&self, other: &AddressMap, bytes: &mut [u8], pointers: &[u64]) {
        for &at in pointers {
            let pointer = bytes[at as usize..].first_chunk_mut().expect("the job was checked");
            if let Some((buffer, offset)) = self.find(u64::from_le_bytes(*pointer))
                && let Some(address) = other.addresses[buffer]
            {
                *pointer = (address + offset).to_le_bytes();
            }
        }
    }
}
