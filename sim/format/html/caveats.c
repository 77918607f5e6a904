#include "sim/format/html/caveats.h"

#include "sim/format/caveats.h"

enum {
    MAX_CAVEATS = 20,
};

void page_write_caveats(struct page *page, const struct caveat_list *caveats, bool problems)
{
    size_t count = 0;
    EACH_IN (caveat, &caveats->entries) {
        if (caveat_is_problem(caveat) != problems || count++ >= MAX_CAVEATS)
            continue;
        if (count == 1)
            page_write_markup(page, "<aside><b class=warning>%s</b>",
                              problems ? PROBLEMS_HEADING : CAVEATS_HEADING);
        page_write_markup(page, "<br>");
        page_write_text(page, caveat->text);
    }
    if (count > MAX_CAVEATS)
        page_write_markup(page, "<br>And %zu more, in <code>%s</code>.", count - MAX_CAVEATS,
                          problems ? "problems" : "caveats");
    if (count)
        page_write_markup(page, "</aside>\n");
}
