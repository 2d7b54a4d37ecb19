/* ftrace_flamegraph: adds up the weight of each distinct stack, and draws their frames. */
#include "ext/functions/analysis.h"
#include "ext/pictures/flame_layout.h"
#include "ext/pictures/svg_series.h"

enum { STACK, WEIGHT, UNIT };
enum { SIDE_MARGIN = 24, WIDTH = SVG_WIDTH - 2 * SIDE_MARGIN, BILLION = 1000000000 };

static const struct unit shortened_numbers = {"", "value", 1000, {"", "k", "M", "G", "T", "P", "E"}};

/* In fixed point, since a sum of doubles would depend on the order of the rows. */
struct weight {
    int64_t whole, billionths;
};

struct flame_rows {
    struct strings stacks, units;
    VEC(struct weight) weights; /* by stack */
    bool failed; /* a row was refused; SQLite still finishes the aggregate, but ignores its result */
};

struct flame_graph {
    struct svg_page page;
    struct flame_layout layout;
    struct span unit_name;
    const struct unit *unit, *label_unit;
    struct box box;
};

static bool add_row(struct flame_rows *rows, struct call call, int count, sqlite3_value **values)
{
    int64_t whole;
    string_id stack, unit = NO_STRING;
    if (!call_read_duration(call, "weight", values[WEIGHT], &whole))
        return false;
    double real = sqlite3_value_double(values[WEIGHT]);
    if (real < 0)
        return call_refuse(call, "weight", "must not be negative");
    if (count > UNIT && !call_read_label(call, "unit", values[UNIT], SPAN(""), &rows->units, &unit))
        return false;
    if (rows->units.texts.count > 1)
        return call_refuse(call, "unit", "must be the same for every row of a group");
    if (!call_read_label(call, "stack", values[STACK], SPAN(""), &rows->stacks, &stack))
        return false;
    if (!VEC_EXTEND(&rows->weights, stack))
        return call_out_of_memory(call);

    struct weight *sum = &rows->weights.items[stack - 1];
    sum->billionths += llround((real - floor(real)) * BILLION);
    whole += sum->billionths / BILLION;
    sum->billionths %= BILLION;
    return !__builtin_add_overflow(sum->whole, whole, &sum->whole) ||
           call_refuse(call, "weight", "must add up to within the range of an INTEGER");
}

static void flamegraph_step(sqlite3_context *context, int count, sqlite3_value **values)
{
    struct call call = {context, &flamegraph_function};
    struct flame_rows *rows = sqlite3_aggregate_context(context, sizeof *rows);
    if (!rows)
        call_out_of_memory(call);
    else if (!is_sql_null(values[STACK]) && !is_sql_null(values[WEIGHT]) &&
             !add_row(rows, call, count, values))
        rows->failed = true;
}

static void append_share(struct flame_graph *graph, const char *heading, double weight)
{
    buffer_printf(&graph->page.out, "\n%s", heading);
    append_exact_value(&graph->page.out, graph->unit, graph->unit_name, weight);
    buffer_printf(&graph->page.out, ", %s%%",
                  decimal_text(llround(weight / graph->layout.total * 10000), 2).text);
}

static void draw_frame(struct flame_graph *graph, struct flame_frame frame)
{
    struct buffer *out = &graph->page.out;
    double x = graph->box.left + frame.start / graph->layout.total * WIDTH;
    double width = frame.weight / graph->layout.total * WIDTH;
    int y = graph->box.bottom - (frame.depth + 1) * SVG_LANE_HEIGHT;
    char merged_name[48];
    struct span name = frame.name.size ? frame.name : SPAN("(no name)");
    if (frame.merged)
        name = span_of(sqlite3_snprintf(sizeof merged_name, merged_name, "(%llu narrow frames)",
                                        (unsigned long long)frame.merged));

    /* A hairline between wide neighbours tells them apart when they have one colour. */
    bool wide = width >= 4;
    buffer_printf(out, "<rect x=\"%s\" y=\"%d\" width=\"%s\" height=\"%d\" fill=\"%s\"%s><title>",
                  svg_length(x).text, y, svg_length(wide ? width - 0.5 : width).text, SVG_BAR_HEIGHT,
                  frame.merged || !frame.depth ? "#c8ced6" : svg_colour_of(name), wide ? " rx=\"2\"" : "");
    svg_append_text(out, name, SVG_TITLE_COLUMNS);
    append_share(graph, "", frame.weight);
    if (frame.self > 0)
        append_share(graph, "self: ", frame.self);
    buffer_append(out, SPAN("</title></rect>\n"));
    svg_label_bar(out, name, rounded_text(graph->label_unit, frame.weight).text, x, width, y);
}

