-- summary: how many of the nodes and of the period's days each source of file-server load covers
-- needs: servers
SELECT source, nodes, all_nodes, days, all_days FROM server_coverage ORDER BY source;
