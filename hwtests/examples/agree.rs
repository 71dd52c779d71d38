//! Checks on a device that a tuned shader still does what the plain one does. The same calls go in a `#[test]`.
//!
//!     cargo run --example agree

use spvhone_hwtests::{assert_agree, assert_optimized_agrees};

const PLAIN: &str = "#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Values { float values[]; };
void main() {
    float x = values[gl_GlobalInvocationID.x];
    values[gl_GlobalInvocationID.x] = 4.0 * x * x * x + 3.0 * x * x + 2.0 * x + 1.0;
}";

fn main() -> std::io::Result<()> {
    let folder = tempfile::tempdir()?;
    let [plain, horner] = ["plain.comp", "horner.comp"].map(|name| folder.path().join(name));
    std::fs::write(&plain, PLAIN)?;
    std::fs::write(
        &horner,
        PLAIN.replace("4.0 * x * x * x + 3.0 * x * x + 2.0 * x", "((4.0 * x + 3.0) * x + 2.0) * x"),
    )?;

    assert_agree(&plain, &horner, "--buffer values:len=4096,range=0..10 --ulp 8");
    assert_optimized_agrees(&horner, "");
    println!("the shaders agree");
    Ok(())
}
