/* ftrace_flamegraph adds up the weight of each distinct stack, and draws their frames. ftrace_flamegraph_diff
 * does so for two weights, and draws the stacks that are gone below the others. */
#include "ext/functions.h"
#include "ext/pictures/flame_layout.h"
#include "ext/pictures/svg_series.h"

enum { SIDE_MARGIN = 24, WIDTH = SVG_WIDTH - 2 * SIDE_MARGIN, BILLION = 1000000000 };

static const struct unit shortened_numbers = {"", "value", 1000, {"", "k", "M", "G", "T", "P", "E"}};

/* In fixed point, since a sum of doubles would depend on the order of the rows. */
struct weight {
    int64_t whole, billionths;
};

struct weights {
    struct weight before, after;
};

struct flame_rows {
    struct strings stacks, units;
    VEC(struct weights) weights; /* by stack */
    bool failed; /* a row was refused; SQLite still finishes the aggregate, but ignores its result */
};

/* A layout, and where it is drawn. */
struct flame {
    struct flame_layout layout;
    int bottom;
};

struct flame_graph {
    struct svg_page page;
    bool compares;
    struct flame present, gone;
    double full_width; /* as a weight */
    struct span unit_name;
    const struct unit *unit, *label_unit;
};

static bool add_weight(struct call call, const char *name, sqlite3_value *value, struct weight *sum)
{
    int64_t whole;
    if (is_sql_null(value))
        return true;
    if (!call_read_duration(call, name, value, &whole))
        return false;
    double real = sqlite3_value_double(value);
    if (real < 0)
        return call_refuse(call, name, "must not be negative");
    sum->billionths += llround((real - floor(real)) * BILLION);
    whole += sum->billionths / BILLION;
    sum->billionths %= BILLION;
    return !__builtin_add_overflow(sum->whole, whole, &sum->whole) ||
           call_refuse(call, name, "must add up to within the range of an INTEGER");
}

/* The arguments are a stack, one weight or two, and perhaps a unit. */
static bool add_row(struct flame_rows *rows, struct call call, int count, sqlite3_value **values)
{
    int last = call.function->min_arguments - 1;
    string_id stack, unit = NO_STRING;
    if (is_sql_null(values[0]) || (is_sql_null(values[1]) && is_sql_null(values[last])))
        return true;
    if (count > last + 1 && !call_read_label(call, "unit", values[last + 1], SPAN(""), &rows->units, &unit))
        return false;
    if (rows->units.texts.count > 1)
        return call_refuse(call, "unit", "must be the same for every row of a group");
    if (!call_read_label(call, "stack", values[0], SPAN(""), &rows->stacks, &stack))
        return false;
    if (!VEC_EXTEND(&rows->weights, stack))
        return call_out_of_memory(call);
    struct weights *sums = &rows->weights.items[stack - 1];
    if (last == 1)
        return add_weight(call, "weight", values[1], &sums->after);
    return add_weight(call, "before", values[1], &sums->before) &&
           add_weight(call, "after", values[2], &sums->after);
}

static void take_row(struct call call, int count, sqlite3_value **values)
{
    struct flame_rows *rows = sqlite3_aggregate_context(call.context, sizeof *rows);
    if (!rows)
        call_out_of_memory(call);
    else if (!add_row(rows, call, count, values))
        rows->failed = true;
}

static void append_weight(struct flame_graph *graph, const char *heading, double weight)
{
    buffer_printf(&graph->page.out, "\n%s", heading);
    append_exact_value(&graph->page.out, graph->unit, graph->unit_name, weight);
}

static void append_share(struct flame_graph *graph, const char *heading, double weight)
{
    append_weight(graph, heading, weight);
    buffer_printf(&graph->page.out, ", %s%%",
                  decimal_text(llround(weight / graph->full_width * 10000), 2).text);
}

/* From grey to red or blue, by the share of the greater weight that came or went. */
static const char *colour_of_change(double before, double after, char room[static 8])
{
    static const int same[] = {0xdd, 0xe1, 0xe6}, more[] = {0xff, 0x6e, 0x5a}, less[] = {0x54, 0xa6, 0xff};
    const int *changed = after > before ? more : less;
    double part = sqrt(fabs(after - before) / fmax(before, after));
    unsigned colour = 0;
    for (size_t i = 0; i < COUNT_OF(same); i++)
        colour = colour << 8 | (unsigned)lround(same[i] + (changed[i] - same[i]) * part);
    return sqlite3_snprintf(8, room, "#%06x", colour);
}

