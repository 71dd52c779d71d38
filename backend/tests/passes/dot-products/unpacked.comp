#version 450
// The words are cast to vectors of bytes.
// fires: yes
// with: dot-product
// before: inline,promote,simplify,dce,unroll,simplify,dce
// after: simplify,dce
// may lack: DotProduct
// may lack: Int8
// ir: UDot
#extension GL_EXT_shader_explicit_arithmetic_types : require
#include "../prelude.glsl"
void main() {
    uint x = source[ID] * 0x9e3779b9u, y = source[ID + 16] * 0x85ebca6bu;
    uvec4 a = uvec4(unpack8(x)), b = uvec4(unpack8(y));
    result[ID] = a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}
