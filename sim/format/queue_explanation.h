/* The part of `explain` that concerns Kueue, as text and JSON. */
#pragma once

#include "sim/analysis/explain/queue_explanation.h"
#include "sim/format/document_writer.h"
#include "sim/util/json.h"

/* Writes the admissions and evictions of the workload and, if it is held, why. */
void queue_explanation_print(const struct queue_explanation *explanation,
                             struct document_writer *writer);

/* Adds the member "queue" to the open object of `json`. */
void queue_explanation_write_json(const struct queue_explanation *explanation, struct json *json);

/* These append a phrase without a newline, the same in both outputs. */
void queue_event_format(const struct kueue_event *event, struct string_buffer *out);
void queue_step_format(const struct queue_step *step, struct string_buffer *out);
