//! The floating-point words that `words/float.fs` builds on.

use super::data::double;
use super::table::{Primitive, host, inline, routine, with_float};
use crate::forth::float_text;
use crate::forth::lower::StackOp::{Binary, Compare, Copy, Depth, Shuffle, Unary};
use crate::forth::system::Forth;
use crate::forth::throw::{self, Throw};
use crate::ir::Stack::Float;
use crate::ir::Type::{Cell, Double};
use crate::ir::{BinOp, Const, Relation, UnOp};

/// The most characters that `F>STR-RDP` makes.
const WIDEST: i64 = 1024;

fn float(bits: i64) -> f64 {
    f64::from_bits(bits as u64)
}

fn bits(float: f64) -> i64 {
    float.to_bits() as i64
}

/// `( F: r1 -- r2 )` or `( F: r1 r2 -- r3 )`, as Rust computes it.
macro_rules! function {
    ($name:literal, $function:expr) => {
        routine($name, &[Double], Some(Double), |_, &[x, ..]| Ok(bits($function(float(x)))))
    };
    ($name:literal, 2, $function:expr) => {
        routine($name, &[Double; 2], Some(Double), |_, &[x, y, ..]| {
            Ok(bits($function(float(x), float(y))))
        })
    };
}

pub const WORDS: &[Primitive] = &[
    inline("fdup", Copy(Float, 0)),
    inline("fover", Copy(Float, 1)),
    inline("fdrop", Shuffle(Float, 1, &[])),
    inline("fswap", Shuffle(Float, 2, &[1, 0])),
    inline("frot", Shuffle(Float, 3, &[1, 2, 0])),
    inline("fdepth", Depth(Float)),
    inline("f+", Binary(Float, BinOp::Add)),
    inline("f-", Binary(Float, BinOp::Sub)),
    inline("f*", Binary(Float, BinOp::Mul)),
    inline("f/", Binary(Float, BinOp::Div)),
    inline("f=", Compare(Float, Relation::Eq)),
    inline("f<>", Compare(Float, Relation::Ne)),
    inline("f<", Compare(Float, Relation::Lt)),
    inline("f<=", Compare(Float, Relation::Le)),
    inline("fnegate", Unary(UnOp::NegateDouble)),
    inline("fabs", Unary(UnOp::Absolute)),
    inline("fsqrt", Unary(UnOp::SquareRoot)),
    inline("s>f", Unary(UnOp::CellToDouble)),
    inline("f>s", Unary(UnOp::DoubleToCell)),
    inline("bits>f", Unary(UnOp::FromBits)).private(),
    inline("f>bits", Unary(UnOp::ToBits)).private(),
    function!("floor", f64::floor),
    function!("fround", f64::round_ties_even),
    function!("ftrunc", f64::trunc),
    function!("fexp", f64::exp),
    function!("fexpm1", f64::exp_m1),
    function!("fln", f64::ln),
    function!("flnp1", f64::ln_1p),
    function!("flog", f64::log10),
    function!("fsin", f64::sin),
    function!("fcos", f64::cos),
    function!("ftan", f64::tan),
    function!("fasin", f64::asin),
    function!("facos", f64::acos),
    function!("fatan", f64::atan),
    function!("fsinh", f64::sinh),
    function!("fcosh", f64::cosh),
    function!("ftanh", f64::tanh),
    function!("fasinh", f64::asinh),
    function!("facosh", f64::acosh),
    function!("fatanh", f64::atanh),
    function!("fatan2", 2, f64::atan2),
    function!("fmod", 2, std::ops::Rem::rem),
    function!("f**", 2, f64::powf),
    routine("(d>f)", &[Cell; 2], Some(Double), |_, &[low, high, ..]| {
        Ok(bits(double(low, high) as f64))
    })
    .private(),
    routine("f>low", &[Double], Some(Cell), |_, &[x, ..]| Ok(float(x) as i128 as i64)).private(),
    routine("f>high", &[Double], Some(Cell), |_, &[x, ..]| Ok((float(x) as i128 >> 64) as i64))
        .private(),
    routine("single>f", &[Cell], Some(Double), |_, &[x, ..]| {
        Ok(bits(f32::from_bits(x as u32).into()))
    })
    .private(),
    routine("f>single", &[Double], Some(Cell), |_, &[x, ..]| {
        Ok((float(x) as f32).to_bits().into())
    })
    .private(),
    with_float("fliteral", 0, 0, |forth| {
        forth.pop_float().and_then(|float| forth.compile_number(Const::Double(float)))
    })
    .compiling(),
    host(">float", |forth| {
        let parsed = float_text::parse(&forth.pop_bytes()?);
        if let Some(float) = parsed {
            forth.push_number(Const::Double(float))?;
        }
        forth.push_flag(parsed.is_some())
    }),
    with_float("represent", 2, 3, represent),
    with_float("f>str-rdp", 3, 2, fit),
];

/// `REPRESENT ( c-addr u -- n negative? finite? ) ( F: r -- )`
fn represent(forth: &mut Forth) -> Result<(), Throw> {
    let ([address, length], float) = (forth.pop_array()?, forth.pop_float()?);
    let exponent = float_text::represent(float, forth.machine.bytes_mut(address, length)?);
    forth.push(exponent.unwrap_or(0))?;
    forth.push_flag(float.is_sign_negative() && !float.is_nan())?;
    forth.push_flag(exponent.is_some())
}

/// `F>STR-RDP ( width decimals significant -- c-addr u ) ( F: r -- )`
fn fit(forth: &mut Forth) -> Result<(), Throw> {
    let ([width, decimals, significant], float) = (forth.pop_array()?, forth.pop_float()?);
    if !(0..=WIDEST).contains(&width) || !(0..=WIDEST).contains(&decimals) {
        return Err(Throw::new(throw::PICTURE_FULL));
    }
    let text = float_text::fit(float, width as usize, decimals as usize, significant);
    forth.push_transient(text.as_bytes())
}
