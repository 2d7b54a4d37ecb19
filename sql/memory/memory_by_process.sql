-- How much memory did each process use at most? Sizes are in bytes.
--
-- needs: rss_stat|rss_stat_throttled
-- optional: oom_score_adj_update
-- runs anyway: Perfetto's polled process statistics serve as well.
--
-- process columns
-- max_rss        INTEGER  The most that was resident at one time. NULL unless its anonymous and file pages are known.
-- max_anon       INTEGER  The most anonymous memory.
-- max_swap       INTEGER  The most that was swapped out.
-- high_water     INTEGER  The kernel's own peak of resident memory, since the process began. Only Perfetto has it.
-- oom_score_adj  INTEGER  The last value known.

WITH
  -- The kernel's events and Perfetto's polling are two accounts of the same memory.
  each_counter AS MATERIALIZED (
    SELECT upid, category, name, max(value) AS most, max(id) AS last_id
    FROM counters
    WHERE category IN ('rss', 'process_stats', 'oom') AND upid NOT NULL
    GROUP BY series_id
  ),
  -- The events give the parts of resident memory, which peak at different times.
  resident AS (
    SELECT upid, category, (
      SELECT ftrace_peak(ts, end_ts, value) FROM counters c
      WHERE c.upid = e.upid AND c.category = e.category AND c.name IN ('rss_anon', 'rss_file', 'rss_shmem')) AS most
    FROM each_counter e
    GROUP BY upid, category
    HAVING sum(name IN ('rss_anon', 'rss_file')) = 2
  ),
  processes_with AS (
    SELECT upid,
           max(most) FILTER (WHERE name = 'rss') AS max_rss,
           max(most) FILTER (WHERE name = 'rss_anon') AS max_anon,
           max(most) FILTER (WHERE name IN ('swap', 'rss_swap')) AS max_swap,
           max(most) FILTER (WHERE name = 'high_water') AS high_water,
           max(last_id) FILTER (WHERE name = 'oom_score_adj') AS score_id
    FROM (SELECT upid, name, most, last_id FROM each_counter UNION ALL SELECT upid, 'rss', most, NULL FROM resident)
    GROUP BY upid
  )
SELECT upid, max_rss, max_anon, max_swap, high_water, (SELECT value FROM counters WHERE id = score_id)
FROM processes_with
ORDER BY ifnull(max_rss, max_anon) DESC, upid;
