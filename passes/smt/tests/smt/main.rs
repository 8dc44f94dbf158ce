mod encoding;
mod formulas;
mod traces;

/// `SCOOPC_SEEDS=0..5000` runs more.
fn seeds(default: u64) -> impl Iterator<Item = (u64, fastrand::Rng)> {
    let given = std::env::var("SCOOPC_SEEDS").ok().and_then(|text| {
        let (first, end) = text.split_once("..")?;
        Some(first.parse().ok()?..end.parse().ok()?)
    });
    given
        .unwrap_or(0..default)
        .map(|seed| (seed, fastrand::Rng::with_seed(seed)))
}
