/* The live registrations, oldest first. Hold the guard, except for registry_iterate. */
#pragma once

#include "shim/apis.h"
#include "shim/libraries.h"

enum sdk_state {
	SDK_UNSENT,
	SDK_TAKEN,
	SDK_REFUSED
};

/* The libraries whose unloading ends an entry. Either may be null. */
enum {
	HOME_OF_CODE,
	HOME_OF_TABLE,
	HOMES
};

struct entry {
	struct list_node in_list;
	struct index_node by_table;
	struct library *homes[HOMES];
	const struct api *api;
	uint64_t serial;
	uint64_t instance;
	uint64_t first_word;      /* of the first table: its size */
	uint64_t last_subscriber; /* serial of the newest subscriber that has had it */
	uint32_t version;
	uint32_t count;
	uint32_t users;
	enum sdk_state sdk_state;
	bool registrant_waits;   /* and will deliver it when its turn comes */
	bool for_attach_library; /* which has yet to see it */
	bool dropped;
	void *tables[];
};

/*
 * Stores a registration in place of any earlier one of the same table, taking over the use of
 * `code`. The caller is a user of the result. Returns null if memory is short.
 */
struct entry *registry_add(const struct registration *registration, struct api *api,
			   struct library *code);

/* Drops the entries of libraries that have been unloaded. */
void registry_prune(void);

/* The live entry after `entry`; after null, the first. */
struct entry *registry_next(const struct entry *entry);

/* The serial of the newest registration. */
uint64_t registry_serial(void);

/* A used entry stays valid, and in its place, even once it is dropped. Both take null. */
struct entry *entry_use(struct entry *entry);
void entry_release(struct entry *entry);

status_t registry_iterate(rocprofiler_register_registration_info_cb_t callback, void *data);
