"""What runs any job: the config, the plan, the binding of rules to steps, and the writing of results."""
