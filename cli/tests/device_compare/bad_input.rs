//! Bad flags and files get a message and exit code 2, without allocating what they claim.

use std::process::Command;

use rstest::rstest;

use crate::inputs::{npy, png};
use crate::{DOUBLE, Folder, assert_says, printed};

const SAMPLE: &str = "#version 450
layout(binding = 0) uniform sampler2D photo;
layout(location = 0) out vec4 color;
void main() { color = texture(photo, vec2(0.5)); }";

const MANY: &str = "#version 450
layout(binding = 0) buffer Block { int x[]; } data[3];
void main() { data[0].x[0] = 1; }";

/// Has no `OpFunctionEnd`.
const INVALID: &str = "OpCapability Shader\nOpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %main \"main\"
OpExecutionMode %main LocalSize 1 1 1\n%void = OpTypeVoid\n%type = OpTypeFunction %void
%main = OpFunction %void None %type\n%entry = OpLabel\nOpReturn\n";

/// A PNG file whose header claims another size.
fn png_claiming(side: u32) -> Vec<u8> {
    let mut file = Vec::new();
    drop(png::Encoder::new(&mut file, side, side).write_header().unwrap());
    [&file[..33], &png(1, 1, &[0; 3])[33..]].concat()
}

#[rstest]
#[case("a.comp --push cuont=1", "a.comp: bad input: push constant \"cuont\" does not exist; the shader has count")]
#[case("a.comp --push count=-1", "count: -1 is not a whole number from 0 to 4294967295")]
#[case("a.comp --push count=1,2", "2 values were given for 1")]
#[case("a.comp --push count", "expected NAME=VALUE")]
#[case("a.comp --spec 3=1", "spec constant \"3\" does not exist; the shader has none")]
#[case("a.comp --groups 0", "expected up to 3 positive whole numbers")]
#[case("a.comp --shard 3/2", "expected I/N")]
#[case("a.comp --buffer source=64", "say len=64 or const=64")]
#[case("a.comp --buffer source:range=2..1", "2..1 is empty")]
#[case("a.comp --buffer source:len=18446744073709551615", "the limit is 1024 MiB")]
#[case("a.comp --buffer 0:len=268435456 --buffer 1:len=268435457", "the limit is 1024 MiB")]
#[case("many.comp --buffer data:len=200000000", "the limit is 2048 MiB")]
#[case("a.comp --buffer source=huge.bin", "the limit is 1024 MiB")]
#[case("a.comp --buffer source=odd.bin", "its 5 bytes are not 0 bytes and then whole elements of 4")]
#[case("a.comp --buffer source=lying.npy", "its shape needs 16000000000 bytes, and it has 4")]
#[case("a.comp --buffer source=arrays.npz", "it is a zip archive")]
#[case("a.comp --buffer source=table.CSV", "it is text")]
#[case("a.comp --buffer source=numbers", "it is text")]
#[case("a.comp --buffer source=missing.npy", "missing.npy: No such file")]
#[case("a.frag --image photo=wide.png", "a side may be at most 16384")]
#[case("a.frag --image photo=lying.png", "too short to hold 16384x16384 pixels")]
#[case("a.frag --image photo=cut.png", "not a sound PNG file")]
#[case("a.frag --size 16384x16384 --image photo:size=1x1", "the limit is 1024 MiB")]
#[case("a.frag --size 16384x16384", "the limit is 1024 MiB")]
#[case("typo.comp", "line 2: unexpected argument '--group' found")]
#[case("invalid.spvasm", "invalid SPIR-V")]
#[case("a.comp --against invalid.spvasm", "invalid.spvasm: invalid SPIR-V")]
#[case("a.comp --against a.frag", "its stage is Fragment")]
#[case("--html a.comp a.frag", "not an input")]
#[case("a.comp --device no-such-gpu", "no device matches")]
fn is_refused_under_a_memory_cap(#[case] arguments: &str, #[case] cause: &str) {
    let folder = Folder::new();
    folder.write("a.frag", SAMPLE).write("invalid.spvasm", INVALID).write("odd.bin", [0; 5]);
    folder.write("typo.comp", DOUBLE.replace("--groups", "--group"));
    folder.write("many.comp", MANY).write("arrays.npz", b"PK\x03\x04\0\0\0\0");
    folder.write("table.CSV", "1,2\n").write("numbers", "1.5 2.5\n");
    folder.write("lying.npy", npy("<f4", "(4000000000,)", &[0; 4])).write("cut.png", &png(2, 2, &[9; 12])[..45]);
    folder.write("wide.png", png_claiming(100_000)).write("lying.png", png_claiming(16384));
    std::fs::File::create(folder.path("huge.bin")).unwrap().set_len(2 << 30).unwrap();

    let mut capped = Command::new("sh");
    capped.current_dir(&folder).args(["-c", "ulimit -d 700000 && exec \"$@\"", "sh", crate::common::PROGRAM]);
    // A driver's threads have stacks, which count too.
    capped.arg("compare").args(arguments.split(' ')).env("LP_NUM_THREADS", "1");
    assert_says(&printed(&mut capped, 2), cause);
    assert_eq!(folder.text("a.comp"), DOUBLE);
}

#[test]
fn without_a_driver_it_says_how_to_get_one() {
    let folder = Folder::new();
    let text = printed(folder.command("a.comp").env("VK_DRIVER_FILES", "none.json"), 3);
    assert_says(&text, "apt install libvulkan1 mesa-vulkan-drivers");
}
