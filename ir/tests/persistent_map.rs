use scoopc_ir::{PersistentMap, Var};
use std::collections::BTreeMap;

#[test]
fn maps_agree_with_plain_ones() {
    for seed in 0..200 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut all = vec![(PersistentMap::<Var, u8>::default(), BTreeMap::new())];
        for _ in 0..80 {
            let [(mut map, mut plain), (other, plain_other)] =
                [(); 2].map(|()| all[rng.usize(all.len().saturating_sub(6)..all.len())].clone());
            let (before, key) = (plain.clone(), Var::from_u32(rng.u32(..12) << rng.u32(..3)));
            let common = |a: &u8, b: &u8| (a == b || a & b != 0).then_some(a & b);
            match rng.u8(..8) {
                0 => {
                    map.remove(key);
                    plain.remove(&key);
                }
                1 => {
                    for (&key, value) in &plain_other {
                        *plain.entry(key).or_default() |= value;
                    }
                    assert_eq!(map.union_with(&other, |a, b| a | b), plain != before);
                }
                2 => {
                    let kept = |(key, own)| Some((key, common(&own, plain_other.get(&key)?)?));
                    plain = plain.into_iter().filter_map(kept).collect();
                    let has_changed = map.intersect_with(&other, |_, a, b| common(a, b));
                    assert_eq!(has_changed, plain != before);
                }
                _ => {
                    let value = rng.u8(..4);
                    map.insert(key, value);
                    plain.insert(key, value);
                }
            }
            assert!(
                map.iter()
                    .eq(plain.iter().map(|(&key, value)| (key, value)))
            );
            assert_eq!(map.get(key), plain.get(&key));
            assert_eq!(map == other, plain == plain_other);
            all.push((map, plain));
        }
    }
}
