-- The tracks that perfetto_slices are on.
--
-- internal
--
-- id    INTEGER  As in perfetto_slices.track_id.
-- name  TEXT     NULL for a thread's own.
-- type  TEXT     Perfetto's for threads and interrupts, else our category.
-- utid  INTEGER  The thread whose it is.
-- upid  INTEGER  The process whose it is.
-- cpu   INTEGER  The CPU whose it is.

SELECT 1000000000 + utid, NULL, 'thread_execution', utid, NULL, NULL
FROM threads t WHERE EXISTS (SELECT 1 FROM perfetto_slices WHERE utid = t.utid)
UNION ALL
SELECT 1900000000 + 2 * cpu + (category = 'softirq'), iif(category = 'softirq', 'SoftIrq Cpu ', 'Irq Cpu ') || cpu,
       'cpu_' || category, NULL, NULL, cpu
FROM irq_slices WHERE category IN ('irq', 'softirq') GROUP BY cpu, category
UNION ALL
SELECT track_id, track_name, category, NULL, upid, NULL FROM perfetto_loose_slices GROUP BY track_id;
