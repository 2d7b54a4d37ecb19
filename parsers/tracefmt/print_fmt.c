#include "parsers/tracefmt/print_fmt.h"

#include "parsers/tracefmt/expression.h"
#include "parsers/tracefmt/tokens.h"

struct arguments {
    struct node_maker maker;
    struct span rest;
    size_t cost; /* of evaluating those taken so far */
};

static const struct node *take_argument(struct arguments *arguments)
{
    const struct node *node =
        token_take(&arguments->rest, ",") ? expression_take(&arguments->rest, &arguments->maker) : NULL;
    arguments->cost += node ? node->cost : 0;
    return arguments->cost <= COST_LIMIT ? node : NULL;
}

static bool is_known_number(const struct node *node)
{
    return node && node->kind != NODE_UNKNOWN && node->type.size;
}

static bool suits(const struct conversion *conversion, const struct node *argument)
{
    if (!argument || argument->kind == NODE_UNKNOWN)
        return false;
    if (conversion->kind == CONVERT_POINTEE)
        return argument->kind == NODE_MEMBER;
    return conversion->kind == CONVERT_STRING || argument->type.size;
}

/* False if the piece keeps the whole from being printed. */
static bool take_arguments(struct piece *piece, struct arguments *arguments)
{
    bool sized = true;
    if (piece->conversion.width == AMOUNT_FROM_ARGUMENT) {
        piece->width = take_argument(arguments);
        sized = is_known_number(piece->width);
    }
    if (piece->conversion.precision == AMOUNT_FROM_ARGUMENT) {
        piece->precision = take_argument(arguments);
        sized = sized && is_known_number(piece->precision);
    }
    if (piece->conversion.kind == CONVERT_PERCENT)
        return true;
    const struct node *argument = take_argument(arguments);
    if (sized && suits(&piece->conversion, argument))
        piece->argument = argument;
    /* The kernel prints a mere hash for a pointer, so the rest is worth having without it. */
    return piece->argument ||
           (argument && argument->kind == NODE_UNKNOWN && piece->conversion.kind == CONVERT_ADDRESS);
}

bool print_fmt_parse(struct print_fmt *print, const struct event_format *format, struct arena *arena,
                     struct job *job)
{
    *print = (struct print_fmt){0};
    struct arguments arguments = {{format, arena, job}, format->print_fmt};
    const struct node *string = expression_take(&arguments.rest, &arguments.maker);
    if (!string || string->kind != NODE_STRING || string->text.size > STRING_LIMIT)
        return job->status == JOB_OK;
    size_t most = 0;
    for (size_t i = 0; i < string->text.size && most < PIECE_LIMIT; i++)
        most += string->text.at[i] == '%';
    struct piece *pieces = node_allocate(&arguments.maker, (most + 1) * sizeof *pieces);
    if (!pieces)
        return false;

    *print = (struct print_fmt){pieces, .whole = true};
    struct span text = string->text;
    for (const char *percent = span_find_char(text, '%'); percent; percent = span_find_char(text, '%')) {
        struct piece piece = {span_between(text.at, percent)};
        text = span_between(percent + 1, span_end(text));
        if (print->count == most || !conversion_take(&text, format->abi.long_size, &piece.conversion)) {
            print->whole = false;
            break;
        }
        print->whole = take_arguments(&piece, &arguments) && print->whole;
        pieces[print->count++] = piece;
    }
    print->ending = text;
    return job->status == JOB_OK;
}

bool print_fmt_may_be_marker(const struct print_fmt *print)
{
    if (!print->whole || !print->count)
        return false;
    const struct piece *first = print->pieces;
    if (first->before.size)
        return first->before.size >= 2 && first->before.at[1] == '|';
    struct span after = print->count > 1 ? first[1].before : print->ending;
    return (first->conversion.kind == CONVERT_STRING || first->conversion.kind == CONVERT_CHARACTER) &&
           (!after.size || *after.at == '|' || *after.at == '\n');
}
