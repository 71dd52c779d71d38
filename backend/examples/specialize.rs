//! Parses a shader once, and cuts it down for several sets of spec constants at once, as an engine does when it
//! creates pipelines.
//!
//!     cargo run -p spvhone-backend --example specialize

use spvhone_backend::{Options, Shader, frontend};

const SOURCE: &str = "#version 450
layout(constant_id = 0) const int TAPS = 1;
layout(constant_id = 1) const bool GAMMA = false;
layout(binding = 0) uniform sampler2D image;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() {
    vec4 sum = vec4(0);
    for (int i = 0; i < TAPS; i++) sum += texture(image, uv + vec2(i, 0) / 512) / TAPS;
    color = GAMMA ? pow(sum, vec4(1 / 2.2)) : sum;
}";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let words = frontend::compile("blur.frag".as_ref(), SOURCE.as_bytes(), &Default::default())?.words;
    let shader = Shader::parse(&words)?;
    let variant = |taps: u32, gamma: bool| {
        let mut options = Options::default();
        options.spec_constants = vec![(0, taps.to_string()), (1, gamma.to_string())];
        shader
            .optimize(&options)
            .map(|optimized| format!("{taps} taps, gamma {gamma}: {} words", optimized.words.len()))
    };
    std::thread::scope(|scope| {
        for thread in [(1, false), (3, false), (5, true)].map(|(taps, gamma)| scope.spawn(move || variant(taps, gamma)))
        {
            println!("{}", thread.join().expect("the optimizer does not panic")?);
        }
        Ok(())
    })
}
