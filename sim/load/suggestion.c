#include "sim/load/suggestion.h"

#include <ctype.h>

enum {
    MAX_WORD_LENGTH = 64,
};

/* Counts the insertions, deletions, substitutions and adjacent transpositions from `a` to `b`.
 * Stops with some count above `max_distance` once that is certain. */
static int compute_edit_distance(const char *a, int a_length, const char *b, int b_length,
                                 int max_distance)
{
    uint8_t cost[MAX_WORD_LENGTH + 1][MAX_WORD_LENGTH + 1] = {{0}};
    for (int i = 0; i <= a_length; i++) {
        int min_cost = INT_MAX;
        for (int j = 0; j <= b_length; j++) {
            int best = i + j;
            if (i && j) {
                bool differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
                best = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + differ);
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
            min_cost = MIN(min_cost, best);
        }
        if (min_cost > max_distance)
            return min_cost;
    }
    return cost[a_length][b_length];
}

void suggestion_add_candidates(struct suggestion *suggestion, const char *names)
{
    int word_length = (int)strnlen(suggestion->word, MAX_WORD_LENGTH + 1);
    for (int length; *names; names += length + (names[length] == ' ')) {
        length = (int)strcspn(names, " ");
        /* One edit for a short name, plus one per six characters. */
        int max_distance = 1 + length / 6;
        if (MAX(length, word_length) > MAX_WORD_LENGTH || abs(length - word_length) > max_distance)
            continue;
        int distance =
            compute_edit_distance(suggestion->word, word_length, names, length, max_distance);
        if (distance <= max_distance && (!suggestion->best || distance < suggestion->distance))
            *suggestion = (struct suggestion){suggestion->word, names, length, distance};
    }
}

void suggestion_format(const struct suggestion *suggestion, struct string_buffer *out)
{
    if (suggestion->best)
        string_buffer_printf(out, "; did you mean '%.*s'?", suggestion->best_length,
                             suggestion->best);
}

bool word_list_contains(const char *word, const char *names)
{
    for (const char *match = *word ? strchr(names, *word) : NULL; match;
         match = strchr(match + 1, *word)) {
        size_t matched_length = 0;
        while (word[matched_length] && word[matched_length] != ' ' &&
               word[matched_length] == match[matched_length])
            matched_length++;
        if (!word[matched_length] && (match == names || match[-1] == ' ') &&
            (match[matched_length] == ' ' || !match[matched_length]))
            return true;
    }
    return false;
}
