//! Products of vectors and matrices, and the functions that are made of them. Each step is rounded to its type.

use spirv::{GlslStd450Op as Std, Op};

use super::kernel::*;
use super::{Lower, Lowered, Value};
use crate::module::Instruction;
use crate::number::Num;
use crate::registers::{Kernel, Slot};

impl Lower<'_> {
    pub(super) fn geometry(&mut self, &Instruction { op, ty, ref args, .. }: &Instruction) -> Lowered<Option<Value>> {
        // The terms of each sum.
        let inner = match (op, &args[..]) {
            (Op::Dot | Op::VectorTimesMatrix | Op::MatrixTimesVector | Op::MatrixTimesMatrix, &[left, _]) => {
                self.program.types.part_count(self.type_of(left)) as usize
            }
            (Op::OuterProduct, _) => 1,
            _ => return Ok(None),
        };
        let (left, right, num) = (self.slots(args[0])?, self.slots(args[1])?, self.program.types[ty].num);
        let (rows, mut product) = (left.len() / inner, Vec::new());
        for (column, row) in right.chunks(inner).flat_map(|column| (0..rows).map(move |row| (column, row))) {
            let row: Vec<_> = left.iter().skip(row).step_by(rows).copied().collect();
            product.push(self.dot(num, &row, column));
        }
        Ok(Some(product.into()))
    }

    /// A single slot on the right stands for all.
    fn zip(&mut self, kernel: Kernel, num: Num, a: &[Slot], b: &[Slot]) -> Vec<Slot> {
        a.iter().zip(b.iter().cycle()).map(|(&a, &b)| self.apply(kernel, num, &[a, b])).collect()
    }

    fn dot(&mut self, num: Num, a: &[Slot], b: &[Slot]) -> Slot {
        let products = self.zip(MULTIPLY, num, a, b);
        self.reduce(ADD, num, &products)
    }

    fn length(&mut self, num: Num, vector: &[Slot]) -> Slot {
        if vector.len() == 1 {
            return self.apply(real!(|a| a.abs()), num, vector);
        }
        let square = self.dot(num, vector, vector);
        self.apply(ROOT, num, &[square])
    }

    /// With its sign, the determinant of a square matrix without one column and one row.
    fn cofactor(&mut self, num: Num, matrix: &[Slot], column: usize, row: usize) -> Slot {
        let side = matrix.len().isqrt();
        let rest = matrix.iter().enumerate().filter(|(at, _)| at / side != column && at % side != row);
        let minor = self.determinant(num, &Vec::from_iter(rest.map(|(_, &slot)| slot)));
        if (column + row) % 2 == 1 { self.apply(NEGATE, num, &[minor]) } else { minor }
    }

    fn determinant(&mut self, num: Num, matrix: &[Slot]) -> Slot {
        if let [only] = *matrix {
            return only;
        }
        let cofactors: Vec<_> = (0..matrix.len().isqrt()).map(|row| self.cofactor(num, matrix, 0, row)).collect();
        self.dot(num, &cofactors, matrix)
    }

    pub(super) fn geometric_function(&mut self, function: Std, num: Num, args: &[u32]) -> Lowered<Option<Vec<Slot>>> {
        let operands = args.iter().map(|&id| self.slots(id)).collect::<Lowered<Vec<_>>>()?;
        let zero = self.constant(0);
        let choose = |lower: &mut Self, sign: Slot, negative: &[Slot], others: &[Slot]| {
            lower.watch(num, [sign, zero]);
            let is_negative = lower.convert(LESS, [num, Num::BOOL], &[sign, zero]);
            negative
                .iter()
                .cycle()
                .zip(others)
                .map(|(&yes, &no)| lower.apply(SELECT, num, &[is_negative, yes, no]))
                .collect()
        };
        Ok(Some(match (function, &operands[..]) {
            (Std::Length, [a]) => vec![self.length(num, a)],
            (Std::Distance, [a, b]) => {
                let between = self.zip(SUBTRACT, num, a, b);
                vec![self.length(num, &between)]
            }
            (Std::Normalize, [a]) => {
                let length = self.length(num, a);
                self.zip(real!(|a, length| a / length, unless length == 0.0), num, a, &[length])
            }
            (Std::Cross, [a, b]) => {
                let [forth, back] =
                    [(a, b), (b, a)].map(|(a, b)| self.zip(MULTIPLY, num, &[a[1], a[2], a[0]], &[b[2], b[0], b[1]]));
                self.zip(SUBTRACT, num, &forth, &back)
            }
            (Std::FaceForward, [normal, incident, reference]) => {
                let (sign, away) = (self.dot(num, reference, incident), self.zip(NEGATE, num, normal, normal));
                choose(self, sign, normal, &away)
            }
            (Std::Reflect, [incident, normal]) => {
                let along = self.dot(num, normal, incident);
                let back = self.zip(real!(|normal, along| 2.0 * along * normal), num, normal, &[along]);
                self.zip(SUBTRACT, num, incident, &back)
            }
            (Std::Refract, [incident, normal, ratio]) => {
                let ratio = self.convert(RESIZE_FLOAT, [self.num_of(args[2]), num], ratio);
                let along = self.dot(num, normal, incident);
                let k =
                    self.apply(real!(|ratio, along| 1.0 - ratio * ratio * (1.0 - along * along)), num, &[ratio, along]);
                let scale = self.apply(real!(|ratio, along, k| ratio * along + k.sqrt()), num, &[ratio, along, k]);
                let (straight, bend) =
                    (self.zip(MULTIPLY, num, incident, &[ratio]), self.zip(MULTIPLY, num, normal, &[scale]));
                let bent = self.zip(SUBTRACT, num, &straight, &bend);
                choose(self, k, &[zero], &bent)
            }
            (Std::Determinant, [matrix]) => vec![self.determinant(num, matrix)],
            (Std::MatrixInverse, [matrix]) => {
                let (side, whole) = (matrix.len().isqrt(), self.determinant(num, matrix));
                let adjugate: Vec<_> =
                    (0..matrix.len()).map(|at| self.cofactor(num, matrix, at % side, at / side)).collect();
                self.zip(real!(|a, whole| a / whole, unless whole == 0.0), num, &adjugate, &[whole])
            }
            _ => return Ok(None),
        }))
    }
}
