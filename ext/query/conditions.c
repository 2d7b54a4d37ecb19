#include "ext/query/conditions.h"

#include <math.h>
#include <stdlib.h>

static const struct range NOT_NULL = {NULL_KEY + 1, INT64_MAX}, ONLY_NULL = {NULL_KEY, NULL_KEY},
                          NOTHING = {1, 0};

enum { SHORT_LIST = 32 };

/* Where a value stands among the integers: at `floor`, just above it, or beyond them all. */
struct place {
    int64_t floor;
    enum { AT, JUST_ABOVE, BELOW_ALL, ABOVE_ALL } relation;
};

static struct place place_of_real(double real)
{
    if (real >= 0x1p63)
        return (struct place){0, ABOVE_ALL};
    if (real <= -0x1p63)
        return (struct place){0, BELOW_ALL};
    return (struct place){(int64_t)floor(real), floor(real) == real ? AT : JUST_ABOVE};
}

/* Text that looks like a number is compared as one, and other text and blobs sort above all numbers. */
static struct place place_of_value(sqlite3_value *value, int type)
{
    if (type == SQLITE_TEXT)
        type = sqlite3_value_numeric_type(value);
    if (type == SQLITE_INTEGER)
        return (struct place){sqlite3_value_int64(value), AT};
    return type == SQLITE_FLOAT ? place_of_real(sqlite3_value_double(value)) : (struct place){0, ABOVE_ALL};
}

/* The same among the keys of reals. An integer may lie between two. */
static struct place place_among_reals(sqlite3_value *value)
{
    int type = sqlite3_value_numeric_type(value);
    if (type != SQLITE_INTEGER && type != SQLITE_FLOAT)
        return (struct place){0, ABOVE_ALL};
    double real = sqlite3_value_double(value);
    int64_t integer = sqlite3_value_int64(value);
    if (type == SQLITE_FLOAT || (real < 0x1p63 && (int64_t)real == integer))
        return (struct place){real_key(real), AT};
    return (struct place){real_key(real) - (real >= 0x1p63 || (int64_t)real > integer), JUST_ABOVE};
}

static struct range range_around(struct place place, enum comparison comparison, int64_t shift)
{
    bool wants_less = comparison == LESS || comparison == AT_MOST;
    bool wants_greater = comparison == GREATER || comparison == AT_LEAST;
    int64_t key = 0;
    if (place.relation <= JUST_ABOVE && (__builtin_sub_overflow(place.floor, shift, &key) || key == NULL_KEY))
        place.relation = place.floor < 0 ? BELOW_ALL : ABOVE_ALL;
    if (place.relation == BELOW_ALL)
        return wants_greater ? NOT_NULL : NOTHING;
    if (place.relation == ABOVE_ALL)
        return wants_less ? NOT_NULL : NOTHING;
    bool exact = place.relation == AT;
    if (wants_less)
        return (struct range){NOT_NULL.low, exact && comparison == LESS ? key - 1 : key};
    if (exact && comparison != GREATER)
        return (struct range){key, wants_greater ? INT64_MAX : key};
    return wants_greater && key < INT64_MAX ? (struct range){key + 1, INT64_MAX} : NOTHING;
}

/* Several numbers can share a key, so the range includes its ends. */
static struct range range_of_number(sqlite3_value *value, enum comparison comparison)
{
    bool is_number = sqlite3_value_numeric_type(value) <= SQLITE_FLOAT;
    struct place place = {is_number ? real_key(sqlite3_value_double(value)) : 0, is_number ? AT : ABOVE_ALL};
    return range_around(place,
                        comparison == LESS      ? AT_MOST
                        : comparison == GREATER ? AT_LEAST
                                                : comparison,
                        0);
}

static bool range_of_text(const struct column *column, const struct contents *contents, sqlite3_value *value,
                          struct range *range)
{
    int type = sqlite3_value_type(value);
    if (type != SQLITE_TEXT) {
        *range = type == SQLITE_BLOB ? NOTHING : NOT_NULL; /* SQLite checks a number again */
        return true;
    }
    const char *text = (const char *)sqlite3_value_text(value);
    if (!text)
        return false;
    struct span wanted = {text, (size_t)sqlite3_value_bytes(value)};
    int64_t key = column_has_key(column) ? column_key_of_text(column, contents, wanted) : text_hash(wanted);
    *range = key == NULL_KEY ? NOTHING : (struct range){key, key};
    return true;
}

