#include "shim/delivery.h"

#include <dlfcn.h>

#include "base/guard.h"
#include "base/reasons.h"
#include "shim/attach/amd-route.h"
#include "shim/attach/listener.h"
#include "shim/builtin-host.h"
#include "shim/hosts.h"
#include "shim/sdk.h"
#include "shim/subscribers.h"

static unsigned int requests;

/* This entry and all before it have been delivered. It saves searching from the start. */
static struct entry *settled;

static void set_settled(struct entry *entry)
{
	entry_use(entry);
	entry_release(settled);
	settled = entry;
}

static bool sdk_lacks(const struct entry *entry)
{
	return sdk_is_active() && entry->sdk_state == SDK_UNSENT;
}

static void deliver(struct entry *entry)
{
	while (!entry->dropped && subscribers_deliver_next(entry))
		;
	if (entry->for_attach_library) {
		entry->for_attach_library = false;
		if (!entry->dropped && !sdk_is_active())
			amd_route_offer_hsa(entry);
	}
	if (entry->dropped || !sdk_lacks(entry))
		return;
	entry->sdk_state = sdk_deliver(entry) ? SDK_TAKEN : SDK_REFUSED;
	hosts_note_sdk_delivery();
}

static void serve_requests(void)
{
	while (requests) {
		unsigned int taken = requests;
		bool sdk_was_active = sdk_is_active();

		requests = 0;
		if (taken & DELIVERY_UPDATE_HOSTS)
			hosts_update();
		if (taken != DELIVERY_UPDATE_HOSTS || sdk_is_active() != sdk_was_active)
			set_settled(NULL);
		if (!(taken & (DELIVERY_RESEND_ALL | DELIVERY_RESEND_REFUSED)))
			continue;
		for (struct entry *entry = registry_next(NULL); entry;
		     entry = registry_next(entry)) {
			if ((taken & DELIVERY_RESEND_ALL) || entry->sdk_state == SDK_REFUSED)
				entry->sdk_state = SDK_UNSENT;
		}
	}
}

/* The oldest entry that somebody lacks, leaving to waiting registrants what is theirs. */
static struct entry *first_undelivered(const struct entry *own)
{
	bool all_delivered = true;

	for (struct entry *entry = registry_next(settled); entry; entry = registry_next(entry)) {
		if (!subscribers_lack(entry) && !sdk_lacks(entry) && !entry->for_attach_library) {
			if (all_delivered)
				set_settled(entry);
		} else if (entry->registrant_waits && entry != own) {
			all_delivered = false;
		} else {
			return entry;
		}
	}
	return NULL;
}

/* Keeps an entry's libraries loaded while it is being delivered. */
struct pin {
	struct entry *entry;
	void *handles[HOMES];
};

/* The executable stays, and so does a library that is in the middle of its own registration. */
static bool stays_loaded(const struct library *library, const struct entry *own,
			 const struct pin *pin)
{
	for (int i = 0; i < HOMES; i++) {
		if ((own && own->homes[i] == library) ||
		    (pin->handles[i] && pin->entry->homes[i] == library))
			return true;
	}
	return !library || !library->name[0];
}

/* One try is enough: a library that could not be pinned, yet is not gone, is not going. */
static bool needs_pin(const struct entry *entry, const struct entry *own, const struct pin *pin)
{
	return entry != pin->entry && (!stays_loaded(entry->homes[HOME_OF_CODE], own, pin) ||
				       !stays_loaded(entry->homes[HOME_OF_TABLE], own, pin));
}

/* Without the turn: a constructor that waits for it holds the lock that dlopen needs. */
static void move_pin(struct pin *pin, struct entry *entry)
{
	struct entry *earlier = pin->entry;

	if (!earlier && !entry)
		return;
	pin->entry = entry_use(entry);
	guard_unlock();
	for (int i = 0; i < HOMES; i++) {
		const struct library *home = entry ? entry->homes[i] : NULL;

		if (pin->handles[i])
			dlclose(pin->handles[i]);
		pin->handles[i] = home ? object_pin(home->name, home->by_base.key) : NULL;
	}
	guard_lock();
	entry_release(earlier);
}

