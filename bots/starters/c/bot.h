/* What client.c tells bot.c, and what it asks of it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MAX_UNITS = 16, MAX_SQUARES = 32 * 32, MAX_ACTIONS = 3 };

typedef struct { int x, y; } Square;
typedef struct { int count; Square at[MAX_SQUARES]; } Squares;
typedef struct { int hp, attack, defense, range, area, speed, move; } UnitClass;

typedef struct {
    bool enemy;
    bool hidden; /* by fog: `square` is where it was last seen */
    int hp;      /* 0 once knocked out */
    int64_t bar;
    Square square;
    UnitClass kind;
} Unit;

typedef struct {
    uint32_t seed; /* the game's: draw all chance from it, and games repeat */
    int active;    /* units[active] is to act */
    bool moved, attacked;
    int unit_count;
    Unit units[MAX_UNITS];
    Squares moves, attacks; /* the legal ones */
} Turn;

typedef struct {
    enum { END, MOVE, ATTACK } type;
    Square square;
} Action;

/* Fills `actions` and returns how many. If they leave the turn unfinished, it is called again. */
int act(const Turn *turn, Action actions[MAX_ACTIONS]);

/* Chooses a square for each of `count` units, where the setup leaves that to the bot. */
void place(const Squares *offered, int count, Square chosen[]);
