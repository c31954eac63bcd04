/* The game's values, and the forward model in model.c. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MAX_UNITS = 16, MAX_SQUARES = 32 * 32 };

typedef enum { LEFT, RIGHT, DRAW } Side; /* DRAW is only for a winner */
typedef struct { int x, y; } Square;
typedef struct { int hp, attack, defense, range, area, speed, move, luck; } UnitClass;
typedef enum { END, MOVE, ATTACK } ActionType;
typedef struct { ActionType type; Square square; } Action;

typedef struct {
    int width, height, bar_full, attack_jitter, inactive_limit, turn_limit;
    int refill[3][2];
} Rules;

typedef struct {
    Side side;
    bool hidden; /* by fog: `square` is where it was last seen */
    int hp;      /* 0 once knocked out */
    int64_t bar;
    Square square;
    UnitClass kind;
} Unit;

/* Copy it by assignment. */
typedef struct {
    Rules rules;
    int64_t tick;
    int turn, inactive_turns;
    int active; /* units[active] is to act */
    bool moved, attacked;
    int unit_count;
    Unit units[MAX_UNITS];
    const char *reason; /* why the game is over, or NULL while it goes on */
    Side winner;
} State;

/* `roll` gives an integer from `low` to `high`, both included. */
typedef struct Dice {
    int (*roll)(struct Dice *dice, int low, int high);
    uint32_t state;
} Dice;

Dice seeded_dice(uint32_t seed);
int distance(Square a, Square b);
int damage(int attack, int defense);
bool is_legal(const State *state, Action action);

/* Fills `found` with the legal moves or attacks, by column and then row. Returns how many. */
int legal_actions(const State *state, ActionType type, Action found[MAX_SQUARES]);

/* Takes a legal action. If that ends the turn, the next begins or the game is over. */
void apply(State *state, Action action, Dice *dice);
