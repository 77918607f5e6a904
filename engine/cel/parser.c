/* A recursive-descent parser. Every function returns NULL after a failure, and accepts NULL
 * operands. */
#include "engine/cel/ast.h"
#include "engine/cel/lexer.h"
#include "engine/cel/macros.h"

struct parser {
    struct cel_compiler *compiler;
    struct cel_token token;
    int depth;
};

struct node_vector {
    VECTOR(struct cel_node *) nodes;
};

static struct cel_node *parse_expression(struct parser *parser);

static void advance_token(struct parser *parser)
{
    parser->token = cel_scan_token(parser->compiler, parser->token.end);
}

static bool is_at(const struct parser *parser, const char *punctuation)
{
    return parser->token.kind == CEL_TOKEN_PUNCTUATION &&
           cel_token_equals(&parser->token, punctuation);
}

static bool accept_token(struct parser *parser, const char *punctuation)
{
    if (!is_at(parser, punctuation))
        return false;
    advance_token(parser);
    return true;
}

static void *report_syntax_error(struct parser *parser, const char *expected)
{
    const struct cel_token *token = &parser->token;
    if (token->kind == CEL_TOKEN_END)
        return cel_report_invalid(parser->compiler, token->start,
                                  "expected %s, got the end of the expression", expected);
    return cel_report_invalid(parser->compiler, token->start, "expected %s, got '%.*s'", expected,
                              (int)(token->end - token->start), token->start);
}

static void expect_token(struct parser *parser, char punctuation)
{
    if (!accept_token(parser, (char[]){punctuation, '\0'}))
        report_syntax_error(parser, (char[]){'\'', punctuation, '\'', '\0'});
}

static bool has_failed(const struct parser *parser)
{
    return parser->compiler->status != CEL_OK;
}

static void *report_depth(struct parser *parser)
{
    return cel_report_invalid(parser->compiler, parser->token.start,
                              "expression recursion limit exceeded: %d", CEL_MAX_DEPTH);
}

static struct cel_node *create_node(struct parser *parser, struct cel_node node,
                                    struct cel_node *const *operands, size_t operand_count)
{
    if (has_failed(parser))
        return NULL;
    struct arena *arena = parser->compiler->arena;
    node.operand_count = operand_count;
    if (operand_count)
        node.operands = arena_copy(arena, operands, operand_count * sizeof *operands);
    for (size_t i = 0; i < operand_count; i++)
        node.height = MAX(node.height, operands[i]->height + 1);
    if (node.height > CEL_MAX_DEPTH)
        return report_depth(parser);
    return arena_copy(arena, &node, sizeof node);
}

/* Frees `operands`. */
static struct cel_node *create_node_from_vector(struct parser *parser, struct cel_node node,
                                                struct node_vector *operands)
{
    struct cel_node *result =
        create_node(parser, node, operands->nodes.items, operands->nodes.count);
    VECTOR_FREE(&operands->nodes);
    return result;
}

static struct cel_node start_node(const struct parser *parser, enum cel_node_kind kind)
{
    return (struct cel_node){.kind = kind, .position = parser->token.start};
}

static void append_expression(struct parser *parser, struct node_vector *operands)
{
    struct cel_node *operand = parse_expression(parser);
    VECTOR_PUSH(&operands->nodes, operand);
}

static const char *parse_identifier(struct parser *parser)
{
    struct cel_token token = parser->token;
    if (token.kind != CEL_TOKEN_IDENTIFIER)
        return report_syntax_error(parser, "an identifier");
    advance_token(parser);
    return arena_copy_string(parser->compiler->arena, token.start,
                             (size_t)(token.end - token.start));
}

/* Parses the arguments after the opening parenthesis. `receiver` may be NULL. */
static struct cel_node *parse_call(struct parser *parser, struct cel_node node,
                                   struct cel_node *receiver)
{
    struct node_vector operands = {0};
    node.kind = CEL_NODE_CALL;
    node.has_receiver = receiver;
    if (receiver)
        VECTOR_PUSH(&operands.nodes, receiver);
    if (!is_at(parser, ")")) {
        do
            append_expression(parser, &operands);
        while (!has_failed(parser) && accept_token(parser, ","));
    }
    expect_token(parser, ')');
    struct cel_node *call = create_node_from_vector(parser, node, &operands);
    return call ? cel_expand_macro(parser->compiler, call) : NULL;
}

