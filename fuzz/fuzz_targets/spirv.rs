//! Any words are optimized or refused, without a panic.

#![no_main]

use spvhone_backend::{Level, Options, TargetKind, optimize};

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

/// Changes one instruction and keeps the others whole, which changes of bytes seldom do.
fn edit(words: &[u32], seed: u32) -> Option<Vec<u32>> {
    let (header, mut rest) = words.split_at_checked(5)?;
    let mut instructions = Vec::new();
    while let Some(first) = rest.first() {
        let instruction;
        (instruction, rest) = rest.split_at_checked((*first as usize >> 16).max(1))?;
        instructions.push(instruction.to_vec());
    }
    let mut state = u64::from(seed);
    let mut below = |count: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        ((state >> 33) as usize).checked_rem(count)
    };
    let at = below(instructions.len())?;
    let other = instructions[below(instructions.len())?].clone();
    let operand = below(instructions[at].len())?;
    match below(8)? {
        0 => _ = instructions.remove(at),
        1 => instructions.insert(at, other),
        2 => instructions.swap(at, at.checked_sub(1)?),
        3 => instructions[at][0] = instructions[at][0] & !0xffff | other[0] & 0xffff,
        4 => instructions[at].truncate(operand.max(1)),
        // An operand of the same place in a like instruction is often of the right kind.
        5 | 6 => {
            let mut like = instructions[at + 1..].iter().chain(&instructions).filter(|i| i[0] == instructions[at][0]);
            instructions[at][operand] = like.nth(below(4)?)?[operand];
        }
        _ => instructions[at][operand] = other[below(other.len())?],
    }
    for instruction in &mut instructions {
        instruction[0] = (instruction.len() as u32) << 16 | instruction[0] & 0xffff;
    }
    Some([header, &instructions.concat()].concat())
}

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let edited = edit(&words(&data[..size]), seed).filter(|words| seed % 4 != 0 && 4 * words.len() <= max_size);
    let Some(edited) = edited else { return libfuzzer_sys::fuzzer_mutate(data, size, max_size) };
    data.as_chunks_mut().0.iter_mut().zip(&edited).for_each(|(bytes, word)| *bytes = word.to_le_bytes());
    4 * edited.len()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut options = Options::default();
    let words = words(bytes);
    options.strict = true;
    // The generator's word means nothing to the reader, so it can choose the passes.
    match words.get(2).map_or(0, |generator| generator % 4) {
        0 => options.level = Level::Size,
        1 => options.target = TargetKind::Generic,
        _ => options.target = TargetKind::Cpu,
    }
    _ = optimize(&words, &options);
});
