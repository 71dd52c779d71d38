#version 450
// Screen-space ambient occlusion from a position and a normal buffer.
// spvhone: --size 192x128 --uniform samples=-1..1,radius=0.1,bias=0.01
layout(constant_id = 0) const int KERNEL_SIZE = 16;
layout(binding = 0) uniform sampler2D positions;
layout(binding = 1) uniform sampler2D normals;
layout(binding = 2) uniform sampler2D rotations;
layout(binding = 3) uniform Kernel { vec4 samples[64]; float radius; float bias; } kernel;
layout(location = 0) in vec2 uv;
layout(location = 0) out float visibility;

void main() {
    vec3 position = texture(positions, uv).xyz;
    vec3 normal = normalize(texture(normals, uv).xyz + vec3(-0.5, -0.5, 0.5));
    vec3 random = vec3(texture(rotations, uv).xy + 0.5, 0.0);
    vec3 tangent = normalize(random - normal * dot(random, normal));
    mat3 frame = mat3(tangent, cross(normal, tangent), normal);

    float occlusion = 0.0;
    for (int i = 0; i < KERNEL_SIZE; i++) {
        vec3 offset = frame * kernel.samples[i].xyz * kernel.radius;
        float depth = texture(positions, uv + offset.xy).z;
        float inRange = smoothstep(0.0, 1.0, kernel.radius / (abs(position.z - depth) + 1e-3));
        occlusion += smoothstep(0.0, 0.2, depth - (position.z + offset.z) - kernel.bias) * inRange;
    }
    visibility = 1.0 - occlusion / float(KERNEL_SIZE);
}
