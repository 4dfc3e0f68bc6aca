"""`sample`: estimates from many seeded learners."""