static bool range_of(const struct column *column, const struct contents *contents, enum comparison comparison,
                     sqlite3_value *value, struct range *range)
{
    int type = comparison == IS_NULL ? SQLITE_NULL : sqlite3_value_type(value);
    if (type == SQLITE_NULL && comparison != IS && comparison != IS_NULL)
        *range = NOTHING;
    else if (type == SQLITE_NULL)
        *range = column_has_key(column) ? ONLY_NULL : (struct range){HASH_OF_NULL, HASH_OF_NULL};
    else if (column_is_text(column))
        return range_of_text(column, contents, value, range);
    else if (column->type == COLUMN_NUMBER)
        *range = range_of_number(value, comparison);
    else if (column->type == COLUMN_REAL)
        *range = range_around(place_among_reals(value), comparison, 0);
    else
        *range = range_around(place_of_value(value, type), comparison,
                              column->type == COLUMN_TIME ? contents->shift : 0);
    return true;
}

static int compare_keys(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

/* Adds a list, unless it would be empty, and gives the range that it spans. */
static bool read_list(struct conditions *conditions, uint16_t column, const struct contents *contents,
                      sqlite3_value *values, struct range *range)
{
    struct key_list *list = &conditions->lists[conditions->list_count];
    const struct column *listed = &contents->table->columns[column];
    *range = NOT_NULL;
    if (column_is_text(listed) && conditions->ignores_text_lists)
        return true;
    list->column = column;
    list->keys.count = 0;
    sqlite3_value *value;
    int code = sqlite3_vtab_in_first(values, &value);
    for (size_t count = 0; code == SQLITE_OK; code = sqlite3_vtab_in_next(values, &value)) {
        if (count++ >= SHORT_LIST) {
            *range = NOT_NULL;
            if (conditions->ignores_long_lists)
                return true;
            conditions->long_list_values++;
        }
        /* SQLite does not tell a list's collation, and checks the rows again. */
        if (column_is_text(listed) && sqlite3_value_type(value) == SQLITE_TEXT) {
            struct span text = {(const char *)sqlite3_value_text(value), (size_t)sqlite3_value_bytes(value)};
            if (!text.at || !column_keys_alike(listed, contents, text, &list->keys))
                return false;
            continue;
        }
        if (!range_of(listed, contents, EQUAL, value, range))
            return false;
        if (range->low < range->high)
            return true; /* a number against text, which SQLite must judge */
        if (range->low == range->high && !VEC_PUSH(&list->keys, range->low))
            return false;
    }
    *range = NOTHING;
    if (list->keys.count) {
        int64_t *keys = list->keys.items;
        qsort(keys, list->keys.count, sizeof *keys, compare_keys);
        *range = (struct range){keys[0], keys[list->keys.count - 1]};
        conditions->list_count++;
    }
    return code == SQLITE_DONE;
}

static struct condition *condition_on(struct conditions *conditions, uint16_t column)
{
    size_t i = 0;
    while (i < conditions->count && conditions->each[i].column < column)
        i++;
    if (i == conditions->count || conditions->each[i].column != column) {
        for (size_t later = conditions->count++; later > i; later--)
            conditions->each[later] = conditions->each[later - 1];
        conditions->each[i] = (struct condition){column, false, EVERYTHING};
    }
    return &conditions->each[i];
}

bool conditions_build(struct conditions *conditions, const struct contents *contents, const struct plan *plan,
                      sqlite3_value **values)
{
    conditions->count = conditions->list_count = conditions->long_list_values = 0;
    conditions->matches_nothing = false;
    for (size_t i = 0; i < plan->constraint_count; i++) {
        uint16_t column = plan->constraints[i].column;
        enum comparison comparison = plan->constraints[i].comparison;
        if (column == plan->hashed_column && !contents->text_hashes)
            continue; /* SQLite checks it anyway */
        struct range range;
        if (comparison == IN
                ? !read_list(conditions, column, contents, values[i], &range)
                : !range_of(&contents->table->columns[column], contents, comparison, values[i], &range))
            return false;
        struct condition *condition = condition_on(conditions, column);
        condition->is_equality |=
            range.low == range.high && (comparison == EQUAL || comparison == IS || comparison == IS_NULL);
        condition->range.low = later_of(condition->range.low, range.low);
        condition->range.high = range.high < condition->range.high ? range.high : condition->range.high;
        conditions->matches_nothing |= condition->range.low > condition->range.high;
    }
    return true;
}

void conditions_free(struct conditions *conditions)
{
    for (size_t i = 0; i < MAX_LISTS; i++)
        VEC_FREE(&conditions->lists[i].keys);
}

bool conditions_list_has(const struct conditions *conditions, int column, int64_t key)
{
    for (const struct key_list *list = conditions->lists; list < conditions->lists + conditions->list_count;
         list++) {
        if (list->column == column)
            return bsearch(&key, list->keys.items, list->keys.count, sizeof key, compare_keys);
    }
    return true;
}

struct range conditions_range(const struct conditions *conditions, int column)
{
    for (size_t i = 0; i < conditions->count; i++) {
        if (conditions->each[i].column == column)
            return conditions->each[i].range;
    }
    return EVERYTHING;
}
