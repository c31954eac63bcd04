//! Holds model.rs to the rule vectors: `sh build.sh test`.

use crate::model::State;
use crate::protocol::{self, Action, Rules, Side};
use serde::Deserialize;

#[derive(Deserialize)]
struct Case {
    name: String,
    rules: Rules,
    state: protocol::State,
    action: Action,
    rolls: Vec<i32>,
    legal: bool,
    after: Option<protocol::State>,
    outcome: Option<Outcome>,
}

#[derive(Deserialize)]
struct Outcome {
    winner: String,
    reason: String,
}

/// The error is what the model gets wrong.
fn check(case: &Case) -> Result<(), &'static str> {
    let require = |holds: bool, what| if holds { Ok(()) } else { Err(what) };
    let mut state = State::new(&case.rules, &case.state);
    require(state.is_legal(case.action) == case.legal, "legal")?;
    let listed = match case.action {
        Action::Move { x, y } => state.legal_moves().contains(&(x, y)),
        Action::Attack { x, y } => state.legal_attacks().contains(&(x, y)),
        Action::End => case.legal,
    };
    require(listed == case.legal, "legal actions")?;
    if !case.legal {
        return Ok(());
    }

    let (mut rolls, mut rolls_fit) = (case.rolls.iter().copied(), true);
    state.apply(case.action, &mut |low, high| {
        let roll = rolls.next().unwrap_or(low - 1);
        rolls_fit &= (low..=high).contains(&roll);
        roll
    });
    require(rolls_fit && rolls.next().is_none(), "rolls")?;
    let reached = state.outcome.take().map(|outcome| match outcome.winner {
        Some(Side::Left) => ("left", outcome.reason),
        Some(Side::Right) => ("right", outcome.reason),
        None => ("draw", outcome.reason),
    });
    require(state == State::new(&case.rules, case.after.as_ref().ok_or("after")?), "after")?;
    let expected = case.outcome.as_ref().map(|one| (one.winner.as_str(), one.reason.as_str()));
    require(reached == expected, "outcome")
}

#[test]
fn the_model_follows_the_rules() {
    let bytes = std::fs::read("vectors.msgpack").expect("cannot read vectors.msgpack");
    let cases: Vec<Case> = rmp_serde::from_slice(&bytes).unwrap();
    let mut passed = 0;
    for case in &cases {
        match check(case) {
            Ok(()) => passed += 1,
            Err(wrong) => println!("{}: wrong {wrong}", case.name),
        }
    }
    println!("{passed} of {} vectors pass", cases.len());
    assert_eq!(passed, cases.len());
}
