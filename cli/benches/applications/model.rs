//! A two-layer Llama with seeded random weights and no tokenizer, as a GGUF file of version 3.

const WIDTH: u64 = 1024;
const HIDDEN: u64 = 2816;
const HEADS: u64 = 16;
const KV_HEADS: u64 = 4;
const LAYERS: u64 = 2;
const VOCABULARY: u64 = 2048;

/// Tensors start at multiples of this, which all of our sizes are.
const ALIGNMENT: usize = 32;

fn text(text: &str) -> Vec<u8> {
    [&(text.len() as u64).to_le_bytes(), text.as_bytes()].concat()
}

/// Each is a key, the number of its type, and its value.
fn settings() -> Vec<Vec<u8>> {
    let setting = |key: &str, kind: u32, value: &[u8]| [&text(key), &kind.to_le_bytes()[..], value].concat();
    let counts = [
        ("context_length", 512),
        ("embedding_length", WIDTH),
        ("feed_forward_length", HIDDEN),
        ("block_count", LAYERS),
        ("attention.head_count", HEADS),
        ("attention.head_count_kv", KV_HEADS),
        ("vocab_size", VOCABULARY),
    ];
    let counts = counts.map(|(key, count)| setting(&format!("llama.{key}"), 4, &(count as u32).to_le_bytes()));
    let others = [
        setting("general.architecture", 8, &text("llama")),
        setting("tokenizer.ggml.model", 8, &text("none")),
        setting("llama.attention.layer_norm_rms_epsilon", 6, &1e-5f32.to_le_bytes()),
    ];
    [&others[..], &counts].concat()
}

/// Names and shapes, with the length of a row first.
fn tensors() -> Vec<(String, Vec<u64>)> {
    let shared = WIDTH * KV_HEADS / HEADS;
    let own: [(_, &[u64]); 9] = [
        ("attn_q", &[WIDTH, WIDTH]),
        ("attn_k", &[WIDTH, shared]),
        ("attn_v", &[WIDTH, shared]),
        ("attn_output", &[WIDTH, WIDTH]),
        ("ffn_gate", &[WIDTH, HIDDEN]),
        ("ffn_up", &[WIDTH, HIDDEN]),
        ("ffn_down", &[HIDDEN, WIDTH]),
        ("attn_norm", &[WIDTH]),
        ("ffn_norm", &[WIDTH]),
    ];
    let ends: [(_, &[u64]); 3] =
        [("token_embd", &[WIDTH, VOCABULARY]), ("output", &[WIDTH, VOCABULARY]), ("output_norm", &[WIDTH])];
    let layers = (0..LAYERS).flat_map(|layer| own.map(|(name, shape)| (format!("blk.{layer}.{name}"), shape)));
    let all = ends.map(|(name, shape)| (name.to_owned(), shape)).into_iter().chain(layers);
    all.map(|(name, shape)| (name + ".weight", shape.to_vec())).collect()
}

pub fn gguf() -> Vec<u8> {
    let (settings, tensors, mut data, mut state) = (settings(), tensors(), Vec::new(), 1u64);
    let counts = [tensors.len(), settings.len()].map(|count| (count as u64).to_le_bytes()).concat();
    let mut file = [&b"GGUF"[..], &3u32.to_le_bytes(), &counts, &settings.concat()].concat();
    for (name, shape) in tensors {
        let (is_matrix, count) = (shape.len() == 2, shape.iter().product());
        file.extend(text(&name).into_iter().chain((shape.len() as u32).to_le_bytes()));
        file.extend(shape.iter().flat_map(|length| length.to_le_bytes()));
        // The type is 1 for halves, and 0 for floats.
        file.extend(u32::from(is_matrix).to_le_bytes().into_iter().chain((data.len() as u64).to_le_bytes()));
        for _ in 0..count {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
            // Halves of either sign from 1/64 to 1/16, so that a row's sum stays near 1.
            let half = ((state >> 48) as u16 & 0x87ff) + (9 << 10);
            if is_matrix { data.extend(half.to_le_bytes()) } else { data.extend(1f32.to_le_bytes()) }
        }
    }
    file.resize(file.len().next_multiple_of(ALIGNMENT), 0);
    [file, data].concat()
}
