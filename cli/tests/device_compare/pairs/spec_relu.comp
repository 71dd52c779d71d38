// With the specialization constant LEAKY on, the slope is 0.1 or 0.2.
#version 450
layout(local_size_x = 64) in;
layout(constant_id = 0) const bool LEAKY = false;
layout(binding = 0) buffer Data { float data[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    data[i] = max(data[i], LEAKY ? 0.1 * data[i] : 0.0);
}
