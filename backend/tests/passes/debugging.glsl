#version 450
// On a line that ends in a name, the debugger must show the stored word for that variable. With a question mark it may
// say that the value is gone.
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) coherent buffer Result { uint result[]; };
layout(push_constant) uniform Params { uint n; uint d; };
struct Pair { uint low; uint high; };

uint twice(uint given) {
    uint doubled = given * 2;
    result[0] = given; // given
    result[1] = doubled; // doubled
    return doubled;
}

void bump(inout uint count) {
    count += source[count];
    result[2] = count; // count
}

void take(Pair taken) {
    result[26] = taken.low; // taken.0
}

void main() {
    uint id = gl_GlobalInvocationID.x, x = source[id];
    result[3] = x; // x
    x = twice(x) + twice(x + 1);
    result[4] = x; // x
    bump(x);
    result[5] = x; // x

    // Unrolled.
    for (uint i = 0; i < 3; i++) {
        result[6] = x; // x
        x = x * x + i;
        result[7] = i; // i
        result[8] = x; // x
    }
    // Rotated, unswitched or unrolled in part.
    for (uint k = 0; k < n; k++) {
        uint invariant_ = id * d;
        result[9] = x; // x
        if (d > 3) x += source[k]; else x ^= source[k + 1];
        result[10] = k; // k
        result[11] = invariant_; // invariant_
        result[12] = x; // x
    }
    result[13] = x; // x
    // Flattened.
    if (x > 9) x = x - 9;
    result[14] = x; // x

    // Nothing uses these values, but the earlier ones must not stay.
    uint unused = 1;
    result[15] = 1; // unused
    if (id > 2) unused = 2; else unused = 2;
    result[16] = 2; // unused?
    for (uint k = 0; k < n; k++) unused = source[k];
    result[17] = source[n - 1]; // unused?
    unused = source[id] * 7;
    // Sunk into the branch.
    if (id == 5) result[18] = unused; // unused

    Pair pair = Pair(x, id);
    pair.high += 3;
    result[19] = pair.high; // pair.1
    result[20] = pair.low; // pair.0
    Pair whole = Pair(x, id);
    take(whole);
    result[27] = id; // whole.1
    while (true) {
        x = source[x];
        if (x > 50) break;
        if (x > 20) continue;
        result[21] = x; // x
        x++;
    }
    result[22] = x; // x
    switch (x) {
    case 60:
        x = id;
    case 70:
        result[23] = x; // x
        x += 2;
        break;
    default:
        result[24] = x; // x
    }
    result[25] = x; // x
}
