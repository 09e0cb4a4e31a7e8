//! Machine code for arithmetic. Each operation agrees with [`crate::ir::eval`].

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self as clif, InstBuilder, MemFlagsData, types};

use super::translate::{Translator, parts};
use super::vector::{constant, shuffle};
use crate::ir::eval::DivisionError;
use crate::ir::{BinOp, Const, Relation, Type, UnOp, Value};
use crate::threaded::Fault;
use crate::threaded::encode::{is_modular_sum, reciprocal};

impl Translator<'_> {
    pub fn unary(&mut self, op: UnOp, operand: Value) -> clif::Value {
        let a = if op == UnOp::Flag { self.test(operand) } else { self.number(operand) };
        let (ins, result) = (self.b.ins(), parts(op.types().1)[0]);
        match op {
            UnOp::Negate | UnOp::NegateDouble => ins.fneg(a),
            UnOp::IntToFloat | UnOp::CellToDouble => ins.fcvt_from_sint(result, a),
            UnOp::FloatToInt | UnOp::DoubleToCell => ins.fcvt_to_sint_sat(result, a),
            UnOp::FromBits | UnOp::ToBits => ins.bitcast(result, MemFlagsData::new(), a),
            UnOp::Absolute => ins.fabs(a),
            UnOp::SquareRoot => ins.sqrt(a),
            UnOp::Flag => ins.bmask(result, a),
        }
    }

    pub fn binary(
        &mut self,
        site: Value,
        op: BinOp,
        ty: Type,
        [left, right]: [Value; 2],
    ) -> clif::Value {
        let a = self.number(left);
        match self.function.as_const(right) {
            Some(Const::Int(divisor))
                if op == BinOp::Rem && is_modular_sum(self.function, left, divisor) =>
            {
                self.reduce(a, divisor as u32)
            }
            Some(Const::Int(divisor @ 2..)) if op.is_division() => {
                let range = self.ranges.at(self.function, left, self.block);
                self.divide_by_constant(op, a, divisor as u32, range.low < 0 || range.is_empty())
            }
            _ if op.is_division() && !ty.is_floating() => self.divide(site, op, ty, a, right),
            _ => {
                let b = self.number(right);
                self.apply(op, ty, a, b)
            }
        }
    }

    /// An operation that cannot fault, on numbers or on vectors of them.
    pub fn apply(&mut self, op: BinOp, ty: Type, a: clif::Value, b: clif::Value) -> clif::Value {
        let ins = self.b.ins();
        match (op, ty.is_floating()) {
            (BinOp::Add, true) => ins.fadd(a, b),
            (BinOp::Sub, true) => ins.fsub(a, b),
            (BinOp::Mul, true) => ins.fmul(a, b),
            (_, true) => ins.fdiv(a, b),
            (BinOp::Add, _) => ins.iadd(a, b),
            (BinOp::Sub, _) => ins.isub(a, b),
            (BinOp::Mul, _) => ins.imul(a, b),
            (BinOp::And, _) => ins.band(a, b),
            (BinOp::Or, _) => ins.bor(a, b),
            (BinOp::Xor, _) => ins.bxor(a, b),
            (BinOp::Shl, _) => ins.ishl(a, b),
            (BinOp::Shr, _) => ins.sshr(a, b),
            (BinOp::ShrUnsigned, _) => ins.ushr(a, b),
            (BinOp::MulHigh, _) => ins.umulhi(a, b),
            (BinOp::Div | BinOp::DivFloor, _) => ins.sdiv(a, b),
            (BinOp::Rem | BinOp::ModFloor, _) => ins.srem(a, b),
        }
    }

    /// A shift of an int, or of each int of a vector.
    pub fn shift_by(&mut self, op: BinOp, a: clif::Value, bits: u32) -> clif::Value {
        let bits = self.b.ins().iconst(types::I32, i64::from(bits));
        self.apply(op, Type::Int, a, bits)
    }

    /// An int, or a vector of them, over a constant above 1: by shifting, or by multiplying with
    /// its reciprocal (Granlund and Montgomery).
    pub fn divide_by_constant(
        &mut self,
        op: BinOp,
        a: clif::Value,
        divisor: u32,
        may_be_negative: bool,
    ) -> clif::Value {
        let sign = self.shift_by(BinOp::Shr, a, 31);
        let quotient = if divisor.is_power_of_two() {
            // A negative number is moved up, so that rounding it down rounds towards zero.
            let shift = divisor.ilog2();
            let bias =
                self.shift_by(BinOp::ShrUnsigned, if shift == 1 { a } else { sign }, 32 - shift);
            let biased = self.b.ins().iadd(a, bias);
            if op == BinOp::Rem {
                let mask = self.int_like(a, divisor.wrapping_neg());
                let multiple = self.b.ins().band(biased, mask);
                return self.b.ins().isub(a, multiple);
            }
            self.shift_by(BinOp::Shr, biased, shift)
        } else if self.b.func.dfg.value_type(a).is_vector() {
            // Vectors multiply without signs, so the sign is taken off and put back.
            let size = self.b.ins().iabs(a);
            let quotient = self.vector_quotient(size, divisor);
            let flipped = self.b.ins().bxor(quotient, sign);
            self.b.ins().isub(flipped, sign)
        } else {
            let (multiplier, shift) = reciprocal(divisor);
            let wide = self.b.ins().sextend(types::I64, a);
            let product = self.b.ins().imul_imm_s(wide, i64::from(multiplier));
            let floor = self.b.ins().sshr_imm_s(product, i64::from(shift));
            let floor = self.b.ins().ireduce(types::I32, floor);
            if may_be_negative { self.b.ins().isub(floor, sign) } else { floor }
        };
        if op == BinOp::Div {
            return quotient;
        }
        let divisor = self.int_like(a, divisor);
        let multiple = self.b.ins().imul(quotient, divisor);
        self.b.ins().isub(a, multiple)
    }

    /// A constant int, or a vector of them if `model` is one.
    fn int_like(&mut self, model: clif::Value, bits: u32) -> clif::Value {
        if self.b.func.dfg.value_type(model).is_vector() {
            return constant(self, [bits as i32; 4]);
        }
        self.b.ins().iconst(types::I32, i64::from(bits))
    }

    fn vector_quotient(&mut self, sizes: clif::Value, divisor: u32) -> clif::Value {
        let (multiplier, shift) = reciprocal(divisor);
        let both = [sizes, self.int_like(sizes, multiplier)];
        let [a, b] = both.map(|vector| self.b.ins().uwiden_low(vector));
        let [c, d] = both.map(|vector| self.b.ins().uwiden_high(vector));
        let products = [self.b.ins().imul(a, b), self.b.ins().imul(c, d)];
        let upper_halves = shuffle(self, products, [1, 3, 5, 7]);
        self.shift_by(BinOp::ShrUnsigned, upper_halves, shift - 32)
    }

    /// The remainder of a sum that is likely to be below twice the divisor, as in modular
    /// addition. One subtraction is then enough, and is a quarter as slow as dividing.
    fn reduce(&mut self, a: clif::Value, divisor: u32) -> clif::Value {
        let limit = (2 * i64::from(divisor)).min(1 << 31);
        let is_large = self.b.ins().icmp_imm_u(IntCC::UnsignedGreaterThanOrEqual, a, limit);
        let divide = |this: &mut Self| this.divide_by_constant(BinOp::Rem, a, divisor, true);
        self.either(is_large, divide, |this| {
            // If the difference is negative, it is the greater without a sign.
            let difference = this.b.ins().iadd_imm_s(a, -i64::from(divisor));
            this.b.ins().umin(a, difference)
        })
    }

    /// The processor traps on a divisor of 0, and on the least number over -1. So those two
    /// divisors take a path of their own.
    fn divide(
        &mut self,
        site: Value,
        op: BinOp,
        ty: Type,
        a: clif::Value,
        divisor: Value,
    ) -> clif::Value {
        let b = self.number(divisor);
        let known = self.function.as_const(divisor).map(Const::bits);
        let is_positive = match ty {
            Type::Int => {
                let range = self.ranges.at(self.function, divisor, self.block);
                range.low > 0 && !range.is_empty()
            }
            _ => known.is_some_and(|divisor| divisor > 0),
        };
        if is_positive {
            return self.divide_unchecked(op, ty, [a, b], true);
        }
        // `next` is 0 for a divisor of -1, and 1 for one of 0.
        let next = self.b.ins().iadd_imm_s(b, 1);
        let is_special = self.b.ins().icmp_imm_u(IntCC::UnsignedLessThan, next, 2);
        let special = |this: &mut Self| {
            this.check(next, Some(site), Fault::Division(DivisionError::ByZero));
            let wants_quotient = matches!(op, BinOp::Div | BinOp::DivFloor);
            if wants_quotient && ty == Type::Cell {
                let overflows = this.b.ins().icmp_imm_s(IntCC::Equal, a, i64::MIN);
                this.check(overflows, Some(site), Fault::Division(DivisionError::Overflow));
            }
            if wants_quotient { this.b.ins().ineg(a) } else { next }
        };
        self.either(is_special, special, |this| this.divide_unchecked(op, ty, [a, b], false))
    }

    fn divide_unchecked(
        &mut self,
        op: BinOp,
        ty: Type,
        [a, b]: [clif::Value; 2],
        is_positive: bool,
    ) -> clif::Value {
        let truncated = self.apply(op, ty, a, b);
        let rest = match op {
            BinOp::ModFloor => truncated,
            BinOp::DivFloor => {
                let multiple = self.b.ins().imul(truncated, b);
                self.b.ins().isub(a, multiple)
            }
            _ => return truncated,
        };
        // The quotient was rounded up if there is a remainder whose sign is not the divisor's.
        // `mask` is then -1, and else 0.
        let mask = if is_positive {
            self.b.ins().sshr_imm_s(rest, 63)
        } else {
            let signs = self.b.ins().bxor(rest, b);
            let differ = self.b.ins().sshr_imm_s(signs, 63);
            self.b.ins().select(rest, differ, rest)
        };
        let correction = if op == BinOp::DivFloor { mask } else { self.b.ins().band(mask, b) };
        self.b.ins().iadd(truncated, correction)
    }

    /// A byte that is 1 or 0; for vectors, a mask.
    pub fn compare(
        &mut self,
        relation: Relation,
        ty: Type,
        a: clif::Value,
        b: clif::Value,
    ) -> clif::Value {
        if ty.is_floating() {
            use FloatCC::*;
            let codes =
                [Equal, NotEqual, LessThan, LessThanOrEqual, GreaterThan, GreaterThanOrEqual];
            return self.b.ins().fcmp(codes[relation as usize], a, b);
        }
        let code = match relation {
            Relation::Eq => IntCC::Equal,
            Relation::Ne => IntCC::NotEqual,
            Relation::Lt => IntCC::SignedLessThan,
            Relation::Le => IntCC::SignedLessThanOrEqual,
            Relation::Gt => IntCC::SignedGreaterThan,
            Relation::Ge => IntCC::SignedGreaterThanOrEqual,
            Relation::Below => IntCC::UnsignedLessThan,
            Relation::BelowOrEq => IntCC::UnsignedLessThanOrEqual,
            Relation::Above => IntCC::UnsignedGreaterThan,
            Relation::AboveOrEq => IntCC::UnsignedGreaterThanOrEqual,
        };
        self.b.ins().icmp(code, a, b)
    }
}
