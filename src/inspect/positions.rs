//! The way back from the items of a list to their positions in it.

use cranelift_entity::{EntityRef, SecondaryMap};

/// None for what is not in the list.
pub fn positions<K: EntityRef>(
    list: impl IntoIterator<Item = K>,
) -> SecondaryMap<K, Option<usize>> {
    let mut positions = SecondaryMap::new();
    for (position, item) in list.into_iter().enumerate() {
        positions[item] = Some(position);
    }
    positions
}
