// Target vulkan1.2. Inlining and struct splitting must leave every buffer-pointer variable with its
// aliasing decoration and every access Aligned; the last load must follow the possibly aliasing store.
// with: env=vulkan1.2
// no spirv: OpFunctionCall
// spirv: OpLoad %uint ... Aligned 4 ... OpStore ... Aligned 4 ... OpLoad %uint ... Aligned 4 ... OpStore ... Aligned 4
// no device: no input is made for a device address
#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 1) in;
layout(buffer_reference, buffer_reference_align = 4) buffer Cell { uint value; };
layout(push_constant) uniform Args { Cell front; Cell back; uint flip; } args;
struct Route { Cell from; Cell to; };
Cell pick(Cell a, Cell b) {
  Cell chosen = a;
  if (args.flip != 0u) chosen = b;
  return chosen;
}
void main() {
  Route r = Route(pick(args.front, args.back), args.back);
  r.to.value = r.from.value + 1u;
  args.front.value = r.from.value * 2u;
}
