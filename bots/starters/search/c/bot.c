/* How mybot plays: flat Monte Carlo on model.c. client.c does the talking. */
#include "bot.h"

#include <stdlib.h>

/* No terrain, abilities or fog, as the model has none. */
const char *const FEATURES[] = {"legal", NULL};

enum {
    WORK = 2400,       /* playouts × units for a decision */
    MAX_PLAYOUTS = 12, /* for one candidate */
    HORIZON = 8,       /* turns in a playout */
    WIDTH = 24,        /* moves, or attacks, tried from one state */
    MAX_OPTIONS = 1 + 2 * WIDTH,
};

typedef struct { Action first, second; } Candidate;

static int min(int a, int b) { return a < b ? a : b; }

static double rate(const Unit *unit) { return (unit->kind.attack + 1.0) * unit->kind.speed; }

/* The attack that it takes to knock it out. The last hit is partly wasted: that adds some HP. */
static double life(const Unit *unit) {
    return (unit->hp + unit->kind.hp / 25.0) * 10000 / damage(10000, unit->kind.defense);
}

/* Of the enemies that the actor can reach, the most dangerous for its life; else the nearest. */
static const Unit *choose_prey(const State *state) {
    const Unit *me = &state->units[state->active], *prey = NULL;
    int reach = me->kind.range + (state->moved ? 0 : me->kind.move);
    double best = 0;
    for (const Unit *unit = state->units; unit < state->units + state->unit_count; unit++) {
        if (!unit->hp || unit->side == me->side) continue;
        int away = distance(me->square, unit->square);
        double worth = away <= reach ? rate(unit) / life(unit) : -away;
        if (!prey || worth > best) prey = unit, best = worth;
    }
    return prey;
}

/* How both sides play in a playout: go to where the prey is just in range, and hit it. */
static Action greedy(const State *state) {
    if (state->attacked) return (Action){.type = END};
    const Unit *me = &state->units[state->active];
    Square from = me->square, prey = choose_prey(state)->square;
    int miss = distance(from, prey) - me->kind.range, dx = prey.x - from.x, dy = prey.y - from.y;
    if (miss <= 0) return (Action){ATTACK, prey};
    /* The first free square on a shortest way: quicker than a list of all moves. */
    for (int steps = state->moved ? 0 : min(me->kind.move, miss); steps > 0; steps--) {
        for (int x = min(abs(dx), steps), y = steps - x; x >= 0 && y <= abs(dy); x--, y++) {
            Action move = {MOVE, {from.x + (dx < 0 ? -x : x), from.y + (dy < 0 ? -y : y)}};
            if (is_legal(state, move)) return move;
        }
    }
    return (Action){.type = END};
}

/* From -1 to 1, by Lanchester's square law: a side's strength is its damage rate × its life,
 * given that it loses its most dangerous units first. A part-full bar is part of a hit. */
static double value(const State *state, Side side) {
    if (state->reason) return state->winner == DRAW ? 0 : state->winner == side ? 1 : -1;
    double strength[2] = {0}, rates[2] = {0}, due[2] = {0};
    for (const Unit *unit = state->units; unit < state->units + state->unit_count; unit++) {
        if (!unit->hp) continue;
        int team = unit->side != side;
        for (const Unit *other = state->units; other <= unit; other++) {
            if (!other->hp || other->side != unit->side) continue;
            double one = rate(unit) * life(other), two = rate(other) * life(unit);
            strength[team] += one < two ? one : two;
        }
        rates[team] += rate(unit);
        due[team] += (double)unit->bar / state->rules.bar_full * unit->kind.attack;
    }
    double ratio = (strength[0] + due[0] * rates[1]) / (strength[1] + due[1] * rates[0]);
    return (ratio - 1) / (ratio + 1);
}

static double playout(const State *start, Candidate candidate, uint32_t seed) {
    State state = *start;
    Dice dice = seeded_dice(seed);
    apply(&state, candidate.first, &dice);
    /* With other dice, the square of a unit that was to be knocked out may not be free. */
    if (state.turn == start->turn && is_legal(&state, candidate.second))
        apply(&state, candidate.second, &dice);
    while (!state.reason && state.turn <= start->turn + HORIZON)
        apply(&state, greedy(&state), &dice);
    return value(&state, start->units[start->active].side);
}

/* The legal actions. Where there are very many, an even spread of them. */
static int list_options(const State *state, Action options[MAX_OPTIONS]) {
    Action legal[MAX_SQUARES];
    int count = 0;
    for (ActionType type = ATTACK; type != END; type--) {
        int all = legal_actions(state, type, legal), kept = min(all, WIDTH);
        for (int i = 0; i < kept; i++) options[count++] = legal[i * all / kept];
    }
    options[count++] = (Action){.type = END};
    return count;
}

/* The ways to play the rest of the turn. */
static int list_candidates(const State *state, Candidate candidates[]) {
    Action firsts[MAX_OPTIONS];
    int count = 0;
    for (int i = 0, first_count = list_options(state, firsts); i < first_count; i++) {
        State next = *state;
        Dice dice = seeded_dice(0);
        apply(&next, firsts[i], &dice);
        Action seconds[MAX_OPTIONS] = {{.type = END}};
        int second_count = next.turn == state->turn ? list_options(&next, seconds) : 1;
        for (int j = 0; j < second_count; j++)
            candidates[count++] = (Candidate){firsts[i], seconds[j]};
    }
    return count;
}

/* Edit this. It gives the first action of the best turn, and is called again for the second. */
int act(const Turn *turn, Action actions[MAX_ACTIONS]) {
    const State *state = &turn->state;
    const Unit *me = &state->units[state->active];

    /* Far from every enemy, playouts end before the fight and tell nothing. */
    int away = distance(me->square, choose_prey(state)->square);
    actions[0] = greedy(state);
    if (away > 4 * me->kind.move + me->kind.range + me->kind.area) return 1;

    Candidate candidates[MAX_OPTIONS * MAX_OPTIONS];
    int count = list_candidates(state, candidates);
    int playouts = min(1 + WORK / (count * state->unit_count), MAX_PLAYOUTS);
    double best = 0;
    for (int i = 0; i < count; i++) {
        /* Every candidate meets the same dice, so that few playouts tell them apart. */
        double total = 0;
        for (int n = 0; n < playouts; n++)
            total += playout(state, candidates[i], turn->seed + state->turn * MAX_PLAYOUTS + n);
        if (i == 0 || total > best) best = total, actions[0] = candidates[i].first;
    }
    return 1;
}

void place(const Squares *offered, int count, Square chosen[]) {
    for (int i = 0; i < count; i++) chosen[i] = offered->at[i];
}
