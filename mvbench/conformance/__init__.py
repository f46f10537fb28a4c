"""One battery of checks for every learner, built in or not."""
