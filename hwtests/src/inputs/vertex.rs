//! The vertex shader of a draw over the whole frame: one triangle, whose corners are constants.

use rspirv::binary::Assemble;
use rspirv::dr::{Builder, Operand};
use spirv::{BuiltIn, Decoration, StorageClass};
use spvhone_job::Shader;
use spvhone_job::reflect::Scalar;

/// One output of 32-bit scalars.
pub(super) struct Output {
    /// Its location and its component. The position has none.
    pub place: Option<[u32; 2]>,
    pub scalar: Scalar,
    /// For each corner, the bits of each lane.
    pub corners: [Vec<u32>; 3],
}

/// Corners that reach twice as far as the frame. If `is_tilted`, depth and w differ between them.
pub(super) fn position(is_tilted: bool) -> Output {
    let depths = if is_tilted { [(0.125, 1.0), (0.875, 2.0), (0.625, 4.0)] } else { [(0.5, 1.0); 3] };
    let corner = |index: usize| {
        let ((z, w), [x, y]) = (depths[index], [[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]][index]);
        [x, y, z, 1.0f32].map(|part| (part * w).to_bits()).into()
    };
    Output { place: None, scalar: Scalar::Float(32), corners: [0, 1, 2].map(corner) }
}

pub(super) fn shader(outputs: &[Output]) -> Shader {
    let words = build(outputs).expect("each instruction is in its block").module().assemble();
    Shader { name: "fullscreen.vert".into(), words }
}

fn build(outputs: &[Output]) -> Result<Builder, rspirv::dr::Error> {
    let mut b = Builder::new();
    b.set_version(1, 0);
    b.capability(spirv::Capability::Shader);
    b.memory_model(spirv::AddressingModel::Logical, spirv::MemoryModel::GLSL450);
    let variable = |b: &mut Builder, ty, class, initial| {
        let pointer = b.type_pointer(None, class, ty);
        b.variable(pointer, None, class, initial)
    };
    let (void, int) = (b.type_void(), b.type_int(32, 1));
    let (index, three) = (variable(&mut b, int, StorageClass::Input, None), b.constant_bit32(int, 3));
    b.decorate(index, Decoration::BuiltIn, [Operand::BuiltIn(BuiltIn::VertexIndex)]);
    let mut copies = Vec::new();
    for Output { place, scalar, corners } in outputs {
        let lane = match scalar {
            Scalar::Int(_) => int,
            Scalar::Uint(_) => b.type_int(32, 0),
            _ => b.type_float(32, None),
        };
        let ty = if corners[0].len() > 1 { b.type_vector(lane, corners[0].len() as u32) } else { lane };
        let values = corners.each_ref().map(|bits| {
            let lanes: Vec<_> = bits.iter().map(|&bits| b.constant_bit32(lane, bits)).collect();
            if ty == lane { lanes[0] } else { b.constant_composite(ty, lanes) }
        });
        let array = b.type_array(ty, three);
        let all = b.constant_composite(array, values);
        let (table, output) = (
            variable(&mut b, array, StorageClass::Private, Some(all)),
            variable(&mut b, ty, StorageClass::Output, None),
        );
        match *place {
            Some([location, component]) => {
                b.decorate(output, Decoration::Location, [Operand::LiteralBit32(location)]);
                b.decorate(output, Decoration::Component, [Operand::LiteralBit32(component)]);
            }
            None => b.decorate(output, Decoration::BuiltIn, [Operand::BuiltIn(BuiltIn::Position)]),
        }
        copies.push((ty, b.type_pointer(None, StorageClass::Private, ty), table, output));
    }
    let signature = b.type_function(void, []);
    let main = b.begin_function(void, None, spirv::FunctionControl::NONE, signature)?;
    b.begin_block(None)?;
    let corner = b.load(int, None, index, None, [])?;
    for &(ty, pointer, table, output) in &copies {
        let element = b.access_chain(pointer, None, table, [corner])?;
        let value = b.load(ty, None, element, None, [])?;
        b.store(output, value, None, [])?;
    }
    b.ret()?;
    b.end_function()?;
    let listed: Vec<_> = copies.iter().map(|copy| copy.3).chain([index]).collect();
    b.entry_point(spirv::ExecutionModel::Vertex, main, "main", listed);
    Ok(b)
}
