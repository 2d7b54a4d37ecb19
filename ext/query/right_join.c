#include "ext/query/right_join.h"

#include "parsers/base/span.h"

static bool is_space(char c)
{
    return is_blank(c) || c == '\n' || c == '\r';
}

/* The next bracket, or else all up to the next bracket or space. Empty at the end. */
static struct span take_token(const char **sql)
{
    while (is_space(**sql))
        ++*sql;
    size_t size = **sql == '(' ? 1 : strcspn(*sql, "( \t\n\r");
    *sql += size;
    return (struct span){*sql - size, size};
}

static bool is_word(struct span token, const char *word)
{
    return token.size == strlen(word) && sqlite3_strnicmp(token.at, word, (int)token.size) == 0;
}

static bool joins_a_call_on_the_right(const char *sql)
{
    for (struct span token; (token = take_token(&sql)).size;) {
        if (!is_word(token, "right"))
            continue;
        const char *rest = sql;
        token = take_token(&rest);
        if (is_word(token, "outer"))
            token = take_token(&rest);
        if (is_word(token, "join") && !is_word(take_token(&rest), "(") && is_word(take_token(&rest), "("))
            return true;
    }
    return false;
}

bool right_join_loses_arguments(sqlite3 *db)
{
    if (sqlite3_libversion_number() >= 3042000)
        return false;
    for (sqlite3_stmt *statement = NULL; (statement = sqlite3_next_stmt(db, statement));) {
        const char *sql = sqlite3_stmt_busy(statement) ? sqlite3_sql(statement) : NULL;
        if (sql && joins_a_call_on_the_right(sql))
            return true;
    }
    return false;
}
