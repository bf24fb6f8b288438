/*
 * Pauses a throwaway cluster's autovacuum launcher and postmaster with SIGSTOP. A guard process
 * continues both if we die, even of SIGKILL, so that neither is ever left stopped.
 */
#pragma once

#include <sys/types.h>

#include "pg/connection.h"

typedef struct Pauser {
    Connection *connection; /* borrowed */
    pid_t postmaster;
    pid_t launcher;
    pid_t guard;
    int guard_fd;
} Pauser;

/* Finds the launcher and starts the guard. Call pauser_close even after a failure. */
bool pauser_open(Pauser *pauser, Connection *connection, pid_t postmaster, Error *error);

/*
 * Stops the launcher at a moment when it sleeps, and so holds no lock. No worker is then started.
 */
bool pauser_stop_launcher(Pauser *pauser, Error *error);
void pauser_continue_launcher(const Pauser *pauser);

/* While the postmaster is stopped, a child that exits stays a zombie whose CPU can be read. */
bool pauser_stop_postmaster(const Pauser *pauser, Error *error);

/* Continues the postmaster, and waits until it has dealt with the signals that it was sent. */
bool pauser_continue_postmaster(const Pauser *pauser, Error *error);

/* Continues both, and dismisses the guard. */
void pauser_close(Pauser *pauser);
