//! How mybot plays. main.rs does the talking.

use crate::protocol::{Action, Game, Square, Turn};

/// Those of the protocol that the bot supports.
pub const FEATURES: &[&str] = &["legal", "terrain", "abilities", "fog"];

/// Edit this. If the actions leave the turn unfinished, it is called again.
pub fn act(game: &Game, Turn { state, legal }: &Turn) -> Vec<Action> {
    let me = &state.units[state.active];
    let range = game.rules.classes[&me.class].range;
    let enemies = || state.units.iter().filter(|u| u.side != me.side && u.hp > 0);

    // Hit the weakest enemy in range.
    let near = enemies().filter(|enemy| !enemy.hidden && legal.attacks.contains(&enemy.square()));
    if let (false, Some(prey)) = (state.attacked, near.min_by_key(|enemy| enemy.hp)) {
        let (x, y) = prey.square();
        return vec![Action::Attack { x, y }, Action::End];
    }

    // Or go to where the nearest enemy is just in range.
    let prey = enemies()
        .min_by_key(|enemy| me.distance_to(enemy.square()))
        .expect("a game with no enemy is over");
    let miss = |to: &&Square| (prey.distance_to(**to) - range).abs();
    match legal.moves.iter().min_by_key(miss) {
        Some(&(x, y)) => vec![Action::Move { x, y }],
        None => vec![Action::End],
    }
}

/// A square for each unit, where the setup leaves that to the bot.
pub fn place(game: &Game, offered: &[Square]) -> Vec<Square> {
    offered[..game.lineups.of(game.side).len()].to_vec()
}
