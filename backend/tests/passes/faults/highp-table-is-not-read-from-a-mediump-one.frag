// Every read of a relaxed variable may be cut, so equal tables of other precisions stay apart.
// no ir: Store %lo ... %coarse
// no ir: Store %lo ... Relaxed
// no ir: %fine, ... Store %lo
#version 450
precision highp float;
layout(location = 0) flat in int i;
layout(location = 1) flat in int j;
layout(location = 0) out mediump float lo;
layout(location = 1) out highp float hi;
void main() {
  mediump float coarse[3] = float[](0.1234567, 1.0001, 1000.25);
  highp float fine[3] = float[](0.1234567, 1.0001, 1000.25);
  lo = coarse[i];
  hi = fine[j];
}
// spvhone: --sets 4
