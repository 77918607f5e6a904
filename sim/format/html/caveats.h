/* Caveats and problems on a page. */
#pragma once

#include "engine/model/caveat.h"
#include "sim/format/html/page.h"

/* Writes only the problems if `problems` is set, else only the caveats. */
void page_write_caveats(struct page *page, const struct caveat_list *caveats, bool problems);
