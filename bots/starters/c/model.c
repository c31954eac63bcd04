/* The classic rules with any numbers, and critical hits. No terrain, abilities or fog. */
#include "model.h"

#include <stdlib.h>

static int roll(Dice *dice, int low, int high) {
    uint32_t z = dice->state += 0x9E3779B9;
    z = (z ^ z >> 16) * 0x85EBCA6B;
    z = (z ^ z >> 13) * 0xC2B2AE35;
    return low + (int)((z ^ z >> 16) % (uint32_t)(high - low + 1));
}

Dice seeded_dice(uint32_t seed) { return (Dice){roll, seed}; }

int distance(Square a, Square b) { return abs(a.x - b.x) + abs(a.y - b.y); }

/* Exact, rounded half up, and at least 1. */
int damage(int attack, int defense) {
    int64_t top = defense < 0 ? 100 - 2 * defense : 100, bottom = 100 + abs(defense);
    int64_t dealt = (2 * top * attack + bottom) / (2 * bottom);
    return dealt < 1 ? 1 : dealt;
}

static bool hits(const Unit *actor, Square aim, const Unit *unit) {
    return unit->hp && unit->side != actor->side && distance(aim, unit->square) <= actor->kind.area;
}

bool is_legal(const State *state, Action action) {
    if (state->reason) return false;
    if (action.type == END) return true;
    const Unit *actor = &state->units[state->active], *last = state->units + state->unit_count;
    Square at = action.square;
    if (at.x < 0 || at.x >= state->rules.width || at.y < 0 || at.y >= state->rules.height)
        return false;
    if (action.type == MOVE) {
        if (state->moved || distance(actor->square, at) > actor->kind.move) return false;
        for (const Unit *unit = state->units; unit < last; unit++)
            if (unit->hp && distance(unit->square, at) == 0) return false;
        return true;
    }
    if (state->attacked || distance(actor->square, at) > actor->kind.range) return false;
    for (const Unit *unit = state->units; unit < last; unit++)
        if (hits(actor, at, unit)) return true;
    return false;
}

int legal_actions(const State *state, ActionType type, Action found[MAX_SQUARES]) {
    const Unit *actor = &state->units[state->active];
    int reach = type == MOVE ? actor->kind.move : actor->kind.range, count = 0;
    for (int x = 0; x < state->rules.width; x++) {
        int spare = reach - abs(x - actor->square.x), y = actor->square.y - spare;
        for (y = y < 0 ? 0 : y; y <= actor->square.y + spare && y < state->rules.height; y++)
            if (is_legal(state, found[count] = (Action){type, {x, y}})) count++;
    }
    return count;
}

/* The unit whose bar fills first acts; of two that fill together, the lower id. */
static void begin_turn(State *state) {
    int64_t lack = 0, speed = 0;
    for (int id = 0; id < state->unit_count; id++) {
        const Unit *unit = &state->units[id];
        int64_t its_lack = state->rules.bar_full - unit->bar;
        if (unit->hp && (!speed || its_lack * speed < lack * unit->kind.speed))
            state->active = id, lack = its_lack, speed = unit->kind.speed;
    }
    int64_t ticks = lack > 0 ? (lack + speed - 1) / speed : 0;
    for (Unit *unit = state->units; unit < state->units + state->unit_count; unit++)
        if (unit->hp) unit->bar += ticks * unit->kind.speed;
    state->tick += ticks;
    state->moved = state->attacked = false;
}

/* More standing units win, and then more HP. */
static void finish(State *state, const char *reason) {
    int standing[2] = {0}, hp[2] = {0};
    for (const Unit *unit = state->units; unit < state->units + state->unit_count; unit++)
        standing[unit->side] += unit->hp > 0, hp[unit->side] += unit->hp;
    int lead = standing[LEFT] - standing[RIGHT];
    if (lead == 0) lead = hp[LEFT] - hp[RIGHT];
    state->winner = lead > 0 ? LEFT : lead < 0 ? RIGHT : DRAW;
    state->reason = reason;
}

static void end_turn(State *state, Dice *dice) {
    const int *refill = state->rules.refill[state->moved + state->attacked];
    state->units[state->active].bar = dice->roll(dice, refill[0], refill[1]);
    state->turn++;
    state->inactive_turns = state->attacked ? 0 : state->inactive_turns + 1;
    if (state->inactive_turns >= state->rules.inactive_limit) finish(state, "inactivity");
    else if (state->turn >= state->rules.turn_limit) finish(state, "turn_limit");
    else begin_turn(state);
}

static void attack(State *state, Square aim, Dice *dice) {
    const Unit *actor = &state->units[state->active];
    int jitter = state->rules.attack_jitter, enemies = 0;
    for (Unit *unit = state->units; unit < state->units + state->unit_count; unit++) {
        if (hits(actor, aim, unit)) {
            int power = actor->kind.attack + dice->roll(dice, -jitter, jitter);
            int dealt = damage(power, unit->kind.defense);
            if (actor->kind.luck && dice->roll(dice, 0, 99) < actor->kind.luck) dealt *= 2;
            unit->hp -= dealt;
            if (unit->hp <= 0) unit->hp = 0, unit->bar = 0;
        }
        enemies += unit->hp && unit->side != actor->side;
    }
    state->attacked = true;
    if (enemies == 0) {
        state->turn++;
        state->inactive_turns = 0;
        finish(state, "annihilation");
    }
}

void apply(State *state, Action action, Dice *dice) {
    if (action.type == MOVE) {
        state->units[state->active].square = action.square;
        state->moved = true;
    } else if (action.type == ATTACK) {
        attack(state, action.square, dice);
    }
    if (!state->reason && (action.type == END || (state->moved && state->attacked)))
        end_turn(state, dice);
}
