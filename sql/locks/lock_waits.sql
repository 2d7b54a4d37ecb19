-- Who waited for which lock, for how long, and who had it?
--
-- needs: contention_begin
-- or: sys_enter_futex|sys_enter_futex_time32|sys_enter
-- or: monitor*
-- optional: contention_begin, contention_end, sys_enter_futex|sys_enter, sys_exit_futex|sys_exit, sched_switch, sched_waking
--
-- ts          INTEGER  When the wait began.
-- dur         INTEGER  How long it lasted, in nanoseconds.
-- end_ts      INTEGER  ts + dur.
-- thread columns
-- type        TEXT     futex, mutex, spinlock, rwsem read, rwsem write, rwlock read, rwlock write, rt mutex,
--                      semaphore or monitor.
-- lock        TEXT     Its address. A futex's is an address in the waiter's process. For a Java monitor, the
--                      method in which the owner took it.
-- owner_utid  INTEGER  The thread that released it to this waiter, if the trace shows that. For a monitor, the
--                      thread that held it when the wait began.
-- owner_name  TEXT     That thread's name.
-- caller      TEXT     The innermost function of the stack that is outside the locking code.
-- unfinished  INTEGER  1 if the wait's end was not seen.
-- stack       TEXT     The call stack where the wait began, or else where it slept.

WITH
  kernel_types(flags, type) AS (
    VALUES ('MUTEX', 'mutex'), ('SPIN|MUTEX', 'mutex'), ('SPIN', 'spinlock'), ('RT', 'rt mutex'),
           ('READ', 'rwsem read'), ('READ|RT', 'rwsem read'), ('READ|PERCPU', 'rwsem read'),
           ('WRITE', 'rwsem write'), ('WRITE|RT', 'rwsem write'), ('WRITE|PERCPU', 'rwsem write'),
           ('SPIN|READ', 'rwlock read'), ('SPIN|WRITE', 'rwlock write'), ('SEMAPHORE', 'semaphore')
  ),
  waits(ts, end_ts, utid, type, lock, acquired, woken_by, unfinished, stack) AS (
    -- Until the kernel can hash pointers, it prints each as (____ptrval____).
    SELECT ts, end_ts, utid, type, iif(args ->> 'lock' GLOB '(*', NULL, '0x' || ltrim(args ->> 'lock', '0x')),
           args ->> 'ret' = 0, NULL, unfinished, stack
    FROM async_slices LEFT JOIN kernel_types ON flags = name
    WHERE category = 'lock'
    UNION ALL
    -- The commands that wait are WAIT, LOCK_PI, WAIT_BITSET, WAIT_REQUEUE_PI and LOCK_PI2.
    SELECT ts, end_ts, utid, 'futex', printf('0x%x', args ->> 'uaddr'),
           args ->> 'ret' = 0, args ->> 'woken_by', unfinished, stack
    FROM thread_slices
    WHERE category = 'syscall' AND (args ->> 'op') & 127 IN (0, 6, 9, 11, 13)
      AND name IN ('futex', 'futex_time32', 'syscall 98', 'syscall 202', 'syscall 240', 'syscall 422')
  ),
  -- Whoever releases a lock wakes the waiter, so the owner is the waker of the last sleep in the wait.
  explained AS MATERIALIZED (
    SELECT ts, end_ts, utid, type, lock, unfinished,
           iif(acquired, ifnull((
             SELECT waker_utid FROM thread_states s
             WHERE s.utid = w.utid AND s.ts BETWEEN w.ts AND w.end_ts AND runnable_reason = 'wakeup'
             ORDER BY s.ts DESC LIMIT 1), woken_by), NULL) AS owner_utid,
           ifnull(stack, (
             SELECT s.stack FROM thread_states s
             WHERE s.utid = w.utid AND s.ts BETWEEN w.ts AND w.end_ts AND s.raw_state NOT GLOB 'R*'
             ORDER BY s.ts LIMIT 1)) AS stack
    FROM waits w
  ),
  -- The kernel's locks and its scheduler, the way into the kernel, and the C library's locks.
  locking_code(pattern) AS (
    VALUES ('*mutex_*'), ('*rwsem_*'), ('*rwbase_*'), ('*rtlock_*'), ('rt_*_lock*'), ('*spin_lock*'), ('*raw_*_lock*'),
           ('queued_*_lock*'), ('down'), ('down_*'), ('__*down*'), ('percpu_down_*'), ('*osq_*'), ('*mmap_*_lock*'),
           ('*schedule'), ('schedule_*'), ('*trace*'), ('*futex*'), ('*syscall*'), ('entry_SYS*'), ('x64_sys_call'),
           ('el0*'), ('*lll_*'), ('*pthread_*lock*'), ('*pthread_cond_*'), ('*sem_*wait*'), ('[[]libc.so*')
  ),
  -- A frame without a name, such as [kernel.kallsyms], may be locking code too.
  callers AS MATERIALIZED (
    SELECT stack, (
      SELECT iif(value GLOB '[[]*' OR value GLOB '0x*', NULL, value)
      FROM json_each('[' || replace(json_quote(stack), ';', '","') || ']')
      WHERE NOT EXISTS (SELECT 1 FROM locking_code WHERE value GLOB pattern)
      ORDER BY key DESC LIMIT 1) AS caller
    FROM (SELECT DISTINCT stack FROM explained WHERE stack NOT NULL)
  )
SELECT ts, w.end_ts - ts, w.end_ts, w.utid, type, lock, owner_utid, owner.name, caller, unfinished, w.stack
FROM explained w LEFT JOIN threads owner ON owner.utid = owner_utid LEFT JOIN callers USING (stack)
UNION ALL
SELECT ts, w.end_ts - ts, w.end_ts, w.utid, 'monitor', owner_method, owner_utid, ifnull(owner.name, owner_name),
       waiter_method, unfinished, NULL
FROM monitor_waits w LEFT JOIN threads owner ON owner.utid = owner_utid
ORDER BY 1, 4;
