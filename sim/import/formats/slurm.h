/* The conventions of Slurm's sacct in a job history. */
#pragma once

#include "sim/import/formats/cells.h"

/* Returns true if the row with `id` is a step of a job. `job_id` is the id of the last row that was
 * not, and is updated. */
bool slurm_is_step(const char *id, struct string_buffer *job_id);

/* Parses ReqMem into `*milli`. A bare number is in MiB. The suffix `c` multiplies it by the cpus
 * and `n` by the nodes, both in thousandths and 0 if unknown. Returns NULL, or an error message. */
const char *slurm_parse_memory(const char *text, const struct cell_format *format,
                               int64_t cpu_milli, int64_t node_milli, int64_t *milli);

/* Parses the GPUs of a list such as ReqTRES into `*milli`: `gres/gpu`, or else the sum of the
 * entries `gres/gpu:TYPE`. Returns NULL, or an error message. */
const char *slurm_parse_gpus(const char *text, int64_t *milli);