static void draw_axis(struct flame_graph *graph)
{
    struct scale scale = scale_between(0, graph->layout.total, graph->label_unit, 10);
    struct buffer title = {0};
    buffer_append(&title, SPAN("total "));
    append_axis_title(&title, graph->unit, graph->unit_name.size ? graph->unit_name : SPAN("weight"));
    buffer_append(&title, SPAN("; a frame stands on its caller, in order of name and not of time"));
    scale_draw_below(&graph->page.out, &scale, graph->box, buffer_span(&title));
    graph->page.out.failed |= title.failed;
    buffer_free(&title);
}

static void draw_graph(struct flame_graph *graph)
{
    const struct flame_layout *layout = &graph->layout;
    struct svg_page *page = &graph->page;
    graph->box = (struct box){SIDE_MARGIN, SIDE_MARGIN + WIDTH, SVG_MARGIN,
                              SVG_MARGIN + (layout->depth + 1) * SVG_LANE_HEIGHT};
    page->bottom = graph->box.bottom + SCALE_BELOW_HEIGHT;
    if (layout->thinned)
        buffer_printf(&page->notes, "Frames under %s%% are merged with their neighbours or left out.\n",
                      rounded_text(&unit_plain, layout->narrowest / layout->total * 100).text);
    if (layout->lowered)
        buffer_printf(&page->notes,
                      "Left out: the frames that are more than %d deep, all narrower than a pixel.\n",
                      layout->depth);
    if (layout->too_deep)
        buffer_printf(&page->notes, "Left out: the frames of %zu stack%s that are more than %d deep.\n",
                      layout->too_deep, plural(layout->too_deep), FLAME_MAX_DEPTH);
    svg_page_begin(page, "");
    draw_axis(graph);
    buffer_append(&page->out, SPAN("<g class=\"slices\">\n"));
    draw_frame(graph, (struct flame_frame){SPAN("all"), 0, layout->total});
    for (size_t i = 0; i < layout->frames.count; i++)
        draw_frame(graph, layout->frames.items[i]);
    buffer_append(&page->out, SPAN("</g>\n"));
    svg_page_end(page);
}

static void return_graph(struct call call, const struct flame_rows *rows)
{
    struct flame_graph graph = {.unit_name = strings_text(&rows->units, (string_id)rows->units.texts.count)};
    graph.unit = unit_named(graph.unit_name);
    graph.label_unit = graph.unit == &unit_plain ? &shortened_numbers : graph.unit;
    struct job job;
    call_start_job(call, &job);
    VEC(struct weighted_stack) stacks = {0};
    for (size_t i = 0; i < rows->weights.count && job_continues_at(&job, i); i++) {
        struct weight sum = rows->weights.items[i];
        struct weighted_stack stack = {rows->stacks.texts.items[i],
                                       (double)sum.whole + (double)sum.billionths / BILLION};
        if (stack.weight > 0 && !VEC_PUSH(&stacks, stack))
            job_no_memory(&job);
    }
    if (!stacks.count)
        svg_page_empty(&graph.page, "No stacks.");
    else if (flame_lay_out(&graph.layout, stacks.items, stacks.count, WIDTH, &job))
        draw_graph(&graph);
    call_return_work(call, &job, &graph.page.out);
    VEC_FREE(&graph.layout.frames);
    VEC_FREE(&stacks);
}

static void flamegraph_finish(sqlite3_context *context)
{
    struct flame_rows *rows = sqlite3_aggregate_context(context, 0), empty = {0};
    rows = rows ? rows : &empty;
    if (!rows->failed)
        return_graph((struct call){context, &flamegraph_function}, rows);
    strings_free(&rows->stacks);
    strings_free(&rows->units);
    VEC_FREE(&rows->weights);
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
