from games.celery import app
from games.experiments.execution import execute
from games.experiments.runs import TASK_NAME

execute_run = app.task(name=TASK_NAME)(execute)
