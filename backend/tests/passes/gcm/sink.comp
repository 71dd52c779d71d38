#version 450
// Only one arm uses the product.
// fires: yes
// ir: if ... IMul
#include "../prelude.glsl"
void main() {
    uint x = ID;
    uint k = source[ID], product = k * x;
    if (k < 50) other[ID] = product;
    result[ID] = x;
}
