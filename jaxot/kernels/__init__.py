"""Pure functions of one state: evaluation, demotion, the step and judging."""
