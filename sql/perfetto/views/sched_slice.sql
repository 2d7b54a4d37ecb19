-- Each stretch of a thread on a CPU.
SELECT id, ts, iif(end_state IS NULL, -1, dur) AS dur, cpu, utid,
       CASE WHEN length(end_state) = 1 THEN end_state
            WHEN end_state GLOB '*+' THEN 'R+'
            WHEN end_state GLOB 'D*N*' THEN 'I'
            WHEN end_state GLOB 'D*K*' THEN 'DK'
            ELSE substr(end_state, 1, 1) END AS end_state,
       priority, cpu AS ucpu
FROM ftrace_cpu_slices;
