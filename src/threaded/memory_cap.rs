//! Makes do with less memory under a cap such as `ulimit -v`.

/// Calls `take` with `wanted` bytes, or if the system refuses those, with fewer, down to `least`.
/// It then takes only half of what it could get, since the heap needs room too.
pub fn take_what_fits<T, E>(
    wanted: usize,
    least: usize,
    mut take: impl FnMut(usize) -> Result<T, E>,
) -> Result<T, E> {
    if let Ok(all) = take(wanted) {
        return Ok(all);
    }
    let mut bytes = wanted / 2;
    while bytes > least && take(bytes).is_err() {
        bytes /= 2;
    }
    take((bytes / 2).max(least))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn under_a_cap_at_most_half_is_taken_but_never_less_than_the_least() {
        let under =
            |cap| take_what_fits(64, 4, |bytes| if bytes <= cap { Ok(bytes) } else { Err(()) });
        assert_eq!([64, 63, 20, 5, 3].map(under), [Ok(64), Ok(16), Ok(8), Ok(4), Err(())]);
    }
}
