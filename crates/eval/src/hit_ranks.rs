//! The ranks of a query's classmates, found without sorting its row. Ties go to the lower index.

/// The ascending ranks, from 1, of a query's classmates.
pub(crate) struct HitRanks {
    pub actual: Vec<usize>,
    /// With every tie lost and with every tie won, if a classmate ties with a stranger.
    pub tied: Option<[Vec<usize>; 2]>,
}

/// Sorts only the classmates' distances, and counts the items at each and in each gap between them.
/// `members` ascends and may hold the query itself.
pub(crate) fn hit_ranks(row: &[f64], members: &[usize], query: Option<usize>) -> HitRanks {
    let mates = || members.iter().copied().filter(|&i| Some(i) != query);
    let ladder = Ladder::new(mates().map(|i| key(row[i])).collect());
    let r = ladder.rungs.len();
    let farthest = distance(ladder.rungs[r - 1]);

    // Without a branch, which could not be predicted, keep the items up to the last classmate.
    let mut near = vec![0_u32; row.len()];
    let mut count = 0;
    let own = query.unwrap_or(row.len());
    for part in [0..own, row.len().min(own + 1)..row.len()] {
        for (i, &distance) in part.clone().zip(&row[part]) {
            near[count] = i as u32;
            count += usize::from(distance <= farthest);
        }
    }

    // Items join their slots in order of index, which is their order in a tie. In a loop of their
    // own, the searches overlap.
    let near = &near[..count];
    let slots: Vec<u32> = near
        .iter()
        .map(|&i| ladder.slot(key(row[i as usize])))
        .collect();
    let (mut counts, mut places) = (vec![0_u32; 2 * r], vec![[0_u32; 2]; row.len()]);
    for (&i, slot) in near.iter().zip(slots) {
        counts[slot as usize] += 1;
        places[i as usize] = [slot / 2, counts[slot as usize]];
    }
    let steps = counts.as_chunks().0;
    if steps.iter().map(|&[_, on_rung]| on_rung).sum::<u32>() as usize == r {
        // Only classmates are on rungs, so their order does not matter.
        let mut rank = 0;
        let next = |&[in_gap, _]: &[u32; 2]| {
            rank += in_gap as usize + 1;
            rank
        };
        let actual = steps.iter().map(next).collect();
        return HitRanks { actual, tied: None };
    }

    accumulate(&mut counts);
    // How many items are nearer than a rung, and how many are no farther.
    let span = |rung: usize| [counts[2 * rung] as usize, counts[2 * rung + 1] as usize];

    let (mut actual, mut sharing) = (vec![0; r], vec![0; r]);
    for i in mates() {
        let [rung, place] = places[i].map(|x| x as usize);
        actual[rung + sharing[rung]] = span(rung)[0] + place;
        sharing[rung] += 1;
    }
    let (mut lost, mut won, mut rung) = (vec![0; r], vec![0; r], 0);
    for mate in 0..r {
        if sharing[mate] > 0 {
            rung = mate;
        }
        let ([nearer, no_farther], place) = (span(rung), mate - rung + 1);
        lost[mate] = no_farther - sharing[rung] + place;
        won[mate] = nearer + place;
    }
    let tied = Some([lost, won]);
    HitRanks { actual, tied }
}

/// An integer that orders as a finite `distance` does, and grows about as its logarithm.
#[inline]
fn key(distance: f64) -> i64 {
    let size = distance.abs().to_bits() as i64;
    if distance.is_sign_negative() {
        -size
    } else {
        size
    }
}

/// The inverse of [`key`].
fn distance(key: i64) -> f64 {
    f64::from_bits(key.unsigned_abs()).copysign(key as f64)
}

/// Ascending keys, and a table that finds a place among them in a few steps. A binary search for
/// every item would cost as much as sorting the row.
struct Ladder {
    rungs: Vec<i64>,
    /// How many rungs come before each cell. Cells are 2^`shift` wide, and start at `origin`.
    starts: Vec<u32>,
    origin: i64,
    shift: u32,
}

impl Ladder {
    /// At most, and at least half as many. Few cells then hold more than two rungs.
    const CELLS_PER_RUNG: u64 = 4;

    fn new(mut rungs: Vec<i64>) -> Self {
        rungs.sort_unstable();
        // The nearest few share the first cell: a distance of 0 is far from all other keys.
        let (r, origin) = (rungs.len(), rungs[rungs.len() / 64]);
        let range = rungs[r - 1].abs_diff(origin);
        let shift = (range / (Self::CELLS_PER_RUNG * r as u64))
            .checked_ilog2()
            .map_or(0, |bits| bits + 1);
        let starts = vec![0; (range >> shift) as usize + 2];
        let mut ladder = Self {
            rungs,
            starts,
            origin,
            shift,
        };
        for &rung in &ladder.rungs {
            let cell = ladder.cell(rung);
            ladder.starts[cell + 1] += 1;
        }
        accumulate(&mut ladder.starts);
        ladder
    }

    #[inline]
    fn cell(&self, key: i64) -> usize {
        (key.max(self.origin).wrapping_sub(self.origin) as u64 >> self.shift) as usize
    }

    /// 2j + 1 if rung j is the first to equal `key`, and 2j if it is the first above. There must be
    /// one or the other.
    #[inline]
    fn slot(&self, key: i64) -> u32 {
        let cell = self.cell(key);
        let mut rung = self.starts[cell] as usize;
        for _ in 0..2 {
            rung += usize::from(self.rungs[rung] < key);
        }
        if self.rungs[rung] < key {
            let rest = &self.rungs[rung..self.starts[cell + 1] as usize];
            rung += rest.partition_point(|&other| other < key);
        }
        2 * rung as u32 + u32::from(self.rungs[rung] == key)
    }
}

/// Turns counts into running totals.
fn accumulate(counts: &mut [u32]) {
    let mut total = 0;
    for count in counts {
        total += *count;
        *count = total;
    }
}
