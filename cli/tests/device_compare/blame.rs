//! The guilty pass. A false promise to the optimizer stands in for a fault of its own.

use crate::{Folder, assert_says};

const ONE_BUFFER_TWICE: &str = "#!amber
SHADER compute aliased GLSL
#version 450
layout(binding = 0) buffer A { uint a[2]; };
layout(binding = 1) buffer B { uint b[2]; };
void main() { a[0] = 1; b[0] = 2; a[1] = a[0]; }
END
BUFFER data DATA_TYPE uint32 SIZE 2 FILL 0
PIPELINE compute both
  ATTACH aliased
  BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 0
  BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 1
END
RUN both 1 1 1
";

#[test]
fn the_first_pass_that_changes_the_result_is_named_with_its_ir() {
    let folder = Folder::new();
    folder.write("a.amber", ONE_BUFFER_TWICE).compare("a.amber", 0);
    let text = folder.compare("a.amber --assume no-alias --dump out --json=out.json", 1);
    assert_says(&text, "data[1], where 2 became 1");
    assert_says(&text, "the first pass that changes the result is memory");
    assert_says(&text, "+++ IR after");
    assert!(folder.text("out/before.ir").contains("Load") && !folder.text("out/after.ir").contains("Load"));
    assert_eq!(folder.json("out.json")["cases"][0]["comparison"]["sides"][0]["blame"]["shader"], "aliased");
}

#[test]
fn an_assumed_push_constant_is_the_jobs_unless_a_flag_says_otherwise() {
    let folder = Folder::new();
    assert_says(&folder.compare("a.comp --assume-push count=100 --assume robust-access", 0), "--push count=100");
    assert_says(&folder.compare("a.comp --assume-push count=100 --push count=101", 1), "before any pass");
}
