//! The scales that a change of units gives.

/// A unit, a smaller one, and how many of those make the first.
const CONVERSIONS: [(&str, &str, f64); 10] = [
    ("inches", "millimetres", 25.4),
    ("inches", "centimetres", 2.54),
    ("centimetres", "millimetres", 10.0),
    ("metres", "centimetres", 100.0),
    ("metres", "millimetres", 1000.0),
    ("metres", "inches", 1000.0 / 25.4),
    ("metres", "feet", 1000.0 / 304.8),
    ("feet", "inches", 12.0),
    ("feet", "centimetres", 30.48),
    ("feet", "millimetres", 304.8),
];

/// A ratio within this share of a conversion is that conversion, as 0.03937 is 1 / 25.4.
const ROUNDING: f64 = 2e-4;

/// The change of units that multiplies coordinates by `ratio`, if there is a common one.
///
/// ```
/// use isoshape_matching::unit_change;
///
/// assert_eq!(unit_change(25.4).as_deref(), Some("inches to millimetres"));
/// assert_eq!(unit_change(0.001).as_deref(), Some("millimetres to metres"));
/// assert_eq!(unit_change(25.0), None);
/// ```
pub fn unit_change(ratio: f64) -> Option<String> {
    let is_ratio = |factor: f64| (ratio / factor - 1.0).abs() <= ROUNDING;
    CONVERSIONS.iter().find_map(|&(large, small, factor)| {
        if is_ratio(factor) {
            Some(format!("{large} to {small}"))
        } else {
            is_ratio(factor.recip()).then(|| format!("{small} to {large}"))
        }
    })
}
