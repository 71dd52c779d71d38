#version 450
// What is stored through a view is seen through the buffer.
// fires: yes
// with: cpu int64
// after: simplify,dce
// may lack: shaderInt64
// module: Aliased ... Aliased
// no module: Restrict
// spvhone: --groups 1 --buffer source:len=256,range=0..100 --buffer result:len=256,const=0
layout(local_size_x = 16) in;
layout(binding = 0) restrict buffer Source { uvec2 source[]; };
layout(binding = 1) buffer Result { uint result[]; };
#define ID gl_LocalInvocationIndex
void main() {
    source[ID] = uvec2(ID, 3 * ID);
    result[ID] = source[ID].y;
}
