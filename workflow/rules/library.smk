from stemloop.jobs.library import files as library_files

LIBRARY = PLAN.jobs["library"].options


rule library:
    input:
        library_files.MODEL,
        library_files.FOLDERS.report,


rule library_build:
    input:
        sources=PLAN.files(rna_files(*LIBRARY.alignments, *LIBRARY.structures), model_file(LIBRARY.model)),
    output:
        model=library_files.MODEL,
        families=library_files.FAMILIES,
        record=library_files.FOLDERS.record,
    log:
        "results/logs/library/build.log",
    conda:
        "../../envs/learning.yaml"
    threads: 4
    resources:
        **needs(mem_mb=4000, mem_per_mb=50, minutes=20, minutes_per_mb=2),
    params:
        **step("jobs.library.steps:build_library", options=LIBRARY),
    shell:
        RUN_STEP


rule library_report:
    input:
        families=library_files.FAMILIES,
        record=library_files.FOLDERS.record,
    output:
        report=reported(library_files.FOLDERS.report, "library"),
    log:
        "results/logs/library/report.log",
    localrule: True
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=2000, minutes=10),
    params:
        **step("jobs.library.report:write_report"),
    shell:
        RUN_STEP
