//! Makes a block for what each device address among the inputs reaches.

use spvhone_job::reflect::Interface;

use super::block::Block;
use super::fill::Noise;
use super::leaf::Points;
use crate::Error;

/// The most blocks that are reached through addresses.
const MAX_TARGETS: usize = 256;

/// The most buffers that one member points to, through all the arrays around it; and the nodes of a list or a tree.
const MAX_COPIES: u64 = 16;

/// Adds the targets of the blocks' addresses, and of the addresses in those.
pub(super) fn add_targets(
    blocks: &mut Vec<Block>,
    interface: &Interface,
    noise: Noise,
    frame: Option<[u32; 2]>,
) -> Result<(), Error> {
    // For each block, the pointer type that it is the target of, and the block that points to it.
    let mut origins: Vec<Option<(u32, usize)>> = vec![None; blocks.len()];
    let (limit, mut next) = (blocks.len() + MAX_TARGETS, 0..);
    while let Some(holder) = next.next().filter(|&holder| holder < blocks.len()) {
        if blocks[holder].binding.as_ref().is_some_and(|binding| !binding.used) {
            continue;
        }
        let leaves = blocks[holder].leaves.iter().enumerate();
        let pointers: Vec<_> = leaves.filter_map(|(index, leaf)| Some((index, leaf.pointer?))).collect();
        let lineage: Vec<_> = std::iter::successors(Some(holder), |&block| Some(origins[block]?.1)).collect();
        let lineage: Vec<_> = lineage.into_iter().filter_map(|block| Some((origins[block]?.0, block))).collect();
        let ancestor = |pointer| lineage.iter().find(|&&(its, _)| its == pointer).map(|&(_, block)| block);
        let count = |block: &Block, leaf: usize| block.leaves[leaf].addresses().unwrap_or(MAX_COPIES);
        let links = pointers.iter().filter(|&&(_, pointer)| ancestor(pointer).is_some());
        let (links, mut first_link) = (links.map(|&(leaf, _)| count(&blocks[holder], leaf)).sum(), 1);
        if lineage.first().is_some_and(|&(own, _)| pointers.iter().any(|&(_, pointer)| pointer == own)) {
            blocks[holder].copies = MAX_COPIES as u32;
        }
        for (leaf, pointer) in pointers {
            let count = count(&blocks[holder], leaf);
            let points = if let Some(block) = ancestor(pointer) {
                // Numbered as in a heap, so that every path ends.
                first_link += count;
                Points { block, copies: blocks[block].copies, first: first_link - count, step: links, ends: true }
            } else {
                let name = blocks[holder].leaf_names(&blocks[holder].leaves[leaf]);
                let pointee = interface.pointees.get(&pointer).filter(|_| blocks.len() < limit).ok_or_else(|| {
                    Error::Unsupported(format!("{} is past the limit of {MAX_TARGETS} device addresses", name[0]))
                })?;
                let copies = count.saturating_mul(blocks[holder].copies.into()).min(MAX_COPIES) as u32;
                blocks.push(Block::target(blocks.len(), name, &pointee.block, copies, noise, frame)?);
                origins.push(Some((pointer, holder)));
                Points { block: blocks.len() - 1, copies, first: 0, step: count, ends: false }
            };
            blocks[holder].leaves[leaf].points = Some(points);
        }
    }
    Ok(())
}
