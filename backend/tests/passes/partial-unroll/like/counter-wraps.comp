#version 450
#include "../../prelude.glsl"
void main() { result[ID] = source[ID] + 65541; }
