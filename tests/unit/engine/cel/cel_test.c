#include "engine/cel/cel.h"

#include "engine/base/random.h"
#include "engine/base/string_buffer.h"
#include "tests/support/cel_device.h"
#include "tests/support/unit.h"

#include <glib.h>
#include <zlib.h>

#define GPU "device.attributes['gpu.nvidia.com']"

/* Each line has an expression, a tab, and the answer of Kubernetes 1.36.4's package
 * k8s.io/dynamic-resource-allocation/cel for the example device, both with C escapes. The first
 * expressions are in the style of drivers' documentation; the others were generated at random. */
static const char recording_path[] = "tests/unit/engine/cel/upstream-answers.tsv.gz";

/* Returns "true", "false", or "error", "invalid" or "unsupported" with ": " and the message. */
static struct error evaluate_with_options(const char *expression, struct cel_options options)
{
    struct interner *interner = interner_open(NULL);
    struct cel_device device = create_example_device(interner);
    const struct cel_program *program;
    struct error error, answer;
    enum cel_status status =
        cel_compile(interner_get_arena(interner), expression, options, &program, &error);
    enum cel_result result = status == CEL_OK ? cel_evaluate(program, &device, &error) : CEL_ERROR;
    static const char *const prefixes[] = {
        [CEL_OK] = "error", [CEL_INVALID] = "invalid", [CEL_UNSUPPORTED] = "unsupported"};
    if (result == CEL_ERROR)
        error_set(&answer, "%s: %s", prefixes[status], error.text);
    else
        error_set(&answer, result == CEL_TRUE ? "true" : "false");
    interner_close(interner);
    return answer;
}

static struct error evaluate_expression(const char *expression)
{
    return evaluate_with_options(expression, (struct cel_options){.consumable_capacity = true});
}

static void assert_answer(const char *expression, const char *expected)
{
    struct error answer = evaluate_expression(expression);
    if (!g_str_has_prefix(answer.text, expected))
        fail_msg("%.300s: got '%s', expected '%s'", expression, answer.text, expected);
}

static void answers_equal_upstreams(void **state)
{
    (void)state;
    gzFile file = gzopen(recording_path, "r");
    assert_non_null(file);
    int count = 0, unsupported_count = 0;
    for (char line[CEL_MAX_LENGTH]; gzgets(file, line, sizeof line); count++) {
        line[strcspn(line, "\n")] = '\0';
        char *tab = strchr(line, '\t');
        *tab = '\0';
        char *expression = g_strcompress(line), *expected = g_strcompress(tab + 1);
        struct error answer = evaluate_expression(expression);
        if (g_str_has_prefix(answer.text, "invalid"))
            error_set(&answer, "invalid");
        if (g_str_has_prefix(answer.text, "unsupported") ||
            g_str_has_prefix(answer.text, "error: schedsim does not support"))
            unsupported_count += strcmp(expected, "invalid") != 0;
        else if (strcmp(answer.text, expected) != 0)
            fail_msg("%s: got '%s', expected '%s'", expression, answer.text, expected);
        g_free(expression);
        g_free(expected);
    }
    gzclose(file);
    assert_int_equal(count, 4283);
    assert_in_range(unsupported_count, 0, 146);
}

