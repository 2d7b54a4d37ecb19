-- What each thread was doing, wherever that is known.
SELECT id, ts, iif(unfinished, -1, dur) AS dur, iif(state = 'Running', cpu, NULL) AS cpu, utid,
       CASE WHEN state = 'Running' THEN state
            WHEN state = 'Runnable' THEN iif(raw_state GLOB '*+', 'R+', 'R')
            WHEN raw_state GLOB 'D*N*' THEN 'I'
            WHEN raw_state GLOB 'D*K*' THEN 'DK'
            ELSE substr(raw_state, 1, 1) END AS state,
       io_wait, blocked_function, waker_utid, NULL AS waker_id, waker_context <> 'task' AS irq_context,
       iif(state = 'Running', cpu, NULL) AS ucpu
FROM ftrace_thread_states s WHERE s.state <> 'Unknown';
