"""Erases what is due, and forgets what has ended. Any number of workers may do this at once."""

from datetime import UTC, datetime, timedelta

from dbos import DBOS

from octavo.errors import OctavoError
from octavo.service.state.shared import Shared
from octavo.service.worker.workflows import OF_A_JOB, give_up

_BATCH = 200
_FORGET_WORKER_SECONDS = 600
_FORGET_TASK = timedelta(minutes=1)


def tidy(shared: Shared, retention_seconds: float) -> None:
    while jobs := shared.ledger.expired(retention_seconds, _BATCH):
        for job in jobs:
            shared.jobs.delete(job)
    while shared.graves.erase_due():
        pass
    shared.asks.forget_orphans()
    _end_abandoned_jobs(shared)
    _forget_tasks()
    for worker in shared.roster.dead(_FORGET_WORKER_SECONDS):
        if not DBOS.list_workflows(executor_id=worker, status="PENDING", limit=1, load_input=False):
            shared.roster.forget(worker)


def _end_abandoned_jobs(shared: Shared) -> None:
    for task in DBOS.list_workflows(status=["ERROR", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"], limit=_BATCH):
        if task.name in OF_A_JOB and task.input:
            give_up(shared.jobs, task.input["args"][0], OctavoError(f"every worker that took its {task.name} died"))
        DBOS.delete_workflows([task.workflow_id])


def _forget_tasks() -> None:
    before = (datetime.now(UTC) - _FORGET_TASK).isoformat()
    while tasks := DBOS.list_workflows(
        status="SUCCESS", completed_before=before, limit=_BATCH, load_input=False, load_output=False
    ):
        DBOS.delete_workflows([task.workflow_id for task in tasks])
