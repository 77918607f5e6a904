#include "engine/model/validation.h"

#include "engine/base/compiler.h"
#include "engine/base/random.h"
#include "tests/support/unit.h"

#include <regex.h>
#include <stdbool.h>
#include <string.h>

/* Kubernetes' own patterns. */
#define LABEL "[a-z0-9]([-a-z0-9]*[a-z0-9])?"
#define SUBDOMAIN LABEL "(\\." LABEL ")*"
#define NAME_PART "([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]"

static const struct {
    const char *(*error)(const char *);
    const char *pattern;
    size_t longest;
} rules[] = {
    {validate_dns_label, "^" LABEL "$", 63},
    {validate_dns_subdomain, "^" SUBDOMAIN "$", 253},
    {validate_qualified_name, "^(" SUBDOMAIN "/)?" NAME_PART "$", 63},
    {validate_label_value, "^(" NAME_PART ")?$", 63},
};

static void each_rule_accepts_what_its_pattern_matches(void **state)
{
    static const char alphabet[] = "aaz09Z-._/ \xc3";
    (void)state;
    struct random random = {1};
    for (size_t rule = 0; rule < COUNT_OF(rules); rule++) {
        regex_t pattern;
        assert_int_equal(regcomp(&pattern, rules[rule].pattern, REG_EXTENDED | REG_NOSUB), 0);
        int accepted = 0;
        for (int round = 0; round < 30000; round++) {
            char text[8] = {0};
            for (uint32_t i = random_below(&random, sizeof text); i > 0; i--)
                text[i - 1] = alphabet[random_below(&random, sizeof alphabet - 1)];
            bool is_valid = !rules[rule].error(text);
            if (is_valid != (regexec(&pattern, text, 0, NULL, 0) == 0))
                fail_msg("'%s' against %s", text, rules[rule].pattern);
            accepted += is_valid;
        }
        assert_true(accepted > 1000);
        regfree(&pattern);
    }
}

static void each_rule_enforces_max_length(void **state)
{
    (void)state;
    for (size_t rule = 0; rule < COUNT_OF(rules); rule++) {
        char text[256] = {0};
        memset(text, 'a', rules[rule].longest);
        assert_null(rules[rule].error(text));
        text[rules[rule].longest] = 'a';
        assert_non_null(strstr(rules[rule].error(text), "no more than"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rule_accepts_what_its_pattern_matches),
        cmocka_unit_test(each_rule_enforces_max_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
