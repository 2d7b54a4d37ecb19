-- ancestor_slice(id): the slices around one, outermost first.
WITH RECURSIVE ancestors(start_id, id) AS (
  SELECT id, parent_id FROM slice WHERE id BETWEEN :first AND :last
  UNION ALL
  SELECT start_id, parent_id FROM ancestors CROSS JOIN slice USING (id))
SELECT start_id, slice.* FROM ancestors CROSS JOIN slice USING (id) ORDER BY start_id, depth;
