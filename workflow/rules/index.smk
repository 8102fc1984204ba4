RESULTS = [path for section in PLAN.sections for path in getattr(rules, section).input]
REPORTS = [str(path) for path in RESULTS if path.endswith(".html")]


rule index:
    input:
        reports=REPORTS,
    output:
        page=INDEX,
    log:
        "results/logs/index.log",
    localrule: True
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=500, minutes=5),
    params:
        **step("report.index:write_index"),
    shell:
        RUN_STEP
