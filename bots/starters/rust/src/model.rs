//! The classic rules with any numbers, and critical hits. No terrain, abilities or fog.
#![allow(dead_code)] // it is here for your bot to use

use crate::protocol::{self, Action, Rules, Side, Square, UnitClass};
use std::cmp::Ordering;

#[derive(Clone, Copy, PartialEq)]
pub struct Unit<'a> {
    pub side: Side,
    pub kind: &'a UnitClass,
    pub hp: i32,
    pub bar: i64,
    pub square: Square,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Outcome {
    /// None in a draw.
    pub winner: Option<Side>,
    pub reason: &'static str,
}

#[derive(Clone, PartialEq)]
pub struct State<'a> {
    pub rules: &'a Rules,
    pub units: Vec<Unit<'a>>,
    pub tick: i64,
    pub turn: u32,
    pub inactive_turns: u32,
    pub active: usize,
    pub moved: bool,
    pub attacked: bool,
    pub outcome: Option<Outcome>,
}

/// Gives an integer from `low` to `high`, both included.
pub type Roll<'a> = &'a mut dyn FnMut(i32, i32) -> i32;

pub fn seeded_dice(mut seed: u32) -> impl FnMut(i32, i32) -> i32 {
    move |low, high| {
        seed = seed.wrapping_add(0x9E3779B9);
        let z = (seed ^ (seed >> 16)).wrapping_mul(0x85EBCA6B);
        let z = (z ^ (z >> 13)).wrapping_mul(0xC2B2AE35);
        low + ((z ^ (z >> 16)) % (high - low + 1) as u32) as i32
    }
}

pub fn distance(a: Square, b: Square) -> i32 {
    (a.0 - b.0).abs() + (a.1 - b.1).abs()
}

/// Exact, rounded half up, and at least 1.
pub fn damage(attack: i32, defense: i32) -> i32 {
    let (top, bottom) = (100 - 2 * defense.min(0) as i64, 100 + defense.abs() as i64);
    ((2 * top * attack as i64 + bottom) / (2 * bottom)).max(1) as i32
}

impl<'a> State<'a> {
    pub fn new(rules: &'a Rules, state: &protocol::State) -> Self {
        let unit = |unit: &protocol::Unit| Unit {
            side: unit.side,
            kind: &rules.classes[&unit.class],
            hp: unit.hp,
            bar: unit.bar,
            square: unit.square(),
        };
        State {
            rules,
            units: state.units.iter().map(unit).collect(),
            tick: state.tick,
            turn: state.turn,
            inactive_turns: state.inactive_turns,
            active: state.active,
            moved: state.moved,
            attacked: state.attacked,
            outcome: None,
        }
    }

