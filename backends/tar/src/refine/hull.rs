//! The affine hull of points, as equations in reduced row echelon form.

use num_integer::Integer;

/// Equations with larger coefficients are hard on the solver, and seldom what a proof needs.
const MAX_COEFFICIENT: i128 = 64;

/// Each row has a coefficient for each dimension and then a constant, which add up to 0. An
/// equation that overflows is dropped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hull(pub Vec<Vec<i128>>);

/// The combination of two rows in which their `values` cancel.
fn cancel(row: &[i128], pivot: &[i128], values: [i128; 2]) -> Option<Vec<i128>> {
    let combine = |(&a, &b): (&i128, &i128)| {
        let sum = (a.checked_mul(values[1])?).checked_sub(b.checked_mul(values[0])?)?;
        (sum.unsigned_abs() < 1 << 100).then_some(sum)
    };
    let mut row: Vec<i128> = row.iter().zip(pivot).map(combine).collect::<Option<_>>()?;
    let divisor = row
        .iter()
        .fold(0, |all: i128, coefficient| all.gcd(coefficient))
        .max(1);
    for coefficient in row.iter_mut() {
        *coefficient /= divisor;
    }
    Some(row)
}

impl Hull {
    pub fn of_point(point: &[i128]) -> Hull {
        let equation = |(axis, value): (usize, &i128)| {
            let mut row = vec![0; point.len() + 1];
            (row[axis], row[point.len()]) = (1, value.checked_neg()?);
            Some(row)
        };
        Hull(point.iter().enumerate().filter_map(equation).collect())
    }

    pub fn include(&mut self, point: &[i128]) {
        let residue = |row: &[i128]| {
            let mut products = row.iter().zip(point).map(|(a, b)| a.checked_mul(*b));
            products.try_fold(row[point.len()], |sum, product| sum.checked_add(product?))
        };
        let rows = std::mem::take(&mut self.0).into_iter();
        let mut rows = Vec::from_iter(rows.filter_map(|row| Some((residue(&row)?, row))));
        // Only the last row that fails can go without disturbing the form.
        let pivot = rows
            .iter()
            .rposition(|&(slack, _)| slack != 0)
            .map(|last| rows.remove(last));
        self.0
            .extend(rows.into_iter().filter_map(|(own, row)| match &pivot {
                Some((other, pivot)) if own != 0 => cancel(&row, pivot, [own, *other]),
                _ => Some(row),
            }));
    }

    pub fn drop_steep_equations(&mut self) {
        let is_gentle = |coefficient: &i128| coefficient.abs() <= MAX_COEFFICIENT;
        self.0
            .retain(|row| row[..row.len() - 1].iter().all(is_gentle));
    }
}

#[cfg(test)]
mod tests {
    use super::Hull;

    fn satisfies(row: &[i128], point: &[i128; 3]) -> bool {
        row.iter().zip(point).map(|(a, b)| a * b).sum::<i128>() + row[3] == 0
    }

    #[test]
    fn a_point_is_in_the_hull_if_it_satisfies_each_small_equation_that_the_others_do() {
        let range = |limit: i128| -limit..=limit;
        let cube = |n| {
            range(n).flat_map(move |x| range(n).flat_map(move |y| range(n).map(move |z| [x, y, z])))
        };
        for seed in 0..60 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let points =
                Vec::from_iter((0..rng.u8(1..5)).map(|_| [(); 3].map(|()| rng.i128(0..2))));
            let mut hull = Hull::of_point(&points[0]);
            for point in points.iter() {
                hull.include(point);
            }
            let rows = cube(2).flat_map(|[a, b, c]| range(4).map(move |d| [a, b, c, d]));
            let rows =
                Vec::from_iter(rows.filter(|row| points.iter().all(|point| satisfies(row, point))));
            for point in cube(2) {
                assert_eq!(
                    hull.0.iter().all(|row| satisfies(row, &point)),
                    rows.iter().all(|row| satisfies(row, &point)),
                    "seed {seed}: {point:?}"
                );
            }
        }
    }
}
