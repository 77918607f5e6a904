/* Adjusts the order of the scheduling queue for events that the simulation merges into one instant.
 */
#pragma once

struct pod;
struct scheduler;

/* Makes the first attempt of `pod` precede those of the queued pods of its priority. Call it
 * immediately before scheduler_add_pod. */
void scheduler_backdate_pod(struct scheduler *scheduler, const struct pod *pod);
