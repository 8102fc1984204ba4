# Adds a student and a pruned copy to the run of bundled-model.yaml. Give it after that file: --configfile A B
train:
  compress: true
  student_steps: 1500
