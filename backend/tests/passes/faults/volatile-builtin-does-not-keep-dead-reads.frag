// gl_HelperInvocation is Volatile in SPIR-V 1.6. That must not keep the unused read of "unused" alive:
// the output has no OpImageRead.
// with: env=vulkan1.3
// no ir: ImageRead
// no device: drivers differ in what a helper is
#version 460
layout(binding = 0, rgba32f) uniform image2D unused;
layout(location = 0) out vec4 color;
void main() { vec4 dead = imageLoad(unused, ivec2(0)); color = vec4(gl_HelperInvocation ? 0.0 : 1.0); }
