"""The `pretrain` job."""
