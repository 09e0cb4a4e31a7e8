//! Machine code for arithmetic. Each operation agrees with [`crate::ir::eval`].

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder, MemFlagsData, types};

use super::translate::{Translator, parts};
use crate::ir::eval::DivisionError;
use crate::ir::{BinOp, Const, Relation, Type, UnOp, Value};
use crate::threaded::Fault;
use crate::threaded::encode::reciprocal;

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

    /// An int over a constant above 1, by shifting or by multiplying with its reciprocal.
    fn divide_by_constant(
        &mut self,
        op: BinOp,
        a: clif::Value,
        divisor: u32,
        may_be_negative: bool,
    ) -> clif::Value {
        let quotient = if divisor.is_power_of_two() {
            // A negative number is moved up, so that rounding it down rounds towards zero.
            let shift = i64::from(divisor.ilog2());
            let sign = if shift == 1 { a } else { self.b.ins().sshr_imm_s(a, 31) };
            let bias = self.b.ins().ushr_imm_s(sign, 32 - shift);
            let biased = self.b.ins().iadd(a, bias);
            if op == BinOp::Rem {
                let multiple = self.b.ins().band_imm_s(biased, -i64::from(divisor));
                return self.b.ins().isub(a, multiple);
            }
            self.b.ins().sshr_imm_s(biased, shift)
        } else {
            let (multiplier, shift) = reciprocal(divisor);
            let wide = self.b.ins().sextend(types::I64, a);
            let product = self.b.ins().imul_imm_s(wide, i64::from(multiplier));
            let floor = self.b.ins().sshr_imm_s(product, i64::from(shift));
            let floor = self.b.ins().ireduce(types::I32, floor);
            if may_be_negative {
                let sign = self.b.ins().sshr_imm_s(a, 31);
                self.b.ins().isub(floor, sign)
            } else {
                floor
            }
        };
        if op == BinOp::Div {
            return quotient;
        }
        let multiple = self.b.ins().imul_imm_s(quotient, i64::from(divisor));
        self.b.ins().isub(a, multiple)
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
        let done = self.b.create_block();
        let result = self.b.append_block_param(done, parts(ty)[0]);
        let next = self.b.ins().iadd_imm_s(b, 1);
        let is_special = self.b.ins().icmp_imm_u(IntCC::UnsignedLessThan, next, 2);
        self.if_rarely(is_special, |this| {
            this.check(next, Some(site), Fault::Division(DivisionError::ByZero));
            let wants_quotient = matches!(op, BinOp::Div | BinOp::DivFloor);
            if wants_quotient && ty == Type::Cell {
                let overflows = this.b.ins().icmp_imm_s(IntCC::Equal, a, i64::MIN);
                this.check(overflows, Some(site), Fault::Division(DivisionError::Overflow));
            }
            let over_minus_one = if wants_quotient { this.b.ins().ineg(a) } else { next };
            this.b.ins().jump(done, &[BlockArg::Value(over_minus_one)]);
        });
        let usual = self.divide_unchecked(op, ty, [a, b], false);
        self.b.ins().jump(done, &[BlockArg::Value(usual)]);
        self.b.seal_block(done);
        self.b.switch_to_block(done);
        result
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
