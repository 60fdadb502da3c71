"""Simulations as tasks of a Dask cluster.

Only the runs travel. Asks, heartbeats and tells stay in the process that started the cluster, so
its nodes need no route to the server and never see a token.
"""