/* Parses a list or a map after its opening bracket. */
static struct cel_node *parse_collection(struct parser *parser, enum cel_node_kind kind)
{
    const char *closing = kind == CEL_NODE_MAP ? "}" : "]";
    struct cel_node node = start_node(parser, kind);
    struct node_vector operands = {0};
    bool has_next = !accept_token(parser, ",");
    while (has_next && !has_failed(parser) && !is_at(parser, closing)) {
        if (is_at(parser, "?"))
            cel_report_unsupported(parser->compiler, "an optional element in a literal");
        append_expression(parser, &operands);
        if (kind == CEL_NODE_MAP) {
            expect_token(parser, ':');
            append_expression(parser, &operands);
        }
        has_next = accept_token(parser, ",");
    }
    expect_token(parser, *closing);
    return create_node_from_vector(parser, node, &operands);
}

/* Returns true at a minus sign that belongs to an int or a double literal. */
static bool is_at_negative_literal(struct parser *parser)
{
    if (!is_at(parser, "-"))
        return false;
    struct cel_token next = cel_scan_token(parser->compiler, parser->token.end);
    return next.kind == CEL_TOKEN_LITERAL &&
           (next.value.kind == CEL_KIND_INT || next.value.kind == CEL_KIND_DOUBLE);
}

static struct cel_node *parse_literal(struct parser *parser)
{
    struct cel_node node = start_node(parser, CEL_NODE_LITERAL);
    bool is_negative = accept_token(parser, "-");
    node.value = parser->token.value;
    if (node.value.kind == CEL_KIND_INT) {
        uint64_t magnitude = node.value.unsigned_integer;
        if (magnitude > (uint64_t)INT64_MAX + is_negative)
            return cel_report_invalid(parser->compiler, node.position, "invalid int literal");
        node.value = CEL_INT((int64_t)(is_negative ? 0 - magnitude : magnitude));
    } else if (is_negative) {
        node.value.real = -node.value.real;
    }
    advance_token(parser);
    return create_node(parser, node, NULL, 0);
}

static bool is_reserved_word(const struct cel_token *token)
{
    static const char *const words[] = {
        "as",  "break", "const",     "continue", "else",   "for", "function", "if",    "import",
        "let", "loop",  "namespace", "package",  "return", "var", "void",     "while",
    };
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (cel_token_equals(token, words[i]))
            return true;
    return false;
}

static struct cel_node *parse_primary(struct parser *parser)
{
    if (parser->token.kind == CEL_TOKEN_LITERAL || is_at_negative_literal(parser))
        return parse_literal(parser);
    if (accept_token(parser, "["))
        return parse_collection(parser, CEL_NODE_LIST);
    if (accept_token(parser, "{"))
        return parse_collection(parser, CEL_NODE_MAP);
    if (accept_token(parser, "(")) {
        struct cel_node *inner = parse_expression(parser);
        expect_token(parser, ')');
        return has_failed(parser) ? NULL : inner;
    }
    if (is_at(parser, "."))
        return cel_report_unsupported(parser->compiler, "a name with a leading dot");
    if (parser->token.kind != CEL_TOKEN_IDENTIFIER || is_reserved_word(&parser->token))
        return report_syntax_error(parser, "a value");
    struct cel_node node = start_node(parser, CEL_NODE_VARIABLE);
    node.name = parse_identifier(parser);
    return accept_token(parser, "(") ? parse_call(parser, node, NULL)
                                     : create_node(parser, node, NULL, 0);
}

/* Parses a field or a method call after the dot. */
static struct cel_node *parse_selection(struct parser *parser, struct cel_node *operand)
{
    struct cel_node node = start_node(parser, CEL_NODE_SELECT);
    struct cel_node field = start_node(parser, CEL_NODE_LITERAL);
    node.is_optional = accept_token(parser, "?");
    node.name = parse_identifier(parser);
    if (!node.is_optional && accept_token(parser, "("))
        return parse_call(parser, node, operand);
    field.value = CEL_STRING(node.name);
    struct cel_node *operands[] = {operand, create_node(parser, field, NULL, 0)};
    return create_node(parser, node, operands, 2);
}

/* Parses a key after the opening bracket. */
static struct cel_node *parse_index(struct parser *parser, struct cel_node *operand)
{
    struct cel_node node = start_node(parser, CEL_NODE_INDEX);
    node.is_optional = accept_token(parser, "?");
    struct cel_node *operands[] = {operand, parse_expression(parser)};
    expect_token(parser, ']');
    return create_node(parser, node, operands, 2);
}

static struct cel_node *parse_member(struct parser *parser)
{
    struct cel_node *node = parse_primary(parser);
    while (node) {
        if (accept_token(parser, "."))
            node = parse_selection(parser, node);
        else if (accept_token(parser, "["))
            node = parse_index(parser, node);
        else if (is_at(parser, "{") && node->name)
            return cel_report_unsupported(parser->compiler, "a message literal");
        else
            break;
    }
    return node;
}