    /// The unit whose turn it is.
    pub fn actor(&self) -> Unit<'a> {
        self.units[self.active]
    }

    pub fn standing(&self) -> impl Iterator<Item = &Unit<'a>> {
        self.units.iter().filter(|unit| unit.hp > 0)
    }

    pub fn enemies(&self) -> impl Iterator<Item = &Unit<'a>> {
        let side = self.actor().side;
        self.standing().filter(move |unit| unit.side != side)
    }

    pub fn is_legal(&self, action: Action) -> bool {
        let Unit { kind, square, .. } = self.actor();
        let within = |reach, (x, y): Square| {
            (0..self.rules.width).contains(&x)
                && (0..self.rules.height).contains(&y)
                && distance(square, (x, y)) <= reach
        };
        match action {
            _ if self.outcome.is_some() => false,
            Action::End => true,
            Action::Move { x, y } => {
                let bars = |unit: &Unit| unit.square == (x, y);
                !self.moved && within(kind.r#move, (x, y)) && !self.standing().any(bars)
            }
            Action::Attack { x, y } => {
                let hit = |unit: &Unit| distance(unit.square, (x, y)) <= kind.area;
                !self.attacked && within(kind.range, (x, y)) && self.enemies().any(hit)
            }
        }
    }

    /// By column and then row.
    pub fn legal_moves(&self) -> Vec<Square> {
        self.legal_within(self.actor().kind.r#move, |(x, y)| Action::Move { x, y })
    }

    /// By column and then row.
    pub fn legal_attacks(&self) -> Vec<Square> {
        self.legal_within(self.actor().kind.range, |(x, y)| Action::Attack { x, y })
    }

    fn legal_within(&self, reach: i32, action: impl Fn(Square) -> Action) -> Vec<Square> {
        let ((from_x, from_y), mut found) = (self.actor().square, Vec::new());
        for x in 0..self.rules.width {
            let spare = reach - (x - from_x).abs();
            let rows = (from_y - spare).max(0)..(from_y + spare + 1).min(self.rules.height);
            found.extend(rows.map(|y| (x, y)).filter(|&at| self.is_legal(action(at))));
        }
        found
    }

    /// Takes a legal action. If that ends the turn, the next begins or the game is over.
    pub fn apply(&mut self, action: Action, roll: Roll) {
        match action {
            Action::Move { x, y } => {
                self.units[self.active].square = (x, y);
                self.moved = true;
            }
            Action::Attack { x, y } => self.attack((x, y), roll),
            Action::End => {}
        }
        if self.outcome.is_none() && (action == Action::End || self.moved && self.attacked) {
            self.end_turn(roll);
        }
    }

    fn attack(&mut self, aim: Square, roll: Roll) {
        let (Unit { side, kind, .. }, jitter) = (self.actor(), self.rules.attack_jitter);
        for unit in &mut self.units {
            if unit.hp > 0 && unit.side != side && distance(unit.square, aim) <= kind.area {
                let dealt = damage(kind.attack + roll(-jitter, jitter), unit.kind.defense);
                let critical = kind.luck > 0 && roll(0, 99) < kind.luck;
                unit.hp -= if critical { 2 * dealt } else { dealt };
                if unit.hp <= 0 {
                    (unit.hp, unit.bar) = (0, 0);
                }
            }
        }
        self.attacked = true;
        if self.enemies().next().is_none() {
            self.turn += 1;
            self.inactive_turns = 0;
            self.finish("annihilation");
        }
    }

    fn end_turn(&mut self, roll: Roll) {
        let (low, high) = self.rules.refill[self.moved as usize + self.attacked as usize];
        self.units[self.active].bar = roll(low, high).into();
        self.turn += 1;
        self.inactive_turns = if self.attacked { 0 } else { self.inactive_turns + 1 };
        if self.inactive_turns >= self.rules.inactive_limit {
            self.finish("inactivity");
        } else if self.turn >= self.rules.turn_limit {
            self.finish("turn_limit");
        } else {
            self.begin_turn();
        }
    }

    /// The unit whose bar fills first acts; of two that fill together, the lower id.
    fn begin_turn(&mut self) {
        let (active, lack, speed) = (self.units.iter().enumerate())
            .filter(|(_, unit)| unit.hp > 0)
            .map(|(id, unit)| (id, self.rules.bar_full - unit.bar, unit.kind.speed as i64))
            .min_by(|a, b| (a.1 * b.2).cmp(&(b.1 * a.2)))
            .expect("both sides have a standing unit");
        let ticks = (lack.max(0) + speed - 1) / speed;
        for unit in self.units.iter_mut().filter(|unit| unit.hp > 0) {
            unit.bar += ticks * unit.kind.speed as i64;
        }
        self.tick += ticks;
        (self.active, self.moved, self.attacked) = (active, false, false);
    }

    /// More standing units win, and then more HP.
    fn finish(&mut self, reason: &'static str) {
        let score = |side| {
            let team = self.standing().filter(|unit| unit.side == side);
            team.fold((0, 0), |(count, hp), unit| (count + 1, hp + unit.hp))
        };
        let winner = match score(Side::Left).cmp(&score(Side::Right)) {
            Ordering::Greater => Some(Side::Left),
            Ordering::Less => Some(Side::Right),
            Ordering::Equal => None,
        };
        self.outcome = Some(Outcome { winner, reason });
    }
}
