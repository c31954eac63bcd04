/* What client.c tells bot.c, and what it asks of it. */
#pragma once

#include "model.h"

enum { MAX_ACTIONS = 3 };

typedef struct { int count; Square at[MAX_SQUARES]; } Squares;

typedef struct {
    uint32_t seed; /* the game's: draw all chance from it, and games repeat */
    State state;
    Squares moves, attacks; /* the legal ones */
} Turn;

/* Those of the protocol that the bot supports, and then NULL. */
extern const char *const FEATURES[];

/* Fills `actions` and returns how many. If they leave the turn unfinished, it is called again. */
int act(const Turn *turn, Action actions[MAX_ACTIONS]);

/* Chooses a square for each of `count` units, where the setup leaves that to the bot. */
void place(const Squares *offered, int count, Square chosen[]);
