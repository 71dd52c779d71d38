#version 450
// An edge-preserving filter over storage images.
// spvhone: --groups 20,16 --size 160x128 --push radius=3,sigmaSpace=2,sigmaColor=0.1
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba8) uniform readonly image2D noisy;
layout(binding = 1, rgba16f) uniform writeonly image2D smoothed;
layout(push_constant) uniform Params { int radius; float sigmaSpace; float sigmaColor; };

float gaussian(float squared, float sigma) {
    return exp(-squared / (2.0 * sigma * sigma));
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(noisy)))) return;

    vec3 center = imageLoad(noisy, pixel).rgb;
    vec3 sum = vec3(0.0);
    float total = 0.0;
    for (int dy = -radius; dy <= radius; ++dy) {
        for (int dx = -radius; dx <= radius; ++dx) {
            ivec2 q = pixel + ivec2(dx, dy);
            if (q.x < 0 || q.y < 0 || q.x >= imageSize(noisy).x || q.y >= imageSize(noisy).y) continue;
            vec3 color = imageLoad(noisy, q).rgb;
            vec3 delta = color - center;
            float weight = gaussian(float(dx * dx + dy * dy), sigmaSpace) * gaussian(dot(delta, delta), sigmaColor);
            sum += color * weight;
            total += weight;
        }
    }
    imageStore(smoothed, pixel, vec4(sum / total, 1.0));
}
