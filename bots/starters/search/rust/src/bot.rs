//! How mybot plays: flat Monte Carlo on model.rs. main.rs does the talking.

use crate::model::{damage, distance, seeded_dice, State, Unit};
use crate::protocol::{Action, Game, Side, Square, Turn};

/// No terrain, abilities or fog, as the model has none.
pub const FEATURES: &[&str] = &["legal"];

const WORK: usize = 2400; // playouts × units for a decision
const MAX_PLAYOUTS: u32 = 12; // for one candidate
const HORIZON: u32 = 8; // turns in a playout
const WIDTH: usize = 24; // moves, or attacks, tried from one state

type Candidate = (Action, Action);

/// Edit this. It gives the first action of the best turn, and is called again for the second.
pub fn act(game: &Game, turn: &Turn) -> Vec<Action> {
    let state = State::new(&game.rules, &turn.state);

    // Far from every enemy, playouts end before the fight and tell nothing.
    let Unit { kind, square, .. } = state.actor();
    if distance(square, choose_prey(&state)) > 4 * kind.r#move + kind.range + kind.area {
        return vec![greedy(&state)];
    }

    let candidates = list_candidates(&state);
    let playouts = MAX_PLAYOUTS.min(1 + (WORK / (candidates.len() * state.units.len())) as u32);
    // Every candidate meets the same dice, so that few playouts tell them apart.
    let seed = |n| game.seed.wrapping_add(state.turn * MAX_PLAYOUTS + n);
    let total = |candidate| (0..playouts).map(|n| playout(&state, candidate, seed(n))).sum();
    vec![most(candidates.into_iter().map(|one| (one.0, total(one))))]
}

/// A square for each unit, where the setup leaves that to the bot.
pub fn place(game: &Game, offered: &[Square]) -> Vec<Square> {
    offered[..game.lineups.of(game.side).len()].to_vec()
}

/// The item with the greatest worth; of equals, the first.
fn most<T>(items: impl Iterator<Item = (T, f64)>) -> T {
    items.reduce(|a, b| if b.1 > a.1 { b } else { a }).expect("there is a choice").0
}

/// The ways to play the rest of the turn.
fn list_candidates(state: &State) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for first in list_options(state) {
        let mut next = state.clone();
        next.apply(first, &mut seeded_dice(0));
        let seconds = if next.turn == state.turn { list_options(&next) } else { vec![Action::End] };
        candidates.extend(seconds.into_iter().map(|second| (first, second)));
    }
    candidates
}

/// The legal actions. Where there are very many, an even spread of them.
fn list_options(state: &State) -> Vec<Action> {
    let spread = |all: Vec<Square>| {
        let kept = all.len().min(WIDTH);
        (0..kept).map(move |i| all[i * all.len() / kept])
    };
    let attacks = spread(state.legal_attacks()).map(|(x, y)| Action::Attack { x, y });
    let moves = spread(state.legal_moves()).map(|(x, y)| Action::Move { x, y });
    attacks.chain(moves).chain([Action::End]).collect()
}

fn playout(start: &State, (first, second): Candidate, seed: u32) -> f64 {
    let (mut state, roll) = (start.clone(), &mut seeded_dice(seed));
    state.apply(first, roll);
    // With other dice, the square of a unit that was to be knocked out may not be free.
    if state.turn == start.turn && state.is_legal(second) {
        state.apply(second, roll);
    }
    while state.outcome.is_none() && state.turn <= start.turn + HORIZON {
        state.apply(greedy(&state), roll);
    }
    value(&state, start.actor().side)
}

/// How both sides play in a playout: go to where the prey is just in range, and hit it.
fn greedy(state: &State) -> Action {
    if state.attacked {
        return Action::End;
    }
    let (me, prey) = (state.actor(), choose_prey(state));
    let miss = distance(me.square, prey) - me.kind.range;
    if miss <= 0 {
        return Action::Attack { x: prey.0, y: prey.1 };
    }
    // The first free square on a shortest way: quicker than a list of all moves.
    let (x, y) = me.square;
    let (dx, dy) = (prey.0 - x, prey.1 - y);
    let longest = if state.moved { 0 } else { miss.min(me.kind.r#move) };
    let mut moves = (1..=longest).rev().flat_map(|steps| {
        ((steps - dy.abs()).max(0)..=steps.min(dx.abs())).rev().map(move |across| Action::Move {
            x: x + dx.signum() * across,
            y: y + dy.signum() * (steps - across),
        })
    });
    moves.find(|&action| state.is_legal(action)).unwrap_or(Action::End)
}

/// Of the enemies that the actor can reach, the most dangerous for its life; else the nearest.
fn choose_prey(state: &State) -> Square {
    let me = state.actor();
    let reach = me.kind.range + if state.moved { 0 } else { me.kind.r#move };
    most(state.enemies().map(|unit| {
        let away = distance(me.square, unit.square);
        (unit.square, if away <= reach { rate(unit) / life(unit) } else { -away as f64 })
    }))
}

/// From -1 to 1, by Lanchester's square law: a side's strength is its damage rate × its life,
/// given that it loses its most dangerous units first. A part-full bar is part of a hit.
fn value(state: &State, side: Side) -> f64 {
    if let Some(outcome) = state.outcome {
        return outcome.winner.map_or(0.0, |winner| if winner == side { 1.0 } else { -1.0 });
    }
    let (mut strength, mut rates, mut due) = ([0.0; 2], [0.0; 2], [0.0; 2]);
    for (i, unit) in state.standing().enumerate() {
        let team = usize::from(unit.side != side);
        for other in state.standing().take(i + 1).filter(|other| other.side == unit.side) {
            strength[team] += f64::min(rate(unit) * life(other), rate(other) * life(unit));
        }
        rates[team] += rate(unit);
        due[team] += unit.bar as f64 / state.rules.bar_full as f64 * unit.kind.attack as f64;
    }
    let ratio = (strength[0] + due[0] * rates[1]) / (strength[1] + due[1] * rates[0]);
    (ratio - 1.0) / (ratio + 1.0)
}

fn rate(unit: &Unit) -> f64 {
    (unit.kind.attack + 1) as f64 * unit.kind.speed as f64
}

/// The attack that it takes to knock it out. The last hit is partly wasted: that adds some HP.
fn life(unit: &Unit) -> f64 {
    let hp = unit.hp as f64 + unit.kind.hp as f64 / 25.0;
    hp * 10000.0 / damage(10000, unit.kind.defense) as f64
}
