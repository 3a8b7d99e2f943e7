"""What each job has done."""

from datetime import date
from typing import NamedTuple

from lull.store.database import Database

DAYS_REMEMBERED = 60


class JobRun(NamedTuple):
    at: float
    failed: bool
    result: str


def last_runs(db: Database) -> dict[str, JobRun]:
    return {job: JobRun(at, bool(failed), result) for job, at, failed, result in db.query("SELECT * FROM job_runs")}


def days_done(db: Database, job: str) -> set[date]:
    return {date.fromisoformat(row[0]) for row in db.query("SELECT day FROM job_days WHERE job = ?", (job,))}


def record_run(db: Database, job: str, run: JobRun, day: date | None) -> None:
    """`day` is the local date that a daily job has now been done for."""
    with db.transaction():
        db.execute("INSERT OR REPLACE INTO job_runs VALUES (?, ?, ?, ?)", (job, *run))
        if day:
            db.execute("INSERT OR IGNORE INTO job_days VALUES (?, ?)", (job, day.isoformat()))
            # By count and not by age, so that a clock set far ahead by mistake wipes nothing.
            latest = "SELECT day FROM job_days WHERE job = :job ORDER BY day DESC LIMIT :kept"
            kept = {"job": job, "kept": DAYS_REMEMBERED}
            db.execute(f"DELETE FROM job_days WHERE job = :job AND day NOT IN ({latest})", kept)
