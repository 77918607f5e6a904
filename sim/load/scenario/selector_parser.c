#include "sim/load/scenario/selector_parser.h"

#include "engine/model/deferred_labels.h"
#include "engine/model/validation.h"

#define WHITESPACE " \t\r\n"

struct parser {
    struct interner *interner;
    const char *rest;
    struct error *error;
    VECTOR(symbol_t) values;
};

static bool is_at_end(struct parser *parser)
{
    parser->rest += strspn(parser->rest, WHITESPACE);
    return !*parser->rest;
}

static bool consume_token(struct parser *parser, const char *token)
{
    if (is_at_end(parser) || strncmp(parser->rest, token, strlen(token)) != 0)
        return false;
    parser->rest += strlen(token);
    return true;
}

/* The word may be empty. */
static symbol_t consume_word(struct parser *parser)
{
    size_t length = is_at_end(parser) ? 0 : strcspn(parser->rest, WHITESPACE "=!(),<>");
    parser->rest += length;
    return intern_string_sized(parser->interner, parser->rest - length, length);
}

static bool fail_expected(struct parser *parser, const char *description)
{
    if (is_at_end(parser))
        return error_set(parser->error, "expected %s at the end", description);
    return error_set(parser->error, "expected %s at '%.40s'", description, parser->rest);
}

static bool consume_value(struct parser *parser)
{
    symbol_t value = consume_word(parser);
    const char *reason = validate_label_value(value);
    if (reason)
        return error_set(parser->error, "the value '%.80s' %s", value, reason);
    VECTOR_PUSH(&parser->values, value);
    return true;
}

static bool consume_set(struct parser *parser)
{
    if (!consume_token(parser, "("))
        return fail_expected(parser, "'('");
    do {
        if (!consume_value(parser))
            return false;
    } while (consume_token(parser, ","));
    return consume_token(parser, ")") || fail_expected(parser, "',' or ')'");
}

/* Parses the operator and the values that follow a key. */
static bool consume_condition(struct parser *parser, enum selector_operator *op)
{
    static const struct {
        const char *token;
        enum selector_operator op;
    } operators[] = {
        {"==", OPERATOR_IN},     {"=", OPERATOR_IN},   {"!=", OPERATOR_NOT_IN},
        {">", OPERATOR_GREATER}, {"<", OPERATOR_LESS},
    };
    *op = OPERATOR_EXISTS;
    if (is_at_end(parser) || *parser->rest == ',')
        return true;
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (consume_token(parser, operators[i].token)) {
            *op = operators[i].op;
            return consume_value(parser);
        }
    const char *before = parser->rest;
    symbol_t word = consume_word(parser);
    if (strcmp(word, "in") == 0 || strcmp(word, "notin") == 0) {
        *op = strcmp(word, "in") == 0 ? OPERATOR_IN : OPERATOR_NOT_IN;
        return consume_set(parser);
    }
    parser->rest = before;
    return fail_expected(parser, "=, ==, !=, in, notin or a comma");
}

static bool consume_requirement(struct parser *parser, struct requirement *out)
{
    bool negated = consume_token(parser, "!");
    symbol_t key = consume_word(parser);
    if (!*key)
        return fail_expected(parser, "a label key");
    const char *reason = validate_qualified_name(key);
    if (reason)
        return error_set(parser->error, "the key '%.80s' %s", key, reason);

    enum selector_operator op = OPERATOR_DOES_NOT_EXIST;
    parser->values.count = 0;
    if (!negated && !consume_condition(parser, &op))
        return false;
    if (op == OPERATOR_GREATER || op == OPERATOR_LESS)
        deferred_labels_exclude_key(parser->interner, key);
    *out = requirement_make(key, op, INTERN_VECTOR(parser->interner, &parser->values));
    return !out->unparsable || error_set(parser->error, "expected an integer after '<' or '>'");
}

const struct selector *selector_parse(struct interner *interner, const char *text,
                                      struct error *error)
{
    struct parser parser = {.interner = interner, .rest = text, .error = error};
    if (is_at_end(&parser))
        return intern_empty_list();

    VECTOR(struct requirement) requirements = {0};
    bool ok;
    do {
        struct requirement requirement = {0};
        ok = consume_requirement(&parser, &requirement);
        VECTOR_PUSH(&requirements, requirement);
    } while (ok && consume_token(&parser, ","));
    ok = ok && (is_at_end(&parser) || fail_expected(&parser, "a comma"));

    const struct selector *selector = ok ? INTERN_VECTOR(interner, &requirements) : NULL;
    VECTOR_FREE(&requirements);
    VECTOR_FREE(&parser.values);
    return selector;
}