static void failures_name_their_cause(void **state)
{
    static const char *const rows[][2] = {
        {"device.driver = 'x'", "invalid: line 1, column 15: unexpected character '='"},
        {"true &&\n  device.name == 'a'", "invalid: line 2, column 10: undefined field 'name'"},
        {"'é' == gpu", "invalid: line 1, column 8: undeclared reference to 'gpu'"},
        {"device.driver == 'x", "invalid: line 1, column 18: unterminated string"},
        {"(true", "invalid: line 1, column 6: expected ')', got the end of the expression"},
        {"device.driver", "invalid: line 1, column 1: must evaluate to bool, got (string)"},
        {"quantity('1') > quantity('2')",
         "invalid: line 1, column 15: found no matching overload for '_>_' applied to "
         "(kubernetes.Quantity, kubernetes.Quantity)"},
        {"'\xff' == ''", "invalid: expected UTF-8 text"},
        {"false && url('a').getHost() == ''", "unsupported: the function getHost()"},
        {"[1].sortBy(x, x) == [1]", "unsupported: the function sortBy()"},
        {"[1].all(i, x, x > i)", "unsupported: all() with two variables"},
        {"b'a' == b'a'", "unsupported: a bytes literal"},
        {GPU ".type != null", "unsupported: the literal null"},
        {"'a'.matches(r'\\pL')", "unsupported: the escape sequence `\\p` in a regular expression"},
        {"quantity('1n') == quantity('1m') || true", "error: schedsim does not support a quantity"},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_answer(rows[i][0], rows[i][1]);
}

static void allow_multiple_allocations_needs_its_gate(void **state)
{
    (void)state;
    assert_answer("!device.allowMultipleAllocations", "true");
    assert_string_equal(
        evaluate_with_options("device.allowMultipleAllocations", (struct cel_options){0}).text,
        "invalid: line 1, column 8: undefined field 'allowMultipleAllocations'");
}

static void limits_end_large_inputs(void **state)
{
    static const struct {
        const char *start, *opening, *middle, *closing, *end;
        int count;
        const char *expected;
    } rows[] = {
        {"", " ", "true", "", "", CEL_MAX_LENGTH - 4, "true"},
        {"", " ", "true", "", "", CEL_MAX_LENGTH - 3, "invalid: may not be more than 10240 bytes"},
        {"", "(", "true", ")", "", CEL_MAX_DEPTH - 1, "true"},
        {"", "(", "true", ")", "", 5000, "invalid: line 1, column 251: expression recursion limit"},
        {"", "[0,1,2,3].all(x,", "true", ")", "", 40, "error: operation cancelled: actual cost"},
        {"cel.bind(s,'ab',", "cel.bind(s,s+s,", "s==''", ")", ")", 60, "error: operation cancel"},
        {"cel.bind(s,[1],", "cel.bind(s,s+s,", "s==[]", ")", ")", 60, "error: operation cancel"},
        {"cel.bind(s,1,", "cel.bind(s,dyn([s,s]),", "s==s", ")", ")", 60, "error: operation can"},
        {"cel.bind(s,1,", "cel.bind(s,[s],", "s==s", ")", ")", 70, "unsupported: a type with more"},
        {"'", "a", "!'.matches('^(a|aa)*(a*)*$')", "", "", 64, "false"},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct string_buffer text = {0};
        string_buffer_append(&text, rows[i].start);
        for (int level = 0; level < rows[i].count; level++)
            string_buffer_append(&text, rows[i].opening);
        string_buffer_append(&text, rows[i].middle);
        for (int level = 0; level < rows[i].count; level++)
            string_buffer_append(&text, rows[i].closing);
        string_buffer_append(&text, rows[i].end);
        assert_answer(string_buffer_get(&text), rows[i].expected);
        string_buffer_free(&text);
    }
}

/* In this order, && is the minimum, || the maximum, and ! the reflection. */
enum truth {
    TRUTH_FALSE,
    TRUTH_ERROR,
    TRUTH_TRUE
};

/* Appends a random condition to `text`, and returns its value. */
static enum truth generate_condition(struct random *random, int depth, struct string_buffer *text)
{
    static const char *const leaves[] = {GPU ".index > 3", GPU ".missing == 1", GPU ".healthy"};
    static const char *const forms[][3] = {
        {"(", " && ", ")"},
        {"(", " || ", ")"},
        {"[0, 1].all(i, i == 0 ? ", " : ", ")"},
        {"[0, 1].exists(i, i == 0 ? ", " : ", ")"},
    };
    if (!depth) {
        enum truth value = random_below(random, COUNT_OF(leaves));
        string_buffer_append(text, leaves[value]);
        return value;
    }
    uint32_t form = random_below(random, COUNT_OF(forms));
    bool is_negated = random_below(random, 2);
    string_buffer_printf(text, "%s%s", is_negated ? "!" : "", forms[form][0]);
    enum truth left = generate_condition(random, depth - 1, text);
    string_buffer_append(text, forms[form][1]);
    enum truth right = generate_condition(random, (int)random_below(random, depth), text);
    string_buffer_append(text, forms[form][2]);
    enum truth value = form % 2 ? MAX(left, right) : MIN(left, right);
    return is_negated ? TRUTH_TRUE - value : value;
}

static void conditions_follow_three_valued_logic(void **state)
{
    static const char *const answers[] = {"false", "error: no such key: missing", "true"};
    (void)state;
    for (uint64_t seed = 0; seed < 1000; seed++) {
        struct random random = {hash_mix(seed, 0)};
        struct string_buffer text = {0};
        enum truth expected = generate_condition(&random, 1 + (int)(seed % 4), &text);
        assert_answer(string_buffer_get(&text), answers[expected]);
        string_buffer_free(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(answers_equal_upstreams),
        cmocka_unit_test(failures_name_their_cause),
        cmocka_unit_test(allow_multiple_allocations_needs_its_gate),
        cmocka_unit_test(limits_end_large_inputs),
        cmocka_unit_test(conditions_follow_three_valued_logic),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
