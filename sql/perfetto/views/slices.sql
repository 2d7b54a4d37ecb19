-- An older name for slice.
-- optional
SELECT * FROM slice;
