#version 450
// The assignment step of k-means over quantized features.
// spvhone: --groups 64 --push numPoints=4096,numClusters=20,dims=24 --buffer points:len=98304,range=0..256
// spvhone: --buffer centroids:len=480,range=0..256 --buffer labels:len=4096,const=0 --buffer sizes:len=20,const=0
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Points { int points[]; };
layout(binding = 1) readonly buffer Centroids { int centroids[]; };
layout(binding = 2) writeonly buffer Labels { uint labels[]; };
layout(binding = 3) buffer Sizes { uint sizes[]; };
layout(push_constant) uniform Params { uint numPoints; uint numClusters; uint dims; } params;

int squaredDistance(uint point, uint cluster) {
    int sum = 0;
    for (uint d = 0; d < params.dims; ++d) {
        int delta = points[point * params.dims + d] - centroids[cluster * params.dims + d];
        sum += delta * delta;
    }
    return sum;
}

void main() {
    uint point = gl_GlobalInvocationID.x;
    if (point >= params.numPoints) return;
    uint best = 0;
    int bestDistance = 0x7fffffff;
    for (uint cluster = 0; cluster < params.numClusters; ++cluster) {
        int d = squaredDistance(point, cluster);
        if (d < bestDistance) {
            bestDistance = d;
            best = cluster;
        }
    }
    labels[point] = best;
    atomicAdd(sizes[best], 1);
}
