-- What a thread was doing, in words, for each cause of why.
--
-- internal: The kinds of finding share it.
--
-- cause  TEXT  As in why.
-- words  TEXT  They follow "was".

VALUES ('running', 'running'), ('cpu', 'waiting for a CPU'), ('throttled', 'held by a CPU limit'),
       ('interrupt', 'interrupted'), ('reclaim', 'reclaiming memory'), ('compaction', 'compacting memory'),
       ('disk', 'waiting for a disk'), ('fence', 'waiting for a fence'), ('blocked', 'blocked'), ('sleep', 'asleep');
