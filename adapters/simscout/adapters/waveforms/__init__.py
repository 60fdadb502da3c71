"""Numbers from waveforms and tables, by measurements that the study file declares."""
