#include "ext/pictures/svg_layout.h"

/* The time during which the track has any slice. */
static uint64_t busy_time(const struct timeline_track *track)
{
    uint64_t busy = 0;
    int64_t covered = INT64_MIN;
    for (size_t i = 0; i < track->count; i++) {
        const struct timeline_slice *slice = &track->slices[i];
        if (slice->end > covered) {
            busy += time_between(slice->ts > covered ? slice->ts : covered, slice->end);
            covered = slice->end;
        }
    }
    return busy;
}

/* Keeps the busiest tracks, in the order that they have. */
static void choose_tracks(struct svg_layout *layout, const struct timeline *timeline, struct job *job)
{
    uint64_t busy[SVG_MAX_TRACKS + 1];
    const struct timeline_track *kept[SVG_MAX_TRACKS + 1];
    size_t count = 0;
    for (size_t i = 0; i < timeline->tracks.count && job_continues(job); i++) {
        kept[count] = &timeline->tracks.items[i];
        busy[count] = busy_time(kept[count]);
        if (++count <= SVG_MAX_TRACKS)
            continue;
        size_t idlest = 0;
        for (size_t other = 1; other < count; other++)
            if (busy[other] <= busy[idlest])
                idlest = other;
        layout->hidden_tracks++;
        layout->slices_of_hidden_tracks += kept[idlest]->count;
        count--;
        memmove(&kept[idlest], &kept[idlest + 1], (count - idlest) * sizeof *kept);
        memmove(&busy[idlest], &busy[idlest + 1], (count - idlest) * sizeof *busy);
    }
    for (size_t i = 0; i < count; i++)
        layout->tracks[i].rows = *kept[i];
    layout->track_count = count;
}

/* The first free lane under all that enclose the slice, else any free lane, else SVG_MAX_LANES. */
static uint32_t find_lane(const int64_t *lane_ends, const struct timeline_slice *slice)
{
    uint32_t under = SVG_MAX_LANES;
    while (under && (lane_ends[under - 1] <= slice->ts || lane_ends[under - 1] < slice->end))
        under--;
    for (uint32_t i = 0; i < SVG_MAX_LANES; i++) {
        uint32_t lane = (under + i) % SVG_MAX_LANES;
        if (lane_ends[lane] <= slice->ts)
            return lane;
    }
    return SVG_MAX_LANES;
}

/* Only instants can tie in lane and time, and those become one shape whatever their order. */
static int compare_by_lane(const void *left, const void *right, const void *unused)
{
    const struct timeline_slice *a = left, *b = right;
    (void)unused;
    if (a->lane != b->lane)
        return ORDER_OF(a->lane, b->lane);
    return a->ts != b->ts ? ORDER_OF(a->ts, b->ts) : ORDER_OF(a->end, b->end);
}

static bool stack_slices(struct svg_layout *layout, struct svg_track *track, struct job *job)
{
    int64_t lane_ends[SVG_MAX_LANES];
    for (size_t lane = 0; lane < SVG_MAX_LANES; lane++)
        lane_ends[lane] = INT64_MIN;
    size_t shown = 0;
    for (size_t i = 0; i < track->rows.count; i++) {
        if (!job_continues_at(job, i))
            return false;
        struct timeline_slice slice = track->rows.slices[i];
        slice.lane = find_lane(lane_ends, &slice);
        if (slice.lane == SVG_MAX_LANES) {
            layout->slices_too_deep++;
            continue;
        }
        lane_ends[slice.lane] = slice.end;
        track->rows.slices[shown++] = slice;
        track->lanes = slice.lane < track->lanes ? track->lanes : slice.lane + 1;
        layout->start = slice.ts < layout->start ? slice.ts : layout->start;
        layout->end = slice.end > layout->end ? slice.end : layout->end;
    }
    track->rows.count = shown;
    struct ordering by_lane = {sizeof *track->rows.slices, compare_by_lane};
    return track->lanes <= 1 || merge_sort(track->rows.slices, shown, by_lane, job);
}

bool svg_lay_out(struct svg_layout *layout, const struct timeline *timeline, struct job *job)
{
    *layout = (struct svg_layout){.start = INT64_MAX, .end = INT64_MIN};
    choose_tracks(layout, timeline, job);
    for (size_t i = 0; i < layout->track_count; i++)
        if (!stack_slices(layout, &layout->tracks[i], job))
            return false;
    return job_continues(job);
}

size_t svg_shape_size(const struct svg_layout *layout, const struct svg_track *track, size_t first)
{
    const struct timeline_slice *slices = &track->rows.slices[first];
    uint64_t left_of_stretch = layout->grain - time_between(layout->start, slices->ts) % layout->grain;
    size_t size = 0;
    while (first + size < track->rows.count && slices[size].lane == slices->lane &&
           time_between(slices[size].ts, slices[size].end) < layout->grain &&
           time_between(slices->ts, slices[size].ts) < left_of_stretch)
        size++;
    return size ? size : 1;
}

static bool shapes_fit(struct svg_layout *layout, struct job *job)
{
    size_t shapes = 0;
    layout->merged = false;
    for (size_t i = 0; i < layout->track_count; i++) {
        const struct svg_track *track = &layout->tracks[i];
        for (size_t first = 0, size; first < track->rows.count; first += size) {
            if (++shapes > SVG_MAX_SHAPES || !job_continues(job))
                return false;
            size = svg_shape_size(layout, track, first);
            layout->merged |= size > 1;
        }
    }
    return true;
}

bool svg_choose_grain(struct svg_layout *layout, unsigned pixels, struct job *job)
{
    /* At the coarsest grain a lane has at most three shapes, so the loop ends. */
    _Static_assert(3 * SVG_MAX_TRACKS * SVG_MAX_LANES <= SVG_MAX_SHAPES, "the coarsest grain must fit");
    layout->grain = time_between(layout->start, layout->end) / pixels + 1;
    while (!shapes_fit(layout, job) && job_continues(job))
        layout->grain = layout->grain > UINT64_MAX / 2 ? UINT64_MAX : layout->grain * 2;
    return job_continues(job);
}
