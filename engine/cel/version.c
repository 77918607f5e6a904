#include "engine/cel/version.h"

#include "engine/cel/cel.h"

#include <errno.h>
#include <glib.h>

#define DIGITS "0123456789"
#define IDENTIFIER_CHARACTERS DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-"

/* The validate functions check `length` bytes of `text`, and return upstream's error or NULL. */

static const char *validate_number(struct cel_context *context, const char *text, int length,
                                   const char *subject)
{
    if (length > 1 && *text == '0')
        return cel_fail(context, "%s must not contain leading zeroes \"%.*s\"", subject, length,
                        text)
            .text;
    errno = 0;
    if (length && (strtoull(text, NULL, 10) < UINT64_MAX || !errno))
        return NULL;
    return cel_fail(context, "strconv.ParseUint: parsing \"%.*s\": %s", length, text,
                    length ? "value out of range" : "invalid syntax")
        .text;
}

static const char *validate_characters(struct cel_context *context, const char *text, int length,
                                       const char *characters, const char *subject)
{
    if (strspn(text, characters) >= (size_t)length)
        return NULL;
    char *escaped = g_strescape(cel_create_string(context, text, (size_t)length).text, NULL);
    const char *error =
        cel_fail(context, "Invalid character(s) found in %s \"%s\"", subject, escaped).text;
    g_free(escaped);
    return error;
}

static const char *validate_identifier(struct cel_context *context, const char *text, int length,
                                       bool is_build)
{
    if (!length)
        return is_build ? "Build meta data is empty" : "Prerelease is empty";
    if (!is_build && strspn(text, DIGITS) == (size_t)length)
        return validate_number(context, text, length, "Numeric PreRelease version");
    return validate_characters(context, text, length, IDENTIFIER_CHARACTERS,
                               is_build ? "build meta data" : "prerelease");
}

static const char *validate_version(struct cel_context *context, const char *text)
{
    static const char *const subjects[][2] = {{"major number", "Major number"},
                                              {"minor number", "Minor number"},
                                              {"patch number", "Patch number"}};
    if (!*text)
        return "Version string empty";
    if (strchr(text, '.') == strrchr(text, '.'))
        return "No Major.Minor.Patch elements found";
    const char *error = NULL;
    for (size_t i = 0; i < 3 && !error; i++) {
        int length = (int)strcspn(text, i < 2 ? "." : "+-");
        error = validate_characters(context, text, length, DIGITS, subjects[i][0]);
        if (!error)
            error = validate_number(context, text, length, subjects[i][1]);
        text += length + (i < 2);
    }
    for (bool is_build = false; *text && !error;) {
        is_build |= *text++ == '+';
        int length = (int)strcspn(text, is_build ? "." : ".+");
        error = validate_identifier(context, text, length, is_build);
        text += length;
    }
    return error;
}

static struct cel_value normalize_version(struct cel_context *context, const char *text)
{
    struct string_buffer out = {0};
    const char *part = text + (*text == 'v');
    size_t part_count = 0;
    for (;; part++) {
        const char *end = part + strcspn(part, ++part_count < 3 ? "." : "");
        if (end - part > 1) {
            part += strspn(part, "0");
            string_buffer_append(&out, g_ascii_isdigit(*part) ? "" : "0");
        }
        string_buffer_append_sized(&out, part, (size_t)(end - part) + (*end == '.'));
        if (!*end)
            break;
        part = end;
    }
    if (part_count < 3)
        string_buffer_append(&out, part_count == 1 ? ".0.0" : ".0");
    struct cel_value result =
        part_count < 3 && strpbrk(part, "+-")
            ? CEL_FAILURE("short version cannot contain PreRelease/Build meta data")
            : cel_create_string(context, string_buffer_get(&out), string_buffer_length(&out));
    string_buffer_free(&out);
    return result;
}

struct cel_value cel_parse_version(struct cel_context *context, const char *text, bool normalize)
{
    struct cel_value value = normalize ? normalize_version(context, text) : CEL_STRING(text);
    const char *error =
        value.kind == CEL_KIND_ERROR ? value.text : validate_version(context, value.text);
    return error ? CEL_FAILURE(error) : (struct cel_value){CEL_KIND_VERSION, .text = value.text};
}

bool cel_is_valid_version(const char *text)
{
    struct arena arena = {0};
    bool is_valid = !validate_version(&(struct cel_context){.arena = &arena}, text);
    arena_free(&arena);
    return is_valid;
}

uint64_t cel_get_version_number(const char *version, size_t index)
{
    for (; index; index--)
        version += strcspn(version, ".") + 1;
    return strtoull(version, NULL, 10);
}

/* Compares the prerelease identifiers that start at `a` and `b`. Numbers precede words. */
static int compare_identifiers(const char *a, const char *b)
{
    size_t a_length = strcspn(a, ".+"), b_length = strcspn(b, ".+");
    bool a_is_number = strspn(a, DIGITS) == a_length, b_is_number = strspn(b, DIGITS) == b_length;
    if (a_is_number != b_is_number)
        return a_is_number ? -1 : 1;
    int order = a_is_number && a_length != b_length ? 0 : memcmp(a, b, MIN(a_length, b_length));
    return order ? COMPARE(order, 0) : COMPARE(a_length, b_length);
}

int cel_compare_versions(const char *a, const char *b)
{
    for (size_t i = 0; i < 3; i++) {
        uint64_t left = cel_get_version_number(a, i), right = cel_get_version_number(b, i);
        if (left != right)
            return COMPARE(left, right);
    }
    a += strcspn(a, "+-");
    b += strcspn(b, "+-");
    if (*a != '-' || *b != '-')
        return (*b == '-') - (*a == '-');
    do {
        int order = compare_identifiers(++a, ++b);
        if (order)
            return order;
        a += strcspn(a, ".+");
        b += strcspn(b, ".+");
    } while (*a == '.' && *b == '.');
    return (*a == '.') - (*b == '.');
}
