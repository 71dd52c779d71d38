// The getters of a ray query are not merged or hoisted across Proceed, Confirm or a second Initialize;
// the output is valid and, except at -Os, has no function but main.
// with: env=vulkan1.2
// ir: RayQueryInitializeKHR ... GetIntersectionTKHR
// no device: no input is made for an acceleration structure
#version 460
#extension GL_EXT_ray_query : require
layout(local_size_x = 8) in;
layout(binding = 0) uniform accelerationStructureEXT world;
layout(binding = 1) buffer O { float o[]; };
float shoot(rayQueryEXT q, accelerationStructureEXT s, vec3 d) {
  rayQueryInitializeEXT(q, s, 0, 0xff, vec3(0), 0.0, d, 50.0);
  while (rayQueryProceedEXT(q)) if (rayQueryGetIntersectionBarycentricsEXT(q, false).x > 0.5) rayQueryConfirmIntersectionEXT(q);
  return rayQueryGetIntersectionTEXT(q, true);
}
void main() { rayQueryEXT q; o[gl_GlobalInvocationID.x] = shoot(q, world, vec3(1, 0, 0)) - shoot(q, world, vec3(0, 1, 0)); }
