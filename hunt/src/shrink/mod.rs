//! The search for a smaller module that still has a property.

mod edits;
mod guards;
mod module;
mod tidy;

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use edits::{Edit, KINDS};
use module::Module;

/// The number of instructions in a module's functions, labels included.
pub fn instructions(words: &[u32]) -> usize {
    spvhone_job::words::instructions(words).skip_while(|&(op, _)| op != Some(spirv::Op::Function)).count()
}

/// Edits a module for as long as `holds` accepts the results, or until it gives `None`. It must refuse invalid ones.
pub fn shrink(words: &[u32], holds: &mut dyn FnMut(&[u32]) -> Option<bool>) -> Result<Vec<u32>, String> {
    let module = Module::parse(words)?;
    let mut search = Search {
        module,
        words: words.to_vec(),
        holds,
        tidies: true,
        tried: HashSet::new(),
        hasher: RandomState::new(),
    };
    search.run();
    Ok(search.words)
}

struct Search<'a> {
    module: Module,
    words: Vec<u32>,
    holds: &'a mut dyn FnMut(&[u32]) -> Option<bool>,
    /// Whether dead values and needless blocks go with each edit. Some faults need them.
    tidies: bool,
    tried: HashSet<u64>,
    hasher: RandomState,
}

impl Search<'_> {
    fn run(&mut self) -> Option<()> {
        self.tidies = self.candidate(&[]).words() == self.words || self.attempt(&[])?;
        // Chunks of edits that halve from round to round, then single edits until none helps.
        let mut parts = 2;
        loop {
            let (before, mut all_single) = (self.words.len(), true);
            for (index, kind) in KINDS.iter().enumerate() {
                // The finer kinds wait until the coarser ones have been tried in small chunks.
                if parts > 4 * index.saturating_sub(4) {
                    all_single &= self.round(*kind, parts)?;
                } else {
                    all_single = false;
                }
            }
            if all_single && self.words.len() >= before {
                return Some(());
            }
            parts = parts.saturating_mul(3);
        }
    }

    /// Tries a kind's edits in about `parts` chunks. Returns whether those were single edits.
    fn round(&mut self, kind: fn(&Module) -> Vec<Edit>, parts: usize) -> Option<bool> {
        let mut edits = kind(&self.module);
        let size = edits.len().div_ceil(parts).max(1);
        let mut at = 0;
        while at < edits.len() {
            let chunk = edits[at..edits.len().min(at + size)].to_vec();
            if self.attempt(&chunk)? {
                edits = kind(&self.module);
            } else {
                at += size;
            }
        }
        Some(size == 1)
    }

    fn candidate(&self, edits: &[Edit]) -> Module {
        let mut module = self.module.clone();
        let types: HashMap<_, _> = module.code().filter_map(|value| value.result_id.zip(value.result_type)).collect();
        for edit in edits {
            edit.apply(&mut module);
        }
        tidy::mend(&mut module, &types);
        if self.tidies {
            tidy::straighten(&mut module);
        }
        tidy::sweep(&mut module, self.tidies);
        module
    }

    /// Whether the edits were kept.
    fn attempt(&mut self, edits: &[Edit]) -> Option<bool> {
        let module = self.candidate(edits);
        let words = module.words();
        // The bound in the header grows with each new constant, and tells nothing.
        let kept = words[5..] != self.words[5..]
            && tidy::endless_loops(&module) <= tidy::endless_loops(&self.module)
            && self.tried.insert(self.hasher.hash_one(&words[5..]))
            && (self.holds)(&words)?;
        if kept {
            (self.module, self.words) = (module, words);
        }
        Some(kept)
    }
}
