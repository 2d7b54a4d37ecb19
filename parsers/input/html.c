/* systrace's HTML. Every line that is not ftrace data becomes an empty one, so line numbers are the page's.
 *
 * The viewer's code holds the same strings that open the data, so only whole lines open it. Nothing in the
 * data is escaped. */
#include "parsers/input/sniff.h"
#include "parsers/input/unwrapper.h"

/* A longer line is taken in pieces. Twice this much is always in view, unless the page ends sooner. */
enum { PIECE = 8 << 10 };

#define CLOSING_TAG SPAN("</script>")

enum place {
    IN_PAGE,
    IN_NEW_BLOCK, /* only blank lines so far */
    IN_TRACE_BLOCK,
    IN_PROCESS_DUMP,
    IN_OTHER_BLOCK,
    IN_OLD_STRING, /* the JavaScript string of the old form */
};

struct page {
    enum place place;
    bool inside_line;
    uint64_t owed_newlines; /* written only when data follows */
    bool out_inside_line;
    bool ended_line_early; /* data stopped inside this line, and its newline is already written */
    bool has_trace, has_viewer_data, more_blocks_may_follow;
};

struct piece {
    struct span text; /* without the line's ending */
    size_t size;      /* with it */
    bool ends_line;
};

static struct piece next_piece(struct span in)
{
    struct span view = span_front(in, PIECE);
    const char *feed = span_find_char(view, '\n');
    if (!feed) {
        /* Stop early, so that whatever ends the line is not split between two pieces. */
        if (view.size == PIECE)
            view.size -= 16;
        return (struct piece){view, view.size, false};
    }
    struct piece piece = {span_between(in.at, feed), (size_t)(feed - in.at) + 1, true};
    while (span_ends_with(piece.text, SPAN("\r")))
        piece.text.size--;
    return piece;
}

static void read_markup(struct page *page, struct span line)
{
    line = span_trim(line);
    if (span_equals(line, SPAN("var linuxPerfData = \"\\"))) {
        page->place = IN_OLD_STRING;
    } else if (span_equals(line, SPAN("<!-- BEGIN TRACE -->"))) {
        page->more_blocks_may_follow = true;
    } else if (span_starts_with(line, SPAN("<!-- END TRACE -->")) || span_ends_with(line, SPAN("</html>"))) {
        page->more_blocks_may_follow = false;
    } else if (span_starts_with(line, SPAN("<script ")) && span_find_char(line, '>') == span_end(line) - 1) {
        if (span_find(line, SPAN(" class=\"trace-data\"")))
            page->place = IN_NEW_BLOCK;
        else if (span_find(line, SPAN(" id=\"viewer-data\"")))
            page->has_viewer_data = true;
    }
}

/* `text` starts at the block's first line that is not blank. */
static enum place classify_block(struct span text)
{
    struct span first = sniff_take_line(&text), second = sniff_take_line(&text);
    if (sniff_starts_with_task(first))
        return IN_TRACE_BLOCK;
    first = span_trim(first);
    if (span_equals(first, SPAN("PROCESS DUMP")))
        return IN_PROCESS_DUMP;
    struct span title = span_equals(first, SPAN("# tracer:")) ? span_trim(second) : first;
    bool json = span_starts_with(first, SPAN("{")) || span_starts_with(first, SPAN("["));
    return json || span_equals(title, SPAN("CGROUP DUMP")) ? IN_OTHER_BLOCK : IN_TRACE_BLOCK;
}

/* A marker may hold the closing tag too. The real one is followed by markup and not by more of the trace. */
static bool closes_trace(struct span after, bool starts_line)
{
    struct span rest_of_line = span_trim(sniff_take_line(&after));
    if (rest_of_line.size && *rest_of_line.at != '<')
        return false;
    after = sniff_skip_space(after);
    struct span next = sniff_take_line(&after);
    if (sniff_is_trace_line(next))
        return rest_of_line.size && span_find(rest_of_line, SPAN(" class=\"trace-data\""));
    if (starts_line || !next.size)
        return true;
    return *next.at == '<' && !span_starts_with(next, CLOSING_TAG);
}

/* The tag that closes the block, if it starts within `piece`, which is the front of `view`. */
static const char *find_closing_tag(const struct page *page, struct piece piece, struct span view)
{
    const char *indented = span_trim_left(piece.text).at;
    for (const char *at = piece.text.at; (at = span_find_char(span_between(at, span_end(piece.text)), '<'));
         at++) {
        struct span after = span_between(at, span_end(view));
        if (!span_take(&after, CLOSING_TAG))
            continue;
        if (page->place != IN_TRACE_BLOCK || closes_trace(after, !page->inside_line && at == indented))
            return at;
    }
    return NULL;
}

