from stemloop.jobs.tasks import files as tasks_files
from stemloop.jobs.tasks.options import TaskData

TASKS = PLAN.jobs["tasks"].options


rule tasks:
    input:
        [tasks_files.task_folders(name).report for name in TASKS],


# Each task has rules of its own, because one may ask for a GPU and another not.
for number, (name, task) in enumerate(TASKS.items(), 1):
    folders = tasks_files.task_folders(name)
    tables = tasks_files.TaskTables.within(folders.results).named()

    rule:
        name:
            f"tasks_check_{number}"
        input:
            sources=PLAN.files(rna_files(task.train, task.valid, task.test)),
        output:
            overlap=folders.results / "overlap.tsv",
        log:
            f"results/logs/tasks/check/{name}.log",
        priority: 2  # a fault in the test file shows before training
        conda:
            "../../envs/stemloop.yaml"
        threads: 1
        resources:
            **needs(mem_mb=3000, mem_per_mb=100, minutes=15, minutes_per_mb=1),
        params:
            **step("jobs.tasks.data:check_overlap", options=part(TaskData, task)),
        shell:
            RUN_STEP

    rule:
        name:
            f"tasks_fit_{number}"
        input:
            sources=PLAN.files(rna_files(task.train, task.valid), encoder_file(task.encoder)),
            loop_model=LOOP_MODEL,
        output:
            model=folders.results / tasks_files.MODEL,
            validation=folders.work / "validation.tsv",
        log:
            f"results/logs/tasks/fit/{name}.log",
        conda:
            learning_environment(task.device)
        threads: 4
        resources:
            **needs(mem_mb=8000, mem_per_mb=500, minutes=60, minutes_per_mb=10),
            **gpus(task.device),
        params:
            **step("jobs.tasks.fit:fit", options=task.for_fitting(), checkpoints=folders.work / "checkpoints"),
        shell:
            RUN_STEP

    rule:
        name:
            f"tasks_test_{number}"
        input:
            sources=PLAN.files(rna_files(task.train, task.test)),
            model=folders.results / tasks_files.MODEL,
            validation=folders.work / "validation.tsv",
            overlap=folders.results / "overlap.tsv",
        output:
            **tables,
            predictions=folders.results / "predictions.tsv",
            record=folders.record,
        log:
            f"results/logs/tasks/test/{name}.log",
        conda:
            learning_environment(task.device)
        threads: 4
        resources:
            **needs(mem_mb=6000, mem_per_mb=30, minutes=30, minutes_per_mb=2),
            **gpus(task.device),
        params:
            **step("jobs.tasks.score:score", task=name, options=task),
        shell:
            RUN_STEP

    rule:
        name:
            f"tasks_report_{number}"
        input:
            **tables,
            record=folders.record,
        output:
            report=reported(folders.report, "tasks", name),
        log:
            f"results/logs/tasks/report/{name}.log",
        localrule: True
        conda:
            "../../envs/stemloop.yaml"
        threads: 1
        resources:
            **needs(mem_mb=2000, minutes=10),
        params:
            **step("jobs.tasks.report:write_report"),
        shell:
            RUN_STEP
