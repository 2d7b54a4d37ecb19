-- The slices of no duration.
-- optional
SELECT ts, track_id, name, arg_set_id FROM slice WHERE dur = 0;
