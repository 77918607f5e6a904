/* The page of `fit`, `drill`, `size` or `upgrade`: the decision, charts, details and caveats. */
#pragma once

#include "sim/format/html/page.h"
#include "sim/store/rows.h"

void report_write_answer(struct page *page, struct database_reader *reader, const char *name);