/* An even number of the same unary operator has no effect, whatever the operand's type. */
static struct cel_node *parse_unary(struct parser *parser)
{
    if (is_at_negative_literal(parser))
        return parse_member(parser);
    struct cel_node node = start_node(parser, CEL_NODE_CALL);
    bool is_not = is_at(parser, "!"), is_odd = false;
    node.name = is_not ? "!_" : "-_";
    while (accept_token(parser, is_not ? "!" : "-"))
        is_odd = !is_odd;
    struct cel_node *operand = parse_member(parser);
    return is_odd ? create_node(parser, node, &operand, 1) : operand;
}

enum precedence {
    PRECEDENCE_RELATION,
    PRECEDENCE_SUM,
    PRECEDENCE_PRODUCT,
    PRECEDENCE_UNARY,
};

/* Returns the function of the operator of `precedence` at the current token, or NULL. */
static const char *accept_operator(struct parser *parser, enum precedence precedence)
{
    static const struct {
        const char *token, *function;
        enum precedence precedence;
    } operators[] = {
        {"==", "_==_", PRECEDENCE_RELATION}, {"!=", "_!=_", PRECEDENCE_RELATION},
        {"<", "_<_", PRECEDENCE_RELATION},   {"<=", "_<=_", PRECEDENCE_RELATION},
        {">", "_>_", PRECEDENCE_RELATION},   {">=", "_>=_", PRECEDENCE_RELATION},
        {"in", "@in", PRECEDENCE_RELATION},  {"+", "_+_", PRECEDENCE_SUM},
        {"-", "_-_", PRECEDENCE_SUM},        {"*", "_*_", PRECEDENCE_PRODUCT},
        {"/", "_/_", PRECEDENCE_PRODUCT},    {"%", "_%_", PRECEDENCE_PRODUCT},
    };
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (operators[i].precedence == precedence && accept_token(parser, operators[i].token))
            return operators[i].function;
    return NULL;
}

static struct cel_node *parse_binary(struct parser *parser, enum precedence precedence)
{
    if (precedence == PRECEDENCE_UNARY)
        return parse_unary(parser);
    struct cel_node *left = parse_binary(parser, precedence + 1);
    while (left) {
        struct cel_node node = start_node(parser, CEL_NODE_CALL);
        node.name = accept_operator(parser, precedence);
        if (!node.name)
            break;
        struct cel_node *operands[] = {left, parse_binary(parser, precedence + 1)};
        left = create_node(parser, node, operands, 2);
    }
    return left;
}

/* `kind` is CEL_NODE_OR or CEL_NODE_AND. */
static struct cel_node *parse_logical(struct parser *parser, enum cel_node_kind kind)
{
    struct cel_node node = start_node(parser, kind);
    struct node_vector operands = {0};
    struct cel_node *operand;
    do {
        operand = kind == CEL_NODE_OR ? parse_logical(parser, CEL_NODE_AND)
                                      : parse_binary(parser, PRECEDENCE_RELATION);
        VECTOR_PUSH(&operands.nodes, operand);
    } while (operand && accept_token(parser, kind == CEL_NODE_OR ? "||" : "&&"));
    if (operands.nodes.count > 1)
        return create_node_from_vector(parser, node, &operands);
    VECTOR_FREE(&operands.nodes);
    return operand;
}

static struct cel_node *parse_expression(struct parser *parser)
{
    if (parser->depth == CEL_MAX_DEPTH || has_failed(parser))
        return report_depth(parser);
    parser->depth++;
    struct cel_node *result = parse_logical(parser, CEL_NODE_OR);
    struct cel_node node = start_node(parser, CEL_NODE_CONDITIONAL);
    if (result && accept_token(parser, "?")) {
        struct cel_node *if_true = parse_logical(parser, CEL_NODE_OR);
        expect_token(parser, ':');
        struct cel_node *operands[] = {result, if_true, parse_expression(parser)};
        result = if_true && operands[2] ? create_node(parser, node, operands, 3) : NULL;
    }
    parser->depth--;
    return result;
}

struct cel_node *cel_parse(struct cel_compiler *compiler)
{
    struct parser parser = {compiler, cel_scan_token(compiler, compiler->source), 0};
    struct cel_node *root = parse_expression(&parser);
    if (parser.token.kind != CEL_TOKEN_END)
        report_syntax_error(&parser, "an operator or the end of the expression");
    return has_failed(&parser) ? NULL : root;
}
