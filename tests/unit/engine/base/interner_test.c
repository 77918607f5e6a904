#include "engine/base/interner.h"

#include "tests/support/unit.h"

#include <stdio.h>

static void equal_strings_keep_one_address_across_resizes(void **state)
{
    (void)state;
    enum {
        COUNT = 3000
    };
    static symbol_t symbols[COUNT];
    struct interner *interner = interner_open(NULL);
    for (int i = 0; i < 2 * COUNT; i++) {
        char text[32];
        (void)snprintf(text, sizeof text, "pod-%d", i % COUNT);
        symbol_t symbol = intern_string(interner, text);
        assert_string_equal(symbol, text);
        if (i < COUNT)
            symbols[i] = symbol;
        else
            assert_ptr_equal(symbol, symbols[i - COUNT]);
    }
    assert_ptr_equal(intern_string_sized(interner, "pod-12", 5), symbols[1]);
    interner_close(interner);
}

static void child_reuses_parent_symbols_without_modifying_parent(void **state)
{
    (void)state;
    struct interner *parent = interner_open(NULL);
    symbol_t old = intern_string(parent, "old");
    struct interner *child = interner_open(parent);
    assert_ptr_equal(intern_string(child, "old"), old);
    assert_non_null(intern_string(child, "new"));
    assert_null(interner_find_symbol(parent, "new"));
    interner_close(child);
    interner_close(parent);
}

static void appended_and_interned_lists_are_identical(void **state)
{
    (void)state;
    struct interner *interner = interner_open(NULL);
    symbol_t items[] = {intern_string(interner, "a"), intern_string(interner, "b")};
    const struct symbols *list = intern_list_append(interner, NULL, &items[0], sizeof *items);
    list = intern_list_append(interner, list, &items[1], sizeof *items);
    assert_int_equal(list->count, 2);
    assert_ptr_equal(list, intern_list(interner, items, 2, sizeof *items));
    assert_ptr_not_equal(list, intern_list(interner, items, 1, sizeof *items));
    assert_null(intern_list(interner, items, 0, sizeof *items));
    interner_close(interner);
}

static void forgetting_symbols_keeps_the_others(void **state)
{
    (void)state;
    enum {
        SYMBOL_COUNT = 3000,
    };
    struct interner *interner = interner_open(NULL);
    symbol_t symbols[SYMBOL_COUNT];
    for (int i = 0; i < SYMBOL_COUNT; i++) {
        char text[16];
        (void)snprintf(text, sizeof text, "job-%d", i);
        symbols[i] = intern_string(interner, text);
    }
    for (int i = 0; i < SYMBOL_COUNT; i += 2)
        interner_forget_symbol(interner, symbols[i]);
    for (int i = 0; i < SYMBOL_COUNT; i++)
        assert_ptr_equal(interner_find_symbol(interner, symbols[i]), i % 2 ? symbols[i] : NULL);
    interner_close(interner);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_strings_keep_one_address_across_resizes),
        cmocka_unit_test(child_reuses_parent_symbols_without_modifying_parent),
        cmocka_unit_test(forgetting_symbols_keeps_the_others),
        cmocka_unit_test(appended_and_interned_lists_are_identical),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
