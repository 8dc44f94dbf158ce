//! CPU times beside the peers.

use super::Options;
use super::corpus::Row;
use super::tools::{self, Peer};
use crate::measure::{self, Scoopc, table};
use anyhow::{Result, ensure};

/// Ratios are taken only where the peer needs longer than this.
const NOTICEABLE_SECONDS: f64 = 0.1;

struct Timed<'r> {
    row: &'r Row,
    own: f64,
    /// Of the peer that reads this encoding. None unless it gave the right verdict.
    peer: Option<f64>,
}

/// The median of five runs, since single ones have spikes. One run is enough if it is long.
fn median(mut run: impl FnMut() -> Result<Option<f64>>) -> Result<Option<f64>> {
    let mut times = match run()? {
        Some(first) if first < 3.0 * NOTICEABLE_SECONDS => vec![first],
        other => return Ok(other),
    };
    for _ in 0..4 {
        times.extend(run()?);
    }
    Ok(Some(measure::median(times)))
}

fn time<'r>(scoopc: &Scoopc, options: &Options, row: &'r Row) -> Result<Timed<'r>> {
    let own = median(|| {
        let answer = tools::own(scoopc, row, None)?;
        ensure!(
            answer.is_safe != Some(!row.is_safe),
            "{} has the wrong verdict",
            row.name
        );
        Ok(answer.is_safe.map(|_| answer.cpu_seconds))
    })?;
    let peer = if row.states.is_some() {
        Peer::Bfc
    } else {
        Peer::Mist
    };
    let peer = median(|| {
        let answer = peer.run(options, &row.path, &row.flags())?;
        let right = answer.filter(|answer| answer.is_safe == Some(row.is_safe));
        Ok(right.map(|answer| answer.cpu_seconds))
    })?;
    let own = own.unwrap_or(f64::INFINITY);
    Ok(Timed { row, own, peer })
}

/// Such as "12.5 (on 30)".
fn mean_speed_up(pairs: impl Iterator<Item = (f64, f64)>) -> String {
    let noticeable = pairs.filter(|&(_, peer)| peer > NOTICEABLE_SECONDS);
    let ratios: Vec<f64> = noticeable.map(|(own, peer)| peer / own).collect();
    match ratios.len() {
        0 => "-".to_owned(),
        count => format!("{:.1} (on {count})", measure::geometric_mean(&ratios)),
    }
}

pub fn compare(scoopc: &Scoopc, options: &Options, rows: &[Row]) -> Result<()> {
    let timed = rows.iter().map(|row| time(scoopc, options, row));
    let timed = timed.collect::<Result<Vec<_>>>()?;
    let better_peer = |row: &Row| {
        let encodings = timed.iter().filter(|t| t.row.instance() == row.instance());
        encodings.filter_map(|t| t.peer).min_by(f64::total_cmp)
    };
    table(
        &format!(
            "Beside the better of bfc and MIST, which get {} s",
            options.peer_seconds
        ),
        "Set | Rows | scoopc decides | A peer decides | Speed-up where a peer decides | \
         With the limit as its time elsewhere | Slower than twice the peer plus 10 ms",
    );
    let mut slower = Vec::new();
    for set in std::collections::BTreeSet::from_iter(rows.iter().map(|row| &row.set)) {
        let members = timed.iter().filter(|t| t.row.set == *set);
        let members: Vec<_> = members.map(|t| (t, better_peer(t.row))).collect();
        let decided = || members.iter().filter_map(|&(t, peer)| Some((t, peer?)));
        let limit = f64::from(options.peer_seconds);
        let known = slower.len();
        slower.extend(decided().filter(|&(t, peer)| t.own > 2.0 * peer + 0.01));
        println!(
            "| {set} | {} | {} | {} | {} | {} | {} |",
            members.len(),
            members.iter().filter(|(t, _)| t.own.is_finite()).count(),
            decided().count(),
            mean_speed_up(decided().map(|(t, peer)| (t.own, peer))),
            mean_speed_up(
                members
                    .iter()
                    .map(|(t, peer)| (t.own, peer.unwrap_or(limit)))
            ),
            slower.len() - known,
        );
    }
    for (t, peer) in slower {
        println!(
            "\nSlower: {} takes {:.3} s against {peer:.3} s",
            t.row.name, t.own
        );
    }
    Ok(())
}
