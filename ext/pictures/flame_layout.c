#include "ext/pictures/flame_layout.h"

#include "ext/pictures/svg_page.h"
#include "parsers/base/merge_sort.h"

struct walk {
    struct flame_layout *layout;
    size_t steps;
    struct job *job;
};

/* Frame by frame: a semicolon sorts first, so that the stacks through one frame are neighbours. */
static int compare_stacks(const void *left, const void *right, const void *unused)
{
    struct span a = ((const struct weighted_stack *)left)->text,
                b = ((const struct weighted_stack *)right)->text;
    size_t shared = a.size < b.size ? a.size : b.size, i = 0;
    (void)unused;
    while (i + 8 <= shared && load_u64(a.at + i) == load_u64(b.at + i))
        i += 8;
    while (i < shared && a.at[i] == b.at[i])
        i++;
    if (i == shared)
        return ORDER_OF(a.size, b.size);
    return a.at[i] == ';'   ? -1
           : b.at[i] == ';' ? 1
                            : ORDER_OF((unsigned char)a.at[i], (unsigned char)b.at[i]);
}

static struct span name_at(const struct weighted_stack *stack, size_t offset)
{
    struct span rest = span_skip(stack->text, offset);
    return span_take_until(&rest, ';');
}

/* False if the job failed or the picture is full. */
static bool add_frame(struct walk *walk, struct flame_frame frame)
{
    struct flame_layout *layout = walk->layout;
    if (frame.weight < layout->narrowest)
        return true;
    layout->depth = frame.depth > layout->depth ? frame.depth : layout->depth;
    return layout->frames.count < SVG_MAX_SHAPES &&
           (VEC_PUSH(&layout->frames, frame) || job_no_memory(walk->job));
}

/* Adds the frames at `depth` and beyond of stacks that have their first `offset` bytes in common. */
static bool add_callees(struct walk *walk, const struct weighted_stack *stack,
                        const struct weighted_stack *end, size_t offset, int depth, double start)
{
    struct flame_layout *layout = walk->layout;
    if (depth > FLAME_MAX_DEPTH) {
        layout->too_deep += (size_t)(end - stack);
        return true;
    }
    if (!job_continues(walk->job))
        return false;
    struct flame_frame narrow = {.start = start, .depth = depth};
    while (stack < end) {
        struct flame_frame frame = {name_at(stack, offset), start, .depth = depth};
        const struct weighted_stack *callees = stack;
        if (stack->text.size == offset + frame.name.size)
            frame.self = callees++->weight;
        for (; stack < end && span_equals(name_at(stack, offset), frame.name); stack++) {
            frame.weight += stack->weight;
            frame.before += stack->before;
            if (!job_continues_at(walk->job, ++walk->steps))
                return false;
        }
        start += frame.weight;
        if (!(frame.weight > 0))
            continue;
        if (frame.weight < layout->narrowest) {
            layout->thinned = true;
            narrow.weight += frame.weight;
            narrow.before += frame.before;
            narrow.merged++;
            continue;
        }
        if (!add_frame(walk, narrow) || !add_frame(walk, frame) ||
            !add_callees(walk, callees, stack, offset + frame.name.size + 1, depth + 1, frame.start))
            return false;
        narrow = (struct flame_frame){.start = start, .depth = depth};
    }
    return add_frame(walk, narrow);
}

/* One rare, deep stack would make the picture a tall blank with a hair in it. */
static void lower_to_visible_frames(struct flame_layout *layout, double pixel)
{
    enum { ALWAYS_SHOWN_DEPTH = 24 };
    int depth = ALWAYS_SHOWN_DEPTH;
    for (size_t i = 0; i < layout->frames.count; i++) {
        const struct flame_frame *frame = &layout->frames.items[i];
        depth = frame->weight >= pixel && frame->depth > depth ? frame->depth : depth;
    }
    if (depth >= layout->depth)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < layout->frames.count; i++) {
        if (layout->frames.items[i].depth <= depth)
            layout->frames.items[kept++] = layout->frames.items[i];
    }
    layout->frames.count = kept;
    layout->depth = depth;
    layout->lowered = true;
    layout->too_deep = 0;
}

bool flame_lay_out(struct flame_layout *layout, struct weighted_stack *stacks, size_t count, double pixel,
                   struct job *job)
{
    if (!merge_sort(stacks, count, (struct ordering){sizeof *stacks, compare_stacks}, job))
        return false;
    for (size_t i = 0; i < count; i++) {
        layout->total += stacks[i].weight;
        layout->before += stacks[i].before;
    }
    /* Once a frame must be a fortieth or so of the whole, every level fits, so the loop ends. */
    struct walk walk = {layout, 0, job};
    layout->narrowest = pixel / 4;
    while (!add_callees(&walk, stacks, stacks + count, 0, 1, 0) && job_continues(job)) {
        layout->narrowest *= 2;
        layout->frames.count = layout->too_deep = 0;
        layout->depth = 0;
    }
    lower_to_visible_frames(layout, pixel);
    return job_continues(job);
}
