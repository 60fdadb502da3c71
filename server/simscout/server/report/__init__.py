"""Reports, the dashboard and pictures of studies, from plain trials and predictions."""
