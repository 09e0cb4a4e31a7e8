//! A random source of our own, so that no dependency can change what a seed gives.

/// SplitMix64.
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Random(seed)
    }

    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let bits = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        bits ^ (bits >> 31)
    }

    /// From `low` to `high`, both included.
    pub fn between(&mut self, low: i64, high: i64) -> i64 {
        low + (self.next() % (high - low + 1) as u64) as i64
    }

    /// From 0 to 99, to `match` on.
    pub fn percent(&mut self) -> i64 {
        self.between(0, 99)
    }

    pub fn chance(&mut self, percent: i64) -> bool {
        self.percent() < percent
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.between(0, items.len() as i64 - 1) as usize].clone()
    }

    /// One of the items, if there are any, and more often one of the last.
    pub fn recent<'a, T>(&mut self, items: impl IntoIterator<Item = &'a T>) -> Option<&'a T> {
        let items: Vec<&T> = items.into_iter().collect();
        let first = if self.chance(50) { items.len().saturating_sub(4) } else { 0 };
        if items.is_empty() { None } else { Some(self.pick(&items[first..])) }
    }
}
