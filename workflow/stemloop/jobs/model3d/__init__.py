"""The `model3d` job."""
