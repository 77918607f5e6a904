/* The answer of `fit`, `drill`, `size` or `upgrade`, as a list of blocks. It is worded once, and
 * then printed as text, or stored for `report` to make a page of. */
#pragma once

#include "engine/model/caveat.h"
#include "sim/format/markup.h"
#include "sim/metrics/metrics.h"

enum block_kind {
    BLOCK_DECISION, /* one sentence; the headline of the page */
    BLOCK_PARAGRAPH,
    BLOCK_LINE, /* a paragraph that, in text, no blank line precedes */
    BLOCK_ITEM, /* of a list */
    BLOCK_TABLE,
    BLOCK_OMISSION,
    BLOCK_CAVEATS,
    /* Text leaves these out. */
    BLOCK_SECTION,
    BLOCK_CHART,
    BLOCK_KIND_COUNT,
};

/* A table's cell has only `text`. A chart's is a bar, an omission's names the database table and
 * the omitted row count, and a caveat's `value` is 1 for a problem. */
struct block_cell {
    const char *text;
    double value;
};

struct block {
    enum block_kind kind;
    enum style style;
    enum metric_unit unit; /* of a chart */
    bool is_page_only;
    const char *text; /* for a table, its `columns` as in table.h */
    VECTOR(struct block_cell) cells;
};

/* A zeroed answer is empty. It copies all strings. */
struct answer {
    VECTOR(struct block) blocks;
    bool is_page_only; /* applies to the blocks that are added while it is set */
    struct arena strings;
};

void answer_add_block(struct answer *answer, enum block_kind kind, enum style style,
                      const char *format, ...) PRINTF_LIKE(4, 5);

/* The blocks before the first section are the page's summary, which the charts follow. */
void answer_begin_section(struct answer *answer, const char *title);

/* `headings` is NULL-terminated, and has an entry for each letter of `columns`. */
void answer_begin_table(struct answer *answer, const char *columns, const char *const *headings);
void answer_add_cell(struct answer *answer, const char *format, ...) PRINTF_LIKE(2, 3);
void answer_add_metric(struct answer *answer, enum metric_unit unit, double value);

/* A chart without bars is not drawn. */
void answer_begin_chart(struct answer *answer, const char *title, enum metric_unit unit);

/* Appends a cell to the last block, such as a bar to a chart. */
void answer_add_value(struct answer *answer, const char *text, double value);

/* If `count` exceeds `shown_count`, refers to --json or to the table `table_name` for the rest. */
void answer_add_omission(struct answer *answer, size_t count, size_t shown_count,
                         const char *table_name);

void answer_add_caveats(struct answer *answer, const struct caveat_list *caveats);

/* For an answer whose tables list the outages. */
void answer_add_caveats_without_outages(struct answer *answer, const struct caveat_list *caveats);

/* Appends the entries of `block`, a BLOCK_CAVEATS, to `out`. Their kinds tell only problems from
 * caveats. */
void block_list_caveats(const struct block *block, struct caveat_list *out);

/* Returns `value` as metric_format prints it. The text is valid until answer_free. */
const char *answer_format_metric(struct answer *answer, enum metric_unit unit, double value);

void answer_print(const struct answer *answer, FILE *stream);
void answer_free(struct answer *answer);
