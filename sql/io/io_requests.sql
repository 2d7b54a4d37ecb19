-- Who asked for each block request, and how long did it wait in the queue and take on the device?
--
-- needs: block_rq_issue
-- optional: block_rq_complete, block_bio_queue, block_rq_insert, block_rq_requeue, block_bio_remap
--
-- id          INTEGER  Its row in async_slices.
-- ts          INTEGER  When it was queued, or if that was not recorded, when it was issued.
-- dur         INTEGER  queue_dur + device_dur.
-- end_ts      INTEGER  ts + dur.
-- device      TEXT     The disk's major and minor number, as 254,0.
-- op          TEXT     read, write, discard, flush, none or unknown.
-- sector      INTEGER  Where it starts, in units of 512 bytes.
-- bytes       INTEGER  Its size.
-- thread columns
-- queue_dur   INTEGER  Nanoseconds from being queued until it was issued to the driver.
-- device_dur  INTEGER  Nanoseconds from then until it completed.
-- error       INTEGER  0, or the negative error with which it completed.
-- unfinished  INTEGER  1 if its completion was not seen.

WITH requests AS MATERIALIZED (
  SELECT id, ts, dur, end_ts, track, unfinished, args FROM async_slices WHERE category = 'block'
)
SELECT id, ts - ifnull(args ->> 'queue_dur', 0) AS queue_ts, dur + ifnull(args ->> 'queue_dur', 0), end_ts,
       track, args ->> 'op', args ->> 'sector', args ->> 'bytes', args ->> 'queued_by',
       args ->> 'queue_dur', dur, args ->> 'error', unfinished
FROM requests
ORDER BY queue_ts, id;
