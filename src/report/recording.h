/* A folder of raw records: made for the agent to fill, then read. */
#pragma once

#include <sys/types.h>

#include "report/error.h"
#include "report/records.h"

typedef struct recording recording_t;

/* Makes an empty one in the temporary folder. */
struct recording *recording_create(GError **error);

/*
 * Makes one for a process that has other files or rights than we have, in the folder `place_fd`,
 * which that process calls `place`. We reach it by descriptor, so it may outlive a container, and
 * its owner cannot put a link in its stead.
 */
struct recording *recording_create_at(int place_fd, const char *place, GError **error);

/* Gives the folder, and what is in it by now, to that user. */
bool recording_hand_over(const struct recording *recording, uid_t user, gid_t group,
			 GError **error);

struct recording *recording_open(const char *folder, GError **error);

/* This leaves the folder; recording_delete() removes it. */
void recording_free(struct recording *recording);
void recording_delete(const struct recording *recording);
void recording_delete_streams(const struct recording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(recording_t, recording_free)

/* The folder's path for us, and for the recorded program and the user. */
const char *recording_folder(const struct recording *recording);
const char *recording_location(const struct recording *recording);

/* As the agents are updating it. */
const struct session_header *recording_header(const struct recording *recording);

/* Refines the rate of the agent's clock. Call it now and then, and when recording has ended. */
void recording_update_clock(struct recording *recording);

/* Fails, with the reason, if an agent could not record everything. */
bool recording_check_complete(const struct recording *recording, GError **error);

/* Looks at what has been recorded so far. The rest need it. */
bool recording_scan(struct recording *recording, GError **error);

/* The struct record_process that are read, oldest first. At first, all that wrote anything. */
GPtrArray *recording_processes(const struct recording *recording);
void recording_select(struct recording *recording, GPtrArray *processes);

bool recording_read(struct recording *recording, const struct record_visitor *visitor, void *data,
		    GError **error);
