#version 450
// A sparse matrix in ELLPACK-R form times a vector: y = alpha * A * x + beta * y.
// spvhone: --groups 256 --push rows=32768,alpha=1.5,beta=0.25 --buffer rowLength:len=32768,range=4..25
// spvhone: --buffer column:len=786432,range=0..32768 --buffer value:len=786432,range=-1..1
// spvhone: --buffer x:len=32768,range=-1..1 --buffer y:len=32768,range=-1..1
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Lengths { int rowLength[]; };
layout(binding = 1) readonly buffer Columns { int column[]; };
layout(binding = 2) readonly buffer Values { float value[]; };
layout(binding = 3) readonly buffer X { float x[]; };
layout(binding = 4) buffer Y { float y[]; };
layout(push_constant) uniform Params { int rows; float alpha; float beta; } params;

void main() {
    int row = int(gl_GlobalInvocationID.x);
    if (row < params.rows) {
        float dot = 0.0;
        for (int k = 0; k < rowLength[row]; k++) {
            int at = k * params.rows + row;
            dot += value[at] * x[column[at]];
        }
        y[row] = params.alpha * dot + params.beta * y[row];
    }
}
