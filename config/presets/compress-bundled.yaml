# Adds a student and a pruned copy to the run of bundled-model.yaml. Give it after that file: --configfile A B
train:
  compress: true
  student_layers: 1
  student_width: 16
  student_steps: 1500
