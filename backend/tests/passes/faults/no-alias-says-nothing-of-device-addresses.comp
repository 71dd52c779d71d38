// The promise is about bindings. An address may point at `first`.
// with: env=vulkan1.2
// with: no-alias
// ir: Store ... 2u ... Load ... Store
// no device: no input is made for a device address
#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 1) in;
layout(buffer_reference, std430) buffer Ref { uint v; };
layout(push_constant) uniform Push { Ref ref; };
layout(binding = 0) buffer B { uint first; uint seen; };
void main() { first = 1u; ref.v = 2u; seen = first; }