/* Delivers until nothing is left, or returns the entry that has to be pinned first. */
static struct entry *drain(const struct entry *own, const struct pin *pin)
{
	for (;;) {
		struct entry *entry;

		serve_requests();
		registry_prune();
		entry = first_undelivered(own);
		if (!entry || needs_pin(entry, own, pin))
			return entry;
		deliver(entry_use(entry));
		entry_release(entry);
	}
}

/* Whoever has the turn drains everything, so work that is left behind is never lost. */
static enum turn_result run(struct entry *own, unsigned int new_requests)
{
	struct pin pin = { 0 };
	enum turn_result result;

	requests |= new_requests;
	do {
		struct entry *next = NULL;

		result = turn_take();
		if (result == TURN_TAKEN) {
			next = drain(own, &pin);
			turn_release();
		}
		if (!next && own)
			own->registrant_waits = false;
		move_pin(&pin, next);
	} while (pin.entry);
	return result;
}

static status_t queued_status(const struct entry *entry, enum turn_result result)
{
	reason_record(REASON_QUEUED, 0, entry->api->name,
		      result == TURN_NESTED ? "this thread" : "another thread", NULL);
	/* On success HSA switches its older tools off, so it must not get that on credit. */
	if (entry->api->index == API_HSA && !builtin_host_is_running() && !sdk_has_accepted())
		return ROCP_REG_NO_TOOLS;
	return ROCP_REG_SUCCESS;
}

status_t delivery_offer(struct entry *entry, const struct settings *settings)
{
	enum turn_result result = TURN_TAKEN;

	entry->for_attach_library = entry->api->index == API_HSA && attach_is_opted_in(settings);
	if (!turn_is_free() || entry->for_attach_library || subscribers_lack(entry) ||
	    hosts_have_work(settings)) {
		entry->registrant_waits = true;
		result = run(entry, DELIVERY_UPDATE_HOSTS);
	}
	if (result == TURN_ABANDONED) {
		reason_record(REASON_FORKED_MID_DELIVERY, 0, entry->api->name, NULL, NULL);
		return ROCP_REG_NO_TOOLS;
	}
	if (entry->sdk_state == SDK_TAKEN)
		return ROCP_REG_SUCCESS;
	if (result != TURN_TAKEN)
		return queued_status(entry, result);
	if (builtin_host_is_running())
		return ROCP_REG_SUCCESS;
	if (entry->sdk_state == SDK_REFUSED)
		return ROCP_REG_ROCPROFILER_ERROR;
	if (!entry->last_subscriber)
		reason_record(REASON_NO_TOOL, 0, entry->api->name, NULL, NULL);
	return ROCP_REG_NO_TOOLS;
}

static bool any_refused(void)
{
	const struct entry *entry = registry_next(NULL);

	while (entry && entry->sdk_state != SDK_REFUSED)
		entry = registry_next(entry);
	return entry != NULL;
}

status_t delivery_invoke(enum delivery_request resend)
{
	status_t status = ROCP_REG_SUCCESS;

	guard_lock();
	if (turn_is_mine())
		status = ROCP_REG_DEADLOCK;
	else if (run(NULL, DELIVERY_UPDATE_HOSTS | resend) == TURN_TAKEN && any_refused())
		status = ROCP_REG_ROCPROFILER_ERROR;
	guard_unlock();
	return status;
}

enum turn_result delivery_with_turn(void (*work)(void *data), void *data)
{
	enum turn_result result = turn_take();

	if (result != TURN_TAKEN)
		return result;
	work(data);
	turn_release();
	run(NULL, DELIVERY_START_OVER);
	return TURN_TAKEN;
}

void delivery_catch_up(void)
{
	guard_lock();
	run(NULL, DELIVERY_START_OVER);
	guard_unlock();
}
