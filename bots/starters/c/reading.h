/* From msgpack to the game's values, for client.c and the test. */
#pragma once

#include <msgpack.h>
#include <string.h>

#include "model.h"

typedef msgpack_object Value;

static inline Value text(const char *string) {
    return (Value){.type = MSGPACK_OBJECT_STR, .via.str = {strlen(string), string}};
}

/* A key that is absent gives nil. */
static inline Value lookup(Value map, Value key) {
    for (uint32_t i = 0; map.type == MSGPACK_OBJECT_MAP && i < map.via.map.size; i++)
        if (msgpack_object_equal(map.via.map.ptr[i].key, key)) return map.via.map.ptr[i].val;
    return (Value){.type = MSGPACK_OBJECT_NIL};
}

static inline Value get(Value map, const char *key) { return lookup(map, text(key)); }

static inline int64_t number(Value map, const char *key) {
    Value value = get(map, key);
    return value.type == MSGPACK_OBJECT_NIL ? 0 : value.via.i64;
}

static inline bool flag(Value map, const char *key) {
    Value value = get(map, key);
    return value.type == MSGPACK_OBJECT_BOOLEAN && value.via.boolean;
}

static inline bool says(Value map, const char *key, const char *string) {
    return msgpack_object_equal(get(map, key), text(string));
}

static inline Unit read_unit(Value rules, Value unit) {
    Value kind = lookup(get(rules, "classes"), get(unit, "class"));
    return (Unit){
        .side = says(unit, "side", "left") ? LEFT : RIGHT,
        .hidden = flag(unit, "hidden"),
        .hp = number(unit, "hp"),
        .bar = number(unit, "bar"),
        .square = {number(unit, "x"), number(unit, "y")},
        .kind = {number(kind, "hp"), number(kind, "attack"), number(kind, "defense"),
                 number(kind, "range"), number(kind, "area"), number(kind, "speed"),
                 number(kind, "move"), number(kind, "luck")},
    };
}

static inline State read_state(Value rules, Value state) {
    Value units = get(state, "units"), *refill = get(rules, "refill").via.array.ptr;
    State read = {
        .rules = {number(rules, "width"), number(rules, "height"), number(rules, "bar_full"),
                  number(rules, "attack_jitter"), number(rules, "inactive_limit"),
                  number(rules, "turn_limit"), {{0}}},
        .tick = number(state, "tick"),
        .turn = number(state, "turn"),
        .inactive_turns = number(state, "inactive_turns"),
        .active = number(state, "active"),
        .moved = flag(state, "moved"),
        .attacked = flag(state, "attacked"),
        .unit_count = units.via.array.size,
    };
    for (int i = 0; i < 3; i++)
        for (int end = 0; end < 2; end++)
            read.rules.refill[i][end] = refill[i].via.array.ptr[end].via.i64;
    for (int i = 0; i < read.unit_count; i++)
        read.units[i] = read_unit(rules, units.via.array.ptr[i]);
    return read;
}
