/* Holds model.c to the rule vectors: `make test`. */
#include <stdio.h>

#include "../reading.h"

static msgpack_object_array rolls;
static bool rolls_fit;

/* Gives the case's rolls in order. `state` counts them. */
static int scripted(Dice *dice, int low, int high) {
    uint32_t next = dice->state++;
    int roll = next < rolls.size ? rolls.ptr[next].via.i64 : low;
    rolls_fit &= low <= roll && roll <= high;
    return roll;
}

static bool same(const State *a, const State *b) {
    for (int i = 0; i < a->unit_count; i++) {
        const Unit *u = &a->units[i], *v = &b->units[i];
        if (u->hp != v->hp || u->bar != v->bar || distance(u->square, v->square)) return false;
    }
    return a->turn == b->turn && a->tick == b->tick && a->inactive_turns == b->inactive_turns &&
           a->active == b->active && a->moved == b->moved && a->attacked == b->attacked;
}

static bool listed(const State *state, Action action) {
    Action found[MAX_SQUARES];
    for (int i = legal_actions(state, action.type, found); i--;)
        if (distance(found[i].square, action.square) == 0) return true;
    return false;
}

/* What the model gets wrong, or NULL. */
static const char *mistake(Value one) {
    static const char *winners[] = {[LEFT] = "left", [RIGHT] = "right", [DRAW] = "draw"};
    Value asked = get(one, "action"), outcome = get(one, "outcome");
    State state = read_state(get(one, "rules"), get(one, "state"));
    Action action = {
        says(asked, "type", "move") ? MOVE : says(asked, "type", "attack") ? ATTACK : END,
        {number(asked, "x"), number(asked, "y")},
    };
    bool legal = flag(one, "legal");
    if (is_legal(&state, action) != legal) return "legal";
    if (action.type != END && listed(&state, action) != legal) return "legal actions";
    if (!legal) return NULL;

    Dice dice = {scripted, 0};
    rolls = get(one, "rolls").via.array, rolls_fit = true;
    apply(&state, action, &dice);
    if (!rolls_fit || dice.state != rolls.size) return "rolls";
    State after = read_state(get(one, "rules"), get(one, "after"));
    if (!same(&state, &after)) return "after";
    if (!state.reason) return outcome.type == MSGPACK_OBJECT_NIL ? NULL : "outcome";
    if (!says(outcome, "reason", state.reason)) return "outcome";
    return says(outcome, "winner", winners[state.winner]) ? NULL : "outcome";
}

int main(void) {
    msgpack_sbuffer bytes = {0};
    char chunk[4096];
    FILE *file = fopen("vectors.msgpack", "rb");
    for (size_t size; file && (size = fread(chunk, 1, sizeof chunk, file));)
        msgpack_sbuffer_write(&bytes, chunk, size);
    Value cases;
    msgpack_zone *zone = msgpack_zone_new(8192);
    if (msgpack_unpack(bytes.data, bytes.size, NULL, zone, &cases) != MSGPACK_UNPACK_SUCCESS)
        return fputs("cannot read vectors.msgpack\n", stderr), 2;

    uint32_t passed = 0;
    for (uint32_t i = 0; i < cases.via.array.size; i++) {
        const char *wrong = mistake(cases.via.array.ptr[i]);
        msgpack_object_str name = get(cases.via.array.ptr[i], "name").via.str;
        if (wrong) printf("%.*s: wrong %s\n", (int)name.size, name.ptr, wrong);
        else passed++;
    }
    printf("%u of %u vectors pass\n", passed, cases.via.array.size);
    return passed != cases.via.array.size;
}
