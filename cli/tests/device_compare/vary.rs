//! `tune --vary`: the shader's own knobs.

use serde_json::{Value, json};

use crate::{Folder, assert_says, printed};

/// ROUNDS only costs time, SCALE changes the result, and an invocation does ROWS elements.
const KNOBS: &str = "#version 450
// spvhone: --buffer source:len=4096,range=1..2 --buffer result:len=4096,const=0 --groups 64
#ifndef ROWS
#define ROWS 1
#endif
layout(local_size_x = 64) in;
layout(constant_id = 0) const uint ROUNDS = 400;
layout(constant_id = 1) const float SCALE = 2.0;
layout(binding = 0) readonly buffer A { float source[]; };
layout(binding = 1) buffer B { float result[]; };
void main() {
    for (uint i = gl_GlobalInvocationID.x * ROWS; i < min(4096u, (gl_GlobalInvocationID.x + 1) * ROWS); i++) {
        float most = -1e30;
        for (uint j = 0; j < ROUNDS; j++) most = max(most, source[(i + (j & 1)) % 4096]);
        result[i] = most * SCALE;
    }
}";

fn ranking(flags: &str) -> (Folder, Vec<Value>) {
    let folder = Folder::with(&[("k.comp", KNOBS)]);
    printed(&mut folder.spvhone(&format!("tune k.comp -o k.json --budget 60 {flags}")), 0);
    let ranking: Value = serde_json::from_slice(&folder.read("k.json")).unwrap();
    assert_eq!((&ranking["version"], &ranking["untried"]), (&json!(1), &json!(0)));
    (folder, ranking["entries"].as_array().unwrap().clone())
}

#[test]
fn the_fastest_that_agrees_is_first_and_the_others_say_why_not() {
    let (folder, entries) = ranking("--vary rounds=2,1,4000 --vary 1=2,3 --html k.html");
    let values = |index: usize| entries[index]["values"].clone();
    assert_eq!((entries.len(), values(0), values(1)), (6, json!(["2", "2"]), json!(["4000", "2"])));
    entries[2..].iter().for_each(|entry| assert_says(entry["rejected"].as_str().unwrap(), "MISMATCH"));
    assert_eq!(String::from_utf8(folder.read("k.html")).unwrap().matches("<rect").count(), 2);
}

#[test]
fn the_dispatch_follows_a_formula_or_the_workgroup_size() {
    let groups = |entries: Vec<Value>| {
        let mut counts: Vec<_> =
            entries.iter().map(|own| own["groups"][0].as_u64().filter(|_| own["rejected"].is_null())).collect();
        counts.sort();
        counts
    };
    let flags = "--spec 0=2 --vary ROWS=1,3 --vary local_size_x=8,128";
    let by_formula = ranking(&format!("{flags} --constraint ROWS*local_size_x<200 --dispatch 4096/ROWS/local_size_x"));
    assert_eq!(groups(by_formula.1), [32, 171, 512].map(Some));
    assert_eq!(groups(ranking("--spec 0=2 --vary local_size_x=8,128").1), [32, 512].map(Some));
}

#[test]
fn what_cannot_be_varied_is_named() {
    let folder = Folder::with(&[("k.comp", KNOBS)]);
    for (flags, code, cause) in [
        ("--vary ROSW=1,2", 2, "ROSW is no macro that the shader uses, and none of ROUNDS, SCALE"),
        ("--vary ROUNDS=many", 2, "spec constant ROUNDS"),
        ("--vary local_size_y=0", 2, "is no size"),
        ("--vary ROWS", 2, "NAME=a,b,c"),
        ("--spec 0=2 --vary SCALE=3", 1, "no candidate agrees"),
    ] {
        assert_says(&printed(&mut folder.spvhone(&format!("tune k.comp -o k.spv {flags}")), code), cause);
        assert!(!folder.path("k.spv").exists());
    }
}
