#version 450
// spvhone: --groups 2 --buffer source:len=256,range=0.1..0.9 --buffer result:len=4096,const=0 --buffer bits:len=1024,const=0
// spvhone: --rtol 1e-3 --atol 1e-3
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer Source { vec4 source[]; };
layout(binding = 1) buffer Result { vec4 result[]; };
layout(binding = 2) buffer Bits { uvec4 bits[]; };
layout(binding = 3, row_major) uniform Turn { mat3x4 turn; mat2 more[2]; };
uint floats, words;
void put(vec4 value) { result[floats++] = value; }
void put(uvec4 value) { bits[words++] = value; }
void main() {
    uint i = gl_GlobalInvocationID.x;
    floats = 32 * i, words = 16 * i;
    vec4 a = source[i], b = source[i + 64], c = source[i + 128] - 0.5, whole;
    put(sin(a) + cos(b) * tan(c));
    put(asin(c) + acos(a) * atan(b) - atan(c, a));
    put(sinh(c) + cosh(a) * tanh(b) + asinh(c) + acosh(a + 1) + atanh(c));
    put(pow(a, b) + exp(c) * exp2(a) + log(b) * log2(a) + sqrt(a) * inversesqrt(b));
    put(floor(c * 9) + ceil(a * 9) * 10 + trunc(c * 7) * 100 + roundEven(b * 9) * 1000 + fract(c * 5));
    put(mod(c * 9, 2.0) + abs(c) * sign(c - 0.1) + radians(a) + degrees(b));
    put(min(a, b) + max(a, c) * clamp(c, -0.1, 0.2) + mix(a, b, c) + step(a, b) + smoothstep(0.2, 0.7, a) + fma(a, b, c));
    put(modf(c * 9, whole));
    put(whole);
    ivec4 power;
    put(frexp(c * 99, power));
    put(ldexp(a, power));
    put(vec4(cross(a.xyz, c.xyz), length(c) + distance(a, b) + dot(a, c)));
    put(normalize(c) + faceforward(a, b, c) + reflect(a, normalize(c)) + refract(normalize(a), normalize(c), 0.6));
    mat4 m = mat4(a, b, c, a * b) + mat4(3);
    put(inverse(m) * c + a * transpose(m) + (m * outerProduct(a, c))[i % 4]);
    put(vec4(determinant(m), determinant(mat3(m)), inverse(mat2(m))[1]));
    put(turn * a.xyz + vec4(b * turn, turn[i % 3][i % 4]) + vec4(more[i % 2] * c.xy, more[1][0]));
    uint word = floatBitsToUint(a.x) * 2654435761u;
    put(unpackUnorm4x8(word) + unpackSnorm4x8(word) + vec4(unpackUnorm2x16(word), unpackSnorm2x16(word)));
    put(vec4(unpackHalf2x16(word & 0xb7ffb7ffu | 0x10001000u), c[i % 4], 0));

    vec4 exact = floor(c * 16) / 8 + 1.0 / 64;
    put(uvec4(packUnorm4x8(exact), packSnorm4x8(exact), packUnorm2x16(exact.xy), packSnorm2x16(exact.zw)));
    put(uvec4(packHalf2x16(exact.xy), findLSB(word << i), findMSB(word >> i), findMSB(int(word) >> i)));
    put(uvec4(bitCount(word), bitfieldReverse(word), bitfieldExtract(word, int(i % 9), 7), bitfieldExtract(int(word), 3, int(i % 9))));
    uint carry, borrow, high, low;
    int upper, lower;
    umulExtended(word, ~word, high, low);
    imulExtended(int(word), -77777, upper, lower);
    put(uvec4(uaddCarry(word, word, carry), usubBorrow(i << 27, word, borrow), bitfieldInsert(word, i, 9, 4), abs(int(word))));
    put(uvec4(carry + 2 * borrow, high, low, upper));
    put(uvec4(clamp(int(word), -9999999, 99), sign(int(word)), int(word) / 7, ivec4(c * 99).x));
}