static void draw_frame(struct flame_graph *graph, const struct flame *flame, struct flame_frame frame)
{
    struct buffer *out = &graph->page.out;
    double x = SIDE_MARGIN + frame.start / graph->full_width * WIDTH;
    double width = frame.weight / graph->full_width * WIDTH;
    double after = flame == &graph->gone ? 0 : frame.weight, change = after - frame.before;
    int y = flame->bottom - (frame.depth + 1) * SVG_LANE_HEIGHT;
    char merged_name[48], room[8], figure[64];
    struct span name = frame.name.size ? frame.name : SPAN("(no name)");
    if (frame.merged)
        name = span_of(sqlite3_snprintf(sizeof merged_name, merged_name, "(%llu narrow frames)",
                                        (unsigned long long)frame.merged));
    const char *colour = graph->compares                ? colour_of_change(frame.before, after, room)
                         : frame.merged || !frame.depth ? "#c8ced6"
                                                        : svg_colour_of(name);

    /* A hairline between wide neighbours tells them apart when they have one colour. */
    bool wide = width >= 4;
    buffer_printf(out, "<rect x=\"%s\" y=\"%d\" width=\"%s\" height=\"%d\" fill=\"%s\"%s><title>",
                  svg_length(x).text, y, svg_length(wide ? width - 0.5 : width).text, SVG_BAR_HEIGHT, colour,
                  wide ? " rx=\"2\"" : "");
    svg_append_text(out, name, SVG_TITLE_COLUMNS);
    if (graph->compares) {
        append_weight(graph, "before: ", frame.before);
        append_weight(graph, "after: ", after);
    } else {
        append_share(graph, "", frame.weight);
        if (frame.self > 0)
            append_share(graph, "self: ", frame.self);
    }
    buffer_append(out, SPAN("</title></rect>\n"));
    const char *sign = !graph->compares ? "" : change > 0 ? "+" : change < 0 ? "-" : "±";
    sqlite3_snprintf(sizeof figure, figure, "%s%s", sign, rounded_text(graph->label_unit, fabs(change)).text);
    svg_label_bar(out, name, figure, x, width, y);
}

static void draw_flame(struct flame_graph *graph, const struct flame *flame, struct span root)
{
    const struct flame_layout *layout = &flame->layout;
    if (layout->total > 0)
        draw_frame(graph, flame, (struct flame_frame){root, 0, layout->total, .before = layout->before});
    for (size_t i = 0; i < layout->frames.count; i++)
        draw_frame(graph, flame, layout->frames.items[i]);
}

static void draw_axis(struct flame_graph *graph, struct box box)
{
    struct scale scale = scale_between(0, graph->full_width, graph->label_unit, 10);
    struct buffer title = {0};
    buffer_append(&title, SPAN("total "));
    append_axis_title(&title, graph->unit, graph->unit_name.size ? graph->unit_name : SPAN("weight"));
    buffer_append(&title, SPAN("; a frame stands on its caller, in order of name and not of time"));
    scale_draw_below(&graph->page.out, &scale, box, buffer_span(&title));
    graph->page.out.failed |= title.failed;
    buffer_free(&title);
}

/* Puts it below `top`, notes what it leaves out, and returns its bottom. */
static int place_flame(struct flame_graph *graph, struct flame *flame, int top)
{
    const struct flame_layout *layout = &flame->layout;
    struct buffer *notes = &graph->page.notes;
    const char *which = flame == &graph->gone ? " among what is gone" : "";
    if (!(layout->total > 0))
        return top;
    if (layout->thinned)
        buffer_printf(notes, "Frames under %s%%%s are merged with their neighbours or left out.\n",
                      rounded_text(&unit_plain, layout->narrowest / graph->full_width * 100).text, which);
    if (layout->lowered)
        buffer_printf(notes,
                      "Left out%s: the frames that are more than %d deep, all narrower than a pixel.\n",
                      which, layout->depth);
    if (layout->too_deep)
        buffer_printf(notes, "Left out%s: the frames of %zu stack%s that are more than %d deep.\n", which,
                      layout->too_deep, plural(layout->too_deep), FLAME_MAX_DEPTH);
    return flame->bottom = top + SVG_MARGIN + (layout->depth + 1) * SVG_LANE_HEIGHT;
}

