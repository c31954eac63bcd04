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

static double rate(const Unit *unit) { return (unit->kind.attack + 1.0) * unit->kind.speed; }

/* The last hit on a unit is partly wasted, which is worth some HP. */
static double life(const Unit *unit) {
    return (unit->hp + unit->kind.hp / 25.0) / damage(10000, unit->kind.defense);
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
    Action best = {.type = END}, moves[MAX_SQUARES];
    if (state->attacked) return best;
    const Unit *me = &state->units[state->active], *prey = choose_prey(state);
    int miss = distance(me->square, prey->square) - me->kind.range;
    if (miss <= 0) return (Action){ATTACK, prey->square};
    for (int i = 0, count = legal_actions(state, MOVE, moves); i < count; i++) {
        int its_miss = abs(distance(moves[i].square, prey->square) - me->kind.range);
        if (its_miss < miss) best = moves[i], miss = its_miss;
    }
    return best;
}

/* From -1 to 1, by Lanchester's square law: a side's strength is its damage rate × its life. */
static double value(const State *state, Side side) {
    if (state->reason) return state->winner == DRAW ? 0 : state->winner == side ? 1 : -1;
    double rates[2] = {0}, lives[2] = {0};
    for (const Unit *unit = state->units; unit < state->units + state->unit_count; unit++) {
        if (!unit->hp) continue;
        rates[unit->side != side] += rate(unit);
        lives[unit->side != side] += life(unit);
    }
    double ratio = rates[0] * lives[0] / (rates[1] * lives[1]);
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
        int all = legal_actions(state, type, legal), kept = all < WIDTH ? all : WIDTH;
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
    int playouts = 1 + WORK / (count * state->unit_count);
    if (playouts > MAX_PLAYOUTS) playouts = MAX_PLAYOUTS;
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
