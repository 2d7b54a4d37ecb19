-- descendant_slice(id): the slices inside one, in time order.
WITH RECURSIVE descendants(start_id, id) AS (
  SELECT parent_id, id FROM slice WHERE parent_id BETWEEN :first AND :last
  UNION ALL
  SELECT start_id, slice.id FROM descendants CROSS JOIN slice ON parent_id = descendants.id)
SELECT start_id, slice.* FROM descendants CROSS JOIN slice USING (id) ORDER BY start_id, ts, depth;
