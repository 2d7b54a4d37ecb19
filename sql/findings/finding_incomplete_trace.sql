-- What limits these answers, and what should be recorded next time?
--
-- finding: incomplete trace
-- internal: Its rows are in findings.
--
-- finding columns
-- weight  REAL  Small numbers that only put these rows in order, after the causes.

WITH
  thresholds AS (
    SELECT 0.25 AS misleading_loss,   -- With this share of the events lost, sums and shares are far off.
           0.1  AS blocked_of_trace   -- A thread that was blocked for this long deserves an explanation.
  ),
  facts AS (
    SELECT max(value) FILTER (WHERE name = 'events') AS events, max(value) FILTER (WHERE name = 'lost_events') AS lost,
           max(value) FILTER (WHERE name = 'errors') AS errors, max(value) FILTER (WHERE name = 'start_ts') AS start_ts,
           max(value) FILTER (WHERE name = 'time_unit') AS unit,
           (SELECT count(*) FROM import_errors WHERE kind = 'lost_events') AS gaps
    FROM trace_info
  ),
  coverage AS (SELECT * FROM trace_coverage WHERE report = 'findings'),
  -- Any busy system has these events, so they were not recorded. Others may just not have happened.
  unrecorded(event, hides) AS (
    SELECT column1, column2
    FROM (VALUES ('sched_waking', 'other threads'), ('softirq_entry', 'interrupts'), ('sys_enter_futex', 'programs'' locks')), coverage
    WHERE instr(optional_events, column1)
  ),
  notes(weight, severity, summary, source) AS (
    -- Events that were overwritten before the part that is judged take nothing from it.
    SELECT 6, iif(lost >= misleading_loss * (lost + events) AND EXISTS (
                    SELECT 1 FROM import_errors WHERE kind = 'lost_events' AND message GLOB 'CPU * lost * events'), 'high', 'note'),
           printf('%s%s; record with a larger buffer or fewer events.',
                  iif(lost, printf('%,d events were lost and %,d kept', lost, events), 'Some events were lost'),
                  iif(ts > start_ts, printf(', and the first %s are left out', ftrace_duration(ts - start_ts)), '')),
           'import_errors(%s) WHERE kind = ''lost_events'''
    FROM facts, thresholds, finding_scope WHERE lost OR gaps
    UNION ALL
    SELECT 5, 'note', printf('%,d %s of the file could not be read.', errors, iif(errors = 1, 'part', 'parts')),
           'import_errors(%s) WHERE severity = ''error'''
    FROM facts WHERE errors
    UNION ALL
    SELECT 4, 'note', 'The trace''s clock does not count time, so no wait can be judged; record with the clock mono.',
           'trace_info(%s)'
    FROM facts WHERE unit != 'ns'
    UNION ALL
    SELECT 3, 'note',
           iif(usable,
               (SELECT printf('Time lost to %s may not show; record %s too.', group_concat(hides, ' and to '),
                              group_concat(event, ' and ')) FROM unrecorded),
               'The trace has no sched_switch, so most waits cannot be explained; record it and sched_waking.'),
           'trace_coverage(%s) WHERE report = ''findings'''
    FROM coverage WHERE NOT usable OR EXISTS (SELECT 1 FROM unrecorded)
    UNION ALL
    SELECT 1, 'note',
           printf('The process of %,d of the %,d threads is not known, so each of those is judged alone.',
                  count(*) - count(upid), count(*)),
           'threads(%s) WHERE upid IS NULL'
    FROM threads HAVING count(upid) < count(*) / 2
  )
SELECT severity, summary, NULL, NULL, NULL, NULL, NULL, NULL, printf('SELECT * FROM ' || source, arguments), weight
FROM notes, finding_scope
UNION ALL
SELECT * FROM (
  SELECT 'note',
         printf('%s was blocked%s for %s%s, and the trace does not show why; record stacks and block, lock and vmscan events.',
                who, ' in ' || detail, amount, iif(culprit_dur > total_dur / 2, ', until ' || culprit || ' woke it', '')),
         total_dur, count, utid, NULL, ts, end_ts,
         printf('SELECT depth, thread_name, cause, detail, stack, ftrace_duration(sum(dur)) AS time FROM %s '
                || 'GROUP BY depth, utid, cause, detail, stack ORDER BY sum(dur) DESC', why),
         2 + of_trace
  FROM finding_losses, thresholds
  WHERE loss = 'blocked' AND NOT is_kernels AND of_trace >= blocked_of_trace
  ORDER BY total_dur DESC LIMIT 3);
