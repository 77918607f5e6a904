#include "sim/format/html/answer_page.h"

#include "sim/format/answer/analysis_database.h"
#include "sim/format/caveats.h"
#include "sim/format/html/bar_chart.h"
#include "sim/format/html/caveats.h"
#include "sim/format/html/sections/section.h"

static void write_element(struct page *page, const char *element, const struct block *block)
{
    page_write_markup(page, "<%s class='%s'>", element, html_get_style_class(block->style));
    page_write_text(page, block->text);
    page_write_markup(page, "</%s>\n", element);
}

static void write_table(struct page *page, const struct block *block)
{
    page_begin_table(page, block->text);
    EACH_IN (cell, &block->cells)
        table_add_text(&page->table, cell->text);
    page_end_table(page, 0, NULL);
}

static void write_omission(struct page *page, const struct block_cell *cell)
{
    page_write_markup(page, "<p class=note>And %.0f more, in <code>", cell->value);
    page_write_text(page, cell->text);
    page_write_markup(page, "</code>.</p>\n");
}

/* Charts and caveats have their own positions on the page. */
static void write_block(struct page *page, const struct block *block)
{
    switch (block->kind) {
    case BLOCK_DECISION:
        write_element(page, "h1", block);
        break;
    case BLOCK_PARAGRAPH:
    case BLOCK_LINE:
        write_element(page, block->style == STYLE_HEADING ? "h4" : "p", block);
        break;
    case BLOCK_ITEM:
        write_element(page, "li", block);
        break;
    case BLOCK_TABLE:
        write_table(page, block);
        break;
    case BLOCK_OMISSION:
        EACH_IN (cell, &block->cells)
            write_omission(page, cell);
        break;
    case BLOCK_SECTION:
        page_write_markup(page, "</section>\n<section>");
        write_element(page, "h2", block);
        break;
    default:
        break;
    }
}

/* Writes the blocks of `answer` from index `start` up to `end`. */
static void write_blocks(struct page *page, const struct answer *answer, size_t start, size_t end)
{
    bool is_in_list = false;
    for (size_t i = start; i < end; i++) {
        bool is_item = answer->blocks.items[i].kind == BLOCK_ITEM;
        if (is_item != is_in_list)
            page_write_markup(page, is_item ? "<ul>" : "</ul>");
        is_in_list = is_item;
        write_block(page, &answer->blocks.items[i]);
    }
    if (is_in_list)
        page_write_markup(page, "</ul>");
}

static void draw_charts(struct page *page, const struct answer *answer)
{
    page_write_markup(page, "<div class=one-colour>");
    bar_charts_begin(page);
    EACH_IN (block, &answer->blocks) {
        if (block->kind != BLOCK_CHART || !block->cells.count)
            continue;
        VECTOR(struct labelled_bar) bars = {0};
        EACH_IN (cell, &block->cells)
            VECTOR_PUSH(&bars, (struct labelled_bar){.label = cell->text, .value = cell->value});
        bar_chart_draw(page, block->text, block->unit, bars.items, bars.count);
        VECTOR_FREE(&bars);
    }
    bar_charts_end(page);
    page_write_markup(page, "</div>");
}

static void write_flags(struct page *page, struct database_reader *reader)
{
    for (struct rows rows = rows_query(reader, "SELECT flags FROM analysis WHERE flags != ''");
         rows_next(&rows);) {
        page_write_markup(page, "<p>Simulated with <code>");
        page_write_text(page, row_get_text(&rows, 0));
        page_write_markup(page, "</code>.</p>\n");
    }
}

static void write_caveat_notice(struct page *page, const struct caveat_list *caveats)
{
    if (caveats->entries.count)
        page_write_markup(
            page, "<aside><b class=warning>%s %s</b> <a href=#caveats>See below.</a></aside>\n",
            caveat_list_count_caveats(caveats) ? CAVEATS_HEADING : "",
            caveat_list_count_problems(caveats) ? PROBLEMS_HEADING : "");
}

static void write_caveat_section(struct page *page, const struct caveat_list *caveats)
{
    if (!caveats->entries.count)
        return;
    page_begin_section(page, "caveats", "Caveats and problems", NULL);
    page_write_caveats(page, caveats, false);
    page_write_caveats(page, caveats, true);
}

static void write_timeline(struct page *page, struct database_reader *reader)
{
    struct report_source source = {.reader = reader};
    run_reader_get_metrics(reader, source.metrics);
    report_timeline.write(page, &source);
}

static void write_parameters(struct page *page, struct database_reader *reader)
{
    page_begin_section(page, "making", "Parameters", NULL);
    report_write_query_table(page, reader, "llll",
                             "SELECT command AS Command, version AS schedsim, kubernetes AS"
                             " Kubernetes, seed AS Seed FROM analysis",
                             1, "analysis");
    report_write_inputs(page, reader);
}

void report_write_answer(struct page *page, struct database_reader *reader, const char *name)
{
    struct answer answer = {0};
    struct caveat_list caveats = {0};
    analysis_database_read_answer(reader, &answer);
    size_t summary_end = 0;
    while (summary_end < answer.blocks.count &&
           answer.blocks.items[summary_end].kind != BLOCK_SECTION)
        summary_end++;
    EACH_IN (block, &answer.blocks)
        if (block->kind == BLOCK_CAVEATS)
            block_list_caveats(block, &caveats);

    page_begin(page, "Analysis", name);
    write_blocks(page, &answer, 0, summary_end);
    write_flags(page, reader);
    write_caveat_notice(page, &caveats);
    draw_charts(page, &answer);
    write_blocks(page, &answer, summary_end, answer.blocks.count);
    write_caveat_section(page, &caveats);
    if (database_get_kind(reader->database) == DATABASE_RUN)
        write_timeline(page, reader);
    write_parameters(page, reader);
    page_end(page);
    caveat_list_free(&caveats);
    answer_free(&answer);
}
