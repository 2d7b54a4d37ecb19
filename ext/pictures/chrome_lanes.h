/* Perfetto drops a slice that partly overlaps another of its thread, or lies too deep. So a track becomes
 * one lane of slices that nest, and as many more lanes as the rest need, in which nothing overlaps. */
#ifndef FTRACE_EXT_PICTURES_CHROME_LANES_H
#define FTRACE_EXT_PICTURES_CHROME_LANES_H

#include "ext/pictures/timeline.h"

/* Sets the lane of each slice of a sorted track. Returns the number of lanes, or 0 if the job failed. */
size_t chrome_assign_lanes(const struct timeline_track *track, struct job *job);

#endif
