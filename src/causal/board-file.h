/* rocreg's side of the board. The profiled program can write there, so nothing is taken on trust.
 */
#pragma once

#include "agent/causal/board.h"
#include "report/error.h"

typedef struct board board_t;

struct board *board_create(const char *folder, GError **error);
void board_unmap(struct board *board);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(board_t, board_unmap)

/* Interned; null while the slot is free or its name unwritten. */
const char *board_name(struct board *board, struct board_name *name);

/*
 * Ends the running experiment, forgives all debts, and starts the next. `ranges`, which may be
 * null, are in order and apart; `call` is a runtime call's slot plus 1, or 0.
 */
void board_select(struct board *board, const GArray *ranges, unsigned int call, int speedup);