static void draw_graph(struct flame_graph *graph)
{
    struct svg_page *page = &graph->page;
    if (graph->compares)
        buffer_append(&page->notes,
                      SPAN("Widths are those after the change. Red grew and blue shrank, the deeper the "
                           "greater the share.\n"));
    if (graph->gone.layout.total > 0)
        buffer_append(
            &page->notes,
            SPAN("The stacks on \"gone\" were there only before, and have the widths that they had.\n"));
    int bottom = place_flame(graph, &graph->gone, place_flame(graph, &graph->present, 0));
    page->bottom = bottom + SCALE_BELOW_HEIGHT;
    svg_page_begin(page, "");
    draw_axis(graph, (struct box){SIDE_MARGIN, SIDE_MARGIN + WIDTH, SVG_MARGIN, bottom});
    buffer_append(&page->out, SPAN("<g class=\"slices\">\n"));
    draw_flame(graph, &graph->present, SPAN("all"));
    draw_flame(graph, &graph->gone, SPAN("gone"));
    buffer_append(&page->out, SPAN("</g>\n"));
    svg_page_end(page);
}

static double value_of(struct weight weight)
{
    return (double)weight.whole + (double)weight.billionths / BILLION;
}

static bool lay_out(struct flame_graph *graph, struct flame *flame, const struct flame_rows *rows,
                    struct job *job)
{
    VEC(struct weighted_stack) stacks = {0};
    double total = 0;
    for (size_t i = 0; i < rows->weights.count && job_continues_at(job, i); i++) {
        double before = value_of(rows->weights.items[i].before),
               after = value_of(rows->weights.items[i].after);
        struct weighted_stack stack = {rows->stacks.texts.items[i], after, before};
        if (flame == &graph->gone)
            stack.weight = stack.before = after > 0 ? 0 : before;
        if (stack.weight + stack.before > 0 && !VEC_PUSH(&stacks, stack))
            job_no_memory(job);
        total += stack.weight;
    }
    graph->full_width = fmax(graph->full_width, total);
    if (total > 0)
        flame_lay_out(&flame->layout, stacks.items, stacks.count, graph->full_width / WIDTH, job);
    VEC_FREE(&stacks);
    return job->status == JOB_OK;
}

static void return_graph(struct call call, const struct flame_rows *rows)
{
    struct flame_graph graph = {.compares = call.function == &flamegraph_diff_function,
                                .unit_name = strings_text(&rows->units, (string_id)rows->units.texts.count)};
    graph.unit = unit_named(graph.unit_name);
    graph.label_unit = graph.unit == &unit_plain ? &shortened_numbers : graph.unit;
    struct job job;
    call_start_job(call, &job);
    if (lay_out(&graph, &graph.present, rows, &job) && lay_out(&graph, &graph.gone, rows, &job))
        graph.full_width > 0 ? draw_graph(&graph) : svg_page_empty(&graph.page, "No stacks.");
    call_return_work(call, &job, &graph.page.out);
    VEC_FREE(&graph.present.layout.frames);
    VEC_FREE(&graph.gone.layout.frames);
}

static void finish(struct call call)
{
    struct flame_rows *rows = sqlite3_aggregate_context(call.context, 0), empty = {0};
    rows = rows ? rows : &empty;
    if (!rows->failed)
        return_graph(call, rows);
    strings_free(&rows->stacks);
    strings_free(&rows->units);
    VEC_FREE(&rows->weights);
}

static void flamegraph_step(sqlite3_context *context, int count, sqlite3_value **values)
{
    take_row((struct call){context, &flamegraph_function}, count, values);
}

static void flamegraph_finish(sqlite3_context *context)
{
    finish((struct call){context, &flamegraph_function});
}

static void diff_step(sqlite3_context *context, int count, sqlite3_value **values)
{
    take_row((struct call){context, &flamegraph_diff_function}, count, values);
}

static void diff_finish(sqlite3_context *context)
{
    finish((struct call){context, &flamegraph_diff_function});
}

const struct sql_function flamegraph_function = {
    .name = "ftrace_flamegraph",
    .arguments = "stack, weight [, unit]",
    .description = "Aggregate: a flame graph in SVG, of stacks written as outer;middle;inner.",
    .min_arguments = 2,
    .max_arguments = 3,
    .flags = PURE_FUNCTION,
    .step = flamegraph_step,
    .finish = flamegraph_finish,
};

const struct sql_function flamegraph_diff_function = {
    .name = "ftrace_flamegraph_diff",
    .arguments = "stack, before, after [, unit]",
    .description =
        "Aggregate: a flame graph in SVG of the weights after a change, coloured by how they changed.",
    .min_arguments = 3,
    .max_arguments = 4,
    .flags = PURE_FUNCTION,
    .step = diff_step,
    .finish = diff_finish,
};
