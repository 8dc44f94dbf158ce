//! The solutions of sparse homogeneous equations, by elimination without fractions.

use num_integer::Integer;
use std::collections::BTreeMap;

/// The factors of the unknowns, without zeros.
pub type Vector = BTreeMap<usize, i128>;

/// `a * x + b * y`, divided by the greatest common divisor. None on an overflow.
fn combine(a: i128, x: &Vector, b: i128, y: &Vector) -> Option<Vector> {
    let mut sum = Vector::new();
    for (factor, vector) in [(a, x), (b, y)] {
        for (&unknown, own) in vector {
            let entry = sum.entry(unknown).or_default();
            *entry += i64::try_from(own.checked_mul(factor)?)
                .ok()
                .map(i128::from)?;
        }
    }
    sum.retain(|_, factor| *factor != 0);
    let divisor = sum.values().fold(0, |divisor, factor| factor.gcd(&divisor));
    sum.values_mut().for_each(|factor| *factor /= divisor);
    Some(sum)
}

/// A basis of the vectors whose product with each equation is zero. None on an overflow.
pub fn basis(unknowns: usize, equations: &[Vector]) -> Option<Vec<Vector>> {
    let mut basis = Vec::from_iter((0..unknowns).map(|unknown| Vector::from([(unknown, 1)])));
    for equation in equations {
        let product = |vector: &Vector| {
            let mut terms = equation
                .iter()
                .filter_map(|(unknown, factor)| Some((vector.get(unknown)?, factor)));
            terms.try_fold(0_i128, |sum, (a, b)| sum.checked_add(a.checked_mul(*b)?))
        };
        let mut products = basis.iter().map(product).collect::<Option<Vec<_>>>()?;
        let failing = (0..basis.len()).filter(|&index| products[index] != 0);
        let Some(shortest) = failing.min_by_key(|&index| basis[index].len()) else {
            continue;
        };
        let (pivot, excess) = (basis.swap_remove(shortest), products.swap_remove(shortest));
        for (vector, own) in basis.iter_mut().zip(products).filter(|it| it.1 != 0) {
            *vector = combine(excess, vector, -own, &pivot)?;
        }
    }
    Some(basis)
}
