//! Floats to and from text. Rust does the conversions; this gives them Forth's forms.

/// No double has more significant digits that tell it from its neighbours.
const MAX_DIGITS: usize = 17;

/// `>FLOAT`, whose exponent starts with `e`, `d` or just its sign, and may lack digits.
pub fn parse(text: &[u8]) -> Option<f64> {
    let text = str::from_utf8(text).ok()?;
    if text.bytes().all(|byte| byte == b' ') {
        return Some(0.0);
    }
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let exponent = unsigned.trim_start_matches(|it: char| it.is_ascii_digit() || it == '.');
    let significand = &text[..text.len() - exponent.len()];
    let exponent = exponent.strip_prefix(['e', 'E', 'd', 'D']).unwrap_or(exponent);
    let zero = if matches!(exponent, "" | "+" | "-") { "0" } else { "" };
    format!("{significand}e{exponent}{zero}").parse().ok()
}

/// `REPRESENT` fills `digits`, and returns the exponent for a point before the first. An
/// infinity or a NaN has none, and is spelt out.
pub fn represent(float: f64, digits: &mut [u8]) -> Option<i64> {
    let (text, exponent, padding) = match special(float) {
        Some(name) => (name.to_owned(), None, b' '),
        None => {
            let (text, exponent) = scientific(float.abs(), digits.len().clamp(1, MAX_DIGITS) - 1);
            (text.replace('.', ""), Some(exponent + 1), b'0')
        }
    };
    let text = text.bytes().chain(std::iter::repeat(padding));
    for (digit, byte) in digits.iter_mut().zip(text) {
        *digit = byte;
    }
    exponent
}

/// `F>STR-RDP` makes exactly `width` characters. It writes `decimals` digits after the point
/// if they fit and show at least `significant` digits; else an exponent; else stars.
pub fn fit(float: f64, width: usize, decimals: usize, significant: i64) -> String {
    if let Some(name) = special(float) {
        return format!("{name:width$.width$}");
    }
    // Rounding to the digits that will show gives the last digit that `REPRESENT` would.
    let digits = scientific(float, MAX_DIGITS - 1).1 + 1 + decimals as i64;
    let mut rounded = float;
    if (1..=f64::DIGITS.into()).contains(&digits) {
        let (text, exponent) = scientific(float, digits as usize - 1);
        rounded = format!("{text}e{exponent}").parse().expect("it is a number");
    }
    let mut fixed = format!("{rounded:.decimals$}") + if decimals == 0 { "." } else { "" };
    let shown =
        fixed.trim_start_matches(['-', '0', '.']).bytes().filter(u8::is_ascii_digit).count();
    let shown = match shown {
        0 => scientific(float, 0).1 + 1 + decimals as i64,
        count => count as i64,
    };
    if fixed.len() > width && float.abs() < 1.0 && float != 0.0 {
        fixed = fixed.replacen("0.", ".", 1);
    }
    if fixed.len() <= width && shown >= significant {
        return format!("{fixed:>width$}");
    }
    let with_exponent = |decimals: usize, point: &str| {
        let (text, exponent) = scientific(float, decimals);
        format!("{text}{point}E{exponent}")
    };
    let longer = (1..width).rev().map(|decimals| with_exponent(decimals, ""));
    let mut forms = longer.chain([with_exponent(0, "."), with_exponent(0, "")]);
    match forms.find(|form| form.len() <= width) {
        Some(form) => format!("{form:>width$}"),
        None => "*".repeat(width),
    }
}

/// All NaNs are spelt alike, as their signs differ between machines.
fn special(float: f64) -> Option<&'static str> {
    match float {
        f64::INFINITY => Some("inf"),
        f64::NEG_INFINITY => Some("-inf"),
        _ if float.is_nan() => Some("nan"),
        _ => None,
    }
}

/// The significand, with one digit before its point, and the exponent of a finite number.
fn scientific(float: f64, decimals: usize) -> (String, i64) {
    // With all its digits a float is exact, so that it reads back the same.
    let is_exact = decimals + 1 >= MAX_DIGITS || !(1e-300..1e300).contains(&float.abs());
    let (float, power) = if is_exact { (float, 0) } else { scaled(float) };
    let text = format!("{float:.decimals$e}");
    let (significand, exponent) = text.split_once('e').expect("the format has an exponent");
    (significand.to_owned(), power + exponent.parse::<i64>().expect("it is a small number"))
}

/// A float with one digit before its point, and the power of ten that was taken out of it.
///
/// gforth gets its digits from C's `ecvt`, which scales first. That rounds once more, and so
/// changes the 15th digit of about one float in thirty. Programs must print what they do there.
fn scaled(float: f64) -> (f64, i64) {
    let (size, mut factor, mut power) = (float.abs(), 1.0, 0);
    while size * factor < 1.0 {
        (factor, power) = (factor * 10.0, power - 1);
    }
    if power < 0 {
        return (float * factor, power);
    }
    while size >= factor * 10.0 {
        (factor, power) = (factor * 10.0, power + 1);
    }
    (float / factor, power)
}