/* False if the newlines that must come first have filled the output. */
static bool put_data(struct page *page, struct flow *flow, struct span text)
{
    if (!page->out_inside_line && !span_trim(text).size)
        return true;
    size_t room = flow_room(flow) - PIECE - 1;
    size_t count = page->owed_newlines < room ? (size_t)page->owed_newlines : room;
    memset(flow->out, '\n', count);
    flow->out += count;
    page->owed_newlines -= count;
    if (page->owed_newlines)
        return false;
    flow_put(flow, text);
    page->has_trace = page->out_inside_line = true;
    return true;
}

static void end_line(struct page *page, struct flow *flow)
{
    if (page->out_inside_line)
        flow_put(flow, SPAN("\n"));
    else if (!page->ended_line_early)
        page->owed_newlines++;
    page->out_inside_line = page->ended_line_early = false;
}

static void leave_data(struct page *page, struct flow *flow)
{
    page->place = IN_PAGE;
    if (page->out_inside_line) {
        end_line(page, flow);
        page->ended_line_early = true;
    }
}

static bool cut_suffix(struct span *text, struct span suffix)
{
    bool found = span_ends_with(*text, suffix);
    if (found)
        text->size -= suffix.size;
    return found;
}

/* Cuts the string's syntax off a line of the old form. True if the string ends here. */
static bool cut_old_ending(struct piece *piece, struct span in)
{
    if ((!piece->ends_line && piece->size < in.size) || cut_suffix(&piece->text, SPAN("\\n\\")))
        return false;
    if (!cut_suffix(&piece->text, SPAN("\";")))
        return false;
    cut_suffix(&piece->text, SPAN("\\n"));
    return true;
}

/* Cuts the piece at the tag that closes the block. True if there is one. */
static bool cut_closing_tag(const struct page *page, struct piece *piece, struct span view)
{
    const char *tag = find_closing_tag(page, *piece, view);
    if (tag) {
        struct span data = span_between(view.at, tag);
        *piece = (struct piece){span_trim_right(data), data.size + CLOSING_TAG.size, false};
    }
    return tag != NULL;
}

static bool read_piece(struct page *page, struct flow *flow, struct job *job)
{
    struct span view = span_front(flow->in, 2 * (size_t)PIECE);
    struct piece piece = next_piece(view);
    bool closes = false;
    if (page->place == IN_NEW_BLOCK && span_trim(piece.text).size)
        page->place =
            span_starts_with(span_trim(piece.text), CLOSING_TAG) ? IN_OTHER_BLOCK : classify_block(view);
    enum place place = page->place;
    if (place == IN_OLD_STRING && (page->inside_line || !span_equals(span_trim(piece.text), CLOSING_TAG)))
        closes = cut_old_ending(&piece, view);
    else if (place != IN_PAGE)
        closes = cut_closing_tag(page, &piece, view);
    else if (!page->inside_line)
        read_markup(page, piece.text);

    if ((place == IN_TRACE_BLOCK || place == IN_OLD_STRING) && !put_data(page, flow, piece.text))
        return true;
    if (place == IN_PROCESS_DUMP) {
        bool ends_line = piece.ends_line || (closes && (piece.text.size || page->inside_line));
        if (!flow_add_to_process_dump(flow, piece.text, job) ||
            (ends_line && !flow_add_to_process_dump(flow, SPAN("\n"), job)))
            return false;
    }
    if (closes)
        leave_data(page, flow);
    if (piece.ends_line)
        end_line(page, flow);
    page->inside_line = !piece.ends_line && !closes;
    flow->in = span_skip(flow->in, piece.size);
    return true;
}

static bool finish(const struct page *page, struct flow *flow, struct job *job)
{
    bool cut = page->place != IN_PAGE || page->more_blocks_may_follow;
    flow->done = true;
    if (page->has_trace)
        return !cut || flow_truncate(flow, "the HTML page is cut short");
    if (page->has_viewer_data)
        return job_fail(
            job, "an HTML page in the trace viewer's viewer-data form, which is not read; unpack it with "
                 "`grep ^H4sI PAGE | split -l1 --filter='base64 -di >$FILE.gz' - part-` "
                 "and open the part that holds the kernel trace");
    if (cut || flow->findings->truncated)
        return job_fail(job, "an HTML page that is cut short before any ftrace data");
    return job_fail(job, "an HTML page that holds no ftrace data");
}

static bool step(void *state, struct flow *flow, struct job *job)
{
    struct page *page = state;
    while (flow->in.size >= (flow->in_ended ? 1 : 2 * (size_t)PIECE) && flow_room(flow) > 2 * (size_t)PIECE)
        if (!read_piece(page, flow, job))
            return false;
    return flow->in.size || !flow->in_ended || finish(page, flow, job);
}

const struct unwrapper html_unwrapper = {
    .name = "html",
    .state_size = sizeof(struct page),
    .gives_text = true,
    .step = step,
};
