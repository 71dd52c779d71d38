#version 450
// Frustum culling and level-of-detail choice, writing indirect draw commands.
// spvhone: --groups 1024 --uniform view.instanceCount=65536,planes=-0.3..1,lods.distance=0.5..2.5
// spvhone: --uniform lods.firstIndex=0..90000,lods.indexCount=300..9000
// spvhone: --buffer instances:len=65536,range=-1..1 --member instances.radius=0.05..0.5 --buffer draws:len=65536,const=0
layout(local_size_x = 64) in;

struct Instance { mat4 model; vec3 center; float radius; };
struct Lod { uint firstIndex; uint indexCount; float distance; float unused; };
struct Draw { uint indexCount; uint instanceCount; uint firstIndex; int vertexOffset; uint firstInstance; };

layout(binding = 0) uniform View { vec4 planes[6]; Lod lods[5]; vec3 eye; uint instanceCount; } view;
layout(binding = 1) readonly buffer Instances { Instance instances[]; };
layout(binding = 2) writeonly buffer Draws { Draw draws[]; };

bool isVisible(vec3 center, float radius) {
    for (int i = 0; i < 6; i++) {
        if (dot(view.planes[i], vec4(center, 1.0)) < -radius) return false;
    }
    return true;
}

void main() {
    uint id = gl_GlobalInvocationID.x;
    if (id >= view.instanceCount) return;
    Instance instance = instances[id];
    vec3 center = (instance.model * vec4(instance.center, 1.0)).xyz;

    Draw draw = Draw(0, 0, 0, 0, id);
    if (isVisible(center, instance.radius)) {
        int level = 4;
        for (int i = 0; i < 4; i++) {
            if (distance(center, view.eye) < view.lods[i].distance) {
                level = i;
                break;
            }
        }
        draw.instanceCount = 1;
        draw.firstIndex = view.lods[level].firstIndex;
        draw.indexCount = view.lods[level].indexCount;
    }
    draws[id] = draw;
}
