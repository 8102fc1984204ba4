"""One package for each section of the config. `config.schema.yaml` lists them."""
