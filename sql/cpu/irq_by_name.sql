-- Which interrupts and softirqs took how much of each CPU?
--
-- needs: irq_slices
-- optional: irq_handler_entry, irq_handler_exit, softirq_entry, softirq_exit
--
-- cpu        INTEGER  The CPU.
-- category   TEXT     irq, softirq or ipi, as in irq_slices.
-- name       TEXT     The handler or the softirq's action.
-- count      INTEGER  How many times it began.
-- total_dur  INTEGER  Nanoseconds in all. Those of a softirq include the interrupts within it.
-- max_dur    INTEGER  The longest of those that ended in the trace.

SELECT cpu, category, name, count(*), sum(dur) AS total_dur, max(dur) FILTER (WHERE NOT unfinished)
FROM irq_slices
GROUP BY cpu, category, name
ORDER BY total_dur DESC, cpu, category, name;
