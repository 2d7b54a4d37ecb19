-- Which processes were killed for lack of memory?
--
-- needs: mark_victim|lowmemory_kill
-- or: lmk*|kill_one_process*
-- optional: rss_stat, oom_score_adj_update
--
-- ts             INTEGER  When.
-- killer         TEXT     oom for the kernel's OOM killer, or lmk for Android's low-memory killer.
-- upid           INTEGER  The victim, as in processes.upid.
-- pid            INTEGER  Its number.
-- process_name   TEXT     Its name.
-- oom_score_adj  INTEGER  From -1000 to 1000; a process with a higher one is killed sooner.
-- rss            INTEGER  Its resident memory at that time, in bytes.
-- by_utid        INTEGER HIDDEN  The thread that killed it. For oom, that is the one whose allocation failed.

WITH
  kills(ts, killer, tid, name, oom_score_adj, rss, by_utid) AS (
    SELECT ts, iif(name = 'oom kill', 'oom', 'lmk'), args ->> 'victim_tid', args ->> 'victim_name',
           args ->> 'oom_score_adj',
           1024 * ((args ->> 'anon_rss_kb') + (args ->> 'file_rss_kb') + (args ->> 'shmem_rss_kb')), utid
    FROM thread_slices
    WHERE category = 'oom'
    UNION ALL
    -- Android's lmkd writes the marker "lmk,PID,REASON,OOM_SCORE_ADJ,...", which has no thread if it is on a track.
    SELECT ts, 'lmk', numbers ->> 0, NULL, numbers ->> 2, NULL, utid
    FROM (SELECT ts, utid, '[' || substr(name, 5) || ']' AS numbers FROM thread_slices WHERE name GLOB 'lmk,[1-9]*')
    WHERE json_valid(numbers)
    UNION ALL
    -- Before that, it set a counter to the victim's pid.
    SELECT ts, 'lmk', value, NULL, NULL, NULL, NULL FROM counters WHERE name = 'kill_one_process' AND value > 0
  ),
  -- The kernel also marks each further thread of a dying process that needs memory to exit.
  victims AS (
    SELECT min(ts) AS ts, killer, t.upid, ifnull(t.pid, k.tid) AS pid, coalesce(process_name, k.name, t.name) AS name,
           oom_score_adj, rss, by_utid
    FROM kills k LEFT JOIN threads t
      ON t.utid = (SELECT max(utid) FROM threads WHERE tid = k.tid AND ifnull(start_ts, k.ts) <= k.ts)
    GROUP BY t.upid, ifnull(t.pid, k.tid)
  )
-- What the event does not say comes from the process's counters.
SELECT ts, killer, upid, pid, name,
       ifnull(oom_score_adj, (
         SELECT value FROM counters c WHERE c.upid = v.upid AND c.name = 'oom_score_adj' AND c.ts <= v.ts
         ORDER BY c.ts DESC LIMIT 1)),
       ifnull(rss, (
         SELECT sum(value) FROM (
           SELECT c.name, max(c.id), value FROM counters c
           WHERE c.upid = v.upid AND c.name IN ('rss_anon', 'rss_file', 'rss_shmem') AND c.ts <= v.ts GROUP BY c.name)
         HAVING sum(name != 'rss_shmem') = 2)),
       by_utid
FROM victims v
ORDER BY ts, pid;
