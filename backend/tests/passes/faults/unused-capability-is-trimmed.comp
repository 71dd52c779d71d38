// Once the code with doubles and 64-bit integers is gone, the module loads on a device without them.
// with: spec0=false trim-capabilities
// no module: OpCapability Float64
// no module: OpCapability Int64
// may lack: shaderFloat64
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 1) in;
layout(constant_id = 0) const bool WIDE = false;
layout(binding = 0) buffer B { float v[]; };
void main() {
  uint64_t stamp = uint64_t(gl_GlobalInvocationID.x) << 33;
  if (WIDE) v[0] = float(double(v[1]) * double(v[2]) + double(stamp)); else v[0] = v[1] * v[2];
}
