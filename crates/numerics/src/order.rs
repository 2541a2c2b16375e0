use std::cmp::Ordering;

/// Compares paths as people sort them: `T2` before `T10`, and `ant/9` before `ant-lion/1`.
///
/// Runs of digits compare by value, and ASCII letters regardless of case. Plain byte order breaks
/// ties, so only equal texts are equal.
pub fn natural_order(a: &str, b: &str) -> Ordering {
    fn keys(text: &str) -> impl Iterator<Item = (u8, usize, &[u8])> {
        text.as_bytes()
            .chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit())
            .map(|run| match run[0] {
                b'0'..=b'9' => {
                    let digits = &run[run.iter().take_while(|&&c| c == b'0').count()..];
                    (b'0', digits.len(), digits)
                }
                b'/' | b'\\' => (0, 0, &[][..]),
                other => (other.to_ascii_lowercase(), 0, &[][..]),
            })
    }
    keys(a).cmp(keys(b)).then_with(|| a.cmp(b))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn natural_order_is_total() {
        let sorted = [
            "2",
            "10",
            "99999999999999999999999",
            "ant/9",
            "ant-lion/1",
            "ant2/1",
            "b",
            "T02",
            "T2",
            "t2",
            "T2.off",
            "T10",
        ];
        for (i, a) in sorted.iter().enumerate() {
            for (j, b) in sorted.iter().enumerate() {
                assert_eq!(natural_order(a, b), i.cmp(&j), "{a} {b}");
            }
        }
    }
}
