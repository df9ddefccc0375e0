//! Lists the choices that might beat a recipe's own, if the cost model is wrong about the card.

use super::choice::Choice;
use super::model::method::Breadth;
use super::model::shape::Shape;
use super::{Planner, Recipe};

/// The model is seldom wrong by more than this factor.
const DOUBT: f64 = 2.5;

const RIVALS_PER_LANE: usize = 8;

/// Rivals that differ from a choice in one respect, with their prices.
type Lane = Vec<(f64, Choice)>;

/// The respects in which shapes differ: the padded length, the radices, the team, the lines and
/// the exchange. Each is a number that tells its values apart.
const RESPECTS: [fn(&Shape) -> usize; 5] = [
    |shape| shape.tile.length,
    |shape| {
        shape
            .radices
            .iter()
            .fold(0, |code: usize, &radix| code.wrapping_mul(37).wrapping_add(radix))
    },
    |shape| shape.team(),
    |shape| shape.tile.lines,
    |shape| shape.word as usize + 2 * shape.slices,
];

impl Recipe {
    /// The lanes take turns, so that a short search looks in every direction.
    pub(super) fn rivals(&self, planner: &Planner) -> Vec<(f64, Choice)> {
        let mut lanes = Vec::new();
        for (i, choice) in self.choices.iter().enumerate() {
            if !self.choices[..i].contains(choice) {
                lanes.extend(self.lanes(choice, planner).into_iter().map(promising));
            }
        }
        let turn = |turn: usize| lanes.iter().filter_map(move |lane: &Lane| lane.get(turn));
        let all = (0..=RIVALS_PER_LANE).flat_map(turn);
        all.filter(|(_, rival)| !self.choices.contains(rival)).cloned().collect()
    }

    fn lanes(&self, choice: &Choice, planner: &Planner) -> Vec<Lane> {
        match choice {
            Choice::Grouping(_) => vec![lane(self.groupings.clone(), Choice::Grouping)],
            Choice::Method(line, _) => {
                vec![lane(planner.methods(*line, Breadth::WIDE), |it| Choice::Method(*line, it))]
            }
            Choice::Shape(own) => {
                let mut all = planner.fits(own.demand.line);
                all.sort_by(|a, b| a.0.total_cmp(&b.0));
                let cheapest = lane(all[..RIVALS_PER_LANE.min(all.len())].to_vec(), Choice::Shape);
                // A rival that changes little else keeps what the search has gained so far.
                all.retain(|(price, _)| *price <= DOUBT * cheapest[0].0);
                all.sort_by_cached_key(|(_, it)| {
                    RESPECTS.iter().filter(|of| of(it) != of(own)).count()
                });
                RESPECTS
                    .iter()
                    .map(|&respect| one_of_each(&all, respect))
                    .chain([cheapest])
                    .collect()
            }
        }
    }
}

fn lane<T>(options: Vec<(f64, T)>, choice: impl Fn(T) -> Choice) -> Lane {
    options.into_iter().map(|(price, option)| (price, choice(option))).collect()
}

/// The first shape with each value of a respect.
fn one_of_each(shapes: &[(f64, Shape)], respect: fn(&Shape) -> usize) -> Lane {
    let mut seen = std::collections::HashSet::new();
    let firsts = shapes.iter().filter(|(_, shape)| seen.insert(respect(shape)));
    lane(firsts.cloned().collect(), Choice::Shape)
}

fn promising(mut lane: Lane) -> Lane {
    lane.sort_by(|a, b| a.0.total_cmp(&b.0));
    let most = lane.first().map_or(0.0, |(least, _)| DOUBT * least);
    lane.retain(|(price, _)| price.is_finite() && *price <= most);
    lane
}
