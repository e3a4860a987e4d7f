"""The document service: `http` answers callers, `worker` does the jobs, and `state` is all that they share."""
