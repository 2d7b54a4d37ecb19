/* Vertical blanks, GPU frequencies, and the memory that GPUs and shared buffers hold. */
#include "parsers/events/labels.h"
#include "parsers/events/rules.h"

enum { KHZ_PER_MHZ = 1000 };

static const struct label_names truth = {NAMES_OF_TRUTH("false", "true")};

static const struct event_layout vblank_layout = {
    .fields = {{"crtc", FIELD_INTEGER},
               {"seq", FIELD_INTEGER},
               {"time", FIELD_INTEGER, OPTIONAL},
               {"high_prec", FIELD_LABEL, OPTIONAL, .names = &truth}},
    .spellings = {"crtc={crtc}, seq={seq}, time={time}, high-prec={high_prec}", "crtc={crtc}, seq={seq}"},
};

static const struct slice_rule vblank = {
    {"vblank", .args = {{"crtc"}, {"seq"}, {"time"}}},
    {{"crtc"}, {"seq"}, {"time"}},
    .name = "vblank",
    .track = "crtc {crtc}",
};

static const struct event_layout khz = {
    .fields = {{"state", FIELD_INTEGER, .raw = "state|gpu_freq|frequency"},
               {"gpu_id", FIELD_INTEGER, OPTIONAL}},
    .spellings = {"state={state} gpu_id={gpu_id}", "gpu_freq={state}Khz gpu_id={gpu_id}"},
};

static const struct event_layout mhz = {.fields = {{"new_freq", FIELD_INTEGER, .raw = "freq"}}};

static const struct event_layout gpu_memory = {
    .fields = {{"gpu_id", FIELD_INTEGER}, {"pid", FIELD_INTEGER}, {"size", FIELD_INTEGER}}};

static const struct event_layout ion = {
    .fields = {{"buffer_id", FIELD_INTEGER, OPTIONAL},
               {"len", FIELD_INTEGER, OPTIONAL},
               {"total_allocated", FIELD_INTEGER}},
    .spellings = {"buffer_id={buffer_id} len={len}B total_allocated={total_allocated}B"},
};

/* The total is that from before the change. */
static const struct event_layout ion_heap = {
    .fields = {{"heap_name", FIELD_PHRASE, OPTIONAL},
               {"len", FIELD_INTEGER},
               {"total_allocated", FIELD_INTEGER}},
    .spellings = {"heap_name={heap_name}, len={len}, total_allocated={total_allocated}"},
};

static const struct event_layout dma_heap = {
    .fields = {{"inode", FIELD_INTEGER, OPTIONAL},
               {"len", FIELD_INTEGER, OPTIONAL},
               {"total_allocated", FIELD_INTEGER}},
    .spellings = {"inode={inode} len={len}B total_allocated={total_allocated}B"},
};

static const struct event_type events[] = {
    {"drm_vblank_event", &vblank_layout, RULE(.instant = &vblank)},
    {"gpu_frequency", &khz, RULE(.counters = {{"gpu", "gpu_frequency", "state", .instance = "gpu_id"}})},
    {"intel_gpu_freq_change", &mhz,
     RULE(.counters = {{"gpu", "gpu_frequency", "new_freq", .scale = KHZ_PER_MHZ}})},
    {"msm_gpu_freq_change", &mhz,
     RULE(.counters = {{"gpu", "gpu_frequency", "new_freq", .scale = KHZ_PER_MHZ}})},
    {"gpu_mem_total", &gpu_memory,
     RULE(.counters = {{"gpu", "gpu_memory", "size", .pid = "pid", .instance = "gpu_id"}})},
    {"ion_stat", &ion, RULE(.counters = {{"buffer_memory", "ion", "total_allocated"}})},
    {"ion_heap_grow", &ion_heap,
     RULE(.counters = {{"ion_heap", "{heap_name}", "total_allocated", .plus = "len"}})},
    {"ion_heap_shrink", &ion_heap,
     RULE(.counters = {{"ion_heap", "{heap_name}", "total_allocated", .minus = "len"}})},
    {"dma_heap_stat", &dma_heap, RULE(.counters = {{"buffer_memory", "dma_heap", "total_allocated"}})},
    {0},
};

const struct event_family graphics_family = {events};
