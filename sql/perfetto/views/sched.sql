-- sched_slice, with its end.
SELECT *, ts + dur AS ts_end FROM sched_slice;
