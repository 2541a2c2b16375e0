/// Disjoint sets of the numbers below a count, each named by its lowest member.
#[derive(Debug, Clone)]
pub struct DisjointSets(Vec<u32>);

impl DisjointSets {
    /// Each of `count` members on its own.
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    /// The name of the set of `x`.
    #[inline]
    pub fn find(&mut self, mut x: u32) -> u32 {
        while self.0[x as usize] != x {
            self.0[x as usize] = self.0[self.0[x as usize] as usize];
            x = self.0[x as usize];
        }
        x
    }

    /// Joins the sets of `a` and `b`.
    #[inline]
    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b) as usize] = a.min(b);
    }

    /// Joins the sets of three members.
    #[inline]
    pub fn join_all(&mut self, [a, b, c]: [u32; 3]) {
        let (a, b, c) = (self.find(a), self.find(b), self.find(c));
        let lowest = a.min(b).min(c);
        (self.0[a as usize], self.0[b as usize], self.0[c as usize]) = (lowest, lowest, lowest);
    }

    /// The name of each member's set.
    pub fn names(&mut self) -> Vec<u32> {
        (0..self.0.len() as u32).map(|x| self.find(x)).collect()
    }

    /// The number of each member's set, in the order of their names, and how many sets there are.
    pub fn numbers(&mut self) -> (Vec<u32>, usize) {
        let mut numbers = self.names();
        // A set's name precedes its other members, so it already holds its set's number.
        let mut count = 0;
        for v in 0..numbers.len() {
            if numbers[v] as usize == v {
                numbers[v] = count as u32;
                count += 1;
            } else {
                numbers[v] = numbers[numbers[v] as usize];
            }
        }
        (numbers, count)
    }
}
