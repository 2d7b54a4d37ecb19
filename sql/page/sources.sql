-- What can the page's timeline show? ext/page/page.c runs this file, then detail.sql, then lanes.sql for each
-- source, and last data.sql. It has made the table settings(path, budget), whose budget is a number of rows.
--
-- A source is a view with these columns, in this order:
--   key1, key2, key3   the row's lane; tracks.js decides where a lane is drawn
--   id, ts, dur, end_ts
--   value              what makes a row a spike
--   in_summary         false for plentiful rows that say little, which are held only in the periods of detail
--   name, detail, utid, unfinished, stack, args

-- `share` is the source's part of the budget for the summary.
CREATE TEMP TABLE sources(name, share);
INSERT INTO sources VALUES
  ('cpu', 0.08), ('interrupt', 0.04), ('state', 0.36), ('slice', 0.2), ('cause', 0.02), ('sample', 0.04),
  ('track_slice', 0.02), ('system_work', 0.04), ('process_work', 0.04), ('frame', 0.02), ('fence', 0.02),
  ('gpu_job', 0.02), ('counter', 0.1);

CREATE TEMP VIEW cpu AS
SELECT cpu, NULL, NULL, id, ts, dur, end_ts, dur, 1, NULL, priority, utid, unfinished, NULL, NULL FROM cpu_slices;

CREATE TEMP VIEW interrupt AS
SELECT cpu, NULL, NULL, id, ts, dur, end_ts, dur, 1, name, category, NULL, unfinished, NULL, NULL FROM irq_slices;

-- Its utid is the waker.
CREATE TEMP VIEW state AS
SELECT utid, state, NULL, id, ts, dur, end_ts, dur, state NOT IN ('Sleeping', 'Idle'), runnable_reason,
       CASE state WHEN 'Running' THEN cpu WHEN 'Runnable' THEN waker_context ELSE blocked_function END,
       waker_utid, unfinished, stack, NULL
FROM thread_states;

-- With a lane for each category, a reclaim survives among longer markers.
CREATE TEMP VIEW slice AS
SELECT utid, category, depth, id, ts, dur, end_ts, dur, 1, name, NULL, NULL, unfinished, stack, args
FROM thread_slices WHERE track IS NULL;

-- detail.sql fills `causes`. The utid is the culprit.
CREATE TEMP VIEW cause AS
SELECT of_utid, NULL, NULL, rowid, ts, dur, end_ts, dur, 1, cause, json_array(detail, via, utid, inferred),
       culprit_utid, 0, NULL, NULL
FROM causes;

CREATE TEMP VIEW sample AS
SELECT utid, NULL, NULL, id, ts, 0, ts, period, 1, name, NULL, NULL, 0, stack, NULL FROM samples;

-- `fence` shows what the category fence_timeline does.
CREATE TEMP VIEW track_slice AS
SELECT category, track, NULL, id, ts, dur, end_ts, dur, 1, name, NULL, NULL, unfinished, stack, args
FROM thread_slices WHERE track IS NOT NULL AND category != 'fence_timeline';

CREATE TEMP VIEW system_work AS
SELECT category, track, NULL, id, ts, dur, end_ts, dur, 1, name, NULL, utid, unfinished, stack, args
FROM async_slices WHERE category NOT IN ('marker', 'drm_sched');

CREATE TEMP VIEW process_work AS
SELECT upid, track, NULL, id, ts, dur, end_ts, dur, 1, name, NULL, utid, unfinished, stack, args
FROM async_slices WHERE category = 'marker';

CREATE TEMP VIEW frame AS
SELECT upid, NULL, NULL, id, ts, dur, end_ts, dur, 1, iif(jank_by IS NULL, 'frame', 'janky frame'), NULL, NULL,
       unfinished, NULL, json_object('layer', layer, 'token', token, 'present', present, 'jank', jank)
FROM frames;

-- A fence of which one end was not seen is an instant.
CREATE TEMP VIEW fence AS
SELECT timeline, NULL, NULL, id, ts, ifnull(latency, 0), ts + ifnull(latency, 0), ifnull(latency, 0), 1,
       'fence', NULL, utid, signal_ts IS NULL, NULL, json_object('context', context, 'seqno', seqno)
FROM fences;

CREATE TEMP VIEW gpu_job AS
SELECT ring, device, NULL, id, ts, dur, end_ts, dur, 1, NULL, NULL, utid, done_ts IS NULL, NULL,
       json_object('seqno', seqno, 'queue_dur', queue_dur, 'busy_dur', busy_dur)
FROM gpu_jobs;

-- Its args are the value.
CREATE TEMP VIEW counter AS
SELECT name, cpu, upid, id, ts, dur, end_ts, value, name != 'cpu_idle', NULL, category, NULL, 0, NULL, value
FROM counters;

-- lanes.sql adds to these. Times in JSON count from the trace's start, so that JavaScript holds them exactly.
CREATE TEMP TABLE lanes(source, key1, key2, key3, cells);
CREATE TEMP TABLE groups(source, key1, key2, key3, name, detail, utid, unfinished, stack, total_dur, starts, durs, args);
CREATE TEMP TABLE cut_sources(name);
