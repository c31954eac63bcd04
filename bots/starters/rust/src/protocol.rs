//! The messages. Serde skips unknown keys, so add any other field of the protocol that you need.
#![allow(dead_code)] // some fields are here for your bot to use

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

pub type Square = (i32, i32);

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Request {
    Start {
        id: u64,
        #[serde(flatten)]
        game: Game,
    },
    Place {
        id: u64,
        squares: Vec<Square>,
    },
    Turn {
        id: u64,
        #[serde(flatten)]
        turn: Turn,
    },
    Result {
        id: u64,
    },
    Quit {},
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Answer {
    Hello {
        protocol: u8,
        token: String,
        name: &'static str,
        features: &'static [&'static str],
    },
    Ready {
        id: u64,
    },
    Placement {
        id: u64,
        squares: Vec<Square>,
    },
    Act {
        id: u64,
        actions: Vec<Action>,
    },
}

#[derive(Serialize, Deserialize, Clone, Copy, PartialEq)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Action {
    Move { x: i32, y: i32 },
    Attack { x: i32, y: i32 },
    End,
}

#[derive(Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Left,
    Right,
}

#[derive(Deserialize)]
pub struct Game {
    pub side: Side,
    /// Draw all chance from this, and games repeat.
    pub seed: u32,
    pub rules: Rules,
    pub lineups: Lineups,
}

#[derive(Deserialize)]
pub struct Lineups {
    pub left: Vec<String>,
    pub right: Vec<String>,
}

impl Lineups {
    pub fn of(&self, side: Side) -> &[String] {
        match side {
            Side::Left => &self.left,
            Side::Right => &self.right,
        }
    }
}

#[derive(Deserialize, PartialEq)]
pub struct Rules {
    pub width: i32,
    pub height: i32,
    pub bar_full: i64,
    pub attack_jitter: i32,
    pub inactive_limit: u32,
    pub turn_limit: u32,
    pub refill: [(i32, i32); 3],
    pub classes: BTreeMap<String, UnitClass>,
}

#[derive(Deserialize, PartialEq)]
pub struct UnitClass {
    pub hp: i32,
    pub attack: i32,
    pub defense: i32,
    pub range: i32,
    pub area: i32,
    pub speed: i32,
    pub r#move: i32,
    #[serde(default)]
    pub luck: i32,
}

#[derive(Deserialize)]
pub struct Turn {
    pub state: State,
    pub legal: Legal,
}

#[derive(Deserialize)]
pub struct State {
    pub turn: u32,
    pub tick: i64,
    pub inactive_turns: u32,
    pub active: usize,
    pub moved: bool,
    pub attacked: bool,
    pub units: Vec<Unit>,
}

#[derive(Deserialize)]
pub struct Legal {
    pub moves: Vec<Square>,
    pub attacks: Vec<Square>,
}

#[derive(Deserialize)]
pub struct Unit {
    pub side: Side,
    pub class: String,
    /// 0 once knocked out.
    pub hp: i32,
    pub x: i32,
    pub y: i32,
    pub bar: i64,
    /// By fog: `x` and `y` are where it was last seen.
    #[serde(default)]
    pub hidden: bool,
}

impl Unit {
    pub fn square(&self) -> Square {
        (self.x, self.y)
    }

    pub fn distance_to(&self, (x, y): Square) -> i32 {
        (self.x - x).abs() + (self.y - y).abs()
    }
}
