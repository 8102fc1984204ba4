TASK_DATA_KEYS = ("kind", "train", "test", "valid", "positive", "balance", "seed")


rule tasks:
    input:
        expand("results/tasks/{name}/report.html", name=PLAN.config["tasks"]),


# Each task has rules of its own, because one may ask for a GPU and another not.
for number, name in enumerate(PLAN.config["tasks"], 1):
    task, folder = PLAN.task(name), f"results/tasks/{name}"

    rule:
        name:
            f"tasks_check_{number}"
        input:
            PLAN.files(filter(None, [task["train"], task["valid"], task["test"]]), SUFFIXES),
        output:
            overlap=f"{folder}/overlap.tsv",
        log:
            f"results/logs/tasks/check/{name}.log",
        priority: 2  # a fault in the test file shows before training
        conda:
            "../../envs/stemloop.yaml"
        threads: 1
        resources:
            **needs(mem_mb=3000, mem_per_mb=100, minutes=15, minutes_per_mb=1),
        params:
            **step("jobs.task_data:check_overlap", options={key: task[key] for key in TASK_DATA_KEYS}),
        script:
            "../scripts/step.py"

    rule:
        name:
            f"tasks_fit_{number}"
        input:
            PLAN.files(filter(None, [task["train"], task["valid"]]), SUFFIXES),
            PLAN.encoder_files(task["encoder"]),
        output:
            model=f"{folder}/model.safetensors",
            validation=f"results/work/tasks/{name}/validation.tsv",
        log:
            f"results/logs/tasks/fit/{name}.log",
        conda:
            learning_environment(task)
        threads: 4
        resources:
            **needs(mem_mb=8000, mem_per_mb=500, minutes=60, minutes_per_mb=10),
            **gpus(task),
        params:
            **step("jobs.task_fit:fit", options=task | {"test": bool(task["test"])}),
        script:
            "../scripts/step.py"

    rule:
        name:
            f"tasks_test_{number}"
        input:
            PLAN.files([task["test"] or task["train"]], SUFFIXES),
            model=f"{folder}/model.safetensors",
            validation=f"results/work/tasks/{name}/validation.tsv",
            overlap=f"{folder}/overlap.tsv",
        output:
            [f"{folder}/{table}.tsv" for table in TASK_TABLES],
            predictions=f"{folder}/predictions.tsv",
            record=f"{folder}/{RUN_RECORD}",
        log:
            f"results/logs/tasks/test/{name}.log",
        conda:
            learning_environment(task)
        threads: 4
        resources:
            **needs(mem_mb=6000, mem_per_mb=30, minutes=30, minutes_per_mb=2),
            **gpus(task),
        params:
            **step("jobs.task_test:score", options=task),
        script:
            "../scripts/step.py"

    rule:
        name:
            f"tasks_report_{number}"
        input:
            tables=[f"{folder}/{table}.tsv" for table in TASK_TABLES],
            record=f"{folder}/{RUN_RECORD}",
        output:
            report=reported(f"{folder}/report.html", "tasks", name),
        log:
            f"results/logs/tasks/report/{name}.log",
        localrule: True
        conda:
            "../../envs/stemloop.yaml"
        threads: 1
        resources:
            **needs(mem_mb=2000, minutes=10),
        params:
            **report_step("tasks"),
        script:
            "../scripts/step.py"
